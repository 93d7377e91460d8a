"""What the frozen models make of one article, before any codebook is considered."""

from dataclasses import dataclass
from functools import cached_property

from nightdesk.core.records import Article, Record, Report, Span
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.sentences import MAX_SENTENCE_CHARACTERS

TITLE = -1
"""The title's number among the sentences. In a list by sentence, it therefore comes last."""


class Mention(Record, frozen=True):
    span: Span
    sentence: int
    """Its position in `Reading.sentences`, or TITLE, whose characters the span then counts."""


class Sentence(Record, frozen=True):
    text: str
    span: Span
    paragraph: int
    """Counted from 1, as evidence is."""


class Entity(Mention, frozen=True):
    text: str
    label: str
    """PER, LOC, ORG or MISC (which takes in nationalities)."""
    confidence: float


@dataclass(frozen=True, eq=False)
class Reading:
    article: Article
    sentences: tuple[Sentence, ...]
    embeddings: Array
    """A row of length 1 for each sentence."""
    entities: tuple[Entity, ...]
    title_embedding: Array
    title_entities: tuple[Entity, ...]
    """Their spans count characters of the title."""

    @property
    def text(self) -> str:
        return self.article.text or ""

    @property
    def numbers(self) -> range:
        """Of the title and every sentence."""
        return range(TITLE, len(self.sentences))

    @cached_property
    def texts(self) -> list[str]:
        """By sentence number."""
        title = self.article.title[:MAX_SENTENCE_CHARACTERS]
        return [*(sentence.text for sentence in self.sentences), title]

    def start_of(self, sentence: int) -> int:
        return 0 if sentence == TITLE else self.sentences[sentence].span.start

    def paragraph_of(self, sentence: int) -> int:
        return 0 if sentence == TITLE else self.sentences[sentence].paragraph

    def whole(self, sentence: int) -> Mention:
        start = self.start_of(sentence)
        return Mention(Span(start, start + len(self.texts[sentence])), sentence)

    def words_at(self, mention: Mention) -> str:
        text = self.article.title if mention.sentence == TITLE else self.text
        return text[mention.span.start : mention.span.end]

    def around(self, mention: Mention) -> tuple[str, str]:
        """Its sentence before it, and after it."""
        text, start = self.texts[mention.sentence], self.start_of(mention.sentence)
        return text[: max(0, mention.span.start - start)], text[mention.span.end - start :]


@dataclass(frozen=True, eq=False)
class Example:
    """A reading, with what a person reported from it under one codebook."""

    reading: Reading
    reports: tuple[Report, ...]
    story: int
    """A number that it shares with its copies, so that they are never on both sides of a test."""
