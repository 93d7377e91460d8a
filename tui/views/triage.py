"""Title triage: a screenful of unlikely articles, to skip or keep on their titles alone."""

from collections.abc import Callable, Sequence
from math import inf
from typing import TYPE_CHECKING

from nightdesk.core.records import Article
from nightdesk.core.store.articles import get_articles
from nightdesk.core.store.queue import skippable_ids
from nightdesk.core.text import counted
from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line, line, wrap
from nightdesk.tui.styles import GOOD, QUIET
from nightdesk.tui.views.listing import ListView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

LEAD_LINES = 3
CHROME_LINES = 4 + LEAD_LINES
"""The bar, the instruction, a rule and the lead, and one spare for a two-line message."""


class TriageView(ListView[Article]):
    title = "Title triage"
    when_empty = "None of the articles that `prepare` has scored is low enough to skip."
    weights = ListView.weights | {"open": Weight.DECIDING}

    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self._screenful = 0
        self._kept: set[int] = set()
        self._seen: set[int] = set()

    def load(self) -> Sequence[Article]:
        store, drafted = self.dataset.store, self.dataset.drafts.drafted_by_anyone()
        low = skippable_ids(
            store, self.sitting.coder, self.dataset.codebooks, self._screenful + len(drafted)
        )
        self.painted_at = inf
        return get_articles(store, [each for each in low if each not in drafted][: self._screenful])

    def draw(self, width: int, height: int) -> list[Line]:
        fits = max(1, height - CHROME_LINES + 1)
        if not self._screenful or fits < len(self.rows) - 1:
            self._screenful = max(1, fits - 1)
            self.refresh()
        return super().draw(width, height)

    def on_paint(self) -> Callable[[float], None]:
        rows, shown, mark_painted = self.rows, self.rows_shown(), super().on_paint()

        def painted(at: float) -> None:
            self._seen.update(article.id for article in shown)
            if rows is self.rows:
                mark_painted(at)

        return painted

    def above(self, width: int) -> list[Line]:
        return [
            line(
                ("  These score low under every codebook. Keep any that may have an event.", QUIET)
            )
        ]

    def describe(self, row: Article, width: int) -> Line:
        fate = ("keep  ", GOOD) if row.id in self._kept else ("skip  ", QUIET)
        return line(fate, row.title or row.url or "")

    def detail(self, row: Article, width: int) -> list[Line]:
        lead = " ".join((row.text or "")[: width * LEAD_LINES].split())
        return [*wrap(line((f" {lead}", QUIET)), width, 1), [], []][:LEAD_LINES]

    def hints(self) -> list[tuple[str, str]]:
        skipped = sum(article.id not in self._kept for article in self.rows)
        return [("mark", "keep"), ("open", f"skip {skipped}"), ("undo", "undo"), ("back", "close")]

    def do_mark(self) -> None:
        self._kept ^= {self.row.id}
        self.do_down()

    def do_open(self) -> None:
        if seen := {article.id for article in self.rows} & self._seen:
            skipped = self.sitting.triage(sorted(seen - self._kept), sorted(seen & self._kept))
            self.shell.say(f"Skipped {counted(skipped, 'article')}, kept {len(seen & self._kept)}.")
            self.cursor = 0
            self.refresh()
        if not self.rows:
            self.do_back()
