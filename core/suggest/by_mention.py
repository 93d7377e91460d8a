"""Learns a field whose value stands in the text, from the words around each candidate."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

import numpy as np

from nightdesk.core.codebook import Kind
from nightdesk.core.codebook.numerals import WORDS, read_count
from nightdesk.core.records import Person, Record, Span, Value
from nightdesk.core.suggest.answers import FEWEST_USES, Answer, Passage, Taught, stems
from nightdesk.core.suggest.linear import Features, Linear, fit_linear
from nightdesk.core.suggest.mentions.dates import find_dates
from nightdesk.core.suggest.mentions.places import find_places
from nightdesk.core.suggest.mentions.sizes import find_sizes
from nightdesk.core.suggest.reading import Reading

_NUMBER = re.compile(
    rf"(?<![\w$.,])(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+|[0-9]+|(?:{'|'.join(WORDS)})(?:-[a-z]+)?)\b",
    re.IGNORECASE,
)
_NEAR_WORDS = 5
_MOST_FEATURES = 500
_MOST_CANDIDATES = 60
_C = 3.0


class _Candidate(Record, frozen=True):
    value: Value
    span: Span
    sentence: int


def fit_mention(taught: Sequence[Taught], kind: Kind) -> dict[str, Linear]:
    rows: list[Features] = []
    labels = []
    for passage, value in taught:
        wanted = [(row,) for row in value] if isinstance(value, tuple) else [value]
        identities = {_identity(each, kind) for each in wanted if each is not None}
        for candidate in _candidates(passage, kind):
            rows.append(_features(candidate, passage))
            labels.append(_identity(candidate.value, kind) in identities)
    if sum(labels) < FEWEST_USES:
        return {}
    # Only what has stood beside a right answer more than once, which keeps the head small.
    beside = Counter(name for row, right in zip(rows, labels, strict=True) if right for name in row)
    kept = {name for name, count in beside.most_common(_MOST_FEATURES) if count > 1}
    rows = [{name: value for name, value in row.items() if name in kept} for row in rows]
    return {"": fit_linear(rows, labels, c=_C)}


def mentioned(passage: Passage, heads: Mapping[str, Linear], kind: Kind) -> list[Answer]:
    """Each value at its likeliest mention, and the blank, best first."""
    candidates = _candidates(passage, kind)
    chances = heads[""].chance([_features(candidate, passage) for candidate in candidates])
    best: dict[Hashable, Answer] = {}
    for number in np.argsort(-chances):
        each = candidates[number]
        answer = Answer(each.value, float(chances[number]), each.span)
        best.setdefault(_identity(each.value, kind), answer)
    answers = list(best.values())
    likely = [answer for answer in answers if answer.chance > 0.5]
    if kind.name == "people" and likely:
        rows = tuple(row for each in likely if isinstance(each.value, tuple) for row in each.value)
        return [Answer(rows, likely[-1].chance, likely[0].span), *answers[len(likely) :]]
    blank = Answer(None, 1 - answers[0].chance if answers else 1.0)
    return sorted([*answers, blank], key=lambda answer: -answer.chance)


def _identity(value: Value, kind: Kind) -> Hashable:
    """A mention gives a person's name and a place's town, never their other details."""
    match value:
        case (Person(values=values),):
            return values.get("name")
    return kind.identity(kind.inherited(value))


def _candidates(passage: Passage, kind: Kind) -> list[_Candidate]:
    inside = set(passage.sentences)
    found = [each for each in _mentions(passage.reading, kind.name) if each.sentence in inside]
    return found[:_MOST_CANDIDATES]


def _mentions(reading: Reading, kind: str) -> Iterator[_Candidate]:
    if kind == "date":
        yield from (_Candidate(m.date, m.span, m.sentence) for m in find_dates(reading))
    elif kind == "place":
        yield from (_Candidate(m.place, m.span, m.sentence) for m in find_places(reading))
    elif kind == "size":
        yield from (_Candidate(m.size, m.span, m.sentence) for m in find_sizes(reading))
    elif kind == "number":
        for number, sentence in enumerate(reading.sentences):
            for found in _NUMBER.finditer(reading.text, sentence.span.start, sentence.span.end):
                if (count := read_count(found[0])) is not None:
                    yield _Candidate(count, Span(*found.span()), number)
    else:
        for entity in reading.entities:
            if kind == "text":
                yield _Candidate(entity.text, entity.span, entity.sentence)
            elif entity.label == "PER":
                yield _Candidate((Person({"name": entity.text}),), entity.span, entity.sentence)


def _features(candidate: _Candidate, passage: Passage) -> Features:
    text, sentence = passage.reading.text, passage.reading.sentences[candidate.sentence]
    before = stems(text[sentence.span.start : candidate.span.start])[::-1]
    after = stems(text[candidate.span.end : sentence.span.end])
    features = {f"sentence {word}": 0.3 for word in before + after}
    for side, words in (("before", before), ("after", after)):
        features |= {f"near {word}": 1.0 for word in words[:_NEAR_WORDS]}
        features |= {f"{side} {word}": 1.0 for word in words[:1]}
    inside = stems(text[candidate.span.start : candidate.span.end])
    features |= {f"says {word}": 1.0 for word in inside}
    return features | {"early": 1 / sentence.paragraph}
