"""After a migration, works the events with people out again, and lists every count that changed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import reduce

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset import sdg
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.dataset.events import refresh_events
from nightdesk.core.dataset.sdg import Case, Headcount, SdgTable
from nightdesk.core.dataset.stored_walls import withdraw_stored_walls
from nightdesk.core.records import Event
from nightdesk.core.store.events import all_events


def recount(dataset: Dataset, old_format: int) -> list[str]:
    """A line for each change. None holds a name."""
    store = dataset.store
    lines = withdraw_stored_walls(dataset) if old_format == 1 else []
    for name, codebook in dataset.all_codebooks.items():
        if codebook.people_field is None:
            continue
        before = list(all_events(store, name))
        refresh_events(dataset, (event.number for event in before))
        after = list(all_events(store, name))
        lines += _changed_events(codebook, before, after)
        if name == sdg.CODEBOOK:
            count = _sdg_of_format_1 if old_format == 1 else sdg.sdg_table
            lines += _changed_sdg_rows(count(codebook, before), sdg.sdg_table(codebook, after))
    return lines


def _changed_events(codebook: Codebook, before: list[Event], after: list[Event]) -> Iterator[str]:
    earlier = {event.number: _victims(codebook, event) for event in before}
    for event in sorted(after, key=lambda each: each.number):
        if (was := earlier[event.number]) != (now := _victims(codebook, event)):
            yield f"{codebook.noun.capitalize()} {event.number}: was {was}; is now {now}."


def _victims(codebook: Codebook, event: Event) -> str:
    """How many there are, by what was done to them."""
    columns = [column for field in codebook.fields for column in field.fields if column.defaults_to]
    by_harm = defaultdict(list)
    for row in people_in(codebook.spelled_out(event.values)):
        harms = (
            each.kind.terms(row.values[each.name]) for each in columns if each.name in row.values
        )
        by_harm[", ".join(sorted(term for terms in harms for term in terms))].append(row)
    return ", ".join(
        f"{reduce(Headcount.adding, rows, Headcount())}" + (f" ({harm})" if harm else "")
        for harm, rows in sorted(by_harm.items())
    )


def _changed_sdg_rows(before: SdgTable, after: SdgTable) -> Iterator[str]:
    for heading in sorted({*before.counts, *after.counts}, key=lambda key: tuple(map(str, key))):
        was, now = (table.counts.get(heading, Headcount()) for table in (before, after))
        if was != now:
            row = ", ".join(str(part or "unknown") for part in heading)
            yield f"SDG row {row}: was {was}; is now {now}."


def _sdg_of_format_1(codebook: Codebook, events: Iterable[Event]) -> SdgTable:
    """It counted a person once for all time."""
    by_victim: defaultdict[Hashable, list[Case]] = defaultdict(list)
    for number, case in enumerate(sdg.cases_in(codebook, events)):
        by_victim[case.victim.code or number].append(case)
    return sdg.tally(by_victim.values())
