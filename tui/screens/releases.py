"""The releases so far, and the check that comes before a new one is fixed."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.export.destinations import export_folder, scp_line, unused
from nightdesk.core.pipeline.export.release_check import Concern, Flaw, concerns
from nightdesk.core.pipeline.export.releases import find_release, release
from nightdesk.core.store import published
from nightdesk.core.store.published import Release
from nightdesk.tui.actions import Action
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk, Job
from nightdesk.tui.screens.listing import Row, TableScreen
from nightdesk.tui.screens.loose_ends import (
    DuplicateEventsScreen,
    DuplicatePeopleScreen,
    FollowUpsScreen,
)
from nightdesk.tui.text import Part, line, when
from nightdesk.tui.themes import GOOD, KEY, QUIET, STRONG, UNSURE, WARNING
from nightdesk.tui.widgets.prompt import Pick, Prompt
from nightdesk.tui.widgets.table import Column

CASES_SHOWN = 60


class WritingScreen(TableScreen[Row]):
    """It writes in the background, and then says how to fetch what it wrote."""

    detail_lines = 5

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.job = Job(desk)
        self.written: tuple[Path, str] | None = None
        """The last file or folder, and what there is to say of it."""

    def write(self, doing: str, work: Callable[[Dataset], tuple[Path, str]]) -> None:
        def show(written: tuple[Path, str]) -> None:
            self.written = written
            if self is not self.desk.top:
                self.desk.say(written[1])
            self.wrote()

        self.job.start(doing, work, show, is_awaited=True)

    def arrange_panes(self) -> None:
        """An open input takes the detail pane's room and not the table's."""
        self.detail_lines = 0 if self.prompt else type(self).detail_lines
        super().arrange_panes()

    def ask_for_file(self, suggested: Sequence[str], send: Callable[[Dataset, Path], str]) -> None:
        """A name is suggested for each kind of file. `send` writes one, and says what it wrote."""
        folder = export_folder(self.dataset.folder)

        def write(path: Path, *, replacing: bool) -> None:
            def work(dataset: Dataset) -> tuple[Path, str]:
                if path.parent == folder:
                    folder.mkdir(exist_ok=True)
                target = path if replacing else unused(path)  # it may have appeared since
                return target, send(dataset, target)

            self.write(f"Writing {path.name}…", work)

        def meant(typed: str, name: str) -> Path:
            path = folder / Path(typed.strip() or name).expanduser()
            path = path / name if path.is_dir() else path
            return path if path.suffix else path.with_name(path.name + Path(name).suffix)

        def picks(typed: str) -> list[Pick]:
            try:
                free = {path: unused(path) for path in map(partial(meant, typed), suggested)}
            except (OSError, RuntimeError, ValueError):  # too long, or nobody's home
                return []
            taken = (path for path in free if free[path] != path)
            return [
                *(Pick(f"write {p}", partial(write, p, replacing=False)) for p in free.values()),
                *(Pick(f"replace {p}", partial(write, p, replacing=True)) for p in taken),
            ]

        hint = "Or type another name or path."
        self.prompt = Prompt("file", picks, hint=hint, weight=Weight.DECIDING)

    def wrote(self) -> None:
        """The work is done."""

    def outcome(self) -> Iterator[Part]:
        if self.job.failure:
            yield f"! {self.job.failure}", WARNING
        elif self.written:
            path, said = self.written
            yield said, GOOD
            yield line(("On your own machine: ", QUIET), (scp_line(path), STRONG))

    def fetching(self) -> list[Action]:
        return [Action("copy_command", self._copy_scp_line, "copy scp line" * bool(self.written))]

    def status(self) -> Part:
        return self.job.doing

    def _copy_scp_line(self) -> None:
        if not self.written:
            raise NightdeskError("Write a file first.")
        self.desk.app.copy_to_clipboard(scp_line(self.written[0]))
        self.desk.say("Sent the scp line to your clipboard.")


class ReleasesScreen(WritingScreen[Release]):
    heading = "Releases"
    columns = (
        *(Column("name"), Column("fixed"), Column("by"), Column("events", right=True)),
        Column("of", grows=True),
    )
    when_empty = "There is no release yet."

    def __init__(self, desk: Desk, query: str = "", *, exact: bool = False) -> None:
        """`query` and `exact` are for a new release."""
        super().__init__(desk)
        self._query, self._exact = query, exact

    def load(self) -> Sequence[Release]:
        return published.releases(self.dataset.store)[::-1]

    def above(self, width: int) -> Iterator[Part]:
        yield (
            " A copy to publish and cite. It never changes, and holds no names.",
            QUIET,
        )
        yield ""

    def cells(self, row: Release) -> Sequence[Part]:
        return (row.name, STRONG), when(row.made), row.coder, f"{row.events:,}", row.scope

    def detail_heading(self, row: Release) -> Part:
        return row.name

    def detail(self, row: Release, width: int) -> Iterator[Part]:
        if row.amended:
            yield f"An erasure changed it on {row.amended[:10]}.", UNSURE
        yield from list(self.outcome()) or [("Writing it again gives the same bytes.", QUIET)]

    def actions(self) -> list[Action]:
        return [
            Action("new", self._ask_for_name, "new release", words="make a new release"),
            Action(
                "open",
                self._ask_for_folder,
                "write it again" * bool(self.rows),
                words="write this release again",
            ),
            *self.fetching(),
            *super().actions(),
        ]

    def wrote(self) -> None:
        self.reload()

    def _ask_for_name(self) -> None:
        def picks(typed: str) -> list[Pick]:
            name = typed.strip() or date.today().isoformat()
            if find_release(self.dataset, name):
                raise NightdeskError(f"There is a release {name} already. Type another name.")
            return [
                Pick(line("check, and then release ", (name, STRONG)), partial(self._check, name))
            ]

        self.prompt = Prompt("name", picks, hint="Or type another name, such as v1.0.", longest=60)

    def _check(self, name: str) -> None:
        def fix() -> None:
            self._write(name, None, self._query, exact=self._exact)
            self.go_to(0)

        self.desk.push(ReleaseCheckScreen(self.desk, name, self._query, self._exact, fix))

    def _ask_for_folder(self) -> None:
        name = self.row.name

        def picks(typed: str) -> list[Pick]:
            try:
                folder = (
                    export_folder(self.dataset.folder) / Path(typed.strip() or name).expanduser()
                )
            except RuntimeError:  # nobody's home
                return []
            return [Pick(f"write {folder}", partial(self._write, name, folder))]

        self.prompt = Prompt(
            "folder", picks, hint="Or type another folder.", weight=Weight.DECIDING
        )

    def _write(self, name: str, out: Path | None, query: str = "", *, exact: bool = False) -> None:
        def work(dataset: Dataset) -> tuple[Path, str]:
            written = release(dataset, name, out, query, exact=exact, coder=self.sitting.coder)
            return written.folder, str(written)

        self.write(f"Writing release {name}…", work)


class ReleaseCheckScreen(TableScreen[Concern]):
    """What would embarrass the release, each line a way to where it is put right."""

    columns = (Column(grows=True),)
    detail_lines, fits_its_rows = 5, True

    def __init__(
        self, desk: Desk, name: str, query: str, exact: bool, fix: Callable[[], None]
    ) -> None:
        super().__init__(desk)
        self.heading = f"Check before releasing {name}"
        self._query, self._exact, self._fix = query, exact, fix
        self._found: list[Concern] | None = None
        self.reload()

    def reload(self) -> None:
        def show(found: list[Concern]) -> None:
            if job is self._job:
                self._found, self.when_empty = found, "The check found nothing."
                TableScreen.reload(self)

        super().reload()
        self._found, self.when_empty = None, "Checking…"
        job = self._job = Job(self.desk)
        job.start("Checking…", partial(concerns, coder=self.sitting.coder, query=self._query), show)

    def load(self) -> Sequence[Concern]:
        return self._found or []

    def above(self, width: int) -> Iterator[Part]:
        detail = ("by day and town", WARNING) if self._exact else ("by month and region", STRONG)
        yield line(" events   ", (self._query or "all that are reviewed", STRONG))
        yield line(" attacks  ", detail)
        yield line(
            " ",
            (self.key("release"), KEY),
            (" releases it. A release can never be changed.", QUIET),
        )
        yield ""

    def cells(self, row: Concern) -> Sequence[Part]:
        return [line(("! ", UNSURE), row.summary)]

    def detail_heading(self, row: Concern) -> Part:
        return row.flaw.cure

    def detail(self, row: Concern, width: int) -> Iterator[Part]:
        shown = [*row.cases[:CASES_SHOWN], *["…"] * (len(row.cases) > CASES_SHOWN)]
        widest = max(map(len, shown)) + 3
        abreast = max(1, width // widest)
        for at in range(0, len(shown), abreast):
            yield "".join(case.ljust(widest) for case in shown[at : at + abreast])

    def actions(self) -> list[Action]:
        hint = "release it anyway" if self._found else "release it"
        return [
            Action(
                "open", self._put_right, "put it right" * bool(self._found), words="put it right"
            ),
            Action("release", self._go_ahead, hint, Weight.REACHING, words="make the release"),
            *super().actions(),
        ]

    def _put_right(self) -> None:
        match self.row.flaw:
            case Flaw.SAME_EVENT:
                self.desk.push(DuplicateEventsScreen(self.desk))
            case Flaw.SAME_PERSON:
                self.desk.push(DuplicatePeopleScreen(self.desk))
            case Flaw.UNKNOWN_TOWN:
                self.desk.go_to.event(int(self.row.cases[0]))
            case Flaw.OVERDUE_PLAN:
                self.desk.push(FollowUpsScreen(self.desk))
            case Flaw.OPEN_QUESTION:
                self.desk.go_to.questions()
            case Flaw.UNLISTED_PERSON:
                self.desk.go_to.person(self.row.cases[0])
            case Flaw.UNSET_CITATION:
                self.desk.say(f"Add it to {self.dataset.folder / 'nightdesk.toml'}.")

    def _go_ahead(self) -> None:
        if self._found is None:
            raise NightdeskError(self._job.failure or "Wait for the check to finish.")
        self._fix()
        self.close()
