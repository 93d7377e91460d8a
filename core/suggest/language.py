"""The pretrained models know only English."""

import re

from nightdesk.core.records import Article

# Common in English, and rare as words of other languages: so no "a", "in", "on", "is" or "to".
_ENGLISH = re.compile(
    r"\b(?:the|and|of|that|with|from|were|have|has|had|said|after|their|they|his|she|who|by|at"
    r"|for|this|been|are|against|about|outside|when|would)\b",
    re.IGNORECASE,
)
_LETTERS = re.compile(r"[^\W\d_]")
_LATIN_LETTERS = re.compile(r"[a-zA-Z]")
_SAMPLE_CHARACTERS = 20_000
_LETTERS_PER_ENGLISH_WORD = 150  # news has one in about 25
_TOO_SHORT_TO_TELL = 80


def is_readable(article: Article) -> bool:
    """Whether there is text, and it looks like English."""
    sample = (article.text or "")[:_SAMPLE_CHARACTERS]
    letters = len(_LETTERS.findall(sample))
    if 2 * len(_LATIN_LETTERS.findall(sample)) <= letters:
        return False
    expected = letters / _LETTERS_PER_ENGLISH_WORD
    return letters < _TOO_SHORT_TO_TELL or len(_ENGLISH.findall(sample)) >= expected
