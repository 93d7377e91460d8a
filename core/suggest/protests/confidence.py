"""How likely each suggested value, and the number of events, is to be right."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p

from nightdesk.core.records import Report, Value, Values
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.protests.drafts import Draft
from nightdesk.core.suggest.protests.findings import Findings
from nightdesk.core.suggest.protests.labels import (
    attendance_of,
    date_of,
    is_at,
    place_of,
    reports_in,
    reports_on,
    tags_of,
)


@dataclass(frozen=True)
class Claim:
    """That a draft's first option for a field is right."""

    draft: Draft
    field: str

    @property
    def value(self) -> Value | None:
        return self.draft.options[self.field][0].value


def _is_right(claim: Claim, reports: Sequence[Report]) -> bool | None:
    """Every value of an event that never was is wrong. Its blanks harm nobody."""
    occasion = claim.draft.occasion
    there = reports_in(occasion.town.place, reports)
    if len(there) <= claim.draft.rank:
        return None if claim.value is None else False
    given = {} if claim.value is None else {claim.field: claim.value}
    matching = reports_on(occasion.town.place, occasion.date, reports) or there[:1]
    return any(_agrees(claim.field, given, report.values) for report in matching)


def _agrees(field: str, given: Values, reported: Values) -> bool:
    if field == "place":
        venue = place_of(given).venue
        return venue is None or is_at(venue, reported)
    if field == "status":
        return given[field] == reported.get(field, "held")
    read = {"date": date_of, "size": attendance_of, "tags": tags_of}[field]
    return read(given) == read(reported)


def _is_count(count: int, reports: Sequence[Report]) -> bool:
    return count == len(reports)


IS_RIGHT = Head("right", _is_right, c=3.0)
IS_COUNT = Head("count", _is_count, c=3.0)


def claim_candidates(found: Findings, drafts: Sequence[Draft]) -> list[Candidate[Claim]]:
    candidates = []
    for draft in drafts:
        for field, (first, *others) in draft.options.items():
            event = 1 if first.value is None else draft.chance
            features = {
                "is": 1,
                "chance": log_odds(first.chance * event),
                "chance, given the event": first.chance,
                "runner-up": max((option.chance for option in others), default=0),
                "unopposed": bool(first.span) and not any(each.span for each in others),
                "main event": draft is drafts[0],
                "blank": first.value is None,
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
