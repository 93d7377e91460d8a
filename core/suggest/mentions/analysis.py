"""An article as one codebook sees it: its mentions, the codebook's words in it, and its marks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import TypeVar

import numpy as np

from nightdesk.core.codebook import Codebook, DateKind, Field
from nightdesk.core.records import Place, Report, Values
from nightdesk.core.suggest.mentions.dates import DateMention, find_dates
from nightdesk.core.suggest.mentions.people import (
    PersonOrGroup,
    SizeMention,
    find_groups,
    find_named,
    find_sizes,
)
from nightdesk.core.suggest.mentions.places import PlaceMention, find_places, outlet_town
from nightdesk.core.suggest.mentions.words import EVENT, GROUPS, find_words, word_lists
from nightdesk.core.suggest.reading.marks import Marks, has_marks, read_marks
from nightdesk.core.suggest.reading.pretrained import Array
from nightdesk.core.suggest.reading.reader import TITLE, ArticleReading, Mention, Reader

Found = TypeVar("Found", bound=Mention)


@dataclass(frozen=True, eq=False)
class Analysis:
    """An article as one codebook sees it. Each kind of mention is found when first wanted."""

    reading: ArticleReading
    codebook: Codebook
    marks: Marks | None = None
    reports: tuple[Report, ...] | None = None
    """What a review says of it, while heads are being fitted."""
    uncoded: frozenset[str] = frozenset()
    """The fields and columns that did not yet exist when that review was made."""
    _marked: dict[Mention, Array] = field(default_factory=dict)

    @property
    def today(self) -> date | None:
        return self.reading.article.published or self.reading.article.crawled

    @property
    def is_fiction(self) -> bool:
        """Made up for training. It is easier than real news, so it says nothing of what is sure."""
        return self.reading.article.extras.get("fiction") is True

    @cached_property
    def home(self) -> Place | None:
        """The outlet's town."""
        return outlet_town(self.reading.article)

    @cached_property
    def dates(self) -> list[DateMention]:
        return find_dates(self.reading)

    @cached_property
    def places(self) -> list[PlaceMention]:
        return find_places(self.reading)

    @cached_property
    def sizes(self) -> list[SizeMention]:
        return find_sizes(self.reading)

    @cached_property
    def people(self) -> list[PersonOrGroup]:
        return find_named(self.reading) + find_groups(self.reading, self.words.get(GROUPS, ()))

    @cached_property
    def words(self) -> dict[str, list[Mention]]:
        """By word list."""
        return find_words(self.reading, word_lists(self.codebook))

    @cached_property
    def words_in(self) -> list[dict[str, list[Mention]]]:
        """By sentence number, then by word list."""
        found: list[dict[str, list[Mention]]] = [{} for _ in self.reading.numbers]
        for name, mentions in self.words.items():
            for mention in mentions:
                found[mention.sentence].setdefault(name, []).append(mention)
        return found

    @cached_property
    def event_chances(self) -> list[float]:
        """By sentence number: the chance that it tells of an event. Features call this "told"."""
        numbers = [*range(len(self.reading.sentences)), TITLE]
        if self.marks:
            return [self.mark("", self.reading.whole(number)) for number in numbers]
        return [0.6 if EVENT in self.words_in[number] else 0.05 for number in numbers]

    @cached_property
    def article_mark(self) -> float:
        """The chance that the article reports an event, by its title and first sentences."""
        opening = self.reading.numbers[:9]
        return sum(self.mark("article", self.reading.whole(n)) for n in opening) / len(opening)

    @cached_property
    def embedding(self) -> Array:
        """An embedding of length 1 of what its events are about."""
        weights = np.array(self.event_chances[:TITLE]) / (
            1 + np.arange(len(self.reading.sentences)) / 8
        )
        body = weights @ self.reading.embeddings
        embedding = body / (np.linalg.norm(body) + 1e-9) + 0.7 * self.reading.title_embedding
        return np.asarray(embedding / np.linalg.norm(embedding), dtype=np.float32)

    def may_be_sure(self, asked: Field, values: Values) -> bool:
        """Not a date counted from the day of the crawl, nor an event that is nowhere."""
        if isinstance(asked.kind, DateKind) and not self.reading.article.published:
            return False
        return asked.name in values or asked.name != self.codebook.anchor

    def words_near(self, mention: Mention, before: int, after: int) -> list[str]:
        """The word lists with a word in its sentence, within so many characters of it."""
        start, end = mention.span.start - before, mention.span.end + after
        return [
            name
            for name, found in self.words_in[mention.sentence].items()
            if any(start <= word.span.start and word.span.end <= end for word in found)
        ]

    def has_mark(self, name: str = "") -> bool:
        return self.marks is not None and self._mark_name(name) in self.marks.columns

    def mark(self, name: str, mention: Mention) -> float:
        """The chance that the words bear the mark; 0 if there is no such mark.

        The name leaves out the codebook's, so "" is the mark of an event's evidence.
        """
        if self.marks is None or (column := self.marks.columns.get(self._mark_name(name))) is None:
            return 0.0
        if mention not in self._marked:
            self._marked[mention] = 1 / (1 + np.exp(-self.marks.at(mention)))
        return float(self._marked[mention][column])

    def _mark_name(self, name: str) -> str:
        return f"{self.codebook.name}.{name}" if name else self.codebook.name


def analyse(
    readings: Sequence[ArticleReading], reader: Reader, codebooks: Sequence[Codebook]
) -> list[list[Analysis]]:
    """For each codebook, an analysis of each reading."""
    marked = [codebook.name for codebook in codebooks if has_marks(codebook.name)]
    marks = read_marks(readings, reader) if marked else []
    return [
        [
            Analysis(reading, codebook, marks[number] if codebook.name in marked else None)
            for number, reading in enumerate(readings)
        ]
        for codebook in codebooks
    ]


def by_sentence(mentions: Iterable[Found]) -> dict[int, list[Found]]:
    """Empty for a sentence with none."""
    found = defaultdict(list)
    for mention in mentions:
        found[mention.sentence].append(mention)
    return found
