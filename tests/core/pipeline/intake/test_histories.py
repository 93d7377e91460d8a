"""A team brings its history in Count Love's or HRDsAttack's formats, and gets it back."""

import io
import json

import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.corrections import edit_event, merge_events
from nightdesk.core.pipeline.export import export
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.records import PartialDate, Person, Size
from nightdesk.core.store.queue import waiting_ids
from tests.making import article, attack, confirm, events, protest

HEADER = "Date,Location,Attendees,Event (legacy; see tags),Tags,Curated,Source,Total Articles\n"
TWICE = '2026-03-13,"Dayton, OH",,Guns,Guns; For greater gun control,No,https://b.example/2,1\n'
COUNT_LOVE = (
    HEADER
    + '2026-03-12," City\xa0Hall, Columbus, Oh",0,Other (Kites),Kites; Other,Yes,http://a.example/1,4\n'
    + TWICE
    + "2026-03-13,Space,1500,Other,Other,Yes,https://www.a.example/1/?utm_source=x,2\n"
    + TWICE
    + '2026-03-14,"\'=1+1, Nowhereville, OH",20,Other,Other,Yes,B,1\n'
)
LABELS = {
    "perpetrator_mention": True,
    "perpetrator_type": "state actor",
    "violation_types": ["arbitrary detention", "other"],
    "year": "2025.0",
    "month": "Novermber",
    "date": "6.0",
    "city": "None",
    "region": "Ohio",
    "country": "USA",
    "victims": [
        {
            "victim_idx": 1,
            "victim_population_type": "individual",
            "victim_name": "Ada Quill",
            "victim_keywords": "editor",
            "victim_type": ["insufficient information", "journalist"],
            "victim_sex_type": "woman",
            "victim_age_group": "unknown",
        }
    ],
}
HRDSATTACK = {
    "sample": {
        "Input.GLOBALEVENTID": 7,
        "Input.title": "Editor held",
        "Input.publish_date": "2025-11-07 23:00:34+01:00",
        "Input.article_interface": "<p>This is fiction.</p> <p>Quill & Co. said so.</p>",
        "Input.batch_idx": 4,
        "HIT_id": "H1",
    },
    "annotations": [{"worker_id": "w", "work_time_in_seconds": 9, "annotation": LABELS}],
    "merged_sample": LABELS,
}


@pytest.fixture
def elsewhere(tmp_path):
    with Dataset.open(tmp_path / "elsewhere.db", create=True) as opened:
        yield opened


def take(dataset, text):
    path = dataset.folder / "history"
    path.write_text(text, encoding="utf-8")
    return import_file(dataset, path, "ana")


def given_back(dataset, format):
    file = io.BytesIO()
    export(dataset, format, file)
    return file.getvalue().decode()


def test_count_loves_rows_come_out_as_they_went_in(dataset, elsewhere):
    assert (take(dataset, COUNT_LOVE).new, take(dataset, COUNT_LOVE).new) == (3, 0)
    assert (len(events(dataset)), waiting_ids(dataset.store)) == (5, [])
    assert events(dataset)[-1].values["place"].venue == "=1+1"
    assert given_back(dataset, "countlove-csv") == COUNT_LOVE
    take(elsewhere, given_back(dataset, "jsonl"))
    assert given_back(elsewhere, "countlove-csv") == COUNT_LOVE


def test_count_loves_table_survives_a_trip_through_excel(dataset):
    saved = (
        'DATE;Location;Attendees;Event;Tags;Curated;Source\n3/13/2026;Dayton, OH;"1,500";;Guns;No;'
    )
    take(dataset, saved)
    (event,) = events(dataset)
    assert (event.values["date"], event.values["size"]) == (PartialDate(2026, 3, 13), Size(1500))


@pytest.mark.parametrize("cell", ["1.500", "#DIV/0!", "20-Oct", "none reported"])
def test_junk_or_a_number_that_could_be_read_two_ways_is_refused(dataset, cell):
    imported = take(dataset, HEADER + TWICE.replace(",,", f",{cell},") + TWICE)
    assert str(imported.refusals[0]).startswith(f"line 2: “{cell}” is not a number of attendees")
    assert len(events(dataset)) == 1


def test_later_reports_and_merges_add_to_an_imported_total(dataset):
    take(dataset, COUNT_LOVE)
    first, _, second, *_ = events(dataset)
    merge_events(dataset, "ana", second.number, first.number)
    confirm(dataset, "ana", article(dataset), (protest(), first.id))
    assert ",http://a.example/1,6\n" in given_back(dataset, "countlove-csv")


def test_count_loves_json_keeps_links_plans_and_articles_with_no_event(dataset, elsewhere):
    confirm(dataset, "ana", article(dataset), protest(status="planned", tags=("Kites",)))
    confirm(dataset, "ana", article(dataset), (protest(tags=None), events(dataset)[0].id))
    confirm(dataset, "ana", article(dataset), protest(None, status="cancelled"))
    confirm(dataset, "ana", article(dataset))
    written = json.loads(given_back(dataset, "countlove-json"))
    assert [each["events"] for each in written["articles"]] == [
        [{"event_id": 1, "future": True}],
        [{"event_id": 1, "future": False}],
        [{"event_id": 2, "future": True, "cancelled": True}],
        [],
    ]
    assert written["events"][1]["event_tags"] == "Education; For greater funding"
    written["tags"]["category"].insert(0, written["tags"]["detail"].pop())
    take(elsewhere, json.dumps(written, indent=1))
    again = json.loads(given_back(elsewhere, "countlove-json"))
    assert sorted(again["tags"]["category"]) == ["Education", "Kites"]
    assert (again["articles"], again["events"]) == (written["articles"], written["events"])


def test_hrdsattacks_records_come_out_as_they_went_in(dataset):
    take(dataset, json.dumps([HRDSATTACK]))
    (event,) = events(dataset, "attacks")
    assert event.values["date"] == PartialDate(2025, 11, 6)
    assert event.values["perpetrator_type"] == "state_security_forces"
    assert (event.values["place"].city, event.values["place"].region) == (None, "OH")
    assert json.loads(given_back(dataset, "hrdsattack")) == [HRDSATTACK]


@pytest.mark.parametrize(
    ("year", "month", "day", "date"),
    [
        ("2024", "Agust", "3rd", PartialDate(2024, 8, 3)),
        ("June", "2017", None, PartialDate(2017, 6)),
        ("April", "05", "2023.0", PartialDate(2023, 4, 5)),
        ("05", "April", "2023.0", PartialDate(2023, 4, 5)),
        ("2022.0", "N\\A", "Monday", PartialDate(2022)),
        ("2018-2019", "Decade", None, None),
    ],
)
def test_a_date_that_a_worker_garbled_is_read_and_keeps_its_spelling(
    dataset, year, month, day, date
):
    record = HRDSATTACK | {"merged_sample": LABELS | {"year": year, "month": month, "date": day}}
    take(dataset, json.dumps([record]))
    (event,) = events(dataset, "attacks")
    assert event.values.get("date") == date
    assert json.loads(given_back(dataset, "hrdsattack")) == [record]
    edit_event(dataset, "ana", event, "date", PartialDate(2010, 4, 5))
    with Dataset.open(dataset.folder / "again.db", create=True) as again:
        take(again, given_back(dataset, "hrdsattack"))
        assert events(again, "attacks")[0].values["date"] == PartialDate(2010, 4, 5)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("insufficient_information", "insufficient info"),
        ("regional_organizations", "regional orgs"),
    ],
)
def test_a_perpetrator_goes_out_and_in_as_hrdsattack_spells_it(dataset, elsewhere, ours, theirs):
    coded = attack("Ada Quill", perpetrator_mentioned=True, perpetrator_type=ours)
    confirm(dataset, "ana", article(dataset), coded)
    written = given_back(dataset, "hrdsattack")
    assert json.loads(written)[0]["merged_sample"]["perpetrator_type"] == theirs
    take(elsewhere, written)
    assert events(elsewhere, "attacks")[0].values["perpetrator_type"] == ours


def test_a_record_with_no_violation_is_no_event_yet_keeps_its_labels(dataset, elsewhere):
    record = HRDSATTACK | {"merged_sample": LABELS | {"violation_types": ["unknown"]}}
    assert take(dataset, json.dumps([record])).reports == 0
    assert (events(dataset, "attacks"), waiting_ids(dataset.store)) == ([], [])
    take(elsewhere, given_back(dataset, "jsonl"))
    assert json.loads(given_back(elsewhere, "hrdsattack")) == [record]


def test_a_label_files_attack_with_no_violation_is_no_event(dataset):
    noise = {"violations": [], "country": "MX", "victims": [{"keywords": "shoppers"}]}
    imported = take(dataset, json.dumps({"text": "Fiction.", "attacks": [noise], "review": {}}))
    assert (imported.reviewed, events(dataset, "attacks")) == (1, [])
    (record,) = json.loads(given_back(dataset, "hrdsattack"))
    assert record["merged_sample"]["victims"][0]["victim_keywords"] == "shoppers"


def test_a_corrected_label_goes_out_corrected(dataset):
    take(dataset, json.dumps([HRDSATTACK]))
    edit_event(dataset, "ana", events(dataset, "attacks")[0], "date", PartialDate(2025, 10, 6))
    (record,) = json.loads(given_back(dataset, "hrdsattack"))
    assert record["merged_sample"] == LABELS | {"month": "10"}


def test_hrdsattack_holds_every_attack_and_articles_with_none(dataset, elsewhere):
    group = Person({"size": 12, "violations": ("killing",)})
    first, second = attack("Ada Quill"), attack(victims=(group,))
    mentioned = {"perpetrator_mentioned": False}
    confirm(dataset, "ana", article(dataset, text="Is <p> & 1 < 2?"), first, second)
    confirm(dataset, "ana", article(dataset))
    written = given_back(dataset, "hrdsattack")
    assert take(elsewhere, written).reports == 2
    arrived = events(elsewhere, "attacks")[1].values
    coded = (Person(group.values, arrived["victims"][0].code),)
    assert arrived == second | mentioned | {"victims": coded}
    assert given_back(elsewhere, "hrdsattack") == written
