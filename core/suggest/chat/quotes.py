"""Finds a model's quotes in the article. What cannot be found there goes no further."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice

from nightdesk.core.records import Span
from nightdesk.core.suggest.reading.reader import TITLE, ArticleReading, Mention
from nightdesk.core.text import clean_line

LONGEST_QUOTE = 300
_MOST_OCCURRENCES = 200
_IN_A_FIGURE = re.compile(r"(?<=\d)[.,](?=\d)")
_JOINED_SCRIPTS_FROM = "\u0590"
"""From Hebrew on come the scripts that join small words to a name, or leave no spaces at all."""


class Quotes:
    """Case, accents and punctuation may differ from the article's, but no word may."""

    def __init__(self, reading: ArticleReading) -> None:
        self._reading = reading
        self._title, self._text = _Plain(reading.article.title), _Plain(reading.text)
        self._starts = [sentence.span.start for sentence in reading.sentences]

    def find(self, quote: object, paragraphs: Collection[int] = ()) -> Mention | None:
        """Where the words stand: in one of these paragraphs if possible, and the title last."""
        if not isinstance(quote, str) or len(quote) > LONGEST_QUOTE:
            return None
        wanted = _Plain(quote).letters.strip()
        found = [
            Mention(span, max(0, bisect_right(self._starts, span.start) - 1))
            for span in islice(self._text.spans_of(wanted), _MOST_OCCURRENCES)
        ]
        found += [Mention(span, TITLE) for span in islice(self._title.spans_of(wanted), 1)]
        cited = (m for m in found if self._reading.paragraph_of(m.sentence) in paragraphs)
        return next(cited, found[0] if found else None)

    def words(self, quote: object, mention: Mention) -> str:
        """A quote that was found, as the article spells it."""
        given = clean_line(str(quote))
        return given if given in self._reading.text else clean_line(self._reading.words_at(mention))


class _Plain:
    """A text in lower-case letters and single spaces, which knows where each letter came from."""

    def __init__(self, text: str) -> None:
        self._origins: list[int] = []
        letters: list[str] = []
        separators = {found.start() for found in _IN_A_FIGURE.finditer(text)}
        for position, character in enumerate(text):
            for letter in "" if position in separators else _plain(character):
                if letter != " " or letters[-1:] != [" "]:
                    letters.append(letter)
                    self._origins.append(position)
        self.letters = "".join(letters)

    def spans_of(self, wanted: str) -> Iterator[Span]:
        """Only whole words count, so that "Ali" is not found in "Somalia"."""
        start = -1
        while wanted and (start := self.letters.find(wanted, start + 1)) >= 0:
            end = start + len(wanted)
            if self._may_break(start) and self._may_break(end):
                yield Span(self._origins[start], self._origins[end - 1] + 1)

    def _may_break(self, position: int) -> bool:
        pair = self.letters[max(0, position - 1) : position + 1]
        return len(pair) < 2 or " " in pair or max(pair) >= _JOINED_SCRIPTS_FROM


@cache
def _plain(character: str) -> str:
    """The vowel signs of Indian scripts are marks, and yet a part of their word."""
    parts = unicodedata.normalize("NFKD", character.casefold())
    kept = (part for part in parts if not unicodedata.combining(part))
    return "".join(part if unicodedata.category(part)[0] in "LNM" else " " for part in kept)
