"""The open event: each value and alternative beside its words, and its people as a table."""

from collections.abc import Sequence
from functools import cache

from textual.content import Content

from nightdesk.core.codebook import Field
from nightdesk.core.desk.edits import overruled_fields
from nightdesk.core.desk.form import Cursor, Entry, Quote
from nightdesk.core.records import Person, Size
from nightdesk.core.text import counted
from nightdesk.tui.actions import link_to
from nightdesk.tui.text import Part, columns, fit, joined, line, width_of, wrap
from nightdesk.tui.themes import KEY, QUIET
from nightdesk.tui.widgets.events import colour_of
from nightdesk.tui.widgets.form_rows import CURSOR, Item, Rows, Showing, more, quoted

WIDEST_LABEL = 12
WIDEST_COLUMN = 26
VALUE_WIDTH = 18
"""Quotes start at least this far right of the values, which is room for a digit and a date."""
SHORTEST_QUOTE = 16

ROOMY, CLOSE, TIGHT = range(3)
"""A form that does not fit first loses the quotes on lines of their own, then its empty fields."""


class FormView(Rows):
    def lay_out(
        self, showing: Showing, entry: Entry, width: int, room: int, *, with_counts: bool
    ) -> None:
        """`with_counts` puts in its heading what the table's would say."""
        form = showing.form
        here = form.cursor if form.cursor.entry == entry.key else Cursor(entry.key)
        for tightness in (ROOMY, CLOSE, TIGHT):
            layout = _Layout(showing, entry, width, tightness, room)
            cursors = layout.cursors()
            if len(cursors) <= room and sum(len(layout.item(c).lines) for c in cursors) <= room:
                break
        at = cursors.index(here) if here in cursors else 0
        if here.field and here.row is None and entry.people(here.field):
            self._top = at  # a yes to the people is a yes to the rows below
        sight = self._in_sight(
            len(cursors), at, room, lambda index: len(layout.item(cursors[index]).lines)
        )
        self._take([layout.item(cursors[index]) for index in sight], room)
        self.shown.append(Cursor(entry.key))
        noun = showing.known.codebook(entry).noun.capitalize()
        count = f" of {len(form.entries)}" if len(form.entries) > 1 else ""
        name, link = line(f"{noun} {form.number(entry)}{count}"), showing.link(entry)
        if with_counts and not (link and form.count_sure):
            name, self.shown = showing.counts(), [*self.shown, Cursor()]
        title = line(showing.pointer(Cursor(entry.key)), "● " * entry.marked, name)
        self.heading = joined(" · ", [title, link])
        self.footnote = more(max(0, sight.start - 1), len(cursors) - sight.stop)

    def add_footing(self, definition: str, width: int, room: int) -> None:
        """At the foot of the pane, if the form leaves room for it."""
        lines = [line(" ", each) for each in wrap((definition, QUIET), width - 2)]
        if (spare := room - len(self.laid_out) - len(lines)) > 0:
            self.laid_out += [line()] * spare + lines


class _Layout:
    def __init__(
        self, showing: Showing, entry: Entry, width: int, tightness: int, room: int
    ) -> None:
        self.showing, self.entry, self.width, self.tightness = showing, entry, width, tightness
        self.room, self.here = room, showing.form.cursor
        self.fields = {field.name: field for field in showing.known.codebook(entry).fields}
        labels = (width_of(field.label) for field in self.fields.values())
        self.indent = min(WIDEST_LABEL, max(labels)) + 6
        self.values = {
            name: self._shown(field) for name, field in self.fields.items() if not field.fields
        }
        self.quotes_at = self.indent + max(VALUE_WIDTH, (width - self.indent) * 2 // 5)
        self.overruled = overruled_fields(showing.known, entry) if entry.event_id else []
        self.item, self._rows = cache(self._item), cache(entry.people)
        self._table = cache(self._columns_of)

    def _shown(self, field: Field) -> str:
        """A size does without its phrase where the quote beside it has that."""
        value = self.entry.values.get(field.name)
        quote = self.showing.sheet.quote(self.entry, field.name)
        if isinstance(value, Size) and value.number is not None and quote:
            value = Size(value.number) if value.phrase == quote.words else value
        return field.kind.show(value)

    def cursors(self) -> list[Cursor]:
        key = self.entry.key
        cursors = [Cursor(key)]
        for name in self.fields:
            cursor = Cursor(key, name)
            matters = name in self.entry.values or name in self.overruled or cursor == self.here
            if self.tightness < TIGHT or matters or self.showing.stop_mark(cursor):
                cursors += [cursor, *(Cursor(key, name, n) for n in range(len(self._rows(name))))]
        return cursors

    def _item(self, cursor: Cursor) -> Item:
        if cursor.field is None:
            note = line(" ", ("note  ", QUIET), (self.entry.note or "", "italic"))
            lines = wrap(note, self.width, 7)[:3] if self.entry.note else []
            return Item(self._offers(cursor, 1) + lines, cursor)
        field = self.fields[cursor.field]
        if cursor.row is not None:
            lines = self._person(field, cursor.row) + self._offers(cursor, 5)
        elif field.fields:
            lines = self._people(field, cursor)
        else:
            lines = self._field(field, cursor)
        return Item(lines, cursor, (cursor,))

    def _label(self, field: Field, cursor: Cursor) -> Content:
        action = f"field.{field.name}"
        key = self.showing.keymap.label("article", action)
        name = (field.label, CURSOR if cursor == self.here else QUIET)
        label = line(" ", line((f"{key:1}", KEY)).stylize(link_to(action)), " ", name)
        gap = " " * max(1, self.indent - 2 - width_of(label.plain))
        return line(label, gap, self.showing.stop_mark(cursor, "  "))

    def _field(self, field: Field, cursor: Cursor) -> list[Content]:
        showing, text, colour = self.showing, self.values[field.name], colour_of(field)
        value, skipped = line((text or "—", colour if text else QUIET)), 0
        whole = field.kind.show(self.entry.values.get(field.name))
        offers = showing.offers if cursor == self.here and not showing.sheet.pointed else ()
        if offers and offers[0].is_on is None and text and offers[0].label == whole:
            digit = showing.offered()[0][0].plain.partition(" ")[0]
            value = line((digit, KEY), " ", (text, f"bold {colour}"))
            value, skipped = value.stylize(link_to("option", 0)), 1
        quote = showing.sheet.quote(self.entry, field.name)
        lines = self._beside(line(self._label(field, cursor), value), quote, colour, self.indent)
        if field.name in self.overruled:
            kept = field.kind.show(showing.known.outcome(self.entry).get(field.name)) or "nothing"
            key = line((showing.keymap.label("article", "stand"), KEY))
            said = line((f"the event has {kept} (", QUIET), key, (" for this)", QUIET))
            lines += wrap(line(" " * self.indent, said), self.width, self.indent)
        elif field.name in self.entry.stands:
            lines.append(line(" " * self.indent, ("this will be the event's", QUIET)))
        return lines + self._offers(cursor, self.indent, colour, skipped)

    def _offers(
        self, cursor: Cursor, indent: int, colour: str = "", skipped: int = 0
    ) -> list[Content]:
        """One a line. Short of room, unticked toggles and the least likely share lines."""
        if cursor != self.here:
            return []
        offered = self.showing.offered(colour)[skipped:]
        are_toggles = any(offer.is_on is not None for offer in self.showing.offers)
        if are_toggles:
            alone = 0 if self.tightness else len(offered)
        else:
            alone = len(offered) if self.tightness < TIGHT or not colour else 1
        lines = [
            each
            for label, quote in offered[:alone]
            for each in self._beside(line(" " * indent, label), quote, colour, indent + 2)
        ]
        return lines + flowed([label for label, _ in offered[alone:]], self.width, indent)

    def _beside(
        self, text: Content, quote: Quote | None, colour: str, indent: int
    ) -> list[Content]:
        lines = wrap(text, self.width, indent)
        if quote is None:
            return lines
        start = max(self.quotes_at, width_of(lines[-1].plain) + 2)
        is_ragged = self.tightness == ROOMY and start > self.quotes_at
        if not is_ragged and self.width - start >= min(SHORTEST_QUOTE, width_of(quote.words) + 4):
            lines[-1] = line(fit(lines[-1], start), quoted(quote, self.width - start, colour))
        elif self.tightness == ROOMY:
            start = self.indent + 4
            lines.append(line(" " * start, quoted(quote, self.width - start, colour)))
        return lines

    def _people(self, field: Field, cursor: Cursor) -> list[Content]:
        people, keymap = self._rows(field.name), self.showing.keymap
        count = (counted(len(people), "row") if people else "—", QUIET)
        lines = [line(self._label(field, cursor), count), *self._offers(cursor, self.indent)]
        is_editing = self._column_in(field) is not None

        def named(column: Field) -> Content:
            action = f"field.{column.name}"
            if not (is_editing and (key := keymap.label("grid", action))):
                return line((column.label, QUIET))
            return line((key, KEY), (f" {column.label}", QUIET)).stylize(link_to(action))

        shown, widths = self._table(field.name)
        if is_editing:
            others = [named(each) for each in grid_columns(field) if each not in shown]
            lines += flowed(others, self.width, 5)
        if people and (is_editing or self.tightness < TIGHT):
            lines.append(line("     ", joined("  ", map(fit, map(named, shown), widths))))
        return lines

    def _column_in(self, field: Field) -> str | None:
        return self.showing.column if self.here.field == field.name else None

    def _columns_of(self, name: str) -> tuple[list[Field], list[int]]:
        """One that is empty near the cursor shows only under it. Free text is not a column."""
        field, people = self.fields[name], self._rows(name)
        focus = self._column_in(field)
        page = (self.here.row or 0) // self.room * self.room
        near = people[max(0, page - self.room) : page + 2 * self.room]
        shown = [
            column
            for column in grid_columns(field)
            if not _is_prose(column)
            and (column.name in ("name", focus) or any(column.name in row.values for row in near))
        ]
        widths = [
            min(WIDEST_COLUMN, max([width_of(each.label) + 2, *map(width_of, texts)]))
            for each in shown
            for texts in [{cell_text(each, row) for row in near}]
        ]
        for _ in range(sum(widths) + 2 * len(widths) + 3 - self.width):
            widths[widths.index(max(widths))] -= max(widths) > 4
        return shown, widths

    def _person(self, field: Field, row: int) -> list[Content]:
        person, cursor = self._rows(field.name)[row], Cursor(self.entry.key, field.name, row)
        focus = self._column_in(field) if cursor == self.here else None
        colour = colour_of(field)

        def cell(column: Field) -> Part:
            text = cell_text(column, person)
            style = colour if column.name == "name" else "" if text else QUIET
            return text or "·", CURSOR if column.name == focus else style

        shown, widths = self._table(field.name)
        gutter = line(
            ("▸" if cursor == self.here else " ", KEY),
            ("● " if row in self.entry.marked_rows else "  ", KEY),
            self.showing.stop_mark(cursor, "  "),
        )
        cells = columns([[cell(column)] for column in shown], widths)
        lines = [line("     " if n else gutter, each).rstrip() for n, each in enumerate(cells)]
        rest = [
            cell(column)
            for column in grid_columns(field)
            if column not in shown and (column.name in person.values or column.name == focus)
        ]
        if said := joined(" · ", rest):
            start = 5 + sum(widths) + 2 * len(widths)
            if start + width_of(said.plain) <= self.width:
                lines[-1] = line(fit(lines[-1], start), said)
            else:
                lines += wrap(line(" " * 7, said), self.width, 7)
        quote = self.showing.sheet.quote(self.entry, field.name, row)
        start = max(5 + sum(widths) + 2 * len(widths), width_of(lines[-1].plain) + 2)
        if quote and self.width - start >= width_of(quote.words) + SHORTEST_QUOTE:
            lines[-1] = line(fit(lines[-1], start), quoted(quote, self.width - start, colour))
        elif quote and (self.tightness == ROOMY or (cursor == self.here and self.room > 8)):
            lines.append(line(" " * 7, quoted(quote, self.width - 7, colour)))
        return lines


def grid_columns(field: Field) -> list[Field]:
    """The name first and free text last, so that the short columns line up."""
    return sorted(field.fields, key=lambda each: (each.name != "name", _is_prose(each)))


def cell_text(column: Field, person: Person) -> str:
    if column.name in person.values:
        return column.kind.show(person.values[column.name])
    return "group" if column.name == "name" else ""


def flowed(parts: Sequence[Content], width: int, indent: int) -> list[Content]:
    """As many to a line as fit, and none broken across two if it can be helped."""
    lines: list[Content] = []
    for part in parts:
        if lines and width_of(lines[-1].plain) + 3 + width_of(part.plain) <= width:
            lines[-1] = line(lines[-1], "   ", part)
        else:
            lines += wrap(line(" " * indent, part), width, indent + 2)
    return lines


def _is_prose(column: Field) -> bool:
    return column.name != "name" and column.kind.holds is str and not column.kind.options
