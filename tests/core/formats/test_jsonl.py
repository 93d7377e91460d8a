import json
from datetime import date

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats import json_values
from nightdesk.core.formats.files import Refusal
from nightdesk.core.formats.jsonl import read_records, suggestion_record
from nightdesk.core.records import Article, Size, SuggestedReport, Suggestion

CODEBOOKS = load_codebooks()
RECORDS = [{"id": "a", "title": "Café", "text": "One."}, {"id": "b", "text": "Two."}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def read(tmp_path, content):
    path = tmp_path / "records.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_records(path, CODEBOOKS))


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.encode("utf-16"),
        LINES.replace("\n", ",\r\n\r\n").encode("utf-8-sig"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        f"```json\n// copied\n{json.dumps(RECORDS, indent=2)}\n```",
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        json.dumps({"status": "ok", "articles": RECORDS}, indent=2),
        LINES.replace('"title"', '"Headline"').replace('"text"', '"body"'),
    ],
)
def test_records_read_the_same_however_they_were_saved(tmp_path, content):
    assert [coded.article for coded in read(tmp_path, content)] == [
        Article("Café", "One.", source_id="a"),
        Article("", "Two.", source_id="b"),
    ]


def test_an_array_is_read_across_the_edges_of_its_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(json_values, "MB", 7)
    records = [{"text": "é" * size, "n": [1.5, None, True]} for size in range(1, 40)]
    assert [len(each.article.text) for each in read(tmp_path, json.dumps(records))] == [
        *range(1, 40)
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut sho', "not JSON"),
        ("7", "not a record"),
        ('{"text": {"a": 1}}', "Its text is"),
        ('{"url": "gazette"}', "“gazette” is not a URL"),
        ('{"text": "a", "published": "03/04/2026"}', "day first or month first"),
        ('{"text": "a", "protests": {"city": "Dayton"}}', "In its protests"),
        ('{"text": "a", "protests": [{"attendees": -4}]}', "“attendees” is -4"),
        ('{"text": "a", "protests": [{"evidence": ["first"]}]}', "evidence"),
        ('{"text": "a", "strikes": [{"event_id": "e1"}]}', "coded under “strikes”"),
        pytest.param('{"a": ' * 5000, "nested too deeply", id="nested"),
        pytest.param('{"a": ' * 51 + "1" + "}" * 51, "the limit is 50", id="past the limit"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_are_read(tmp_path, line, cause):
    bad, *rest = read(tmp_path, f"{line}\n{LINES}")
    assert isinstance(bad, Refusal)
    assert (bad.where, len(rest)) == ("line 1", 2)
    assert cause in bad.reason


def test_a_broken_array_names_the_record_where_it_breaks(tmp_path):
    with pytest.raises(NightdeskError, match="record 2: not JSON"):
        read(tmp_path, json.dumps(RECORDS)[:-9])


def test_a_later_record_settles_an_ambiguous_date(tmp_path):
    lines = '{"text": "a", "published": "03/04/2026"}\n{"text": "b", "date": "25/04/2026"}'
    assert read(tmp_path, lines)[0].article.published == date(2026, 4, 3)


def test_half_an_emoji_is_dropped_and_a_whole_one_kept(tmp_path):
    (coded,) = read(tmp_path, r'{"text": "a", "note": "\ud83d\ude00 \ud83d"}')
    assert coded.article.extras == {"note": "😀 "}


def test_nobody_looked_and_nothing_found_stay_apart(tmp_path):
    (coded,) = read(tmp_path, '{"text": "a", "protests": [], "attacks": null}')
    assert (coded.reports, coded.how) == ({"protests": ()}, None)


def test_an_id_that_is_a_number_goes_out_as_one(tmp_path):
    (coded,) = read(tmp_path, '{"id": 7, "text": "a"}')
    assert suggestion_record(coded.article, {}, CODEBOOKS)["id"] == 7


def test_a_suggestion_has_the_shape_of_a_record(tmp_path):
    guessed = SuggestedReport({"size": Size(100, "hundreds"), "status": "held"}, evidence=(2,))
    suggestions = {"protests": Suggestion("protests", "test", 0.9, (guessed,))}
    record = suggestion_record(Article("A", source_id="a1"), suggestions, CODEBOOKS)
    assert (record["id"], record["protest_score"]) == ("a1", 0.9)
    (report,) = read(tmp_path, json.dumps(record))[0].reports["protests"]
    assert (report.values, report.evidence) == (guessed.values, (2,))
