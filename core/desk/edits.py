"""Edits to the form, and moves of its cursor.

The functions work on whole events. `Grid` works on an event's people, who are shown a row each.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Context, Field
from nightdesk.core.codebook.names import words_fit
from nightdesk.core.dataset.events import sources_of
from nightdesk.core.desk.form import LINK, Cursor, Entry, Form
from nightdesk.core.desk.known import Known
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Event, Person, Value, span_key
from nightdesk.core.text import paragraph_spans


def with_new_event(form: Form, codebook: Codebook) -> Form:
    """It starts on the focused event's day and in its town, as a counter-protest would."""
    entry = Entry(0, codebook.name, codebook.new_from(form.focused.values if form.focused else {}))
    doubtful = form.focused.unsure if form.focused else ()
    entry = entry.doubting(*(name for name in doubtful if name in entry.values))
    return replace(form.adding(entry), count_sure=True)


def with_clones(known: Known, form: Form, places: Sequence[Value]) -> Form:
    """The focused event again, once for each place; or with no place, in the same town."""
    original = focused_entry(form)
    codebook = known.codebook(original)
    clone = Entry(0, codebook.name, codebook.clone(original.values))
    clone = clone.doubting(*(name for name in original.unsure if name in clone.values))
    field = codebook.place_field
    clones = [clone.with_value(codebook, field.name, place) for place in places if field]
    return replace(form.adding(*clones or [clone], after=original), count_sure=True)


def with_field(known: Known, form: Form, value: Value | None) -> Form:
    """Set the field under the cursor. What it held becomes an alternative."""
    entry, field = focused_field(known, form)
    return form.with_entry(_with_value(known, entry, field, value))


def with_mark(form: Form) -> Form:
    """Mark the open event or unmark it, and go on to the next."""
    entry = focused_entry(form)
    return at_next_event(form, 1).with_entry(replace(entry, marked=not entry.marked))


def with_all_marked(form: Form) -> Form:
    """Mark every event or, if any is marked, none."""
    focused_entry(form)
    return with_marks(form, marked=not form.marked)


def with_marks(form: Form, *, marked: bool) -> Form:
    return replace(form, entries=tuple(replace(entry, marked=marked) for entry in form.entries))


def without_events(form: Form) -> Form:
    """Remove the marked events, or else the open one."""
    return form.removing(*form.marked or [focused_entry(form)])


def with_only_event(form: Form) -> Form:
    """Remove all but the marked events, or else all but the open one."""
    kept = {entry.key for entry in form.marked or [focused_entry(form)]}
    if len(kept) == len(form.entries):
        raise NightdeskError("There is no other event to remove.")
    left = form.removing(*(entry for entry in form.entries if entry.key not in kept))
    return with_marks(left.at(form.cursor) if form.cursor.entry in kept else left, marked=False)


def with_value_for_all(known: Known, form: Form) -> Form:
    """Give the value under the cursor to the marked events or, with none, to all of its kind."""
    source, field = focused_field(known, form)
    if field.fields:
        raise NightdeskError(f"The {field.label} belong to one event.")
    value = source.values.get(field.name)
    chosen = {source.key, *(entry.key for entry in form.marked or form.entries)}
    entries = tuple(
        _with_value(known, entry, field, value)
        if entry.key in chosen and entry.codebook == source.codebook
        else entry
        for entry in form.entries
    )
    return replace(form, entries=entries)


def with_other_side(known: Known, form: Form) -> Form:
    """Turn the positions of the marked events, or else of the open one, into their opposites.

    An event that has none yet takes the other side from the event before it.
    """
    turned = form
    for entry in form.marked or [focused_entry(form)]:
        before = form.entries[max(0, form.number(entry) - 2)]
        for field in known.codebook(entry).fields:
            value = entry.values.get(field.name) or before.values.get(field.name)
            if value and (other := field.kind.other_side(value, known.context(entry, field))):
                entry = _with_value(known, entry, field, other)
                # Those who oppose an event are not that event.
                turned = turned.with_entry(entry.doubting(LINK) if entry.event_id else entry)
    if turned is form:
        raise NightdeskError("This event has no position whose opposite the codebook knows.")
    return turned


def with_link(known: Known, form: Form, entry: Entry, event: Event) -> Form:
    """Link the entry, and bring the event's values where the coder has given none.

    A guess that the event bears out needs no more checking. One that it does not stays a stop, and
    an alternative, since this article may know better. A crowd's size is each article's own.
    """
    codebook, entry = known.codebook(entry), entry.linked_to(event.id)
    for field in codebook.fields:
        name, kind = field.name, field.kind
        ours, theirs = entry.values.get(name), event.values.get(name)
        if theirs is None or (ours is not None and name not in entry.unsure):
            continue
        if field.fields:
            entry = entry if ours else _with_people_named(known, entry, field, event)
        elif kind.same(ours, theirs):
            entry = entry.accepting(name)
        elif field.cloned and ours is None and entry.values.get(field.only_if or "") is not False:
            entry = entry.with_value(codebook, name, theirs)
        elif field.cloned and ours is not None:
            brought = kind.combine([theirs, ours]) if kind.options else theirs
            others = (ours, theirs, *entry.alternatives.get(name, ()))
            entry = replace(entry, alternatives=entry.alternatives | {name: others})
            entry = entry.with_value(codebook, name, brought).doubting(name)
    return form.with_entry(entry)


def with_value_standing(known: Known, form: Form) -> Form:
    """Make this report's value the event's: the one under the cursor, or else all that differ."""
    entry = focused_entry(form)
    overruled = overruled_fields(known, entry)
    if form.cursor.field in entry.stands:
        stands = tuple(name for name in entry.stands if name != form.cursor.field)
    elif overruled:
        chosen = [name for name in overruled if name == form.cursor.field] or overruled
        stands = (*entry.stands, *chosen)
    else:
        raise NightdeskError("This report's values stand already.")
    return form.with_entry(replace(entry, stands=stands))


def overruled_fields(known: Known, entry: Entry) -> list[str]:
    """Those for which the linked event will keep another value than this report's."""
    own, outcome = known.codebook(entry).standardised(entry.values), known.outcome(entry)
    return [
        field.name
        for field in known.codebook(entry).fields
        if not field.fields  # people are always the union of the reports'
        and not field.kind.same(own.get(field.name), outcome.get(field.name))
    ]


def at_field(known: Known, form: Form, name: str) -> Form:
    """Go to that field of the focused event, or of the first that has it, or of a new one."""
    having = [book for book in known.codebooks.values() if any(f.name == name for f in book.fields)]
    if not having:
        raise NightdeskError(f"No active codebook has the field {name}.")
    for entry in (form.focused, *form.entries):
        if entry and known.codebook(entry) in having:
            return form.at(Cursor(entry.key, name))
    form = with_new_event(form, having[0])
    return form.at(Cursor(form.cursor.entry, name))


def at_next_field(known: Known, form: Form, step: int) -> Form:
    order = _tab_order(known, form)
    here = replace(form.cursor, row=None)
    return form.at(order[((order.index(here) if here in order else 0) + step) % len(order)])


def at_next_event(form: Form, step: int) -> Form:
    index = form.entries.index(focused_entry(form))
    return form.at(Cursor(form.entries[min(max(0, index + step), len(form.entries) - 1)].key))


def focused_entry(form: Form) -> Entry:
    if form.focused is None:
        raise NightdeskError("There is no event on the form.")
    return form.focused


def focused_field(known: Known, form: Form) -> tuple[Entry, Field]:
    entry = focused_entry(form)
    if form.cursor.field is None:
        raise NightdeskError("Move to a field first.")
    return entry, known.codebook(entry).field(form.cursor.field)


class Grid:
    """The people field under the cursor. Each method gives the form after an edit."""

    def __init__(self, known: Known, form: Form) -> None:
        self.form = form
        self.entry, self.field = focused_field(known, form)
        self.text = known.article.text or ""
        self.codebook = known.codebook(self.entry)
        self.rows = self.entry.people(self.field.name)
        self.row = min(form.cursor.row or 0, max(0, len(self.rows) - 1))

    @property
    def person(self) -> Person:
        if not self.rows:
            raise NightdeskError(f"There are no {self.field.label} yet. Add one first.")
        return self.rows[self.row]

    def column(self, name: str) -> Field:
        for column in self.field.fields:
            if column.name == name:
                return column
        raise NightdeskError(f"The {self.field.label} have no column {name}.")

    def at_row(self, step: int) -> Form:
        return self.form.at(self._cursor((self.row + step) % max(1, len(self.rows))))

    def with_cell(self, column: str, value: Value | None) -> Form:
        return self.with_person(_with_column(self.person, column, value))

    def with_person(self, person: Person) -> Form:
        return self._with_rows(
            [*self.rows[: self.row], person, *self.rows[self.row + 1 :]], self.row
        )

    def with_identity(self, person: Person) -> Form:
        """Saying who a row is changes no value, and so answers for no guess."""
        rows = (*self.rows[: self.row], person, *self.rows[self.row + 1 :])
        values = self.entry.values | {self.field.name: rows}
        return self.form.with_entry(replace(self.entry, values=values))

    def with_mark(self) -> Form:
        """Mark the row or unmark it, and go on to the next."""
        marks = set(self.entry.marked_rows) ^ {self.rows.index(self.person, self.row)}
        form = self.at_row(1 if self.row + 1 < len(self.rows) else 0)
        return form.with_entry(replace(self.entry, marked_rows=tuple(sorted(marks))))

    def with_column_for_all(self, column: str) -> Form:
        """Give this cell's value to the marked rows or, with none marked, to every row."""
        if column == "name":
            raise NightdeskError("A name belongs to one row.")
        value, marks = self.person.values.get(column), self.entry.marked_rows
        rows = [
            _with_column(row, column, value) if index in marks or not marks else row
            for index, row in enumerate(self.rows)
        ]
        return self._with_rows(rows, self.row)

    def adding(self, person: Person) -> Form:
        return self._with_rows([*self.rows, person], len(self.rows))

    def removing(self) -> Form:
        """Remove the marked rows, or else this one."""
        chosen = self._chosen()
        left = [row for index, row in enumerate(self.rows) if index not in chosen]
        return self._with_rows(left, min(self.row, len(left) - 1))

    def moving_to_new_event(self) -> Form:
        """The new event has the same values, which the coder then corrects.

        The people take their evidence along. The rest of it, and the coder's answers, were about
        the old event, and stay with it.
        """
        chosen, name = self._chosen(), self.field.name
        if len(chosen) == len(self.rows):
            raise NightdeskError("That would move every row. Mark only those of the other event.")
        form = self.removing()
        source = form.entry(self.entry.key)
        spans = {
            span_key(name, row): span
            for row, index in enumerate(chosen)
            if (span := self.entry.spans.get(span_key(name, index)))
        }
        paragraphs = enumerate(paragraph_spans(self.text), 1)
        new = Entry(
            0,
            source.codebook,
            source.values | {name: tuple(self.rows[index] for index in chosen)},
            evidence=tuple(n for n, each in paragraphs if any(map(each.overlaps, spans.values()))),
            spans=spans,
            alternatives=source.alternatives,
        )
        return form.adding(new.doubting(*source.unsure).accepting(LINK), after=source)

    def _chosen(self) -> Sequence[int]:
        return self.entry.marked_rows or [self.rows.index(self.person, self.row)]

    def _with_rows(self, rows: Sequence[Person], row: int) -> Form:
        entry = self.entry.with_value(self.codebook, self.field.name, tuple(rows))
        return self.form.with_entry(entry).at(self._cursor(row if rows else None))

    def _cursor(self, row: int | None) -> Cursor:
        return Cursor(self.entry.key, self.field.name, row)


def _tab_order(known: Known, form: Form) -> list[Cursor]:
    return [Cursor()] + [
        Cursor(entry.key, name)
        for entry in form.entries
        for name in (None, *(field.name for field in known.codebook(entry).fields))
    ]


def _with_value(known: Known, entry: Entry, field: Field, value: Value | None) -> Entry:
    old = entry.values.get(field.name)
    if others := entry.alternatives.get(field.name):
        kept = (old, *others) if not field.fields else others
        entry = replace(entry, alternatives=entry.alternatives | {field.name: kept})
    if field.kind.tells_events_apart and _leaves_event(known, entry, field, value):
        entry = entry.doubting(LINK)
    return entry.with_value(known.codebook(entry), field.name, value)


def _leaves_event(known: Known, entry: Entry, field: Field, value: Value | None) -> bool:
    """Another day or town may well be another event than the one that other articles report."""
    event = known.event(entry.event_id)
    if event is None or value is None or field.kind.same(value, entry.values.get(field.name)):
        return False
    others = {each.article_id for each in sources_of(known.dataset, event)} - {known.article.id}
    return bool(others) and not field.kind.same(value, event.values.get(field.name))


def _with_people_named(known: Known, entry: Entry, field: Field, event: Event) -> Entry:
    """Only those whom this article names, and as a stop, since it may name them for other ends."""
    codebook, text = known.codebook(entry), known.article.text or ""
    named = tuple(
        row
        for row in codebook.people(event.values)
        if row.name and field.kind.find((row,), text, Context())
    )
    return entry.with_value(codebook, field.name, named).doubting(field.name) if named else entry


def _with_column(person: Person, column: str, value: Value | None) -> Person:
    values = {name: old for name, old in person.values.items() if name != column}
    if value is not None and value not in ((), ""):
        values[column] = value
    # A respelled or fuller name is the same person; another name is not.
    old, new = person.name or "", str(value or "")
    is_same = column != "name" or (words_fit(old, new) if old and new else old == new)
    return replace(person, values=values) if is_same else Person(values)
