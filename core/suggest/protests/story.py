"""An article with everything that rules can find in it, before any head has a say."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import sqrt
from typing import TypeVar

from nightdesk.core.codebook.dates import as_date
from nightdesk.core.records import PartialDate, Place, Span
from nightdesk.core.suggest.mentions.dates import DateMention, find_dates
from nightdesk.core.suggest.mentions.places import PlaceMention, find_places, outlet_town
from nightdesk.core.suggest.mentions.sizes import SizeMention, find_sizes
from nightdesk.core.suggest.protests.wording import GROUPS, wording_of
from nightdesk.core.suggest.reading import Reading

TITLE = -1
"""Mentions give the title this number, so lists by sentence keep the title's item last."""
_NEWS_DAYS = 25
Mention = TypeVar("Mention", DateMention, PlaceMention, SizeMention)


@dataclass(frozen=True, eq=False)
class Story:
    reading: Reading
    texts: list[str]
    wording: list[frozenset[str]]
    places: list[PlaceMention]
    dates: list[DateMention]
    sizes: list[SizeMention]
    home: Place | None
    """The outlet's town, unless a dateline says that the story comes from another."""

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

    @cached_property
    def shares(self) -> dict[str, float]:
        """How much of the article uses each kind of wording, on a scale of about 0 to 1."""
        counts = Counter(group for wording in self.wording for group in wording)
        return {group: 2 * sqrt(counts[group] / (5 + len(self.wording))) for group in GROUPS}

    def days_until(self, value: PartialDate | None) -> int:
        """From the article's date; 0 if either is unknown. Missing parts are taken from it."""
        if not (value and (today := self.today)):
            return 0
        month, day = value.month or today.month, value.day or min(28, today.day)
        then = as_date(PartialDate(value.year, month, day))
        return (then - today).days if then else 0

    def is_old_news(self, sentence: int) -> bool:
        """Every date in it lies too far back for the article to be reporting that event."""
        gaps = [self.days_until(mention.date) for mention in self.dates_in[sentence]]
        return bool(gaps) and max(gaps) < -_NEWS_DAYS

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
    places, home = find_places(reading), outlet_town(reading.article)
    if any(each.form == "dateline" and each.place != home for each in places):
        home = None
    return Story(reading, texts, wording, places, find_dates(reading), find_sizes(reading), home)


def _by_sentence(mentions: Iterable[Mention]) -> dict[int, list[Mention]]:
    grouped = defaultdict(list)
    for mention in mentions:
        grouped[mention.sentence].append(mention)
    return grouped
