"""The actions that edit the form, its grid of people, and the inputs that they open."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from nightdesk.core.codebook import Field
from nightdesk.core.desk import edits
from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.edits import Grid
from nightdesk.core.desk.form import Cursor, Form, Offer
from nightdesk.core.desk.inputs import offers_for
from nightdesk.core.desk.sheet import Sheet
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Value
from nightdesk.core.store.queue import other_coders
from nightdesk.tui.actions import Action
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk
from nightdesk.tui.widgets.form import grid_columns
from nightdesk.tui.widgets.prompt import PICKS_SHOWN, Pick, Prompt

DIGITS = 9


class Editor:
    """Turns actions into edits of one sheet."""

    def __init__(self, desk: Desk, sheet: Sheet) -> None:
        self.desk, self.sheet, self.known = desk, sheet, sheet.known
        self.column: str | None = None
        """The one under the cursor, while the grid of people is being edited."""
        self._offered: tuple[tuple[object, ...], Sequence[Offer]] = ((None,) * 3, ())

    @property
    def form(self) -> Form:
        return self.sheet.form

    @property
    def offers(self) -> Sequence[Offer]:
        """Worked out once for each state of the form, so a digit takes what was drawn."""
        state = (self.form, self.sheet.stops, self.sheet.pointed)
        if any(now is not then for now, then in zip(state, self._offered[0], strict=True)):
            self._offered = (state, self.sheet.offers())
        return self._offered[1]

    def keep_up(self) -> None:
        typing = self.sheet.draft.typing
        if typing and typing.purpose in ("cell", "person"):
            self.column = self.column or typing.field or "name"
        elif not self.sheet.is_at_people():  # as after an undo
            self.column = None

    def digits(self) -> list[Action]:
        labels = [offer.label for offer in self.offers]
        return [
            Action("option", partial(self._take, nth), words="".join(labels[nth:][:1]), nth=nth)
            for nth in range(DIGITS)
        ]

    def form_actions(self) -> list[Action]:
        sheet, known, form, edit = self.sheet, self.known, self.form, self._edit
        count, has_marks = len(form.entries), bool(form.marked)
        guesses = sum(stop.is_guess for stop in sheet.stops)
        books = self.desk.sitting.dataset.all_codebooks
        names = dict.fromkeys(field.name for book in books.values() for field in book.fields)
        is_at_value = bool(form.cursor.field) and not sheet.is_at_people()
        return [
            Action("accept", sheet.accept_event, "all ?" * (guesses > 1), Weight.CAREFUL),
            Action("next_event", partial(self.step, 1), "next" * (count > 1)),
            Action("remove", edit(edits.without_events), "remove" * bool(count), Weight.CAREFUL),
            Action("only", edit(edits.with_only_event), "keep only" * (count > 1), Weight.CAREFUL),
            Action("mark", edit(edits.with_mark, stay=True), "mark" * (count > 2)),
            Action(
                "all",
                edit(partial(edits.with_value_for_all, known), stay=True),
                "same for the marked" * (has_marks and is_at_value),
                Weight.CAREFUL,
            ),
            *(
                Action(
                    f"new.{name}", partial(self._new, name), book.noun * (name in known.codebooks)
                )
                for name, book in books.items()
            ),
            Action("mark_all", edit(edits.with_all_marked, stay=True)),
            Action("other_side", edit(partial(edits.with_other_side, known), stay=True)),
            Action("next_field", lambda: sheet.move(edits.at_next_field(known, self.form, 1))),
            Action("previous_field", lambda: sheet.move(edits.at_next_field(known, self.form, -1))),
            Action("previous_event", partial(self.step, -1)),
            *(Action(f"field.{name}", partial(self._field, name)) for name in names),
            Action("edit", self.edit),
            Action("clear", edit(lambda form: edits.with_field(known, form, None), stay=True)),
            Action("clone", self._clone),
            Action("match", self._match),
            Action("stand", edit(partial(edits.with_value_standing, known), stay=True)),
            Action("note", self._note),
            Action("ask", partial(sheet.type, Typing("note"))),
            *self.digits(),
        ]

    def grid_actions(self, column: str) -> list[Action]:
        sheet, grid = self.sheet, Grid(self.known, self.form)
        names = [each.name for each in grid_columns(grid.field)]

        def edit(change: Callable[[], Form]) -> Callable[[], None]:
            return lambda: sheet.edit(change(), stay=True)

        def sideways(step: int) -> None:
            self.column = names[(names.index(column) + step) % len(names)]

        return [
            Action("back", self._leave_grid, "done"),
            Action("accept", self._leave_grid_accepting, "done, all ?", Weight.CAREFUL),
            Action("new", partial(sheet.type, Typing("person")), "add"),
            Action("remove", edit(grid.removing), "remove", Weight.CAREFUL),
            Action("all", edit(partial(grid.with_column_for_all, column)), "set for all"),
            Action("mark", edit(grid.with_mark), "mark"),
            Action("move", self._move_people, "to a new attack"),
            Action("edit", partial(self._cell, column), "edit"),
            Action("clear", edit(partial(grid.with_cell, column, None))),
            Action("down", lambda: sheet.move(grid.at_row(1))),
            Action("up", lambda: sheet.move(grid.at_row(-1))),
            Action("right", partial(sideways, 1)),
            Action("left", partial(sideways, -1)),
            *(Action(f"field.{name}", partial(self._cell, name)) for name in names),
            *self.digits(),
        ]

    def step(self, step: int) -> None:
        self.sheet.move_on(edits.at_next_event(self.form, step))

    def step_within(self, step: int) -> None:
        """To the next person in the grid, or else the next field."""
        if self.column:
            self.sheet.move(Grid(self.known, self.form).at_row(step))
        else:
            self.sheet.move(edits.at_next_field(self.known, self.form, step))

    def go_to(self, cursor: Cursor) -> None:
        """A click on a person opens the grid, and one on the value under the cursor edits it."""
        if cursor == self.form.cursor and cursor.field and cursor.row is None:
            self.edit()
        else:
            self.sheet.move(self.form.at(cursor))
            self.column = None if cursor.row is None else self.column or "name"

    def mark(self, cursor: Cursor) -> None:
        form = self.form.at(cursor)
        marked = edits.with_mark(form) if cursor.row is None else Grid(self.known, form).with_mark()
        self.sheet.edit(marked.at(cursor), stay=True)
        self.column = None if cursor.row is None else self.column or "name"

    def edit(self) -> None:
        entry, field = edits.focused_field(self.known, self.form)
        value = entry.values.get(field.name)
        if field.kind.edited_by == "grid":
            grid = Grid(self.known, self.form)
            self.sheet.move(grid.at_row(0))
            self.column = "name"
            if not grid.rows and not self.offers:
                self.sheet.type(Typing("person"))
        elif field.kind.edited_by == "stepping":
            stepped = edits.with_field(self.known, self.form, field.kind.next_value(value))
            self.sheet.edit(stepped, stay=True)
        else:
            self.sheet.type(Typing("field", text=_to_retype(field, value)))

    def definition(self) -> str:
        """Of the label under the cursor, of its field, or of what counts as an event."""
        form = self.form
        if form.focused is None:
            return ""
        codebook = self.known.codebook(form.focused)
        if form.cursor.field is None:
            return codebook.definition
        field = codebook.field(form.cursor.field)
        if self.column:
            return Grid(self.known, form).column(self.column).definition
        value = form.focused.values.get(field.name)
        chosen = field.kind.terms(value) if value is not None else []
        defined = (each for each in field.kind.options if each.name in chosen and each.definition)
        return " ".join(f"{each.label}: {each.definition}" for each in defined) or field.definition

    def prompt_for(self, typing: Typing) -> Prompt:
        """What is typed is part of the draft, and so survives a dropped line."""
        sheet = self.sheet

        def on_change(text: str | None) -> None:
            sheet.type(None if text is None else replace(typing, text=text))

        def picks(text: str) -> list[Pick]:
            if typing.purpose == "note":
                return [Pick("send it, with the form as it is", partial(self._ask, text))]
            offers = offers_for(self.known, self.form, replace(typing, text=text))
            return [Pick(offer.label, partial(sheet.take, offer)) for offer in offers]

        label, hint = self._wording(typing)
        weight = Weight.DECIDING if typing.purpose == "note" else Weight.PLAIN
        return Prompt(
            label,
            picks,
            text=typing.text,
            hint=hint,
            weight=weight,
            on_change=on_change,
            most_shown=1 if typing.purpose in ("note", "event_note") else PICKS_SHOWN,
        )

    def _wording(self, typing: Typing) -> tuple[str, str]:
        match typing.purpose:
            case "note":
                partners = other_coders(self.desk.sitting.dataset.store, self.desk.sitting.coder)
                return f"ask {partners[0] if partners else 'later'}", "Type your question."
            case "event_note":
                return "note", "Type a note. It is kept with this report."
            case "clone":
                return "clone for", "Type a town, or several: boston; chicago."
            case "match":
                return "same as event", "Type an event's number, or a place, a tag or a victim."
            case "person":
                return "add", "Type part of a name, or a group: 12 students."
            case "cell":
                grid = Grid(self.known, self.form)
                field, values = grid.column(typing.field or ""), grid.person.values
            case _:
                entry, field = edits.focused_field(self.known, self.form)
                values = entry.values
        now = field.kind.show(values.get(field.name))
        hint = "part of a name in the article" if typing.field == "name" else field.kind.hint
        return f"{field.label} · now {now}" if now else field.label, f"Type {hint}."

    def _edit(self, change: Callable[[Form], Form], *, stay: bool = False) -> Callable[[], None]:
        return lambda: self.sheet.edit(change(self.form), stay=stay)

    def _take(self, nth: int) -> None:
        if nth >= len(self.offers):
            raise NightdeskError("There is no such alternative here.")
        self.sheet.take(self.offers[nth])

    def _field(self, name: str) -> None:
        self.sheet.move(edits.at_field(self.known, self.form, name))
        self.edit()

    def _new(self, codebook: str) -> None:
        if codebook not in self.known.codebooks:
            raise NightdeskError(f"The {codebook} codebook is turned off.")
        self.sheet.edit(edits.with_new_event(self.form, self.known.codebooks[codebook]))

    def _clone(self) -> None:
        edits.focused_entry(self.form)
        self.sheet.type(Typing("clone"))

    def _note(self) -> None:
        self.sheet.type(Typing("event_note", text=edits.focused_entry(self.form).note or ""))

    def _match(self) -> None:
        entry = edits.focused_entry(self.form)
        if self.form.blind:
            raise NightdeskError(
                "This article is coded blind. Matches are offered when it is done."
            )
        if entry.event_id:
            unlinked = entry.linked_to(None).dismissing([entry.event_id])
            self.sheet.edit(self.form.with_entry(unlinked))
        else:
            self.sheet.type(Typing("match"))

    def _ask(self, note: str) -> None:
        sitting = self.desk.sitting
        self.sheet.type(None)
        self.desk.report(sitting.submit(self.sheet.decision(sitting.coder, note=note.strip())))

    def _cell(self, name: str) -> None:
        grid = Grid(self.known, self.form)
        column, value = grid.column(name), grid.person.values.get(name)
        self.column = name
        is_one_option = column.kind.options and column.kind.holds is str
        if is_one_option or column.kind.edited_by == "stepping":
            self.sheet.edit(grid.with_cell(name, column.kind.next_value(value)), stay=True)
        else:
            self.sheet.type(
                Typing("cell", name, "" if name == "name" else _to_retype(column, value))
            )

    def _move_people(self) -> None:
        self.sheet.edit(Grid(self.known, self.form).moving_to_new_event(), stay=True)
        self.column = None

    def _leave_grid(self) -> None:
        """Having been through the grid answers its `?`."""
        grid = Grid(self.known, self.form)
        form = self.form.at(Cursor(grid.entry.key, grid.field.name))
        if grid.field.name in grid.entry.unsure:
            self.sheet.edit(form.with_entry(grid.entry.accepting(grid.field.name)))
        else:
            self.sheet.move_on(form)
        self.column = None

    def _leave_grid_accepting(self) -> None:
        self._leave_grid()
        if any(stop.is_guess for stop in self.sheet.stops):
            self.sheet.accept_event()


def _to_retype(field: Field, value: Value | None) -> str:
    """Free text is corrected in place. Any other value is typed afresh."""
    return value if isinstance(value, str) and not field.kind.options else ""
