"""Marks: what the fine-tuned adapters make of each word, such as a victim or a protest's day.

A mark is named after its codebook, field and option: `attacks.violations.killing`. Only the
built-in codebooks have any. Each adapter learnt from its own part of the training articles, and
has no say on those, so that heads are never fitted on marks that an adapter knew by heart.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from msgspec.structs import replace
from safetensors import safe_open

from nightdesk.core.records import Record, Span
from nightdesk.core.suggest.passes import Array, Arrays, Batch, Pass
from nightdesk.core.suggest.pretrained import ROBERTA
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import TITLE, Mention, Reading

if TYPE_CHECKING:
    from tokenizers import Encoding
    from torch import Tensor

ADAPTERS = Path(__file__).with_name("shipped") / "adapters.safetensors"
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
    """One article's. The tokens are in order, and the title's have places below zero."""

    columns: dict[str, int]
    starts: Array
    ends: Array
    log_odds: Array

    def at(self, mention: Mention) -> Array:
        """The log odds of every mark, over the mention's tokens."""
        tokens = self.log_odds[tokens_of(mention, self.starts, self.ends)]
        return tokens.mean(axis=0) if len(tokens) else np.full(len(self.columns), _UNMARKED)


@cache
def shipped_adapters() -> tuple[Adapters, Pass]:
    path = Path(os.environ.get("NIGHTDESK_ADAPTERS") or ADAPTERS)
    with safe_open(path, framework="numpy") as file:
        adapters = msgspec.json.decode(file.metadata()["adapters"], type=Adapters)
    name = f"marks {blake2b(path.read_bytes(), digest_size=6).hexdigest()}"
    return adapters, Pass(
        name, replace(ROBERTA, adapters=str(path)), _scores, _by_token, MAX_TOKENS
    )


def has_marks(codebook: str) -> bool:
    return codebook in shipped_adapters()[0].marks


def read_marks(readings: Sequence[Reading], reader: Reader) -> list[Marks]:
    adapters, step = shipped_adapters()
    columns = {name: column for column, name in enumerate(adapters.marks)}
    spans = [list(windows(reading)) for reading in readings]
    prompts = [[prompt(r, span) for span in each] for r, each in zip(readings, spans, strict=True)]
    marks = []
    for reading, each, results in zip(readings, spans, reader.run_each(step, prompts), strict=True):
        is_fair = [text_print(reading.text) not in learnt for learnt in adapters.learnt]
        places, scores = [np.zeros((0, 2))], [np.zeros((0, len(columns)))]
        for window, result in zip(each, results, strict=True):
            kept = (result["places"][:, 0] >= 0) | (window is each[0])
            places.append(in_article(result["places"], window)[kept])
            scores.append(result["scores"][kept][:, is_fair].mean(axis=1, dtype=np.float32))
        starts, ends = np.concatenate(places).T
        marks.append(Marks(columns, starts, ends, np.concatenate(scores, dtype=np.float32)))
    return marks


def text_print(text: str) -> str:
    return blake2b(text.encode(), digest_size=5).hexdigest()


def windows(reading: Reading) -> Iterator[Span]:
    """Runs of whole sentences, of about equal length."""
    sentences = [each.span for each in reading.sentences]
    length = min(sentences[-1].end if sentences else 0, _MOST_WINDOWS * _WINDOW_CHARACTERS)
    count = -(-length // _WINDOW_CHARACTERS)
    runs: dict[int, list[Span]] = {}
    for span in sentences:
        if span.end <= length:
            runs.setdefault((span.start + span.end) * count // (2 * length), []).append(span)
    return (Span(run[0].start, run[-1].end) for run in runs.values())


def prompt(reading: Reading, window: Span) -> tuple[str, str]:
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


def _scores(network: Any, tokenizer: Any, batch: Batch) -> "Tensor":
    scores: Tensor = network(**batch)
    return scores


def _by_token(row: Array, tokens: "Encoding") -> Arrays:
    return {"places": token_places(tokens), "scores": row[: len(tokens)].astype(np.float16)}
