"""Every tag, to add to, rename, merge or retire."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, get_args

from nightdesk.core.codebook.kinds.matching import matching
from nightdesk.core.codebook.kinds.tags import TagKind
from nightdesk.core.dataset import Dataset, tags
from nightdesk.core.dataset.tags import TagInUse
from nightdesk.core.dataset.undo import Reverted, is_tag_next, redo, undo
from nightdesk.core.text import counted
from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line, joined, line, padded, wrap
from nightdesk.tui.prompt import Pick, Prompt
from nightdesk.tui.styles import KEY, QUIET, UNSURE
from nightdesk.tui.views.background import Job
from nightdesk.tui.views.listing import ListView
from nightdesk.tui.views.search import SearchView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

KINDS: tuple[TagKind, ...] = get_args(TagKind)


class TagsView(ListView[TagInUse]):
    """A rename works out every event with that tag again, so changes and their undo are jobs."""

    title = "Tags"
    when_empty = "No tag matches that."
    weights = ListView.weights | dict.fromkeys(("option", "remove"), Weight.DECIDING)

    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self._job = Job(shell)
        self._all: dict[str, TagInUse] = {}
        self._sought = ""

    def load(self) -> Sequence[TagInUse]:
        self._all = {each.tag.name: each for each in tags.list_tags(self.dataset)}
        return self._matching(self._sought)

    def above(self, width: int) -> list[Line]:
        return [line((f"  {'events':>7}  {padded('kind', 10)}name", QUIET))]

    def describe(self, row: TagInUse, width: int) -> Line:
        about = f"{row.events:>7,}  {padded(row.tag.kind, 10)}"
        return line((about, QUIET), row.tag.name, ("  retired" if row.retired else "", UNSURE))

    def detail(self, row: TagInUse, width: int) -> list[Line]:
        facts = {
            "usually with": row.tag.category,
            "opposite of": row.tag.opposite,
            "formerly": "; ".join(row.former_names),
        }
        about = " · ".join(f"{label} {fact}" for label, fact in facts.items() if fact)
        keys = self.shell.keymap.keys("list", "option")
        kinds = (line((key, KEY), f" {kind}") for key, kind in zip(keys, KINDS, strict=False))
        return [*wrap(line(f" {about}"), width, 1), line(" make it a  ") + joined("  ", kinds)]

    def status(self) -> Line:
        return line(self._job.doing)

    def hints(self) -> list[tuple[str, str]]:
        retiring = "bring back" if self.rows and self.row.retired else "retire"
        own = [("filter", "find"), ("edit", "rename"), ("merge", "merge"), ("remove", retiring)]
        return [*own, ("new", "add"), ("undo", "undo"), ("open", "events"), ("back", "close")]

    def do_open(self) -> None:
        self.shell.push(SearchView(self.shell, f'tag:"{self.row.tag.name}" '))

    def do_filter(self) -> None:
        def narrow(text: str | None) -> None:
            self._sought, self.cursor = text or "", 0
            self.rows = self._matching(self._sought)

        def picks(_: str) -> list[Pick]:
            return [Pick(f"list {counted(len(self.rows), 'tag')}", lambda: None)]

        narrow("")
        self.prompt = Prompt("find", picks, on_change=narrow)

    def do_new(self) -> None:
        def picks(name: str) -> list[Pick]:
            return [
                Pick(f"add “{name}” as a {kind}", partial(self._add, name, kind))
                for kind in ("position", "detail", "category")
                if name.strip()
            ]

        self.prompt = Prompt("new tag", picks, hint="Type its name.", weight=Weight.DECIDING)

    def do_edit(self) -> None:
        old = self.row

        def picks(text: str) -> list[Pick]:
            name = text.strip()
            taken = [each for each in self._all if each.casefold() == name.casefold()]
            if others := [each for each in taken if each != old.tag.name]:
                return [self._renaming(old, others[0], "merge into")]
            return [self._renaming(old, name, "rename to")] if name not in ("", *taken) else []

        hint = "Type its new name."
        self.prompt = Prompt("name", picks, text=old.tag.name, hint=hint, weight=Weight.DECIDING)

    def do_merge(self) -> None:
        old = self.row

        def picks(text: str) -> list[Pick]:
            others = (each.tag.name for each in self._matching(text) if text and each != old)
            return [self._renaming(old, name, "merge into") for name in others]

        hint = "Type part of the tag to keep."
        self.prompt = Prompt(
            f"merge “{old.tag.name}” into", picks, hint=hint, weight=Weight.DECIDING
        )

    def do_remove(self) -> None:
        name, retiring = self.row.tag.name, not self.row.retired
        said = "is retired: events keep it, but it is not offered" if retiring else "is back"
        change = partial(tags.retire_tag, name=name, retired=retiring)
        self._change(change, f"“{name}” {said}.", name)

    def do_option(self, index: str) -> None:
        name = self.row.tag.name
        for kind in KINDS[int(index) :][:1]:
            change = partial(tags.set_tag_kind, name=name, kind=kind)
            self._change(change, f"“{name}” is a {kind}.", name)

    def do_undo(self) -> None:
        if self._job.doing or is_tag_next(self.dataset, self.sitting.coder, "undo"):
            self._revert(undo, "Undid")
        else:
            super().do_undo()

    def do_redo(self) -> None:
        if self._job.doing or is_tag_next(self.dataset, self.sitting.coder, "redo"):
            self._revert(redo, "Redid")
        else:
            super().do_redo()

    def _matching(self, text: str) -> list[TagInUse]:
        return [
            self._all[name] for name in (matching(text, list(self._all)) if text else self._all)
        ]

    def _add(self, name: str, kind: TagKind) -> None:
        self._change(partial(tags.add_tag, name=name, kind=kind), f"Added “{name}”.", name.strip())

    def _renaming(self, old: TagInUse, new: str, verb: str) -> Pick:
        change = partial(tags.rename_tag, old=old.tag.name, new=new)
        message = f"“{old.tag.name}” is now “{new}”."
        label = f"{verb} “{new}”, in {counted(old.events, 'event')}"
        return Pick(label, partial(self._change, change, message, new))

    def _change(self, change: Callable[[Dataset, str], object], message: str, name: str) -> None:
        def show(_: object) -> None:
            self.refresh()
            if self._all.get(name) not in self.rows:
                self._sought, self.rows = "", self._matching("")
            self.cursor = next((n for n, each in enumerate(self.rows) if each.tag.name == name), 0)
            self.shell.say(message)

        self._job.start("Changing the tag…", lambda own: change(own, self.sitting.coder), show)

    def _revert(self, revert: Callable[[Dataset, str], Reverted], verb: str) -> None:
        def show(reverted: Reverted) -> None:
            self.refresh()
            self.shell.say(f"{verb} “{reverted.description}”.")

        self._job.start("Changing the tag…", lambda own: revert(own, self.sitting.coder), show)
