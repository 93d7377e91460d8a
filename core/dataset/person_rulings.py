"""A coder's rulings on who is who: two are one, or one is two. Each can be undone."""

from collections.abc import Iterable

from msgspec.structs import replace

from nightdesk.core.codebook.names import name_words
from nightdesk.core.dataset.actions import DatasetAction, action
from nightdesk.core.dataset.base import BaseDataset
from nightdesk.core.dataset.event_values import people_in, with_rows
from nightdesk.core.dataset.events import get_event, sources_of
from nightdesk.core.dataset.people import rule_apart, rule_same
from nightdesk.core.dataset.reviews import make_stand, reviews_of
from nightdesk.core.dataset.victims import is_several
from nightdesk.core.errors import ConflictError, NightdeskError
from nightdesk.core.records import Event, Person
from nightdesk.core.store import people
from nightdesk.core.store.candidates import events_with_people
from nightdesk.core.store.events import SourceReport


def join_people(doing: DatasetAction, duplicate: str, kept: str) -> None:
    """Two are one; or, of a person and a counted group, the person is one of the group."""
    dataset = doing.dataset
    old, new = (_appearances(dataset, code) for code in (duplicate, kept))
    ours, theirs = _codes(dataset, duplicate, old), _codes(dataset, kept, new)
    if not set(ours).isdisjoint(theirs):
        raise NightdeskError(f"{duplicate} and {kept} are one person already.")
    if article_id := people.article_listing_apart(dataset.store, [*ours, *theirs]):
        raise NightdeskError(
            f"Not merged: #{article_id} lists them as two. If they are one, correct that article."
        )
    rows = [*old.values(), *new.values()]
    if any(not row.name for row in rows) and old.keys().isdisjoint(new):
        raise NightdeskError("Somebody without a name is merged only within one event.")
    if any(row.name for row in rows) and any(map(is_several, rows)):
        _keep_together(doing, ours, theirs)
        rule_apart(doing, duplicate, kept, ruling=people.AMONG)
        return
    for code in (*ours, *theirs):
        rule_same(doing, code, kept)


def separate_people(doing: DatasetAction, one: str, other: str) -> None:
    """Two that are counted apart stay so, whatever reports come."""
    dataset = doing.dataset
    ours, theirs = (_codes(dataset, code, _appearances(dataset, code)) for code in (one, other))
    if not set(ours).isdisjoint(theirs):
        raise ConflictError("They are counted as one. Split one of them off on the event's screen.")
    _keep_together(doing, ours, theirs)
    rule_apart(doing, one, other)


def rows_of(sources: Iterable[SourceReport], victim: Person) -> list[tuple[SourceReport, Person]]:
    """What each report says of one of its event's people."""
    codes = set(victim.codes)
    return [
        (source, row)
        for source in sources
        for row in people_in(source.report.values)
        if row.code in codes
    ]


def split_person(dataset: BaseDataset, coder: str, number: int, report_id: int, code: str) -> None:
    """That report's row is not the person whom it is counted with, here or in other events."""
    with action(dataset, coder, f"split a person of event {number} in two") as splitting:
        event = get_event(dataset, number)
        victim = next((row for row in people_in(event.values) if code in row.codes), Person({}))
        rows = rows_of(sources_of(dataset, event), victim)
        split = [
            source for source, row in rows if (source.report_id, row.code) == (report_id, code)
        ]
        others = {row.code for source, row in rows if source.report_id != report_id and row.code}
        if split and not others and len(_appearances(dataset, code)) > 1:
            others = {code}
        if not (split and others):
            raise ConflictError("No other report is counted with that row.")
        if code in others:
            code = _with_new_code(splitting, event, split[0], code)
        for other in others:
            rule_apart(splitting, code, other)


def keep_namesakes_together(doing: DatasetAction, event: Event, leaving: SourceReport) -> None:
    """A report that leaves its event is about another attack, not about other people.

    Only a surname alone, or a group, was taken for one of them just by being in that event.
    """
    sources = sources_of(doing.dataset, event)
    left = {row.code for row in people_in(leaving.report.values)}
    for victim in people_in(event.values):
        if victim.also and victim.name and not left.isdisjoint(victim.codes):
            words = min(2, len(name_words(victim.name)))
            rows = (row for _, row in rows_of(sources, victim))
            same = {row.code for row in rows if len(name_words(row.name or "")) >= words}
            codes = [code for code in victim.codes if code in same]
            for code in codes[1:]:
                rule_same(doing, code, codes[0])


def _with_new_code(doing: DatasetAction, event: Event, source: SourceReport, old: str) -> str:
    """A review never changes, so one that differs in just that code stands in its place."""
    store = doing.dataset.store
    review, new = (
        reviews_of(doing.dataset, source.article_id)[event.codebook],
        people.new_person(store),
    )

    def recoded(row: Person) -> Person:
        return replace(row, code=new) if row.code == old else row

    reports = tuple(
        replace(report, values=with_rows(report.values, recoded))
        if report_id == source.report_id
        else report
        for report_id, report in zip(
            people.report_ids(store, review.id), review.reports, strict=True
        )
    )
    make_stand(doing, replace(review, reports=reports, made=None, seconds=None, keys=None))
    return new


def _appearances(dataset: BaseDataset, code: str) -> dict[int, Person]:
    """Their row in each event, by the event's number."""
    if not people.is_person(dataset.store, code):
        raise NightdeskError(f"There is no person {code}.")
    code = people.surviving_code(dataset.store, code)
    events = events_with_people(dataset.store, [code])
    return {e.number: row for e in events for row in people_in(e.values) if code in row.codes}


def _codes(dataset: BaseDataset, code: str, appearances: dict[int, Person]) -> list[str]:
    """A ruling is about a victim as the coder sees them, with every row that is counted in."""
    counted_in = (each for row in appearances.values() for each in row.codes)
    return list(dict.fromkeys([people.surviving_code(dataset.store, code), *counted_in]))


def _keep_together(doing: DatasetAction, *victims: list[str]) -> None:
    """So that a ruling on each of them holds for all their rows."""
    for kept, *others in victims:
        for code in others:
            rule_same(doing, code, kept)
