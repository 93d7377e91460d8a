"""The team's verdict on an event, and the retraction of an article. Each can be undone.

What they do to the counts is worked out with the events themselves, in `events.py`.
"""

from collections.abc import Iterable

from msgspec.structs import astuple

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import DatasetAction, action
from nightdesk.core.dataset.events import get_event, sources_of
from nightdesk.core.dataset.person_rulings import keep_namesakes_together
from nightdesk.core.errors import ConflictError, NightdeskError
from nightdesk.core.records import MAX_REASON_CHARACTERS, Event, Review, Ruling, Verdict
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.connection import now
from nightdesk.core.store.events import events_of_article
from nightdesk.core.store.rulings import retraction_of, ruling_on
from nightdesk.core.text import clean_line


def rule_event(dataset: Dataset, coder: str, seen: Event, verdict: Verdict, reason: str) -> Event:
    """Say that an event is verified, retracted, or after all only reported, and why."""
    ruling = Ruling(verdict, _reason(reason), coder, now())
    with action(dataset, coder, f"rule event {seen.number} {verdict}") as doing:
        event = get_event(dataset, seen.number)
        if not event.is_reported:
            raise ConflictError(f"Not saved: no report of event {seen.number} stands any more.")
        if (event.number, event.verdict) != (seen.number, seen.verdict):
            raise ConflictError(
                f"Not saved: it has meanwhile become event {event.number}, {event.verdict}. "
                "Rule again if you still mean to."
            )
        set_ruling(doing, event.number, ruling)
    return get_event(dataset, seen.number)


def merge_rulings(merging: DatasetAction, duplicate: Event, kept: Event) -> None:
    """Two events that are one have one verdict: whichever was given. Two that clash are refused."""
    theirs, ours = (ruling_on(merging.dataset.store, each.number) for each in (duplicate, kept))
    if theirs is None:
        return
    if ours and {ours.verdict, theirs.verdict} == {"verified", "retracted"}:
        raise NightdeskError(
            f"Not merged: event {duplicate.number} is {theirs.verdict} and event {kept.number} is "
            f"{ours.verdict}. Change one of those rulings first."
        )
    set_ruling(merging, duplicate.number, None)
    if ours is None or ours.verdict == "reported" != theirs.verdict:
        set_ruling(merging, kept.number, theirs)


def retract_article(dataset: Dataset, coder: str, article_id: int, reason: str) -> list[Event]:
    """Its reports and case updates stop counting, as do its copies. Gives its events, as now."""
    store, retraction = dataset.store, Ruling("retracted", _reason(reason), coder, now())
    with action(dataset, coder, f"retract #{article_id}") as retracting:
        get_article(store, article_id)
        if earlier := retraction_of(store, article_id):
            raise ConflictError(f"{earlier.coder} has marked #{article_id} retracted already.")
        for event in _events_of(dataset, article_id):
            for source in sources_of(dataset, event):
                if source.article_id == article_id:
                    keep_namesakes_together(retracting, event, source)
        set_retraction(retracting, article_id, retraction)
    return _events_of(dataset, article_id)


def reinstate_article(dataset: Dataset, coder: str, article_id: int) -> None:
    """Take the mark off, whoever put it there."""
    with action(dataset, coder, f"reinstate #{article_id}") as reinstating:
        if retraction_of(dataset.store, article_id) is None:
            raise ConflictError(f"#{article_id} is not marked retracted.")
        set_retraction(reinstating, article_id, None)


def keep_retracted(deciding: DatasetAction, article_id: int, standing: Iterable[Review]) -> None:
    """A copy of a retracted article takes its mark on being coded, or it would count again."""
    store = deciding.dataset.store
    for source in {review.source_article_id for review in standing}:
        retraction = retraction_of(store, source) if source else None
        if retraction and not retraction_of(store, article_id):
            set_retraction(deciding, article_id, retraction)


def set_ruling(doing: DatasetAction, number: int, ruling: Ruling | None) -> None:
    doing.set("event_ruling", (number,), ruling and list(astuple(ruling)))


def set_retraction(doing: DatasetAction, article_id: int, retraction: Ruling | None) -> None:
    doing.set("retracted", (article_id,), retraction and list(astuple(retraction)[1:]))


def checked_text(text: str) -> str:
    """A reason or a note, as one clean line."""
    if len(text) > MAX_REASON_CHARACTERS:
        raise NightdeskError(f"Keep a reason or a note to {MAX_REASON_CHARACTERS:,} characters.")
    return clean_line(text)


def _reason(typed: str) -> str:
    if not (reason := checked_text(typed)):
        raise NightdeskError("Say why, so that whoever reads the ruling can check it.")
    return reason


def _events_of(dataset: Dataset, article_id: int) -> list[Event]:
    events = (get_event(dataset, each) for each in events_of_article(dataset.store, article_id))
    return list({event.number: event for event in events}.values())
