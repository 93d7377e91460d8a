"""Export: every format with its row count, to a file or the clipboard; and the log of exports."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.export import Exported, Format, count_rows, export, formats_of
from nightdesk.core.pipeline.export.destinations import (
    TOO_MUCH_TO_COPY,
    Clipboard,
    Destination,
    suggested_name,
)
from nightdesk.core.store.published import LoggedExport, export_log
from nightdesk.core.text import counted
from nightdesk.tui.actions import Action, link_to
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk, Job
from nightdesk.tui.screens.listing import TableScreen
from nightdesk.tui.screens.releases import ReleasesScreen, WritingScreen
from nightdesk.tui.screens.search import query_prompt
from nightdesk.tui.text import Part, line, when
from nightdesk.tui.themes import KEY, QUIET, STRONG, WARNING
from nightdesk.tui.widgets.table import Column

MOST_ROWS_TO_COPY = 3000
"""More can never fit the clipboard, so they are refused before the work is done."""


class ExportScreen(WritingScreen[Format]):
    heading = "Export"
    columns = (Column("format"), Column("would write", right=True), Column("", grows=True))

    def __init__(self, desk: Desk, query: str = "") -> None:
        super().__init__(desk)
        self._query, self._reading = query, query
        self._with_names = self._exact = False
        self._counts: dict[str, int] = {}
        self._count()
        tables = [f"{name}-csv" for name in self.dataset.codebooks]
        self.go_to(next((at for at, row in enumerate(self.rows) if row.name in tables), 0))

    def load(self) -> Sequence[Format]:
        return list(formats_of(self.dataset).values())

    def reload(self) -> None:
        super().reload()
        self._count()

    def above(self, width: int) -> Iterator[Part]:
        is_exact = self._exact or self._with_names
        names = ("included", WARNING) if self._with_names else ("left out", STRONG)
        detail = ("by day and town", WARNING) if is_exact else ("by month and region", STRONG)
        for action, label, (words, style) in (
            ("filter", "filter", (self._reading or "all that is reviewed", STRONG)),
            ("names", "names", names),
            ("exact", "attacks", detail),
        ):
            setting = line(f" {label:<8}", (words, style)).stylize(link_to(action))
            yield line(" ", (self.key(action), KEY), setting)
        yield ""

    def cells(self, row: Format) -> Sequence[Part]:
        number = self._counts.get(row.name)
        rows = "…" if number is None else counted(number, row.noun)
        return (row.name, STRONG), (rows, "" if number else QUIET), row.description

    def detail_heading(self, row: Format) -> Part:
        return row.name

    def detail(self, row: Format, width: int) -> Iterator[Part]:
        if row.full_copy:
            yield "! A full copy always holds victims' names.", WARNING
        elif self._with_names and row.can_name:
            yield "! It will hold victims' names, and the log will say so.", WARNING
        elif not (self.written or self.job.failure):
            yield "It holds no victim's name, nor what would lead to one.", QUIET
        if row.left_out and not self.written:
            yield f"It leaves out events {row.left_out}.", QUIET
        yield from self.outcome()

    def actions(self) -> list[Action]:
        return [
            Action("open", self._ask_for_file, "to a file", words="export to a file"),
            Action("copy", self._copy, "to clipboard", Weight.DECIDING),
            *self.fetching(),
            Action("release", self._show_releases, "releases"),
            Action("history", self._show_log, "log", words="see the log of exports"),
            Action("filter", self._ask_for_filter, words="filter the export"),
            Action("names", self._toggle_names, weight=Weight.CAREFUL),
            Action("exact", self._toggle_exact, weight=Weight.CAREFUL),
            *super().actions(),
        ]

    def _show_releases(self) -> None:
        self.desk.push(ReleasesScreen(self.desk, self._query, exact=self._exact))

    def _show_log(self) -> None:
        self.desk.push(ExportLogScreen(self.desk))

    def _toggle_names(self) -> None:
        self._with_names = not self._with_names

    def _toggle_exact(self) -> None:
        if self._with_names:
            raise NightdeskError("With names, attacks always have their day and town.")
        self._exact = not self._exact

    def _ask_for_filter(self) -> None:
        def take(typed: str, reading: str) -> None:
            self._query, self._reading = typed, reading
            self._count()

        self.prompt = query_prompt(self.dataset, self._query, take)

    def _ask_for_file(self) -> None:
        chosen, send = self.row, self._exporter(self.row)
        name = suggested_name(chosen.name, chosen.extension)
        self.ask_for_file([name], lambda dataset, path: str(send(dataset, path)))

    def _exporter(self, chosen: Format) -> Callable[[Dataset, Destination], Exported]:
        """With the settings as they are now, whatever keys come while it runs."""
        settings, coder = (self._query, self._with_names, self._exact), self.sitting.coder
        return lambda dataset, out: export(dataset, chosen.name, out, *settings, coder=coder)

    def _copy(self) -> None:
        chosen, query, clipboard = self.row, self._query, Clipboard()
        if not chosen.is_text:
            raise NightdeskError(f"{chosen.name} is not text. Write it to a file.")
        send = self._exporter(chosen)

        def work(dataset: Dataset) -> Exported:
            if count_rows(dataset, chosen.name, query) > MOST_ROWS_TO_COPY:
                raise NightdeskError(TOO_MUCH_TO_COPY)
            return send(dataset, clipboard)

        def copy(exported: Exported) -> None:
            self.desk.app.copy_to_clipboard(clipboard.text)
            self.desk.say(f"Sent to your clipboard, if your terminal allows it. {exported}")

        self.job.start("Exporting…", work, copy, is_awaited=True)

    def _count(self) -> None:
        """Each count shows as it arrives. One for an earlier filter lands in a dropped dict."""
        query, names = self._query, list(formats_of(self.dataset))
        counts = self._counts = {}

        def work(dataset: Dataset) -> None:
            for name in names:
                if counts is self._counts:
                    counts[name] = count_rows(dataset, name, query)
                    self.desk.soon()

        Job(self.desk).start("Counting…", work, lambda _: None)


class ExportLogScreen(TableScreen[LoggedExport]):
    columns = (
        *(Column("when"), Column("who"), Column("names")),
        *(Column("what", grows=True), Column("where to", grows=True)),
    )
    when_empty = "No such export has been made."
    detail_lines = 3

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.heading, self._only_with_names = "Export log", False

    def load(self) -> Sequence[LoggedExport]:
        return export_log(self.dataset.store, only_with_names=self._only_with_names)

    def cells(self, row: LoggedExport) -> Sequence[Part]:
        names = ("! included", WARNING) if row.with_names else ("left out", QUIET)
        where = Path(row.path).name if row.path else (row.where, QUIET)
        return when(row.made), row.coder, names, row.description, where

    def detail_heading(self, row: LoggedExport) -> Part:
        return f"{row.coder}, {row.made[:16].replace('T', ' ')} UTC"

    def detail(self, row: LoggedExport, width: int) -> Iterator[Part]:
        yield row.description
        yield line(("to ", QUIET), row.where)

    def actions(self) -> list[Action]:
        hint = "all exports" if self._only_with_names else "only those with names"
        return [Action("names", self._toggle, hint, words=f"show {hint}"), *super().actions()]

    def _toggle(self) -> None:
        self._only_with_names = not self._only_with_names
        self.heading = "Exports with names" if self._only_with_names else "Export log"
        self.reload()
