"""Reads articles into sentences, embeddings and names, and never computes the same thing twice."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import numpy as np
from platformdirs import user_cache_path

from nightdesk.core.records import Article, Record, Span
from nightdesk.core.store.reading_cache import ReadingCache
from nightdesk.core.suggest.reading.english import MAX_SENTENCE_CHARACTERS, split_sentences
from nightdesk.core.suggest.reading.pretrained import (
    MINILM,
    NER,
    Array,
    Arrays,
    Batch,
    Pass,
    Prompt,
    mean_state,
)

if TYPE_CHECKING:
    from tokenizers import Encoding
    from torch import Tensor

    from nightdesk.core.suggest.reading.runner import Runner


TITLE = -1
"""The title's number among the sentences. In a list by sentence, it therefore comes last."""

Item = TypeVar("Item", bound=Prompt)

MAX_CHARACTERS = 1_000_000
"""About 160,000 words. What follows is not read."""
_RESULTS_PER_WRITE = 256

_LABELS = ("MISC", "PER", "ORG", "LOC")
"""In the model's order. Its tags are O, then a B- and an I- for each of these."""


class Mention(Record, frozen=True):
    """Some words in one sentence of an article, or in its title."""

    span: Span
    sentence: int
    """Its position among the sentences, or TITLE, whose characters the span then counts."""


class Sentence(Record, frozen=True):
    text: str
    span: Span
    paragraph: int
    """Counted from 1, as evidence is."""


class Entity(Mention, frozen=True):
    """A name that the tagger found."""

    text: str
    label: str
    """PER, LOC, ORG or MISC (which takes in nationalities)."""
    confidence: float


@dataclass(frozen=True, eq=False)
class ArticleReading:
    """What the pretrained models make of one article, before any codebook is considered."""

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
        from nightdesk.core.suggest.reading.runner import Runner

        with self._starting:
            self._runner = self._runner or Runner(self.model_folder)
        return self._runner

    def read(self, articles: Sequence[Article]) -> list[ArticleReading]:
        texts = [(article.text or "")[:MAX_CHARACTERS] for article in articles]
        sentences = self._sentences(texts)
        passages = [_passages(each) for each in sentences]
        to_embed, to_tag = [], []
        for number, (article, text) in enumerate(zip(articles, texts, strict=True)):
            title = article.title[:MAX_SENTENCE_CHARACTERS]
            to_embed.append([title, *(sentence.text for sentence in sentences[number])])
            to_tag.append([title, *(text[span.start : span.end] for span in passages[number])])
        embeddings = self._embed_each(to_embed)
        names = self.run_each(_FIND_NAMES, to_tag)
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


def _tags(network: Any, tokenizer: Any, batch: Batch) -> "Tensor":
    chances: Tensor = network(**batch).logits.softmax(-1)
    return chances


def _names(row: Array, tokens: "Encoding") -> Arrays:
    """Joins tagged words into names. A word takes the tag of its first piece."""
    offsets, words = tokens.offsets, tokens.word_ids
    tags = row[: len(words)].argmax(axis=1).tolist()
    names: list[list[int]] = []  # first token, last token, label
    for token, (word, tag) in enumerate(zip(words, tags, strict=True)):
        follows_name = bool(names) and names[-1][1] == token - 1
        if word is None:
            continue
        if word == words[token - 1]:
            if follows_name:
                names[-1][1] = token
        elif tag:
            label, inside = divmod(tag - 1, 2)
            touches = offsets[token][0] == offsets[token - 1][1]
            if follows_name and (touches or (inside and names[-1][2] == label)):
                names[-1][1] = token
            else:
                names.append([token, token, label])
    spans = [(offsets[first][0], offsets[last][1], label) for first, last, label in names]
    chances = [row[first, 1 + 2 * label : 3 + 2 * label].sum() for first, _, label in names]
    return {
        "spans": np.array(spans, dtype=np.int32).reshape(-1, 3),
        "chances": np.array(chances, dtype=np.float16),
    }


_FIND_NAMES = Pass("names", NER, _tags, _names)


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
) -> ArticleReading:
    """The title comes first in `embeddings` and in `names`."""
    starts = [sentence.span.start for sentence in sentences]
    entities = [
        entity
        for passage, found in zip(passages, names[1:], strict=True)
        for entity in _entities(found, article.text or "", passage.start, starts)
    ]
    in_title = tuple(_entities(names[0], article.title, 0, []))
    return ArticleReading(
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
        yield Entity(span, sentence, text[span.start : span.end], _LABELS[label], float(chance))
