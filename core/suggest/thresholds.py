"""Where `sure` and `skippable` begin, set on articles that the heads had not seen."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

RIGHT_WHEN_SURE = 0.9
ALLOWED_SKIP_MISSES = 0.017
_RIGHT_WHEN_NONE = 0.985
_FEWEST_FOR_NONE = 50
_MOST_FOR_NONE = 0.03
"""However seldom the others are wrong, an article with a higher score is worth a look."""
_LEAST_SURE = 0.7
"""However right the others are, a guess below this is worth a look."""


def sure_from(
    outcomes: Iterable[tuple[float, bool]], share: float = RIGHT_WHEN_SURE
) -> float | None:
    """The lowest confidence from which guesses were right this often, with one to spare.

    Guesses of equal confidence count together, since no threshold can part them.
    """
    threshold, right, count = None, 0, 0
    for confidence, tied in groupby(sorted(outcomes, reverse=True), key=itemgetter(0)):
        verdicts = [is_right for _, is_right in tied]
        right, count = right + sum(verdicts), count + len(verdicts)
        if confidence >= _LEAST_SURE and right - 1 >= share * count:
            threshold = confidence
    return threshold


def skippable_below(eventful: Iterable[float]) -> float | None:
    """From the scores of articles with an event; None if they are too few to tell."""
    scores = sorted(eventful)
    # A new article falls below the kth lowest of n with a chance of k in n + 1.
    rank = int(ALLOWED_SKIP_MISSES * (len(scores) + 1) * 0.8)
    return scores[rank - 1] if rank else None


def surely_none_below(outcomes: Iterable[tuple[float, bool]]) -> float | None:
    """From scores and whether each had an event: the score under which hardly any had."""
    threshold, wrong = None, 0
    low = sorted(outcome for outcome in outcomes if outcome[0] <= _MOST_FOR_NONE)
    for count, (score, has_event) in enumerate(low, start=1):
        wrong += has_event
        if count >= _FEWEST_FOR_NONE and wrong <= (1 - _RIGHT_WHEN_NONE) * count:
            threshold = score
    return threshold
