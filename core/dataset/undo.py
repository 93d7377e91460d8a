"""Undo and redo. They append the inverse of a changeset, so they survive a restart."""

from typing import Literal

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import action
from nightdesk.core.errors import ConflictError, NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.store import Store, changesets, people
from nightdesk.core.store.changesets import (
    Change,
    Changeset,
    ChangesetKind,
    article_of,
    is_superseded,
    read_cell,
    strands_a_ruling,
    would_loop,
)


class Reverted(Record, frozen=True):
    description: str
    first_changeset_id: int
    """The action itself, however often it has been undone and redone."""
    decided_articles: tuple[int, ...]
    """The articles that it decided or asked about."""


def undo(dataset: Dataset, coder: str) -> Reverted:
    """Take back the coder's latest action, unless a later change is in the way."""
    with dataset.store.write():
        return _revert(dataset, _to_undo(dataset.store, coder), "undo")


def redo(dataset: Dataset, coder: str) -> Reverted:
    """Do again what the coder last undid."""
    with dataset.store.write():
        return _revert(dataset, _to_redo(dataset.store, coder), "redo")


def is_tag_next(dataset: Dataset, coder: str, kind: Literal["undo", "redo"]) -> bool:
    """Whether that would change a tag, and so perhaps thousands of events."""
    target = (_to_undo if kind == "undo" else _to_redo)(dataset.store, coder)
    return any(each.cell == "tag" for each in changesets.changes_in(dataset.store, target.id))


def _to_undo(store: Store, coder: str) -> Changeset:
    already_undone = 0
    for changeset in changesets.latest_first(store, coder):
        if changeset.kind != "undo" and not already_undone:
            return changeset
        already_undone += 1 if changeset.kind == "undo" else -1
    raise NightdeskError("There is nothing of yours to undo.")


def _to_redo(store: Store, coder: str) -> Changeset:
    already_redone = 0
    for changeset in changesets.latest_first(store, coder):
        if changeset.kind == "do":
            break
        if changeset.kind == "undo" and not already_redone:
            return changeset
        already_redone += 1 if changeset.kind == "redo" else -1
    raise NightdeskError("There is nothing of yours to redo.")


def _revert(dataset: Dataset, target: Changeset, kind: ChangesetKind) -> Reverted:
    store = dataset.store
    changes = changesets.changes_in(store, target.id)
    with action(dataset, target.coder, target.description, kind=kind, reverts=target.id) as reverse:
        for change in changes:
            if read_cell(store, change.cell, change.key) != change.after:
                raise _in_the_way(target, changesets.last_to_change(store, change, target.id), kind)
            if change.cell == "link" and is_superseded(store, change.key[0]):
                article_id = article_of(store, change.cell, change.key) or 0
                raise _in_the_way(
                    target, changesets.history(store, "article", [article_id])[0], kind
                )
            reverse.set(change.cell, change.key, change.before)
        if any(would_loop(store, change.cell, change.key) for change in changes):
            raise ConflictError(
                f"Cannot {kind} “{target.description}”: it was since merged the other way."
            )
        if any(strands_a_ruling(store, change.cell, change.key) for change in changes):
            raise ConflictError(
                f"Cannot {kind} “{target.description}”: a merge would drop a ruling on the event."
            )
        if listing := _listing_one_person_twice(store, changes):
            raise ConflictError(
                f"Cannot {kind} “{target.description}”: "
                f"#{listing} would list as two those whom a coder has made one."
            )
    decided = {
        article_of(store, change.cell, change.key) or 0
        for change in changes
        if change.cell in ("standing", "question")
    }
    return Reverted(
        target.description, changesets.first_of(store, target.id), tuple(sorted(decided))
    )


def _listing_one_person_twice(store: Store, reverted: list[Change]) -> int | None:
    codes = [each.before for each in reverted if each.cell == "person" and each.before]
    reviews = [each.before[0] for each in reverted if each.cell == "standing" and each.before]
    codes += people.codes_in_reviews(store, reviews)
    persons = {people.surviving_code(store, code) for code in codes}
    return next(filter(None, (people.article_listing_apart(store, [p]) for p in persons)), None)


def _in_the_way(target: Changeset, later: Changeset | None, kind: str) -> ConflictError:
    reason = (
        f"{later.coder} has since done “{later.description}”" if later else "it has since changed"
    )
    return ConflictError(f"Cannot {kind} “{target.description}”: {reason}.")
