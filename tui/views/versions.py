"""Mends the article on the desk: its date, title or text, or another of its versions."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from nightdesk.core.dataset.articles import MAX_LINE_CHARACTERS, differences
from nightdesk.core.dataset.revising import edit_article, restore_version
from nightdesk.core.records import Part
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.versions import Version, versions_of
from nightdesk.core.text import counted
from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line, line, padded, wrap
from nightdesk.tui.panes.heading import when
from nightdesk.tui.prompt import Pick, Prompt
from nightdesk.tui.styles import QUIET, STRONG
from nightdesk.tui.views.add_article import published_prompt
from nightdesk.tui.views.listing import ListView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

PREVIEW_CHARACTERS = 3_000


class VersionsView(ListView[Version]):
    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self._id = self.sitting.current_sheet().opened.article.id
        self._current = get_article(self.dataset.store, self._id)
        self.title = f"Versions of #{self._id}"

    def load(self) -> Sequence[Version]:
        self._current = get_article(self.dataset.store, self._id)
        return versions_of(self.dataset.store, self._id)

    def above(self, width: int) -> list[Line]:
        return [line((" Paste to replace the article's text.", QUIET)), []]

    def describe(self, row: Version, width: int) -> Line:
        article = row.article
        came = f"{row.origin} by {row.author}, {when(row.made)}" if row.author else row.origin
        is_current = article.version == self._current.version
        other = ", ".join(differences(article, self._current))
        state = ("current", STRONG) if is_current else (other and f"another {other}", QUIET)
        return line(padded(str(article.version), 4), padded(came, 34), " ", state)

    def detail(self, row: Version, width: int) -> list[Line]:
        article = row.article
        day = f"{article.published:%a %Y-%m-%d}" if article.published else "no date"
        words = counted(len((article.text or "").split()), "word")
        about = (day, article.outlet, words, "partial" * article.partial)
        lines = [
            line((f" {article.title or 'Untitled'}", STRONG)),
            line((f" {' · '.join(filter(None, about))}", QUIET)),
            *(line(f" {each}") for each in (article.text or "")[:PREVIEW_CHARACTERS].splitlines()),
        ]
        return [each for whole in lines for each in wrap(whole, width - 1, 1)]

    def hints(self) -> list[tuple[str, str]]:
        restore = [("open", "restore")] if len(self.rows) > 1 else []
        return [("field.date", "date"), ("edit", "title"), *restore, ("back", "close")]

    def weight(self, action: str) -> Weight:
        return Weight.CAREFUL if action == "open" else super().weight(action)

    def keep_up(self) -> None:
        """An undo can put another article on the desk."""
        if not self.sitting.sheet or self.sitting.sheet.opened.article.id != self._id:
            self.shell.close(self)

    def paste(self, text: str) -> None:
        self._set("text", text)

    def do_open(self) -> None:
        number = self.row.article.version
        self._revise(partial(restore_version, self.dataset, self.sitting.coder, self._id, number))

    def do_edit(self) -> None:
        def picks(text: str) -> list[Pick]:
            return [Pick(text, partial(self._set, "title", text))] if text.strip() else []

        self.prompt = Prompt("title", picks, text=self._current.title, longest=MAX_LINE_CHARACTERS)

    def do_field(self, name: str) -> None:
        if name == "date":
            today = self._current.crawled or date.today()
            self.prompt = published_prompt(today, partial(self._set, "published"))

    def _set(self, part: Part, value: str | date | None) -> None:
        self._revise(partial(edit_article, self.dataset, self.sitting.coder, self._id, part, value))

    def _revise(self, change: Callable[[], None]) -> None:
        self.sitting.revise(change)
        self.shell.close(self)
        self.shell.say(f"#{self._id} is revised. {self.key('undo')} takes that back.")
