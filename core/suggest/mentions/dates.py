"""Dates in an article, resolved against its publication date and the sentence's tense."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import islice
from typing import Literal, cast

from msgspec.structs import replace

from nightdesk.core.codebook.dates import (
    MONTHS,
    WEEKDAYS,
    as_date,
    from_date,
    is_possible,
    read_dates,
)
from nightdesk.core.codebook.numerals import read_count
from nightdesk.core.records import PartialDate, Span
from nightdesk.core.suggest.reading import TITLE, Mention, Reading

Form = Literal["calendar", "weekday", "relative", "weekend", "week", "month", "year"]
"""March 13; Friday; yesterday; over the weekend; last week; in March; in 2017."""


class DateMention(Mention, frozen=True):
    date: PartialDate
    form: Form
    ahead: bool
    """The wording looks forward: "will march on Friday"."""
    others: tuple[PartialDate, ...] = ()
    """What else the words could mean, such as the Friday after."""


_FULL_MONTH = "|".join(month.title() for month in MONTHS)
_MONTH = rf"(?:{_FULL_MONTH}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?)"
_FULL_WEEKDAY = "|".join(day.title() for day in WEEKDAYS)
_SHORT_WEEKDAY = (
    r"(?:Tues|Weds|Thurs?)\b|(?:Mon|Tue|Wed|Thu|Fri|Sat|(?<=[Oo]n )Sun|Sun(?=\. [a-z]))(?=\.)"
)
_WEEKDAY = rf"(?:(?:{_FULL_WEEKDAY})\b|{_SHORT_WEEKDAY})"
_DAY = r"[0-3]?[0-9](?:st|nd|rd|th)?\b(?![,.:][0-9]{2,3}\b)"
_YEAR = r"(?:19|20)[0-9]{2}\b"
_COUNT = r"(?:[0-9]{1,2}|a|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_STEP = r"(?i:last|this|next)"
# A month alone needs a word before it, or "March for Life" and "Theresa May" would be dates.
_BEFORE_MONTH = "|".join(
    f"(?<=(?i:{word}))"
    for word in (r"\bin ", r"\bsince ", r"\buntil ", r"\bearly ", r"\blate ", r"\bmid-", r"\bof ")
)
_PATTERNS: dict[Form, str] = {
    "calendar": rf"(?:{_WEEKDAY}\.?,? \(?)?(?:{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH}(?! {_DAY}))"
    rf"(?:,? {_YEAR})?|{_YEAR}-[01][0-9]-[0-3][0-9]|[0-3][0-9]\.[01][0-9]\.{_YEAR}",
    "weekday": rf"(?:{_STEP} )?{_WEEKDAY}\b",
    "relative": r"(?i:yesterday|today|tomorrow|tonight|last night"
    rf"|this (?:morning|afternoon|evening)|{_COUNT} days? ago)\b",
    "weekend": r"(?i:(?:the|this|last|next|past) weekend)\b",
    "week": rf"(?i:{_STEP} week|{_COUNT} weeks? ago)\b",
    "month": rf"{_MONTH},? (?:of )?{_YEAR}|(?i:{_STEP} month|{_COUNT} months? ago)\b"
    rf"|(?:{_STEP} |{_BEFORE_MONTH})(?:{_FULL_MONTH})\b(?! (?:for|on|[0-9A-Z]))"
    rf"(?: (?:of )?{_STEP} year)?",
    "year": rf"(?<![$£€#.,/-]){_YEAR}(?![,.][0-9]| people)|(?i:{_STEP} year|{_COUNT} years? ago)\b",
}
_DATE = re.compile(r"\b(?:" + "|".join(f"(?P<{f}>{p})" for f, p in _PATTERNS.items()) + ")")
_NEWSPAPER = re.compile(r"(?:USA|Russia|India|NBC's|NBC’s) (?:Today|TODAY)|Sunday (?:Times|Mirror)")
_OF_YEAR = re.compile(rf",? (?:of )?({_STEP} year)\b")
_LOOKS_AHEAD = re.compile(
    r"\b(?:will|won[’']t|plans?|planning|upcoming|ahead of|slated|going to|heading to|intends?"
    r"|(?:is|are|been|was also|were also) (?:also |now |being )?"
    r"(?:expected|planned|scheduled|set|due|organi[sz]ing|expecting|preparing|holding|hosting)"
    r"|(?:planned|scheduled|set) (?:for|to)|expected (?:to|on)|expects?|braces?|bracing|prepares?"
    r"|call(?:s|ed|ing)? for (?:\w+ ){0,2}(?:protest|march|strike|rall|demonstration)\w*)\b"
    r"|[’']ll\b",
    re.IGNORECASE,
)
_SAID = re.compile(r"\b(?:said|told|announced|tweeted|wrote|reported|confirmed)\b[^,.]{0,30}$")
_PAST_VERB = re.compile(r"\b(?:[a-z]{3,}ed|was|were|took|held|began|came|went|stood)\b(?! to\b)")
_LATER = re.compile(
    rf"\b(?:(?P<count>{_COUNT}) days? (?:later|(?P<back>earlier))"
    r"|the (?:next|following) (?:day|morning|afternoon|evening|night))\b",
    re.IGNORECASE,
)
_SOON_DAYS = 45


def find_dates(reading: Reading) -> list[DateMention]:
    """In reading order, the title's first. With nothing to count from, "Friday" is left out."""
    article = reading.article
    today = article.published or article.crawled
    passages = [(article.title, 0), *((s.text, s.span.start) for s in reading.sentences)]
    mentions, last_year = [], None
    for number, (text, offset) in enumerate(passages, start=-1):
        for found, ahead, (first, *others) in _dates_in(text, today):
            if year := re.search(_YEAR, found[0]):
                last_year = int(year[0])
            elif last_year and re.search(_MONTH, found[0]) and not re.search(_STEP, found[0]):
                # A story that has gone back to 2017 may well mean that year's March 20.
                others.append(replace(first, year=last_year))
            span = Span(offset + found.start(), offset + found.end())
            rivals = tuple(
                each for each in dict.fromkeys(others) if each != first and is_possible(each)
            )
            mentions.append(
                DateMention(span, number, first, cast(Form, found.lastgroup), ahead, rivals)
            )
        mentions += _counted_on(text, offset, number, mentions)
    return sorted(mentions, key=lambda mention: (mention.sentence, mention.span.start))


def _counted_on(
    text: str, offset: int, number: int, earlier: Sequence[DateMention]
) -> list[DateMention]:
    """ "Two days later" counts from the last whole date before it."""
    mentions = []
    for found in _LATER.finditer(text):
        span = Span(offset + found.start(), offset + found.end())
        before = (m for m in reversed(earlier) if m.sentence != TITLE and m.span.end <= span.start)
        if day := next(filter(None, (as_date(m.date) for m in islice(before, 3))), None):
            count = read_count(found["count"]) if found["count"] else None
            days = (count or 1) * (-1 if found["back"] else 1)
            mentions.append(
                DateMention(span, number, from_date(day + timedelta(days)), "relative", False)
            )
    return mentions


def looks_ahead(text: str) -> bool:
    return bool(_LOOKS_AHEAD.search(text))


def _dates_in(
    text: str, today: date | None
) -> Iterator[tuple[re.Match[str], bool, list[PartialDate]]]:
    for found in _DATE.finditer(_NEWSPAPER.sub(lambda name: " " * len(name[0]), text)):
        ahead = _is_ahead(text, found)
        if readings := _readings(found, today, ahead):
            yield found, ahead, readings


def _is_ahead(text: str, found: re.Match[str]) -> bool:
    """The verb nearest to the date decides: "said Monday that they will march Friday"."""
    words, before = found[0].lower(), text[: found.start()]
    if words.startswith(("next", "tomorrow")):
        return True
    if words.startswith(("last", "past", "yesterday")) or "ago" in words or _SAID.search(before):
        return False
    if cues := list(_LOOKS_AHEAD.finditer(before)):
        return not re.search(r"\b(?:after|since|following|was|were)\b", before[cues[-1].end() :])
    cue = _LOOKS_AHEAD.search(text, found.end())
    return bool(cue) and not _PAST_VERB.search(text[: cue.start() if cue else 0])


def _readings(found: re.Match[str], today: date | None, ahead: bool) -> list[PartialDate]:
    words = found[0].lower().replace("past ", "last ")
    if found.lastgroup == "calendar":  # the figures outrank a weekday that disagrees with them
        words = re.sub(rf"(?i:{_WEEKDAY})\.?,? \(?", "", words)
    of_year = _OF_YEAR.search(words) or _OF_YEAR.match(found.string, found.end())
    if of_year and (year := read_dates(of_year[1], today)):
        words = f"{_OF_YEAR.sub('', words)} {year[0].year}"
    readings = read_dates(words, today, ahead, day_first=words[2:3] == ".")
    if found.lastgroup == "calendar" and today:
        # Whatever the tense seems to be, "June 20" on June 12 is not last year's.
        readings.sort(key=lambda each: abs(((as_date(each) or today) - today).days) > _SOON_DAYS)
    return readings
