"""Questions, disagreements and conflicts, in one list."""

from collections.abc import Sequence

from nightdesk.core.store.questions import Question, open_questions
from nightdesk.tui.lines import Line, line, padded, wrap
from nightdesk.tui.panes.heading import when
from nightdesk.tui.styles import QUIET, UNSURE
from nightdesk.tui.views.listing import ListView
from nightdesk.tui.views.settle import SettleView


class QuestionsView(ListView[Question]):
    title = "Questions and disagreements"
    when_empty = "There is nothing to settle."

    def load(self) -> Sequence[Question]:
        return open_questions(self.dataset.store)

    def describe(self, row: Question, width: int) -> Line:
        asked = f"{padded(row.coder, 9)} {padded(when(row.made), 11)}#{row.article_id}  "
        return line((padded(row.kind, 14), UNSURE), (asked, QUIET), row.title)

    def detail(self, row: Question, width: int) -> list[Line]:
        return wrap(line(f" {row.coder} asks: {row.note}"), width, 1) if row.note else []

    def do_open(self) -> None:
        if self.row.kind == "question":
            self.shell.open_article(self.row.article_id)
        else:
            self.shell.push(SettleView(self.shell, self.row.article_id))
