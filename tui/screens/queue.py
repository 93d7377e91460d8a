"""The night's queue, with title triage as one of its filters, and the copies that have left it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from nightdesk.core.desk.queue import UNLIKELY, Queue, QueueFilter, read_filter
from nightdesk.core.errors import NightdeskError
from nightdesk.core.store.articles import headings
from nightdesk.core.store.copies import latest_carried
from nightdesk.core.store.reviews import standing_reviews
from nightdesk.core.text import counted
from nightdesk.tui.actions import Action, Click, link_to, numbered
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk
from nightdesk.tui.screens.listing import TableScreen
from nightdesk.tui.text import Part, fit, joined, line, when, wrap
from nightdesk.tui.themes import GOOD, KEY, QUIET, WARNING
from nightdesk.tui.widgets.events import values_line
from nightdesk.tui.widgets.prompt import Prompt
from nightdesk.tui.widgets.queue import Listed, listed
from nightdesk.tui.widgets.table import Column

WIDE_FROM = 100
TALL_FROM = 30
MOST_CARRIED = 500


class Tab(NamedTuple):
    label: str
    states: tuple[str, ...]
    """What it adds to the typed filter, as `is:` would."""
    when_empty: str


TONIGHT = Tab("tonight", (), "Nothing waits, and nothing was done tonight.")
TRIAGE = Tab(
    "title triage",
    (UNLIKELY,),
    "None of the articles that `prepare` has scored is low enough to skip.",
)
TABS = (
    TONIGHT,
    Tab("waiting", ("waiting",), "Nothing waits."),
    Tab("done", ("done",), "Nothing has been done tonight."),
    TRIAGE,
)
_FILTER_HINT = "Type words, or outlet:NAME, suggested:attacks, suggested:nothing, is:held."


class QueueScreen(TableScreen[int]):
    """A row for each article. Title triage lists one screenful at a time, and decides it."""

    def __init__(self, desk: Desk, tab: Tab = TONIGHT) -> None:
        super().__init__(desk)
        self._tab, self._opened_on = tab, tab
        self._typed = self._trouble = ""
        self._filter = QueueFilter()
        self._found: list[int] = []
        self._listed: dict[int, Listed] = {}
        self._kept: set[int] = set()
        self._seen: set[int] = set()
        self._queue, self._progress = Queue(self.dataset, self.sitting.coder), self.sitting.progress
        if sheet := self.sitting.sheet:
            self._go_to_article(sheet.opened.article.id)

    def load(self) -> Sequence[int]:
        self._found = self._queue.matching(QueueFilter(states=self._tab.states), self._filter)
        self._listed.clear()
        return self._found

    def reload(self) -> None:
        under_cursor = self.row if self.rows else None
        self._progress = self.sitting.progress
        self._queue.read_again()
        super().reload()
        self._go_to_article(under_cursor)

    def keep_up(self) -> None:
        """It follows the partner's work, but never shifts the titles that are being triaged."""
        progress = self.sitting.progress
        if progress is not self._progress and self._tab is not TRIAGE:
            if progress != self._progress:
                self.reload()
            self._progress = progress
            self._listed.clear()

    def actions(self) -> list[Action]:
        if self._tab is TRIAGE:
            own = [
                Action("mark", self._keep, "keep", words="keep this article in the queue"),
                Action("open", self._skip, "skip the rest", Weight.DECIDING, "skip the rest"),
                Action("undo", self.undo, "undo", Weight.REACHING),
            ]
        else:
            own = [Action("open", self._open, "open", words="put this article on the desk")]
        here = TABS.index(self._tab)
        return [
            *own,
            Action("filter", self._ask_for_filter, "filter", words="filter the queue"),
            Action("next", partial(self._turn_to, here + 1), words="next tab"),
            Action("previous", partial(self._turn_to, here - 1), words="previous tab"),
            *numbered(self._turn_to, (f"list: {tab.label}" for tab in TABS)),
            *super().actions(),
        ]

    def clicked(self, click: Click) -> Action | None:
        index = self.table.index_at(click.at) if click.widget is self.table else None
        if self._tab is not TRIAGE or index is None:
            return super().clicked(click)
        return Action("", partial(self._keep, index))

    def above(self, width: int) -> Iterator[Part]:
        keys = [*self.desk.keymap.keys("list", "option"), *[""] * len(TABS)]
        yield joined("   ", (self._tab_label(nth, keys[nth]) for nth in range(len(TABS))))

    def arrange_panes(self) -> None:
        is_wide, height = self._is_wide(), self.app.size.height
        outlet = 17 if is_wide else 10
        name = "Title triage" if self._tab is TRIAGE else "Queue"
        self.heading = joined(" · ", (name, self._typed))
        if self._tab is TRIAGE:
            self.columns = (Column(width=4), Column(grows=True), *[Column(width=outlet)] * is_wide)
        else:
            self.columns = (
                Column("", 8),
                *[Column("#", right=True)] * is_wide,
                Column("  title", grows=True),
                Column("outlet", outlet),
                Column("events", 21 if is_wide else 11),
            )
        self.detail_lines = (2 if self._tab is TRIAGE else 3) * (2 if height >= TALL_FROM else 1)
        self.when_empty = "No article matches that." if self._typed else self._tab.when_empty
        super().arrange_panes()

    def draw(self) -> None:
        if self._tab is TRIAGE and self.rows != (screenful := self._found[: self.table.room]):
            self.table.items = screenful
            self.unsee()
        super().draw()

    def witness(self) -> Callable[[], None]:
        shown, painted = self.table.shown if self._tab is TRIAGE else (), super().witness()

        def saw_titles() -> None:
            self._seen.update(shown)
            painted()

        return saw_titles

    def cells(self, row: int) -> Sequence[Part]:
        each, is_wide = self._listing(row), self._is_wide()
        outlet = (each.row.outlet or "", QUIET)
        if self._tab is TRIAGE:
            fate = ("keep", GOOD) if row in self._kept else ("skip", QUIET)
            return fate, each.row.title, *[outlet] * is_wide
        events = each.events(self.dataset, is_brief=not is_wide)
        return each.state(), *[(str(row), QUIET)] * is_wide, each.title(), outlet, events

    def detail_heading(self, row: int) -> Part:
        return f"#{row} · {self._listing(row).row.title}"

    def detail(self, row: int, width: int) -> Iterator[Part]:
        """The lead, and as many events as fit under it."""
        each = self._listing(row).row
        lead, events = self._queue.preview(each)
        verb = "coded" if each.is_done else "suggested"
        room = self.detail_lines * 2 // 3
        found = [
            fit(line((f"{verb}  ", QUIET), values_line(self.dataset.codebook(name), values)), width)
            for name, values in events[:room]
        ]
        if len(events) > room:
            found[-1] = line((f"and {len(events) - room + 1} more", QUIET))
        yield from wrap(lead or ("It has no text.", QUIET), width)[: self.detail_lines - len(found)]
        yield from found

    def status(self) -> Part:
        if self._trouble or self._tab is not TRIAGE or not self.rows:
            return self._trouble, WARNING
        return f"{len(self._found):,} with a low score. Keep any that may have an event.", QUIET

    def _is_wide(self) -> bool:
        return self.app.size.width >= WIDE_FROM

    def _listing(self, article_id: int) -> Listed:
        if article_id not in self._listed:
            index, reach = self._found.index(article_id), self.table.room
            rows = listed(self.sitting, self._queue, self._found, index, index + reach)
            self._listed |= {each.row.article_id: each for each in rows}
        return self._listed[article_id]

    def _tab_label(self, nth: int, key: str) -> Part:
        tab = TABS[nth]
        counts = [self._queue.count(state) for state in tab.states if state != UNLIKELY]
        count = "" if tab is TRIAGE else f" {sum(counts or [len(self._queue.stories)]):,}"
        label = (tab.label + count, "bold underline" if tab is self._tab else QUIET)
        return line((key, KEY), " ", label).stylize(link_to("option", nth))

    def _go_to_article(self, article_id: int | None) -> None:
        """If it is listed. Triage always starts at its first title."""
        if self._tab is TRIAGE:
            self.go_to(0)
        elif article_id in self.rows:
            self.go_to(self.rows.index(article_id))

    def _turn_to(self, nth: int) -> None:
        under_cursor = self.row if self.rows else None
        self._tab, self.table.cursor = TABS[nth % len(TABS)], 0
        super().reload()
        self._go_to_article(under_cursor)

    def _open(self) -> None:
        self.sitting.jump(self.row)
        self.close()

    def _ask_for_filter(self) -> None:
        self.prompt = Prompt(
            "filter",
            text=self._typed,
            hint=_FILTER_HINT,
            on_change=self._narrow,
            actions=self.moves,
        )
        self.desk.soon(partial(self._read_ahead, self._queue.reading_ahead()))

    def _read_ahead(self, steps: Iterator[int]) -> None:
        """A step at a time between keys, while the filter is being typed."""
        if self.prompt and next(steps, 0):
            self.desk.soon(partial(self._read_ahead, steps))

    def _narrow(self, typed: str | None) -> None:
        """Leaving the input drops the filter."""
        try:
            self._filter, self._trouble = read_filter(typed or "", self.dataset.codebooks), ""
        except NightdeskError as error:
            self._trouble = str(error)
        else:
            self._typed, self.table.cursor = (typed or "").strip(), 0
            super().reload()

    def _keep(self, index: int | None = None) -> None:
        """The article under the cursor, or one that was clicked."""
        self.go_to(self.table.cursor if index is None else index)
        self._kept ^= {self.row}
        self.move(index is None)

    def _skip(self) -> None:
        if seen := self._seen.intersection(self.rows):
            kept = seen & self._kept
            skipped = self.sitting.triage(sorted(seen - kept), sorted(kept))
            self.desk.say(f"Skipped {counted(skipped, 'article')}, kept {len(kept)}.")
            self.reload()
        if not self.rows and self._opened_on is TRIAGE and not self._typed:
            self.close()


class CarriedScreen(TableScreen[int]):
    """The copies that were carried over unasked, on any night, to look at or to correct."""

    heading = "Carried over"
    when_empty = "No copy has been carried over."
    columns = (
        Column("carried"),
        Column("copy", right=True),
        Column("from", right=True),
        Column("title", grows=True),
        Column("outlet"),
    )

    def load(self) -> Sequence[int]:
        return latest_carried(self.dataset.store, MOST_CARRIED)

    def cells(self, row: int) -> Sequence[Part]:
        store = self.dataset.store
        title, outlet = headings(store, [row])[row]
        carried = (
            ((when(review.made), QUIET), f"#{row}", f"#{review.source_article_id}")
            for review in standing_reviews(store, row).values()
            if review.source_article_id
        )
        return *next(carried, ("", f"#{row}", "")), title, (outlet or "", QUIET)

    def actions(self) -> list[Action]:
        return [
            Action("open", lambda: self.desk.open_article(self.row), "open"),
            *super().actions(),
        ]
