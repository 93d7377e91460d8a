from datetime import date

import pytest
from msgspec.structs import replace

from nightdesk.core.dataset.corrections import merge_events, merge_people, split_report
from nightdesk.core.dataset.events import sources_of
from nightdesk.core.dataset.loose_ends import (
    duplicate_events,
    duplicate_people,
    follow_ups,
    keep_apart,
    possible_outcomes,
    stop_following,
)
from nightdesk.core.dataset.matching import LIKELY, find_matches
from nightdesk.core.dataset.undo import undo
from nightdesk.core.records import PartialDate, Place
from tests.making import COLUMBUS, DAYTON, article, attack, confirm, events, protest

GUNS = ("Guns", "For greater gun control", "March for Our Lives")
STATEHOUSE = replace(COLUMBUS, venue="Ohio Statehouse")
THURSDAY = PartialDate(2026, 3, 12)


def coded(dataset, *reports):
    for values in reports:
        confirm(dataset, "ana", article(dataset), values)


def likely(dataset, values, codebook="protests"):
    matches = find_matches(dataset, dataset.codebooks[codebook], values)
    return [match.event.number for match in matches if match.points >= LIKELY]


def pairs(dataset):
    return [(pair.older, pair.newer) for pair in duplicate_events(dataset, "ana")]


@pytest.mark.parametrize(
    ("changes", "is_likely"),
    [
        ({"date": THURSDAY, "size": 700}, True),
        ({"place": COLUMBUS, "size": None}, True),
        ({"place": Place("statehouse", "Columbus", "OH", "US")}, True),
        ({"tags": (*GUNS[:2], "Police"), "size": 500}, True),
        ({"tags": ("Guns", "Against greater gun control", "March for Our Lives")}, False),
        ({"tags": ("Education", "For greater funding"), "place": COLUMBUS}, False),
        ({"place": replace(COLUMBUS, venue="North High School"), "size": 300}, False),
        ({"place": DAYTON}, False),
        ({"place": Place(None, "Columbus", "GA", "US")}, False),
        ({"date": PartialDate(2026, 3, 6), "size": 300}, False),
    ],
)
def test_another_report_is_likely_but_a_counter_protest_or_second_rally_is_not(
    dataset, changes, is_likely
):
    known = {"tags": GUNS, "place": STATEHOUSE}
    coded(dataset, protest(**known))
    assert likely(dataset, protest(**known | changes)) == [1] * is_likely


@pytest.mark.parametrize(
    ("known", "name", "is_likely"),
    [
        ("Ada Quill", "Quill", True),
        ("Quill", "Ada Quill", True),
        ("Mohamed Darvish", "Muhammad Darwish", True),
        ("Ada Quill", "Bo Quill", False),
    ],
)
def test_a_surname_or_a_respelling_is_likely_on_one_day_in_one_town(
    dataset, known, name, is_likely
):
    told = {"date": THURSDAY, "place": COLUMBUS}
    coded(dataset, attack(known, **told))
    assert likely(dataset, attack(name, **told), "attacks") == [1] * is_likely
    assert likely(dataset, attack(name, **told | {"place": DAYTON}), "attacks") == []


def test_in_a_daily_protest_the_same_day_comes_first(dataset):
    coded(dataset, protest(), protest(date=THURSDAY))
    assert likely(dataset, protest()) == [1, 2]


def test_an_attack_is_matched_by_a_name_in_another_spelling_but_not_years_later(dataset):
    coded(dataset, attack("Yusuf Abdallah"), attack("Mira Okafor"))
    assert likely(dataset, attack("Jusuf Abdalla"), "attacks") == [1]
    assert likely(dataset, attack("Mira Okafor", date=PartialDate(2021, 5, 1)), "attacks") == []


def test_duplicates_leave_the_list_when_merged_or_kept_apart_and_return_on_undo(dataset):
    unlocated = Place(city="columbus", region="OH", country="US")
    coded(dataset, protest(), protest(place=unlocated), protest(place=DAYTON))
    coded(dataset, attack("Mira Okafor"), attack("Okafor, Myra"))
    assert sorted(pairs(dataset)) == [(1, 2), (4, 5)]
    merge_events(dataset, "ana", 2, 1)
    keep_apart(dataset, "ana", 5, 4)
    assert pairs(dataset) == []
    undo(dataset, "ana")
    assert pairs(dataset) == [(4, 5)]


def test_events_that_a_coder_has_told_apart_are_not_listed(dataset):
    confirm(dataset, "ana", article(dataset), protest(), protest(date=THURSDAY))
    coded(dataset, protest(place=DAYTON))
    dayton = events(dataset)[-1]
    confirm(dataset, "ana", article(dataset), (protest(place=DAYTON), dayton.id))
    split_report(dataset, "ana", dayton.number, sources_of(dataset, dayton)[1].report_id)
    assert (len(events(dataset)), pairs(dataset)) == (4, [])


def test_three_of_one_name_take_two_merges(dataset):
    coded(dataset, *map(attack, ("Mira Okafor", "Myra Okafor", "Dr Mira Okafor", "Ben Okafor")))
    for left in (2, 1):
        found = duplicate_people(dataset, "ana")
        assert len(found) == left
        merge_people(dataset, "ana", found[0].newer.code, found[0].older.code)
    assert duplicate_people(dataset, "ana") == []


def test_a_plan_is_followed_up_once_its_day_is_over_until_something_is_known(dataset):
    month = protest(status="planned", date=PartialDate(2026, 3), place=DAYTON)
    coded(dataset, protest(status="planned"), month, protest(50, date=THURSDAY))

    def overdue(*day):
        return [each.number for each in follow_ups(dataset, "ana", date(2026, *day))]

    assert (overdue(3, 13), overdue(3, 14), overdue(4, 1)) == ([], [1], [1, 2])
    plan, vague, held = events(dataset)
    assert possible_outcomes(dataset, "ana", plan) == [held]
    merge_events(dataset, "ana", plan.number, held.number)
    stop_following(dataset, "ana", vague)
    assert overdue(4, 1) == []


def test_one_march_given_two_causes_on_one_day_in_one_town_is_likely_the_same(dataset):
    causes = (("Executive", "Against 45th president"), ("Civil Rights", "For women's rights"))
    coded(dataset, *(protest(tags=(*cause, "Women's March")) for cause in causes))
    assert len(duplicate_events(dataset, "ana")) == 1
