"""What a person types to search: words, dates, and filters such as `tag:police`."""

import re
from datetime import date, timedelta

from msgspec.structs import replace

from nightdesk.core.codebook.dates import MONTHS, iso, read_dates
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.text import clean_line

LONGEST = 300
MOST_PARTS = 16
HOW_TO = "words · june 2020 · since 2020-06-01 · in:ohio · tag:police · victim:rao · by:ana"

_SCOPES = {
    **dict.fromkeys(("in", "at", "place"), "place"),
    **dict.fromkeys(("tag", "tags", "violation"), "tag"),
    **dict.fromkeys(("victim", "name"), "victim"),
    **dict.fromkeys(("by", "coder"), "coder"),
    **dict.fromkeys(("is", "status"), "status"),
}
_MONTH = rf"(?:{'|'.join(MONTHS)}|{'|'.join(name[:3] for name in MONTHS)}|sept)\.?"
_DAY, _YEAR = r"\d{1,2}(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_DATE = (
    rf"(?:{_YEAR}(?:-\d\d?){{0,2}}|\d\d?/\d\d?/{_YEAR}|(?:{_DAY} )?{_MONTH},? {_YEAR}"
    rf"|{_MONTH} {_DAY},? {_YEAR}|today|yesterday)"
)
_PART = re.compile(
    rf"""(?:(?P<side>since|from|after|until|to|before|on|in|date)(?::[ ]?|[ ]))?
            (?P<first>{_DATE.replace(" ", "[ ]")})
            (?:[ ]?(?:\.\.|–)[ ]?(?P<last>{_DATE.replace(" ", "[ ]")}))?(?![^ ])
      | (?P<key>[a-z]+):(?!//)[ ]?
      | ["“](?P<quoted>[^"”]*)["”]?
      | (?P<word>[^ ]+)""",
    re.IGNORECASE | re.VERBOSE,
)
_DATE_KEYS = ("since", "from", "after", "until", "to", "before", "on", "date")


class Filter(Record, frozen=True):
    scope: str
    """`place`, `tag`, `victim`, `coder` or `status`."""
    text: str


class Query(Record, frozen=True):
    words: tuple[str, ...] = ()
    """Each is a word, or a phrase that was in quotes."""
    since: str | None = None
    until: str | None = None
    """ISO, perhaps a year or a month alone. Both ends count."""
    filters: tuple[Filter, ...] = ()

    def by_scope(self) -> dict[str, list[str]]:
        """The values of each filter. An event has to have one of them."""
        values: dict[str, list[str]] = {}
        for each in self.filters:
            values.setdefault(each.scope, []).append(each.text)
        return values

    def __str__(self) -> str:
        """How it was read, so that a march taken for the month is noticed."""
        ends = {"from": self.since, "until": self.until}
        dates = " ".join(f"{side} {day}" for side, day in ends.items() if day)
        parts = [
            " ".join(f"“{word}”" for word in self.words),
            f"dated {self.since}" if self.since and self.since == self.until else dates,
            *(f"{scope} {' or '.join(texts)}" for scope, texts in self.by_scope().items()),
        ]
        return " · ".join(filter(None, parts))


def read_query(typed: str, today: date | None = None) -> Query:
    """A filter's value runs up to the next filter or date, or to its closing quote."""
    if len(typed) > LONGEST:
        raise NightdeskError(f"A search is over the limit of {LONGEST} characters. Shorten it.")
    query = Query()
    words: list[str] = []
    filters: list[tuple[str, list[str]]] = []
    value: list[str] | None = None
    for part in _PART.finditer(clean_line(typed)):
        key = (part["key"] or "").lower()
        if part["first"]:
            query, value = _with_dates(query, part, today or date.today()), None
        elif key in _DATE_KEYS:
            raise NightdeskError(f"Give {key}: a date, such as 2020, june 2020 or 2020-06-03.")
        elif key in _SCOPES:
            filters.append((_SCOPES[key], value := []))
        elif text := (part["quoted"] or part["word"] or part["key"] or "").strip():
            (words if value is None else value).append(text)
            if value and (part["quoted"] or filters[-1][0] in ("coder", "status")):
                value = None
    if len(words) + len(filters) > MOST_PARTS:
        raise NightdeskError(f"A search takes up to {MOST_PARTS} words and filters. Shorten it.")
    return replace(
        query,
        words=tuple(words),
        filters=tuple(Filter(scope, " ".join(texts)) for scope, texts in filters if texts),
    )


def _with_dates(query: Query, part: re.Match[str], today: date) -> Query:
    first = _one_date(part["first"], today)
    if part["last"]:
        since, until = first, _one_date(part["last"], today)
    else:
        match (part["side"] or "").lower():
            case "since" | "from":
                return _in_order(query, first, query.until)
            case "after":
                return _in_order(query, _beside(first, 1), query.until)
            case "until" | "to":
                return _in_order(query, query.since, first)
            case "before":
                return _in_order(query, query.since, _beside(first, -1))
        since = until = first
    if query.since and query.until:
        raise NightdeskError("Give one date or one range, such as 2019..2020.")
    return _in_order(query, since, until)


def _in_order(query: Query, since: str | None, until: str | None) -> Query:
    if since and until and since[: len(until)] > until:
        raise NightdeskError(f"{since} is after {until}. Give the earlier date first.")
    return replace(query, since=since, until=until)


def _one_date(typed: str, today: date) -> str:
    readings = [text for each in read_dates(typed, today) if (text := iso(each))]
    if "/" in typed and len(readings) > 1:
        raise NightdeskError(f"{typed} is {' or '.join(readings)}. Type the one that you mean.")
    if not readings:
        raise NightdeskError(f"{typed} is not a date. Type 2020, june 2020 or 2020-06-03.")
    return readings[0]


def _beside(period: str, step: int) -> str:
    """The next or the previous year, month or day."""
    year, *rest = map(int, period.split("-"))
    if len(rest) == 2:
        return (date(year, *rest) + timedelta(step)).isoformat()
    if rest:
        year, month = divmod(12 * year + rest[0] - 1 + step, 12)
        return f"{year}-{month + 1:02}"
    return str(year + step)
