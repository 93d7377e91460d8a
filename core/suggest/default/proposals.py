"""What the engine builds on its way to a suggestion: anchors, proposed events and their odds."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from nightdesk.core.records import Person, Place, Record, Report, Span, Value, Values
from nightdesk.core.suggest.default.heads import Features
from nightdesk.core.suggest.default.predicting import log_odds
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.mentions.people import PersonOrGroup
from nightdesk.core.suggest.reading.reader import TITLE, Mention

MENTIONS_READ = 12
"""Features look at no more than this many of an anchor's mentions."""


class AnswerSpans(Record, frozen=True):
    """The spans that the reader would give for one question, best first."""

    spans: tuple[tuple[Mention, float], ...] = ()
    """Each with its chance, if the passage has an answer at all."""
    exists: float = 0.0
    """The chance that it has."""

    def chance_of(self, mention: Mention) -> float:
        start, end, is_title = mention.span.start, mention.span.end, mention.sentence == TITLE
        return sum(
            chance
            for each, chance in self.spans
            if each.span.start < end and start < each.span.end and not is_title
        )


@dataclass(eq=False)
class Anchor:
    """What an event may hang on: a person, a group, a town, or else the whole article."""

    analysis: Analysis
    name: str
    """What a question calls it. Empty for the whole article."""
    mentions: Sequence[Mention]
    sentences: frozenset[int]
    """Those that are about it."""
    somebody: PersonOrGroup | None = None
    place: Place | None = None
    reports: Sequence[Report] = ()
    """The reviewed events that hang on it, while heads are being fitted."""
    row: Person | None = None
    """Its row in the first of those."""
    chance: float = 0.0
    rivals: "Sequence[Anchor]" = ()
    """The article's other likely anchors."""
    answers: dict[str, AnswerSpans] = field(default_factory=dict)
    """By field."""

    @cached_property
    def named_in(self) -> list[int]:
        return sorted({mention.sentence for mention in self.mentions})

    @cached_property
    def paragraphs(self) -> set[int]:
        return set(map(self.analysis.reading.paragraph_of, self.named_in))

    @cached_property
    def key_sentence(self) -> int:
        """The one that best tells of its event."""
        numbers = [n for n in self.named_in if n != TITLE] or sorted(self.sentences) or [TITLE]
        return max(
            numbers,
            key=lambda number: self.analysis.event_chances[number] / (1 + max(0, number) / 50),
        )

    def distance(self, sentence: int) -> int:
        """In sentences, to the nearest that names it."""
        at = bisect_left(self.named_in, sentence)
        return min((abs(sentence - n) for n in self.named_in[max(0, at - 1) : at + 1]), default=9)

    def gap_to(self, mention: Mention) -> int | None:
        """In characters, from its nearest mention in the same sentence."""
        here = (each for each in self.mentions if each.sentence == mention.sentence)
        return min((abs(each.span.start - mention.span.start) for each in here), default=None)

    @cached_property
    def answered(self) -> dict[str, float]:
        """Features: whether the reader found that each question about it has an answer."""
        return {f"{path} answered": 2 * answer.exists for path, answer in self.answers.items()}

    def closeness(self, sentence: int) -> float:
        return 1.0 if sentence in self.sentences else 0.6 / max(1, self.distance(sentence))


@dataclass(frozen=True)
class Candidate:
    """A value that a field could have. None is "not stated"."""

    value: Value | None
    features: Features
    mentions: Sequence[Mention] = ()
    """Where the article gives it, the best first."""


@dataclass(frozen=True)
class Odds:
    """The probability of each of a field's values, and where the article gives each."""

    chances: Mapping[Value | None, float]
    mentions: Mapping[Value | None, Sequence[Mention]] = field(default_factory=dict)

    @cached_property
    def ranked(self) -> list[Value | None]:
        return sorted(self.chances, key=lambda value: -self.chances[value]) or [None]

    @property
    def best(self) -> Value | None:
        return self.ranked[0]

    @property
    def chance(self) -> float:
        return self.chances.get(self.best, 0.0)

    @property
    def span(self) -> Span | None:
        mentions = self.mentions.get(self.best, ())
        return next((each.span for each in mentions if each.sentence != TITLE), None)

    def agreement(self, other: "Odds") -> float:
        """The chance that both have the same value, and that it is stated."""
        return sum(
            chance * other.chances.get(value, 0)
            for value, chance in self.chances.items()
            if value is not None
        )


@dataclass(eq=False)
class Proposal:
    """One event that an anchor may have. A town may have several, on different days."""

    anchor: Anchor
    rank: int = 0
    """How many of the anchor's proposals come before it."""
    report: Report | None = None
    """The reviewed event that it stands for, while heads are being fitted."""
    odds: dict[str, Odds] = field(default_factory=dict)
    """By field, and by column as `victims.sex`."""
    is_counter: bool = False
    """It answers the anchor's first event, on the same day."""
    together: float = 0.5
    """The chance that it belongs with the likelier proposals of its event."""
    features: dict[str, float] = field(default_factory=dict)
    """What speaks for a later proposal being an event of its own."""

    @property
    def analysis(self) -> Analysis:
        return self.anchor.analysis

    def wanted(self, path: str) -> Values | None:
        """The reviewed values among which a field or a column is."""
        holder = self.anchor.row if "." in path else self.report
        return holder.values if holder and path not in self.analysis.uncoded else None


def link_features(anchor: Anchor, path: str, mention: Mention) -> dict[str, float]:
    """What links some words to an anchor's event, as the value of one field."""
    analysis, number = anchor.analysis, mention.sentence
    told, closeness = analysis.event_chances[number], anchor.closeness(number)
    answer = anchor.answers.get(path, AnswerSpans())
    answered = answer.chance_of(mention)
    gap = anchor.gap_to(mention)
    rivals = [(r.chance, g) for r in anchor.rivals if (g := r.gap_to(mention)) is not None]
    features = {
        "answer": 2 * answered,
        "sure answer": 2 * answered * answer.exists,
        "named there": gap is not None,
        "beside": 0 if gap is None else 2 / (1 + gap / 60),
        "only a rival there": 2 * max((c for c, _ in rivals if gap is None), default=0),
        "a rival is nearer": 2 * max((c for c, g in rivals if gap and g < gap), default=0),
        "same paragraph": analysis.reading.paragraph_of(number) in anchor.paragraphs,
        "about it": number in anchor.sentences,
        "closeness": closeness,
        "key sentence": number == anchor.key_sentence,
        "near key sentence": 1 / (1 + abs(number - anchor.key_sentence)),
        "told": 2 * told,
        "told of it": 2 * told * closeness,
        "early": 1 / (1 + max(0, number) / 4),
        "in title": number == TITLE,
        "field's words": path in analysis.words_near(mention, 40, 40),
        **{f"after {name}": 1.0 for name in analysis.words_near(mention, 45, 0)},
        **{f"before {name}": 1.0 for name in analysis.words_near(mention, 0, 35)},
    }
    if analysis.has_mark(path):
        marked = analysis.mark(path, mention)
        features |= {
            "mark": 1.5 + log_odds(marked) / 2,
            "marked": 2 * marked,
            "marked for it": 2 * marked * closeness,
            "marked there": 2 * marked * (gap is not None),
            "marked answer": 2 * marked * answered,
            "main": 2 * analysis.mark("main", analysis.reading.whole(number)) * closeness,
        }
    return features


def link_strength(features: Features) -> float:
    """A rough sum, to order mentions by."""
    names = ("answer", "told of it", "marked for it", "marked", "field's words")
    return sum(features.get(name, 0) for name in names) - features.get("in title", 0)
