"""English text, which is all that the pretrained models know: telling it, and splitting it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from nightdesk.core.records import Article
from nightdesk.core.text import paragraph_spans

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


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

MAX_SENTENCE_CHARACTERS = 800

# Those that news uses and spaCy's English tokenizer lacks.
_ABBREVIATION = (
    "Adv|Amb|Asst|Atty|Ave|Blvd|Brig|Capt|Cmdr|Col|Cpl|Dept|Det|Fr|Ft|Hon|Insp|Lt|Maj|No|Pfc"
    "|Pres|Pvt|Rd|Reps|Sens|Sgt|Sr|Sta|Sto|Supt|Tex"
)
_LINE = re.compile(r"[^\n]+")
_NO_WORD = re.compile(r"\S{60,}")  # the tokenizer takes quadratic time over these
_PIECE = re.compile(
    rf"\S.{{0,{MAX_SENTENCE_CHARACTERS - 1}}}(?<=\S)(?!\S)|\S{{1,{MAX_SENTENCE_CHARACTERS}}}"
)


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


@cache
def english() -> "Language":
    import spacy

    language = spacy.blank("en")
    language.add_pipe("sentencizer")
    for word in _ABBREVIATION.split("|"):
        language.tokenizer.add_special_case(f"{word}.", [{"ORTH": f"{word}."}])  # type: ignore[union-attr]
    return language


def tokenized(text: str) -> "Doc":
    return english().make_doc(_without_endless_words(text))


def split_sentences(text: str) -> Iterator[tuple[int, int, int]]:
    """Each sentence's start, end and paragraph number. An endless one is cut between words."""
    for number, paragraph in enumerate(paragraph_spans(text), start=1):
        for line in _LINE.finditer(text, paragraph.start, paragraph.end):
            starts = [line.start() + start for start in _sentence_starts(line.group())]
            for start, end in zip(starts, [*starts[1:], line.end()], strict=True):
                for piece in _PIECE.finditer(text, start, end):
                    yield piece.start(), piece.end(), number


def _without_endless_words(text: str) -> str:
    return _NO_WORD.sub(lambda run: " " * len(run.group()), text)


def _sentence_starts(line: str) -> list[int]:
    starts = [0]
    for sentence in english()(_without_endless_words(line)).sents:
        # The sentencizer leaves an opening quote or bracket with the sentence before.
        start = sentence.start_char
        while start > starts[-1] and line[start - 1] in "\"'“‘([":
            start -= 1
        if start > starts[-1] and not line[start].islower():  # “Go home!” she said.
            starts.append(start)
    return starts
