"""What the two kinds of general-purpose head, by topic and by mention, have in common."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nightdesk.core.records import Person, Record, Span, Value
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.reading import Reading

FEWEST_USES = 3
"""How often coders must have used a value, or filled in a field, for it to be learnt."""

_WORD = re.compile(r"[^\W\d_]{2,}")
_STEM_LETTERS = 6
_LEAD_SENTENCES = 8
_ROUND_UP = 3
_VECTOR_LENGTH = 3  # its weight beside a word


def stems(text: str) -> list[str]:
    return [word[:_STEM_LETTERS] for word in _WORD.findall(text.lower())]


@dataclass(frozen=True, eq=False)
class Passage:
    """The part of an article that tells of one event, or of one person."""

    reading: Reading
    only: tuple[int, ...] = ()
    """Positions of sentences. With none, the passage is the whole article."""

    def about(self, evidence: tuple[int, ...], events: int) -> "Passage":
        """Short of a round-up, all of an article may bear on each of its events."""
        if events < _ROUND_UP:
            return self
        cited = (n for n, each in enumerate(self.reading.sentences) if each.paragraph in evidence)
        return Passage(self.reading, tuple(cited))

    def around(self, person: Person) -> "Passage":
        """The sentences that name a person. A group has the whole passage."""
        surname = str(person.values.get("name", "")).rpartition(" ")[2]
        named = tuple(n for n in self.sentences if surname in self.reading.sentences[n].text)
        return Passage(self.reading, named) if named else self

    @property
    def sentences(self) -> list[int]:
        return list(self.only or range(len(self.reading.sentences)))

    @cached_property
    def words(self) -> frozenset[str]:
        texts = (self.reading.sentences[number].text for number in self.sentences)
        return frozenset(stems(" ".join([self.reading.article.title, *texts])))

    @cached_property
    def vector(self) -> Array:
        lead = self.reading.embeddings[self.sentences[:_LEAD_SENTENCES]].mean(axis=0)
        total = self.reading.title_embedding + 2 * lead
        return np.asarray(_VECTOR_LENGTH * total / np.linalg.norm(total))


Taught = tuple[Passage, Value | None]
"""A passage, and the value that a coder gave a field from it."""


class Answer(Record, frozen=True):
    value: Value | None
    chance: float
    span: Span | None = None
