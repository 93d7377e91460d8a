"""Finds dates, crowd sizes, names and keywords in running text and in links, with no model.

The pre-fill takes its candidates from here, and the desk its colours and its evidence.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache, lru_cache
from typing import Literal
from urllib.parse import unquote

from nightdesk.core.codebook.dates import MONTHS, WEEKDAYS, as_date, read_dates
from nightdesk.core.codebook.numerals import WORDS
from nightdesk.core.codebook.sizes import read_size
from nightdesk.core.records import PartialDate, Size, Span
from nightdesk.core.text import fold

Form = Literal["calendar", "weekday", "relative", "weekend", "week", "month", "year"]
"""March 13; Friday; yesterday; over the weekend; last week; in March; in 2017."""

_FULL_MONTH = "|".join(month.title() for month in MONTHS)
MONTH = rf"(?:{_FULL_MONTH}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?)"
_FULL_WEEKDAY = "|".join(day.title() for day in WEEKDAYS)
_SHORT_WEEKDAY = (
    r"(?:Tues|Weds|Thurs?)\b|(?:Mon|Tue|Wed|Thu|Fri|Sat|(?<=[Oo]n )Sun|Sun(?=\. [a-z]))(?=\.)"
)
_WEEKDAY = rf"(?:(?:{_FULL_WEEKDAY})\b|{_SHORT_WEEKDAY})"
_DAY = r"[0-3]?[0-9](?:st|nd|rd|th)?\b(?![,.:][0-9]{2,3}\b)"
YEAR = r"(?:19|20)[0-9]{2}\b"
COUNT = r"(?:[0-9]{1,2}|a|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
STEP = r"(?i:last|this|next)"
# A month alone needs a word before it, or "March for Life" and "Theresa May" would be dates.
_BEFORE_MONTH = "|".join(
    f"(?<=(?i:{word}))"
    for word in (r"\bin ", r"\bsince ", r"\buntil ", r"\bearly ", r"\blate ", r"\bmid-", r"\bof ")
)
_PATTERNS: dict[Form, str] = {
    "calendar": rf"(?:{_WEEKDAY}\.?,? \(?)?(?:{MONTH} {_DAY}|{_DAY} (?:of )?{MONTH}(?! {_DAY}))"
    rf"(?:,? {YEAR})?|{YEAR}-[01][0-9]-[0-3][0-9]|[0-3][0-9]\.[01][0-9]\.{YEAR}",
    "weekday": rf"(?:{STEP} )?{_WEEKDAY}\b",
    "relative": r"(?i:yesterday|today|tomorrow|tonight|last night"
    rf"|this (?:morning|afternoon|evening)|{COUNT} days? ago)\b",
    "weekend": r"(?i:(?:the|this|last|next|past) weekend)\b",
    "week": rf"(?i:{STEP} week|{COUNT} weeks? ago)\b",
    "month": rf"{MONTH},? (?:of )?{YEAR}|(?i:{STEP} month|{COUNT} months? ago)\b"
    rf"|(?:{STEP} |{_BEFORE_MONTH})(?:{_FULL_MONTH})\b(?! (?:for|on|[0-9A-Z]))"
    rf"(?: (?:of )?{STEP} year)?",
    "year": rf"(?<![$£€#.,/-]){YEAR}(?![,.][0-9]| people)|(?i:{STEP} year|{COUNT} years? ago)\b",
}
# Most words can begin no date, and saying so first makes the search several times faster.
_BEGINS_DATE = rf"\b(?=[0-9A-Z]|(?:last|this|next|past|the w|to[dmn]|yes|{COUNT} ))"
_DATE = re.compile(
    _BEGINS_DATE + "(?:" + "|".join(f"(?P<{f}>{p})" for f, p in _PATTERNS.items()) + ")"
)
_NEWSPAPER = re.compile(r"(?:USA|Russia|India|NBC's|NBC’s) (?:Today|TODAY)|Sunday (?:Times|Mirror)")
_OF_YEAR = re.compile(rf",? (?:of )?({STEP} year)\b")
LOOKS_AHEAD = re.compile(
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
_SOON_DAYS = 45

_HEDGE = (
    r"(?:about|around|roughly|approximately|nearly|almost|some|over|more than|at least|up to"
    r"|close to|as many as|an estimated|upwards? of|fewer than|less than|between)"
)
_SCALE = r"(?:dozen|hundred|thousand|million)"
_FIGURE = r"[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+(?:\.[0-9]+(?= million))?"
_SPELT = "|".join(word for word, number in WORDS.items() if number > 1)
AMOUNT = (
    r"(?:(?:tens|hundreds) of thousands|dozens|scores|hundreds|thousands|millions"
    rf"|(?:half an?|half|a couple(?: of)?|a few|several|a|one)[ -]{_SCALE}s?(?: {_SCALE})?"
    rf"|(?:{_FIGURE}|(?:{_SPELT})(?:-(?:one|{_SPELT}))?)(?:[ -]{_SCALE}){{0,2}})"
)
_SIZE = re.compile(
    rf"(?<![\w$£€#@/:.,-])(?:{_HEDGE}[ -])?{AMOUNT}(?:(?: to | or | and |[-–]){AMOUNT})?"
    r"(?![\w%/:]|[.,][0-9])"
    r"|\b(?:a lone|a single|one)(?= (?:protest|demonstrat|activist|man\b|woman))",
    re.IGNORECASE,
)
_NOT_PEOPLE = re.compile(
    r"(?: of)?[ -](?:percent|per cent|[ap]\.?m\b|(?:year|month|week|day|night|hour|minute|second"
    r"|mile|block|dollar|time|point|degree|decade|acre|cent)s?\b|feet|cities|states|countries)",
    re.IGNORECASE,
)
_LIKE_A_YEAR = re.compile(r"(?:19|20)(?!00)[0-9]{2}")
_AFTER_MONTH = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.? $")

_CAPITALISED = r"[^\W\d_a-z][\w'’-]+"
_BETWEEN = r"(?:(?:de|del|da|dos|van|von|der|bin|la|[A-Z]\.) |(?:al|el)-)"
CAPITALISED_WORDS = re.compile(rf"\b{_CAPITALISED}(?: {_BETWEEN}*{_CAPITALISED}){{0,5}}")
_PLAIN_ASCII = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")

# An outlet's name and the month in an archive's path say nothing about the story.
_NOT_THE_STORY = re.compile(r"https?://[^/\s]*|/[0-9]{4}/[a-z]+(?=/[0-9]{1,2}/)", re.IGNORECASE)
_CAMEL_HUMP = re.compile(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])")


def looks_ahead(text: str) -> bool:
    return bool(LOOKS_AHEAD.search(text))


def dates_in(
    text: str, today: date | None
) -> Iterator[tuple[re.Match[str], bool, list[PartialDate]]]:
    for found in _DATE.finditer(_NEWSPAPER.sub(lambda name: " " * len(name[0]), text)):
        ahead = _is_ahead(text, found)
        if readings := _readings(found, today, ahead):
            yield found, ahead, readings


@lru_cache(maxsize=64)  # each group of victims, and each event, looks through the same text
def sizes_in(text: str) -> tuple[tuple[Span, Size], ...]:
    """Every amount that is not plainly money, time or distance."""
    return tuple(
        (Span(*found.span()), size)
        for found in _SIZE.finditer(text)
        if _may_count_people(found) and (size := read_size(found[0]))
    )


def words_in(text: str, phrases: Iterable[str | None]) -> list[Span]:
    """Where any of these phrases stands whole, whatever its case and accents."""
    return stems_in(text, (f"{phrase}." for phrase in phrases if phrase))


def stems_in(text: str, stems: Iterable[str]) -> list[Span]:
    """The words that begin with any of these stems. One that ends in a full stop stands whole."""
    plain, found = f" {_plain(text)} ", []
    for stem in stems:
        wanted = f" {_plain(stem).strip()}{' ' * stem.endswith('.')}"
        at = -1 if wanted.isspace() else plain.find(wanted)
        while at >= 0:
            found.append(Span(at, plain.index(" ", at + len(wanted) - 1) - 1))
            at = plain.find(wanted, at + 1)
    spans: list[Span] = []
    for span in sorted(found, key=lambda span: (span.start, -span.end)):
        if not (spans and spans[-1].overlaps(span)):
            spans.append(span)
    return spans


@lru_cache(maxsize=4)
def link_words(text: str) -> str:
    """The plain words of a link's text or address. Each codebook asks for the same in turn."""
    return fold(_CAMEL_HUMP.sub(r"\g<0> ", unquote(_NOT_THE_STORY.sub(" ", text))))


def has_stem(words: str, stems: Sequence[str]) -> bool:
    return bool(stems) and _stems_pattern(tuple(stems)).search(f" {words}") is not None


def find_stems(words: str, stems: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Where in some folded words each stem begins, and which it is."""
    found = _stems_pattern(tuple(stems)).finditer(f" {words}")
    return ((each.start(), each[0]) for each in found)


def _is_ahead(text: str, found: re.Match[str]) -> bool:
    """The verb nearest to the date decides: "said Monday that they will march Friday"."""
    words, before = found[0].lower(), text[: found.start()]
    if words.startswith(("next", "tomorrow")):
        return True
    if words.startswith(("last", "past", "yesterday")) or "ago" in words or _SAID.search(before):
        return False
    if cues := list(LOOKS_AHEAD.finditer(before)):
        return not re.search(r"\b(?:after|since|following|was|were)\b", before[cues[-1].end() :])
    cue = LOOKS_AHEAD.search(text, found.end())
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


def _may_count_people(found: re.Match[str]) -> bool:
    is_date = _LIKE_A_YEAR.fullmatch(found[0]) or (
        found[0].isdigit()
        and _AFTER_MONTH.search(found.string, max(0, found.start() - 12), found.start())
    )
    return not is_date and not _NOT_PEOPLE.match(found.string, found.end())


@lru_cache(maxsize=512)
def _plain(text: str) -> str:
    """Lower case, with no accents and spaces for punctuation. Each letter keeps its place."""
    return _NOT_ASCII.sub(lambda letter: _plain_letter(letter[0]), text).translate(_PLAIN_ASCII)


@cache
def _plain_letter(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0].lower()[0] if letter.isalnum() else " "


@cache
def _stems_pattern(stems: tuple[str, ...]) -> re.Pattern[str]:
    """A stem begins a word. One that ends in a full stop is the whole word."""
    endings = (re.escape(fold(stem)) + (r"\b" if stem.endswith(".") else "") for stem in stems)
    return re.compile(f" (?:{'|'.join(endings)})")  # A space is found far faster than \b.
