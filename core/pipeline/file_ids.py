"""Decides what the `event_id`s in a file stand for.

A UUID means the same everywhere. Any other id means one thing within its file, but two files may
each number from 1. So where it is taken already, it joins what is stored only if the two agree,
as the parts of one history do. Otherwise it is stored as `1:2`, then `1:3`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count, product
from typing import NamedTuple

from msgspec.structs import astuple, replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.codebook.names import name_likeness
from nightdesk.core.codebook.places import comparable
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.event_values import date_in, people_in, place_in
from nightdesk.core.dataset.events import get_event, sources_of
from nightdesk.core.dataset.renames import Renames, tag_fields
from nightdesk.core.formats.entries import Entry
from nightdesk.core.records import PartialDate, Place, Values
from nightdesk.core.store.events import number_of

_UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_LONGEST_STEM = 90
_REPORTS_COMPARED = 10
_DAYS_APART = 2
"""Two reports of one event may be that far apart, as when one takes the day of publication."""
_DAYS_POSTPONED = 60
_SAME_NAME_FROM = 0.7


class _Id(NamedTuple):
    codebook: str
    given: str


class FileIds:
    """For one file. An entry with an id that is taken must wait until `settle` has seen all."""

    def __init__(self, dataset: Dataset) -> None:
        self.kept_apart = 0
        """How many ids stood for something else here."""
        self._dataset = dataset
        self._stored_as: dict[_Id, str] = {}
        self._claimed: set[str] = set()

    def claim(self, entry: Entry) -> bool:
        """Take the entry's ids that are free, and say whether all of them now are the file's."""
        ids = [each for each, _ in _events_in(entry)]
        for each in ids:
            if each.given not in self._claimed and not number_of(self._dataset.store, each.given):
                self._take(each, each.given)
        return all(each in self._stored_as for each in ids)

    def settle(self, entries: Sequence[Entry]) -> None:
        reports: defaultdict[_Id, list[Values]] = defaultdict(list)
        for entry in entries:
            for each, values in _events_in(entry):
                if each not in self._stored_as:
                    reports[each].append(values)
        for each, own in reports.items():
            exists = partial(number_of, self._dataset.store)
            self._choose(each, exists, partial(self._event_likeness, each.codebook, own))

    def applied(self, entry: Entry) -> Entry:
        """The entry under the ids that it is stored with."""
        ids = {each: self._stored_as[each] for each, _ in _events_in(entry)}
        if all(each.given == stored for each, stored in ids.items()):
            return entry
        reviews, rulings = [], {}
        for review in entry.reviews:
            reports = []
            for report in review.reports:
                given = report.event_id or ""
                event_id = ids.get(_Id(review.codebook, given), given)
                reports.append(replace(report, event_id=event_id or None))
                if given in entry.rulings:
                    rulings[event_id] = entry.rulings[given]
            reviews.append(replace(review, reports=tuple(reports)))
        return replace(entry, reviews=tuple(reviews), rulings=rulings)

    def _choose(
        self, each: _Id, exists: Callable[[str], object], likeness: Callable[[str], int]
    ) -> None:
        """The likest of those that have had this id, or else the first name that is free."""
        best, chosen = 0, None
        for number in count(1):
            name = each.given if number == 1 else f"{each.given[:_LONGEST_STEM]}:{number}"
            if name in self._claimed:
                continue
            if not exists(name):
                break
            if (score := likeness(name)) > best:
                best, chosen = score, name
        self.kept_apart += chosen is None
        self._take(each, chosen or name)

    def _take(self, each: _Id, name: str) -> None:
        self._stored_as[each] = name
        self._claimed.add(name)

    def _event_likeness(self, name: str, reports: list[Values], event_id: str) -> int:
        """Above 0 if no two reports differ, or if any two agree in two ways and differ in none."""
        event = get_event(self._dataset, event_id)
        if event.codebook != name:
            return 0
        codebook, renames = self._dataset.codebook(name), Renames.load(self._dataset.store)
        sources = sources_of(self._dataset, event)[:_REPORTS_COMPARED]
        stored = [event.values, *(source.report.values for source in sources)]
        given = [renames.apply(codebook, values) for values in reports[:_REPORTS_COMPARED]]
        verdicts = [_compared(codebook, a, b) for a, b in product(stored, given)]
        agreeing = [each.count(True) for each in verdicts if False not in each]
        is_one = len(agreeing) == len(verdicts) or max(agreeing, default=0) >= 2
        return 1 + max(agreeing) if is_one else 0


def _events_in(entry: Entry) -> Iterator[tuple[_Id, Values]]:
    for review in entry.reviews:
        for report in review.reports:
            if report.event_id and not _UUID.fullmatch(report.event_id):
                yield _Id(review.codebook, report.event_id), report.values


def _compared(codebook: Codebook, a: Values, b: Values) -> list[bool | None]:
    """Whether the date, the place, the cause and the victims agree; None where one is silent."""
    dates, places = (
        (date_in(codebook, a), date_in(codebook, b)),
        (place_in(codebook, a), place_in(codebook, b)),
    )
    is_plan = {codebook.status(a), codebook.status(b)} != {"held"}
    when = _dates_agree(*dates, _DAYS_POSTPONED if is_plan else _DAYS_APART)
    tags = [_tags(codebook, values) for values in (a, b)]
    names = [
        [str(row.values["name"]) for row in people_in(v) if "name" in row.values] for v in (a, b)
    ]
    who = _share_a_name(*names) if all(names) else None
    if who is False and dates[0] and dates[0].day and dates[0] == dates[1]:
        who = None  # Each article may name other victims of one attack.
    return [when, _places_agree(*places), bool(tags[0] & tags[1]) if all(tags) else None, who]


def _dates_agree(a: PartialDate | None, b: PartialDate | None, days: int) -> bool | None:
    if a is None or b is None:
        return None
    if (first := as_date(a)) and (second := as_date(b)):
        return abs((first - second).days) <= days
    return _parts_agree(astuple(a), astuple(b))


def _places_agree(a: Place | None, b: Place | None) -> bool | None:
    if a is None or b is None:
        return None
    if a.city and b.city and "US" not in (a.country, b.country):  # Regions have many names.
        a = replace(a, region=None)
    return _parts_agree(comparable(a)[:3], comparable(b)[:3])


def _parts_agree(a: Iterable[object], b: Iterable[object]) -> bool | None:
    stated = [x == y for x, y in zip(a, b, strict=True) if x is not None and y is not None]
    return all(stated) if stated else None


def _tags(codebook: Codebook, values: Values) -> set[object]:
    lists = (values.get(name) for name in tag_fields(codebook))
    return {tag for tags in lists if isinstance(tags, tuple) for tag in tags}


def _share_a_name(a: Sequence[str], b: Sequence[str]) -> bool:
    pairs = product(a[:_REPORTS_COMPARED], b[:_REPORTS_COMPARED])
    return not set(a).isdisjoint(b) or any(name_likeness(*p) >= _SAME_NAME_FROM for p in pairs)
