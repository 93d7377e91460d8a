"""Phrases that could give the size of a crowd."""

import re

from nightdesk.core.codebook.numerals import WORDS
from nightdesk.core.codebook.sizes import read_size
from nightdesk.core.records import Size, Span
from nightdesk.core.suggest.reading import Mention, Reading


class SizeMention(Mention, frozen=True):
    size: Size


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
_YEAR = re.compile(r"(?:19|20)(?!00)[0-9]{2}")
_AFTER_MONTH = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.? $")


def find_sizes(reading: Reading) -> list[SizeMention]:
    """Every amount that is not plainly money, time or distance; the title's first."""
    passages = [(reading.article.title, 0), *((s.text, s.span.start) for s in reading.sentences)]
    return [
        SizeMention(Span(offset + found.start(), offset + found.end()), number, size)
        for number, (text, offset) in enumerate(passages, start=-1)
        for found in _SIZE.finditer(text)
        if _may_count_people(found) and (size := read_size(found[0]))
    ]


def _may_count_people(found: re.Match[str]) -> bool:
    is_date = _YEAR.fullmatch(found[0]) or (
        found[0].isdigit() and _AFTER_MONTH.search(found.string[: found.start()])
    )
    return not is_date and not _NOT_PEOPLE.match(found.string, found.end())
