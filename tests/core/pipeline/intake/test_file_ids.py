"""Files that each number from 1 stay apart, and the parts of one history link up."""

import json
from collections import Counter
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.dataset import Dataset
from nightdesk.core.pipeline.export import export
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.store.people import all_pair_rulings
from nightdesk.core.store.suggestions import suggestions_for
from tests.making import events

DAYTON = {"event_id": 1, "date": "2026-03-13", "city": "Dayton", "region": "OH", "country": "US"}
DAYTON |= {"tags": ["Education", "For greater funding"]}


def take(dataset, *reports):
    """An article for each report."""
    records = (
        {"text": f"Fiction: {uuid4()}.", "attacks" if "victims" in each else "protests": [each]}
        for each in reports
    )
    (dataset.folder / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    imported = import_file(dataset, dataset.folder / "a.jsonl", "ana", reviewed=True)
    assert imported.refusals == ()
    return imported


def harm(*victims, **more):
    return {"violations": ["torture"], "date": "2026", "victims": list(victims)} | more


@pytest.mark.parametrize(
    "other",
    [
        {"city": "Toledo"},
        {"date": "2026-03-20"},
        {"date": "2025"},
        {"tags": ["Guns"]},
        {"tags": ["Education", "Against greater funding"]},
    ],
)
def test_a_number_that_another_file_used_for_another_event_stays_apart(dataset, other):
    take(dataset, DAYTON)
    imported = take(dataset, {"event_id": 1}, DAYTON | other)
    assert "1 id already stood for another" in str(imported)
    take(dataset, DAYTON | other)
    assert [(event.id, event.articles) for event in events(dataset)] == [("1", 1), ("1:2", 3)]


@pytest.mark.parametrize(
    "later",
    [
        {"attendees": 50, "tags": ["Education"]},
        {"date": "2026-03-14", "city": None},
        {"date": "2026-02-27", "future": True},
        {"date": None, "tags": []},
    ],
)
def test_a_later_part_of_a_history_joins_its_event(dataset, later):
    take(dataset, DAYTON)
    assert take(dataset, DAYTON | later).ids_kept_apart == 0
    assert [event.articles for event in events(dataset)] == [2]


def test_within_one_file_an_id_is_one_event_of_each_codebook(dataset):
    take(dataset, DAYTON, DAYTON | {"city": "Toledo"}, harm({"size": 2}, event_id=1))
    assert [[e.articles for e in events(dataset, name)] for name in dataset.codebooks] == [[2], [1]]


def test_attacks_of_one_number_are_told_apart_by_their_victims(dataset):
    for name in ("Ada Quill", "Bo Renner", "A. Quill"):
        take(dataset, harm({"name": name}, event_id="a1"))
    assert [event.articles for event in events(dataset, "attacks")] == [2, 1]


def victims(dataset):
    return [event.values["victims"] for event in events(dataset, "attacks")]


def test_a_persons_number_links_across_files_only_where_the_names_agree(dataset):
    for name in ("Ada Quill", "Bo Renner", "Ada M. Quill", "Renner"):
        take(dataset, harm({"name": name, "person_id": 1}))
    assert [row.code for (row,) in victims(dataset)] == ["1", "1:2", "1", "1:2"]


def test_a_groups_number_links_across_files_only_within_its_event(dataset):
    for event_id in ("a", "b", "a"):
        take(dataset, harm({"size": 4, "person_id": "g1"}, event_id=event_id))
    assert [row.code for (row,) in victims(dataset)] == ["g1", "g1:2"]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ({"name": "Ada Quill"}, {"size": 9}, 2),
        ({"size": 9}, {"name": "Ada Quill"}, 2),
        ({"size": 30}, {"size": 4}, 2),
        ({"size": 4, "types": ["journalist"]}, {"size": 4, "types": ["trade_unionist"]}, 2),
        ({"size": 12}, {"size": 14}, 1),
        ({"size": 1}, {"name": "Ada Quill"}, 1),
    ],
)
def test_one_number_in_two_files_joins_only_rows_that_can_be_one(dataset, first, second, count):
    for row in (first, second):
        take(dataset, harm(row | {"person_id": 1}, event_id=1))
    assert list(map(len, victims(dataset))) == [count]


def test_two_files_that_number_one_attacks_victims_differently_double_nobody(dataset):
    for names in (("Ada Quill", "Bo Renner"), ("Bo Renner", "Ada Quill")):
        rows = ({"name": name, "person_id": number} for number, name in enumerate(names))
        take(dataset, harm(*rows, event_id=1))
    assert [[row.name for row in rows] for rows in victims(dataset)] == [["Ada Quill", "Bo Renner"]]


def test_a_number_that_is_mentioned_before_its_row_is_still_the_files_own(dataset):
    first = {"name": "Ada Quill", "person_id": 1, "not_person_ids": [2]}
    take(dataset, harm({"name": "Bo Renner", "person_id": 2}))
    take(dataset, harm(first), harm({"name": "A. Quill", "person_id": 2}))
    assert [pair[:2] for pair in all_pair_rulings(dataset.store)] == [("1", "2:2")]


def test_a_suggestion_does_not_keep_a_persons_number(dataset):
    record = {"text": "Fiction.", "attacks": [harm({"name": "Ada Quill", "person_id": 1})]}
    (dataset.folder / "a.jsonl").write_text(json.dumps(record))
    import_file(dataset, dataset.folder / "a.jsonl", "ana")
    (report,) = suggestions_for(dataset.store, 1)["attacks"].reports
    assert [(row.name, row.code) for row in report.values["victims"]] == [("Ada Quill", None)]


def test_a_numbered_event_is_on_the_map(dataset):
    take(dataset, DAYTON)
    assert round(events(dataset)[0].values["place"].latitude) == 40


def test_our_own_copy_of_numbered_events_links_up_or_stays_apart(dataset, tmp_path):
    take(dataset, DAYTON)
    take(dataset, DAYTON | {"city": "Toledo"})
    export(dataset, "jsonl", tmp_path / "copy.jsonl")
    with Dataset.open(tmp_path / "there.db", create=True) as there:
        take(there, DAYTON | {"city": "Akron"})
        take(there, DAYTON)
        import_file(there, tmp_path / "copy.jsonl", "cy")
        found = {event.values["place"].city: event.articles for event in events(there)}
    assert found == {"Akron": 1, "Dayton": 2, "Toledo": 1}


TOWNS = ("Dayton", "Toledo", "Akron", "Canton")


@given(st.lists(st.tuples(st.sampled_from(TOWNS), st.integers(0, 2)), min_size=2, max_size=10))
def test_any_split_of_numbered_histories_gives_the_same_events(tmp_path_factory, reports):
    """Two teams each number two events from 1, and deal their reports to three files."""
    with Dataset.open(tmp_path_factory.mktemp("ids") / "data.db", create=True) as dataset:
        dataset.store.execute("PRAGMA synchronous = OFF")
        for file in range(3):
            for team in (TOWNS[:2], TOWNS[2:]):
                towns = [town for town, to in reports if to == file and town in team]
                if towns:
                    take(dataset, *(DAYTON | {"event_id": team.index(t), "city": t} for t in towns))
        found = [(event.values["place"].city, event.articles) for event in events(dataset)]
    assert sorted(found) == sorted(Counter(town for town, _ in reports).items())
