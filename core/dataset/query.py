"""Reads the query language: words, dates, filters such as `tag:police`, an order and groups.

Search, statistics, counts, exports and releases all take it. `selection.py` finds the events.
"""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from difflib import get_close_matches

from msgspec.structs import replace

from nightdesk.core.codebook.dates import MONTHS, iso, read_dates
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.text import clean_line

LONGEST = 300
MOST_PARTS = 16

_SCOPES = {
    **dict.fromkeys(("in", "at", "place"), "place"),
    **dict.fromkeys(("tag", "tags"), "tag"),
    **dict.fromkeys(("victim", "name"), "victim"),
    **dict.fromkeys(("by", "coder"), "coder"),
    **dict.fromkeys(("is", "status"), "is"),
    **{key: key for key in ("near", "within", "has", "sort", "limit", "top")},
}
_OF_ONE_WORD = ("coder", "is", "has", "sort", "limit", "top")
_DATE_KEYS = ("since", "from", "after", "until", "to", "before", "on", "date")
_PERIODS = ("date", "day", "month", "year")
KEYS = (*_SCOPES, *_DATE_KEYS)
"""The filters that every dataset has. Each field of a codebook is one more."""

_MONTH = rf"(?:{'|'.join(MONTHS)}|{'|'.join(name[:3] for name in MONTHS)}|sept)\.?"
_DAY, _YEAR = r"\d{1,2}(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_DATE = (
    rf"(?:{_YEAR}(?:-\d\d?){{0,2}}|\d\d?/\d\d?/{_YEAR}|(?:{_DAY} )?{_MONTH},? {_YEAR}"
    rf"|{_MONTH} {_DAY},? {_YEAR}|today|yesterday)"
).replace(" ", "[ ]")
_OPERATOR = r"(?:[ ]?(?:[<>]=?|=)|:(?!//))[ ]?"
_DATES = rf"""(?:(?P<side>{"|".join((*_DATE_KEYS, "in"))})(?::[ ]?|[ ])
                |(?:{"|".join(_PERIODS)})(?P<compared>[ ]?[<>]=?|:)[ ]?)?
              (?P<first>{_DATE})(?:[ ]?(?:\.\.|–)[ ]?(?P<last>{_DATE}))?,?(?![^ ])"""
_TEXT = r"""["“](?P<quoted>[^"”]*)["”]?|(?P<word>[^ ]+)"""
_PART = re.compile(
    rf"""(?P<sign>[-+](?=[\w"“])|not[ ](?=\w+[:<>=]))?
         (?:{_DATES}|(?P<key>[^\W\d]\w*)(?P<operator>{_OPERATOR})|{_TEXT})""",
    re.IGNORECASE | re.VERBOSE,
)
_VALUE = re.compile(_TEXT)
_GROUPS = re.compile(r"(?<![^ ])by (\w+(?:(?:, ?| and )\w+)*),?(?![^ ])", re.IGNORECASE)
_SIDES = {">": "after", ">=": "since", "<": "before", "<=": "until"}
_ORDERS = {
    "largest": "size-desc",
    "smallest": "size-asc",
    "latest": "date-desc",
    "newest": "date-desc",
    "oldest": "date-asc",
}


class QueryFilter(Record, frozen=True):
    scope: str
    """`word`, `date`, `place`, `near`, `tag`, `victim`, `coder`, `is`, `has` or a field's name."""
    text: str
    operator: str = ":"
    """`:` takes part of a name and `=` a whole one. Numbers also take `<`, `<=`, `>` and `>=`."""
    sign: str = ""
    """`-` leaves out what passes. `+` asks for this too, where a repeat would mean either."""


class Query(Record, frozen=True):
    words: tuple[str, ...] = ()
    """Each is a word, or a phrase that was in quotes."""
    since: str | None = None
    until: str | None = None
    """ISO, perhaps a year or a month alone. Both ends count."""
    filters: tuple[QueryFilter, ...] = ()
    sort: str | None = None
    ascending: bool = False
    limit: int | None = None
    groups: tuple[str, ...] = ()
    """What to count by."""

    def between(self, since: str | None, until: str | None) -> "Query":
        """Narrowed to these dates."""
        since = max(filter(None, (since, self.since)), default=None)
        until = min(filter(None, (until, self.until)), key=lambda end: f"{end}~", default=None)
        if since and until and since[: len(until)] > until:
            raise NightdeskError(f"{since} is after {until}. Give the earlier date first.")
        return replace(self, since=since, until=until)


def read_query(typed: str, fields: Mapping[str, bool] = {}, today: date | None = None) -> Query:
    """A filter's value runs up to the next filter or date, or to its closing quote.

    `fields` has each name that can be filtered or counted by, and whether it holds a number.
    """
    if len(typed) > LONGEST:
        raise NightdeskError(f"A search is over the limit of {LONGEST} characters. Shorten it.")
    query, text, at = Query(), clean_line(typed), 0
    filters: list[QueryFilter] = []
    runs_on = False
    while part := _PART.search(text, at):
        key, at = (part["key"] or "").lower(), part.end()
        sign = "-" if len(part["sign"] or "") > 1 else part["sign"] or ""
        if (by := _GROUPS.match(text, part.start())) and (groups := _groups(by[1], fields)):
            query, at = replace(query, groups=query.groups + groups), by.end()
        elif part["first"]:
            since, until = _dates(part, today or date.today())
            if sign == "-":
                filters.append(QueryFilter("date", f"{since or ''}..{until or ''}", sign=sign))
            elif since and until and query.since and query.until:
                raise NightdeskError("Give one date or one range, such as 2019..2020.")
            else:
                query = query.between(since, until)
            runs_on = False
        elif key in (*_DATE_KEYS, *_PERIODS) and not (key in fields and part["operator"] == "="):
            raise NightdeskError(f"Give {key}: a date, such as 2020, june 2020 or 2020-06-03.")
        elif key in _SCOPES or key in fields:
            scope, first = _SCOPES.get(key, key), _VALUE.match(text, at)
            is_one = scope in _OF_ONE_WORD or fields.get(scope, False)
            runs_on = bool(first and first["word"] and not is_one)
            value, at = (_text_of(first), first.end()) if first else ("", at)
            filters.append(QueryFilter(scope, value, part["operator"].strip(), sign))
        elif key and part["operator"] != ": " and at < len(text):  # "Breaking: teachers" is words
            close = get_close_matches(key, [*KEYS, *fields], n=1)
            cure = f"Is it {close[0]}?" if close else "Put it in quotes to search for the words."
            raise NightdeskError(f"There is no field “{key}”. {cure}")
        elif runs_on and not sign and not key:
            filters[-1] = replace(filters[-1], text=f"{filters[-1].text} {_text_of(part)}")
            runs_on = not part["quoted"]
        else:
            filters.append(QueryFilter("word", part["key"] or _text_of(part), sign=sign.strip("+")))
            runs_on = False
    if len(filters) > MOST_PARTS:
        raise NightdeskError(f"A search takes up to {MOST_PARTS} words and filters. Shorten it.")
    for each in filters:
        query = _with(query, replace(each, text=each.text.strip(" ,")))
    return query


def without_groups(typed: str, fields: Mapping[str, bool]) -> str:
    """The query without its `by month`, for a screen that has groups of its own."""
    return clean_line(_GROUPS.sub(lambda by: "" if _groups(by[1], fields) else by[0], typed))


def _text_of(part: re.Match[str]) -> str:
    return (part["quoted"] or part["word"] or "").strip()


def _groups(listed: str, fields: Mapping[str, bool]) -> tuple[str, ...]:
    """None unless all are fields, since `by ben` and `hit by cars` are words."""
    names = tuple(re.split(r", ?| and ", listed.lower()))
    return names if all(name in fields for name in names) else ()


def _with(query: Query, part: QueryFilter) -> Query:
    """A filter with no value yet is still being typed, and changes nothing."""
    if not part.text:
        return query
    match part.scope:
        case "word" if not part.sign:
            return replace(query, words=(*query.words, part.text))
        case "sort":
            name, _, way = _ORDERS.get(part.text.lower(), part.text.lower()).partition("-")
            if way not in ("", "asc", "desc") or not name:
                raise NightdeskError("Sort like this: sort:size, sort:size-asc or sort:oldest.")
            return replace(query, sort=name, ascending=way == "asc")
        case "limit" | "top":
            if not re.fullmatch(r"[1-9][0-9]{0,8}", part.text):
                raise NightdeskError(f"Give {part.scope}: a number of events, such as 10.")
            sort = query.sort or ("size" if part.scope == "top" else None)
            return replace(query, limit=int(part.text), sort=sort)
        case "within":
            if not query.filters or query.filters[-1].scope != "near":
                raise NightdeskError("Put within: after a town: near:columbus oh within:50km.")
            *others, near = query.filters
            return replace(query, filters=(*others, replace(near, text=f"{near.text} {part.text}")))
    return replace(query, filters=(*query.filters, part))


def _dates(part: re.Match[str], today: date) -> tuple[str | None, str | None]:
    first = _one_date(part["first"], today)
    if part["last"]:
        in_order = Query().between(first, _one_date(part["last"], today))
        return in_order.since, in_order.until
    match _SIDES.get((part["compared"] or "").strip()) or (part["side"] or "").lower():
        case "since" | "from":
            return first, None
        case "after":
            return _beside(first, 1), None
        case "until" | "to":
            return None, first
        case "before":
            return None, _beside(first, -1)
    return first, first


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
