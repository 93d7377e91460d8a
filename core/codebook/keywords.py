"""The words that make a link worth following."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from urllib.parse import unquote

from nightdesk.core.codebook.names import fold

# An outlet's name and the month in an archive's path say nothing about the story.
_NOT_THE_STORY = re.compile(r"https?://[^/\s]*|/[0-9]{4}/[a-z]+(?=/[0-9]{1,2}/)", re.IGNORECASE)
_CAMEL_HUMP = re.compile(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])")


@lru_cache(maxsize=4)
def link_words(text: str) -> str:
    """The plain words of a link's text or address. Each codebook asks for the same in turn."""
    return fold(_CAMEL_HUMP.sub(r"\g<0> ", unquote(_NOT_THE_STORY.sub(" ", text))))


def has_stem(words: str, stems: Sequence[str]) -> bool:
    return bool(stems) and _pattern(tuple(stems)).search(f" {words}") is not None


def find_stems(words: str, stems: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Where in some folded words each stem begins, and which it is."""
    found = _pattern(tuple(stems)).finditer(f" {words}")
    return ((each.start(), each[0]) for each in found)


@cache
def _pattern(stems: tuple[str, ...]) -> re.Pattern[str]:
    """A stem begins a word. One that ends in a full stop is the whole word."""
    endings = (re.escape(fold(stem)) + (r"\b" if stem.endswith(".") else "") for stem in stems)
    return re.compile(f" (?:{'|'.join(endings)})")  # A space is found far faster than \b.
