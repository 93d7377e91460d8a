"""The article's events as a table: the day, the town and the size, and then all the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from msgspec.structs import replace
from textual.content import Content

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.desk.form import Cursor, Entry
from nightdesk.core.records import PartialDate, Place, Size, Value
from nightdesk.tui.text import Part, fit, joined, line, width_of, wrap
from nightdesk.tui.themes import KEY, QUIET, STRONG
from nightdesk.tui.widgets.events import colour_of
from nightdesk.tui.widgets.form_rows import ROW, Item, Rows, Showing, more, quoted

COLUMNS = {"date": 22, "place": 26, "size": 12}
"""By the colour of their field, each with its greatest width."""
PEOPLE_NAMED = 3
GUTTER = 2
"""The cells at a row's left in which a click marks it."""


@dataclass(frozen=True)
class _EventCell:
    text: Content
    shows: Sequence[Cursor] = ()
    """What has been seen if none of the text is cut off."""


class EventsView(Rows):
    def lay_out(self, showing: Showing, width: int, room: int, *, with_rows: bool = True) -> None:
        form = showing.form
        count = len(form.entries) * with_rows
        offers = _offers(showing, width, max(1, room - min(3, 2 * count)))
        room_for_rows = max(1, room - len(offers) - (room > 8))
        at = form.number(form.focused) - 1 if form.focused else 0
        # The columns fit a page to each side, so that they keep still while the cursor moves.
        page = at // room_for_rows * room_for_rows
        near = range(max(0, page - room_for_rows), min(count, page + 2 * room_for_rows))
        table = _Table(showing, width, near, is_roomy=3 * count <= room_for_rows)
        sight = self._in_sight(count, at, room_for_rows, lambda index: len(table.row(index).lines))
        rows = table.rows(sight)
        while len(rows) > at - sight.start + 1 and _height(rows) > room_for_rows:
            rows.pop()  # the first cannot say "as above", and so may have grown
        header = [Item([table.header()], Cursor())] if rows and room > 8 else []
        if not form.entries and room > len(offers) + 1:
            header = [Item([line((" No event is on the form.", QUIET)), line()], Cursor())]
        self._take([*header, *rows, Item(offers)], room)
        self.shown.append(Cursor())
        self.heading = showing.counts()
        marked = f"{len(form.marked)} marked" if form.marked else ""
        below = count - sight.start - len(rows)
        self.footnote = joined(" · ", [marked, more(sight.start, below)])


class _Table:
    def __init__(self, showing: Showing, width: int, near: range, *, is_roomy: bool) -> None:
        """With room to spare, a long town or a long rest is given whole rather than cut."""
        self._is_roomy = is_roomy
        self.showing, self.entries, self.width = showing, showing.form.entries, width
        self.row, self._cells = cache(self._row), cache(self._columns_of)
        self._left = GUTTER + len(str(len(self.entries))) + 1
        self.widths = {
            colour: min(most, max(len(colour) + 2, *lengths))
            for colour, most in COLUMNS.items()
            for cells in [filter(None, (self._cells(index).get(colour) for index in near))]
            if (lengths := [width_of(cell.text.plain) for cell in cells])
        }
        if is_roomy and "place" in self.widths:
            free = width - self._left - sum(self.widths.values()) - len(self.widths)
            towns = (self._cells(index).get("place") for index in near)
            longest = max(width_of(cell.text.plain) for cell in towns if cell)
            self.widths["place"] += max(0, min(free, longest - self.widths["place"]))
        self._rest_at = self._left + sum(self.widths.values()) + len(self.widths) + 1

    def header(self) -> Content:
        labels = (fit((f"  {name}", QUIET), width) for name, width in self.widths.items())
        return line(" " * self._left, joined(" ", labels))

    def rows(self, sight: range) -> list[Item]:
        """A value given "as above" is seen only if the row above shows it in full."""
        rows: list[Item] = []
        for index in sight:
            row = self.row(index, is_first=True) if index and not rows else self.row(index)
            if rows:
                ours, theirs = self.entries[index].values, self.entries[index - 1].values
                fields = self._fields(self.entries[index])[1]
                same = {
                    f.name for f in fields if f.name in ours and ours[f.name] == theirs.get(f.name)
                }
                cut = same - {cursor.field for cursor in rows[-1].shows}
                row = Item(
                    row.lines, row.cursor, [each for each in row.shows if each.field not in cut]
                )
            rows.append(row)
        return rows

    def _row(self, index: int, is_first: bool = False) -> Item:
        entry = self.entries[index]
        is_open = entry is self.showing.form.focused and self.showing.form.cursor.entry is not None
        shows = [Cursor(entry.key)]
        parts: list[Part] = [
            ("▸" if is_open else " ", KEY),
            ("●" if entry.marked else " ", KEY),
            fit((str(index + 1), STRONG), self._left - GUTTER - 1, right=True),
        ]
        reach = self._left - 1
        for colour, width in self.widths.items():
            cell = self._cells(index).get(colour) or _EventCell(line())
            parts += [" ", fit(cell.text, width)]
            reach += 1 + width
            if width_of(cell.text.plain) <= width and reach <= self.width:
                shows += cell.shows
        rest = self._rest(entry, None if is_first or not index else self.entries[index - 1])
        said, lines = joined((" · ", QUIET), (cell.text for cell in rest)), [line(*parts)]
        indent, room = self._left + 2, self.width - self._rest_at
        if width_of(said.plain) <= room:
            lines[0] = line(lines[0], "  ", said)
        elif said and self._is_roomy and len(wrapped := wrap(said, self.width - indent)) <= 2:
            lines += [line(" " * indent, each) for each in wrapped]
            room = width_of(said.plain)
        elif said:
            room = self.width - indent
            lines.append(line(" " * indent, fit(said, room)))
        is_cut = width_of(said.plain) > room
        for cell in rest:
            if (room := room - width_of(cell.text.plain)) >= is_cut or not cell.text:
                shows += cell.shows
            room -= 3 * bool(cell.text)
        if is_open:
            lines = [fit(each, self.width).stylize_before(ROW) for each in lines]
        return Item(lines, Cursor(entry.key), shows)

    def _fields(self, entry: Entry) -> tuple[dict[str, Field], list[Field]]:
        """Those that have a column, and the others."""
        fields = self.showing.known.codebook(entry).fields
        placed = {str(f.kind.colour): f for f in reversed(fields) if f.kind.colour in COLUMNS}
        others = [each for each in fields if each not in placed.values()]
        return placed, others

    def _columns_of(self, index: int) -> dict[str, _EventCell]:
        entry, cells = self.entries[index], {}
        for colour, field in self._fields(entry)[0].items():
            cursor, value = Cursor(entry.key, field.name), entry.values.get(field.name)
            text = self._in_brief(field, value)
            shown = (text, colour_of(field)) if text else ("—", QUIET)
            has_venue = isinstance(value, Place) and value.venue  # which is among the rest
            marked = line(self.showing.stop_mark(cursor, "  "), shown)
            cells[colour] = _EventCell(marked, () if has_venue else [cursor])
        return cells

    def _in_brief(self, field: Field, value: Value | None) -> str:
        published = self.showing.known.article.published
        day = as_date(value) if isinstance(value, PartialDate) else None
        if day and published and day.year == published.year:
            return f"{day:%a} {day.day} {day:%b}"
        if isinstance(value, Size) and value.number is not None:
            return f"{value.number:,}"
        return field.kind.show(replace(value, venue=None) if isinstance(value, Place) else value)

    def _rest(self, entry: Entry, above: Entry | None) -> list[_EventCell]:
        placed, others = self._fields(entry)
        cells, repeated, unsaid = [], [], []
        defaults = self.showing.known.codebook(entry).defaults()
        for field in others:
            cursor, value = Cursor(entry.key, field.name), entry.values.get(field.name)
            # A usual value goes unsaid, unless "as above" would then seem to give it another.
            mark, usual = self.showing.stop_mark(cursor), (None, defaults.get(field.name))
            if field.fields and value:
                cells.append(self._people(entry, field))
            elif (
                not mark and value in usual and (not above or above.values.get(field.name) in usual)
            ):
                unsaid.append(cursor)
            elif above and value is not None and value == above.values.get(field.name):
                repeated.append(cursor)
            else:
                is_plain = value is not None and not isinstance(value, int)
                text = ("" if is_plain else f"{field.label} ") + (field.kind.show(value) or "—")
                cells.append(_EventCell(line(mark, (text, colour_of(field))), [cursor]))
        for field in placed.values():
            if isinstance(place := entry.values.get(field.name), Place) and place.venue:
                is_whole = width_of(self._in_brief(field, place)) + 2 <= self.widths.get("place", 0)
                shows = [Cursor(entry.key, field.name)] if is_whole else []
                cells.append(_EventCell(line((place.venue, colour_of(field))), shows))
        if repeated:
            mark = next(filter(None, map(self.showing.stop_mark, repeated)), "")
            cells.append(_EventCell(line(mark, ("as above", QUIET)), repeated))
        return [*cells, _EventCell(self.showing.link(entry)), _EventCell(line(), unsaid)]

    def _people(self, entry: Entry, field: Field) -> _EventCell:
        """Only their names, so any with more to their row are seen when the event is opened."""
        people, cursor = entry.people(field.name), Cursor(entry.key, field.name)
        named, left = people[:PEOPLE_NAMED], len(people) - PEOPLE_NAMED
        text = "; ".join(map(describe, named)) + (f" and {left} more" if left > 0 else "")
        shows = [
            replace(cursor, row=index)
            for index, row in enumerate(named)
            if [*row.values] == ["name"]
        ]
        whole = [cursor] if len(shows) == len(people) else []
        return _EventCell(
            line(self.showing.stop_mark(cursor), (text, colour_of(field))), shows + whole
        )


def _offers(showing: Showing, width: int, room: int) -> list[Content]:
    """The events that a digit adds. Each is shown in full once it is added."""
    if showing.form.cursor.entry is not None:
        return []
    lines = []
    for label, quote in showing.offered():
        lines.append(fit(line(" ", label), width))
        if quote and room >= 2 * len(showing.offers):
            lines.append(line("     ", quoted(quote, width - 5, "")))
    return lines[:room]


def _height(items: Sequence[Item]) -> int:
    return sum(len(item.lines) for item in items)
