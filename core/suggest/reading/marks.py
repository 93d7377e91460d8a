"""Marks: what the fine-tuned adapters make of each word, such as a victim or a protest's day.

A mark is named after its codebook, field and option: `attacks.violations.killing`. Only the
built-in codebooks have any. Each adapter learnt from its own part of the training articles, and
has no say on those, so that heads are never fitted on marks that an adapter knew by heart.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from msgspec.structs import replace
from safetensors import safe_open

from nightdesk.core.records import Record, Span
from nightdesk.core.suggest import SHIPPED
from nightdesk.core.suggest.reading.pretrained import ROBERTA, Array, Arrays, Batch, Pass
from nightdesk.core.suggest.reading.reader import TITLE, ArticleReading, Mention, Reader

if TYPE_CHECKING:
    from tokenizers import Encoding
    from torch import Tensor

ADAPTERS = SHIPPED / "adapters.safetensors"
MAX_TOKENS = 512
_WINDOW_CHARACTERS = 1500
_TITLE_CHARACTERS = 200
_MOST_WINDOWS = 40
"""About 10,000 words. What follows has no marks."""
_UNMARKED = -8.0


class Adapters(Record, frozen=True):
    """What the adapters' file says of them."""

    marks: tuple[str, ...]
    learnt: tuple[frozenset[str], ...]
    """For each adapter, the `text_print` of every article that it learnt from."""


@dataclass(frozen=True, eq=False)
class Marks:
    """One article's. The title's tokens have places below zero."""

    columns: dict[str, int]
    starts: Array
    ends: Array
    log_odds: Array

    def at(self, mention: Mention) -> Array:
        """The log odds of every mark, over the mention's tokens."""
        tokens = self.log_odds[tokens_of(mention, self.starts, self.ends)].astype(np.float32)
        return tokens.mean(axis=0) if len(tokens) else np.full(len(self.columns), _UNMARKED)


@cache
def shipped_adapters() -> Adapters:
    with safe_open(ADAPTERS, framework="numpy") as file:
        return msgspec.json.decode(file.metadata()["adapters"], type=Adapters)


def has_marks(codebook: str) -> bool:
    return codebook in shipped_adapters().marks


def read_marks(readings: Sequence[ArticleReading], reader: Reader) -> list[Marks]:
    adapters = shipped_adapters()
    columns = {name: column for column, name in enumerate(adapters.marks)}
    by_adapters = defaultdict(list)
    for reading in readings:
        text = text_hash(reading.text)
        fair = tuple(n for n, learnt in enumerate(adapters.learnt) if text not in learnt)
        by_adapters[fair].append(reading)
    marks = {}
    for fair, group in by_adapters.items():
        prompts = [[prompt(reading, window) for window in windows(reading)] for reading in group]
        for reading, results in zip(group, reader.run_each(_marking(fair), prompts), strict=True):
            marks[reading] = _joined(columns, list(windows(reading)), results)
    return [marks[reading] for reading in readings]


@cache
def _marking(adapters: tuple[int, ...]) -> Pass:
    def scores(network: Any, tokenizer: Any, batch: Batch) -> "Tensor":
        log_odds: Tensor = network(**batch, adapters=adapters)
        return log_odds

    name = f"marks {blake2b(ADAPTERS.read_bytes(), digest_size=6).hexdigest()} {adapters}"
    return Pass(name, replace(ROBERTA, adapters=str(ADAPTERS)), scores, _by_token, MAX_TOKENS)


def _joined(columns: dict[str, int], spans: list[Span], results: list[Arrays]) -> Marks:
    """The title's marks are those of the first window."""
    places, scores = [np.zeros((0, 2), np.int32)], [np.zeros((0, len(columns)), np.float16)]
    for number, (window, result) in enumerate(zip(spans, results, strict=True)):
        kept = (result["places"][:, 0] >= 0) | (number == 0)
        places.append(in_article(result["places"], window)[kept])
        scores.append(result["scores"][kept])
    starts, ends = np.concatenate(places).T
    return Marks(columns, starts, ends, np.concatenate(scores))


def text_hash(text: str) -> str:
    return blake2b(text.encode(), digest_size=5).hexdigest()


def windows(reading: ArticleReading) -> Iterator[Span]:
    """Runs of whole sentences, of about equal length."""
    sentences = [each.span for each in reading.sentences]
    length = min(sentences[-1].end if sentences else 0, _MOST_WINDOWS * _WINDOW_CHARACTERS)
    count = -(-length // _WINDOW_CHARACTERS)
    runs: dict[int, list[Span]] = {}
    for span in sentences:
        if span.end <= length:
            runs.setdefault((span.start + span.end) * count // (2 * length), []).append(span)
    return (Span(run[0].start, run[-1].end) for run in runs.values())


def prompt(reading: ArticleReading, window: Span) -> tuple[str, str]:
    """The title goes before every window, to say what the story is about."""
    return reading.article.title[:_TITLE_CHARACTERS], reading.text[window.start : window.end]


def token_places(tokens: "Encoding") -> Array:
    """Each token's start and end in its window. The title's, and special tokens', are below 0."""
    places = np.array(tokens.offsets, dtype=np.int32)
    parts = np.array([-1 if part is None else part for part in tokens.sequence_ids])
    places[parts == 0] -= _TITLE_CHARACTERS + 1
    places[parts < 0] = -2 * _TITLE_CHARACTERS
    return places


def in_article(places: Array, window: Span) -> Array:
    return np.where(places < 0, places, places + window.start)


def tokens_of(mention: Mention, starts: Array, ends: Array) -> Array:
    """Which of the tokens with these places the mention covers."""
    start, end = mention.span.start, mention.span.end
    if mention.sentence == TITLE:
        start, end = start - _TITLE_CHARACTERS - 1, min(0, end - _TITLE_CHARACTERS - 1)
    return np.flatnonzero((ends > start) & (starts < end))


def _by_token(row: Array, tokens: "Encoding") -> Arrays:
    return {"places": token_places(tokens), "scores": row[: len(tokens)].astype(np.float16)}
