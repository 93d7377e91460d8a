"""An article that may report an attack, with what the large model says of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log1p

import numpy as np

from nightdesk.core.records import Span
from nightdesk.core.suggest.asking import UNLIKELY, Answer
from nightdesk.core.suggest.attacks.story import STORY, story_prompt
from nightdesk.core.suggest.attacks.words import DEEDS, HARMS, ROLES, Lexicon
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import Reading

_LEAD_SENTENCES = 5
_NEAR = 60
_SPEECH = re.compile(r"\b(?:said|told|statement|report|reported|tweeted)\b")


@dataclass(frozen=True, eq=False)
class Case:
    reading: Reading
    story: Answer

    def sentence(self, number: int) -> str:
        """Sentence -1 is the title."""
        return self.reading.sentences[number].text if number >= 0 else self.reading.article.title

    def harms(self, sentence: int) -> Counter[str]:
        return HARMS.count(self.sentence(sentence))

    def answer(self, cue: str, word: str) -> float:
        """How well `word` goes on from a cue, from 0 to 3."""
        return (self.story.log_chance(cue, word) - UNLIKELY) / 5

    def words(self, sentence: int, span: Span) -> str:
        return self._source(sentence)[span.start : span.end]

    def around(self, sentence: int, span: Span) -> tuple[str, str]:
        """The few words before and after a mention, within its sentence."""
        text = self._source(sentence)
        whole = self.reading.sentences[sentence].span if sentence >= 0 else Span(0, len(text))
        start, end = max(whole.start, span.start - _NEAR), min(whole.end, span.end + _NEAR)
        return text[start : span.start], text[span.end : end]

    def _source(self, sentence: int) -> str:
        return self.reading.text if sentence >= 0 else self.reading.article.title

    def setting(self, sentence: int, span: Span) -> dict[str, float]:
        """How likely a date or a place is to be the attack's, by where it stands."""
        before, after = self.around(sentence, span)
        harms, early = self.harms(sentence), 2 / (2 + max(0, sentence)) ** 0.5
        return {
            "title": sentence < 0,
            "early": early,
            "early harm": early * bool(harms),
            "harms": log1p(len(harms)),
            "deed": not DEEDS.isdisjoint(harms),
            "deed before": not DEEDS.isdisjoint(HARMS.count(before)),
            "deed after": not DEEDS.isdisjoint(HARMS.count(after)),
            "speech": bool(_SPEECH.search(before[-25:] + after[:25])),
        }

    def first(self, lexicon: Lexicon, groups: Sequence[str]) -> Span | None:
        """The first of these words in a sentence about harm, or else in any."""
        for sentence in sorted(self.reading.sentences, key=lambda s: not HARMS.count(s.text)):
            for found in lexicon.find(sentence.text):
                if found.lastgroup in groups:
                    offset = sentence.span.start
                    return Span(offset + found.start(), offset + found.end())
        return None

    @cached_property
    def topic(self) -> Array:
        return topic_of(self.reading)

    @cached_property
    def roles(self) -> dict[str, float]:
        return word_features(self.reading, ROLES)

    @cached_property
    def answers(self) -> dict[str, float]:
        return {
            f"{cue}: {word}": self.answer(cue, word) - 1.5
            for cue in ("group", "harm", "perpetrator")
            for word in STORY.words
        }


def open_cases(readings: Sequence[Reading], reader: Reader) -> list[Case]:
    prompts = [story_prompt(reading.article.title, reading.sentences) for reading in readings]
    return list(map(Case, readings, STORY.ask(reader, prompts)))


def evened(state: Array) -> Array:
    """A few of T5's dimensions dwarf the others. Square roots let a head hear them all."""
    roots = np.sign(state) * np.sqrt(np.abs(state))
    return np.asarray(roots / np.linalg.norm(roots))


def topic_of(reading: Reading) -> Array:
    """The mean embedding of the title and the sentences, scaled to length 1."""
    total = reading.title_embedding + reading.embeddings.sum(axis=0)
    return np.asarray(total / np.linalg.norm(total))


def word_features(reading: Reading, lexicon: Lexicon) -> dict[str, float]:
    """Each group of words, counted in the title, the lead and the whole text."""
    counts = [lexicon.count(sentence.text) for sentence in reading.sentences]
    parts = {"title": [lexicon.count(reading.article.title)], "lead": counts[:_LEAD_SENTENCES]}
    return {
        f"{group} in {part}": log1p(count)
        for part, each in (parts | {"text": counts}).items()
        for group, count in Counter(group for found in each for group in found.elements()).items()
    }


def strongest(prefix: str, rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """The highest value of each feature, over the mentions of one thing."""
    best: dict[str, float] = defaultdict(float)
    for row in rows:
        for name, value in row.items():
            best[name] = max(best[name], value)
    return {f"{prefix} {name}": value for name, value in best.items()}
