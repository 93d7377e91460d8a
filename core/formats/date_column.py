"""Reads a column of dates however it was saved, and never guesses at 03/04/2026."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Literal

from dateutil import parser

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import is_blank, quoted
from nightdesk.core.timestamps import find_days, local_day, read_stamp, zones_of

DateOrder = Literal["day-first", "month-first"]

_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{6}Z?)?")
_YEAR_LAST = re.compile(r"(?:[^\W\d]+,? )?(\d\d?) ?[-/.] ?(\d\d?) ?[-/.] ?(\d{4}|\d\d)(?!\d)")
_TWO_DIGITS_EACH = re.compile(r"\d\d-\d\d-\d\d(?!\d)")
_SPREADSHEET_SERIAL = re.compile(r"[2-6]\d{4}(?=$|[.,]\d+$)")
_UNIX_TIME = re.compile(r"[12]\d{9}(?=$|\d{3}$|\.\d+$)")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_UNTIL = re.compile(r"(?<![\d-])(\d\d?\.?) ?[-–] ?(?:[^\W\d]{3,12}\.? )?\d\d?\.?(?=,? )")
"""A weekly's `Mar 1-Mar 7, 2026` came out on its first day."""


class DateColumn:
    """`cells` reads the whole column afresh. It is called only if a date is ambiguous."""

    def __init__(self, cells: Callable[[], Iterable[str]], order: DateOrder | None = None) -> None:
        self._cells = cells
        self._given_order = order

    def read(self, cell: str, town: str = "") -> date | None:
        """The day as written or, for a time with a zone, the day that it then was in `town`."""
        text = " ".join(cell.split())
        if is_blank(text):
            return None
        try:
            day = self._read(text)
            return _at_the_outlet(day, text, town) if town else day
        except (ValueError, OverflowError):
            raise NightdeskError(
                f"{quoted(cell)} is not a whole date. Write it like 2026-03-14, or leave it empty."
            ) from None

    def _read(self, text: str) -> date:
        if found := _YEAR_FIRST.match(text):
            return date(int(found[1]), int(found[3]), int(found[4]))
        if found := _COMPACT.fullmatch(text):
            return date(*map(int, found.groups()))
        if found := _SPREADSHEET_SERIAL.match(text):
            return date(1899, 12, 30) + timedelta(days=int(found[0]))
        if found := _UNIX_TIME.match(text):
            return datetime.fromtimestamp(int(found[0]), UTC).date()
        if (found := _YEAR_LAST.match(text)) and not _TWO_DIGITS_EACH.match(text):
            return self._year_last(text, int(found[1]), int(found[2]), int(found[3]))
        return (len(text) <= 100 and day_in_words(text)) or _loosely_written(text)

    def _year_last(self, text: str, first: int, second: int, year: int) -> date:
        order = "day-first" if first == second else _order_shown(first, second) or self._order
        if order is None:
            raise NightdeskError(
                f"{quoted(text)} could be day first or month first, and its column does not "
                "settle which. Write it like 2026-03-14, or give --date-order."
            )
        day, month = (first, second) if order == "day-first" else (second, first)
        return date(parser.parserinfo().convertyear(year), month, day)

    @cached_property
    def _order(self) -> DateOrder | None:
        if self._given_order:
            return self._given_order
        matches = (_YEAR_LAST.match(cell.strip()) for cell in self._cells())
        shown = {_order_shown(int(found[1]), int(found[2])) for found in matches if found} - {None}
        return shown.pop() if len(shown) == 1 else None


def day_in_words(text: str) -> date | None:
    """The first whole date in a line whose month has a name: `Freitag, 12. März 2010, Seite 3`."""
    line = _UNTIL.sub(r"\1", " ".join(text[:300].split()))
    return next((day for day, found in find_days(line) if any(map(str.isalpha, found[0]))), None)


def _at_the_outlet(day: date, text: str, town: str) -> date | None:
    unix = _UNIX_TIME.match(text)
    stamp = datetime.fromtimestamp(int(unix[0]), UTC) if unix else read_stamp(text)
    if not (isinstance(stamp, datetime) and stamp.tzinfo and (zones := zones_of(town))):
        return day
    return local_day(datetime.combine(day, stamp.timetz()), zones)


def _order_shown(first: int, second: int) -> DateOrder | None:
    if second <= 12 < first <= 31:
        return "day-first"
    return "month-first" if first <= 12 < second <= 31 else None


def _loosely_written(text: str) -> date:
    """dateutil fills a gap from its default, so a whole date is one that two defaults agree on."""
    if len(text) > 100 or not _MONTH_NAME.search(text):
        raise ValueError(text)
    one, other = (
        parser.parse(text, default=default, ignoretz=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one != other:
        raise ValueError(text)
    return one
