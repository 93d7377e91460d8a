import csv
import gzip
import io
import json
import os
import sqlite3
from contextlib import closing

import openpyxl
import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.corrections import edit_event, merge_events, merge_people
from nightdesk.core.dataset.undo import undo
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.export import FORMATS, ExportFilter, count_rows, export, tidy
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import PartialDate, Person, Place, Size
from tests.making import DAYTON, SCHOOLS, article, attack, confirm, events, protest, story, suggest

OAXACA = Place(city="Juchitán", region="Oaxaca", country="MX", latitude=16.4, longitude=-95.0)


def exported(dataset, format, **wanted):
    file = io.BytesIO()
    export(dataset, format, file, ExportFilter(**wanted))
    return file.getvalue()


def table(dataset, format, **wanted):
    return list(csv.DictReader(io.StringIO(exported(dataset, format, **wanted).decode())))


@pytest.fixture
def coded(dataset):
    confirm(dataset, "ana", article(dataset), protest(1))
    april = {"date": PartialDate(2026, 4), "place": DAYTON, "tags": ("Guns",)}
    confirm(dataset, "ben", article(dataset), protest(2, **april))
    plans = (protest(status=status, place=None) for status in ("planned", "cancelled"))
    confirm(dataset, "ana", article(dataset), *plans)
    confirm(dataset, "ana", article(dataset), attack("Ada Quill", "Bo Renner", place=OAXACA))
    confirm(dataset, "ben", article(dataset))
    return dataset


@pytest.mark.parametrize("format", FORMATS)
def test_only_what_stands_is_exported(dataset, format):
    suggest(dataset, article(dataset), protest())
    confirm(dataset, "ana", article(dataset), protest(), attack("Ada Quill"), note="Is it?")
    confirm(dataset, "ana", article(dataset), protest(), attack("Ada Quill"))
    undo(dataset, "ana")
    assert export(dataset, format, io.BytesIO()).rows == 0


@pytest.mark.parametrize(
    "wanted", [{}, {"since": "2026-04"}, {"place": "Mexico"}, {"coder": "ben"}]
)
def test_the_preview_counts_the_rows_that_are_written(coded, wanted):
    for format in FORMATS:
        rows = export(coded, format, io.BytesIO(), ExportFilter(**wanted)).rows
        assert count_rows(coded, format, ExportFilter(**wanted)) == rows, format


def test_planned_cancelled_and_held_are_told_apart(coded):
    statuses = [row["status"] for row in table(coded, "protests-csv")]
    assert statuses == ["held", "planned", "cancelled", "held"]
    result = export(coded, "countlove-csv", io.BytesIO())
    assert "Wrote 2 protests. Left out: 2 planned or cancelled." in str(result)


def test_a_forecast_has_its_own_column_and_is_never_attendance(dataset):
    plans = (protest(size, status="planned") for size in (500, 80, None))
    confirm(dataset, "ana", article(dataset), *plans, protest(7))
    held, corrected, *_ = events(dataset)
    confirm(dataset, "ana", article(dataset), (protest(120), held.id))
    edit_event(dataset, "ana", corrected, "size", Size(90))
    sizes = [
        (row["attendees"], row["forecast_attendees"]) for row in table(dataset, "protests-csv")
    ]
    assert sizes == [("120", "500"), ("", "90"), ("", ""), ("7", "")]


def test_unknown_and_zero_attendees_stay_apart(dataset):
    confirm(dataset, "ana", article(dataset), protest(0), protest(None))
    assert [row["attendees"] for row in table(dataset, "protests-csv")] == ["0", ""]


@pytest.mark.parametrize(
    ("wanted", "sizes"),
    [
        ({"until": "2026-03"}, ["1"]),
        ({"since": "2026-04-20", "until": "2026"}, ["2"]),
        ({"place": "ohio"}, ["1", "2"]),
        ({"place": "dayton"}, ["2"]),
        ({"place": "Columbus, GA"}, []),
        ({"tag": SCHOOLS[1].upper()}, ["1"]),
        ({"tag": "Immigration"}, []),
        ({"place": "Toledo"}, []),
        ({"coder": "ben"}, ["2"]),
        ({"place": ["Columbus, OH", "Dayton, OH", "Texas"]}, ["1", "2"]),
        ({"place": ["Columbus, GA", "Dayton, OH"]}, ["2"]),
        ({"tag": ["Guns", "Education"], "coder": ["ana", "ben"]}, ["1", "2"]),
        ({"tag": ["Guns", "Education"], "place": "Dayton"}, ["2"]),
        ({"since": ["2026-03", "2026-04"], "until": ["2026", "2026-03"]}, ["1", "2"]),
        ({"coder": "ben", "until": "2026-03"}, []),
    ],
)
def test_filters(coded, wanted, sizes):
    assert [row["Attendees"] for row in table(coded, "countlove-csv", **wanted)] == sizes


@pytest.mark.parametrize("place", ["juchitan", "Oaxaca", "Oaxaca, Mexico", "mexico"])
def test_a_place_abroad_is_found_at_any_level(coded, place):
    assert len(table(coded, "attacks-csv", place=place, tag="killing")) == 2


@pytest.mark.parametrize(
    ("name", "places", "offers"),
    [
        ("Georgia", [(None, None, "GE"), ("Macon", "GA", "US")], ["GE", "Georgia, US"]),
        (
            "Niger",
            [(None, None, "NE"), (None, "Niger", "NG")],
            ["Niger (country)", "Niger, Nigeria"],
        ),
        (
            "Punjab",
            [(None, "Punjab", "IN"), (None, "Punjab", "PK")],
            ["Punjab, India", "Punjab, Pakistan"],
        ),
        ("Salem", [("Salem", "MA", "US"), ("Salem", "OR", "US")], ["Salem, MA", "Salem, OR"]),
    ],
)
def test_a_name_of_two_places_is_an_error_that_offers_both(dataset, name, places, offers):
    for size, place in enumerate(places):
        confirm(dataset, "ana", article(dataset), protest(size, place=Place(None, *place)))
        if size == 0:
            assert len(table(dataset, "protests-csv", place=name)) == 1
    with pytest.raises(NightdeskError) as refusal:
        table(dataset, "protests-csv", place=name)
    assert f"could be “{offers[0]}” or “{offers[1]}”" in str(refusal.value)
    for size, offer in enumerate(offers):
        assert [r["attendees"] for r in table(dataset, "protests-csv", place=offer)] == [str(size)]


def test_a_filtered_full_copy_takes_whole_articles(coded):
    def ids(**wanted):
        return [
            json.loads(line)["id"][-1]
            for line in exported(coded, "jsonl", **wanted).split(b"\n")[:-1]
        ]

    assert ids(place="Ohio") == ["1", "2"]
    assert ids(coder="ben") == ["2", "5"]
    assert ids(until="2026-03") == ["1", "3", "4", "5"]


def test_a_merged_event_is_one_row_and_belongs_to_both_coders(coded):
    merge_events(coded, "ana", 2, 1)
    (row,) = table(coded, "countlove-csv", coder="ben")
    assert row["Total Articles"] == "2"


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"tag": "Gnus"}, "There is no tag “Gnus”"),
        ({"place": "Colmbus OH"}, "Write it like Columbus, OH"),
        ({"coder": "bne"}, "Choose from: ana, ben"),
        ({"since": "03/04/2026"}, "is not a date"),
        ({"since": "2027", "until": "2026"}, "Give the earlier date first"),
    ],
)
def test_a_slip_in_a_filter_is_an_error_and_not_an_empty_file(coded, wanted, cause):
    with pytest.raises(NightdeskError, match=cause):
        export(coded, "protests-csv", coded.folder / "out.csv", ExportFilter(**wanted))
    assert not (coded.folder / "out.csv").exists()


def test_the_workbook_has_both_tables_and_the_codebook(coded):
    book = openpyxl.load_workbook(io.BytesIO(exported(coded, "xlsx")))
    assert book.sheetnames == ["protests", "attacks", "codebook"]
    assert (book["protests"].max_row, book["attacks"].max_row) == (5, 3)
    assert "killing" in [cell.value for cell in book["codebook"]["C"]]


def test_an_event_carries_every_source_with_merges_and_copies_followed(dataset):
    original, _ = (article(dataset, text=story(), outlet=name) for name in ("Gazette", "Wire"))
    prepare(dataset, models=False)
    confirm(dataset, "ana", original, protest())
    confirm(dataset, "ben", article(dataset, outlet="Post"), protest())
    merge_events(dataset, "ben", 1, 2)
    (row,), sources = table(dataset, "protests-csv"), table(dataset, "sources-csv")
    assert [(each["outlet"], each["is_copy"]) for each in sources] == [
        *(("Gazette", "False"), ("Post", "False"), ("Wire", "True"))
    ]
    assert row["urls"].split("; ") == [each["url"] for each in sources]
    assert (row["url"], row["articles"]) == (sources[0]["url"], "3")


def test_the_database_is_typed_and_searchable_and_may_be_written_again(coded):
    out = coded.folder / "events.sqlite"
    for _ in range(2):
        export(coded, "sqlite", out)
    with closing(sqlite3.connect(out)) as database:
        found = """SELECT attendees, longitude, source FROM protests JOIN sources USING (event_id)
                   WHERE protests.rowid IN (SELECT rowid FROM protests_fts('dayton'))"""
        assert database.execute(found).fetchall() == [(2, -84.19, 1)]
        assert (
            database.execute("SELECT date, city FROM attacks").fetchall() == [("2026-03", None)] * 2
        )


def test_the_map_has_longitude_first_and_says_what_it_left_out(coded):
    features = json.loads(exported(coded, "geojson"))["features"]
    assert features[0]["geometry"]["coordinates"] == [-83.0, 39.96]
    assert (len(features), export(coded, "geojson", io.BytesIO()).left_out) == (3, 2)


def test_sdg_counts_each_defender_once_a_year_under_their_own_gravest_violation(dataset):
    def victim(name, **more):
        return Person({"name": name, "types": ("journalist",), **more})

    jailed = ("arbitrary_detention",)
    victims = (
        victim("Ada Quill", violations=jailed, sex="woman"),
        victim("Bo Renner", violations=jailed),
        victim("Cy Marsh", violations=("killing",)),
        Person({"name": "A Bystander"}),
        Person({"types": ("trade_unionist",), "size": 12, "violations": jailed}),
    )
    by_police = {"perpetrator_type": "state_security_forces", "place": OAXACA}
    confirm(dataset, "ana", article(dataset), attack(victims=victims, **by_police))
    later = attack("A. Quill", violations=("other", "torture"), date=PartialDate(2027))
    confirm(dataset, "ana", article(dataset), later)
    merge_people(dataset, "ana", *(e.values["victims"][0].code for e in events(dataset, "attacks")))
    assert exported(dataset, "sdg").decode().splitlines()[1:] == [
        "2026,MX,arbitrary_detention,unknown,unknown,state,1,1,12,0",
        "2026,MX,arbitrary_detention,woman,unknown,state,1,0,0,0",
        "2026,MX,killing,unknown,unknown,state,1,0,0,0",
        "2027,,torture,unknown,unknown,unknown,1,0,0,0",
    ]


def test_a_teams_own_field_and_codebook_are_exported_with_no_code(tmp_path):
    (tmp_path / "codebooks").mkdir()
    (tmp_path / "codebooks/protests.toml").write_text('[fields.arrests]\nkind = "number"')
    strikes = 'noun = "strike"\ndefinition = "A stoppage."\n[fields.date]\nkind = "date"'
    (tmp_path / "codebooks/strikes.toml").write_text(strikes)
    with Dataset.open(tmp_path / "data.db", create=True) as dataset:
        confirm(dataset, "ana", article(dataset), protest(arrests=3))
        assert table(dataset, "protests-csv")[0]["arrests"] == "3"
        assert exported(dataset, "strikes-csv").startswith(b"event_id,event_number,date,")


def test_a_failed_export_leaves_the_old_file_and_no_other(coded, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    out = coded.folder / "exports/out.csv"
    out.parent.mkdir()
    out.write_text("last week's")
    monkeypatch.setattr(tidy.TidyTable, "event_cells", full_disk)
    with pytest.raises(NightdeskError, match="not written: No space left"):
        export(coded, "protests-csv", out)
    assert [path.read_text() for path in out.parent.iterdir()] == ["last week's"]


@pytest.mark.parametrize("name", ["data.db", "data.db-wal", "link.csv", "other.db"])
def test_an_export_never_replaces_a_database(coded, name):
    (coded.folder / "link.csv").symlink_to("data.db")
    Dataset.open(coded.folder / "other.db", create=True).close()
    with pytest.raises(NightdeskError, match="is a database"):
        export(coded, "jsonl", coded.folder / name)


def test_a_file_with_names_is_for_owner_and_group_only(coded):
    out = coded.folder / "out.gz"
    before = os.umask(0o022)
    try:
        for format, with_names, readable in [
            ("attacks-csv", False, True),
            ("attacks-csv", True, False),
            ("jsonl", False, False),
        ]:
            result = export(coded, format, out, with_names=with_names)
            assert bool(out.stat().st_mode & 0o007) == readable != result.has_names
            assert (b"Quill" in gzip.decompress(out.read_bytes())) == result.has_names
        with (coded.folder / "redirected").open("wb") as file:
            export(coded, "jsonl", file)
        assert (coded.folder / "redirected").stat().st_mode & 0o007 == 0
    finally:
        os.umask(before)
