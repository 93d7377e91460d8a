"""Counts the events that a query finds, by any of their fields, under the name guard."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import cache, partial
from itertools import chain, product, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec

from nightdesk.core.codebook import Codebook, Label, Part
from nightdesk.core.codebook.kinds.people import headcount
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.facets import Facet, Labelled
from nightdesk.core.dataset.selection import Selected, Selector
from nightdesk.core.dataset.tables import Table
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.charts import svg_chart
from nightdesk.core.formats.tables import write_csv
from nightdesk.core.pipeline.export.destinations import Destination, as_text, sending
from nightdesk.core.pipeline.export.redaction import Redaction
from nightdesk.core.pipeline.export.selection import caption_of
from nightdesk.core.records import Event, Person, Record, Values
from nightdesk.core.store import search
from nightdesk.core.store.exports import CoveredEvent
from nightdesk.core.text import counted

MOST_GROUPS = 4
FORMATS = ("csv", "json", "svg")
NOT_GIVEN = "not given"
_MOST_PERIODS = 5000
_NO_NAMES = "A count never holds names, nor any private field. Count by something else."

Key = tuple[Label | None, ...]
Tally = dict[str, Counter[Key]]
"""For each figure, such as `events`, its sum in each group."""


class Count(Record, frozen=True):
    groups: tuple[str, ...]
    figures: tuple[str, ...]
    """`events`, and then `attendees` and `unsized`, or `victims`, or all of them."""
    rows: Sequence[tuple[Any, ...]]
    """A row has its groups, None where one is not known, and then its figures."""
    title: str
    caption: str
    """The query, in words that may leave."""
    notes: tuple[str, ...]
    totals: tuple[int, ...]
    """Each event counts once here, however many rows it is in."""
    parts: tuple[Part, ...]
    exact: bool = False

    def records(self) -> list[dict[str, Any]]:
        names = self.groups + self.figures
        return [dict(zip(names, row, strict=False)) for row in self.rows]

    def labels(self, row: tuple[Any, ...]) -> list[str]:
        """A row's groups as people read them: Ohio for `OH`."""
        pairs = zip(self.parts, row, strict=False)
        return [NOT_GIVEN if label is None else part.show(label) for part, label in pairs]

    def table(self, figure: str = "events") -> Table:
        """Every figure, with a bar for one of them, and the totals in its note."""
        at = len(self.groups)
        rows = tuple((" · ".join(self.labels(row)) or "all", *row[at:]) for row in self.rows)
        header = (" · ".join(self.groups), *self.figures)
        note = "\n".join(filter(None, (self.caption, self.in_all, *self.notes)))
        return Table(self.title, header, rows, note, "bars", charted=self._checked(figure))

    @property
    def in_all(self) -> str:
        totals = zip(self.figures, self.totals, strict=True)
        return f"In all: {', '.join(f'{name} {total:,}' for name, total in totals)}."

    def _checked(self, figure: str) -> str:
        if figure not in self.figures:
            raise NightdeskError(f"This count has no {figure}, but {', '.join(self.figures)}.")
        return figure

    def chart(self, figure: str = "events") -> Table:
        """One figure: over time, with the quiet periods put in, or else as a bar for each row."""
        at = len(self.groups) + self.figures.index(self._checked(figure))
        said = [each for each in (self.caption, self.in_all, *self.notes) if each]
        notes = said.copy()
        make = partial(Table, self.title, (", ".join(self.groups), figure))
        if len(self.parts) == 1 and self.parts[0].is_time:
            known = {row[0]: row[at] for row in self.rows}
            if undated := known.pop(None, 0):
                notes.append(f"Not shown, for want of a {self.groups[0]}: {undated:,}.")
            if periods := _every_period(list(known)):
                rows = tuple((period, known.get(period, 0)) for period in periods)
                return make(rows, "\n".join(notes), "timeline")
        rows = tuple((" · ".join(self.labels(row)) or "all", row[at]) for row in self.rows)
        if not (self.parts and (self.parts[0].is_time or self.parts[0].is_number)):
            rows = tuple(sorted(rows, key=itemgetter(1), reverse=True))
        return make(rows, "\n".join(said), "bars")


def count(
    dataset: Dataset, query: str = "", by: str | Sequence[str] = (), *, exact: bool = False
) -> Count:
    """Group the events that `query` finds by `by`, such as `"month"` or `["region", "tag"]`.

    It holds what an export without names would. `exact` counts attacks by day and town too.
    """
    return Counting(dataset).count(query, by, exact=exact)


def write_count(
    dataset: Dataset,
    result: Count,
    out: Destination,
    format: str | None = None,
    *,
    figure: str = "events",
    coder: str | None = None,
) -> None:
    """As a table in CSV or JSON, or as an SVG chart of one figure. It goes into the export log.

    Without a `format`, the ending of the file's name decides.
    """
    format = format or (Path(out).suffix[1:].lower() if isinstance(out, Path | str) else "")
    if format not in FORMATS:
        raise NightdeskError("End the file's name in .csv or .json, or in .svg for a chart.")
    chart = result.chart(figure) if format == "svg" else None
    with sending(dataset, out, logged(result, format), coder=coder, has_names=False) as file:
        if chart:
            file.write(svg_chart(chart).encode())
        elif format == "json":
            file.write(msgspec.json.encode(result.records()) + b"\n")
        else:
            with as_text(file) as text:
                write_csv(text, result.groups + result.figures, result.rows)


def logged(result: Count, format: str) -> str:
    """What the export log says of a count."""
    what = f"count by {', '.join(result.groups)}" if result.groups else "count"
    return " · ".join(filter(None, (what, format, result.caption, "exact" * result.exact)))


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
        with self._store.read():
            selected = self._selector.select(query, hidden).checked(words_too=False)
            given = by.split(",") if isinstance(by, str) else by
            names = [*selected.query.groups, *(name.strip().lower() for name in given)]
            groups = {name: self._named(name) for name in names if name}
            if len(groups) > MOST_GROUPS:
                raise NightdeskError(f"A count takes up to {MOST_GROUPS} groups.")
            return self._count(selected, groups, exact)

    def _named(self, name: str) -> dict[str, Facet]:
        if name in ("victim", "person") or any(
            facet.is_private for facet in self._facets.named(name).values()
        ):
            raise NightdeskError(_NO_NAMES)
        return self._facets.named(name)

    def _count(self, selected: Selected, groups: dict[str, dict[str, Facet]], exact: bool) -> Count:
        books, found = self._dataset.all_codebooks, selected.by_codebook
        able = [book for name, book in books.items() if all(name in f for f in groups.values())]
        if not able:
            raise NightdeskError(f"No codebook has both {' and '.join(groups)}.")
        counting = [book for book in able if book.name in found]
        parts = tuple(facets[able[0].name].part for facets in groups.values())
        tally: Tally = defaultdict(Counter)
        totals: Counter[str] = Counter()
        notes = [f"No event has the word “{word}”." for word in selected.unmatched[:1] if not found]
        for book in counting:
            facets = [each[book.name] for each in groups.values()]
            if book.people_field and not exact and any(each.part.pinpoints for each in facets):
                too_close = f"{book.name.capitalize()} are given by month and region"
                if len(counting) == 1:
                    raise NightdeskError(f"{too_close}. Give --exact, or D at the desk.")
                notes.append(f"{too_close}, so here they are under “{NOT_GIVEN}”.")
            guard = _Guard(self._dataset, book, partial(self._redaction, exact=exact))
            self._add(book, selected, facets, guard, tally, totals)
        figures = tuple(dict.fromkeys(chain(*map(_figures, counting or able[:1]))))
        nouns = " and ".join(book.name for book in counting) or "events"
        notes += self._notes(selected, counting, groups, parts)
        return Count(
            tuple(f"{name}_per_event" if name in figures else name for name in groups),
            figures,
            _rows(tally, figures, parts),
            nouns.capitalize() + (f" by {' and '.join(groups)}" if groups else ""),
            caption_of(selected, partial(self._redaction, exact=exact), exact=exact),
            tuple(notes),
            tuple(totals[figure] for figure in figures),
            parts,
            exact,
        )

    def _add(
        self,
        book: Codebook,
        selected: Selected,
        facets: list[Facet],
        guard: "_Guard",
        tally: Tally,
        totals: Counter[str],
    ) -> None:
        numbers = selected.by_codebook[book.name]
        columns = [
            None if each.of_people else guard.labelled(each, self._facets.labelled(each, numbers))
            for each in facets
        ]
        totals["events"] += len(numbers)
        if people := book.people_field:
            by_event = [column and _by_event(column) for column in columns]
            listed, keys = list[int](), list[Key]()
            for number, rows in self._facets.people(book, numbers).items():
                own: dict[Key, int] = {}
                for row in filter(partial(selected.takes, book.name), rows):
                    heads = headcount(row) if row.code else 0
                    totals[people.name] += heads
                    for key in product(
                        *map(guard.of_row, facets, by_event, repeat(number), repeat(row))
                    ):
                        own[key] = own.get(key, 0) + heads
                if not own:  # the event has what was asked for, but no one victim has it all
                    nobody = map(guard.of_row, facets, by_event, repeat(number), repeat(Person({})))
                    own = dict.fromkeys(product(*nobody), 0)
                tally[people.name].update(own)
                listed += repeat(number, len(own))
                keys += own
        else:
            listed, keys = _keyed(numbers, facets, [each for each in columns if each is not None])
        tally["events"].update(keys)
        if size := book.field_of_kind("size"):
            facet = self._facets.named(size.name)[book.name]
            size_of = dict(zip(*self._facets.labelled(facet, numbers), strict=True))
            totals.update(attendees=sum(size_of.values()), unsized=len(numbers) - len(size_of))
            attendees, unsized = defaultdict[Key, int](int), []
            for key, attended in zip(keys, map(size_of.get, listed), strict=True):
                if attended is None:
                    unsized.append(key)
                else:
                    attendees[key] += attended
            tally["attendees"].update(attendees)
            tally["unsized"].update(unsized)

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
        place = self._codebook.field_of_kind("place")
        values = search.values_of(self._store, touched, [*{name, place.name if place else name}])
        again = Labelled.of(
            (number, self._remembered(facet, own[name]))
            if has_people
            else (number, self._labels(facet, own, search.articles_of(self._store, number)))
            for number, own in values.items()
        )
        rest = found.where(number not in touched for number in found.numbers)
        return Labelled(rest.numbers + again.numbers, rest.labels + again.labels)

    def of_row(
        self, facet: Facet, by_event: dict[int, list[Label]] | None, number: int, row: Person
    ) -> Sequence[Label | None]:
        """One person's labels, which for a field of the event are the event's."""
        if by_event is not None:
            return by_event.get(number) or [None]
        labels = facet.labels_in(row.values)
        if labels and facet.field and not _are_options(facet, labels):
            labels = self._remembered(facet, row.values[facet.field.name])
        return labels or [None]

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


def _is_harmless(facet: Facet, codebook: Codebook) -> bool:
    """A number or a date names nobody, but a day or a point can lead to a victim."""
    part = facet.part
    return (part.is_number or part.is_time) and not (part.pinpoints and codebook.people_field)


def _are_options(facet: Facet, labels: Iterable[Label]) -> bool:
    return facet.field is not None and {o.name for o in facet.field.kind.options} >= set(labels)


def _figures(book: Codebook) -> list[str]:
    sizes = ["attendees", "unsized"] if book.field_of_kind("size") else []
    return ["events", *sizes, *([book.people_field.name] if book.people_field else [])]


def _by_event(column: Labelled) -> dict[int, list[Label]]:
    found = defaultdict(list)
    for number, label in zip(*column, strict=True):
        found[number].append(label)
    return found


def _keyed(
    numbers: list[int], facets: list[Facet], columns: list[Labelled]
) -> tuple[list[int], list[Key]]:
    """Each event beside each group that it counts in. It works on whole columns, to be quick."""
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
            labels[at] = map(dict(zip(*column, strict=True)).get, listed)
    keys = zip(*(labels[at] for at in range(len(columns))), strict=True)
    return listed, list(keys) if columns else [()] * len(listed)


def _rows(tally: Tally, figures: Sequence[str], parts: Sequence[Part]) -> list[tuple[Any, ...]]:
    """Times and numbers go in their own order, and the rest by their events. Unknown is last."""
    keys = list(tally["events"])
    if not keys:
        return []
    columns: list[Sequence[Any]] = list(zip(*keys, strict=True))
    columns += [list(map(tally[figure].get, keys, repeat(0))) for figure in figures]
    rows = list(zip(*columns, strict=True))
    places = [0] * len(rows)
    for part, column in zip(parts, columns, strict=False):
        events = defaultdict[Any, int](int)
        for label, number in zip(column, columns[len(parts)], strict=True):
            events[label] += number
        ordered = sorted(events.keys() - {None}, key=None if part.is_number else str)
        if not (part.is_time or part.is_number):
            ordered.sort(key=events.__getitem__, reverse=True)
        rank = {label: at for at, label in enumerate([*ordered, None])}
        places = [
            place * len(rank) + rank[each] for place, each in zip(places, column, strict=True)
        ]
    return list(map(rows.__getitem__, sorted(range(len(rows)), key=places.__getitem__)))


def _every_period(periods: list[str]) -> list[str]:
    """From the first to the last. None if they are of mixed lengths, or too far apart to draw."""
    if len({len(period) for period in periods}) != 1:
        return []
    first, last = min(periods), max(periods)
    if "W" in first or len(first) == len("2026-03-13"):
        start, step = date.fromisoformat(first), 7 if "W" in first else 1
        span = (date.fromisoformat(last) - start).days
        days = (start + timedelta(n) for n in range(0, min(span, _MOST_PERIODS * step) + 1, step))
        every = ["{:04}-W{:02}".format(*d.isocalendar()) if step > 1 else str(d) for d in days]
    else:
        years = [f"{year:04}" for year in range(int(first[:4]), int(last[:4]) + 1)]
        months = (f"{year}-{month:02}" for year in years for month in range(1, 13))
        every = years if first in years else [each for each in months if first <= each <= last]
    return every if len(every) <= _MOST_PERIODS else []
