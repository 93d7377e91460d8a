"""What a release holds: its tables, and how they differ from those of the release before."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, filterfalse

from nightdesk.core.dataset import Dataset, sdg
from nightdesk.core.dataset.statistics import coders_agreement
from nightdesk.core.formats.tables import CellValue, Worksheet
from nightdesk.core.pipeline.export.package import Files, Resource, table_rows
from nightdesk.core.pipeline.export.redaction import Pseudonyms
from nightdesk.core.pipeline.export.source import ExportSource, sdg_table
from nightdesk.core.pipeline.export.tidy import (
    TidyTable,
    case_updates_sheet,
    codebook_sheet,
    distinct,
    sources_sheet,
    tidy_tables,
)
from nightdesk.core.store.events import surviving_event
from nightdesk.core.store.exports import CoveredEvent, every_event_id

_KINDS_OF_CHANGE = ("added", "changed", "merged", "withdrawn")
_CHANGE_COLUMNS = {
    "event_id": "The event. A merged or withdrawn one is in the earlier release only.",
    "codebook": "The table that it is in.",
    "change": "added, changed, merged or withdrawn.",
    "columns": "The columns that changed, joined by a semicolon and a space.",
    "merged_into": "The event that it turned out to be.",
    "reason": "Why it was withdrawn: retracted, no longer reported, or outside the selection.",
}
_SOURCE_COLUMNS = {
    "source": "Numbers the sources of one event, from 1.",
    "is_copy": "It repeats another of the event's sources, as a wire story does.",
    "withheld": "Some or all of it is left out, since it could lead to a victim.",
}

Events = dict[TidyTable, list[CoveredEvent]]


def released_events(source: ExportSource) -> Events:
    """Attacks come in the order of their pseudonyms, since the order of dates tells of days."""
    events = {}
    for table in tidy_tables(source):
        covered = list(source.events(table.codebook))
        if table.codebook.people_field:
            covered.sort(key=lambda each: each.event.id)
        events[table] = covered
    return events


def resources_of(source: ExportSource, events: Events) -> list[Resource]:
    """Every table but the changes."""
    codebook = _resource(codebook_sheet(source), "The definition of each column, option and tag.")
    meanings: defaultdict[CellValue, dict[str, str]] = defaultdict(dict)
    for name, columns, value, definition in codebook.rows:
        if columns and definition and value is None:
            meanings[name] |= dict.fromkeys(str(columns).split(", "), str(definition))
    resources = []
    for table, covered in events.items():
        book, sheet = table.codebook, table.sheet(covered)
        if book.people_field:
            about = f"A row for each person or group in each {book.noun}."
            resource = _resource(_unnumbered(sheet), about)
        else:
            resource = _resource(sheet, f"A row for each {book.noun}.", "event_id")
        resources.append(resource._replace(definitions=meanings[book.name]))
    sources = _unnumbered(sources_sheet(chain(*events.values())))
    updates = _unnumbered(case_updates_sheet(source))
    updates = updates._replace(rows=sorted(updates.rows, key=lambda row: str(row[0])))
    counts = Worksheet("sdg", sdg.HEADER, sdg_table(source.dataset, source.selection).rows())
    return [
        *resources,
        _resource(sources, "Every source of every event.", "event_id", "source")._replace(
            definitions=_SOURCE_COLUMNS
        ),
        _resource(updates, "What later became of victims, such as a sentence or a release."),
        _resource(counts, "Victims by year and country, for the UN's SDG indicator 16.10.1."),
        codebook,
        _resource(
            _agreement(source.dataset),
            "How far two coders agreed, each blind to the other, on the whole dataset.",
        ),
    ]


def changes_since(
    earlier: Files,
    later: Files,
    events: Events,
    source: ExportSource,
    pseudonyms: Pseudonyms,
    *,
    is_same_selection: bool,
) -> Resource:
    """It compares the two releases' own tables, so it tells nothing that they do not."""
    store = source.dataset.store
    rows: list[list[CellValue]] = []
    gone: list[tuple[str, str]] = []
    for table in events:
        name = table.codebook.name
        path, ignored = f"{name}.csv", table.person_header[:1]  # each release has its own codes
        if path not in earlier:
            added = (covered.event.id for covered in events[table])
            rows += ([event_id, name, "added", None, None, None] for event_id in added)
            continue
        (old_header, old), (header, new) = map(_by_event, _unshared(earlier[path], later[path]))
        compared = {
            column: (old_header.index(column), at)
            for at, column in enumerate(header)
            if column in old_header and column not in ignored
        }
        for event_id, now in new.items():
            if event_id not in old:
                rows.append([event_id, name, "added", None, None, None])
            elif columns := "; ".join(_differing(compared, old[event_id], now)):
                rows.append([event_id, name, "changed", columns, None, None])
        gone += ((event_id, name) for event_id in old if event_id not in new)
    numbers = event_numbers(source.dataset, pseudonyms) if gone else {}
    released = {each.event.number: each.event.id for each in chain(*events.values())}
    for given_id, name in gone:
        event = surviving_event(store, numbers.get(given_id, 0))
        # An id from a file may spell the name of somebody who has become a victim since.
        event_id = given_id if source.is_safe_id(given_id) else pseudonyms.event(given_id)
        if event and event.number in released:
            rows.append([event_id, name, "merged", None, released[event.number], None])
        elif not (event and event.articles):
            is_retracted = event and event.verdict == "retracted"
            reason = "retracted" if is_retracted else "no longer reported"
            rows.append([event_id, name, "withdrawn", None, None, reason])
        elif is_same_selection:
            rows.append([event_id, name, "withdrawn", None, None, "outside the selection"])
    about = "Each event that differs from the release before, and how."
    return Resource("changes", about, list(_CHANGE_COLUMNS), rows, definitions=_CHANGE_COLUMNS)


def tally_of(changes: Resource) -> str:
    """`12 added, 3 changed, 1 merged, 0 withdrawn`."""
    counts = Counter(row[changes.header.index("change")] for row in changes.rows)
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in _KINDS_OF_CHANGE)


def event_numbers(dataset: Dataset, pseudonyms: Pseudonyms) -> dict[str, int]:
    """The number of every event that there has been, by each id that a release may give it."""
    own = every_event_id(dataset.store)
    return own | {pseudonyms.event(event_id): number for event_id, number in own.items()}


def _resource(sheet: Worksheet, description: str, *key: str) -> Resource:
    return Resource(sheet.name, description, distinct(sheet.header), list(sheet.rows), key)


def _unnumbered(sheet: Worksheet) -> Worksheet:
    """An attack's number would date it, by the protests with the numbers beside it."""
    at = sheet.header.index("event_number")
    rows = ([*row[:at], *row[at + 1 :]] for row in sheet.rows)
    return Worksheet(sheet.name, [*sheet.header[:at], *sheet.header[at + 1 :]], rows)


def _agreement(dataset: Dataset) -> Worksheet:
    """Over every article that was coded twice, before the coders settled their differences."""
    tables = coders_agreement(replace(dataset, codebooks=dataset.all_codebooks), latest=sys.maxsize)
    rows = (
        [name, *row]
        for name, table in zip(dataset.all_codebooks, tables, strict=True)
        for row in table.rows
    )
    return Worksheet(
        "agreement", ("codebook", "field", "cohens_kappa", "share_agreed", "cases"), rows
    )


def _unshared(*tables: bytes) -> tuple[bytes, ...]:
    """Two tables without the rows that both have, which saves reading nearly all of them."""
    old, new = (table.splitlines(keepends=True) for table in tables)
    # A line with an odd number of quotes is only a part of a row.
    if old[0] != new[0] or any(line.count(b'"') % 2 for line in chain(old, new)):
        return tables
    shared = set(old[1:]).intersection(new)
    return tuple(b"".join(filterfalse(shared.__contains__, lines)) for lines in (old, new))


def _by_event(content: bytes) -> tuple[list[str], dict[str, list[list[str]]]]:
    """A table's header, and each event's rows."""
    header, *rows = table_rows(content)
    by_event = defaultdict(list)
    for row in rows:
        by_event[row[0].removeprefix("'")].append(row)
    return header, by_event


def _differing(
    columns: Mapping[str, tuple[int, int]], old: Sequence[list[str]], new: Sequence[list[str]]
) -> Iterator[str]:
    if old == new:
        return
    for name, (old_at, new_at) in columns.items():
        before, after = [row[old_at] for row in old], [row[new_at] for row in new]
        # One more victim repeats the attack's own columns, and changes none of them.
        if before != after and (len(before) == len(after) or set(before) != set(after)):
            yield name
    if len(old) != len(new):
        yield "number of rows"
