"""The outlets to crawl: adding and removing them, and how they and the crawl are doing.

The desk calls this as it starts, so it imports nothing that fetches or parses.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Literal

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.store.crawling import (
    Source,
    all_sources,
    count_sources,
    delete_source,
    latest_crawl,
    save_source,
    walls_by_source,
)
from nightdesk.core.text import clean_line, counted
from nightdesk.core.urls import canonical_url, web_address

State = Literal["failing", "walled", "quiet", "new", "ok"]
WORST_FIRST: tuple[State, ...] = ("failing", "walled", "quiet", "new", "ok")

OVERDUE = timedelta(hours=26)
"""A day, and time for a late start or a change of the clocks."""
STALLED = timedelta(minutes=10)
UNCHANGED = timedelta(days=14)
RECENT = timedelta(days=14)
"""How long a story that could not be read is reported for."""
NO_STORY = timedelta(days=90)
"""Long, since the average outlet reports a protest about once a month."""


class Outlet(Record, frozen=True):
    """A source as a team lists it."""

    url: str
    town: str | None = None


def add_sources(dataset: Dataset, outlets: Iterable[Outlet]) -> tuple[int, int]:
    """Count the new and the known. If any address is not one, nothing is added."""
    checked = [Outlet(web_address(each.url), clean_line(each.town or "")) for each in outlets]
    are_new = dataset.store.batches(
        checked,
        lambda each: save_source(
            dataset.store, canonical_url(each.url), each.url, each.town or None
        ),
    )
    return sum(are_new), are_new.count(False)


def remove_sources(dataset: Dataset, urls: Iterable[str]) -> None:
    """Stop crawling them. Their articles stay."""
    with dataset.store.write():
        for url in dict.fromkeys(urls):
            if not delete_source(dataset.store, canonical_url(web_address(url))):
                raise NightdeskError(
                    f"{clean_line(url)} is not a source. `nightdesk sources list` shows them."
                )


class CrawlStatus(Record, frozen=True):
    line: str
    is_warning: bool


class SourceHealth(Record, frozen=True):
    url: str
    town: str | None
    state: State
    detail: str


def crawl_status(dataset: Dataset, now: datetime | None = None) -> CrawlStatus | None:
    """One line on the last crawl, or None for a team that has no sources."""
    total, failing = count_sources(dataset.store)
    if not total:
        return None
    now = now or datetime.now(UTC)
    last = latest_crawl(dataset.store)
    if last is None:
        return CrawlStatus("The crawl has never run. Run `nightdesk nightly`.", True)
    when, new = _ago(last.active, now), counted(last.new, "new article")
    if now - last.active > OVERDUE:
        return CrawlStatus(f"The crawl did not run last night. It last ran {when}.", True)
    if not last.finished and now - last.active > STALLED:
        return CrawlStatus(f"The crawl stopped early, {when}. Run `nightdesk nightly`.", True)
    if not last.finished:
        return CrawlStatus(f"Crawling now: {new} so far.", False)
    failures = f", {failing:,} of {counted(total, 'source')} failed" if failing else ""
    return CrawlStatus(f"Crawled {when}: {new}{failures}.", failing * 2 >= total)


def source_health(dataset: Dataset, now: datetime | None = None) -> list[SourceHealth]:
    """Every source: the failing first, longest first, then in the order of `WORST_FIRST`."""
    now = now or datetime.now(UTC)
    ordered = sorted(all_sources(dataset.store), key=lambda source: (-source.failures, source.url))
    walls = walls_by_source(dataset.store, (now - RECENT).date())
    healths = [
        SourceHealth(source.url, source.town, *_state_of(source, walls.get(source.id, []), now))
        for source in ordered
    ]
    return sorted(healths, key=lambda health: WORST_FIRST.index(health.state))


def _state_of(source: Source, walls: list[str], now: datetime) -> tuple[State, str]:
    if source.checked is None:
        return "new", "not crawled yet"
    if source.problem:
        streak = f" ({source.failures} crawls in a row)" if source.failures > 1 else ""
        return "failing", source.problem + streak
    if walls:
        stories = counted(len(walls), "story is", "stories are")
        return "walled", f"{stories} behind a wall: {', '.join(dict.fromkeys(walls))}"
    if not source.link_count:
        return "quiet", "has no links; if it needs JavaScript, add its feed"
    # Counted up to its last check, so that a crawl that did not run makes no source quiet.
    if source.changed and source.checked - source.changed > UNCHANGED:
        return "quiet", f"its links last changed {_ago(source.changed, now)}"
    story = f"last story {_ago(source.last_story, now)}" if source.last_story else "no story yet"
    is_quiet = source.checked - (source.last_story or source.added) > NO_STORY
    return "quiet" if is_quiet else "ok", story


def _ago(then: datetime, now: datetime) -> str:
    minutes = int((now - then).total_seconds() // 60)
    if minutes < 1:
        return "just now"
    if minutes < 60:
        return f"{counted(minutes, 'minute')} ago"
    hours = minutes // 60
    return f"{counted(hours, 'hour') if hours < 48 else counted(hours // 24, 'day')} ago"
