"""The people of an event, as a grid with a row each."""

from collections.abc import Sequence
from dataclasses import dataclass

from nightdesk.core.codebook import Field
from nightdesk.core.records import Person
from nightdesk.tui.keymap import Keymap
from nightdesk.tui.lines import Line, joined, line, line_width, width_of, wrap
from nightdesk.tui.styles import CURSOR, KEY, PLAIN, QUIET, STRONG

WIDEST_COLUMN = 24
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
    rows = []
    for index, person in enumerate(people):
        is_marked = focus is not None and index in focus.marked
        lines = [line((f"  {'›' if index == row else ' '}{'*' if is_marked else ' '}", KEY))]
        for column, column_width in zip(shown, widths, strict=True):
            is_focused = focus is not None and index == row and column.name == focus.column
            is_prose = column.kind.name == "text" and column.name != "name"
            text = cell_text(column, person) or ("" if is_prose and not is_focused else "·")
            style = STRONG if column.name == "name" else QUIET if is_prose else PLAIN
            cell = line(" ", (text, CURSOR if is_focused else style))
            if text and line_width(lines[-1] + cell) > width:
                lines += wrap(line(" " * (INDENT + 1)) + cell, width, INDENT + 2)
            else:
                lines[-1] += cell
            lines[-1] += line(
                " " * min(column_width - width_of(text), width - line_width(lines[-1]))
            )
        rows.append(lines)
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
