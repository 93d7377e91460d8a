"""Dates as coders type them, counted from the article's publication date."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from nightdesk.core.codebook.languages import date_in_english
from nightdesk.core.codebook.numerals import read_count
from nightdesk.core.records import PartialDate

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_AWAY = {
    "today": 0,
    "yesterday": -1,
    "tomorrow": 1,
    "tonight": 0,
    "last night": -1,
    "day before yesterday": -2,
    "day after tomorrow": 2,
}
_STEPS = {"last": -1, "this": 0, "next": 1}
_ISO = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2})(?:[T ][0-9]{1,2}:.*)?)?)?")
_WITH_GAPS = re.compile(r"([0-9]{1,4}|\?)-([0-9]{1,2}|\?)(?:-([0-9]{1,2}|\?))?")
_FILLER = re.compile(r"\b(?:on|in|the|of|early|late|mid|earlier|morning|afternoon|evening)\b")
_OTHER_WAY_DAYS = 45
"""A date this near is offered even if it lies on the unexpected side of publication."""


def as_date(value: PartialDate) -> date | None:
    """The day, if all three parts are known."""
    if value.year and value.month and value.day and is_possible(value):
        return date(value.year, value.month, value.day)
    return None


def is_possible(value: PartialDate) -> bool:
    year, month, day = value.year, value.month, value.day
    try:
        date(
            2000 if year is None else year,
            1 if month is None else month,
            1 if day is None else day,
        )
    except (ValueError, OverflowError):
        return False
    return year is None or 1000 <= year < 3000


def iso(value: PartialDate) -> str | None:
    """As many leading parts as are known and possible; None without a year."""
    parts = [value.year, value.month, value.day]
    while parts and (None in parts or not is_possible(PartialDate(*parts))):
        parts.pop()
    return "-".join(f"{part:02}" for part in parts) or None


def from_iso(text: str) -> PartialDate | None:
    """`2026`, `2026-03` or `2026-03-13`; None for anything else, 30 February too."""
    found = _ISO.fullmatch(text.strip())
    value = found and PartialDate(*(int(part) if part else None for part in found.groups()))
    return value if value and is_possible(value) else None


def from_date(day: date) -> PartialDate:
    return PartialDate(day.year, day.month, day.day)


def read_dates(
    typed: str, today: date | None, planned: bool = False, day_first: bool = False
) -> list[PartialDate]:
    """Every reading, best first: backwards from `today`, or forwards if the event is planned."""
    readings = _read_english(typed, today, planned, day_first)
    if not readings and (english := date_in_english(typed)):
        return _read_english(english, today, planned, day_first=True)
    return readings


def _read_english(
    typed: str, today: date | None, planned: bool, day_first: bool
) -> list[PartialDate]:
    if exact := from_iso(typed) or _with_gaps(typed.strip()):
        return [exact]
    text = re.sub(r"(?<=[0-9])(?:st|nd|rd|th)\b", "", typed.lower())
    words = re.findall(r"[^\W\d_]+|[0-9]{1,8}|\?|^[-+](?=[0-9])", _FILLER.sub(" ", text).strip())
    try:
        readings = _relative(words, today, planned) if today and words else []
        readings = readings or _written_out(words, today, planned, day_first)
    except (OverflowError, ValueError):  # "99999 days ago" leaves the calendar
        return []
    return list(dict.fromkeys(filter(is_possible, readings)))


def _with_gaps(text: str) -> PartialDate | None:
    """`?-03-13` is 13 March of a year that the article does not give."""
    if "?" not in text or not (found := _WITH_GAPS.fullmatch(text)):
        return None
    value = PartialDate(*(None if part in ("?", None) else int(part) for part in found.groups()))
    return value if value != PartialDate() and is_possible(value) else None


def _starting(word: str, names: Iterable[str]) -> list[int]:
    """The numbers, from 1, of the names that begin so."""
    return [number for number, name in enumerate(names, start=1) if name.startswith(word)]


def _relative(words: list[str], today: date, planned: bool) -> list[PartialDate]:
    match words:
        case ["-" | "+" as sign, figure] if figure.isdigit():
            return _away(today, int(sign + figure), "day")
        case [*count, unit, "ago"] if count:
            number = 1 if count == ["a"] else read_count(" ".join(count))
            return [] if number is None else _away(today, -number, unit.removesuffix("s"))
        case [step, "week" | "month" | "year" as unit] if step in _STEPS:
            return _away(today, _STEPS[step], unit)
        case ["this"]:  # what is left of "this morning"
            return [from_date(today)]
        case [step, name] | [step, name, "night"] if step in _STEPS and name != "night":
            return _named_step(name, _STEPS[step], today, planned)
    typed = " ".join(words).removesuffix(" night") if words[0] != "last" else " ".join(words)
    near = [_away(today, n, "day")[0] for name, n in _DAYS_AWAY.items() if name.startswith(typed)]
    days = _weekdays(typed, today, planned)
    months = _written_out(words, today, planned, False) if days or near else []
    return near + days + months


def _away(today: date, number: int, unit: str) -> list[PartialDate]:
    if unit == "year":
        return [PartialDate(today.year + number)]
    if unit == "month":
        year, month = divmod(12 * today.year + today.month - 1 + number, 12)
        return [PartialDate(year, month + 1)]
    if unit == "day":
        return [from_date(today + timedelta(number))]
    if unit != "week":
        return []
    # A week names no day, so its month comes first; it may straddle two.
    day = today + timedelta(weeks=number)
    monday = day - timedelta(day.weekday())
    months = [PartialDate(d.year, d.month) for d in (day, monday, monday + timedelta(6))]
    return [*months, from_date(day)]


def _named_step(name: str, step: int, today: date, planned: bool) -> list[PartialDate]:
    """`last friday` and `next march` never mean today or this month."""
    forwards = step > 0 or (step == 0 and planned)
    if days := _weekdays(name, today + timedelta(step), forwards, both_ways=step == 0):
        return days
    months = _starting(name, MONTHS)
    return [
        PartialDate(today.year + (step if (month - today.month) * step <= 0 else 0), month)
        for month in months
    ]


def _weekdays(name: str, today: date, forwards: bool, both_ways: bool = True) -> list[PartialDate]:
    """The nearest such day, then the other ones that could be meant."""
    step = 1 if forwards else -1
    wanted = [6, 7] if name == "weekend" else _starting(name, WEEKDAYS)
    gaps = [(step * (weekday - today.isoweekday())) % 7 for weekday in wanted]
    others = [gap - 7 if gap and both_ways else gap + 7 for gap in gaps]
    return [from_date(today + timedelta(step * gap)) for gap in gaps + others]


def _written_out(
    words: list[str], today: date | None, planned: bool, day_first: bool
) -> list[PartialDate]:
    """A calendar date, with the parts that it leaves out taken from `today`."""
    if len(words) > 1 and len(words[0]) > 2 and (weekdays := _starting(words[0], WEEKDAYS)):
        readings = _written_out(words[1:], today, planned, day_first)
        return [r for r in readings if not (day := as_date(r)) or day.isoweekday() in weekdays]
    if words[-1:] == ["?"]:
        return _written_out(words[:-1], None, planned, day_first)
    stated = [value for value in _stated(words, today, day_first) if is_possible(value)]
    filled = [_filled_in(value, today, planned) for value in stated]
    return [f[0] for f in filled if f] + [other for f in filled for other in f[1:]]


def _stated(words: list[str], today: date | None, day_first: bool) -> list[PartialDate]:
    figures = [word for word in words if word.isdigit()]
    names = [word for word in words if not word.isdigit()]
    if len(names) > 1:
        return []
    if len(figures) == 1 and len(figures[0]) == 8:
        figures = [figures[0][:4], figures[0][4:6], figures[0][6:]]
    years = [int(figure) for figure in figures if len(figure) == 4]
    small = [int(figure) for figure in figures if len(figure) <= 2]
    if len(years) > 1 or len(years) + len(small) < len(figures):
        return []
    if not years and len(small) + len(names) == 3:
        years = [_in_century(small.pop(), today)]
    year = years[0] if years else None
    if names:
        day = small[0] if small else None
        return [PartialDate(year, m, day) for m in _starting(names[0], MONTHS) if len(small) < 2]
    match small:
        case [month] if year:
            return [PartialDate(year, month)]
        case [day] if today:
            return [PartialDate(day=day)]
        case [month, day] if len(figures[0]) == 4:
            return [PartialDate(year, month, day)]
        case [month, day]:
            both = [PartialDate(year, month, day), PartialDate(year, day, month)]
            return both[::-1] if day_first else both
    return [PartialDate(year)] if year and not small else []


def _in_century(year: int, today: date | None) -> int:
    """Two figures name a year at most ten ahead."""
    latest = (today or date.today()).year + 10
    return latest - (latest - year) % 100


def _filled_in(value: PartialDate, today: date | None, planned: bool) -> list[PartialDate]:
    """The nearest on the expected side of `today`, then a near one on the other side."""
    if value.year or today is None:
        return [value]
    if value.month:
        options = [PartialDate(today.year + n, value.month, value.day) for n in range(-8, 9)]
    else:
        months = [_away(today, n, "month")[0] for n in range(-2, 3)]
        options = [PartialDate(month.year, month.month, value.day) for month in months]
    origin = today if value.day else today.replace(day=1)
    gaps = {
        (day - origin).days * (1 if planned else -1): option
        for option in options
        if (day := as_date(PartialDate(option.year, option.month, option.day or 1)))
    }
    expected = sorted(gap for gap in gaps if gap >= 0)[:1]
    other_way = sorted(gap for gap in gaps if -_OTHER_WAY_DAYS <= gap < 0)[-1:]
    yearless = [] if value.day else [value]
    return [gaps[gap] for gap in expected + other_way] + yearless
