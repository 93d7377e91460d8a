"""One crawl: every source, and every story that is still to be fetched."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from functools import partial
from hashlib import sha256
from urllib.parse import urlsplit

from nightdesk.core.crawl import addresses
from nightdesk.core.crawl.addresses import NO_HOME, Home
from nightdesk.core.crawl.failures import FetchError
from nightdesk.core.crawl.fetching import Fetcher, Limits, Page, Visit
from nightdesk.core.crawl.filing import Filing
from nightdesk.core.crawl.hosts import Hosts
from nightdesk.core.crawl.links import wanted_links
from nightdesk.core.crawl.listings import MOST_SITEMAPS, Listing, read_listing
from nightdesk.core.crawl.stories import fetch_story, parse
from nightdesk.core.dataset import Dataset
from nightdesk.core.jobs import Progress, no_progress, running_alone
from nightdesk.core.places import gazetteer
from nightdesk.core.records import Record
from nightdesk.core.store import crawls, links, sources
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.crawls import Crawl
from nightdesk.core.store.links import Link
from nightdesk.core.store.sources import Source
from nightdesk.core.text import counted
from nightdesk.core.timestamps import zones_of

Errand = Callable[[], Awaitable[None]]

HOSTS_AT_ONCE = 200
"""Each holds a connection or two, and cron allows 1,024 open files."""
RESUME_WITHIN = timedelta(hours=12)
DEFAULT_LIMITS = Limits()


class Crawled(Record, frozen=True):
    totals: Crawl
    sources: int
    failing: int

    @property
    def problem(self) -> str | None:
        """Some of thousands of sources always fail. It is the crawl's failure when all do."""
        if self.totals.new or self.totals.filled or self.totals.revised:
            return None
        if self.sources and self.failing == self.sources:
            return "Every source failed. Check the network; `nightdesk sources list` says why."
        if not self.sources and self.totals.failed:
            return "Every page failed. Check the network; `nightdesk sources pages` says why."
        return None

    def summary(self) -> str:
        totals = self.totals
        others = (
            totals.by_title and f"{totals.by_title:,} of them by title only",
            totals.filled and f"text for {counted(totals.filled, 'earlier article')}",
            totals.revised and f"{counted(totals.revised, 'earlier article')} updated",
            self.failing and f"{counted(self.failing, 'source')} failed",
            totals.failed and f"{counted(totals.failed, 'page')} failed",
            totals.postponed and f"{counted(totals.postponed, 'page')} left for the next crawl",
        )
        found = f"{counted(totals.new, 'new article')} from {counted(self.sources, 'source')}"
        return "; ".join([found, *(part for part in others if part)]) + "."


def crawl(
    dataset: Dataset,
    progress: Progress = no_progress,
    limits: Limits = DEFAULT_LIMITS,
    today: date | None = None,
) -> Crawled:
    """Fetch new articles. After a kill, it goes on from where it was."""
    store = dataset.store
    with running_alone(store.path, "crawl"):
        gazetteer.ensure()  # for time zones; building it midway would hold up every page
        with store.write():
            last = crawls.latest_crawl(store)
            stopped = last and not last.finished and _is_recent(last)
            crawl_id = last.id if last and stopped else crawls.start_crawl(store)
            links.link_articles_without_text(store)
        night = Night(dataset, crawl_id, limits, today or date.today())
        asyncio.run(night.run(progress))
        with store.write():
            crawls.tally(store, crawl_id, "finished")
        return Crawled(crawls.get_crawl(store, crawl_id), *sources.count_sources(store))


def _is_recent(stopped: Crawl) -> bool:
    return datetime.now(UTC) - stopped.started < RESUME_WITHIN


class Night:
    def __init__(self, dataset: Dataset, crawl_id: int, limits: Limits, today: date) -> None:
        settings, store = dataset.settings, dataset.store
        hosts = Hosts(
            settings.crawl_delay_seconds,
            crawls.resting_hosts(store),
            partial(crawls.save_rest, store),
            closing_time=time.time() + limits.crawl_seconds,
        )
        self._fetcher = Fetcher(hosts, settings.crawl_contact, limits)
        self._filing = Filing(dataset, crawl_id, today)
        self._codebooks = tuple(dataset.codebooks.values())
        self._store = store
        self._crawl_id = crawl_id
        self._today = today

    async def run(self, progress: Progress) -> None:
        # Names are resolved in threads, and a dead one holds its thread for many seconds.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))
        rounds = self._rounds()
        done, total = 0, sum(map(len, rounds))

        async def work() -> None:
            nonlocal done
            while rounds:
                for errand in rounds.popleft():
                    await errand()
                    done += 1
                    progress("Crawling", done, total)

        await asyncio.gather(*(work() for _ in range(HOSTS_AT_ONCE)))

    def _rounds(self) -> deque[list[Errand]]:
        """The errands of each host, the busiest first. One host never ties up two workers."""
        errands: dict[str, list[Errand]] = defaultdict(list)
        # Those that waited longest go first, in case the crawl runs out of time.
        for source in sorted(sources.all_sources(self._store), key=_last_tried):
            errands[_host(source.url)].append(partial(self._visit_source, source))
        listed: dict[str, list[Link]] = defaultdict(list)
        for link in links.due_links(self._store, None, self._today):
            listed[_host(link.url)].append(link)
        for host, due in listed.items():
            errands[host].append(partial(self._visit_listed, host, due))
        return deque(sorted(errands.values(), key=len, reverse=True))

    async def _visit_source(self, source: Source) -> None:
        async with self._fetcher.visit(await self._home_of(source)) as visit:
            if source.crawl_id != self._crawl_id or source.problem:
                try:
                    await self._check_source(visit, source)
                except FetchError as error:
                    with self._store.write():
                        self._mark_checked(source, str(error))
            for link in links.due_links(self._store, source.id, self._today):
                await self._follow(visit, link, source)

    async def _visit_listed(self, host: str, due: list[Link]) -> None:
        async with self._fetcher.visit(await addresses.home_of_listed(host)) as visit:
            for link in due:
                await self._follow(visit, link, None)

    async def _home_of(self, source: Source) -> Home:
        """An outside site's owner cannot move it indoors by pointing its name there later."""
        if source.public:
            return NO_HOME
        found = await addresses.addresses_of(_host(source.url))
        if any(map(addresses.is_public, found)):
            with self._store.write():
                sources.mark_public(self._store, source.id)
        return addresses.home_among(found)

    async def _check_source(self, visit: Visit, source: Source) -> None:
        page = await visit.get(source.url, source.etag, source.modified)
        if page.status == 304:
            with self._store.write():
                self._mark_checked(source, None)
            return
        listing = await self._read(page, source)
        found, problem = list(listing.links), None
        sitemaps = deque(listing.sitemaps)
        for _ in range(2 * MOST_SITEMAPS):  # an index may list further indexes
            if not sitemaps:
                break
            sitemap = sitemaps.popleft()
            try:
                inner = await self._read(await visit.get(sitemap), source)
            except FetchError as error:
                problem = f"{error} ({sitemap})"
            else:
                found += inner.links
                sitemaps += inner.sitemaps
        wanted = await parse(lambda: wanted_links(found, self._codebooks))
        urls = sorted({link.url for link in found})
        with self._store.write():
            for key, link in wanted.items():
                links.save_link(self._store, key, source.id, link, self._today)
            digest = sha256("\n".join(urls).encode()).digest()
            sources.mark_listed(self._store, source.id, len(urls), digest)
            if not listing.sitemaps:  # an index stays the same while its sitemaps change
                sources.save_validators(self._store, source.id, page.etag, page.modified)
            self._mark_checked(source, problem)

    async def _read(self, page: Page, source: Source) -> Listing:
        return await parse(lambda: read_listing(page, self._today, zones_of(source.town)))

    def _mark_checked(self, source: Source, problem: str | None) -> None:
        sources.mark_checked(self._store, source.id, self._crawl_id, problem)
        crawls.tally(self._store, self._crawl_id)

    async def _follow(self, visit: Visit, link: Link, source: Source | None) -> None:
        if self._filing.close_if_stored(link):
            return
        known = get_article(self._store, link.article_id) if link.article_id else None
        town = (source and source.town) or (known and known.town) or None
        try:
            self._filing.story(link, await fetch_story(visit, link, town, self._today), source)
        except FetchError as error:
            self._filing.failure(link, error)


def _last_tried(source: Source) -> tuple[bool, datetime]:
    return source.problem is None, source.checked or source.added


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:  # an imported URL may be anything; fetching it reports that
        return ""
