"""Chooses the sentences that the desk shows unfolded. Any engine can say what it wants in sight."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from nightdesk.core.records import Record, Span
from nightdesk.core.suggest.reading.reader import Sentence

WORTH_A_WORD = 0.0008
"""A sentence is shown if it brings this much into sight for each of its words."""
MOST_SHOWN = 0.37
"""Of one article's words, unless that is fewer than _ALWAYS_ROOM. Most digests are far shorter."""
_ALWAYS_ROOM = 60
_MOST_SENTENCES = 200


class DigestItem(Record, frozen=True):
    """Something that a coder may need to see: an event, a name, a date."""

    chance: float
    """That it is needed."""
    sentences: Mapping[int, float]
    """The chance that each of these sentences, by position, shows it."""


def digest(sentences: Sequence[Sentence], items: Iterable[DigestItem]) -> tuple[Span, ...]:
    """The lead, then whatever brings most into sight for the fewest words."""
    lengths = [len(sentence.text.split()) for sentence in sentences]
    room = max(_ALWAYS_ROOM, MOST_SHOWN * sum(lengths))
    unseen: list[float] = []
    shows: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for item in items:
        for number, chance in item.sentences.items():
            if number >= 0:
                shows[number].append((len(unseen), chance))
        unseen.append(item.chance)

    def worth(number: int) -> float:
        return sum(unseen[item] * chance for item, chance in shows[number]) / (lengths[number] + 4)

    chosen: list[int] = []
    best = next((number for number, length in enumerate(lengths[:5]) if length > 7), 0)
    while sentences and len(chosen) < _MOST_SENTENCES:
        chosen.append(best)
        room -= lengths[best]
        for position, chance in shows.pop(best, ()):
            unseen[position] *= 1 - chance
        best = max((n for n in shows if lengths[n] <= room), key=worth, default=-1)
        if best < 0 or worth(best) < WORTH_A_WORD:
            break
    spans: list[Span] = []
    for number in sorted(chosen):
        span = sentences[number].span
        spans.append(Span(spans.pop().start, span.end) if number - 1 in chosen else span)
    return tuple(spans)
