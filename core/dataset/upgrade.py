"""What follows a migration: it works events out again, and lists every count that changed.

It also takes back the paywall and cookie pages that format 1's crawl stored as stories.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import reduce

from nightdesk.core import walls
from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset import sdg
from nightdesk.core.dataset.articles import withdraw_text
from nightdesk.core.dataset.base import BaseDataset
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.dataset.events import refresh_events
from nightdesk.core.dataset.sdg import Headcount, SdgCase, SdgTable
from nightdesk.core.records import Event
from nightdesk.core.store import crawling, format_2
from nightdesk.core.store.crawling import Link
from nightdesk.core.store.events import all_events
from nightdesk.core.urls import site_of, title_from


def recount(dataset: BaseDataset, old_format: int) -> list[str]:
    """A line for each change. None holds a name."""
    store = dataset.store
    lines = _withdraw_stored_walls(dataset) if old_format == 1 else []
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


def _withdraw_stored_walls(dataset: BaseDataset) -> list[str]:
    """Each such article waits by its link's title, and is fetched again. Gives a line for each.

    Its old text stays as a version. Whether a page was dated is no longer known, so it is not
    taken for a wall merely because it has little to do with its link.
    """
    found: dict[int, Link] = {}
    served: dict[tuple[str, bytes], dict[Link, walls.Sighting]] = defaultdict(dict)
    for link, article in format_2.crawled_texts(dataset.store, walls.LONGEST_WALL):
        text = article.text or ""
        if walls.wall_in(article, link.title, link.url, is_dated=True):
            found[article.id] = link
        elif not walls.reports(text):
            seen = walls.sighting(article, link.title, link.url, is_dated=False)
            served[site_of(link.url), walls.fingerprint(text, link.title)][link] = seen
    for sightings in served.values():
        walled = set(walls.walled_among(list(sightings.values())))
        found |= {link.article_id or 0: link for link, seen in sightings.items() if seen in walled}
    for article_id, link in found.items():
        title = link.title or title_from(link.url)
        withdraw_text(dataset, article_id, title, link.published, by="upgrade")
        crawling.reopen_link(dataset.store, link.id)
    return [
        f"Article #{each}: its text was a wall, and is fetched again." for each in sorted(found)
    ]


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
    by_victim: defaultdict[Hashable, list[SdgCase]] = defaultdict(list)
    for number, case in enumerate(sdg.cases_in(codebook, events)):
        by_victim[case.victim.code or number].append(case)
    return sdg.tally(by_victim.values())
