"""Turns an article into spaCy's tokens, grouped into the units that a network reads."""

import re
from functools import cache
from typing import Literal

import numpy as np
import spacy
from spacy.language import Language

from nightdesk.core.records import Record
from nightdesk.core.suggest.papers.bilstm.vectors import Vectors
from nightdesk.core.suggest.sentences import split_sentences

Unit = Literal["token", "sentence", "paragraph"]
MOST_CHARACTERS = 30_000
_COMPOUND = re.compile(r"\b(counter)([a-z]{4,})", re.IGNORECASE)
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Words(Record, frozen=True):
    rows: np.ndarray
    """Each token's row in the table of vectors."""
    lengths: list[int]
    """The number of tokens in each sentence or paragraph, or else in the whole article."""


@cache
def _english() -> Language:
    return spacy.blank("en")


def hyphenate_counter(text: str, vectors: Vectors) -> str:
    """GloVe lacks "counterprotested" but has its halves. It does have "counterpart"."""
    return _COMPOUND.sub(lambda w: w[0] if vectors.row(w[0]) else f"{w[1]}-{w[2]}", text)


def read_words(text: str, vectors: Vectors, unit: Unit) -> Words:
    text = text.strip()[:MOST_CHARACTERS].translate(_STRAIGHT_QUOTES)
    units: dict[int, list[int]] = {}
    for start, end, paragraph in split_sentences(text):
        tokens = _english().make_doc(hyphenate_counter(text[start:end], vectors))
        key = {"token": 0, "sentence": start, "paragraph": paragraph}[unit]
        units.setdefault(key, []).extend(vectors.row(token.text) for token in tokens)
    rows = list(units.values()) or [[0]]
    return Words(np.concatenate(rows, dtype=np.int32), [len(each) for each in rows])
