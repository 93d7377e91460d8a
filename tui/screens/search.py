"""Search: one input, with the events, people and articles that it finds listed as it is typed."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from nightdesk.core.codebook.dates import iso
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.events import get_event, hidden_events
from nightdesk.core.dataset.query import LONGEST
from nightdesk.core.dataset.search import Found, PersonHit, Search
from nightdesk.core.dataset.selection import Selector
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import PartialDate, Record, Size
from nightdesk.core.store.search import ArticleHit, blind_articles, passage
from nightdesk.core.text import counted
from nightdesk.tui.actions import Action
from nightdesk.tui.screens.base import Desk
from nightdesk.tui.screens.listing import TableScreen
from nightdesk.tui.text import Part, fit, joined, line, wrap
from nightdesk.tui.themes import DATE, FOUND, GOOD, KEY, PEOPLE, QUIET, SIZE, WARNING
from nightdesk.tui.widgets.events import event_heading, event_line, values_line
from nightdesk.tui.widgets.prompt import Pick, Prompt
from nightdesk.tui.widgets.table import Column

PAUSE_SECONDS = 0.03
"""A letter is shown at once. The search waits this long, so that a burst of them costs one."""
SHOWN_BEFORE_OTHERS = 8
"""So many events, or people, are listed where something else follows them."""
BLIND_NOTE = "Events of articles that you are to code blind are hidden."
_EXAMPLES = {
    "when": "june 2020 · since 2020-06-01 · 2018..2019",
    "where": "in:ohio · near:columbus oh within:50km",
    "what": "tag:police · -tag:guns · size>1000 · is:detained · sex:woman",
    "then": "sort:size · top:10 · by month · by region,tag",
}


class Folded(Record, frozen=True):
    number: int
    nouns: tuple[str, str]


class ToCount(Record, frozen=True):
    groups: tuple[str, ...]


Row = int | PersonHit | ArticleHit | Folded | ToCount
"""An event goes by its number, and is read only when it is drawn."""


class SearchScreen(TableScreen[Row]):
    columns = (
        Column(width=7, right=True),
        Column(width=10),
        Column(grows=True),
        Column(right=True),
    )
    when_empty = "Nothing matches that."
    detail_lines = 4

    def __init__(self, desk: Desk, text: str = "") -> None:
        super().__init__(desk)
        self._text = self._searched = text
        self._search = Search(self.dataset, self.sitting.coder)
        self._hidden = hidden_events(self.dataset, self.sitting.coder)
        self._found, self._problem = Found(), ""
        self._unfolded: set[tuple[str, str]] = set()
        self.prompt = Prompt(
            "search",
            text=text,
            hint="Words, a date, a filter, or an event's number",
            longest=LONGEST,
            on_change=self._typed,
            actions=self._keys,
        )

    def load(self) -> Sequence[Row]:
        self._searched = self._text
        try:
            self._found, self._problem = self._search.find(self._text), ""
        except NightdeskError as error:
            self._found, self._problem = Found(), str(error)
        found = self._found
        counts = ["Search", counted(len(found.events), "event")]
        counts += [counted(len(found.people), "person", "people")] * bool(found.people)
        if found.query.words:
            counts.append("over " * found.more_articles + counted(len(found.articles), "article"))
        self.heading = " · ".join(counts)
        return [
            *([ToCount(found.query.groups)] if found.query.groups else []),
            *self._some(found.events, ("event", "events"), found.people or found.articles),
            *self._some(found.people, ("person", "people"), found.articles),
            *found.articles,
        ]

    def reload(self) -> None:
        self._search = Search(self.dataset, self.sitting.coder)
        super().reload()

    def keep_up(self) -> None:
        """The partner may have just added a blind coding to an event that is listed."""
        if (hidden := hidden_events(self.dataset, self.sitting.coder)) != self._hidden:
            self._hidden = hidden
            self.reload()

    def above(self, width: int) -> Iterator[Part]:
        """The reading always has its line, so that the list does not jump."""
        found = self._found
        if problem := self._problem or next(iter(found.slips), ""):
            yield from wrap((f"! {problem}", WARNING), width, 2)[:2]
        else:
            yield fit((found.reading or "Every event, latest first", QUIET), width)
        if blind_articles(self.dataset.store, self.sitting.coder):
            yield BLIND_NOTE, QUIET

    def cells(self, row: Row) -> Sequence[Part]:
        match row:
            case ToCount(groups):
                return "", "", (f"▸ count these by {' and '.join(groups)}", KEY), ""
            case Folded(number, (one, many)):
                return "", "", (f"⋯ {counted(number, f'more {one}', f'more {many}')}", KEY), ""
            case PersonHit():
                events = (f" · {counted(len(row.events), 'event')}", QUIET)
                return ("person", QUIET), "", line((row.name, PEOPLE), events), ""
            case ArticleHit():
                return (f"#{row.id}", QUIET), (row.day, QUIET), row.title, ""
        return self._event_cells(row)

    def detail_heading(self, row: Row) -> Part:
        if not self._searched.strip() and not self.table.cursor:
            return "What you can type"
        match row:
            case int():
                return event_heading(get_event(self.dataset, row))
            case PersonHit():
                return row.name
            case ArticleHit():
                return f"article #{row.id}"
        return ""

    def detail(self, row: Row, width: int) -> Iterator[Part]:
        if not self._searched.strip() and not self.table.cursor:
            yield from (line((f"{topic:7}", QUIET), each) for topic, each in _EXAMPLES.items())
            return
        match row:
            case int():
                yield event_line(self.dataset, get_event(self.dataset, row))
            case PersonHit():
                yield from (fit(self._leading_to(each), width) for each in row.events)
            case ArticleHit():
                pieces = passage(self.dataset.store, row.id, self._found.query.words)
                marked = line(*((text, FOUND * (n % 2)) for n, text in enumerate(pieces)))
                yield from wrap(marked, width)[: self.detail_lines - 1] if marked else ()
                events = self._search.coding_of(row.id)
                yield from (fit(self._leading_to(each.number), width) for each in events or ())
                if not events:
                    yield "→ waiting" if events is None else "→ no event to show", QUIET
            case ToCount():
                yield "A table and a chart, with attendance or victims, to export.", QUIET

    def actions(self) -> list[Action]:
        """For a second click on a row. The keys are those of the input, which is always open."""
        return [Action("open", self._open), *super().actions()]

    def move(self, step: int) -> None:
        self._catch_up()
        super().move(step)

    def _keys(self) -> list[Action]:
        def going_on(name: str, go_to: Callable[[str], None]) -> Action:
            return Action(name, partial(self._go_on, go_to), name)

        return [
            Action("take", self._open, "open"),
            going_on("count", self.desk.go_to.count),
            going_on("statistics", self.desk.go_to.statistics),
            going_on("export", self.desk.go_to.export),
            *self.moves(),
        ]

    def _event_cells(self, number: int) -> Sequence[Part]:
        """The date and the size have columns, so that an order by either can be followed."""
        event = get_event(self.dataset, number)
        if not (codebook := self.dataset.all_codebooks.get(event.codebook)):
            return (str(number), QUIET), "", event_line(self.dataset, event), ""
        rest = dict(event.values)
        date, size = (
            rest.pop(field.name, None) if field else None
            for field in (codebook.date_field, codebook.size_field)
        )
        style = {"verified": GOOD, "retracted": WARNING}.get(event.verdict)
        what = joined(" ", [(event.verdict, style) if style else "", values_line(codebook, rest)])
        day = iso(date) if isinstance(date, PartialDate) else None
        crowd = f"{size.number:,}" if isinstance(size, Size) and size.number is not None else ""
        return (str(number), QUIET), (day or "", DATE), what, (crowd, SIZE)

    def _leading_to(self, number: int) -> Part:
        event = get_event(self.dataset, number)
        return line((f"→ {event_heading(event)}  ", QUIET), event_line(self.dataset, event))

    def _some(self, rows: Sequence[Row], nouns: tuple[str, str], rest: object) -> Sequence[Row]:
        extra = len(rows) - SHOWN_BEFORE_OTHERS
        if rest and extra > 1 and nouns not in self._unfolded:
            return [*rows[:SHOWN_BEFORE_OTHERS], Folded(extra, nouns)]
        return rows

    def _open(self) -> None:
        self._catch_up()
        match self.row:
            case ToCount():
                self._go_on(self.desk.go_to.count)
            case Folded(nouns=nouns):
                self._unfolded.add(nouns)
                super().reload()
            case PersonHit(code=code):
                self.desk.go_to.person(code)
            case ArticleHit(id=article_id):
                self.desk.open_article(article_id)
            case number:
                self.desk.go_to.event(number)

    def _go_on(self, go_to: Callable[[str], None]) -> None:
        """A slip is shown here, where it can be mended."""
        with self.dataset.store.read():
            self._search.selector.select(self._text).checked()
        go_to(self._text)

    def _typed(self, text: str | None) -> None:
        if text is None:
            self.close()
        else:
            self._text = text
            self.desk.after(PAUSE_SECONDS, partial(self._after_pause, text))

    def _after_pause(self, text: str) -> None:
        if text == self._text:
            self._catch_up()

    def _catch_up(self) -> None:
        if self._searched != self._text:
            self.table.cursor = 0
            self._unfolded.clear()
            super().reload()


def query_prompt(dataset: Dataset, text: str, take: Callable[[str, str], object]) -> Prompt:
    """For a screen that a query narrows. `take` is given it as typed, and as it was read."""
    selector = Selector(dataset)

    def picks(typed: str) -> list[Pick]:
        if not typed.strip():
            return [Pick("no filter", partial(take, "", ""))]
        with dataset.store.read():
            found = selector.select(typed).checked()
            events = (f"  {counted(len(found.numbers), 'event')}", QUIET)
        return [Pick(line(str(found), events), partial(take, typed, str(found)))]

    hint = "As in search: june 2020 · in:ohio · tag:police · size>1000 · is:verified"
    return Prompt("filter", picks, text=text, hint=hint, longest=LONGEST, most_shown=1)
