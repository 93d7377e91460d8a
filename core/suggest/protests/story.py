"""An article with everything that rules can find in it, before any head has a say."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TypeVar

from nightdesk.core.records import PartialDate, Span
from nightdesk.core.suggest.mentions.dates import DateMention, find_dates
from nightdesk.core.suggest.mentions.places import PlaceMention, find_places
from nightdesk.core.suggest.mentions.sizes import SizeMention, find_sizes
from nightdesk.core.suggest.protests.wording import wording_of
from nightdesk.core.suggest.reading import Reading

TITLE = -1
"""Mentions give the title this number, so lists by sentence keep the title's item last."""
Mention = TypeVar("Mention", DateMention, PlaceMention, SizeMention)


@dataclass(frozen=True, eq=False)
class Story:
    reading: Reading
    texts: list[str]
    wording: list[frozenset[str]]
    places: list[PlaceMention]
    dates: list[DateMention]
    sizes: list[SizeMention]

    @property
    def today(self) -> date | None:
        return self.reading.article.published or self.reading.article.crawled

    @property
    def numbers(self) -> range:
        """The sentences in reading order, from the title."""
        return range(TITLE, len(self.reading.sentences))

    @cached_property
    def towns_in(self) -> dict[int, list[PlaceMention]]:
        return _by_sentence(mention for mention in self.places if mention.level == "city")

    @cached_property
    def dates_in(self) -> dict[int, list[DateMention]]:
        return _by_sentence(self.dates)

    @cached_property
    def sizes_in(self) -> dict[int, list[SizeMention]]:
        return _by_sentence(self.sizes)

    @cached_property
    def last_day_named(self) -> dict[int, PartialDate | None]:
        """By each sentence, the day that the story has come to."""
        days, day = {}, None
        for number in self.numbers:
            day = next((each.date for each in self.dates_in[number] if each.date.day), day)
            days[number] = day
        return days

    def paragraph(self, sentence: int) -> int:
        return 0 if sentence == TITLE else self.reading.sentences[sentence].paragraph

    def around(self, sentence: int, span: Span) -> tuple[str, str]:
        """What the sentence says before a mention, and after it."""
        offset = 0 if sentence == TITLE else self.reading.sentences[sentence].span.start
        text = self.texts[sentence]
        return text[: span.start - offset], text[span.end - offset :]


def story_of(reading: Reading) -> Story:
    texts = [*(sentence.text for sentence in reading.sentences), reading.article.title]
    wording = [wording_of(text) for text in texts]
    return Story(
        reading, texts, wording, find_places(reading), find_dates(reading), find_sizes(reading)
    )


def _by_sentence(mentions: Iterable[Mention]) -> dict[int, list[Mention]]:
    grouped = defaultdict(list)
    for mention in mentions:
        grouped[mention.sentence].append(mention)
    return grouped
