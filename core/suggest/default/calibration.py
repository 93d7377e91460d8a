"""Turns findings into suggestions, and says which values and counts a coder can trust.

Where `sure` and `skippable` begin is set on articles that the heads had not seen.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from math import log1p, prod
from operator import itemgetter

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.records import Guess, Place, SuggestedReport, Suggestion, Value, Values
from nightdesk.core.suggest.default.events import Findings
from nightdesk.core.suggest.default.grouping import EventCluster, person_of
from nightdesk.core.suggest.default.heads import Features
from nightdesk.core.suggest.default.predicting import HeadConfig, Predictor, log_odds, yes_or_no
from nightdesk.core.suggest.default.proposals import Odds
from nightdesk.core.suggest.labels import is_background, is_same_value
from nightdesk.core.suggest.scoring import ALLOWED_SKIP_MISSES, matched_events
from nightdesk.core.suggest.scoring.facts import ScoringCase

IS_RIGHT = HeadConfig({"bias": -1, "both": 1.2}, 8, trees=100)
IS_COUNT_RIGHT = HeadConfig({"bias": -1, "all": 1.2}, 2)
_NEVER = 2.0
_FEWEST_TRIED = 30
"""A field is never sure until so many of its suggested values have been checked by a refit."""
_ALTERNATIVES = 4
_OFFERED_FROM = 0.02
_MOST_SPARE = 4
_SPARE_FROM = 0.03
_MOST_EVIDENCE = 4

RIGHT_WHEN_SURE = 0.9
_RIGHT_WHEN_NONE = 0.985
_FEWEST_FOR_NONE = 50
_MOST_FOR_NONE = 0.03
"""However seldom the others are wrong, an article with a higher score is worth a look."""
_LEAST_SURE = 0.7
"""However right the others are, a guess below this is worth a look."""


def suggestions_from(
    found: Sequence[Findings], codebook: Codebook, predictor: Predictor
) -> list[Suggestion]:
    shown = {
        event: (each, position < each.count)
        for each in found
        for position, event in enumerate(each.events[: each.count + _MOST_SPARE])
        if position <= each.count or event.chance >= _SPARE_FROM
    }
    values = {event: _values(event, codebook) for event in shown}
    cells = [(event, field) for event in shown for field in codebook.fields]
    wanted = {event: right for each in found for event, right in _matches(each, values).items()}
    verdicts = [_is_right(event, field, values[event], wanted) for event, field in cells]
    asked = [
        yes_or_no(
            event.analysis, _value_features(event, field, values[event], shown[event][0]), verdict
        )
        for (event, field), verdict in zip(cells, verdicts, strict=True)
    ]
    chances = predictor.predict_yes("value", IS_RIGHT, asked)
    least = predictor.threshold("sure", sure_from(_known(chances, verdicts)), _NEVER)
    tried = Counter(
        field.name for (_, field), v in zip(cells, verdicts, strict=True) if v is not None
    )
    is_proven = {
        field.name: predictor.threshold(
            f"{field.name} tried", 1 if tried[field.name] >= _FEWEST_TRIED else None, 0
        )
        for field in codebook.fields
    }
    guesses: dict[EventCluster, dict[str, Guess]] = {event: {} for event in shown}
    for (event, field), chance in zip(cells, chances, strict=True):
        is_sure = chance >= least and bool(is_proven[field.name]) and shown[event][1]
        is_sure = is_sure and event.analysis.may_be_sure(field, values[event])
        guesses[event][field.name] = _guess(event, field, values[event], chance, is_sure)
    reports = {e: SuggestedReport(values[e], guesses[e], _evidence(e)) for e in shown}

    scores, has_event = [each.score for each in found], [_has_any(each) for each in found]
    eventful = [score for score, has in zip(scores, has_event, strict=True) if has]
    skip_below = predictor.threshold("skippable", _skippable_below(eventful), 0)
    return [
        Suggestion(
            codebook.name,
            "",
            each.score,
            tuple(reports[event] for event in each.events[: each.count]),
            count_sure=is_sure,
            skippable=each.score < skip_below and not each.count,
            spare=tuple(reports[event] for event in each.events[each.count :] if event in shown),
        )
        for each, is_sure in zip(found, _counts_sure(found, predictor), strict=True)
    ]


def sure_from(
    outcomes: Iterable[tuple[float, bool]], share: float = RIGHT_WHEN_SURE
) -> float | None:
    """The lowest confidence from which guesses were right this often, with one to spare.

    Guesses of equal confidence count together, since no threshold can part them.
    """
    threshold, right, count = None, 0, 0
    for confidence, equal in groupby(sorted(outcomes, reverse=True), key=itemgetter(0)):
        verdicts = [is_right for _, is_right in equal]
        right, count = right + sum(verdicts), count + len(verdicts)
        if confidence >= _LEAST_SURE and right - 1 >= share * count:
            threshold = confidence
    return threshold


def _known(chances: Sequence[float], verdicts: Sequence[bool | None]) -> list[tuple[float, bool]]:
    return [
        (c, verdict) for c, verdict in zip(chances, verdicts, strict=True) if verdict is not None
    ]


def _values(event: EventCluster, codebook: Codebook) -> Values:
    """Set as a coder would set them, so that the rules between fields hold."""
    values = codebook.defaults()
    for field in codebook.fields:
        people = (
            tuple(person_of(proposal, field) for proposal in event.listed) if field.fields else ()
        )
        value = people if field.fields else event.odds[field.name].best
        values = codebook.with_value(values, field.name, value)
    return values


def _matches(
    findings: Findings, values: Mapping[EventCluster, Values]
) -> dict[EventCluster, Values | None]:
    """While fitting, the reviewed values of each suggested event; None if it is spurious."""
    analysis, events = findings.analysis, findings.events[: findings.count]
    if analysis.reports is None or analysis.is_fiction:
        return {}
    case = ScoringCase(
        tuple(each.values for each in analysis.reports), tuple(values[e] for e in events)
    )
    pairs = matched_events(analysis.codebook, case)
    return dict.fromkeys(events) | {events[given]: case.wanted[n] for n, given in pairs.items()}


def _is_right(
    event: EventCluster, field: Field, values: Values, wanted: Mapping[EventCluster, Values | None]
) -> bool | None:
    """No value of a spurious event is right."""
    if event not in wanted or field.name in event.analysis.uncoded:
        return None
    right = wanted[event]
    return right is not None and is_same_value(field, values.get(field.name), right.get(field.name))


def _value_features(
    event: EventCluster, field: Field, values: Values, findings: Findings
) -> Features:
    if field.fields:
        rows = prod(c if p in event.listed else 1 - c for p, c in event.rows.items())
        cells = (o.chance for p in event.listed for name, o in p.odds.items() if "." in name)
        chance = rows * prod(cells)
    elif field.name == event.analysis.codebook.anchor:
        chance = 1.0  # the town is as likely as the event, and the venue is not judged
    else:
        chance = event.odds[field.name].chance
    anchor = event.proposals[0].anchor.chance
    return {
        "both": log_odds(chance * event.real),
        "real": log_odds(event.real),
        "with anchor": log_odds(chance * anchor),
        "value": log_odds(chance),
        "event": log_odds(event.chance),
        "anchor": log_odds(anchor),
        "article": log_odds(findings.score),
        "main": log_odds(event.chance),
        "events": log1p(findings.count),
        "position": log1p(findings.events.index(event)),
        "named": any(p.anchor.somebody and p.anchor.somebody.is_named for p in event.listed),
        "mentions": log1p(len(event.proposals[0].anchor.mentions)),
        "split": 2 * event.split,
        "blank": field.name not in values,
        "share told": event.features["share told"],
        "early": event.features["early"],
        "rivals": event.features["rivals"],
        field.name: 1,
        f"{field.name}'s value": log_odds(chance),
    }


def _guess(
    event: EventCluster, field: Field, values: Values, chance: float, is_sure: bool
) -> Guess:
    if field.fields:
        listed = event.listed
        left_out = [p for p, c in event.rows.items() if p not in listed and c >= _OFFERED_FROM]
        others = tuple((person_of(proposal, field),) for proposal in left_out[:_ALTERNATIVES])
        spans = (m.span for proposal in listed for m in proposal.anchor.mentions if m.sentence >= 0)
        return Guess(chance, is_sure, next(spans, None), others)
    odds = event.odds[field.name]
    offered = [value for value in odds.ranked if odds.chances.get(value, 0) >= _OFFERED_FROM]
    if field.kind.is_often_unstated:
        offered.append(None)
    elif field.name == event.analysis.codebook.anchor:
        offered += _other_towns(event, odds)
    rivals = [
        each for each in dict.fromkeys(offered) if not field.kind.same(each, values.get(field.name))
    ]
    return Guess(chance, is_sure, odds.span, tuple(rivals[:_ALTERNATIVES]))


def _other_towns(event: EventCluster, odds: Odds) -> list[Value | None]:
    analysis = event.analysis
    towns = sorted(
        (each for each in analysis.places if each.level == "city"),
        key=lambda each: -analysis.event_chances[each.sentence],
    )
    places: list[Place | None] = [analysis.home, *(each.place for each in towns)]
    return [place for place in places if place]


def _evidence(event: EventCluster) -> tuple[int, ...]:
    """The paragraphs that tell of it best, the best first."""
    analysis = event.analysis
    anchors = [proposal.anchor for proposal in event.listed if proposal in event.proposals]
    anchors = anchors or [event.proposals[0].anchor]
    dates = [odds.mentions.get(odds.best, ())[:1] for odds in event.odds.values()]
    stated = {mention.sentence for each in dates for mention in each}
    about = frozenset().union(*(anchor.sentences for anchor in anchors))
    telling = [
        n for n in about if n >= 0 and analysis.event_chances[n] > (0.2 if n in stated else 0.5)
    ]
    numbers = [
        anchors[0].key_sentence,
        *sorted(telling, key=lambda n: -analysis.event_chances[n] - (n in stated)),
    ]
    return tuple(dict.fromkeys(map(analysis.reading.paragraph_of, numbers)))[:_MOST_EVIDENCE]


def _has_any(findings: Findings) -> bool | None:
    reports = findings.analysis.reports
    return (
        None
        if reports is None or findings.analysis.is_fiction
        else not all(map(is_background, reports))
    )


def _counts_sure(found: Sequence[Findings], predictor: Predictor) -> list[bool]:
    """A sure count of zero hides an article, so it must be right far more often than others."""
    verdicts = [_is_count_right(each) if each.count else None for each in found]
    asked = [
        yes_or_no(each.analysis, _count_features(each), verdict)
        for each, verdict in zip(found, verdicts, strict=True)
    ]
    chances = predictor.predict_yes("count", IS_COUNT_RIGHT, asked)
    least = predictor.threshold("count", sure_from(_known(chances, verdicts)), _NEVER)
    outcomes = _known([each.score for each in found], list(map(_has_any, found)))
    none_below = predictor.threshold("none", _surely_none_below(outcomes), 0)
    return [
        chance >= least if each.count else each.score < none_below
        for each, chance in zip(found, chances, strict=True)
    ]


def _is_count_right(findings: Findings) -> bool | None:
    reports = findings.analysis.reports
    if reports is None or findings.analysis.is_fiction:
        return None
    return sum(not is_background(each) for each in reports) <= findings.count <= len(reports)


def _count_features(findings: Findings) -> Features:
    chances = [event.chance for event in findings.events]
    kept, left = prod(chances[: findings.count]), prod(1 - c for c in chances[findings.count :])
    return {
        "all": log_odds(kept * left),
        "kept": log_odds(kept),
        "left": log_odds(left),
        "article": log_odds(findings.score),
        "one": findings.count == 1,
    }


def _skippable_below(eventful: Iterable[float]) -> float | None:
    """From the scores of articles with an event; None if they are too few to tell."""
    scores = sorted(eventful)
    # A new article falls below the kth lowest of n with a chance of k in n + 1.
    rank = int(ALLOWED_SKIP_MISSES * (len(scores) + 1) * 0.8)
    return scores[rank - 1] if rank else None


def _surely_none_below(outcomes: Iterable[tuple[float, bool]]) -> float | None:
    """From scores and whether each had an event: the score under which hardly any had."""
    threshold, wrong = None, 0
    low = sorted(outcome for outcome in outcomes if outcome[0] <= _MOST_FOR_NONE)
    for count, (score, has_event) in enumerate(low, start=1):
        wrong += has_event
        if count >= _FEWEST_FOR_NONE and wrong <= (1 - _RIGHT_WHEN_NONE) * count:
            threshold = score
    return threshold
