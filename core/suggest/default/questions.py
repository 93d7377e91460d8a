"""Asks the reader each field's question about each anchor, on the words about that anchor."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.records import Span
from nightdesk.core.suggest.default.proposals import Anchor, AnswerSpans
from nightdesk.core.suggest.mentions.words import DEEDS, EVENT
from nightdesk.core.suggest.reading.pretrained import TINY_ROBERTA, Array, Arrays, Batch, Pass
from nightdesk.core.suggest.reading.reader import TITLE, Mention, Reader

if TYPE_CHECKING:
    from tokenizers import Encoding
    from torch import Tensor

_PASSAGE_CHARACTERS = 1000
_SPANS_KEPT = 12
_LONGEST_ANSWER = 14  # tokens
_ASKS = re.compile(r"(?:who|whom|what|when|where|which|why|how)\b[^.:?]*", re.IGNORECASE)


def question_for(codebook: Codebook, field: Field, is_column: bool = False) -> str:
    """The field's own, or else one from its definition or label. Options need none."""
    if field.question or not field.kind.question:
        return field.question
    if is_column:
        return f"What is the {field.label} of {{anchor}}?"
    if field.kind.is_main and field.kind.main_question:
        on_people = codebook.anchor and codebook.field(codebook.anchor).fields
        of = " of {anchor}" if on_people else " in {anchor}"
        return field.kind.main_question.format(noun=codebook.noun, of=of)
    if asking := _ASKS.match(field.definition):
        return f"{asking[0]}?"
    return field.kind.question.format(noun=codebook.noun, label=field.label)


def ask(asked: Sequence[tuple[Anchor, str, str]], reader: Reader) -> None:
    """Given anchors, each with a field's name and question, fills in their `answers`."""
    passages = [_passage(anchor, path) for anchor, path, _ in asked]
    prompts = [
        (_filled_in(question, anchor), " ".join(anchor.analysis.reading.texts[n] for n in numbers))
        for (anchor, _, question), numbers in zip(asked, passages, strict=True)
    ]
    results = reader.run(ANSWER, prompts)
    for (anchor, path, _), numbers, result in zip(asked, passages, results, strict=True):
        spans = tuple(_in_article(anchor, numbers, result))
        anchor.answers[path] = AnswerSpans(spans, float(result["exists"][0]))


def _filled_in(question: str, anchor: Anchor) -> str:
    analysis = anchor.analysis
    deeds = Counter(
        analysis.reading.words_at(word).lower()
        for word in analysis.words.get(DEEDS, ())
        if word.sentence in anchor.sentences
    )
    usual = dict(analysis.codebook.words).get(DEEDS) or ("harmed",)
    deed = max(deeds, key=deeds.__getitem__, default=usual[0].removesuffix("."))
    if not anchor.name:
        question = question.replace(" in {anchor}", "")
    return question.replace("{anchor}", anchor.name[:80] or "it").replace("{deed}", deed)


def _passage(anchor: Anchor, path: str) -> list[int]:
    """The sentences that say most about the anchor's event and the field, in their order."""
    analysis = anchor.analysis

    def worth(number: int) -> float:
        words = analysis.words_in[number]
        says = 1 + (EVENT in words) + (DEEDS in words) / 2 + (path in words)
        is_first = number in anchor.named_in[:2]
        return anchor.closeness(number) * says + is_first - number / 100

    chosen: list[int] = []
    length = 0
    for number in sorted(range(len(analysis.reading.sentences)), key=worth, reverse=True):
        length += len(analysis.reading.texts[number])
        if chosen and length > _PASSAGE_CHARACTERS:
            break
        chosen.append(number)
    return sorted(chosen)


def _in_article(
    anchor: Anchor, numbers: list[int], result: Arrays
) -> Iterator[tuple[Mention, float]]:
    """An answer that runs on into the passage's next sentence is cut at the end of its own."""
    reading = anchor.analysis.reading
    starts = [0, *accumulate(len(reading.texts[number]) + 1 for number in numbers)]
    for (start, end), chance in zip(result["spans"].tolist(), result["chances"], strict=True):
        at = bisect_right(starts, start) - 1
        if at < len(numbers) and numbers[at] != TITLE:
            shift = reading.start_of(numbers[at]) - starts[at]
            span = Span(start + shift, min(end, starts[at + 1] - 1) + shift)
            yield Mention(span, numbers[at]), float(chance)


def _starts_and_ends(network: Any, tokenizer: Any, batch: Batch) -> "Tensor":
    import torch

    output = network(**batch)
    return torch.stack([output.start_logits, output.end_logits], dim=-1)


def _best_spans(row: Array, tokens: "Encoding") -> Arrays:
    inside = np.array([n for n, part in enumerate(tokens.sequence_ids) if part == 1], dtype=int)
    scores = row[inside, 0, None] + row[inside, 1]
    lengths = inside - inside[:, None]
    scores[(lengths < 0) | (lengths >= _LONGEST_ANSWER)] = -np.inf
    best = np.argsort(-scores, axis=None)[: min(_SPANS_KEPT, len(inside))]
    firsts, lasts = np.divmod(best, max(1, len(inside)))
    total = np.logaddexp.reduce(scores[firsts, lasts])
    offsets = np.array(tokens.offsets, dtype=np.int32)[inside]
    return {
        "spans": np.stack([offsets[firsts, 0], offsets[lasts, 1]], axis=1),
        "chances": np.exp(scores[firsts, lasts] - total).astype(np.float16),
        "exists": np.array([1 / (1 + np.exp((row[0].sum() - total) / 2))], dtype=np.float16),
    }


ANSWER = Pass("answer", TINY_ROBERTA, _starts_and_ends, _best_spans, max_tokens=384)
