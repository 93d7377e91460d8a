"""Time stamps as pages and feeds write them, and the day that one means in the outlet's town."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from nightdesk.core.codebook.dates import MONTHS
from nightdesk.core.places.areas import region_key
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.places.locations import split_location
from nightdesk.core.records import Place
from nightdesk.core.text import fold

Stamp = date | datetime

EARLIEST = date(1971, 1, 1)
"""Earlier days are placeholders, such as the first of January 1970 or 1900."""
_ZERO_DAYS = {date(1970, 1, 1), date(1969, 12, 31), date(1900, 1, 1), date(1899, 12, 30)}
_FIRST_NEWSPAPER = 1605
_UTC_DAY_FROM_HOUR = 8
"""From then on, the day in UTC is the day from California to Europe. It is a different day only
where it is past midnight or early in the morning, and little is published."""
_ZONE_HOURS = {"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_MONTH = r"[^\W\d_]{3,12}"
_DAY = re.compile(
    r"(?<!\d)(?:(?P<y1>\d{4})\s?[-/.年년]\s?(?P<m1>\d\d?)\s?[-/.月월]\s?(?P<d1>\d\d?)"
    r"|(?P<a>\d\d?)(?P<mark>[-/.])\s?(?P<b>\d\d?)[-/.]\s?(?P<y2>\d{4})"
    rf"|(?P<d3>\d\d?)(?:(?:st|nd|rd|th|er|º|\.)?[\s-]|\.)(?:de |of )?(?P<m3>{_MONTH})\.?,?[\s-]"
    r"(?:del? )?(?P<y3>\d{4})"
    rf"|\b(?P<m4>{_MONTH})\.? (?P<d4>\d\d?)(?:st|nd|rd|th)?,? (?P<y4>\d{{4}}))(?!\d)",
    re.IGNORECASE,
)
_MONTH_LANGUAGES = ("en", "es", "fr", "de", "pt", "it", "nl", "ru", "pl", "tr", "id", "ar", "sv")

Zones = tuple[ZoneInfo, ...]

_LEAST_SHARE = 0.05
"""A zone counts if this many of the people who could be meant live in it."""


def read_stamp(written: str | None) -> Stamp | None:
    """A date with whatever time and offset it has. None if it is incomplete or ambiguous."""
    from dateutil.parser import parse

    written = (written or "").strip()[:100]
    with suppress(ValueError):
        is_day = len(written) <= len("2026-03-14")
        return date.fromisoformat(written) if is_day else datetime.fromisoformat(written)
    with suppress(ValueError):  # nearly every feed's form, which this reads much faster
        return datetime.strptime(written.replace(" GMT", " +0000"), "%a, %d %b %Y %H:%M:%S %z")
    day = next((day for day, _ in find_days(written)), None)
    if ":" in written and (day or re.search(r"\d [A-Za-z]{3} \d\d \d\d?:", written)):
        with suppress(ValueError, OverflowError):
            # dateutil reads GMT-0400 as four hours ahead, and browsers write it for four behind.
            moment = parse(re.sub(r"(?:GMT|UTC)(?=[+-])|\(.*\)", "", written), tzinfos=_offset)
            moment.utcoffset()  # fails on an offset of over a day
            return datetime.combine(day or moment, moment.timetz())
    return day


def find_days(line: str, language: str = "") -> Iterator[tuple[date | None, re.Match[str]]]:
    """The dates in a line. One that could be two days, such as 03/04/2026, is None."""
    for found in _DAY.finditer(line):
        if found["y1"]:
            month, day = int(found["m1"]), int(found["d1"])
        elif found["y2"]:
            day, month = int(found["a"]), int(found["b"])
            if month > 12:
                day, month = month, day
            elif day <= 12 and day != month and (found["mark"] != "." or language == "en"):
                month = 0
        else:
            day = int(found["d3"] or found["d4"])
            if not (month := _month((found["m3"] or found["m4"]).lower(), language)):
                continue
        try:
            year = int(found["y1"] or found["y2"] or found["y3"] or found["y4"])
            yield date(year, month, day), found
        except ValueError:
            yield None, found


def is_possible(stamp: Stamp, today: date) -> bool:
    """It is already tomorrow somewhere."""
    return EARLIEST <= written_day(stamp) <= today + timedelta(days=1)


def is_placeholder(day: date, today: date) -> bool:
    """A day that software writes for none, or one yet to come. An archive's old days are real."""
    return day in _ZERO_DAYS or day.year < _FIRST_NEWSPAPER or day > today + timedelta(days=1)


def written_day(stamp: Stamp) -> date:
    return stamp.date() if isinstance(stamp, datetime) else stamp


def is_utc(stamp: Stamp) -> bool:
    return isinstance(stamp, datetime) and stamp.utcoffset() == timedelta(0)


def local_day(
    stamp: Stamp, zones: Iterable[tzinfo] = (), hints: Iterable[date] = ()
) -> date | None:
    """The day at the outlet, or None where that cannot be told.

    `zones` are those that its town may be in. Without them, an offset is taken for the outlet's
    own, unless it is UTC's: an American evening is already tomorrow there. `hints` are days seen
    elsewhere, such as in the byline, and the first that fits settles such a doubt.
    """
    if not isinstance(stamp, datetime) or stamp.tzinfo is None:
        return written_day(stamp)
    days = {stamp.astimezone(zone).date() for zone in zones}
    is_padded_date = stamp.time() == time()
    if len(days) == 1 and not is_padded_date:
        return days.pop()
    if not is_utc(stamp):
        return stamp.date()
    anywhere = {(stamp + timedelta(hours=hours)).date() for hours in (-11, 13)}
    possible = anywhere if is_padded_date or not days else days
    is_likely = is_padded_date or (not days and stamp.hour >= _UTC_DAY_FROM_HOUR)
    return next((day for day in hints if day in possible), stamp.date() if is_likely else None)


@lru_cache(maxsize=4096)
def zones_of(town: str | None) -> Zones:
    """The zones that a town may be in: one for "Dayton, OH", and several for "Springfield".

    A town that the gazetteer lacks takes those of its region or country.
    """
    people: Counter[str] = Counter()
    for place in _places_meant(split_location(town)) if town else []:
        people.update(dict(gazetteer().time_zones(place)))
    least = _LEAST_SHARE * people.total()
    return tuple(ZoneInfo(zone) for zone, count in people.most_common() if count >= least)


def _offset(name: str | None, seconds: int | None) -> int | None:
    """A zone that only has a name, such as CEST, is most likely the outlet's own."""
    return _ZONE_HOURS[name] * 3600 if seconds is None and name in _ZONE_HOURS else seconds


@lru_cache(maxsize=1024)
def _month(name: str, language: str) -> int:
    """The number of a month in the page's language or a widely used one, or 0."""
    from dateparser.languages.loader import default_loader

    for code in dict.fromkeys(filter(str.isalpha, (language, *_MONTH_LANGUAGES))):
        with suppress(ValueError):  # a language that it does not know
            names = default_loader.get_locale(code).info
            for number, month in enumerate(MONTHS, 1):
                if _month_key(name) in map(_month_key, names[month]):
                    return number
    return 0


def _places_meant(place: Place) -> list[Place]:
    if not place.country:
        entries = gazetteer().lookup(place.city or "")
        return [e.place for e in entries if e.own_name] or [e.place for e in entries]
    if town := gazetteer().town(place):
        return [town]
    if place.country == "US" or not place.region:
        return [Place(region=place.region, country=place.country)]
    regions = [
        entry.place
        for entry in gazetteer().lookup(region_key(place.region))
        if entry.level == "region" and entry.population and entry.place.country == place.country
    ]
    return regions or [Place(country=place.country)]


def _month_key(name: str) -> str:
    """dateparser spells Persian with the Arabic yeh and kaf."""
    return fold(name).replace("\u06cc", "\u064a").replace("\u06a9", "\u0643")
