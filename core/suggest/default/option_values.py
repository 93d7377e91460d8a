"""The candidates for a field with options: a flag, a status, one choice or several."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import log1p

from nightdesk.core.codebook import ChoiceKind, Field, FlagKind, StatusKind
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.codebook.kinds.base import Option
from nightdesk.core.codebook.phrases import looks_ahead
from nightdesk.core.records import PartialDate, Value
from nightdesk.core.suggest.default.heads import Features
from nightdesk.core.suggest.default.predicting import HeadConfig, log_odds, terms_of
from nightdesk.core.suggest.default.proposals import (
    MENTIONS_READ,
    AnswerSpans,
    Candidate,
    Odds,
    Proposal,
)
from nightdesk.core.suggest.mentions.dates import DateMention
from nightdesk.core.suggest.mentions.words import CANCELLED, EVENT
from nightdesk.core.suggest.reading.pretrained import Array
from nightdesk.core.suggest.reading.reader import TITLE

IS_OPTION = HeadConfig(
    {
        "bias": 3,
        "options": -2.2,
        "words about it": 2.5,
        "words anywhere": 1.5,
        "likeness": 1,
        "likest": 1.2,
        "precedents": 1.5,
        "held: bias": 4,
        "planned: after today": 6,
        "planned: told ahead": 2,
    },
    stiffness=3,
)
_CANCELLED = 0.55
IS_STATUS = HeadConfig(IS_OPTION.initial_weights, IS_OPTION.stiffness, trees=60)
_MOST_COMBINED = 7
_MOST_CHOSEN = 3
_REACH = 400  # characters after a name in which a word may describe the person


def options_of(field: Field) -> Sequence[Option]:
    """A flag has the one option "yes", which its label describes."""
    if isinstance(field.kind, FlagKind):
        return [Option("yes", field.label, field.definition)]
    return field.kind.options


def option_candidates(
    proposal: Proposal,
    field: Field,
    path: str,
    meanings: Array,
    neighbours: Mapping[tuple[str, ...], float],
) -> list[Candidate]:
    """Each value, with the sum of what speaks for its options. `meanings` embeds the options."""
    names = [option.name for option in options_of(field)]
    keys = [path if isinstance(field.kind, FlagKind) else f"{path}.{name}" for name in names]
    likeness = _likeness(proposal, meanings)
    firsts = Counter(_first_words(proposal, keys))
    setting = _setting(proposal, field, path)
    signals = {}
    for name, key, like in zip(names, keys, likeness, strict=True):
        shared = _option_signals(proposal, path, key) | {
            "options": 1,
            "first word": log1p(firsts[key]),
            "precedents": 2 * sum(votes for terms, votes in neighbours.items() if name in terms),
        }
        if not proposal.analysis.has_mark(key):
            shared |= {
                "likeness": 4 * (like - 0.3),
                "likest": len(names) > 1 and like == max(likeness),
            }
        own = {**shared, **setting, "bias": 1}
        signals[name] = shared | {f"{name}: {signal}": value for signal, value in own.items()}
    candidates = []
    for value in _values(field, signals):
        chosen = terms_of(value)
        features: Counter[str] = Counter({"bias": 1, f"exactly {' + '.join(chosen)}": 1})
        for name in chosen:
            features.update(signals[name])
        words = [
            word
            for name in chosen
            for word in proposal.analysis.words.get(keys[names.index(name)], ())
        ]
        words.sort(key=lambda word: -proposal.anchor.closeness(word.sentence))
        candidates.append(Candidate(value, features, words[:3]))
    return candidates


def _values(field: Field, signals: Mapping[str, Features]) -> Sequence[Value | None]:
    match field.kind:
        case FlagKind():
            return [True, False]
        case StatusKind():
            return list(signals)
        case ChoiceKind():
            return [*signals, None]

    def lead(name: str) -> float:
        return sum(
            signals[name].get(signal, 0) for signal in ("mark", "words anywhere", "likeness")
        )

    likely = set(sorted(signals, key=lead, reverse=True)[:_MOST_COMBINED])
    ordered = [name for name in signals if name in likely]
    sizes = range(1, _MOST_CHOSEN + 1)
    return [*(each for size in sizes for each in combinations(ordered, size)), None]


def _option_signals(proposal: Proposal, path: str, key: str) -> dict[str, float]:
    """What the marks and the words say of one option."""
    anchor, analysis = proposal.anchor, proposal.analysis
    words = analysis.words.get(key, ())
    mentions = anchor.mentions[:MENTIONS_READ]
    about = [word.sentence for word in words if word.sentence in anchor.sentences]
    answer = anchor.answers.get(path, AnswerSpans())
    signals = {
        "words about it": log1p(len(about)),
        "words in its telling": 2
        * max((analysis.event_chances[number] for number in about), default=0),
        "words in its key sentence": anchor.key_sentence in about,
        "words anywhere": log1p(len(words)) / 2,
        "words in the opening": log1p(sum(word.sentence < 6 for word in words)),
        "words in title": key in analysis.words_in[TITLE],
        "words before it": log1p(sum(key in analysis.words_near(m, 25, 0) for m in mentions)),
        "words after it": log1p(sum(key in analysis.words_near(m, 0, 60) for m in mentions)),
        "words in answer": 2 * answer.exists * max(map(answer.chance_of, words), default=0),
    }
    if analysis.has_mark(key) and anchor.somebody:
        marks = [analysis.mark(key, mention) for mention in mentions]
        signals |= {"mark": log_odds(sum(marks) / len(marks)), "best mark": log_odds(max(marks))}
        others = {r: r.chance * analysis.mark(key, r.mentions[0]) for r in anchor.rivals}
        signals["others' mark"] = 2 * sum(others.values()) / (0.5 + sum(r.chance for r in others))
    if analysis.has_mark(key) and "." not in path:
        weights = {
            number: analysis.event_chances[number] ** 2 + 1e-4 for number in anchor.sentences
        }
        told = sum(w * analysis.mark(key, analysis.reading.whole(n)) for n, w in weights.items())
        signals["sentences' mark"] = log_odds(told / sum(weights.values()))
        best = max(
            analysis.event_chances[n] * analysis.mark(key, analysis.reading.whole(n))
            for n in weights
        )
        signals["best sentence's mark"] = log_odds(best)
        opening = [
            analysis.mark(key, analysis.reading.whole(n)) for n in analysis.reading.numbers[:12]
        ]
        signals["opening's mark"] = log_odds(sum(opening) / len(opening))
    return signals


def _first_words(proposal: Proposal, keys: Sequence[str]) -> Iterator[str]:
    """After each mention of a person, the option whose word comes first, before another name."""
    analysis, somebody = proposal.analysis, proposal.anchor.somebody
    if not somebody:
        return
    words = sorted(
        [
            (m.span.start, key)
            for key in keys
            for m in analysis.words.get(key, ())
            if m.sentence >= 0
        ]
        + [
            (m.span.start, "")
            for other in analysis.people
            if other.is_named and other is not somebody
            for m in other.mentions
        ]
    )
    for mention in somebody.mentions[:MENTIONS_READ]:
        end = mention.span.end
        yield next((key for start, key in words if end <= start < end + _REACH), "")


def _likeness(proposal: Proposal, meanings: Array) -> list[float]:
    """Of each option to the likest sentence about the anchor."""
    reading = proposal.analysis.reading
    numbers = [number for number in proposal.anchor.sentences if number != TITLE] or [0]
    return list((reading.embeddings[numbers] @ meanings.T).max(axis=0).tolist())


def _setting(proposal: Proposal, field: Field, path: str) -> dict[str, float]:
    """What bears on every option: who the anchor is, and the fields that are already scored."""
    analysis, somebody = proposal.analysis, proposal.anchor.somebody
    setting: dict[str, float] = {}
    if somebody:
        setting["group"] = not somebody.is_named and somebody.size != 1
        setting["mentions"] = log1p(len(somebody.mentions)) / 2
    for other in analysis.codebook.fields if "." not in path else ():
        if other.kind.options and other.name in proposal.odds:
            for value, chance in proposal.odds[other.name].chances.items():
                for term in terms_of(value):
                    name = f"{other.name}.{term}"
                    setting[name] = setting.get(name, 0) + chance
    return setting | (_tense(proposal) if isinstance(field.kind, StatusKind) else {})


def with_cancellation(proposal: Proposal, odds: Odds) -> Odds:
    """Too few reviewed events are cancelled to learn from, so the opening words decide."""
    analysis, opening = proposal.analysis, sorted(proposal.anchor.sentences)[:2]
    words = [
        word
        for word in analysis.words.get(CANCELLED, ())
        if word.sentence in opening and EVENT in analysis.words_near(word, 70, 25)
    ]
    if not words:
        return odds
    others = {value: chance * (1 - _CANCELLED) for value, chance in odds.chances.items()}
    return Odds(others | {"cancelled": _CANCELLED}, {**odds.mentions, "cancelled": words})


def _tense(proposal: Proposal) -> dict[str, float]:
    analysis, field = proposal.analysis, proposal.analysis.codebook.date_field
    odds = proposal.odds.get(field.name) if field else None
    day = as_date(odds.best) if odds and isinstance(odds.best, PartialDate) else None
    dates = (
        [m for m in odds.mentions.get(odds.best, ()) if isinstance(m, DateMention)] if odds else []
    )
    weights = {number: analysis.event_chances[number] ** 2 for number in proposal.anchor.sentences}
    ahead = sum(w for number, w in weights.items() if looks_ahead(analysis.reading.texts[number]))
    return {
        "after today": bool(day and analysis.today and day > analysis.today),
        "before today": bool(day and analysis.today and day < analysis.today),
        "date ahead": 2 * sum(each.ahead for each in dates) / max(1, len(dates)),
        "told ahead": 2 * ahead / (0.1 + sum(weights.values())),
    }
