"""What was done: a head for each violation."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from math import prod

from nightdesk.core.records import Report
from nightdesk.core.suggest.attacks.case import Case, word_features
from nightdesk.core.suggest.attacks.picks import Pick, coded, listed, pick_first
from nightdesk.core.suggest.attacks.words import HARMS
from nightdesk.core.suggest.judges import Candidate, Head, Judge, ranked

_TOLD_BY = {
    "killing": ("killing", "execution", "death"),
    "torture": ("torture",),
    "enforced_disappearance": ("disappearance",),
    "arbitrary_detention": ("arrest", "prison", "trial"),
    "kidnapping": ("kidnapping",),
    "other": ("violence", "rape", "pressure", "exploitation"),
}
_LIKELY = 0.42


def pick_violations(cases: Sequence[Case], judge: Judge) -> list[Pick]:
    chances: list[dict[str, float]] = [{} for _ in cases]
    words = [word_features(case.reading, HARMS) for case in cases]
    for violation in _TOLD_BY:
        head = Head(f"violation {violation}", _was_done, c=0.4)
        candidates = [[each] for each in map(partial(_candidate, violation), cases, words)]
        for known, weighed in zip(chances, judge.weigh(head, candidates), strict=True):
            known |= weighed
    return list(map(_pick, cases, chances))


def _was_done(violation: str, reports: Sequence[Report]) -> bool | None:
    done = listed(coded(reports, "violations"))
    return violation in done if done else None


def _candidate(violation: str, case: Case, words: dict[str, float]) -> Candidate[str]:
    """A violation's own words are scaled up, so that few examples suffice to trust them."""
    own = _TOLD_BY[violation]
    features = {name: n * (1 if name.startswith(own) else 0.3) for name, n in words.items()}
    features |= {name: 0.7 * fit for name, fit in case.answers.items()}
    return Candidate(violation, features, 2 * case.topic)


def _pick(case: Case, chances: dict[str, float]) -> Pick:
    gravest = ranked(chances)[0]
    chosen = tuple(each for each in chances if each == gravest or chances[each] > _LIKELY)
    sets = {
        done: prod(chance if each in done else 1 - chance for each, chance in chances.items())
        for size in range(1, len(chances) + 1)
        for done in combinations(chances, size)
    }
    return pick_first([chosen, *ranked(sets)], sets[chosen], case.first(HARMS, _TOLD_BY[gravest]))
