"""What the table of events and the open event's form share: rows that know what they have shown."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual.content import Content

from nightdesk.core.desk.form import Cursor, Entry, Offer, Quote
from nightdesk.core.desk.sheet import Sheet
from nightdesk.core.text import counted
from nightdesk.tui.actions import link_to
from nightdesk.tui.keymap import Keymap, key_label
from nightdesk.tui.text import Part, fit, joined, line, width_of
from nightdesk.tui.themes import KEY, QUIET, UNSURE, WARNING
from nightdesk.tui.widgets.lines import Lines

CURSOR, ROW = ".form--cursor", ".form--row"


@dataclass(frozen=True)
class Item:
    """Lines that belong together, and the parts of the form that they show in full."""

    lines: list[Content]
    cursor: Cursor | None = None
    """Where a click on them goes."""
    shows: Sequence[Cursor] = ()


class Showing:
    """What one drawing of the form needs to know, worked out once."""

    def __init__(
        self,
        sheet: Sheet,
        offers: Sequence[Offer],
        keymap: Keymap,
        context: str,
        column: str | None,
    ) -> None:
        """`column` is the one under the cursor, while the grid of people is being edited."""
        self.sheet, self.form, self.known = sheet, sheet.form, sheet.known
        self.offers, self.keymap, self.column = offers, keymap, column
        self._digits = keymap.keys(context, "option")
        self._stops = {stop.cursor: stop for stop in reversed(sheet.stops)}

    def stop_mark(self, cursor: Cursor, otherwise: str = "") -> Part:
        if stop := self._stops.get(cursor):
            return ("! ", WARNING) if stop.kind == "problem" else ("? ", UNSURE)
        return otherwise

    def pointer(self, cursor: Cursor) -> Part:
        return "▸ " * (cursor == self.form.cursor), KEY

    def counts(self) -> Content:
        counts, books = Counter(each.codebook for each in self.form.entries), self.known.codebooks
        text = " · ".join(counted(counts[name], book.noun) for name, book in books.items())
        return line(self.pointer(Cursor()), self.stop_mark(Cursor()), text)

    def link(self, entry: Entry) -> Content:
        """Which known event it is, or that it may be one."""
        mark, event = self.stop_mark(Cursor(entry.key)), self.known.event(entry.event_id)
        if event and event.articles == 1 and self.sheet.opened.standing and not mark:
            return line(f"event {event.number}")
        if event and event.verdict == "retracted":
            return line(mark, (f"same as event {event.number} (retracted: not counted)", WARNING))
        if event and event.is_reported:
            return line(mark, f"same as event {event.number} ({event.backing})")
        return line(mark, ("known already", UNSURE)) if mark else line()

    def offered(self, colour: str = "") -> list[tuple[Content, Quote | None]]:
        """Each offer with its digit, and the words that it came from."""
        found = []
        for nth, (key, offer) in enumerate(zip(self._digits, self.offers, strict=False)):
            box = {None: "", True: "[x] ", False: "[ ] "}[offer.is_on]
            style = {None: "", True: f"bold {colour}", False: QUIET}[offer.is_on]
            label = line((key_label(key), KEY), " ", (box + offer.label, style))
            found.append((label.stylize(link_to("option", nth)), offer.quote))
        return found


class Rows(Lines):
    """Items of a few lines each, of which only those in sight are laid out."""

    COMPONENT_CLASSES = {"form--cursor", "form--row"}

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Cursor] = []
        """What the lines show in full."""
        self.heading, self.footnote = line(), line()
        self.laid_out: list[Content] = []
        self._cursors: list[Cursor | None] = []
        self._top = 0

    def cursor_at(self, y: int) -> Cursor | None:
        return self._cursors[y] if 0 <= y < len(self._cursors) else None

    def _in_sight(self, count: int, at: int, room: int, height: Callable[[int], int]) -> range:
        """The items that fit, with number `at` among them.

        It turns a whole page when it has to move, since Enter then has most to show.
        """

        def starting(top: int) -> range:
            end, left = top + 1, room - height(top)
            while end < count and (left := left - height(end)) >= 0:
                end += 1
            return range(top, end)

        if not count:
            return range(0)
        tops = (min(self._top, at), 0, at)
        sight = next(each for top in tops if at - top < room and at in (each := starting(top)))
        while sight.start and sight.stop == count and starting(sight.start - 1).stop == count:
            sight = range(sight.start - 1, count)
        self._top = sight.start
        return sight

    def _take(self, items: Sequence[Item], room: int) -> None:
        """One item taller than the pane can never be seen more fully than from its top."""
        self.laid_out, self._cursors, self.shown = [], [], []
        for item in items:
            is_first = not self.shown and len(item.lines) > room > len(self.laid_out)
            if len(self.laid_out) + len(item.lines) <= room or is_first:
                self.shown += item.shows
            self.laid_out += item.lines
            self._cursors += [item.cursor] * len(item.lines)
        del self.laid_out[room:]


def quoted(quote: Quote, room: int, colour: str) -> Content:
    """The words, with as much of their sentence on each side as there is room for."""
    before, words, after = quote.before, quote.words, quote.after
    spare = room - width_of(words)
    if spare <= 0:
        return fit((words, f"italic {colour}"), room)
    share = max(spare * 2 // 3, spare - width_of(after))
    if width_of(before) > share:
        before = "…" + before[len(before) - share + 1 :].partition(" ")[2] if share else ""
    if width_of(after) > (share := max(0, spare - width_of(before))):
        after = after[:share].rpartition(" ")[0] + "…" if share else ""
    return line((before, "dim italic"), (words, f"italic {colour}"), (after, "dim italic"))


def more(above: int, below: int) -> Content:
    hidden = joined(" ", [f"↑ {above}" * bool(above), f"↓ {below}" * bool(below)])
    return line((f"{hidden.plain} more", f"not dim {UNSURE}")) if hidden else hidden
