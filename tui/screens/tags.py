"""Every tag, to add to, rename, merge or retire."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

from nightdesk.core.codebook.kinds.completion import matching
from nightdesk.core.codebook.kinds.tags import TagKind
from nightdesk.core.dataset import Dataset, tags
from nightdesk.core.dataset.tags import TagInUse
from nightdesk.core.dataset.undo import Reverted, is_tag_next, redo, undo
from nightdesk.core.text import counted
from nightdesk.tui.actions import Action, link_to, numbered
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk, Job
from nightdesk.tui.screens.listing import TableScreen
from nightdesk.tui.text import Part, joined, line
from nightdesk.tui.themes import KEY, QUIET, STRONG, UNSURE
from nightdesk.tui.widgets.prompt import Pick, Prompt
from nightdesk.tui.widgets.table import Column

KINDS: tuple[TagKind, ...] = get_args(TagKind)


class TagsScreen(TableScreen[TagInUse]):
    """A rename works out every event with that tag again, so changes and their undo are jobs."""

    heading = "Tags"
    when_empty = "No tag matches that."
    columns = (Column("events", 7, right=True), Column("kind", 8), Column("name", grows=True))
    detail_lines = 3

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._job = Job(desk)
        self._sought = ""
        self._read_tags()

    def load(self) -> Sequence[TagInUse]:
        return self._matching(self._sought)

    def reload(self) -> None:
        self._read_tags()
        super().reload()

    def cells(self, row: TagInUse) -> Sequence[Part]:
        name = (row.tag.name, STRONG * (row.tag.kind == "category"))
        retired = ("  retired" * row.retired, UNSURE)
        return (
            (f"{row.events:,}", QUIET * (not row.events)),
            (row.tag.kind, QUIET),
            line(name, retired),
        )

    def detail_heading(self, row: TagInUse) -> Part:
        return row.tag.name

    def detail(self, row: TagInUse, width: int) -> list[Part]:
        facts = {
            "usually with": row.tag.category,
            "opposite of": row.tag.opposite,
            "formerly": "; ".join(row.former_names),
        }
        about = (
            line((f"{label} ", QUIET), fact)
            for label, fact in facts.items()
            if fact and fact != row.tag.name
        )
        keys = self.desk.keymap.keys("list", "option")
        kinds = (
            line((key, KEY), f" {kind}").stylize(link_to("option", nth))
            for nth, (key, kind) in enumerate(zip(keys, KINDS, strict=False))
        )
        return [line(("make it a  ", QUIET), joined("  ", kinds)), joined((" · ", QUIET), about)]

    def status(self) -> Part:
        return self._job.doing

    def actions(self) -> list[Action]:
        retiring = "bring back" if self.rows and self.row.retired else "retire"
        return [
            Action("filter", self._find, "find", words="find a tag"),
            Action("edit", self._ask_for_name, "rename", words="rename this tag"),
            Action("merge", self._ask_for_other, "merge", words="merge this tag into another"),
            Action("remove", self._retire, retiring, Weight.DECIDING, f"{retiring} this tag"),
            Action("new", self._ask_for_new, "add", words="add a tag"),
            Action("undo", self.undo, "undo", Weight.REACHING),
            Action("back", self.close, "close"),
            Action("open", self._search, "events", words="list this tag's events"),
            *numbered(self._set_kind, (f"make it a {kind}" for kind in KINDS), Weight.DECIDING),
            *super().actions(),
        ]

    def undo(self) -> None:
        if self._job.doing or is_tag_next(self.dataset, self.sitting.coder, "undo"):
            self._revert(undo, "Undid")
        else:
            super().undo()

    def redo(self) -> None:
        if self._job.doing or is_tag_next(self.dataset, self.sitting.coder, "redo"):
            self._revert(redo, "Redid")
        else:
            super().redo()

    def _read_tags(self) -> None:
        self._all = {each.tag.name: each for each in tags.list_tags(self.dataset)}

    def _matching(self, text: str) -> list[TagInUse]:
        names = matching(text, list(self._all)) if text else self._all
        return [self._all[name] for name in names]

    def _narrow(self, text: str | None) -> None:
        self._sought, self.table.cursor = text or "", 0
        super().reload()

    def _find(self) -> None:
        self._narrow("")
        hint = "Type part of its name."
        self.prompt = Prompt("find", hint=hint, on_change=self._narrow, actions=self.moves)

    def _search(self) -> None:
        self.desk.go_to.search(f'tag:"{self.row.tag.name}" ')

    def _ask_for_new(self) -> None:
        def add(name: str, kind: TagKind) -> None:
            adding = partial(tags.add_tag, name=name, kind=kind)
            self._change(adding, f"Added “{name}”.", name.strip())

        def picks(name: str) -> list[Pick]:
            return [
                Pick(f"add “{name}” as a {kind}", partial(add, name, kind))
                for kind in ("position", "detail", "category")
                if name.strip()
            ]

        self.prompt = Prompt("new tag", picks, hint="Type its name.", weight=Weight.DECIDING)

    def _ask_for_name(self) -> None:
        old = self.row

        def picks(text: str) -> list[Pick]:
            name = text.strip()
            taken = [each for each in self._all if each.casefold() == name.casefold()]
            if others := [each for each in taken if each != old.tag.name]:
                return [self._renaming(old, others[0], "merge into")]
            return [self._renaming(old, name, "rename to")] if name not in ("", *taken) else []

        hint = "Type its new name."
        self.prompt = Prompt("name", picks, text=old.tag.name, hint=hint, weight=Weight.DECIDING)

    def _ask_for_other(self) -> None:
        old = self.row

        def picks(text: str) -> list[Pick]:
            others = (each.tag.name for each in self._matching(text) if text and each != old)
            return [self._renaming(old, name, "merge into") for name in others]

        label, hint = f"merge “{old.tag.name}” into", "Type part of the tag to keep."
        self.prompt = Prompt(label, picks, hint=hint, weight=Weight.DECIDING)

    def _retire(self) -> None:
        name, retiring = self.row.tag.name, not self.row.retired
        said = "is retired: events keep it, but it is not offered" if retiring else "is back"
        change = partial(tags.retire_tag, name=name, retired=retiring)
        self._change(change, f"“{name}” {said}.", name)

    def _set_kind(self, nth: int) -> None:
        name, kind = self.row.tag.name, KINDS[nth]
        self._change(
            partial(tags.set_tag_kind, name=name, kind=kind), f"“{name}” is a {kind}.", name
        )

    def _renaming(self, old: TagInUse, new: str, verb: str) -> Pick:
        change = partial(tags.rename_tag, old=old.tag.name, new=new)
        message = f"“{old.tag.name}” is now “{new}”."
        label = f"{verb} “{new}”, in {counted(old.events, 'event')}"
        return Pick(label, partial(self._change, change, message, new))

    def _change(self, change: Callable[[Dataset, str], object], message: str, name: str) -> None:
        def show(_: object) -> None:
            self.reload()
            if self._all.get(name) not in self.rows:
                self._narrow("")
            self.go_to(next((n for n, each in enumerate(self.rows) if each.tag.name == name), 0))
            self.desk.say(message)

        self._job.start("Changing the tag…", lambda own: change(own, self.sitting.coder), show)

    def _revert(self, revert: Callable[[Dataset, str], Reverted], verb: str) -> None:
        def show(reverted: Reverted) -> None:
            self.reload()
            self.desk.say(f"{verb} “{reverted.description}”.")

        self._job.start("Changing the tag…", lambda own: revert(own, self.sitting.coder), show)
