"""Learns a field with fixed answers, or a tag, from what the passage is about."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from nightdesk.core.suggest.answers import FEWEST_USES, Answer, Passage, Taught
from nightdesk.core.suggest.linear import Features, Label, Linear, fit_linear

_WORDS_PER_ANSWER = 8
_C_ONE_OF, _C_SOME_OF = 1.0, 10.0
_RARE_ODDS = 3.0
"""In cross-validation a rare tag applies this much more often than its head says."""
_WORTH_OFFERING = 0.1


def fit_one_of(taught: Sequence[Taught]) -> dict[str, Linear]:
    """For a flag or a choice. Leaving it blank is an answer like any other."""
    labels = [json.dumps(value) for _, value in taught]
    return {"": _fit([passage for passage, _ in taught], labels, _C_ONE_OF)}


def one_of(passage: Passage, heads: Mapping[str, Linear]) -> list[Answer]:
    head = heads[""]
    chances = head.chances([_features(passage, head.features)], passage.vector[None])[0]
    return [
        Answer(json.loads(str(head.classes[n])), float(chances[n])) for n in np.argsort(-chances)
    ]


def fit_some_of(taught: Sequence[Taught], leaving: Collection[str] = ()) -> dict[str, Linear]:
    """For choices or tags: a yes-or-no head for each, but for those that are left to others."""
    passages = [passage for passage, _ in taught]
    given = [value if isinstance(value, tuple) else () for _, value in taught]
    uses = Counter(str(name) for names in given for name in names)
    return {
        name: _boldened(
            _fit(passages, [name in names for names in given], _C_SOME_OF), count / len(given)
        )
        for name, count in uses.items()
        if count >= FEWEST_USES and name not in leaving
    }


def some_of(passage: Passage, heads: Mapping[str, Linear]) -> list[Answer]:
    """The likeliest set, then the sets that differ from it by one close call."""
    chances = {
        name: float(head.chance([_features(passage, head.features)], passage.vector[None])[0])
        for name, head in heads.items()
    }
    best = {name for name, chance in chances.items() if chance > 0.5}
    close = [name for name, p in chances.items() if min(p, 1 - p) > _WORTH_OFFERING]
    answers = [
        Answer(
            tuple(name for name in chances if name in names) or None,
            float(np.prod([p if name in names else 1 - p for name, p in chances.items()])),
        )
        for names in [best, *(best ^ {name} for name in close)]
    ]
    return sorted(answers, key=lambda answer: -answer.chance)


def _boldened(head: Linear, share: float) -> Linear:
    weights = head.weights.copy()
    weights[head.classes.index(True), -1] += np.log(_RARE_ODDS) * max(0.0, 1 - 2 * share)
    return replace(head, weights=weights)


def _fit(passages: Sequence[Passage], labels: Sequence[Label], c: float) -> Linear:
    # Words are counted once an article, or a round-up's would look like a pattern.
    articles = {passage.reading: passage for passage in passages}
    everywhere = Counter(word for passage in articles.values() for word in passage.words)
    words = set()
    for label in set(labels) - {False}:
        chosen = {p.reading: p for p, given in zip(passages, labels, strict=True) if given == label}
        words.update(_telling_words(list(chosen.values()), everywhere, len(articles)))
    rows = [_features(passage, words) for passage in passages]
    return fit_linear(rows, labels, np.array([passage.vector for passage in passages]), c=c)


def _telling_words(chosen: Sequence[Passage], everywhere: Counter[str], total: int) -> list[str]:
    """The words whose presence goes most closely with the chosen passages (phi coefficient)."""
    share = len(chosen) / total
    scores = {
        word: (count - share * everywhere[word])
        / (everywhere[word] * (1 - everywhere[word] / total) + 1) ** 0.5
        for word, count in Counter(word for passage in chosen for word in passage.words).items()
        if count >= FEWEST_USES
    }
    best = sorted(scores, key=lambda word: (-scores[word], word))[:_WORDS_PER_ANSWER]
    # Weak words beside a strong one are mostly coincidences.
    return [word for word in best if scores[word] > 0.7 * scores[best[0]] > 0]


def _features(passage: Passage, words: Collection[str]) -> Features:
    return {word: 1.0 for word in words if word in passage.words}
