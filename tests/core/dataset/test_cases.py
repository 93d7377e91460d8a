import random
from contextlib import suppress

import pytest

from nightdesk.core.codebook.dates import from_iso
from nightdesk.core.dataset.case_history import UPDATE_KINDS
from nightdesk.core.dataset.cases import add_update, case_of, namesakes_of, remove_update
from nightdesk.core.dataset.corrections import edit_event, merge_events, merge_people
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.rulings import retract_article, rule_event
from nightdesk.core.dataset.search import Search
from nightdesk.core.dataset.undo import redo, undo
from nightdesk.core.errors import NightdeskError
from nightdesk.core.store.rulings import case_states
from tests.making import article, attack, confirm, events


def arrest(dataset, day, *names, violations=("arbitrary_detention",)):
    """Gives the first victim's code."""
    values = attack(*names or ["Ada Quill"], violations=violations, date=from_iso(day))
    confirm(dataset, "ana", article(dataset), values)
    return events(dataset, "attacks")[-1].values["victims"][0].code


def update(dataset, code, kind, day, article_id=None):
    return add_update(
        dataset, "ana", code, kind, from_iso(day), article_id=article_id, note="Her lawyer."
    )


def status(dataset, code):
    return [(each.state, each.since) for each in case_of(dataset, "ana", code).status]


def test_a_case_runs_from_arrest_to_release_with_no_new_attack(dataset):
    ada = arrest(dataset, "2026-03-13", "Ada Quill", "Bo Reed")
    update(dataset, ada, "sentenced", "2026-06-01")
    update(dataset, ada, "charged", "2026-03")
    update(dataset, ada, "in_custody", "2026-07-01")
    assert status(dataset, ada) == [("detained", "2026-03-13"), ("sentenced", "2026-06-01")]
    released = update(dataset, ada, "released", "2026")
    assert sorted(case_states(dataset.store).values()) == [["detained"], ["released", "sentenced"]]
    assert len(events(dataset, "attacks")) == 1
    remove_update(dataset, "ben", released)
    assert status(dataset, ada)[0] == ("detained", "2026-03-13")
    undo(dataset, "ben")
    assert status(dataset, ada)[0] == ("released", "2026")


def test_a_page_follows_a_merge_and_a_later_attack_overrides_an_earlier(dataset):
    first = arrest(dataset, "2024-01-05")
    update(dataset, first, "released", "2024-01")
    second = arrest(dataset, "2026-03-13", "Adah Kwill")
    merge_people(dataset, "ben", first, second)
    case = case_of(dataset, "ana", first)
    assert [step.date for step in case.steps] == ["2024-01-05", "2024-01", "2026-03-13"]
    assert case_states(dataset.store) == {(2, second): ["detained"]}
    edit_event(dataset, "ben", get_event(dataset, 2), "date", from_iso("2023-03-13"))
    assert case_states(dataset.store) == {(1, second): ["released"]}


def test_an_update_stays_with_an_inferred_person_when_their_first_report_goes(dataset):
    short = arrest(dataset, "2026-03-13", "Quill")
    arrest(dataset, "2026-03-13", "Ada Quill")
    merge_events(dataset, "ana", 2, 1)
    update(dataset, short, "released", "2026-03-20")
    confirm(dataset, "ana", 1)
    (ada,) = events(dataset, "attacks")[0].values["victims"]
    assert status(dataset, ada.code) == [("released", "2026-03-20")]


def test_an_update_outlasts_coding_the_article_afresh(dataset):
    ada = arrest(dataset, "2026-03-13")
    add_update(dataset, "ben", ada, "released", from_iso("2026-04"), note="Her lawyer.")
    undo(dataset, "ana")
    confirm(dataset, "ana", 1, attack("Bo Reed", "Ada Quill", violations=("kidnapping",)))
    _, again = events(dataset, "attacks")[0].values["victims"]
    assert status(dataset, again.code) == [("released", "2026-04")]


def test_search_finds_who_is_still_detained_and_a_namesake_is_pointed_out(dataset):
    first, second = arrest(dataset, "2025-01-05"), arrest(dataset, "2026-03-13")
    update(dataset, second, "released", "2026-04")
    assert list(Search(dataset, "ana").find("is:detained").events) == [1]
    assert namesakes_of(dataset, "ana", case_of(dataset, "ana", second).person) == 1
    merge_people(dataset, "ana", first, second)
    assert not Search(dataset, "ana").find("is:detained").events
    assert namesakes_of(dataset, "ana", case_of(dataset, "ana", second).person) == 0


def test_what_is_retracted_stays_on_the_page_and_does_not_count(dataset):
    ada, rumour = arrest(dataset, "2026-03-13"), article(dataset)
    update(dataset, ada, "died_in_custody", "2026-04-01", rumour)
    assert case_states(dataset.store) == {(1, ada): ["dead"]}
    retract_article(dataset, "ben", rumour, "She is alive.")
    assert case_states(dataset.store) == {(1, ada): ["detained"]}
    rule_event(dataset, "ben", get_event(dataset, 1), "retracted", "A namesake.")
    case = case_of(dataset, "ana", ada)
    assert (case_states(dataset.store), case.status, len(case.steps)) == ({}, [], 2)


@pytest.mark.parametrize(
    ("kind", "day", "note", "message"),
    [
        ("freed", "2026-04", "x", "Choose from"),
        ("released", "2026-02", "x", "before the first attack"),
        ("released", "2206-04", "x", "still to come"),
        ("released", "2026-04", "", "how you know"),
        ("released", "2026-04", "x" * 2001, "2,000 characters"),
        ("charged", "2026-04", "Her lawyer.", "already"),
    ],
)
def test_a_slip_is_refused(dataset, kind, day, note, message):
    ada = arrest(dataset, "2026-03-13")
    update(dataset, ada, "charged", "2026-04")
    with pytest.raises(NightdeskError, match=message):
        add_update(dataset, "ana", ada, kind, from_iso(day), note=note)
    assert len(case_of(dataset, "ana", ada).updates) == 1


@pytest.mark.parametrize("seed", range(3))
def test_what_search_reads_is_what_the_pages_say_after_any_work(dataset, seed):
    pick = random.Random(seed).choice
    days = [f"202{year}-0{month}" for year in (4, 5) for month in (1, 5, 9)]
    harms = [("arbitrary_detention",), ("kidnapping",), ("torture",), ("killing",)]
    codes = [
        arrest(dataset, pick(days), pick(["Ada Quill", "Quill", "Bo Reed"]), violations=pick(harms))
        for _ in range(6)
    ]
    numbers = range(1, 7)
    moves = [
        lambda: update(dataset, pick(codes), pick([*UPDATE_KINDS]), pick(days), pick(numbers)),
        lambda: update(dataset, pick(codes), "released", pick(days)),
        lambda: merge_people(dataset, "ana", pick(codes), pick(codes)),
        lambda: merge_events(dataset, "ana", pick(numbers), pick(numbers)),
        lambda: retract_article(dataset, "ana", pick(numbers), "Withdrawn."),
        lambda: rule_event(
            dataset,
            "ana",
            get_event(dataset, pick(numbers)),
            pick(["verified", "retracted"]),
            "So.",
        ),
        lambda: undo(dataset, "ana"),
        lambda: redo(dataset, "ana"),
    ]
    for _ in range(40):
        with suppress(NightdeskError):
            pick(moves)()
        everybody = {row.code for e in events(dataset, "attacks") for row in e.values["victims"]}
        assert {
            (state, *key) for key, states in case_states(dataset.store).items() for state in states
        } == {
            (each.state, each.attack, code)
            for code in everybody
            for each in case_of(dataset, "ana", code).status
        }
