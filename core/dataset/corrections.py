"""Correcting the dataset: an event's values, merges and splits. Each can be undone."""

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import DatasetAction, action
from nightdesk.core.dataset.event_values import is_forecast, people_in
from nightdesk.core.dataset.events import ensure_event, get_event, refresh_events, sources_of
from nightdesk.core.dataset.loose_ends import dismiss, pair_subject
from nightdesk.core.dataset.people import with_codes
from nightdesk.core.dataset.person_rulings import join_people, keep_namesakes_together
from nightdesk.core.dataset.renames import with_team_tags
from nightdesk.core.dataset.rulings import merge_rulings
from nightdesk.core.errors import ConflictError, NightdeskError
from nightdesk.core.records import Choice, Event, Value
from nightdesk.core.store import changesets
from nightdesk.core.store.connection import to_json
from nightdesk.core.store.erasures import without_erased
from nightdesk.core.store.events import choices_of, family_of
from nightdesk.core.store.people import save_rows


def edit_event(dataset: Dataset, coder: str, seen: Event, name: str, value: Value | None) -> Event:
    """Give one field a value of the coder's own, whatever the reports say."""
    codebook = with_team_tags(dataset.store, dataset.codebook(seen.codebook))
    with action(
        dataset, coder, f"edit {codebook.field(name).label} of event {seen.number}"
    ) as edit:
        event = _unchanged(dataset, seen, name)
        values = codebook.with_value(event.values, name, value)
        for field in codebook.fields:
            if field.name == name or values.get(field.name) != event.values.get(field.name):
                set_choice(edit, event.number, field.name, Choice(value=values.get(field.name)))
        refresh_events(dataset, [event.number])  # so that the edit has reached the victims
        # An imported event may break the rules already; only new problems are refused.
        before = codebook.problems(event.values)
        for problem in codebook.problems(get_event(dataset, event.number).values):
            if problem not in before:
                raise NightdeskError(problem.message)
    return get_event(dataset, seen.number)


def follow_article(
    dataset: Dataset, coder: str, seen: Event, name: str, article_id: int | None
) -> Event:
    """Make that article's value stand for one field; with None, let all the reports decide."""
    codebook = dataset.codebook(seen.codebook)
    field, source = codebook.field(name), f"#{article_id}" if article_id else "its reports"
    with action(
        dataset, coder, f"take {field.label} of event {seen.number} from {source}"
    ) as doing:
        event = _unchanged(dataset, seen, name)
        for each in sources_of(dataset, event):
            if each.article_id == article_id and each.retracted:
                raise NightdeskError(f"{source} is retracted, so its values do not count.")
            if each.article_id == article_id and is_forecast(
                codebook, name, each.report.values, event.values
            ):
                raise NightdeskError(f"{source} gives a forecast, which is never attendance.")
        set_choice(doing, event.number, name, Choice(article_id) if article_id else None)
    return get_event(dataset, seen.number)


def merge_events(dataset: Dataset, coder: str, duplicate: int, kept: int) -> Event:
    """The duplicate's reports count for the kept event, and its ids lead there."""
    with action(dataset, coder, f"merge event {duplicate} into {kept}") as merging:
        old, new = get_event(dataset, duplicate), get_event(dataset, kept)
        if old.number == new.number:
            raise NightdeskError(f"Events {duplicate} and {kept} are one event already.")
        if old.codebook != new.codebook:
            raise NightdeskError(f"Events {duplicate} and {kept} are of different codebooks.")
        for event in (old, new):
            if not event.is_reported:
                raise ConflictError(
                    f"Not merged: no report of event {event.number} stands any more."
                )
        merge_rulings(merging, old, new)
        merging.set("merge", (old.number,), new.number)
        choices = _choices_beside(dataset, old, new) | _choices_beside(dataset, new, old)
        _set_choices(merging, new.number, choices)
    return get_event(dataset, kept)


def split_report(dataset: Dataset, coder: str, number: int, report_id: int) -> Event:
    """Move one report into an event of its own, and give that event."""
    with action(dataset, coder, f"split a report off event {number}") as splitting:
        event = get_event(dataset, number)
        sources = {source.report_id: source for source in sources_of(dataset, event)}
        if report_id not in sources:
            raise ConflictError(f"That report has since left event {number}. Look at it again.")
        if len(sources) == 1:
            raise NightdeskError(f"Event {number} has only this report.")
        keep_namesakes_together(splitting, event, sources[report_id])
        new = get_event(dataset, ensure_event(dataset, event.codebook, None))
        splitting.set("link", (report_id,), new.number)
        dismiss(splitting, pair_subject(event.number, new.number))
    return get_event(dataset, new.number)


def merge_people(dataset: Dataset, coder: str, duplicate: str, kept: str) -> None:
    """Two codes are one person. The log names the codes only."""
    with action(dataset, coder, f"merge person {duplicate} into {kept}") as merging:
        join_people(merging, duplicate, kept)


def set_choice(doing: DatasetAction, number: int, name: str, choice: Choice | None) -> None:
    choices = choices_of(doing.dataset.store, number)
    choices.pop(name, None)
    event_id = get_event(doing.dataset, number).id
    choice = without_erased(doing.dataset.store.path, choice, event_id)
    if choice and choice.value is not None and people_in({name: choice.value}):
        linked = people_in(get_event(doing.dataset, number).values)
        values = with_codes(doing, {name: choice.value}, linked)
        save_rows(doing.dataset.store, None, people_in(values))
        choice = Choice(value=values[name])
    if choice is not None:
        choices[name] = choice
    _set_choices(doing, number, choices)


def _set_choices(doing: DatasetAction, number: int, choices: dict[str, Choice]) -> None:
    doing.set("choices", (number,), to_json(choices) if choices else None)


def _choices_beside(dataset: Dataset, event: Event, other: Event) -> dict[str, Choice]:
    """The corrections that outlast a merge. A plan's give way to news of what became of it."""
    codebook, choices = dataset.codebook(event.codebook), choices_of(dataset.store, event.number)
    if codebook.status(event.values) == "planned" != codebook.status(other.values):
        for field in codebook.fields:
            if field.kind.is_provisional:
                choices.pop(field.name, None)
    return choices


def _unchanged(dataset: Dataset, seen: Event, name: str) -> Event:
    """The event as it is now, provided that the field is still what the coder saw."""
    event = get_event(dataset, seen.number)
    if event.values.get(name) == seen.values.get(name) and event.is_reported:
        return event
    field = dataset.all_codebooks[event.codebook].field(name)
    last = changesets.history(dataset.store, "event", family_of(dataset.store, event.number))[0]
    raise ConflictError(
        f"Not saved: {last.coder} has meanwhile done “{last.description}”, and {field.label} is "
        f"now {field.kind.show(event.values.get(name))}. Change it again if you still mean to."
    )
