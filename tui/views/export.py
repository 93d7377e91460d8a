"""Export: every format with its row count, to a file or to the coder's own clipboard."""

from collections.abc import Sequence
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.export import (
    Exported,
    ExportFilter,
    Format,
    count_rows,
    export,
    formats_of,
)
from nightdesk.core.pipeline.export import destinations as delivery
from nightdesk.core.text import counted
from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line, line, padded, wrap
from nightdesk.tui.prompt import Pick, Prompt
from nightdesk.tui.styles import GOOD, KEY, QUIET, STRONG, WARNING
from nightdesk.tui.views.background import Job
from nightdesk.tui.views.export_filter import described, filter_prompt
from nightdesk.tui.views.listing import ListView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

MOST_ROWS_TO_COPY = 3000
"""More can never fit the clipboard, so they are refused before the work is done."""


class ExportView(ListView[Format]):
    title = "Export"
    weights = ListView.weights | {
        "names": Weight.CAREFUL,
        "exact": Weight.CAREFUL,
        "copy": Weight.DECIDING,
    }

    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self._filter, self._typed_filter = ExportFilter(), ""
        self._with_names = self._exact = False
        self._counts: dict[str, int] = {}
        self._written: Exported | None = None
        self._job = Job(shell)
        self._count()

    def load(self) -> Sequence[Format]:
        return list(formats_of(self.dataset).values())

    def refresh(self) -> None:
        self._count()

    def above(self, width: int) -> list[Line]:
        names = ("included", WARNING) if self._with_names else ("left out", STRONG)
        is_exact = self._exact or self._with_names
        detail = ("by day and town", WARNING) if is_exact else ("by month and region", STRONG)
        chosen = (described(self._filter) or "all that is reviewed", STRONG)
        return [
            [],
            line((f"  {self.key('filter')} ", KEY), "filter  ", chosen),
            line((f"  {self.key('names')} ", KEY), "names   ", names),
            line((f"  {self.key('exact')} ", KEY), "attacks ", detail),
            [],
        ]

    def describe(self, row: Format, width: int) -> Line:
        number = self._counts.get(row.name)
        rows = "…" if number is None else counted(number, row.noun)
        return line((padded(row.name, 15), STRONG), (f"{rows:>16}  ", QUIET), row.description)

    def detail(self, row: Format, width: int) -> list[Line]:
        lines = []
        if row.full_copy:
            lines.append(line((" ! A full copy always holds victims' names.", WARNING)))
        if row.left_out:
            lines.append(line(f" It leaves out events {row.left_out}."))
        if self._job.failure:
            lines.append(line((f" ! {self._job.failure}", WARNING)))
        elif (written := self._written) and written.path:
            lines.append(line((f" {written}", GOOD)))
            lines.append(line(" To fetch it, run this on your own machine:"))
            lines.append(line((f" {delivery.scp_line(written.path)}", STRONG)))
        return [each for whole in lines for each in wrap(whole, width, 1)]

    def status(self) -> Line:
        return line(self._job.doing)

    def hints(self) -> list[tuple[str, str]]:
        scp = [("copy_command", "copy the scp line")] if self._written else []
        own = [("open", "to a file"), ("copy", "to clipboard"), *scp, ("back", "close")]
        return [*own, ("filter", "filter"), ("names", "names"), ("exact", "exact")]

    def do_names(self) -> None:
        self._with_names = not self._with_names

    def do_exact(self) -> None:
        if self._with_names:
            raise NightdeskError("With names, attacks always have their day and town.")
        self._exact = not self._exact

    def do_filter(self) -> None:
        def take(typed: str, wanted: ExportFilter) -> None:
            self._typed_filter, self._filter = typed, wanted
            self._count()

        self.prompt = filter_prompt(self.dataset, self._typed_filter, take)

    def do_open(self) -> None:
        chosen, folder = self.row, delivery.export_folder(self.dataset.folder)

        def picks(text: str) -> list[Pick]:
            name = text.strip() or delivery.suggested_name(chosen.name, chosen.extension)
            try:
                path = folder / Path(name).expanduser()
                if path.is_dir():
                    path /= delivery.suggested_name(chosen.name, chosen.extension)
                path = path if path.suffix else path.with_name(path.name + chosen.extension)
                free = delivery.unused(path)
            except (OSError, RuntimeError, ValueError):  # too long, or nobody's home
                return []
            replacing = [Pick(f"replace {path}", partial(self._write, chosen, path, True))]
            writing = [Pick(f"write {free}", partial(self._write, chosen, free, False))]
            return writing + (replacing if free != path else [])

        hint = "Or type another name or path."
        self.prompt = Prompt("file", picks, hint=hint, weight=Weight.DECIDING)

    def do_copy(self) -> None:
        chosen, wanted, shown = self.row, self._filter, (self._with_names, self._exact)
        if chosen.extension == ".xlsx":
            raise NightdeskError("A workbook is not text. Write it to a file.")
        too_big = NightdeskError("That is too much for a clipboard. Filter it, or write a file.")

        def work(dataset: Dataset) -> tuple[Exported, bytes]:
            if count_rows(dataset, chosen.name, wanted) > MOST_ROWS_TO_COPY:
                raise too_big
            exported = export(dataset, chosen.name, file := BytesIO(), wanted, *shown)
            if len(file.getvalue()) > delivery.CLIPBOARD_BYTES:
                raise too_big
            return exported, file.getvalue()

        def copy(result: tuple[Exported, bytes]) -> None:
            self.shell.host.copy_to_clipboard(result[1].decode("utf-8-sig"))
            self.shell.say(f"Sent to your clipboard, if your terminal allows it. {result[0]}")

        self._job.start("Exporting…", work, copy, is_awaited=True)

    def do_copy_command(self) -> None:
        if not (self._written and self._written.path):
            raise NightdeskError("Write a file first.")
        self.shell.host.copy_to_clipboard(delivery.scp_line(self._written.path))
        self.shell.say("Sent the scp line to your clipboard.")

    def _write(self, chosen: Format, path: Path, replacing: bool) -> None:
        wanted, shown = self._filter, (self._with_names, self._exact)

        def work(dataset: Dataset) -> Exported:
            if path.parent == delivery.export_folder(dataset.folder):
                path.parent.mkdir(exist_ok=True)
            target = path if replacing else delivery.unused(path)  # it may have appeared since
            return export(dataset, chosen.name, target, wanted, *shown)

        def show(written: Exported) -> None:
            self._written = written
            if self not in self.shell.views:
                self.shell.say(str(written))

        self._job.start(f"Writing {path.name}…", work, show, is_awaited=True)

    def _count(self) -> None:
        """Each count shows as it arrives. One for an earlier filter lands in a dropped dict."""
        wanted, names = self._filter, [each.name for each in self.rows]
        counts = self._counts = {}

        def work(dataset: Dataset) -> None:
            for name in names:
                if counts is self._counts:
                    counts[name] = count_rows(dataset, name, wanted)

        Job(self.shell).start("Counting…", work, lambda _: None)
