"""The form: the focused event open, and the others in brief."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nightdesk.core.codebook import Field
from nightdesk.core.desk.edits import overruled_fields
from nightdesk.core.desk.form import Cursor, Entry
from nightdesk.core.desk.options import options
from nightdesk.core.desk.sheet import Sheet
from nightdesk.core.desk.stops import must_be_seen
from nightdesk.core.text import counted
from nightdesk.tui.keymap import Keymap, key_label
from nightdesk.tui.lines import Line, fit, joined, line, line_width, padded, width_of, wrap
from nightdesk.tui.panes.people import GridFocus, cell_text, column_keys, grid_columns, people_rows
from nightdesk.tui.styles import CURSOR, KEY, PLAIN, QUIET, STRONG, UNSURE, WARNING

WIDEST_LABEL = 12
LONGEST_QUOTE = 40


@dataclass(frozen=True)
class Item:
    """Lines that belong together, and the parts of the form that they show in full."""

    lines: list[Line]
    shows: tuple[Cursor, ...] = ()
    alternatives: Sequence[Line] = ()
    """Lines that follow, best first, of which a small screen shows only the first."""

    def compact(self) -> "Item":
        return Item([each for each in self.lines if each], self.shows, self.alternatives[:2])


class FormLayout:
    """The whole form as items, however tall that is."""

    def __init__(self, sheet: Sheet, keymap: Keymap, grid: GridFocus | None, width: int) -> None:
        self.sheet, self.form, self.known = sheet, sheet.form, sheet.known
        self.keymap, self.grid, self.width = keymap, grid, width
        self._stops = {stop.cursor: stop for stop in reversed(sheet.stops)}

    def items(self) -> Iterator[Item]:
        yield self._heading()
        numbers: Counter[str] = Counter()
        to_see = defaultdict(list)
        for cursor in must_be_seen(self.known, self.form):
            to_see[cursor.entry].append(cursor)
        previous, focused = None, self.form.focused
        for entry in self.form.entries:
            numbers[entry.codebook] += 1
            name = f"{self.known.codebook(entry).noun.capitalize()} {numbers[entry.codebook]}"
            if entry is focused:
                yield from self._open(entry, name)
            else:
                yield Item(self._brief(entry, name, previous), tuple(to_see[entry.key]))
            previous = entry

    def _heading(self) -> Item:
        counts = Counter(entry.codebook for entry in self.form.entries)
        text = " · ".join(
            counted(counts[name], book.noun) for name, book in self.known.codebooks.items()
        )
        cursor = Cursor()
        heading = self._mark(cursor) + line(
            (text, CURSOR if self.form.cursor == cursor else STRONG)
        )
        return Item([heading, *self._options(cursor, 2)], (cursor,))

    def _open(self, entry: Entry, name: str) -> Iterator[Item]:
        cursor = Cursor(entry.key)
        title = line(("▸ ", KEY), (name, CURSOR if self.form.cursor == cursor else STRONG))
        lines = wrap(joined(" · ", [title, self._link(entry)]), self.width, 4)
        yield Item([[], *lines, *self._options(cursor, 4)], (cursor,))
        fields = self.known.codebook(entry).fields
        label_width = min(WIDEST_LABEL, max(width_of(field.label) for field in fields))
        overruled = overruled_fields(self.known, entry) if entry.event_id else []
        for field in fields:
            if field.kind.name == "people":
                yield from self._people(entry, field, label_width)
            else:
                yield self._field(entry, field, label_width, field.name in overruled)
        if entry is not self.form.entries[-1]:
            yield Item([[]])

    def _field(self, entry: Entry, field: Field, label_width: int, overruled: bool) -> Item:
        cursor = Cursor(entry.key, field.name)
        indent = label_width + 7
        label, value = self._label(cursor, field, label_width), self._value(entry, field)
        if span := entry.spans.get(field.name):
            words = (self.sheet.opened.article.text or "")[span.start : span.end]
            quote = line((f"  “{words}”", QUIET))
            is_news = (
                words.casefold() not in field.kind.show(entry.values.get(field.name)).casefold()
            )
            if (
                is_news
                and len(words) <= LONGEST_QUOTE
                and line_width(label + value + quote) <= self.width
            ):
                value += quote
        lines = wrap(label + value, self.width, indent)
        if overruled:
            kept = field.kind.show(self.known.outcome(entry).get(field.name)) or "nothing"
            key = self.keymap.label("article", "stand")
            note = line(
                " " * indent, (f"the event has {kept} (", QUIET), (key, KEY), (" for this)", QUIET)
            )
            lines += wrap(note, self.width, indent)
        elif field.name in entry.stands:
            lines.append(line(" " * indent, ("this will be the event's", QUIET)))
        return Item(lines, (cursor,), alternatives=self._options(cursor, 6))

    def _people(self, entry: Entry, field: Field, label_width: int) -> Iterator[Item]:
        cursor, people = Cursor(entry.key, field.name), entry.people(field.name)
        here = self.form.cursor
        is_here = (here.entry, here.field) == (entry.key, field.name)
        grid = self.grid if is_here else None
        count = line((counted(len(people), "row") if people else "—", QUIET))
        keys = column_keys(field, grid, self.keymap, self.width) if grid else []
        yield Item(
            [self._label(cursor, field, label_width) + count, *keys, *self._options(cursor, 6)],
            (cursor,),
        )
        rows = people_rows(field, people, here.row if is_here else None, grid, self.width)
        for index, lines in enumerate(rows):
            row = Cursor(entry.key, field.name, index)
            yield Item(lines + self._options(row, 6), (row,))

    def _brief(self, entry: Entry, name: str, previous: Entry | None) -> list[Line]:
        """Every value, except those that the event above has too, which are only named."""
        parts, same = [line((name, STRONG))], []
        codebook = self.known.codebook(entry)
        for field in codebook.fields:
            value = entry.values.get(field.name)
            mark = self._mark(Cursor(entry.key, field.name), "")
            if not mark and value in (None, codebook.defaults().get(field.name)):
                continue
            if previous and not mark and value == previous.values.get(field.name):
                same.append(field.label)
            elif people := entry.people(field.name):
                cells = (
                    [cell_text(column, row) for column in grid_columns(field)] for row in people
                )
                parts.append(mark + line("; ".join(", ".join(filter(None, row)) for row in cells)))
            else:
                is_plain = value is not None and field.kind.name not in ("flag", "number")
                parts.append(
                    mark + line("" if is_plain else f"{field.label} ") + self._value(entry, field)
                )
        parts += [line((f"same {', '.join(same)}" if same else "", QUIET)), self._link(entry)]
        return wrap(line("  ") + joined((" · ", QUIET), parts), self.width, 4)

    def _link(self, entry: Entry) -> Line:
        mark = self._mark(Cursor(entry.key), "")
        event = self.known.event(entry.event_id)
        if event and event.articles == 1 and self.sheet.opened.standing and not mark:
            return line(f"event {event.number}")
        if event and event.articles:
            return mark + line(
                f"same as event {event.number} ({counted(event.articles, 'article')})"
            )
        return mark + line(("known already", UNSURE)) if mark else []

    def _label(self, cursor: Cursor, field: Field, width: int) -> Line:
        key = self.keymap.label("article", f"field.{field.name}")
        style = CURSOR if self.form.cursor == cursor else QUIET
        gap = padded(field.label, width)[len(field.label) :]
        return line((f"  {key:1} ", KEY), (field.label, style), f"{gap} ") + self._mark(
            cursor, "  "
        )

    def _value(self, entry: Entry, field: Field) -> Line:
        if field.name not in entry.values:
            return line(("—", QUIET))
        return line((field.kind.show(entry.values[field.name]), PLAIN))

    def _mark(self, cursor: Cursor, otherwise: str = "") -> Line:
        if stop := self._stops.get(cursor):
            return line(("! ", WARNING) if stop.kind == "problem" else ("? ", UNSURE))
        return line(otherwise)

    def _options(self, cursor: Cursor, indent: int) -> list[Line]:
        """As many to a line as fit, and none broken across two if it can be helped."""
        if cursor != self.form.cursor:
            return []
        keys = self.keymap.keys("grid" if self.grid else "article", "option")
        lines: list[Line] = []
        has_room = False
        for key, offer in zip(keys, options(self.known, self.form), strict=False):
            option = line((key_label(key), KEY), f" {offer.label}")
            if has_room and line_width(lines[-1] + option) + 3 <= self.width:
                lines[-1] += line("   ") + option
            elif cursor.entry is None:  # an event to add is shown in full once it is added
                lines.append(fit(line(" " * indent) + option, self.width))
            else:
                wrapped = wrap(line(" " * indent) + option, self.width, indent + 2)
                lines, has_room = lines + wrapped, len(wrapped) == 1
        return lines


class FormPane:
    """The part of the form that fits, scrolled to the cursor."""

    def __init__(self) -> None:
        self._top = 0
        self.shown: list[Cursor] = []
        """What the last drawing showed in full."""

    def draw(self, items: list[Item], cursor: Cursor, height: int) -> list[Line]:
        lines: list[Line] = []
        extents = []
        for item in items:
            start = len(lines)
            lines += [*item.lines, *item.alternatives]
            extents.append((item, start, len(lines)))
        room = height if len(lines) <= height else max(1, height - 1)
        title = next((start for item, start, _ in extents if Cursor(cursor.entry) in item.shows), 0)
        for item, start, end in extents:
            if cursor in item.shows and not self._top <= start <= end <= self._top + room:
                self._top = title if end - title <= room else start
        self._top = max(0, min(self._top, len(lines) - room))
        bottom = self._top + room
        self.shown = [
            shown
            for item, start, end in extents
            # One item taller than the pane can never be seen more fully than from its top.
            if self._top <= start
            and (end <= bottom or (start == self._top and cursor in item.shows))
            for shown in item.shows
        ]
        if len(lines) <= height:
            return lines
        hidden = [
            f"↑ {self._top}" * bool(self._top),
            f"↓ {len(lines) - bottom}" * (len(lines) > bottom),
        ]
        return [
            *lines[self._top : bottom],
            line((f"  {' '.join(filter(None, hidden))} more lines", UNSURE)),
        ]
