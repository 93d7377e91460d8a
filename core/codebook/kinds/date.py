"""A date, of which the year, the month and the day may each be unknown."""

from datetime import date
from functools import cache, lru_cache, partial
from typing import Any

from msgspec.structs import astuple

from nightdesk.core.codebook.dates import (
    MONTHS,
    WEEKDAYS,
    as_date,
    from_iso,
    is_possible,
    iso,
    read_dates,
)
from nightdesk.core.codebook.kinds.base import (
    Context,
    Json,
    Kind,
    Mention,
    Part,
    TableColumns,
    most_specific,
    refusal,
)
from nightdesk.core.codebook.kinds.plain import read_number
from nightdesk.core.codebook.phrases import dates_in
from nightdesk.core.records import PartialDate, Span, Value
from nightdesk.core.text import pieces

_PARTS = ("year", "month", "day")


class DateKind(Kind):
    name = "date"
    holds = PartialDate
    colour = "date"
    hint = "a date, such as fri, yesterday, 3/13, march 2026 or 2026-03-13"
    is_figure = True
    is_provisional = True
    tells_events_apart = True
    upset_by = ("date",)
    question = "When was the {noun}'s {label}?"
    main_question = "When was the {noun}{of}?"

    def __init__(self, key: str, record_parts: bool = False) -> None:
        super().__init__(key)
        self._record_parts = record_parts
        self._part_keys = tuple(map(self._part_key, _PARTS))

    @property
    def keys(self) -> tuple[str, ...]:
        return self.key, *self._part_keys

    def parts(self) -> tuple[Part, ...]:
        """A date that is too vague for a period, as 2026 is for a month, falls in none."""
        part = partial(Part, read=iso, stored="date", is_time=True)
        return (
            part(self.key, pinpoints=True),
            part(self._part_key("day"), reduce=partial(_period, "2026-03-13"), pinpoints=True),
            part(self._part_key("week"), reduce=_week, pinpoints=True),
            part(self._part_key("month"), reduce=partial(_period, "2026-03")),
            part(self._part_key("year"), reduce=partial(_period, "2026")),
        )

    def in_table(self, *, with_venue: bool) -> TableColumns:
        return TableColumns(self.keys, cache(lambda day: (iso(day), *astuple(day))))

    def from_record(self, record: Json) -> PartialDate | None:
        """Separate parts are kept even if they make no date, as five of HRDsAttack's do not.

        Such a value cannot be confirmed, and `iso` gives only what is possible of it.
        """
        whole = astuple(self._read_whole(record))
        parts = []
        for key, in_whole in zip(self._part_keys, whole, strict=True):
            part = self._read_part(record, key)
            if None not in (part, in_whole) and part != in_whole:
                raise refusal(key, part, f"{in_whole}, as in “{self.key}”")
            parts.append(in_whole if part is None else part)
        return PartialDate(*parts) if parts != [None] * 3 else None

    def _read_whole(self, record: Json) -> PartialDate:
        given = record.get(self.key)
        text = "" if given is None else str(given).strip()
        if not text:
            return PartialDate()
        readings = [exact] if (exact := from_iso(text)) else read_dates(text[:60], None)
        if len(readings) > 1 and readings[0].year:
            raise refusal(self.key, given, f"one day: {' or '.join(map(self._as_typed, readings))}")
        has_century = len(readings) == 1 and str(readings[0].year) in text
        if not has_century or not isinstance(given, str | int):
            raise refusal(self.key, given, "a date such as 2026-03-13, 2026-03 or 2026")
        return readings[0]

    def _read_part(self, record: Json, key: str) -> int | None:
        given = record.get(key)
        if key == self._part_keys[1] and isinstance(given, str) and given.lower() in MONTHS:
            return MONTHS.index(given.lower()) + 1
        return read_number(record, key)

    def _offers(self, typed: str, context: Context) -> list[PartialDate]:
        abroad = context.near is not None and context.near.country not in (None, "US")
        return read_dates(typed, context.today, context.planned, day_first=abroad)

    def mentions(self, text: str, context: Context) -> list[Mention]:
        return [(span, day) for span, days in _dates(text, context.today) for day in days]

    def marks(self, text: str, context: Context) -> list[Span]:
        return [span for span, _ in _dates(text, context.today)]

    def _find(self, value: PartialDate, text: str, context: Context) -> list[Span]:
        """Words that mean just this date or, with none, a day within it."""
        dates = _dates(text, context.today)
        return [span for span, days in dates if value in days] or [
            span
            for span, days in dates
            if all(a in (None, b) for a, b in zip(astuple(value), astuple(days[0]), strict=True))
        ]

    def _show(self, value: PartialDate) -> str:
        if day := as_date(value):
            return f"{WEEKDAYS[day.weekday()][:3].title()} {day}"
        if value.year is None and value.month and is_possible(value):
            return f"{value.day or ''} {MONTHS[value.month - 1].title()}, year unknown".lstrip()
        return self._as_typed(value)

    def _as_typed(self, value: PartialDate) -> str:
        parts = ["?" if part is None else f"{part:02}" for part in astuple(value)]
        return "-".join(parts).removesuffix("-?").removesuffix("-?")

    def _combine(self, values: list[PartialDate]) -> Value:
        return most_specific(list(filter(is_possible, values)) or values, astuple)

    def _problems(self, value: PartialDate) -> list[str]:
        return [] if is_possible(value) else [f"{self._show(value)} is not a date. Type it again."]

    def _to_record(self, value: PartialDate | None) -> dict[str, Any]:
        whole = value and iso(value)
        if not self._record_parts and (value is None or from_iso(whole or "") == value):
            return {self.key: whole}
        return dict(zip(self.keys, (whole, *astuple(value or PartialDate())), strict=True))


@lru_cache(maxsize=64)
def _dates(text: str, today: date | None) -> list[tuple[Span, list[PartialDate]]]:
    """Line by line, since the tense of the words before a date says which way it counts."""
    return [
        (Span(*at.span()).shifted(line.start), days)
        for line in pieces(text, Span(0, len(text)))
        for at, _, days in dates_in(line.of(text), today)
    ]


def _period(like: str, given: str) -> str | None:
    return given[: len(like)] if len(given) >= len(like) else None


def _week(given: str) -> str | None:
    """ISO 8601's, which begins on a Monday: `2026-W11`."""
    day = _period("2026-03-13", given)
    return day and "{:04}-W{:02}".format(*date.fromisoformat(day).isocalendar())
