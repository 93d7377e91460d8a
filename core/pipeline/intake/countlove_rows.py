"""Fits a file of Count Love's rows into the rows that earlier files brought.

A row has no id, and several rows may share a source. So each row of the file is paired with a
stored one, as the same or as its correction, or else is new. No stored row is dropped for being
absent, since the file may be only one part of a history.
"""

import zlib
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import article_key
from nightdesk.core.dataset.events import get_event
from nightdesk.core.formats.countlove import CODEBOOK, ROW, TOTAL, protest_cells
from nightdesk.core.formats.entries import Amendment, FileEntry
from nightdesk.core.formats.files import Refusal
from nightdesk.core.places.areas import place_key
from nightdesk.core.places.locations import format_location
from nightdesk.core.records import Article, Place, Report, Review, Size, Values
from nightdesk.core.store.reviews import (
    ImportedReview,
    has_imported_reviews,
    imported_reviews,
    is_reviewed,
)
from nightdesk.core.text import clean_line

_FILE = "imported_from"
"""The key among a report's extras for the name and checksum of the file that first brought it."""
_FEW = 10
"""One row in this many is few: an edited file has few changes, and another part few matches."""


class _Cells(NamedTuple):
    date: Hashable
    place: str | None
    tags: frozenset[str]
    attendees: int | None


@dataclass(eq=False, slots=True)
class _Row:
    key: str
    """Its article's."""
    source: str
    """The same, but empty for a row of a table that has no URL."""
    report: Report
    cells: _Cells
    file: str
    position: int
    twin: "_Row | None" = None
    """For a row of the file, the stored one that it is; and the other way round."""
    is_corrected: bool = False


def fitted_into_history(
    dataset: Dataset, entries: Iterable[FileEntry | Refusal], path: Path
) -> Iterator[FileEntry | Refusal]:
    """The entries, with those that add to or correct an imported review made to amend it."""
    file = f"{clean_line(path.name)} {zlib.crc32(path.read_bytes()):x}"
    is_first = not has_imported_reviews(dataset.store, CODEBOOK)
    listed: dict[str, FileEntry] = {}
    for entry in entries:
        if isinstance(entry, Refusal):
            yield entry
        elif is_first:
            yield _with_reports(entry, [_from(file, each) for each in entry.reviews[0].reports])
        else:
            title = clean_line(entry.article.title)
            listed[article_key(replace(entry.article, title=title))] = entry
    if all(_is_stored(dataset, key, entry) for key, entry in listed.items()):
        yield from listed.values()
    else:
        yield from _fitted(dataset, listed, file)


def _is_stored(dataset: Dataset, key: str, entry: FileEntry) -> bool:
    """Cell for cell. A file that is only repeated then needs no history in memory."""
    stored = [
        report for each in imported_reviews(dataset.store, CODEBOOK, key) for report in each.reports
    ]
    given = entry.reviews[0].reports
    return len(stored) == len(given) and all(
        old.values == new.values and new.extras.items() <= old.extras.items()
        for old, new in zip(stored, given, strict=True)
    )


def _fitted(dataset: Dataset, listed: dict[str, FileEntry], file: str) -> Iterator[FileEntry]:
    reviews = imported_reviews(dataset.store, CODEBOOK)
    stored = {each.key: each for each in reviews if all(map(_is_a_row, each.reports))}
    # A review from before rows were marked with their file has its name in the log.
    old = {
        key: _rows(key, each.article, each.reports, f"{each.logged_as.removeprefix('import ')} 0")
        for key, each in stored.items()
    }
    new = {key: _rows(key, e.article, e.reviews[0].reports, file) for key, e in listed.items()}
    old_rows, new_rows = ([row for rows in each.values() for row in rows] for each in (old, new))
    _Pairing(dataset, old_rows, new_rows).pair()
    _link_events(old_rows, new_rows)
    for key, entry in listed.items():
        if amended := _amended(entry, stored.get(key), old.get(key, []), new[key]):
            yield amended
    for key, review in stored.items():  # Last, so that a row is never without an article.
        if key not in listed and any(row.is_corrected for row in old[key]):
            entry = FileEntry(
                "a moved row", review.article, (Review(CODEBOOK, "", "imported"),), True
            )
            yield from filter(None, [_amended(entry, review, old[key], [])])


class _Pairing:
    """Sets each row's `twin`, on the surest evidence first."""

    def __init__(self, dataset: Dataset, old: list[_Row], new: list[_Row]) -> None:
        self._dataset, self._old, self._new = dataset, old, new

    def pair(self) -> None:
        for old, new in _matches(self._old, self._new, _whole):
            _join(old, new, is_corrected=self._differs_in_detail(old.report, new.report))
        sources = {row.source for row in _unpaired(self._new)}
        nearby = [row for row in _unpaired(self._old) if row.source in sources]
        # One of our own exports has an event as it now stands.
        for old, new in _matches(nearby, self._new, _whole, self._as_it_stands):
            _join(old, new, is_corrected=False)
        recounts = _matches(nearby, self._new, lambda row: (row.source, row.cells[:-1]))
        # In a file that is nearly all new, it is another gathering for the same cause.
        shared = sum(row.twin is not None for row in self._new)
        if shared >= len(recounts) or _FEW * (shared + len(recounts)) >= len(self._new):
            self._correct(recounts)
        by_file: defaultdict[str, list[_Row]] = defaultdict(list)
        for row in self._old:
            by_file[row.file].append(row)
        for rows in by_file.values():
            self._correct(_edits(rows, self._new))

    def _correct(self, pairs: Iterable[tuple[_Row, _Row]]) -> None:
        for old, new in pairs:
            # It cannot move to an article that has a review already, which may be a coder's.
            if old.key == new.key or not is_reviewed(self._dataset.store, new.key, CODEBOOK):
                _join(old, new, is_corrected=True)

    def _as_it_stands(self, row: _Row) -> Hashable:
        return row.source, _cells(get_event(self._dataset, row.report.event_id or "").values)

    def _differs_in_detail(self, old: Report, new: Report) -> bool:
        """In a spelling, a status, or a column that no field holds."""
        if (TOTAL in old.extras) != (TOTAL in new.extras):  # the table beside the JSON
            return False
        if old.values != new.values and _as_written(old.values) != _as_written(new.values):
            return True
        if all(old.extras.get(name) == cell for name, cell in new.extras.items() if name != ROW):
            return False
        # Our own export's total also counts the articles that were linked here.
        return get_event(self._dataset, old.event_id or "").articles == 1


def _edits(earlier: list[_Row], new: list[_Row]) -> list[tuple[_Row, _Row]]:
    """The changed rows, if this file is the earlier one after editing. Otherwise none.

    A round-up's rows differ only in their town, so likeness alone shows no correction. The changed
    row must be in the old one's place, and the file must account for all the earlier rows: or for
    all but a few, if it has the same name.
    """
    missing, left = _unpaired(earlier), _unpaired(new)
    kept = len(earlier) - len(missing)
    if not (missing and left):
        return []
    same_name = earlier[0].file.rpartition(" ")[0] == left[0].file.rpartition(" ")[0]
    if not (same_name or kept > 2 or (kept and len(new) == len(earlier))):
        return []
    pairs = _in_the_same_place(earlier, left, is_surely_the_file=same_name and kept > 0)
    if kept >= _FEW * len(missing):  # It may have been sorted since.
        for cell in range(len(_Cells._fields)):
            paired = {row for pair in pairs for row in pair}
            rest = ([row for row in rows if row not in paired] for rows in (missing, left))
            pairs += _matches(next(rest), next(rest), _without(cell))
    gone = len(missing) - len(pairs)
    return pairs if gone <= (len(earlier) // _FEW if same_name else 0) else []


def _in_the_same_place(
    earlier: list[_Row], new: list[_Row], *, is_surely_the_file: bool
) -> list[tuple[_Row, _Row]]:
    """Rows may have been added or removed above, so a place counts from the nearest kept rows."""
    shifts = {row.position: row.twin.position - row.position for row in earlier if row.twin}
    anchors = sorted(shifts)
    by_source = {(row.position, row.source): row for row in new}
    by_cells = {(row.position, row.cells): row for row in new} if anchors else {}
    pairs: dict[_Row, _Row] = {}
    for old in _unpaired(earlier):
        at = bisect(anchors, old.position)
        for shift in [shifts[each] for each in anchors[max(0, at - 1) : at + 1]] or [0]:
            place = old.position + shift
            row = by_source.get((place, old.source)) or by_cells.get((place, old.cells))
            if row is None or row in pairs:
                continue
            changes = sum(a != b for a, b in zip(old.cells, row.cells, strict=True))
            if is_surely_the_file or changes <= 1:
                pairs[row] = old
                break
    return [(old, row) for row, old in pairs.items()]


def _matches(
    old: list[_Row],
    new: list[_Row],
    key: Callable[[_Row], Hashable],
    old_key: Callable[[_Row], Hashable] | None = None,
) -> list[tuple[_Row, _Row]]:
    """Unpaired rows with equal keys, in order and each once: a file may hold a row twice."""
    waiting: defaultdict[Hashable, list[_Row]] = defaultdict(list)
    for row in reversed(_unpaired(old)):
        waiting[(old_key or key)(row)].append(row)
    return [(rows.pop(), row) for row in _unpaired(new) if (rows := waiting.get(key(row)))]


def _whole(row: _Row) -> Hashable:
    return row.source, row.cells


def _without(cell: int) -> Callable[[_Row], Hashable]:
    return lambda row: (row.source, row.cells[:cell], row.cells[cell + 1 :])


def _unpaired(rows: list[_Row]) -> list[_Row]:
    return [row for row in rows if row.twin is None]


def _join(old: _Row, new: _Row, *, is_corrected: bool) -> None:
    old.twin, new.twin = new, old
    old.is_corrected = new.is_corrected = is_corrected


def _link_events(old: list[_Row], new: list[_Row]) -> None:
    """In Count Love's JSON an event has several rows. The new ones join those that are stored.

    Its id holds its day and town, so only another cause shows that two files reuse a number.
    """
    stored_as = {row.report.event_id: row.twin.report.event_id for row in new if row.twin}
    tags_of = {row.report.event_id: row.cells.tags for row in old}
    for row in _unpaired(new):
        if given := row.report.event_id:
            event_id, tags = stored_as.get(given), row.cells.tags
            if not event_id and tags_of.get(given, tags) != tags:
                event_id = str(uuid5(NAMESPACE_URL, f"{given}:{sorted(tags)}"))
            row.report = replace(row.report, event_id=event_id or given)


def _amended(
    entry: FileEntry, review: ImportedReview | None, old: list[_Row], new: list[_Row]
) -> FileEntry | None:
    """None where all that the entry says is stored under another article."""
    arriving = [
        row for row in new if not row.twin or (row.is_corrected and row.twin.key != row.key)
    ]
    if review and not (arriving or any(row.is_corrected for row in old)):
        return entry
    if new and not (review or arriving):
        return None
    staying = [row.twin if row.is_corrected and row.twin else row for row in old]
    rows = [row for row in staying if row.key == old[0].key] + arriving
    tally = Counter(row.is_corrected for row in new if row.is_corrected or not row.twin)
    entry = _with_reports(entry, map(_as_stored, rows))
    if review is None and not tally[True]:
        return entry
    return replace(
        entry, amends=Amendment(review.id if review else None, tally[False], tally[True])
    )


def _as_stored(row: _Row) -> Report:
    """A corrected row keeps its event, with all that coders did to it, and its place."""
    if not (row.is_corrected and (old := row.twin)):
        return _from(row.file, row.report)
    extras = old.report.extras | row.report.extras | {ROW: old.position, _FILE: old.file}
    return replace(old.report, values=row.report.values, extras=extras)


def _with_reports(entry: FileEntry, reports: Iterable[Report]) -> FileEntry:
    return replace(entry, reviews=(replace(entry.reviews[0], reports=tuple(reports)),))


def _from(file: str, report: Report) -> Report:
    return replace(report, extras=report.extras | {_FILE: file})


def _is_a_row(report: Report) -> bool:
    """Only Count Love's JSON gives events an id that is a name-based UUID."""
    has_derived_id = (report.event_id or "")[13:15] == "-5"
    return _FILE in report.extras or TOTAL in report.extras or has_derived_id


def _rows(key: str, article: Article, reports: Iterable[Report], file: str) -> list[_Row]:
    return [
        _Row(
            key,
            key if article.url or TOTAL not in report.extras else "",
            report,
            _cells(report.values),
            str(report.extras.get(_FILE, file)),
            position if type(position := report.extras.get(ROW)) is int else 0,
        )
        for report in reports
    ]


def _as_written(values: Values) -> object:
    """Without the coordinates, which change with the gazetteer."""
    return protest_cells(values), values.get("status")


def _cells(values: Values) -> _Cells:
    place, size = values.get("place"), values.get("size")
    return _Cells(
        values.get("date"),
        _location(place) if isinstance(place, Place) else None,
        _tags(values.get("tags")),
        size.number if isinstance(size, Size) else None,
    )


@lru_cache(maxsize=16_384)
def _location(place: Place) -> str:
    return place_key(format_location(place))


@lru_cache(maxsize=16_384)
def _tags(tags: Hashable) -> frozenset[str]:
    return (
        frozenset(str(tag).casefold() for tag in tags) if isinstance(tags, tuple) else frozenset()
    )
