"""Verdicts, retractions and case updates, as they leave and as they come back."""

import csv
import io
import json

import pytest

from nightdesk.core.codebook.dates import from_iso
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.cases import add_update, case_of
from nightdesk.core.dataset.corrections import edit_event, merge_people
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.rulings import reinstate_article, retract_article, rule_event
from nightdesk.core.pipeline.export import FORMATS, count_rows, export
from nightdesk.core.pipeline.export.release_check import concerns
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.pipeline.labelled import reviewed_in_files
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.store.articles import get_article
from tests.making import COLUMBUS, DAYTON, article, attack, confirm, events, protest, story


@pytest.fixture
def ruled(dataset):
    """Ada's arrest is verified and Bo's killing reported. All in Dayton, and Cy, are retracted."""
    first, second, withdrawn, waiting = (article(dataset, f"Story {n}") for n in range(4))
    arrest = attack("Ada Quill", violations=("arbitrary_detention",), place=COLUMBUS)
    confirm(dataset, "ana", first, protest(), arrest)
    confirm(
        dataset,
        "ana",
        second,
        protest(place=DAYTON),
        attack("Bo Reed", place=COLUMBUS),
        attack("Cy Hoax", place=DAYTON),
    )
    confirm(dataset, "ana", withdrawn, (protest(777), events(dataset)[0].id), protest(place=DAYTON))
    for event in events(dataset, "attacks")[:1]:
        rule_event(dataset, "ben", event, "verified", "Her brother Zed Quill rang.")
        code = event.values["victims"][0].code
    for event in (events(dataset)[1], events(dataset, "attacks")[2]):
        rule_event(dataset, "ben", event, "retracted", "A hoax.")
    retract_article(dataset, "ben", withdrawn, "Withdrawn.")
    add_update(dataset, "ben", code, "charged", from_iso("2026-04-17"), article_id=waiting)
    add_update(dataset, "ben", code, "sentenced", from_iso("2026-05"), note="Says Zed Quill.")
    add_update(dataset, "ben", code, "released", from_iso("2026-06"), article_id=withdrawn)
    return dataset


def written(dataset, format, **options):
    out = io.BytesIO()
    assert export(dataset, format, out, **options).rows == count_rows(dataset, format)
    return out.getvalue().decode("utf-8-sig")


def table(dataset, format, **options):
    return list(csv.DictReader(io.StringIO(written(dataset, format, **options))))


def test_only_the_full_copy_holds_what_is_retracted_and_no_note_leaves_without_names(ruled):
    gone = ("Dayton", "Hoax", "Story 2", get_article(ruled.store, 3).url)
    for name, format in FORMATS.items():
        if format.is_text and name != "jsonl":
            text = written(ruled, name, with_names=True)
            assert not [each for each in gone if each in text], name
            text = written(ruled, name)
            assert "Zed" not in text and "04-17" not in text, name


def test_the_tables_give_the_verdict_and_the_case(ruled):
    attacks = sorted(table(ruled, "attacks-csv"), key=lambda row: row["event_number"])
    assert [(row["event_verdict"], row["case_status"]) for row in attacks] == [
        ("verified", "detained; sentenced"),
        ("reported", "dead"),
    ]
    named = table(ruled, "attacks-csv", with_names=True)[0]
    assert (named["verdict_by"], named["verdict_reason"]) == ("ben", "Her brother Zed Quill rang.")
    assert [(row["date"], row["update"]) for row in table(ruled, "case-updates-csv")] == [
        ("2026-04", "charged"),
        ("2026-05", "sentenced"),
    ]
    charged, sentenced = table(ruled, "case-updates-csv", with_names=True)
    assert (charged["date"], charged["url"]) == ("2026-04-17", get_article(ruled.store, 4).url)
    assert (sentenced["victim_code"], sentenced["note"]) == (
        named["victim_code"],
        "Says Zed Quill.",
    )


def test_sdg_says_how_many_are_verified_and_a_death_in_custody_is_no_killing(ruled):
    code = events(ruled, "attacks")[0].values["victims"][0].code
    add_update(ruled, "ana", code, "died_in_custody", from_iso("2026-08"), note="The prison.")
    assert [
        (row["violation"], row["victims"], row["verified_victims"]) for row in table(ruled, "sdg")
    ] == [
        ("arbitrary_detention", "1", "1"),
        ("killing", "1", "0"),
    ]
    assert "Verified: 1 of 2 victims." in str(export(ruled, "sdg", io.BytesIO()))


@pytest.fixture
def other(tmp_path):
    with Dataset.open(tmp_path / "other.db", create=True) as opened:
        yield opened


def test_the_full_copy_brings_them_all_back_once(ruled, other, tmp_path):
    path = tmp_path / "copy.jsonl"
    export(ruled, "jsonl", path)
    for _ in range(2):
        import_file(other, path, "cy")
        assert written(other, "jsonl") == path.read_text()
    for name in ("protests-csv", "attacks-csv", "case-updates-csv"):
        ours, theirs = (
            [row | {"event_number": 0} for row in table(each, name, with_names=True)]
            for each in (ruled, other)
        )
        assert ours == theirs
    reinstate_article(other, "cy", 3)
    import_file(other, path, "cy")
    assert len(events(other)) == 2
    assert [each.article.title for each in reviewed_in_files([path], other.codebooks)] == [
        "Story 0"
    ]


def record(name, **update):
    victims = [{"name": name, "person_id": 1}]
    ruling = {"verdict": "verified", "reason": name}
    report = {
        "violations": ["kidnapping"],
        "victims": victims,
        "event_id": 1,
        "event_ruling": ruling,
    }
    updates = [{"person_id": 1, "update": "escaped", "date": "2026-04", "note": name} | update]
    return json.dumps(
        {"text": f"Fiction on {name}.", "attacks": [report], "review": {}, "case_updates": updates}
    )


def test_two_files_that_number_from_one_keep_their_own_rulings_and_updates(other, tmp_path):
    for name in ("Ada Quill", "Bo Reed", "Bo Reed"):
        (path := tmp_path / "part.jsonl").write_text(record(name))
        import_file(other, path, "cy")
    for number, name in enumerate(["Ada Quill", "Bo Reed"], 1):
        event = get_event(other, number)
        (update,) = case_of(other, "cy", event.values["victims"][0].code).updates
        assert (event.verdict, update.note, update.coder) == ("verified", name, "cy")


@pytest.mark.parametrize(
    "slip",
    [
        {"person_id": 2},
        {"update": "x"},
        {"date": "2026-02-30"},
        {"article": {}},
        {"id": "1"},
        {"made": "2026-13-45"},
        {"nte": ""},
    ],
)
def test_a_bad_update_refuses_its_record(other, tmp_path, slip):
    (path := tmp_path / "part.jsonl").write_text(
        f"{record('Ada Quill', **slip)}\n{record('Bo Reed')}"
    )
    assert import_file(other, path, "cy").refused == 1
    assert len(events(other, "attacks")) == 1


@pytest.mark.parametrize("cited", [0, 1])
def test_the_source_of_an_update_is_withheld_together_with_its_twins(dataset, cited):
    confirm(dataset, "ana", article(dataset), attack("Ada Quill"))
    twins = [article(dataset, text=story()) for _ in range(3)]
    prepare(dataset, models=False)
    confirm(dataset, "ana", twins[0], protest())
    assert events(dataset)[0].articles == 3
    code = events(dataset, "attacks")[0].values["victims"][0].code
    add_update(dataset, "ana", code, "charged", from_iso("2026-04"), article_id=twins[cited])
    for format in ("protests-csv", "sources-csv", "countlove-csv", "countlove-json"):
        assert "gazette.example" not in written(dataset, format), format


def test_attacks_without_their_days_come_by_month_and_then_by_id(dataset):
    for day in ("2026-04-01", *(f"2026-03-{n}" for n in range(10, 22))):
        confirm(dataset, "ana", article(dataset), attack("Ada Quill", date=from_iso(day)))
    rows = [(row["date"], row["event_id"]) for row in table(dataset, "attacks-csv")]
    assert rows == sorted(rows)
    days = [row["date"] for row in table(dataset, "attacks-csv", exact=True)]
    assert days == sorted(days)


def copy_into(other, dataset):
    export(dataset, "jsonl", path := dataset.folder / "all.jsonl")
    assert not import_file(other, path, "ben").refused


def test_the_updates_of_somebody_in_no_report_are_shown_and_copied(dataset, other):
    confirm(dataset, "ana", source := article(dataset), attack("Ada Quill"))
    code = events(dataset, "attacks")[0].values["victims"][0].code
    update = add_update(dataset, "ana", code, "charged", from_iso("2026-04"), note="She rang.")
    confirm(dataset, "ana", source)
    assert code in str(concerns(dataset, "ana")[0])

    copy_into(other, dataset)
    case = case_of(other, "ana", code)
    assert (case.name, case.steps, case.status) == ("Ada Quill", [update], [])
    confirm(other, "ana", article(other), attack("Ada Quill"))
    merge_people(other, "ana", code, events(other, "attacks")[0].values["victims"][0].code)
    assert [row["update"] for row in table(other, "case-updates-csv")] == ["charged"]


def test_the_updates_of_a_victim_whom_a_coder_added_to_the_event_are_copied(dataset, other):
    confirm(dataset, "ana", article(dataset), attack("Ada Quill"))
    (event,) = events(dataset, "attacks")
    rows = (*event.values["victims"], *attack("Bo Reed")["victims"])
    code = edit_event(dataset, "ana", event, "victims", rows).values["victims"][1].code
    update = add_update(dataset, "ana", code, "charged", from_iso("2026-04"), note="He rang.")
    copy_into(other, dataset)
    assert case_of(other, "ana", code).updates == [update]
