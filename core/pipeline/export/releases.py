"""Releases: named copies of the dataset that never change, and never hold names."""

import gc
import getpass
import json
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.events import get_event
from nightdesk.core.errors import ConflictError, NightdeskError
from nightdesk.core.formats.files import quoted
from nightdesk.core.pipeline.export import package, release_tables
from nightdesk.core.pipeline.export.destinations import export_folder, written_whole
from nightdesk.core.pipeline.export.package import DESCRIPTOR, Colophon, Files
from nightdesk.core.pipeline.export.redaction import Pseudonyms
from nightdesk.core.pipeline.export.selection import caption_for, selection_for
from nightdesk.core.pipeline.export.source import ExportSource
from nightdesk.core.pipeline.export.victim_names import VictimNames
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import Event, Record
from nightdesk.core.store import Store, exports, published
from nightdesk.core.store.connection import now
from nightdesk.core.store.published import Release
from nightdesk.core.text import counted

_NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,58}[A-Za-z0-9])?")


class Released(Record, frozen=True):
    """A release, where it was written, and how to cite it."""

    release: Release
    folder: Path
    citation: str
    changes: str | None
    """How it differs from the release before; None if it had been fixed already."""
    late_names: bool = False
    """It mentions somebody who was coded as a victim only after it was fixed."""

    def __str__(self) -> str:
        release, events = self.release, counted(self.release.events, "event")
        if self.changes:
            said = f"Fixed release {release.name}: {events} ({self.changes})."
        else:
            said = f"Release {release.name} is as it was fixed on {release.made[:10]}: {events}."
        if release.amended:
            said += f" An erasure changed it on {release.amended[:10]}."
        said += f" Wrote it to {self.folder}."
        if self.late_names:
            said += (
                " Take care: it mentions somebody who has been coded as a victim since."
                " A new release would leave that out."
            )
        return said


def release(
    dataset: Dataset,
    name: str,
    out: Path | str | None = None,
    query: str = "",
    *,
    exact: bool = False,
    anyway: bool = False,
    coder: str | None = None,
) -> Released:
    """Write the release into the folder `out`, by default `exports/NAME` beside the database.

    The first call fixes what `query` finds under that name, and every later one writes the same
    bytes. Attacks keep only their month and region, unless `exact` is set that first time.
    One that mentions somebody who has become a victim since is written only with `anyway`.
    """
    store, coder, query = dataset.store, coder or getpass.getuser(), " ".join(query.split())
    fixed = find_release(dataset, name, query, exact=exact)
    folder = Path(out or export_folder(dataset.folder) / (fixed.name if fixed else name)).resolve()
    late_names = False
    if fixed:
        with store.read():
            files, changes = published.release_files(store, fixed.id), None
            late_names = _has_late_names(store, fixed, files)
        if late_names and not anyway:
            raise NightdeskError(
                f"Release {fixed.name} mentions somebody who has been coded as a victim since, so "
                "it was not written. Make a new release, which leaves that out, or run: "
                f"nightdesk release {fixed.name} --anyway"
            )
        _prepare(folder, files)
    else:
        with store.read():
            draft, files, changes = _drafted(dataset, name, query, exact, coder)
            packed = published.packed_files(store, files)
        _prepare(folder, files)
        with store.write():
            if draft.id != len(published.releases(store)) + 1:
                raise ConflictError("Somebody has just fixed a release. See it, and try again.")
            published.save_release(store, fixed := draft, packed)
    published.log_export(store, coder, f"release {fixed.name}", "file", folder, late_names)
    # The descriptor goes last, so that a folder which has one is whole.
    for path in sorted(files, key=lambda path: path == DESCRIPTOR):
        with written_whole(folder / path, private=False) as file:
            file.write(files[path])
    return Released(fixed, folder, json.loads(files[DESCRIPTOR])["citation"], changes, late_names)


def find_release(
    dataset: Dataset, name: str, query: str = "", *, exact: bool = False
) -> Release | None:
    """None if the name is still free. Asking for other contents than it has is an error."""
    if not _NAME.fullmatch(name):
        raise NightdeskError(
            f"{quoted(name)} cannot name a release. Use up to 60 letters and digits, with . - or _ "
            "between them, as in 2026-03 or v1.0."
        )
    known = published.releases(dataset.store)
    fixed = next((each for each in known if each.name.lower() == name.lower()), None)
    if fixed and (query.split() not in ([], fixed.query.split()) or exact > fixed.exact):
        raise NightdeskError(
            f"Release {fixed.name} was fixed on {fixed.made[:10]} as {fixed.scope}, and cannot "
            "change. Give its name alone to write it again, or choose a new name."
        )
    return fixed


def released_event(dataset: Dataset, event_id: str) -> Event:
    """The event that a reader of a release means by this id, as it now stands."""
    for each in published.releases(dataset.store)[-1:]:
        numbers = release_tables.event_numbers(dataset, Pseudonyms(each.secret, each.name))
        if event_id in numbers:
            return get_event(dataset, numbers[event_id])
    raise NightdeskError(f"No release has an event {quoted(event_id)}. Give its whole event_id.")


def amend_releases(store: Store, scrub: Callable[[str], str]) -> list[str]:
    """For an erasure, the one thing that changes a release. Gives the names of those changed.

    A protest's address may name somebody whom nobody had coded as a victim when it was released.
    """
    scrub_once, changed, kept = cache(scrub), [], {}
    with store.write():
        for each in published.releases(store):
            files = published.release_files(store, each.id)
            clean = package.scrubbed(files, scrub_once)
            kept[each.id] = published.compressed(clean)
            changed += [each] if clean != files else []
        if changed:
            published.replace_files(store, kept, [each.id for each in changed])
    return [each.name for each in changed]


@contextmanager
def _without_collections() -> Iterator[None]:
    """Python's collector would walk the growing tables again and again, and find nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collections()
def _drafted(
    dataset: Dataset, name: str, query: str, exact: bool, coder: str
) -> tuple[Release, Files, str]:
    """A release that is not fixed yet, its files, and how it differs from the one before."""
    known = published.releases(dataset.store)
    pseudonyms = Pseudonyms(known[0].secret if known else secrets.token_bytes(32), name)
    selection = selection_for(dataset, query)
    source = ExportSource(dataset, selection, with_names=False, exact=exact, pseudonyms=pseudonyms)
    if not source.is_safe_prose(name):
        raise NightdeskError(f"{quoted(name)} holds a victim's name. Call the release otherwise.")
    events = release_tables.released_events(source)
    total = sum(map(len, events.values()))
    if not total:
        raise NightdeskError("There is no event to release, so nothing was fixed.")
    resources = release_tables.resources_of(source, events)
    tables = {each.path: package.table_bytes(each.header, each.rows) for each in resources}

    alike = [each for each in known if (each.query, each.exact) == (query, exact)]
    before = next(reversed(alike or known), None)
    earlier = published.release_files(dataset.store, before.id) if before else {}
    changes = release_tables.changes_since(
        earlier, tables, events, source, pseudonyms, is_same_selection=bool(alike)
    )
    tables[changes.path] = package.table_bytes(changes.header, changes.rows)
    if len(tables) <= len(resources):
        raise NightdeskError(
            "One of your codebooks is named like a table that every release has: sources, sdg, "
            "case_updates, codebook, agreement or changes. Rename its file."
        )
    tally = release_tables.tally_of(changes)
    tally = f"since {before.name}: {tally}" if before else "the first release"

    scope = (
        f"those found by “{caption_for(dataset, query, exact)}”" if query else "the whole dataset"
    )
    detail = "day and town" if exact else "month and region"
    notes = (
        f"It has {counted(total, 'event')} coded from the news: {scope}. "
        + (f"Changes {tally}." if before else "It is the first release."),
        f"It holds no victim's name. An attack is given by {detail}, and its sources are counted "
        "but withheld, as is any other source that could lead to a victim. An event keeps its id "
        "from one release to the next. A victim's code holds within this release only.",
    )
    draft = Release(len(known) + 1, name, coder, now(), query, exact, total, pseudonyms.secret)
    colophon = Colophon(name, draft.made, dataset.settings, notes)
    return draft, package.packaged(colophon, [*resources, changes], tables), tally


def _prepare(folder: Path, files: Files) -> None:
    """Make the folder. It may hold other things, but nothing of another's is written over."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            ours, theirs = map(json.loads, (files[DESCRIPTOR], (folder / DESCRIPTOR).read_bytes()))
            if all(ours[key] == theirs[key] for key in ("version", "created")):
                return  # an earlier writing of this very release, perhaps edited since
        for path, content in files.items():
            if (found := folder / path).exists() and found.read_bytes() != content:
                raise NightdeskError(f"{folder} has another {path} already. Give a new folder.")
    except OSError as error:
        raise NightdeskError(
            f"{folder} cannot be written: {error.strerror}. Choose another place."
        ) from None


def _has_late_names(store: Store, fixed: Release, files: Files) -> bool:
    if not (names := VictimNames(exports.names_first_given_since(store, fixed.made), ())):
        return False
    tables = (package.table_rows(each) for path, each in files.items() if path.endswith(".csv"))
    cells = {cell for table in tables for row in table for cell in row}
    named = (cell for cell in cells if names.any_part_in(cell) and names.in_full(cell))
    return any(not gazetteer().lookup(cell) for cell in named)  # Santa Cruz is only a town
