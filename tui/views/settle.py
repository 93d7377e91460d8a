"""Two codings of one article side by side: take either whole, or go through them field by field."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.dataset.comparing import paired
from nightdesk.core.desk.opening import open_article
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Person, Review, Values
from nightdesk.core.store.questions import open_questions
from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line, columns, line, wrap
from nightdesk.tui.panes.people import cell_text, grid_columns
from nightdesk.tui.styles import KEY, PLAIN, QUIET, STRONG, UNSURE
from nightdesk.tui.views.listing import PageView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

LABEL_WIDTH = 16


class SettleView(PageView):
    weights = {"option": Weight.DECIDING, "open": Weight.CAREFUL}

    def __init__(self, shell: "Shell", article_id: int) -> None:
        super().__init__(shell)
        with self.dataset.store.read():
            self.opened = open_article(self.dataset, self.sitting.coder, article_id)
        if not self.opened.questions:
            shell.top.refresh()
            raise NightdeskError(f"#{article_id} has been settled meanwhile.")
        self.title = f"Settle #{article_id} · {self.opened.article.title}"
        self.sides = (self.opened.standing, self.opened.other_side)

    def lay_out(self, width: int) -> list[Line]:
        keys = self.shell.keymap.keys("list", "option")
        names = [
            line((key, KEY), (f" {next((r.coder for r in side.values()), 'nobody')}{note}", STRONG))
            for key, side, note in zip(keys, self.sides, (" (stands now)", ""), strict=False)
        ]
        lines = [[], *_row(line(), [[each] for each in names], width)]
        for codebook in self.dataset.codebooks.values():
            sides = (_values(side, codebook) for side in self.sides)
            for number, pair in enumerate(paired(codebook, *sides), 1):
                lines += [[], line((f" {codebook.noun.capitalize()} {number}", STRONG))]
                lines += _pair(codebook, pair, width)
        return lines

    def hints(self) -> list[tuple[str, str]]:
        return [
            ("option", "or 2: take that side"),
            ("open", "field by field, with the article"),
            ("back", "later"),
        ]

    def do_option(self, index: str) -> None:
        if int(index) < len(self.sides):
            outcome = self.sitting.settle(self.opened, self.sides[int(index)])
            self.do_back()
            if not open_questions(self.dataset.store):
                self.shell.top.do_back()
            self.shell.say(f"Settled #{self.opened.article.id}.")
            self.shell.report(outcome)

    def do_open(self) -> None:
        self.shell.open_article(self.opened.article.id)

    def do_undo(self) -> None:
        self.do_back()
        self.shell.top.do_undo()


def _values(side: Mapping[str, Review], codebook: Codebook) -> list[Values]:
    review = side.get(codebook.name)
    return [report.values for report in review.reports] if review else []


def _pair(
    codebook: Codebook, pair: tuple[Values | None, Values | None], width: int
) -> Iterator[Line]:
    for field in codebook.fields:
        left, right = ((values or {}).get(field.name) for values in pair)
        if left is None and right is None:
            continue
        differs = not field.kind.same(left, right)
        label = line(
            ("  ≠ " if differs else "    ", UNSURE), (field.label, PLAIN if differs else QUIET)
        )
        cells = [
            [line((text, STRONG if differs else QUIET)) for text in _texts(field, values)]
            for values in pair
        ]
        yield from _row(label, cells, width)


def _texts(field: Field, values: Values | None) -> list[str]:
    if values is None:
        return ["(no such event)"]
    value = values.get(field.name)
    if field.fields and isinstance(value, tuple):
        people = (row for row in value if isinstance(row, Person))
        return [
            ", ".join(filter(None, (cell_text(c, row) for c in grid_columns(field))))
            for row in people
        ]
    return [field.kind.show(value) or "—"]


def _row(label: Line, cells: list[list[Line]], width: int) -> list[Line]:
    half = (width - LABEL_WIDTH - 4) // 2
    left, right = ([each for text in cell for each in wrap(text, half, 2)] for cell in cells)
    height = max(len(left), len(right))
    both = columns(left, right, (half, half), height, line((" │ ", QUIET)))
    return columns([label], both, (LABEL_WIDTH, width - LABEL_WIDTH - 1), height, line(" "))
