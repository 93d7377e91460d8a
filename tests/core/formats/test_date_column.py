from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.date_column import DateColumn


def read(*cells, order=None):
    return DateColumn(lambda: cells, order).read(cells[0])


@pytest.mark.parametrize(
    "cell",
    [
        *("2026-03-14", "2026/3/14", "20260314", "2026-03-14T23:30:00-08:00", "20260314T101500Z"),
        *("14 March 2026", "March 14th, 2026", "Sat, 14 Mar 2026 09:00:00 EST", "14-Mar-26"),
        *("3/14/2026", "14/03/2026", "14.03.2026", "3/14/26 9:30 AM", "46095", "46095.5"),
        *("1773489600", "1773489600000"),
        *("Samstag, 14. März 2026", "14 de marzo de 2026", "2026年3月14日", "Mar 14-Mar 20, 2026"),
        *("14-20 March 2026", "14-Mar-2026 10:30", "14.März 2026", "14 MARCO 2026"),
    ],
)
def test_a_date_is_read_however_it_was_saved(cell):
    assert read(cell) == date(2026, 3, 14)


@pytest.mark.parametrize(
    ("cell", "town", "day"),
    [
        ("2026-03-14T02:30:00Z", "Dayton, OH", 13),
        ("Sat, 14 Mar 2026 02:30:00 GMT", "Dayton, OH", 13),
        ("1773455400", "Dayton, OH", 13),
        ("20260313T223000Z", "Nairobi, Kenya", 14),
        ("2026-03-14 02:30", "Dayton, OH", 14),
        ("2026-03-14T00:00:00Z", "Dayton, OH", 14),
        ("2026-03-14T02:30:00Z", "", 14),
    ],
)
def test_a_time_with_a_zone_falls_on_the_outlets_own_day(cell, town, day):
    assert DateColumn(lambda: [cell]).read(cell, town) == date(2026, 3, day)


@pytest.mark.parametrize("cell", ["", " ", "n/a", "NaN", "None"])
def test_a_blank_is_unknown(cell):
    assert read(cell) is None


@pytest.mark.parametrize(
    "cell", ["March 2026", "14 March", "2026", "yesterday", "2026-02-30", "26-03-14", "Saturday"]
)
def test_no_part_of_a_date_is_made_up(cell):
    with pytest.raises(NightdeskError, match=f"“{cell}” is not a whole date"):
        read(cell)


def test_an_ambiguous_date_is_settled_by_a_later_one_in_its_column():
    assert read("03/04/2026", "25/04/2026") == date(2026, 4, 3)
    assert read("03/04/2026", "04/25/2026") == date(2026, 3, 4)


@pytest.mark.parametrize("others", [[], ["05/06/2026"], ["25/04/2026", "04/25/2026"]])
def test_a_column_that_does_not_settle_it_has_it_refused_by_name(others):
    with pytest.raises(NightdeskError, match="“03/04/2026” could be day first or month first"):
        read("03/04/2026", *others)
    assert read("03/04/2026", *others, order="day-first") == date(2026, 4, 3)


@given(st.dates(date(1950, 1, 1), date(2060, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"]))
def test_a_settled_column_never_swaps_day_and_month(day, spelling):
    assert read(day.strftime(spelling), date(2026, 1, 31).strftime(spelling)) == day


@given(st.text("0123456789/-.: TZmarJuly,+", max_size=24))
def test_any_cell_gives_a_date_or_a_message(cell):
    try:
        assert isinstance(read(cell), date | None)
    except NightdeskError as error:
        assert "2026-03-14" in str(error)
