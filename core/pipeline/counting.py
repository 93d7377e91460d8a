"""Counts the events that a query finds, by any of their fields, under the name guard."""

import gc
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, compress, product, repeat
from math import prod
from operator import add, is_
from typing import Any

from nightdesk.core.codebook import Codebook, Field, Label, Part
from nightdesk.core.codebook.kinds.people import headcount
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.facets import Facet, Labelled
from nightdesk.core.dataset.selection import Selected, Selector
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.export.counts import NOT_GIVEN, Count, write_count
from nightdesk.core.pipeline.export.redaction import Redaction
from nightdesk.core.pipeline.export.selection import caption_of
from nightdesk.core.records import Event, Person, Values
from nightdesk.core.store import search
from nightdesk.core.store.exports import CoveredEvent
from nightdesk.core.text import counted

__all__ = ["Count", "Counting", "count", "write_count"]

MOST_GROUPS = 4
_PEOPLE = "victims"
_NO_NAMES = "A count never holds names, nor any private field. Count by something else."


@dataclass
class _Entries:
    """An entry for each event in each group that it counts in. They are kept as columns, which
    Python's own functions run through several times faster than a loop would."""

    labels: list[list[Any]]
    """By group."""
    sizes: list[int | None]
    """0 for an event of a kind that has none, so that it is not taken for unsized."""
    people: list[int | None]
    totals: Counter[str]


def count(
    dataset: Dataset, query: str = "", by: str | Sequence[str] = (), *, exact: bool = False
) -> Count:
    """Group the events that `query` finds by `by`, such as `"month"` or `["region", "tag"]`.

    It holds what an export without names would. `exact` counts attacks by day and town too.
    """
    return Counting(dataset).count(query, by, exact=exact)


class Counting:
    """For many counts in a row. Make a new one to take in what has changed since."""

    def __init__(self, dataset: Dataset, selector: Selector | None = None) -> None:
        self._dataset, self._store = dataset, dataset.store
        self._selector = selector or Selector(dataset)
        self._facets = self._selector.facets
        self._redaction = cache(partial(Redaction, dataset))

    def count(
        self,
        query: str,
        by: str | Sequence[str] = (),
        *,
        exact: bool = False,
        hidden: Collection[int] = (),
    ) -> Count:
        """`hidden` are events to leave out, such as those of a blind coding."""
        with self._store.read(), _without_collecting():
            selected = self._selector.select(query, hidden).checked(words_too=False)
            given = by.split(",") if isinstance(by, str) else by
            names = [*selected.query.groups, *(name.strip().lower() for name in given)]
            groups = {name: self._named(name) for name in names if name}
            if len(groups) > MOST_GROUPS:
                raise NightdeskError(f"A count takes up to {MOST_GROUPS} groups.")
            return self._count(selected, groups | self._telling_apart(selected, groups), exact)

    def _named(self, name: str) -> dict[str, Facet]:
        if name in ("victim", "person") or any(
            facet.is_private for facet in self._facets.named(name).values()
        ):
            raise NightdeskError(_NO_NAMES)
        return self._facets.named(name)

    def _telling_apart(
        self, selected: Selected, groups: dict[str, dict[str, Facet]]
    ) -> dict[str, dict[str, Facet]]:
        """The groups to add, so that two countries' regions of one name do not share a row."""
        added = {}
        for facets in groups.values():
            within = next(iter(facets.values())).part.within
            if within is None or within in groups:
                continue
            # The index of the events' own places answers far sooner than their labels would.
            if within == "country" and not search.has_region_in_two_countries(self._store):
                continue
            wider, pairs = self._facets.named(within), set[tuple[Label, Label | None]]()
            for book in facets.keys() & selected.by_codebook.keys():
                numbers = selected.by_codebook[book]
                own = self._facets.labelled(facets[book], numbers)
                area_of = dict(zip(*self._facets.labelled(wider[book], numbers), strict=True))
                pairs |= set(zip(own.labels, map(area_of.get, own.numbers), strict=True))
            placed = [label for label, area in pairs if area is not None]
            if len(set(placed)) < len(placed):
                added[within] = wider
        return added

    def _count(self, selected: Selected, groups: dict[str, dict[str, Facet]], exact: bool) -> Count:
        books, found = self._dataset.all_codebooks, selected.by_codebook
        able = [book for name, book in books.items() if all(name in f for f in groups.values())]
        if not able:
            raise NightdeskError(f"No codebook has both {' and '.join(groups)}.")
        counting = [book for book in able if book.name in found]
        parts = tuple(facets[able[0].name].part for facets in groups.values())
        entries = _Entries([[] for _ in groups], [], [], Counter())
        # A note leaves with the chart, and a word that no event has may be an erased name.
        notes = ["A word of the query is in no event."] if selected.unmatched else []
        for book in counting:
            facets = [each[book.name] for each in groups.values()]
            if book.people_field and not exact and any(each.part.pinpoints for each in facets):
                too_close = f"{book.name.capitalize()} are given by month and region"
                if len(counting) == 1:
                    raise NightdeskError(f"{too_close}. Give --exact, or D at the desk.")
                notes.append(f"{too_close}, so here they are under “{NOT_GIVEN}”.")
            guard = _Guard(self._dataset, book, partial(self._redaction, exact=exact))
            self._add(book, selected, facets, guard, entries)
        figures = tuple(dict.fromkeys(chain(*map(_figures, counting or able))))
        nouns = " and ".join(book.name for book in counting) or "events"
        notes += self._notes(selected, counting, groups, parts)
        return Count(
            tuple(f"{name}_per_event" if name in figures else name for name in groups),
            figures,
            _rows(entries, figures, parts),
            nouns.capitalize() + (f" by {' and '.join(groups)}" if groups else ""),
            caption_of(selected, partial(self._redaction, exact=exact), exact=exact),
            tuple(notes),
            tuple(entries.totals[figure] for figure in figures),
            parts,
            exact,
        )

    def _add(
        self,
        book: Codebook,
        selected: Selected,
        facets: list[Facet],
        guard: "_Guard",
        entries: _Entries,
    ) -> None:
        numbers = selected.by_codebook[book.name]
        columns = [
            Labelled([], [])
            if each.of_people
            else guard.labelled(each, self._facets.labelled(each, numbers))
            for each in facets
        ]
        entries.totals["events"] += len(numbers)
        if book.people_field and (selected.of_people or any(each.of_people for each in facets)):
            listed, labels = self._person_by_person(book, selected, facets, columns, guard, entries)
        else:
            listed, labels = _joined(numbers, facets, columns)
            heads = self._figure(book, book.people_field, numbers)
            entries.people += heads.of_each(listed) if heads.labels else [0] * len(listed)
            entries.totals[_PEOPLE] += sum(heads.labels)
        for column, more in zip(entries.labels, labels, strict=True):
            column += more
        size_field = book.size_field
        sizes = self._figure(book, size_field, numbers)
        entries.sizes += sizes.of_each(listed) if size_field else [0] * len(listed)
        entries.totals["attendees"] += sum(sizes.labels)
        entries.totals["unsized"] += len(numbers) - len(sizes.labels) if size_field else 0

    def _figure(self, book: Codebook, field: Field | None, numbers: list[int]) -> Labelled:
        """The number that a field comes to in each event."""
        if field is None:
            return Labelled([], [])
        return self._facets.labelled(self._facets.named(field.name)[book.name], numbers)

    def _person_by_person(
        self,
        book: Codebook,
        selected: Selected,
        facets: list[Facet],
        columns: list[Labelled],
        guard: "_Guard",
        entries: _Entries,
    ) -> tuple[list[int], list[Iterable[Any]]]:
        """As `_joined`, where the people of one event may fall into different groups, or none."""
        listed, keys = list[int](), list[tuple[Label | None, ...]]()
        by_event = list(map(_by_event, columns))
        for number, rows in self._facets.people(book, selected.by_codebook[book.name]).items():
            groups: dict[tuple[Label | None, ...], int] = {}
            # The event may have all that was asked for, though no one victim has.
            for row in [row for row in rows if selected.takes(book.name, row)] or [Person({})]:
                heads = headcount(row) if row.code else 0
                entries.totals[_PEOPLE] += heads
                own: Iterable[Sequence[Label | None]] = (
                    (guard.of_person(each, row) if each.of_people else labels.get(number))
                    or (None,)
                    for each, labels in zip(facets, by_event, strict=True)
                )
                for group in product(*own):
                    groups[group] = groups.get(group, 0) + heads
            listed += repeat(number, len(groups))
            keys += groups
            entries.people += groups.values()
        return listed, list(zip(*keys, strict=True))

    def _notes(
        self,
        selected: Selected,
        counting: list[Codebook],
        groups: dict[str, dict[str, Facet]],
        parts: tuple[Part, ...],
    ) -> Iterator[str]:
        """Whatever would otherwise be misread."""
        found, books = selected.by_codebook, self._dataset.all_codebooks
        for name in found.keys() - {book.name for book in counting}:
            lacking = next(group for group, facets in groups.items() if name not in facets)
            left_out = counted(len(found[name]), books[name].noun)
            yield f"Left out, for having no {lacking}: {left_out}."
        not_held = set(search.events_not_held(self._store))
        if plans := sum(len(not_held.intersection(found[book.name])) for book in counting):
            yield f"It includes {plans:,} planned or cancelled, with no attendance."
        if lists := [name for name, part in zip(groups, parts, strict=True) if part.is_list]:
            yield f"An event with more than one {lists[0].removesuffix('s')} counts under each."
        if any(book.people_field for book in counting):
            only = "Only the victims who match are counted. " * bool(selected.of_people)
            yield f"{only}A group counts as its size, or as one if that is not known."


class _Guard:
    """Gives each label as an export without names would have it."""

    def __init__(
        self, dataset: Dataset, codebook: Codebook, redaction: Callable[[], Redaction]
    ) -> None:
        self._store, self._codebook, self._redaction = dataset.store, codebook, redaction
        self._known: dict[tuple[int, Any], list[Label]] = {}

    def labelled(self, facet: Facet, found: Labelled) -> Labelled:
        """Events that the guard may touch are read again, and passed through it."""
        if facet.field is None or _is_harmless(facet, self._codebook):
            return found
        name, has_people = facet.field.name, self._codebook.people_field is not None
        if has_people:
            touched = set(found.numbers)
        else:
            may_name = self._redaction().may_name_anybody
            touched = found.passing(lambda labels: may_name(str(labels[0])))
        if not touched:
            return found
        place = self._codebook.place_field
        values = search.values_of(self._store, touched, [*{name, place.name if place else name}])
        again = Labelled.of(
            (number, self._remembered(facet, own[name]))
            if has_people
            else (number, self._labels(facet, own, search.articles_of(self._store, number)))
            for number, own in values.items()
        )
        rest = found.where(number not in touched for number in found.numbers)
        return Labelled(rest.numbers + again.numbers, rest.labels + again.labels)

    def of_person(self, facet: Facet, row: Person) -> list[Label]:
        labels = facet.labels_in(row.values)
        if labels and facet.field and not _are_options(facet, labels):
            labels = self._remembered(facet, row.values[facet.field.name])
        return labels

    def _remembered(self, facet: Facet, value: Any) -> list[Label]:
        """With no articles to go by, any word of a name counts, and so one value has one answer."""
        if (key := (id(facet), value)) not in self._known:
            self._known[key] = self._labels(facet, {facet.field.name: value} if facet.field else {})
        return self._known[key]

    def _labels(self, facet: Facet, values: Values, articles: Sequence[int] = ()) -> list[Label]:
        book, people = self._codebook, self._codebook.people_field
        if people and facet.of_people:
            values = {people.name: (Person(values),)}
        covered = CoveredEvent(Event("", 0, book.name, values, 1), ())
        kept = self._redaction().event(book, covered, articles).event.values
        return facet.labels_in(book.people(kept)[0].values if facet.of_people else kept)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The garbage collector would walk the long columns again and again, and find nothing."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _is_harmless(facet: Facet, codebook: Codebook) -> bool:
    """A number or a date names nobody, but a day or a point can lead to a victim."""
    part = facet.part
    return (part.is_number or part.is_time) and not (part.pinpoints and codebook.people_field)


def _are_options(facet: Facet, labels: Iterable[Label]) -> bool:
    return facet.field is not None and {o.name for o in facet.field.kind.options} >= set(labels)


def _figures(book: Codebook) -> list[str]:
    sizes = ["attendees", "unsized"] if book.size_field else []
    return ["events", *sizes, *([_PEOPLE] if book.people_field else [])]


def _by_event(column: Labelled) -> dict[int, list[Label]]:
    found = defaultdict(list)
    for number, label in zip(*column, strict=True):
        found[number].append(label)
    return found


def _joined(
    numbers: list[int], facets: list[Facet], columns: list[Labelled]
) -> tuple[list[int], list[Iterable[Any]]]:
    """Each event once for each group that it counts in, and a column of labels for each facet."""
    listed, labels = numbers, dict[int, Iterable[Any]]()
    for at, column in enumerate(columns):
        if facets[at].part.is_list and not labels:
            without = list(set(numbers).difference(column.numbers))
            listed, labels[at] = column.numbers + without, column.labels + [None] * len(without)
        elif facets[at].part.is_list:
            by_event = _by_event(column)
            lists = [by_event.get(number) or (None,) for number in listed]
            sizes = list(map(len, lists))
            labels = {n: list(chain(*map(repeat, each, sizes))) for n, each in labels.items()}
            listed, labels[at] = list(chain(*map(repeat, listed, sizes))), list(chain(*lists))
    for at, column in enumerate(columns):
        if at not in labels:
            labels[at] = column.of_each(listed)
    return listed, [labels[at] for at in range(len(columns))]


def _rows(
    entries: _Entries, figures: Sequence[str], parts: Sequence[Part]
) -> list[tuple[Any, ...]]:
    """A group goes by one number, whose digits are the ranks of its labels, and so sorts by it."""
    keys: list[int] = []
    orders = list(map(_in_order, parts, entries.labels))
    steps = [prod(map(len, orders[at + 1 :])) for at in range(len(orders))]
    for order, step, column in zip(orders, steps, entries.labels, strict=True):
        digit = {label: rank * step for rank, label in enumerate(order)}
        digits = map(digit.__getitem__, column)
        keys = list(map(add, keys, digits) if keys else digits)
    keys = keys or [0] * len(entries.sizes)
    sums: dict[str, Mapping[int, int]] = {
        "events": Counter(keys),
        "attendees": _sums(keys, entries.sizes),
        "unsized": Counter(compress(keys, map(is_, entries.sizes, repeat(None)))),
        _PEOPLE: _sums(keys, entries.people) if _PEOPLE in figures else {},
    }
    found = sorted(sums["events"]) if parts else [0]
    labels = [
        [order[key // step % size] for key in found]
        for order, step, size in zip(orders, steps, map(len, orders), strict=True)
    ]
    return list(zip(*labels, *(map(sums[f].get, found, repeat(0)) for f in figures), strict=True))


def _in_order(part: Part, column: list[Any]) -> list[Label | None]:
    """Times and numbers go in their own order, and the rest commonest first. Unknown is last."""
    if part.is_time or part.is_number:
        return [*sorted(set(column) - {None}), None]
    uses = Counter(column)
    return [
        *sorted(sorted(uses.keys() - {None}, key=str), key=uses.__getitem__, reverse=True),
        None,
    ]


def _sums(keys: list[int], figures: Sequence[Any]) -> dict[int, int]:
    sums: defaultdict[int, int] = defaultdict(int)
    for key, figure in zip(compress(keys, figures), filter(None, figures), strict=True):
        sums[key] += figure
    return sums
