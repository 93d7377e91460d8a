"""The log of changes, in words."""

from collections.abc import Iterator

import msgspec

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.events import get_event
from nightdesk.core.records import Choice, Values
from nightdesk.core.store import changesets
from nightdesk.core.store.changesets import Change, Changeset, Subject
from nightdesk.core.store.events import family_of
from nightdesk.core.store.reviews import get_review


def history_of(dataset: Dataset, subject: Subject, number: int) -> list[Changeset]:
    """Latest first. An event's includes that of the events merged into it."""
    numbers = [number]
    if subject == "event":
        numbers = family_of(dataset.store, get_event(dataset, number).number)
    return changesets.history(dataset.store, subject, numbers)


def changes_shown(dataset: Dataset, changeset: Changeset) -> list[str]:
    """The values before and after, where a changeset's description does not give them."""
    shown: list[str] = []
    for change in changesets.changes_in(dataset.store, changeset.id):
        if change.cell == "standing":
            shown += _reviews(dataset, change)
        elif change.cell == "choices":
            shown += _choices(dataset, change)
    return shown


def in_full(codebook: Codebook, values: Values) -> str:
    shown = (field.kind.show(values.get(field.name)) for field in codebook.fields)
    return " · ".join(filter(None, shown))


def _reviews(dataset: Dataset, change: Change) -> Iterator[str]:
    before, after = (side[0] if side else None for side in (change.before, change.after))
    for label, review_id in (("before", before), ("after", after)):
        if review_id and before != after:
            review = get_review(dataset.store, review_id)
            if codebook := dataset.all_codebooks.get(review.codebook):
                found = [in_full(codebook, report.values) for report in review.reports]
                yield from (f"{label:7} {each}" for each in found or [f"no {codebook.noun}"])


def _choices(dataset: Dataset, change: Change) -> Iterator[str]:
    codebook = dataset.all_codebooks[get_event(dataset, int(change.key[0])).codebook]
    before, after = (
        msgspec.json.decode(side or "{}", type=dict[str, Choice])
        for side in (change.before, change.after)
    )
    for field in codebook.fields:
        if before.get(field.name) != after.get(field.name):
            old, new = (
                "as reported"
                if (choice := side.get(field.name)) is None
                else f"as in #{choice.article_id}"
                if choice.article_id
                else field.kind.show(choice.value) or "unknown"
                for side in (before, after)
            )
            yield f"{field.label}: {old} → {new}"
