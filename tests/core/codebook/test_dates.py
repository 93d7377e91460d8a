from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.codebook import Context
from nightdesk.core.codebook.dates import from_date, iso, read_dates
from nightdesk.core.codebook.kinds.date import DateKind
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import PartialDate, Place

SATURDAY = date(2026, 3, 14)
KIND = DateKind("date")


def read_date(typed, today, planned=False):
    return next(iter(read_dates(typed, today, planned)), None)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("fri", "2026-03-13"),
        ("on Friday night", "2026-03-13"),
        ("sat", "2026-03-14"),
        ("last sat", "2026-03-07"),
        ("next sat", "2026-03-21"),
        ("yesterday", "2026-03-13"),
        ("last night", "2026-03-13"),
        ("3/13", "2026-03-13"),
        ("13/3", "2026-03-13"),
        ("12/30", "2025-12-30"),
        ("13 march", "2026-03-13"),
        ("March 13th, 2024", "2024-03-13"),
        ("13.3.24", "2024-03-13"),
        ("3/13/87", "1987-03-13"),
        ("feb 29", "2024-02-29"),
        ("march 2026", "2026-03"),
        ("november", "2025-11"),
        ("last march", "2025-03"),
        ("2026", "2026"),
        ("last week", "2026-03"),
        ("last month", "2026-02"),
        ("last year", "2025"),
        ("three days ago", "2026-03-11"),
        ("-2", "2026-03-12"),
        ("28", "2026-02-28"),
        ("2026-03-04", "2026-03-04"),
        ("Fri 2026-03-13", "2026-03-13"),
    ],
)
def test_a_date_counts_back_from_publication(typed, meant):
    assert iso(read_date(typed, SATURDAY)) == meant


@pytest.mark.parametrize(
    ("typed", "meant"), [("fri", "2026-03-20"), ("1/5", "2027-01-05"), ("may", "2026-05")]
)
def test_a_planned_date_counts_forwards(typed, meant):
    assert iso(read_date(typed, SATURDAY, planned=True)) == meant


def test_both_readings_are_offered_in_the_outlets_own_order():
    march, april = PartialDate(2026, 3, 4), PartialDate(2026, 4, 3)
    assert KIND.offers("3/4/2026", Context(SATURDAY)) == [march, april]
    assert KIND.offers("3/4/2026", Context(SATURDAY, near=Place(country="GB"))) == [april, march]
    assert [iso(day) for day in read_dates("sat", SATURDAY)] == ["2026-03-14", "2026-03-07"]


def test_nothing_is_made_up_without_a_publication_date():
    assert read_date("fri", None) is None
    assert read_date("13 march", None) == PartialDate(None, 3, 13)


@pytest.mark.parametrize(
    "typed", ["feb 30", "2026-13-01", "soon", "Mon 2026-03-13", "9999999 days ago", "0"]
)
def test_what_is_no_date_is_refused_with_examples(typed):
    with pytest.raises(NightdeskError, match="such as fri"):
        KIND.parse(typed, Context(SATURDAY))


def test_a_date_shows_its_weekday():
    assert KIND.show(PartialDate(2026, 3, 13)) == "Fri 2026-03-13"
    assert KIND.show(PartialDate(None, 3)) == "March, year unknown"


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.sets(st.integers(0, 2), max_size=2))
def test_any_partial_date_can_be_retyped_and_recorded(day, unknown):
    parts = (day.year, day.month, day.day)
    value = PartialDate(*(None if n in unknown else part for n, part in enumerate(parts)))
    assert KIND.parse(KIND.as_typed(value), Context(SATURDAY)) == value
    assert KIND.from_record(KIND.to_record(value)) == value


@given(st.dates(date(1990, 1, 1), date(2100, 1, 1)), st.sampled_from(["mon", "thu", "sun"]))
def test_a_weekday_is_within_the_week_before_publication(today, typed):
    value = read_date(typed, today)
    assert KIND.show(value).lower().startswith(typed)
    assert 0 <= (today - date(value.year, value.month, value.day)).days < 7


def test_an_event_takes_the_fullest_date_that_agrees_with_most_reports():
    stray, friday = PartialDate(2026, 2, 1), from_date(date(2026, 3, 13))
    assert KIND.combine([stray, PartialDate(2026, 3), friday, PartialDate(2026)]) == friday
    assert KIND.combine([stray, PartialDate(2026, 3), PartialDate(2026, 3)]) == PartialDate(2026, 3)
