"""Dates in an article, resolved against its publication date and the sentence's tense."""

import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import islice
from typing import cast

from msgspec.structs import replace

from nightdesk.core.codebook.dates import (
    as_date,
    from_date,
    is_possible,
)
from nightdesk.core.codebook.numerals import read_count
from nightdesk.core.codebook.phrases import COUNT, MONTH, STEP, YEAR, Form, dates_in
from nightdesk.core.records import PartialDate, Span
from nightdesk.core.suggest.reading.reader import TITLE, ArticleReading, Mention


class DateMention(Mention, frozen=True):
    date: PartialDate
    form: Form
    ahead: bool
    """The wording looks forward: "will march on Friday"."""
    others: tuple[PartialDate, ...] = ()
    """What else the words could mean, such as the Friday after."""


_LATER = re.compile(
    rf"\b(?:(?P<count>{COUNT}) days? (?:later|(?P<back>earlier))"
    r"|the (?:next|following) (?:day|morning|afternoon|evening|night))\b",
    re.IGNORECASE,
)


def find_dates(reading: ArticleReading) -> list[DateMention]:
    """In reading order, the title's first. With nothing to count from, "Friday" is left out."""
    article = reading.article
    today = article.published or article.crawled
    passages = [(article.title, 0), *((s.text, s.span.start) for s in reading.sentences)]
    mentions, last_year = [], None
    for number, (text, offset) in enumerate(passages, start=-1):
        for found, ahead, (first, *others) in dates_in(text, today):
            if year := re.search(YEAR, found[0]):
                last_year = int(year[0])
            elif last_year and re.search(MONTH, found[0]) and not re.search(STEP, found[0]):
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
