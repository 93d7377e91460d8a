import csv
import gzip
import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats import files
from nightdesk.core.formats.files import InputFile, Refusal
from nightdesk.core.formats.tables import Worksheet, read_table, write_csv, write_workbook
from tests.importing import zipped

COLUMNS = {"url": ("link",), "title": ("headline",)}
CLEAN = 'url,title\nhttps://a.example/1,"Café staff say “no”; again, twice"\n'
ROW = {"url": "https://a.example/1", "title": "Café staff say “no”; again, twice"}


def read(tmp_path, content, encoding=None):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = read_table(InputFile(path, encoding), COLUMNS, needed=["url"])
    return [row if isinstance(row, Refusal) else row.cells for row in rows]


SAVED = {
    "Excel's UTF-8": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": CLEAN.replace("url,", "url\t").replace("1,", "1\t").encode("utf-16"),
    "semicolons": "sep=;\n" + CLEAN.replace("url,", "url;").replace("1,", "1;"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "a title above": "Title,Our articles,\n\n" + CLEAN,
    "other headings": CLEAN.replace("url,title", " LINK ,Headline:"),
    "empty rows": CLEAN.replace("\n", "\n,\n\n"),
    "a space after commas": CLEAN.replace("url,", "url, ").replace("1,", "1, "),
    "two files joined": "url,title\n" + CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped({"table.csv": CLEAN}),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, how):
    assert read(tmp_path, SAVED[how]) == [ROW]


def test_a_workbook_is_read_from_each_sheet_that_has_the_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    for name in ("March", "April"):
        sheet = book.create_sheet(name)
        for row in (["Our articles"], [], ["Link", "Seen"], [name, datetime(2026, 3, 14)]):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    rows = list(read_table(InputFile(tmp_path / "a.xlsx"), COLUMNS, needed=["url"]))
    assert [row.where for row in rows] == ["March, row 4", "April, row 4"]
    assert rows[0].extras == {"Seen": "2026-03-14 00:00:00"}


def test_a_row_with_too_many_cells_is_named_and_the_rest_are_read(tmp_path):
    bad, good = read(tmp_path, "url,title\na,one, two\nb,three\n")
    assert str(bad).startswith("line 2: the header has 2 columns and this row has 3")
    assert good == {"url": "b", "title": "three"}


def test_an_open_quote_names_every_line_that_it_swallowed(tmp_path):
    bad, good = read(tmp_path, 'url,title\na,"one\nb,two\nc,"three"\nd,four\n')
    assert (bad.where, good["url"]) == ("lines 2-4", "d")


def test_an_unquoted_tsv_keeps_its_quotation_marks(tmp_path):
    (row,) = read(tmp_path, 'url\ttitle\na\t"Enough," they say\n')
    assert row["title"] == '"Enough," they say'


def test_a_table_without_the_header_says_which_column_it_lacks(tmp_path):
    with pytest.raises(NightdeskError, match="no header row with a column named url"):
        read(tmp_path, "name,age\nAda,40\n")


def test_a_line_past_the_limit_is_refused_without_unpacking_the_rest(tmp_path):
    packed = gzip.compress(b"url\n" + b"a" * (files.LARGEST_RECORD + 1), 1) + b"never reached"
    with pytest.raises(NightdeskError, match="line 2 is over the limit of 10 MB"):
        read(tmp_path, packed)


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "a;=1+1"])
def test_no_cell_of_a_csv_starts_a_formula_at_any_separator(formula):
    file = io.StringIO()
    write_csv(file, ["title"], [[formula]])
    for separator in ",;":
        _, row = csv.reader(io.StringIO(file.getvalue()), delimiter=separator)
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


def test_a_formula_in_a_workbook_is_text(tmp_path):
    with (tmp_path / "a.xlsx").open("wb") as file:
        write_workbook(file, [Worksheet("a", ["url"], [["=1+1"], ["#N/A"], [-83.0]])])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx")["a"]["A"][1:]
    assert [(c.value, c.data_type) for c in cells] == [("=1+1", "s"), ("#N/A", "s"), (-83, "n")]


@given(st.lists(st.text("=+-@'\",;\n aé", min_size=1).map(str.strip).filter(bool), max_size=4))
def test_cells_come_back_as_they_were_written(tmp_path_factory, titles):
    folder, rows = tmp_path_factory.mktemp("tables"), [["u", title] for title in titles]
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as file:
        write_csv(file, COLUMNS, rows)
    with (folder / "a.xlsx").open("wb") as file:
        write_workbook(file, [Worksheet("a", list(COLUMNS), rows)])
    for path in folder.iterdir():
        rows = read_table(InputFile(path), COLUMNS, ["url"])
        assert [row.cells["title"] for row in rows] == titles


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1252", "Inés Peña told the crowd that “it’s over”"),
        ("cp1252", "«\xa0Liberté\xa0»\xa0–\xa0oui"),
        ("mac-roman", "Inés Peña told the crowd that “it’s over”"),
        ("cp1250", "Małgorzata Żółć spoke in Białystok"),
        ("cp1251", "Марш учителей"),
    ],
)
def test_an_older_code_page_is_guessed(tmp_path, encoding, title):
    assert read(tmp_path, f"url,title\na,{title}\n".encode(encoding))[0]["title"] == title


def test_a_given_encoding_overrides_the_guess_and_a_row_that_does_not_fit_is_named(tmp_path):
    good, bad = read(tmp_path, '\ufeff"url",title\na,Peña\nb,caf'.encode() + b"\xe9\n", "UTF8")
    assert good == {"url": "a", "title": "Peña"}
    assert str(bad).startswith("line 3: it holds bytes that are not text")


@pytest.mark.parametrize("name", ["klingon", "zip"])
def test_an_encoding_that_does_not_exist_is_an_error(tmp_path, name):
    with pytest.raises(NightdeskError, match="is not an encoding"):
        read(tmp_path, CLEAN, name)


def test_utf8_may_begin_after_more_ascii_than_the_guess_looks_at(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_ENCODING_SAMPLE", 10)
    assert read(tmp_path, CLEAN) == [ROW]
