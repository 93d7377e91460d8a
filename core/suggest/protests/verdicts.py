"""The last step: which values are sure, and the suggestion that the coder sees."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Guess, Report, SuggestedReport, Suggestion, Value, Values
from nightdesk.core.suggest.judges import Judge
from nightdesk.core.suggest.protests.confidence import (
    COUNT,
    IS_COUNT,
    IS_RIGHT,
    Claim,
    claim_candidates,
    count_candidates,
)
from nightdesk.core.suggest.protests.drafts import Draft, drafts_of
from nightdesk.core.suggest.protests.findings import Findings
from nightdesk.core.suggest.protests.headlines import TagSet
from nightdesk.core.suggest.thresholds import skippable_below, sure_from

Thresholds = Mapping[str, float]
"""By field, the confidence from which it is sure. Also those of the count and of title triage."""

_SKIP = "skippable"
_MOST_ALTERNATIVES = 4
_WORTH_OFFERING = 0.02
_REVIEWS_TO_RESET = 200
"""Fewer than these say less about a threshold than the articles behind the earlier one."""


@dataclass(frozen=True, eq=False)
class Verdict:
    found: Findings
    drafts: list[Draft]
    claims: dict[Claim, float]
    count_confidence: float


def verdicts_on(
    found: Sequence[Findings], tags: Sequence[Mapping[TagSet, float]], judge: Judge
) -> list[Verdict]:
    drafts = list(map(drafts_of, found, tags))
    claims = judge.weigh(IS_RIGHT, list(map(claim_candidates, found, drafts)))
    counts = judge.weigh(IS_COUNT, list(map(count_candidates, found)))
    return list(map(Verdict, found, drafts, claims, (max(each.values()) for each in counts)))


def thresholds_for(
    verdicts: Sequence[Verdict], reviews: Sequence[Sequence[Report]], earlier: Thresholds
) -> Thresholds:
    if earlier and len(reviews) < _REVIEWS_TO_RESET:
        return earlier
    outcomes, eventful = defaultdict(list), []
    for verdict, reports in zip(verdicts, reviews, strict=True):
        count = verdict.found.lineup.count
        outcomes[COUNT].append((verdict.count_confidence, count == len(reports)))
        eventful += [verdict.found.score] if reports else []
        for claim, confidence in verdict.claims.items():
            is_right = IS_RIGHT.truth(claim, reports)
            if is_right is not None and claim.draft in verdict.drafts[:count]:
                outcomes[claim.field].append((confidence, is_right))
    thresholds = {name: sure_from(each) for name, each in outcomes.items()}
    thresholds[_SKIP] = skippable_below(eventful) or earlier.get(_SKIP)
    return {name: value for name, value in thresholds.items() if value is not None}


def suggestion_of(verdict: Verdict, codebook: Codebook, thresholds: Thresholds) -> Suggestion:
    found, count = verdict.found, verdict.found.lineup.count
    reports = tuple(_report(draft, verdict, codebook, thresholds) for draft in verdict.drafts)
    return Suggestion(
        codebook.name,
        model="",
        score=found.score,
        reports=reports[:count],
        count_sure=verdict.count_confidence >= thresholds.get(COUNT, 2),
        skippable=not count and found.score < thresholds.get(_SKIP, 0),
        spare=reports[count:],
    )


def _report(
    draft: Draft, verdict: Verdict, codebook: Codebook, thresholds: Thresholds
) -> SuggestedReport:
    values: Values = {}
    guesses = {}
    for field in codebook.fields:
        kind = field.kind
        if field.name not in draft.options:
            continue
        first, *others = draft.options[field.name]
        if first.value is not None and not kind.fits(first.value):
            continue
        distinct: list[Value | None] = []
        for option in (first, *(each for each in others if each.chance >= _WORTH_OFFERING)):
            value = None if option.value is None else kind.settled(option.value, None)
            if not any(kind.same(value, earlier) for earlier in distinct):
                distinct.append(value)
        if distinct[0] is not None:
            values[field.name] = distinct[0]
        confidence = verdict.claims[Claim(draft, field.name)]
        is_sure = confidence >= thresholds.get(field.name, 2) and not _needs_a_look(
            field.name, first.value, verdict
        )
        alternatives = tuple(distinct[1 : 1 + _MOST_ALTERNATIVES])
        guesses[field.name] = Guess(confidence, is_sure, first.span, alternatives)
    return SuggestedReport(values, guesses, draft.evidence)


def _needs_a_look(field: str, value: Value | None, verdict: Verdict) -> bool:
    """Cases that the training articles lack, so that no confidence was learnt for them."""
    if field == "date":
        return verdict.found.story.reading.article.published is None
    return value == "cancelled"
