"""Phrases that could give the size of a crowd."""

from nightdesk.core.codebook.phrases import sizes_in
from nightdesk.core.records import Size, Span
from nightdesk.core.suggest.reading import Mention, Reading


class SizeMention(Mention, frozen=True):
    size: Size


def find_sizes(reading: Reading) -> list[SizeMention]:
    """Every amount that is not plainly money, time or distance; the title's first."""
    passages = [(reading.article.title, 0), *((s.text, s.span.start) for s in reading.sentences)]
    return [
        SizeMention(Span(offset + span.start, offset + span.end), number, size)
        for number, (text, offset) in enumerate(passages, start=-1)
        for span, size in sizes_in(text)
    ]
