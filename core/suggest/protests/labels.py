"""What a review's reports say, in the terms in which candidates are compared with them."""

from collections.abc import Sequence

from nightdesk.core.codebook.names import fold
from nightdesk.core.codebook.places import comparable
from nightdesk.core.records import PartialDate, Place, Report, Size, Values


def place_of(values: Values) -> Place:
    place = values.get("place")
    return place if isinstance(place, Place) else Place()


def date_of(values: Values) -> PartialDate | None:
    date = values.get("date")
    return date if isinstance(date, PartialDate) else None


def attendance_of(values: Values) -> int | None:
    size = values.get("size")
    return size.number if isinstance(size, Size) else None


def tags_of(values: Values) -> frozenset[str]:
    tags = values.get("tags")
    return frozenset(map(str, tags)) if isinstance(tags, tuple) else frozenset()


def same_town(a: Place, b: Place) -> bool:
    """By name alone: one article hardly ever has protests in two towns of one name."""
    return comparable(a)[2] == comparable(b)[2]


def reports_in(town: Place, reports: Sequence[Report]) -> list[Report]:
    return [report for report in reports if same_town(town, place_of(report.values))]


def reports_on(town: Place, date: PartialDate | None, reports: Sequence[Report]) -> list[Report]:
    """The town's reports of that date, or else its only one."""
    there = reports_in(town, reports)
    then = [report for report in there if date_of(report.values) == date]
    return then or (there if len(there) == 1 else [])


def is_at(venue: str, values: Values) -> bool:
    """Coders word a venue freely: "City Hall", "the steps of City Hall"."""
    ours, theirs = fold(venue), fold(place_of(values).venue or "")
    return bool(theirs) and (ours in theirs or theirs in ours)
