"""The last step: which values are sure, and the suggestion that the coder sees."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.kinds.base import Kind
from nightdesk.core.codebook.kinds.tags import TagsKind
from nightdesk.core.records import Guess, Report, SuggestedReport, Suggestion, Value, Values
from nightdesk.core.suggest.judges import Judge
from nightdesk.core.suggest.protests.confidence import (
    IS_COUNT,
    IS_RIGHT,
    Claim,
    claim_candidates,
    count_candidates,
)
from nightdesk.core.suggest.protests.drafts import Draft, Option, drafts_of
from nightdesk.core.suggest.protests.findings import Findings
from nightdesk.core.suggest.protests.precedents import Votes
from nightdesk.core.suggest.thresholds import RIGHT_WHEN_SURE, skippable_below, sure_from

Thresholds = Mapping[str, float]
"""The confidence from which each field, its blank and the count are sure; the score for triage."""

_COUNT, _SKIP = "count", "skippable"
_NEVER = 2.0
_AIM = RIGHT_WHEN_SURE + 0.02
"""A night of other stories can fall short of what held-out articles promised."""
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
    found: Sequence[Findings], tags: Sequence[Votes], kind: TagsKind, judge: Judge
) -> list[Verdict]:
    drafts = [drafts_of(*each, kind) for each in zip(found, tags, strict=True)]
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
        outcomes[_COUNT].append((verdict.count_confidence, count == len(reports)))
        eventful += [verdict.found.score] if reports else []
        for claim, confidence in verdict.claims.items():
            is_right = IS_RIGHT.truth(claim, reports)
            if is_right is not None and claim.draft in verdict.drafts[:count]:
                outcomes[_threshold_name(claim)].append((confidence, is_right))
    thresholds = {name: sure_from(each, _AIM) for name, each in outcomes.items()}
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
        count_sure=verdict.count_confidence >= thresholds.get(_COUNT, _NEVER),
        skippable=not count and found.score < thresholds.get(_SKIP, 0),
        spare=reports[count:],
    )


def _report(
    draft: Draft, verdict: Verdict, codebook: Codebook, thresholds: Thresholds
) -> SuggestedReport:
    values: Values = {}
    guesses = {}
    for field in codebook.fields:
        if options := draft.options.get(field.name):
            value, *alternatives = _distinct(options, field.kind)
            if value is not None:
                values[field.name] = value
            claim = Claim(draft, field.name)
            confidence = verdict.claims[claim]
            is_sure = confidence >= thresholds.get(_threshold_name(claim), _NEVER)
            guesses[field.name] = Guess(
                confidence,
                is_sure and not _needs_a_look(claim, verdict),
                options[0].span,
                tuple(alternatives[:_MOST_ALTERNATIVES]),
            )
    return SuggestedReport(values, guesses, draft.evidence)


def _distinct(options: Sequence[Option], kind: Kind) -> list[Value | None]:
    """The first, and the others that are worth offering, as the form would hold them."""
    offered = [options[0], *(each for each in options[1:] if each.chance >= _WORTH_OFFERING)]
    values = (each.value and kind.settled(each.value, None) for each in offered)
    return list(dict.fromkeys(values))


def _threshold_name(claim: Claim) -> str:
    return f"no {claim.field}" if claim.value is None else claim.field


def _needs_a_look(claim: Claim, verdict: Verdict) -> bool:
    """Cases that the training articles lack, so that no confidence was learnt for them."""
    if claim.field == "date":
        return verdict.found.story.reading.article.published is None
    return claim.value == "cancelled" or (claim.value is None and claim.field != "size")
