"""How likely each suggested value, and the number of events, is to be right."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p

from nightdesk.core.records import Report, Values
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.protests.drafts import Draft
from nightdesk.core.suggest.protests.findings import Findings
from nightdesk.core.suggest.protests.labels import (
    attendance_of,
    date_of,
    reports_in,
    reports_on,
    tags_of,
)

COUNT = "count"


@dataclass(frozen=True)
class Claim:
    """That a draft's first option for a field is right."""

    draft: Draft
    field: str


def _is_right(claim: Claim, reports: Sequence[Report]) -> bool | None:
    """The place answers for the event as a whole; the other fields take the event for granted."""
    occasion = claim.draft.occasion
    there = reports_in(occasion.town.place, reports)
    if claim.field == "place":
        return bool(there)
    if not there:
        return None
    value = claim.draft.options[claim.field][0].value
    given = _gist({} if value is None else {claim.field: value}, claim.field)
    matching = reports_on(occasion.town.place, occasion.date, reports) or there[:1]
    return any(_gist(report.values, claim.field) == given for report in matching)


def _gist(values: Values, field: str) -> object:
    readers = {"date": date_of, "size": attendance_of, "tags": tags_of}
    return readers[field](values) if field in readers else values.get(field, "held")


def _is_count(count: int, reports: Sequence[Report]) -> bool:
    return count == len(reports)


IS_RIGHT = Head("right", _is_right, c=3.0)
IS_COUNT = Head(COUNT, _is_count, c=3.0)


def claim_candidates(found: Findings, drafts: Sequence[Draft]) -> list[Candidate[Claim]]:
    candidates = []
    for draft in drafts:
        for field, (first, *others) in draft.options.items():
            chance = found.towns[draft.occasion.town] if field == "place" else first.chance
            features = {
                "is": 1,
                "chance": log_odds(chance),
                "runner-up": max((option.chance for option in others), default=0),
                "blank": first.value is None,
                "event": log_odds(draft.chance),
                "article": log_odds(found.score),
                "events": log1p(found.lineup.count),
            }
            named = {f"{field} {name}": value for name, value in features.items()}
            candidates.append(Candidate(Claim(draft, field), named))
    return candidates


def count_candidates(found: Findings) -> list[Candidate[int]]:
    count, chances = found.lineup.count, list(found.lineup.chances.values())
    if not count:
        return [Candidate(0, {"none": 1, "score if none": log_odds(found.score)})]
    features = {
        "score": log_odds(found.score),
        "events": log1p(count),
        "weakest": log_odds(chances[count - 1]),
        "left out": sum(chances[count:]),
        "towns left out": log1p(max(0, sum(found.towns.values()) - sum(chances[:count]))),
        "counter-protest": any("counter" in wording for wording in found.story.wording),
    }
    return [Candidate(count, features)]
