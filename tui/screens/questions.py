"""What the two coders have to settle: the list of it, and two codings side by side."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from nightdesk.core.dataset.agreement import paired
from nightdesk.core.desk.opening import Opened, open_article
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Review, Values
from nightdesk.core.store.reviews import Question, open_questions
from nightdesk.tui.actions import Action
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk
from nightdesk.tui.screens.listing import PageScreen, TableScreen
from nightdesk.tui.text import Part, line, when
from nightdesk.tui.themes import KEY, QUIET, STRONG, UNSURE
from nightdesk.tui.widgets.events import side_by_side, two_headings
from nightdesk.tui.widgets.table import Column

_MEANINGS = {
    "question": "It was sent with no note.",
    "disagreement": "The blind second coding differs from the first.",
    "conflict": "Both coders decided it at the same time.",
}


class QuestionsScreen(TableScreen[Question]):
    heading = "Questions and disagreements"
    when_empty = "There is nothing to settle."
    columns = (
        Column("kind"),
        Column("from"),
        Column("when"),
        Column("#", right=True),
        Column("title", grows=True),
    )
    detail_lines = 3

    def load(self) -> Sequence[Question]:
        return open_questions(self.dataset.store)

    def cells(self, row: Question) -> Sequence[Part]:
        number = (str(row.article_id), QUIET)
        return (row.kind, UNSURE), row.coder, (when(row.made), QUIET), number, row.title

    def detail_heading(self, row: Question) -> Part:
        return f"#{row.article_id} · {row.title}"

    def detail(self, row: Question, width: int) -> list[Part]:
        return [f"{row.coder} asks: {row.note}" if row.note else (_MEANINGS[row.kind], QUIET)]

    def actions(self) -> list[Action]:
        return [Action("open", self._open, "settle" * bool(self.rows)), *super().actions()]

    def _open(self) -> None:
        article_id = self.row.article_id
        if self.row.kind == "question":
            self.desk.open_article(article_id)
            return
        with self.dataset.store.read():
            opened = open_article(self.dataset, self.sitting.coder, article_id)
        if not opened.questions:
            self.reload()
            raise NightdeskError(f"#{article_id} has been settled meanwhile.")
        self.desk.push(SettleScreen(self.desk, opened))


class SettleScreen(PageScreen):
    """Take either coding whole, once all of both has been shown, or go through them on the form."""

    def __init__(self, desk: Desk, opened: Opened) -> None:
        super().__init__(desk)
        self.heading = f"Settle #{opened.article.id} · {opened.article.title}"
        self._opened, self._sides = opened, (opened.standing, opened.other_side)
        self._coders = [next((r.coder for r in side.values()), "nobody") for side in self._sides]
        self._is_seen_whole = False

    def lay_out(self, width: int) -> Iterator[Part]:
        keys = [*self.desk.keymap.keys("list", "option"), "", ""]
        left, right = (
            line((keys[nth], KEY), (f" {self._coders[nth]}", STRONG), (note, QUIET))
            for nth, note in enumerate((" stands now", ""))
        )
        yield from two_headings(left, right, width)
        for codebook in self.dataset.all_codebooks.values():
            sides = (_values(side, codebook.name) for side in self._sides)
            for number, (one, other) in enumerate(paired(codebook, *sides), 1):
                yield from ("", (f"{codebook.noun.capitalize()} {number}", STRONG))
                yield from side_by_side(codebook, one, other, width)

    def actions(self) -> list[Action]:
        def taking(nth: int) -> Action:
            words = f"take {self._coders[nth]}'s"
            side = self._sides[nth]
            return Action("option", lambda: self._take(side), words, Weight.DECIDING, words, nth)

        return [
            taking(0),
            taking(1),
            Action("open", self._open, "field by field", Weight.CAREFUL, "settle field by field"),
            Action("back", self.close, "later"),
            *super().actions(),
        ]

    def witness(self) -> Callable[[], None]:
        is_at_end, painted = self.page.scroll_y >= self.page.max_scroll_y, super().witness()

        def saw() -> None:
            self._is_seen_whole |= is_at_end
            painted()

        return saw

    def undo(self) -> None:
        self.close()
        self.desk.top.undo()

    def redo(self) -> None:
        self.close()
        self.desk.top.redo()

    def _open(self) -> None:
        self.desk.open_article(self._opened.article.id)

    def _take(self, side: Mapping[str, Review]) -> None:
        if not self._is_seen_whole:
            self.page.turn(1)
            self.unsee()
            self.desk.say("Here is more of the two codings. Take a side once you have seen it all.")
            return
        outcome = self.sitting.settle(self._opened, side)
        self.close()
        if not open_questions(self.dataset.store):
            self.desk.top.close()
        self.desk.say(f"Settled #{self._opened.article.id}.")
        self.desk.report(outcome)


def _values(side: Mapping[str, Review], codebook: str) -> list[Values]:
    return [report.values for report in side[codebook].reports] if codebook in side else []
