"""Reads articles with the pretrained models, and never computes the same thing twice."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

import msgspec
import numpy as np
from platformdirs import user_cache_path

from nightdesk.core.records import Article, Span
from nightdesk.core.store.reading_cache import ReadingCache
from nightdesk.core.suggest.entities import FIND_NAMES, LABELS
from nightdesk.core.suggest.passes import Array, Arrays, Pass, Prompt, mean_state
from nightdesk.core.suggest.pretrained import MINILM
from nightdesk.core.suggest.reading import Entity, Reading, Sentence
from nightdesk.core.suggest.sentences import MAX_SENTENCE_CHARACTERS, split_sentences

if TYPE_CHECKING:
    from nightdesk.core.suggest.runner import Runner

Item = TypeVar("Item", bound=Prompt)

MAX_CHARACTERS = 1_000_000
"""About 160,000 words. What follows is not read."""
_RESULTS_PER_WRITE = 256


def open_cache(folder: Path | None = None) -> ReadingCache:
    """The cache in `folder`, or else the user's own. $NIGHTDESK_READINGS overrides both."""
    usual = (folder or user_cache_path("nightdesk")) / "readings.db"
    return ReadingCache(Path(os.environ.get("NIGHTDESK_READINGS") or usual))


class Reader:
    """Loads a model, and torch itself, only when the cache lacks something."""

    def __init__(self, cache: ReadingCache | None, model_folder: Path | None = None):
        self.cache = cache
        self.model_folder = model_folder
        self._runner: Runner | None = None
        self._starting = Lock()

    @property
    def runner(self) -> "Runner":
        from nightdesk.core.suggest.runner import Runner

        with self._starting:
            self._runner = self._runner or Runner(self.model_folder)
        return self._runner

    def read(self, articles: Sequence[Article]) -> list[Reading]:
        texts = [(article.text or "")[:MAX_CHARACTERS] for article in articles]
        sentences = self._sentences(texts)
        passages = [_passages(each) for each in sentences]
        to_embed, to_tag = [], []
        for number, (article, text) in enumerate(zip(articles, texts, strict=True)):
            title = article.title[:MAX_SENTENCE_CHARACTERS]
            to_embed.append([title, *(sentence.text for sentence in sentences[number])])
            to_tag.append([title, *(text[span.start : span.end] for span in passages[number])])
        embeddings = self._embed_each(to_embed)
        names = self.run_each(FIND_NAMES, to_tag)
        return list(map(_reading, articles, sentences, embeddings, passages, names))

    def embed(self, texts: Sequence[str]) -> Array:
        """A row of length 1 for each text, of which there must be at least one."""
        return self._embed_each([texts])[0]

    def _embed_each(self, groups: Sequence[Sequence[str]]) -> list[Array]:
        results = self.run_each(Pass("mean state", MINILM, mean_state, max_tokens=256), groups)
        return [np.array([row["values"] for row in rows], dtype=np.float32) for rows in results]

    def run(self, step: Pass, prompts: Sequence[Prompt]) -> list[Arrays]:
        """What `step` keeps of each prompt. Give it every article's prompts at once."""
        source = (step.name, step.model.name, step.model.revision, step.max_tokens)
        return self._cached(source, prompts, lambda missing: self.runner.run(step, missing))

    def run_each(self, step: Pass, groups: Sequence[Sequence[Prompt]]) -> list[list[Arrays]]:
        """`run` for a group of prompts from each article, batched across them all."""
        results = iter(self.run(step, list(chain.from_iterable(groups))))
        return [list(islice(results, len(group))) for group in groups]

    def _sentences(self, texts: Sequence[str]) -> list[tuple[Sentence, ...]]:
        def split(missing: Sequence[str]) -> Iterator[tuple[int, Arrays]]:
            for position, text in enumerate(missing):
                yield position, {"rows": np.array(list(split_sentences(text)), dtype=np.int32)}

        return [
            tuple(
                Sentence(text[start:end], Span(start, end), paragraph)
                for start, end, paragraph in found["rows"].tolist()
            )
            for text, found in zip(texts, self._cached("sentences", texts, split), strict=True)
        ]

    def _cached(
        self,
        source: object,
        prompts: Sequence[Item],
        compute: Callable[[Sequence[Item]], Iterable[tuple[int, Arrays]]],
    ) -> list[Arrays]:
        keys = [_key(source, prompt) for prompt in prompts]
        stored = self.cache.get(keys) if self.cache else {}
        results = {key: _unpack(value) for key, value in stored.items()}
        missing = {key: each for key, each in zip(keys, prompts, strict=True) if key not in stored}
        missing_keys = list(missing)
        computed = iter(compute(list(missing.values())) if missing else ())
        while fresh := {missing_keys[n]: each for n, each in islice(computed, _RESULTS_PER_WRITE)}:
            results.update(fresh)
            if self.cache:
                self.cache.put({key: _pack(arrays) for key, arrays in fresh.items()})
        return [results[key] for key in keys]


def _key(source: object, prompt: Prompt) -> bytes:
    return blake2b(msgspec.msgpack.encode((source, prompt)), digest_size=16).digest()


def _pack(arrays: Arrays) -> bytes:
    return msgspec.msgpack.encode(
        {name: (array.dtype.str, array.shape, array.tobytes()) for name, array in arrays.items()}
    )


def _unpack(packed: bytes) -> Arrays:
    return {
        name: np.frombuffer(data, dtype).reshape(shape)
        for name, (dtype, shape, data) in msgspec.msgpack.decode(packed).items()
    }


def _passages(sentences: Sequence[Sentence]) -> list[Span]:
    """Runs of sentences within a paragraph, so that a copy's unchanged paragraphs are cached."""
    passages: list[Span] = []
    paragraph = 0
    for sentence in sentences:
        start, end = sentence.span.start, sentence.span.end
        if sentence.paragraph == paragraph and end - passages[-1].start <= MAX_SENTENCE_CHARACTERS:
            start = passages.pop().start
        passages.append(Span(start, end))
        paragraph = sentence.paragraph
    return passages


def _reading(
    article: Article,
    sentences: tuple[Sentence, ...],
    embeddings: Array,
    passages: list[Span],
    names: list[Arrays],
) -> Reading:
    """The title comes first in `embeddings` and in `names`."""
    starts = [sentence.span.start for sentence in sentences]
    entities = [
        entity
        for passage, found in zip(passages, names[1:], strict=True)
        for entity in _entities(found, article.text or "", passage.start, starts)
    ]
    in_title = tuple(_entities(names[0], article.title, 0, []))
    return Reading(
        article=article,
        sentences=sentences,
        embeddings=embeddings[1:],
        entities=tuple(entities),
        title_embedding=embeddings[0],
        title_entities=in_title,
    )


def _entities(found: Arrays, text: str, offset: int, starts: list[int]) -> Iterator[Entity]:
    for (start, end, label), chance in zip(found["spans"].tolist(), found["chances"], strict=True):
        span = Span(offset + start, offset + end)
        sentence = bisect_right(starts, span.start) - 1
        yield Entity(span, sentence, text[span.start : span.end], LABELS[label], float(chance))
