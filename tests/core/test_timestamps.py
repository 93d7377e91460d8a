""""""

from datetime import UTC, date
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.timestamps import (
    EARLIEST,
    find_days,
    is_possible,
    local_day,
    read_stamp,
    zones_of,
)

OHIO, TOKYO = ZoneInfo("America/New_York"), ZoneInfo("Asia/Tokyo")


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-13", "20260313", "2026/03/13", "Fri, 13 Mar 2026", "13 Mar 2026", "13.03.2026"),
        *(
            "March 13th, 2026",
            "03/13/2026",
            "13 de marzo de 2026",
            "13. März 2026",
            "2026年3月13日",
        ),
        *("13 марта 2026", "2026-03-13 23:30:00", "2026-03-13T00:00:00Z", "2026-03-14T01:30:00Z"),
        *("2026-03-14T10:30:00.000+0900", "Sat, 14 Mar 2026 01:30:00 -0000", "20260314T013000Z"),
        *("Sat, 14 Mar 26 01:30 GMT", "Fri, 13 Mar 2026 18:30:00 PDT", "2026-03-14 01:30:00 UTC"),
        "Fri Mar 13 2026 23:30:00 GMT-0400 (Eastern Daylight Time)",
    ],
)
def test_a_stamp_in_any_spelling_gives_the_day_in_the_outlets_town(written):
    assert local_day(read_stamp(written), [OHIO]) == date(2026, 3, 13)


@pytest.mark.parametrize(
    "written",
    [None, "", "2026", "2026-03", "March 2026", "03/04/2026", "03/04/2026 9:30", "2026-02-30"],
)
def test_an_incomplete_or_ambiguous_stamp_is_none(written):
    assert read_stamp(written) is None


@pytest.mark.parametrize(
    ("written", "zones", "hints", "day"),
    [
        ("2026-03-13T22:00:00Z", [TOKYO], [], 14),
        ("2026-03-13T22:00:00-07:00", [], [], 13),
        ("2026-03-13T15:00:00Z", [], [], 13),
        ("2026-03-13T22:00:00Z", [], [14], 14),
        ("2026-03-14T01:30:00Z", [], [], None),
        ("2026-03-14T01:30:00Z", [], [20, 13], 13),
        ("2026-03-14T01:30:00Z", [OHIO, TOKYO], [], None),
        ("2026-03-14T00:00:00Z", [OHIO], [13], 13),
    ],
)
def test_a_stamp_in_utc_needs_a_zone_or_a_hint_where_it_could_be_two_days(
    written, zones, hints, day
):
    found = local_day(read_stamp(written), zones, [date(2026, 3, each) for each in hints])
    assert found == (day and date(2026, 3, day))


@given(st.datetimes(timezones=st.just(UTC)).filter(lambda moment: moment.date() > EARLIEST))
def test_a_written_moment_is_read_back(moment):
    moment = moment.replace(microsecond=0)
    assert read_stamp(moment.isoformat()) == read_stamp(format_datetime(moment)) == moment


@given(st.text() | st.text("0123456789-:/ TZ+").map("13 Mar 2026 {}".format))
def test_any_text_gives_a_day_or_none(written):
    stamp = read_stamp(written)
    if stamp and is_possible(stamp, date(2026, 3, 14)):
        assert local_day(stamp, [OHIO]) >= EARLIEST


@pytest.mark.parametrize(
    ("town", "zones"),
    [
        ("Dayton, OH", ["America/New_York"]),
        ("El Paso, Texas", ["America/Denver"]),
        ("New York, NY", ["America/New_York"]),
        ("Nowhereville, Ohio", ["America/New_York"]),
        ("Hawaii", ["Pacific/Honolulu"]),
        ("Nairobi", ["Africa/Nairobi"]),
        ("Perth, Australia", ["Australia/Perth"]),
        ("Nowhereville, Queensland, Australia", ["Australia/Brisbane"]),
        ("Nowhereville, Japan", ["Asia/Tokyo"]),
        ("Portland", ["America/Los_Angeles", "America/New_York"]),
        ("Nowhereville", []),
        (None, []),
    ],
)
def test_a_town_has_its_own_zone_or_that_of_its_area(town, zones):
    assert [zone.key for zone in zones_of(town)] == zones


@pytest.mark.parametrize(
    ("line", "language"),
    [("14 ژانویه 2026", "fa"), ("14 جنوری 2026", "ur"), ("14 enero 2026", "xx")],
)
def test_a_month_is_read_in_the_language_of_its_page_or_a_widely_used_one(line, language):
    assert [day for day, _ in find_days(line, language)] == [date(2026, 1, 14)]
