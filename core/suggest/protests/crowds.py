"""Which figure is the attendance of which event."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import log1p

from nightdesk.core.codebook.sizes import specificity
from nightdesk.core.records import Report
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.mentions.sizes import SizeMention
from nightdesk.core.suggest.protests.days import Occasion
from nightdesk.core.suggest.protests.events import Lineup
from nightdesk.core.suggest.protests.figures import Figure
from nightdesk.core.suggest.protests.labels import attendance_of, date_of, reports_on
from nightdesk.core.suggest.protests.story import Story
from nightdesk.core.suggest.protests.ties import pull, ties

_MOST_FIGURES = 12


@dataclass(frozen=True, eq=False)
class Crowd:
    occasion: Occasion
    mention: SizeMention
    is_towns_first: bool


def _is_attendance(crowd: Crowd, reports: Sequence[Report]) -> bool | None:
    numbers = [
        attendance_of(report.values)
        for report in reports_on(crowd.occasion.town.place, crowd.occasion.date, reports)
        if crowd.is_towns_first or date_of(report.values) == crowd.occasion.date
    ]
    return crowd.mention.size.number in numbers if numbers else None


IS_ATTENDANCE = Head("size", _is_attendance, c=0.5)


def crowd_candidates(
    story: Story, figures: dict[Figure, float], lineup: Lineup
) -> list[Candidate[Crowd]]:
    best = nlargest(_MOST_FIGURES, figures, key=figures.__getitem__)
    chances = {figure.mention: figures[figure] for figure in best}
    shares = {mention: _shares(story, lineup, mention.sentence) for mention in chances}
    candidates = []
    for occasion in lineup.chances:
        claims = {mention: chances[mention] * shares[mention][occasion] for mention in chances}
        for mention, features in _rivalry(claims):
            features |= ties(story, occasion, lineup, mention.sentence) | {
                "figure": log_odds(chances[mention]),
                "share": 2 * shares[mention][occasion],
                "several towns": any(each.town is not occasion.town for each in lineup.suggested),
            }
            crowd = Crowd(occasion, mention, lineup.rank(occasion) == 0)
            candidates.append(Candidate(crowd, features))
    return candidates


def _shares(story: Story, lineup: Lineup, sentence: int) -> dict[Occasion, float]:
    """How a sentence divides between the occasions. A spare one has little claim on it."""
    pulls = {
        occasion: pull(ties(story, occasion, lineup, sentence)) * (1 if n < lineup.count else 0.1)
        for n, occasion in enumerate(lineup.chances)
    }
    total = 0.1 + sum(pulls.values())
    return {occasion: each / total for occasion, each in pulls.items()}


def _rivalry(claims: dict[SizeMention, float]) -> Iterator[tuple[SizeMention, dict[str, float]]]:
    """Each number's best mention, and how it stands among the event's other numbers."""
    by_number = defaultdict(list)
    for mention in sorted(claims, key=lambda mention: -claims[mention]):
        by_number[mention.size.number].append(mention)
    strongest = max(claims.values(), default=0)
    plausible = [mention.size for mention in claims if claims[mention] > max(0.1, strongest / 2.5)]
    # Count Love's rule: the most specific, and of those the lowest.
    by_rule = min(plausible, key=lambda size: (-specificity(size), size.number), default=None)
    for number, (mention, *repeats) in by_number.items():
        features = {
            "claim": log_odds(claims[mention]),
            "claim, behind": 2 * (claims[mention] - strongest),
            "claim's share": 2 * claims[mention] / (0.1 + sum(claims.values())),
            "repeated": log1p(len(repeats)),
            "exact": specificity(mention.size) / 3,
            "by rule": by_rule is not None and by_rule.number == number,
            "rivals": log1p(len({size.number for size in plausible} - {number})),
        }
        yield mention, features
