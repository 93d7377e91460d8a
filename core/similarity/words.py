"""Splits text into words and marks, and folds away case, quotes and spacing."""

import re
from dataclasses import dataclass
from functools import cached_property

from nightdesk.core.records import Span

# A figure stays whole, with its sign and separators: "-1,400.5" shares nothing with "400".
_WORD = re.compile(
    r"(?:^\s+)?(?:(?:(?<![\w%)])[-+−](?=\d))?\w+(?:(?:['’]|(?<=\d)[.,:/×](?=\d))\w+)*|\S)\s*"
)
_PLAIN_MARKS = dict.fromkeys("‘’‚‹›`´", "'") | dict.fromkeys("“”„«»", '"') | {"×": "x"}


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def fold(text: str) -> str:
    """Lower case, with straight quotes, and 4×4 as 4x4."""
    text = text.lower()
    for mark, plain in _PLAIN_MARKS.items():
        text = text.replace(mark, plain)
    return text


@dataclass(frozen=True)
class Paragraph:
    number: int
    span: Span
    text: str

    @cached_property
    def wording(self) -> str:
        return " ".join(fold(self.text).split())

    @cached_property
    def words(self) -> list[str]:
        """Words and marks as written, each with the space after it."""
        return _WORD.findall(self.text)

    @cached_property
    def keys(self) -> list[str]:
        """The same, as they are compared. One paper's double quotes are another's single."""
        return fold(" ".join(self.words)).replace('"', "'").split()
