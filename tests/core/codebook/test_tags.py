from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.codebook import Context, load_codebooks

KIND = load_codebooks()["protests"].field("tags").kind
FOR, AGAINST = "For greater gun control", "Against greater gun control"


def test_the_codebook_has_count_loves_tags_and_a_way_out():
    kinds = Counter(tag.kind for tag in KIND.known.values() if tag.name != "Position not stated")
    assert (kinds.total(), kinds["category"], kinds["detail"]) == (490, 12, 122)
    assert KIND.known[AGAINST].opposite == FOR
    assert KIND.known["Pro-LGBTQ"].category == "Civil Rights"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("edu", ("Education",)),
        ("for gun", (FOR,)),
        ("educaton", ("Education",)),
        ("edu; greater fund;", ("Education", "For greater funding")),
        ("martin luther king, jr", ("Martin Luther King, Jr.",)),
        ("not stated", ("Position not stated",)),
        ("For trams", ("For trams",)),
    ],
)
def test_a_few_letters_find_a_tag(typed, meant):
    assert KIND.parse(typed, Context()) == meant


def test_the_teams_tags_come_first_and_a_new_one_last():
    offers = KIND.offers("Gun", Context(tags=["Gun show"], retired=frozenset({"Guns"})))
    assert (offers[0], offers[-1]) == (("Gun show",), ("Gun",))
    assert ("Guns",) not in offers


@given(st.lists(st.sampled_from(sorted(KIND.known)), min_size=1, max_size=4, unique=True))
def test_any_tags_can_be_retyped(names):
    assert KIND.parse(KIND.as_typed(tuple(names)), Context()) == tuple(names)


def test_a_position_brings_its_category_and_replaces_its_opposite(protests):
    values = protests.with_value({}, "tags", (FOR,))
    assert values["tags"] == ("Guns", FOR)
    assert protests.with_value(values, "tags", ("Guns", FOR, AGAINST))["tags"] == ("Guns", AGAINST)
    assert protests.with_value(values, "tags", (FOR,))["tags"] == (FOR,)


@pytest.mark.parametrize(
    ("tags", "problem"),
    [
        ((), "Add a category tag."),
        (("Guns",), "Add a position tag, or “Position not stated”."),
        (("Guns", FOR, AGAINST), f"“{FOR}” and “{AGAINST}” exclude each other. Remove one."),
        (("Guns", "Position not stated"), None),
        (("Other", "Save the pier"), None),
    ],
)
def test_confirming_needs_a_category_and_one_side(protests, tags, problem):
    problems = protests.problems({"tags": tags} if tags else {})
    assert [found.message for found in problems] == ([problem] if problem else [])


def test_an_event_keeps_the_side_that_most_reports_give():
    reports = [("Guns", FOR), (AGAINST, "Police"), (AGAINST,), ("Position not stated",)]
    assert KIND.combine(reports) == ("Guns", AGAINST, "Police")
    assert KIND.combine([("For trams",), ("Against trams",)]) == ("For trams",)
