"""The people of an event, as a grid with a row each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nightdesk.core.codebook import Field
from nightdesk.core.records import Person
from nightdesk.tui.keymap import Keymap
from nightdesk.tui.lines import Line, joined, line, padded, width_of, wrap
from nightdesk.tui.styles import CURSOR, KEY, PLAIN, QUIET, STRONG

WIDEST_COLUMN = 22
INDENT = 5


@dataclass(frozen=True)
class GridFocus:
    """The grid is being edited."""

    column: str = "name"
    marked: frozenset[int] = frozenset()


def grid_columns(field: Field) -> list[Field]:
    """The name first and free text last, so that the short columns line up."""
    return sorted(field.fields, key=lambda each: (each.name != "name", each.kind.name == "text"))


def cell_text(column: Field, person: Person) -> str:
    if column.name in person.values:
        return column.kind.show(person.values[column.name])
    return "group" if column.name == "name" else ""


def people_rows(
    field: Field, people: Sequence[Person], row: int | None, focus: GridFocus | None, width: int
) -> list[list[Line]]:
    """Each person's lines. A column that is empty throughout shows only under the cursor."""
    shown = [
        column
        for column in grid_columns(field)
        if any(cell_text(column, each) for each in people)
        or (focus and focus.column == column.name)
    ]
    widths = [
        min(WIDEST_COLUMN, max([1, *(width_of(cell_text(column, each)) for each in people)]))
        for column in shown
    ]
    marked: Collection[int] = focus.marked if focus else ()
    rows = []
    for index, person in enumerate(people):
        cells = []
        for column, column_width in zip(shown, widths, strict=True):
            is_focused = focus and index == row and column.name == focus.column
            style = CURSOR if is_focused else STRONG if column.name == "name" else PLAIN
            text = cell_text(column, person) or ("·" if focus or column != shown[-1] else "")
            cells.append(line((text, style), padded(text, column_width)[len(text) :]))
        margin = f"  {'›' if index == row else ' '}{'*' if index in marked else ' '} "
        rows.append(wrap(line((margin, KEY)) + joined(" ", cells), width, INDENT + 2))
    return rows


def column_keys(field: Field, focus: GridFocus, keymap: Keymap, width: int) -> list[Line]:
    labels = [
        line(
            (keymap.label("grid", f"field.{column.name}"), KEY),
            " ",
            (column.label, STRONG if column.name == focus.column else QUIET),
        )
        for column in grid_columns(field)
    ]
    return wrap(line(" " * INDENT) + joined("  ", labels), width, INDENT)
