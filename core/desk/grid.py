"""Edits to the people of an event, who are shown as a grid with a row each."""

from collections.abc import Sequence

from msgspec.structs import replace

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.names import words_fit
from nightdesk.core.desk.edits import focused_field
from nightdesk.core.desk.form import LINK, Cursor, Entry, Form
from nightdesk.core.desk.known import Known
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Person, Value, span_key
from nightdesk.core.text import paragraph_spans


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
        return self.at_row(1).with_entry(replace(self.entry, marked_rows=tuple(sorted(marks))))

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


def _with_column(person: Person, column: str, value: Value | None) -> Person:
    values = {name: old for name, old in person.values.items() if name != column}
    if value is not None and value not in ((), ""):
        values[column] = value
    # A respelled or fuller name is the same person; another name is not.
    old, new = person.name or "", str(value or "")
    is_same = column != "name" or (words_fit(old, new) if old and new else old == new)
    return replace(person, values=values) if is_same else Person(values)
