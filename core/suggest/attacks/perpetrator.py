"""Who did it: a head for each type of perpetrator, and one for nobody being mentioned."""

from collections.abc import Sequence

import numpy as np

from nightdesk.core.records import Report
from nightdesk.core.suggest.attacks.case import Case, evened, word_features
from nightdesk.core.suggest.attacks.picks import Pick, coded, pick_first
from nightdesk.core.suggest.attacks.words import ACTORS, HARMS
from nightdesk.core.suggest.judges import Candidate, Head, Judge, ranked

_TOLD_BY = {
    "state_security_forces": ("police", "army", "court", "state"),
    "other_state_actors": ("state", "court"),
    "other_actors_with_permissions": ("militia",),
    "other_actors_without_permissions": ("armed", "militia", "criminal"),
    "other_non_state_actors": ("company", "criminal"),
    "regional_organizations": (),
    "insufficient_information": ("unknown", "criminal"),
    None: (),
}


def pick_perpetrators(cases: Sequence[Case], judge: Judge) -> tuple[list[Pick], list[Pick]]:
    """Whether one is mentioned, and the type."""
    chances: list[dict[str | None, float]] = [{} for _ in cases]
    features = list(map(_features, cases))
    vectors = [np.r_[5 * evened(case.story.state("perpetrator")), 3 * case.topic] for case in cases]
    for kind in _TOLD_BY:
        head = Head(f"perpetrator {kind}", _did_it, c=0.1)
        candidates = [[Candidate(kind, *each)] for each in zip(features, vectors, strict=True)]
        for known, weighed in zip(chances, judge.weigh(head, candidates), strict=True):
            known |= weighed
    types = list(map(_pick_type, cases, chances))
    return list(map(_pick_mentioned, types, chances)), types


def _did_it(kind: str | None, reports: Sequence[Report]) -> bool:
    return coded(reports, "perpetrator_type") == kind


def _features(case: Case) -> dict[str, float]:
    return {
        **word_features(case.reading, ACTORS),
        **{name: 0.7 * count for name, count in word_features(case.reading, HARMS).items()},
        **{name: 1.5 * fit for name, fit in case.answers.items()},
    }


def _pick_type(case: Case, chances: dict[str | None, float]) -> Pick:
    """The likeliest type even where nobody is likelier: those chances are spread over seven."""
    kinds = ranked(chances)
    best = next(kind for kind in kinds if kind or chances[kind] > 0.5)
    share = chances[best] / sum(chances.values())
    return pick_first([best, *kinds], share, case.first(ACTORS, _TOLD_BY[best]))


def _pick_mentioned(kind: Pick, chances: dict[str | None, float]) -> Pick:
    mentioned = kind.value is not None
    chance = 1 - chances[None] if mentioned else chances[None]
    return Pick(mentioned, chance, kind.span, (not mentioned,))
