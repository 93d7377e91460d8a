"""The pretrained models know only English."""

import re

from nightdesk.core.records import Article

# Common in English, and rare as words of other languages: so no "a", "in", "on", "is" or "to".
_ENGLISH = re.compile(
    r"\b(?:the|and|of|that|with|from|were|have|has|had|said|after|their|they|his|she|who|by|at"
    r"|for|this|been|are|against|about|outside|when|would)\b",
    re.IGNORECASE,
)
# Their like in the commonest other languages, which settle it for a text of a few lines.
_FOREIGN = re.compile(
    r"\b(?:de|el|la|los|las|en|que|le|les|des|du|une|der|das|und|von|mit|ein|im|em|na|di|il"
    r"|che|het|een|yang)\b"
)
_LETTERS = re.compile(r"[^\W\d_]")
_LATIN_LETTERS = re.compile(r"[a-zA-Z]")
_SAMPLE_CHARACTERS = 20_000
_LETTERS_PER_ENGLISH_WORD = 150  # news has one in about 25
_TOO_SHORT_TO_TELL = 300


def why_unreadable(article: Article) -> str | None:
    """In a few words, for the desk's heading. None if it can be read."""
    if is_readable(article):
        return None
    return "not in English" if _LETTERS.search(article.text or "") else "no text"


def is_readable(article: Article) -> bool:
    """Whether there is text, and it looks like English."""
    sample = (article.text or "")[:_SAMPLE_CHARACTERS]
    letters = len(_LETTERS.findall(sample))
    if 2 * len(_LATIN_LETTERS.findall(sample)) <= letters:
        return False
    english = len(_ENGLISH.findall(sample))
    if len(_FOREIGN.findall(sample)) > 2 * english + 1:
        return False
    return letters < _TOO_SHORT_TO_TELL or english * _LETTERS_PER_ENGLISH_WORD >= letters
