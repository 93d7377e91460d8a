"""The keys that move about an article and edit its form."""

from nightdesk.core.desk import edits
from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.grid import Grid
from nightdesk.core.desk.options import options
from nightdesk.core.errors import NightdeskError
from nightdesk.tui.panes.people import GridFocus
from nightdesk.tui.panes.workspace import Workspace

SCROLL_LINES = 3


class FormKeys:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.sheet = workspace, workspace.sheet
        self.known, self.form = self.sheet.known, self.sheet.form

    def do_scroll_down(self) -> None:
        self.workspace.article.scroll(SCROLL_LINES)

    def do_scroll_up(self) -> None:
        self.workspace.article.scroll(-SCROLL_LINES)

    def do_page_down(self) -> None:
        self.workspace.article.page(1)

    def do_page_up(self) -> None:
        self.workspace.article.page(-1)

    def do_diff(self) -> None:
        if self.sheet.opened.near_copy is None:
            raise NightdeskError("No reviewed article is close enough to this one for a diff.")
        self.workspace.article.toggle_diff()

    def do_next_field(self) -> None:
        self.sheet.move(edits.at_next_field(self.known, self.form, 1))

    def do_previous_field(self) -> None:
        self.sheet.move(edits.at_next_field(self.known, self.form, -1))

    def do_next_event(self) -> None:
        self.sheet.move_on(edits.at_next_event(self.form, 1))

    def do_previous_event(self) -> None:
        self.sheet.move_on(edits.at_next_event(self.form, -1))

    def do_accept(self) -> None:
        self.sheet.accept_event()

    def do_option(self, index: str) -> None:
        offers = options(self.known, self.form)
        if int(index) >= len(offers):
            raise NightdeskError("There is no such alternative here.")
        self.sheet.take(offers[int(index)])

    def do_field(self, name: str) -> None:
        self.sheet.move(edits.at_field(self.known, self.form, name))
        FormKeys(self.workspace).do_edit()

    def do_edit(self) -> None:
        entry, field = edits.focused_field(self.known, self.form)
        value = entry.values.get(field.name)
        if field.kind.name == "people":
            grid = Grid(self.known, self.form)
            self.sheet.move(grid.at_row(0))
            self.workspace.grid = GridFocus()
            if not grid.rows and not options(self.known, self.form):
                self.sheet.type(Typing("person"))
        elif field.kind.name in ("status", "flag"):
            stepped = edits.with_field(self.known, self.form, edits.next_option(field, value))
            self.sheet.edit(stepped, stay=True)
        else:
            text = field.kind.as_typed(value) if field.kind.name == "text" else ""
            self.sheet.type(Typing("field", text=text))

    def do_clear(self) -> None:
        self.sheet.edit(edits.with_field(self.known, self.form, None), stay=True)

    def do_new(self, codebook: str) -> None:
        if codebook not in self.known.codebooks:
            raise NightdeskError(f"The {codebook} codebook is turned off in nightdesk.toml.")
        self.sheet.edit(edits.with_new_event(self.form, self.known.codebooks[codebook]))

    def do_clone(self) -> None:
        edits.focused_entry(self.form)
        self.sheet.type(Typing("clone"))

    def do_remove(self) -> None:
        self.sheet.edit(self.form.removing(edits.focused_entry(self.form)))

    def do_match(self) -> None:
        entry = edits.focused_entry(self.form)
        if self.form.blind:
            raise NightdeskError(
                "This article is coded blind. Matches are offered when it is done."
            )
        if entry.event_id:
            self.sheet.edit(
                self.form.with_entry(entry.linked_to(None).dismissing([entry.event_id]))
            )
        else:
            self.sheet.type(Typing("match"))

    def do_stand(self) -> None:
        self.sheet.edit(edits.with_value_standing(self.known, self.form), stay=True)

    def do_ask(self) -> None:
        self.sheet.type(Typing("note"))
