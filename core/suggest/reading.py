"""What the frozen models make of one article, before any codebook is considered."""

from dataclasses import dataclass

from nightdesk.core.records import Article, Record, Report, Span
from nightdesk.core.suggest.passes import Array


class Sentence(Record, frozen=True):
    text: str
    span: Span
    paragraph: int
    """Counted from 1, as evidence is."""


class Entity(Record, frozen=True):
    text: str
    label: str
    """PER, LOC, ORG or MISC (which takes in nationalities)."""
    span: Span
    sentence: int
    """Its position in `Reading.sentences`; -1 in the title."""
    confidence: float


@dataclass(frozen=True, eq=False)
class Reading:
    article: Article
    sentences: tuple[Sentence, ...]
    embeddings: Array
    """A row of length 1 for each sentence."""
    entities: tuple[Entity, ...]
    entity_states: Array
    """A row for each entity: how the name reads in its sentence."""
    title_embedding: Array
    title_entities: tuple[Entity, ...]
    """Their spans count characters of the title."""

    @property
    def text(self) -> str:
        return self.article.text or ""


@dataclass(frozen=True, eq=False)
class Example:
    """A reading, with what a person reported from it under one codebook."""

    reading: Reading
    reports: tuple[Report, ...]
