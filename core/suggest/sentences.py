"""Splits an article's text into sentences."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from nightdesk.core.text import paragraph_spans

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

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


def _without_endless_words(text: str) -> str:
    return _NO_WORD.sub(lambda run: " " * len(run.group()), text)


def split_sentences(text: str) -> Iterator[tuple[int, int, int]]:
    """Each sentence's start, end and paragraph number. An endless one is cut between words."""
    for number, paragraph in enumerate(paragraph_spans(text), start=1):
        for line in _LINE.finditer(text, paragraph.start, paragraph.end):
            starts = [line.start() + start for start in _sentence_starts(line.group())]
            for start, end in zip(starts, [*starts[1:], line.end()], strict=True):
                for piece in _PIECE.finditer(text, start, end):
                    yield piece.start(), piece.end(), number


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
