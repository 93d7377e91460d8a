"""Points for two sets of values being one event. benchmarks/matching.py scores them."""

from functools import lru_cache

from msgspec.structs import astuple

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.codebook.names import name_likeness
from nightdesk.core.dataset.event_values import date_in, people_in, place_in
from nightdesk.core.dataset.spellings import is_any_name_within, share_a_name
from nightdesk.core.places.locations import comparable, distance_km
from nightdesk.core.records import PartialDate, Place, Size, Values

LIKELY = 6.75
"""Points from which the desk stops to ask. The same day and town make 6, which is not enough."""
DAYS_SEARCHED = 7


class Traits:
    """What the points go by, read from the values once however many they are compared with."""

    def __init__(self, codebook: Codebook, values: Values) -> None:
        self.date, self.place = date_in(codebook, values), place_in(codebook, values)
        self.names = [row.name for row in people_in(values) if row.name]
        sizes = (values.get(field.name) for field in codebook.fields if field.kind.name == "size")
        self._sizes = [size.number if isinstance(size, Size) else None for size in sizes]
        self._lists = [
            (field.kind, frozenset(field.kind.terms(values.get(field.name, ()))))
            for field in codebook.fields
            if field.kind.name in ("tags", "choices")
        ]

    def likeness(self, other: "Traits") -> float:
        points = (
            _date_points(self.date, other.date)
            + _place_points(self.place, other.place)
            + _name_points(self.names, other.names)
            + sum(map(_size_points, self._sizes, other._sizes))
        )
        for (kind, a), (_, b) in zip(self._lists, other._lists, strict=True):
            if a and b:
                points += (
                    _tag_points(kind, a, b) if isinstance(kind, TagsKind) else 1 if a & b else -1
                )
        return points

    def contradicts(self, other: "Traits") -> bool:
        """Whether the two give another day, another place, other people or opposite sides."""
        dates = (astuple(each.date or PartialDate()) for each in (self, other))
        return (
            any(a and b and a != b for a, b in zip(*dates, strict=True))
            or _place_points(self.place, other.place) < 0
            or _name_points(self.names, other.names) < 0
            or any(
                isinstance(kind, TagsKind) and kind.opposed(a, b)
                for (kind, ours), (_, theirs) in zip(self._lists, other._lists, strict=True)
                for a in ours
                for b in theirs
            )
        )


def likeness(codebook: Codebook, ours: Values, theirs: Values) -> float:
    return Traits(codebook, ours).likeness(Traits(codebook, theirs))


@lru_cache(maxsize=1024)
def _date_points(ours: PartialDate | None, theirs: PartialDate | None) -> float:
    """A day's slip is common, so it costs less than any other difference but a missing venue."""
    if not (ours and theirs):
        return 0
    first, second = as_date(ours), as_date(theirs)
    if first and second:
        apart = abs((first - second).days)
        return {0: 3, 1: 2.5, 2: 0}.get(apart, -2 if apart <= DAYS_SEARCHED else -4)
    stated = [(a, b) for a, b in ((ours.year, theirs.year), (ours.month, theirs.month)) if a and b]
    return 0.5 * len(stated) if all(a == b for a, b in stated) else -4


def _place_points(ours: Place | None, theirs: Place | None) -> float:
    if not (ours and theirs):
        return 0
    (country, region, city, venue), other = comparable(ours), comparable(theirs)
    if country and other[0] and country != other[0]:
        return -3
    is_elsewhere = bool(region and other[1] and region != other[1])
    if not (city and other[2]):
        return -1 if is_elsewhere else 1
    apart = distance_km(ours, theirs)
    if apart is None and (city != other[2] or (is_elsewhere and country == "US")):
        return -3
    if apart is not None and apart > (50 if city == other[2] else 0.5):
        return max(-3, 0.5 - apart / 10)
    if venue and other[3]:
        # Two venues in one town are two rallies, unless all else agrees.
        return 4 if _same_venue(venue, other[3]) else -0.5
    return 2.75 if venue or other[3] else 3


def _same_venue(ours: str, theirs: str) -> bool:
    """`capitol` is `state capitol`."""
    return (
        f" {ours} " in f" {theirs} "
        or f" {theirs} " in f" {ours} "
        or (name_likeness(ours, theirs) > 0.8)
    )


@lru_cache(maxsize=4096)
def _tag_points(kind: TagsKind, ours: frozenset[str], theirs: frozenset[str]) -> float:
    """A counter-protest shares the day, the town and the category, so those prove little."""
    if ours == theirs:
        return 3
    only_ours, only_theirs = ours - theirs, theirs - ours
    if any(kind.opposed(a, b) for a in only_ours for b in only_theirs):
        return -4
    shared = set(map(kind.kind_of, ours & theirs))
    if max(len(only_ours), len(only_theirs)) == 1:
        return 2.25 if shared - {"category"} else 0.5 if shared else -1
    if "position" in shared:
        return 1.25
    return -1 if shared else -2


def _size_points(ours: int | None, theirs: int | None) -> float:
    """Estimates of one crowd differ, but seldom by much more than double."""
    if ours is None or theirs is None:
        return 0 if ours == theirs else -0.75
    if ours == theirs:
        return 2
    return -0.25 if max(ours, theirs) <= 2.5 * min(ours, theirs) else -1.5


def _name_points(ours: list[str], theirs: list[str]) -> float:
    if not (ours and theirs):
        return 0
    if share_a_name(ours, theirs):
        return 6
    # A surname alone proves little, but is enough to ask on the same day in the same town.
    return 2 if is_any_name_within(ours, theirs) or is_any_name_within(theirs, ours) else -2
