"""Removes a person for good: from the database, and from every file in the team's folder.

The erasure is written down before anything changes. Each step after that is all or nothing and can
be repeated, so whoever opens the database after a kill can finish it.
"""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.events import refresh_events
from nightdesk.core.errors import NightdeskError, StorageError
from nightdesk.core.jobs import Progress, locked, no_progress, running_alone
from nightdesk.core.pipeline.erasing import files
from nightdesk.core.pipeline.erasing.people import (
    NamedPerson,
    WhichPersonError,
    find_people,
    likely_meant,
)
from nightdesk.core.pipeline.erasing.plans import (
    LONGEST_NAME,
    ErasurePlan,
    export_line,
    exports_elsewhere,
    plan_erasure,
)
from nightdesk.core.pipeline.export.releases import amend_releases
from nightdesk.core.records import Record
from nightdesk.core.store import Store
from nightdesk.core.store.erased_names import MASK, is_all_mask
from nightdesk.core.store.erasing import erase_from, is_ours
from nightdesk.core.store.erasures import Eraser, Erasure, erasures_of, replacing, save_erasure
from nightdesk.core.store.migrations import current_format
from nightdesk.core.store.published import LoggedExport
from nightdesk.core.store.reviews import note_training
from nightdesk.core.text import clean_line, counted

__all__ = [
    "LONGEST_NAME",
    "Erased",
    "ErasurePlan",
    "NamedPerson",
    "WhichPersonError",
    "allow",
    "carry_out",
    "erase",
    "erase_again",
    "find_people",
    "finish_erasing",
    "likely_meant",
    "plan_erasure",
    "was_erased",
]

_JOBS = ("erase", "nightly", "crawl", "prepare")
"""The others hold articles in memory, and would write the name back."""


class Erased(Record, frozen=True):
    """What an erasure did, and what it could not reach."""

    files: int
    """How many were rewritten or gone through, besides the database."""
    deleted_models: bool
    releases: tuple[str, ...]
    """Those that held the name, and now have other checksums."""
    elsewhere: tuple[LoggedExport, ...]
    left: tuple[str, ...]
    """A sentence for each file that may still hold the name."""

    caveat: str | None = None

    def lines(self) -> list[str]:
        lines = [f"Erased from the database and {counted(self.files, 'file')}."]
        if self.deleted_models:
            lines.append("Trained models were deleted. `nightdesk train` makes them again.")
        if self.releases:
            lines.append(f"Amended, with new checksums: release {', '.join(self.releases)}.")
        if self.elsewhere:
            lines.append("These exports had names, and are out of reach. Ask whoever holds them:")
            lines += [f"  {export_line(each)}" for each in self.elsewhere]
        return [*lines, *filter(None, [self.caveat]), *self.left]


def erase(
    dataset: Dataset,
    coder: str,
    name: str,
    *,
    people: Collection[str] | None = None,
    also: Collection[str] = (),
    spare: Collection[str] = (),
) -> Erased:
    """Erase without asking. Nothing undoes it: `plan_erasure` shows first what it would touch."""
    finish_erasing(dataset)
    plan = plan_erasure(dataset, coder, name, people=people, also=also, spare=spare)
    return carry_out(dataset, plan)


def carry_out(dataset: Dataset, plan: ErasurePlan, progress: Progress = no_progress) -> Erased:
    """Erase what `plan_erasure` found. Nothing undoes it."""
    with _alone(dataset):
        save_erasure(dataset.store.path, plan.erasure)
        return _Run(dataset, plan.erasure, progress).finish()


def finish_erasing(dataset: Dataset, progress: Progress = no_progress) -> list[Erased]:
    """Take up each erasure that was cut short."""
    if all(each.is_finished for each in erasures_of(dataset.store.path)):
        return []
    with _alone(dataset):
        unfinished = [each for each in erasures_of(dataset.store.path) if not each.is_finished]
        return [_Run(dataset, each, progress).finish() for each in unfinished]


def was_erased(dataset: Dataset, name: str) -> list[Erasure]:
    """The erasures of somebody with this name or code, or with this one word in their name."""
    return [
        eraser.erasure
        for eraser in map(Eraser, erasures_of(dataset.store.path))
        if is_all_mask(eraser.finder.masked(name, parts=False))
        or eraser.listed([name]) == "them"
        or (" " not in name and eraser.finder.find(name, parts=True))
    ]


def erase_again(dataset: Dataset, name: str, progress: Progress = no_progress) -> list[Erased]:
    """Go through the folder once more for somebody erased: an old file may have come back."""
    with _alone(dataset):
        for each in was_erased(dataset, name):
            if each.is_finished:
                save_erasure(dataset.store.path, replace(each, cleaned=()))
    return finish_erasing(dataset, progress)


def allow(dataset: Dataset, name: str) -> None:
    """Let new articles have the name again, as a namesake needs. The person's own stay erased."""
    finish_erasing(dataset)
    with running_alone(dataset.store.path, "erase"):
        if not (erasures := was_erased(dataset, name)):
            raise NightdeskError("Nobody of that name has been erased.")
        for each in erasures:
            save_erasure(dataset.store.path, replace(each, everywhere=False))


@contextmanager
def _alone(dataset: Dataset) -> Iterator[None]:
    with ExitStack() as locks:
        for job in _JOBS:
            locks.enter_context(running_alone(dataset.store.path, job))
        for lock in dataset.folder.glob("models/*/.training"):
            busy = f"A model is being trained in {lock.parent}. Wait for it, or stop it."
            locks.enter_context(locked(lock, if_held=busy))
        yield


class _Run:
    """One go at an erasure."""

    def __init__(self, dataset: Dataset, erasure: Erasure, progress: Progress) -> None:
        self._dataset, self._erasure, self._progress = dataset, erasure, progress
        self._eraser = Eraser(erasure)
        self._folder = dataset.folder.resolve()
        self._left: list[str] = []
        self._files = 0

    def finish(self) -> Erased:
        store, erasure = self._dataset.store, self._erasure
        self._progress("Erasing from the database", 0, 0)
        releases = self._clean_live_database()
        found = files.team_files(self._dataset)
        # A release goes before its files, which would otherwise change without their checksums.
        for done, path in enumerate(sorted(found, key=lambda each: found[each] != "release")):
            self._progress("Erasing from the folder", done, len(found))
            self._try_cleaning(path, found[path])
        self._rename(found)
        store.compact()  # last, since the partner's long export can hold it up
        save_erasure(store.path, erasure.finished())
        caveat = None
        if not files.is_for_the_team_alone(self._folder):
            caveat = f"{self._folder} holds much else, so only nightdesk's own files were searched."
        has_models = erasure.forgets_models and "model" in found.values()
        elsewhere = tuple(exports_elsewhere(self._dataset))
        return Erased(
            self._files, has_models, tuple(releases), elsewhere, tuple(self._left), caveat
        )

    def _clean_live_database(self) -> list[str]:
        store = self._dataset.store

        def follow_through(events: list[int]) -> None:
            refresh_events(self._dataset, events)
            if self._erasure.forgets_models:
                note_training(store, 0)  # so that the next night trains again

        erase_from(store, self._eraser, follow_through)
        return amend_releases(store, self._eraser.text)

    def _try_cleaning(self, path: Path, sort: files.Sort) -> None:
        try:
            self._clean(path, sort)
        except FileNotFoundError:
            pass  # a draft that has been decided since, or a backup that has been dropped
        except files.UnreadableError:
            self._leave(path, "it cannot be rewritten. Delete it")
        except PermissionError:
            self._leave(path, "you may not change it. Have its owner run `nightdesk erase` too")

    def _clean(self, path: Path, sort: files.Sort) -> None:
        if sort in ("model", "cache") or files.is_half_written(path):
            if sort != "model" or self._erasure.forgets_models:
                for ending in ("-wal", "-shm", "-journal", ""):
                    Path(f"{path}{ending}").unlink(missing_ok=True)
        elif sort == "release":
            for file, content in files.release_changes(path, self._eraser).items():
                with replacing(file) as replaced:
                    replaced.write(content)
                self._files += 1
        elif sort == "database":
            self._clean_database(path)
        else:
            self._files += files.clean_file(path, self._eraser)

    def _clean_database(self, path: Path) -> None:
        """Years of backups take minutes, so each is noted once it is done."""
        if not files.may_hold_name(path, self._eraser):
            return
        self._files += 1
        mark = self._eraser.id_of(str(path))
        if mark in (cleaned := self._erasure.cleaned or ()):
            return
        path.open("r+b").close()  # fails if it is not ours to change
        try:
            with closing(Store(path)) as store:
                erase_from(store, self._eraser)
                if is_ours(store) and store.value("PRAGMA user_version") == current_format():
                    amend_releases(store, self._eraser.text)
                store.compact()
        except (StorageError, sqlite3.DatabaseError) as error:
            cause = getattr(error.__cause__ or error, "sqlite_errorname", "")
            if cause.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise  # the next start tries again
            for each in (path, Path(f"{path}-wal"), Path(f"{path}-journal")):
                with suppress(FileNotFoundError):
                    files.overwrite_bytes(each, self._eraser)
            self._leave(path, "it is damaged, so the name could only be overwritten. Delete it")
            return
        self._erasure = replace(self._erasure, cleaned=(*cleaned, mark))
        save_erasure(self._dataset.store.path, self._erasure)

    def _rename(self, found: Collection[Path]) -> None:
        """The files and folders that are called after the person, the deepest first."""
        inside = {each for path in found for each in (path, *path.parents)}
        for path in sorted(inside - {self._folder, *self._folder.parents}, reverse=True):
            name = files.clean_file_name(path.name, self._eraser)
            if name != path.name and path.exists():
                while path.with_name(name).exists():
                    name = MASK + name
                try:
                    path.rename(path.with_name(name))
                except OSError:
                    self._leave(path, "it is called after them. Rename it")

    def _leave(self, path: Path, why: str) -> None:
        self._left.append(clean_line(f"{path} may still hold the name: {why}."))
