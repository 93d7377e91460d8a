"""The inputs of the coding screen. What is typed is part of the draft, and survives a drop."""

from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.edits import focused_field
from nightdesk.core.desk.grid import Grid
from nightdesk.core.desk.inputs import offers_for
from nightdesk.core.desk.sheet import Sheet
from nightdesk.core.store.queue import other_coders
from nightdesk.tui.guard import Weight
from nightdesk.tui.panes.workspace import Workspace
from nightdesk.tui.prompt import Pick, Prompt

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell


def prompt_for(shell: "Shell", workspace: Workspace, typing: Typing) -> Prompt:
    sheet = workspace.sheet

    def on_change(text: str | None) -> None:
        sheet.type(None if text is None else replace(typing, text=text))

    def picks(text: str) -> list[Pick]:
        if typing.purpose == "note":
            return [Pick("send it, with the form as it is", partial(_ask, shell, sheet, text))]
        offers = offers_for(sheet.known, sheet.form, replace(typing, text=text))
        return [Pick(offer.label, partial(sheet.take, offer)) for offer in offers]

    label, hint = _wording(shell, sheet, typing)
    weight = Weight.DECIDING if typing.purpose == "note" else Weight.PLAIN
    return Prompt(label, picks, text=typing.text, hint=hint, weight=weight, on_change=on_change)


def find_prompt(workspace: Workspace, words: str) -> Prompt:
    """Finds as you type. With the last words still in it, Enter goes on to the next place."""
    article, start = workspace.article, workspace.found

    def show(text: str | None) -> None:
        if text:
            workspace.found, workspace.sought = article.find(text, start), text
            article.reveal(workspace.found)

    def picks(text: str) -> list[Pick]:
        typed = text or words
        places = article.text.casefold().count(typed.casefold()) if typed else 0
        return [Pick(f"“{typed}”: {places} in the text", partial(show, typed))] if places else []

    return Prompt("find", picks, hint="Type words that are in the article.", on_change=show)


def _ask(shell: "Shell", sheet: Sheet, note: str) -> None:
    sitting = shell.sitting
    sheet.type(None)
    shell.report(sitting.submit(sheet.decision(sitting.coder, note=note.strip())))


def _wording(shell: "Shell", sheet: Sheet, typing: Typing) -> tuple[str, str]:
    match typing.purpose:
        case "note":
            partners = other_coders(shell.sitting.dataset.store, shell.sitting.coder)
            return f"ask {partners[0] if partners else 'later'}", "Type your question."
        case "clone":
            return "clone for", "Type a town, or several: boston; chicago."
        case "match":
            return "same as event", "Type an event's number, or a place, a tag or a victim."
        case "person":
            return "add", "Type part of a name, or a group: 12 students."
        case "cell":
            field = Grid(sheet.known, sheet.form).column(typing.field or "")
        case _:
            _, field = focused_field(sheet.known, sheet.form)
    return field.label, f"Type {field.kind.hint}."
