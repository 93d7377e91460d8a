"""The keys of the victim grid, which is edited in place on the coding screen."""

from dataclasses import replace

from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.edits import next_option
from nightdesk.core.desk.form import Cursor, Form
from nightdesk.core.desk.grid import Grid
from nightdesk.tui.panes.people import GridFocus, grid_columns
from nightdesk.tui.panes.workspace import Workspace

HINTS = [
    ("back", "done"),
    ("accept", "done, all ?"),
    ("new", "add"),
    ("remove", "remove"),
    ("all", "set for all"),
    ("mark", "mark"),
    ("move", "to a new attack"),
    ("undo", "undo"),
    ("edit", "edit"),
]


class GridKeys:
    def __init__(self, workspace: Workspace, focus: GridFocus) -> None:
        self.workspace, self.sheet, self.focus = workspace, workspace.sheet, focus
        self.grid = Grid(self.sheet.known, self.sheet.form)

    def do_back(self) -> None:
        """Having been through the grid answers its `?`."""
        grid = self.grid
        form = grid.form.at(Cursor(grid.entry.key, grid.field.name))
        if grid.field.name in grid.entry.unsure:
            self.sheet.edit(form.with_entry(grid.entry.accepting(grid.field.name)))
        else:
            self.sheet.move_on(form)
        self.workspace.grid = None

    def do_accept(self) -> None:
        self.do_back()
        if any(stop.is_guess for stop in self.sheet.stops):
            self.sheet.accept_event()

    def do_down(self) -> None:
        self.sheet.move(self.grid.at_row(1))

    def do_up(self) -> None:
        self.sheet.move(self.grid.at_row(-1))

    def do_right(self, step: int = 1) -> None:
        names = [column.name for column in grid_columns(self.grid.field)]
        self._focus(names[(names.index(self.focus.column) + step) % len(names)])

    def do_left(self) -> None:
        self.do_right(-1)

    def do_new(self) -> None:
        self.sheet.type(Typing("person"))

    def do_remove(self) -> None:
        self._edit(self.grid.removing())

    def do_field(self, name: str) -> None:
        column, value = self.grid.column(name), self.grid.person.values.get(name)
        self._focus(name)
        if column.kind.name in ("choice", "flag"):
            self.sheet.edit(self.grid.with_cell(name, next_option(column, value)), stay=True)
        else:
            text = column.kind.as_typed(value) if column.kind.name == "text" else ""
            self.sheet.type(Typing("cell", name, "" if name == "name" else text))

    def do_edit(self) -> None:
        self.do_field(self.focus.column)

    def do_clear(self) -> None:
        self.sheet.edit(self.grid.with_cell(self.focus.column, None), stay=True)

    def do_all(self) -> None:
        self.sheet.edit(self.grid.with_column_for_all(self.focus.column), stay=True)

    def do_mark(self) -> None:
        if self.grid.rows:
            self.workspace.grid = replace(self.focus, marked=self.focus.marked ^ {self.grid.row})
            self.sheet.edit(self.grid.with_mark(), stay=True)

    def do_move(self) -> None:
        self._edit(self.grid.moving_to_new_event())
        self.workspace.grid = None

    def _edit(self, form: Form) -> None:
        """For edits that renumber the rows, after which the marks would mean others."""
        self.sheet.edit(form, stay=True)
        self.workspace.grid = replace(self.focus, marked=frozenset())

    def _focus(self, column: str) -> None:
        self.workspace.grid = replace(self.focus, column=column)
