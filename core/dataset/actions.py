"""Every change to the dataset is one action: logged, undoable, and followed through at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from nightdesk.core.dataset.base import BaseDataset
from nightdesk.core.dataset.carry_over import follow_review
from nightdesk.core.dataset.events import refresh_events
from nightdesk.core.dataset.renames import Renames, tag_fields
from nightdesk.core.dataset.second_look import needs_second_look
from nightdesk.core.store import Store, changesets, copies, queue
from nightdesk.core.store.articles import with_versions
from nightdesk.core.store.changesets import (
    Cell,
    Change,
    ChangesetKind,
    Key,
    article_of,
    read_cell,
    write_cell,
)
from nightdesk.core.store.connection import now
from nightdesk.core.store.erasures import without_erased
from nightdesk.core.store.events import events_of_article, events_with_codes, events_with_term
from nightdesk.core.store.people import codes_in_reviews, surviving_code
from nightdesk.core.store.reviews import events_in_review
from nightdesk.core.store.rulings import people_updated_by
from nightdesk.core.store.tags import TeamTag


@dataclass
class DatasetAction:
    """An `action` in progress. It writes each cell that is set, and keeps what the cell held."""

    dataset: BaseDataset
    changeset_id: int
    is_import: bool
    changes: dict[tuple[Cell, Key], Change] = field(default_factory=dict)

    def set(self, cell: Cell, key: Key, value: Any) -> None:
        if isinstance(value, list):  # a row, which may have a reason, a note or a tag's name
            key, value = without_erased(self.dataset.store.path, (key, value), *map(str, value))
            key = tuple(key)
        current = read_cell(self.dataset.store, cell, key)
        if value != current:
            earlier = self.changes.get((cell, key))
            before = earlier.before if earlier else current
            self.changes[cell, key] = Change(cell, key, before, value)
            write_cell(self.dataset.store, cell, key, value)


@contextmanager
def action(
    dataset: BaseDataset,
    coder: str,
    description: str,
    *,
    request: str | None = None,
    kind: ChangesetKind = "do",
    reverts: int | None = None,
) -> Iterator[DatasetAction]:
    """One transaction. As it ends, the queue, the copies and the events follow what was set."""
    with dataset.store.write():
        changeset_id = dataset.store.insert(
            "changesets",
            request=request or str(uuid4()),
            coder=coder,
            made=now(),
            kind=kind,
            description=without_erased(dataset.store.path, description),
            reverts=reverts,
        )
        done = DatasetAction(dataset, changeset_id, kind == "import")
        yield done
        _follow_through(dataset, changeset_id, list(done.changes.values()))


def _follow_through(dataset: BaseDataset, changeset_id: int, changes: list[Change]) -> None:
    store = dataset.store
    articles = {article_of(store, change.cell, change.key) or 0 for change in changes} - {0}
    events = {number for change in changes for number in _events_changed(dataset, change)}
    events.update(_events_of_people(store, (code for each in changes for code in _ruled_on(each))))
    changesets.save_changes(store, changeset_id, changes)
    changesets.save_subjects(store, changeset_id, "article", articles)
    changesets.save_subjects(store, changeset_id, "event", events)
    for article_id in with_versions(store, articles):
        queue.set_look_again(store, article_id, needs_second_look(dataset, article_id))
    queue.update_waiting(store, articles, dataset.codebooks)
    for article_id in copies.with_copies(store, articles):
        events |= follow_review(dataset, article_id)
    # A person's name, and whom they may be taken for, depend on their other events too.
    standings = (change for change in changes if change.cell == "standing")
    sides = [side[0] for change in standings for side in (change.before, change.after) if side]
    reported = codes_in_reviews(store, sides)
    refresh_events(dataset, events.union(_events_of_people(store, reported)))


def _ruled_on(change: Change) -> list[str]:
    if change.cell == "person":
        return [str(code) for code in (*change.key, change.before, change.after) if code]
    if change.cell == "case_update":
        return [side[0] for side in (change.before, change.after) if side]
    return list(map(str, change.key)) if change.cell == "apart" else []


def _events_of_people(store: Store, codes: Iterable[str]) -> list[int]:
    given = set(codes)
    today = {surviving_code(store, code) for code in given}
    return events_with_codes(store, given | today) if given else []


def _events_changed(dataset: BaseDataset, change: Change) -> list[int]:
    store = dataset.store
    sides = [side for side in (change.before, change.after) if side]
    match change.cell:
        case "standing":
            return [each for review_id, _ in sides for each in events_in_review(store, review_id)]
        case "link":
            return sides
        case "merge":
            return [int(change.key[0]), *sides]
        case "choices" | "event_ruling":
            return [int(change.key[0])]
        case "retracted":
            article_id = int(change.key[0])
            updated = people_updated_by(
                store, [article_id, *copies.carried_from(store, article_id)]
            )
            return events_of_article(store, article_id) + _events_of_people(store, updated)
        case "tag":
            name = str(change.key[0])
            before, after = (TeamTag(name, *side or ()) for side in (change.before, change.after))
            if (before.kind, before.replaced_by) == (after.kind, after.replaced_by):
                return []  # it was only retired or brought back
            names = list(filter(None, (name, before.replaced_by, after.replaced_by)))
            names += [*map(Renames.load(store).tag, names)]
            fields = {name for book in dataset.all_codebooks.values() for name in tag_fields(book)}
            terms = {(field_name, name) for field_name in fields for name in names}
            return [number for term in terms for number in events_with_term(store, *term)]
        case _:
            return []
