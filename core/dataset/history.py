"""The log of changes, in words."""

from collections.abc import Callable, Iterator

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.case_history import UPDATE_KINDS
from nightdesk.core.dataset.events import get_event
from nightdesk.core.records import Values
from nightdesk.core.store import changesets
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.changesets import Cell, Change, Changeset, Subject
from nightdesk.core.store.events import choices_from, family_of
from nightdesk.core.store.reviews import events_in_review, get_review
from nightdesk.core.text import counted

_RULINGS: dict[Cell, Callable[..., str]] = {
    "event_ruling": lambda verdict, reason, coder, _: f"{verdict} by {coder}: {reason}",
    "retracted": lambda reason, coder, _: f"article retracted by {coder}: {reason}",
    "case_update": lambda _, article_id, kind, date, note, *__: " · ".join(
        filter(None, (UPDATE_KINDS[kind].label, date, article_id and f"#{article_id}", note))
    ),
}
"""The row of each cell of `rulings.sql`, in words."""


def history_of(dataset: Dataset, subject: Subject, number: int) -> list[Changeset]:
    """Latest first. An event's includes that of the events merged into it."""
    return changesets.history(dataset.store, subject, _numbers(dataset, subject, number))


def changes_shown(
    dataset: Dataset, changeset: Changeset, subject: Subject, number: int
) -> list[str]:
    """The values before and after. Of a batch, such as an import, only this subject's part."""
    store, numbers = dataset.store, set(_numbers(dataset, subject, number))
    shown: list[str] = []
    for change in changesets.changes_in(store, changeset.id):
        if change.cell == "standing":
            sides = filter(None, (change.before, change.after))
            events = (each for review_id, _ in sides for each in events_in_review(store, review_id))
            if not numbers.isdisjoint(events if subject == "event" else change.key[:1]):
                shown += _reviews(dataset, change)
        elif change.cell == "version":
            shown += _versions(dataset, change)
        elif change.cell == "choices" and (
            change.key[0] in numbers if subject == "event" else changeset.kind != "import"
        ):
            shown += _choices(dataset, change)
        elif change.cell in _RULINGS:
            rows = (("before", change.before), ("after", change.after))
            shown += [f"{label:7} {_RULINGS[change.cell](*row)}" for label, row in rows if row]
    return shown


def in_full(codebook: Codebook, values: Values) -> str:
    shown = (field.kind.show(values.get(field.name)) for field in codebook.fields)
    return " · ".join(filter(None, shown))


def _numbers(dataset: Dataset, subject: Subject, number: int) -> list[int]:
    if subject == "event":
        return family_of(dataset.store, get_event(dataset, number).number)
    return [number]


def _reviews(dataset: Dataset, change: Change) -> Iterator[str]:
    before, after = (side[0] if side else None for side in (change.before, change.after))
    for label, review_id in (("before", before), ("after", after)):
        if review_id and before != after:
            review = get_review(dataset.store, review_id)
            if codebook := dataset.all_codebooks.get(review.codebook):
                found = [in_full(codebook, report.values) for report in review.reports]
                yield from (f"{label:7} {each}" for each in found or [f"no {codebook.noun}"])


def _versions(dataset: Dataset, change: Change) -> Iterator[str]:
    for label, number in (("before", change.before), ("after", change.after)):
        version = get_article(dataset.store, int(change.key[0]), number)
        words = counted(len((version.text or "").split()), "word")
        day = version.published or "no date"
        yield f"{label:7} version {number} · {day} · {words} · {version.title}"


def _choices(dataset: Dataset, change: Change) -> Iterator[str]:
    codebook = dataset.all_codebooks.get(get_event(dataset, int(change.key[0])).codebook)
    before, after = choices_from(change.before), choices_from(change.after)
    for field in codebook.fields if codebook else ():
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
