"""One crawl: visits every source, fetches each story that is due, and stores what came of it.

No story is stored twice and none is lost, even if the crawl is killed.
"""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from functools import partial
from hashlib import sha256
from urllib.parse import urlsplit

from msgspec.structs import replace

from nightdesk.core import walls
from nightdesk.core.crawl import private_addresses
from nightdesk.core.crawl.fetching import (
    Fetcher,
    FetchError,
    HostTurns,
    Limits,
    PostponedError,
    Response,
    Visit,
)
from nightdesk.core.crawl.links import wanted_links
from nightdesk.core.crawl.listings import MOST_SITEMAPS, Listing, read_listing
from nightdesk.core.crawl.private_addresses import NO_HOME, Home
from nightdesk.core.crawl.stories import FetchedStory, fetch_story, parse
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article, cleaned, withdraw_text
from nightdesk.core.errors import NightdeskError
from nightdesk.core.jobs import Progress, no_progress, running_alone
from nightdesk.core.places import gazetteer
from nightdesk.core.records import Article, Record
from nightdesk.core.store import Store, crawling
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.crawling import Crawl, Link, Source, Tally
from nightdesk.core.text import counted
from nightdesk.core.timestamps import zones_of
from nightdesk.core.urls import canonical_url, site_of

Errand = Callable[[], Awaitable[None]]

HOSTS_AT_ONCE = 200
"""Each holds a connection or two, and cron allows 1,024 open files."""
RESUME_WITHIN = timedelta(hours=12)
DEFAULT_LIMITS = Limits()

NO_TEXT = "has no readable text"
PARTIAL = "gives only a part of its text"
WATCHED_FOR = timedelta(days=2)
"""How long a story that may change is fetched again, after it last did."""
WATCHED_AT_MOST = timedelta(days=14)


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
            last = crawling.latest_crawl(store)
            stopped = last and not last.finished and _is_recent(last)
            crawl_id = last.id if last and stopped else crawling.start_crawl(store)
            crawling.link_articles_without_text(store)
        crawler = _Crawler(dataset, crawl_id, limits, today or date.today())
        asyncio.run(crawler.run(progress))
        with store.write():
            crawling.tally(store, crawl_id, "finished")
        return Crawled(crawling.get_crawl(store, crawl_id), *crawling.count_sources(store))


class _Crawler:
    """Visits many hosts at once, and each host's sources and stories one after another."""

    def __init__(self, dataset: Dataset, crawl_id: int, limits: Limits, today: date) -> None:
        settings, store = dataset.settings, dataset.store
        hosts = HostTurns(
            settings.crawl_delay_seconds,
            crawling.resting_hosts(store),
            partial(crawling.save_rest, store),
            closing_time=time.time() + limits.crawl_seconds,
        )
        self._fetcher = Fetcher(hosts, settings.crawl_contact, limits)
        self._filing = _Filing(dataset, crawl_id, today)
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
        for source in sorted(crawling.all_sources(self._store), key=_last_tried):
            errands[_host(source.url)].append(partial(self._visit_source, source))
        listed: dict[str, list[Link]] = defaultdict(list)
        for link in crawling.due_links(self._store, None, self._today):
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
            for link in crawling.due_links(self._store, source.id, self._today):
                await self._follow(visit, link, source)

    async def _visit_listed(self, host: str, due: list[Link]) -> None:
        async with self._fetcher.visit(await private_addresses.home_of_listed(host)) as visit:
            for link in due:
                await self._follow(visit, link, None)

    async def _home_of(self, source: Source) -> Home:
        """An outside site's owner cannot move it indoors by pointing its name there later."""
        if source.public:
            return NO_HOME
        found = await private_addresses.addresses_of(_host(source.url))
        if any(map(private_addresses.is_public, found)):
            with self._store.write():
                crawling.mark_public(self._store, source.id)
        return private_addresses.home_among(found)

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
                crawling.save_link(self._store, key, source.id, link, self._today)
            digest = sha256("\n".join(urls).encode()).digest()
            crawling.mark_listed(self._store, source.id, len(urls), digest)
            if not listing.sitemaps:  # an index stays the same while its sitemaps change
                crawling.save_validators(self._store, source.id, page.etag, page.modified)
            self._mark_checked(source, problem)

    async def _read(self, page: Response, source: Source) -> Listing:
        return await parse(lambda: read_listing(page, self._today, zones_of(source.town)))

    def _mark_checked(self, source: Source, problem: str | None) -> None:
        crawling.mark_checked(self._store, source.id, self._crawl_id, problem)
        crawling.tally(self._store, self._crawl_id)

    async def _follow(self, visit: Visit, link: Link, source: Source | None) -> None:
        if self._filing.close_if_stored(link):
            return
        known = get_article(self._store, link.article_id) if link.article_id else None
        town = (source and source.town) or (known and known.town) or None
        try:
            self._filing.story(link, await fetch_story(visit, link, town, self._today), source)
        except FetchError as error:
            self._filing.failure(link, error)


class _Filing:
    """Stores what came of each link. Each method is one transaction, for it and its article."""

    def __init__(self, dataset: Dataset, crawl_id: int, today: date) -> None:
        self._dataset = dataset
        self._store = dataset.store
        self._crawl_id = crawl_id
        self._today = today

    def close_if_stored(self, link: Link) -> bool:
        """Whether another source, or an import, has brought this story already."""
        stored = crawling.article_behind(self._store, canonical_url(link.url))
        if stored is None or not _is_whole(stored) or link.watched_until:
            return False
        with self._store.write():
            crawling.close_link(self._store, link.id, stored.id)
        return True

    def failure(self, link: Link, error: FetchError) -> None:
        postponed = isinstance(error, PostponedError)
        with self._store.write():
            if not postponed:
                crawling.count_try(self._store, link.id, self._today, str(error))
            crawling.tally(self._store, self._crawl_id, "postponed" if postponed else "failed")

    def story(self, link: Link, story: FetchedStory, source: Source | None) -> None:
        store = self._store
        with store.write():
            is_repeated = self._is_repeated_wall(story)
            wall = walls.REPEATED if is_repeated else story.wall
            try:
                article = cleaned(story.by_title if is_repeated else story.article)
            except NightdeskError as error:
                raise FetchError(str(error)) from error
            url = _address(store, link, article, story.reached)
            town = source.town if source else None
            added = add_article(self._dataset, replace(article, url=url, town=town), by="crawl")
            stored = get_article(store, added.article_id)
            if not is_repeated:
                self._save_sighting(story, stored.id if stored.text == article.text else None)
            if _is_whole(stored) or (article.text and not article.partial):
                has_changed = added.outcome not in ("known", "differs")
                until = self._watch_until(link, stored, story.may_change and has_changed)
                crawling.close_link(store, link.id, stored.id, until)
                for alias in {story.reached, article.url or url}:
                    if crawling.article_behind(store, canonical_url(alias)) is None:
                        crawling.save_alias(store, canonical_url(alias), alias, stored.id)
            else:
                problem = _behind(wall) if wall else PARTIAL if article.text else NO_TEXT
                crawling.count_try(store, link.id, self._today, problem, stored.id, wall)
            totals: list[Tally] = []
            if added.outcome != "known" and added.outcome != "differs":
                totals.append(added.outcome)
            if added.outcome == "new" and article.text is None:
                totals.append("by_title")
            if added.outcome == "new" and source:
                crawling.mark_story(store, source.id)
            crawling.tally(store, self._crawl_id, *totals)

    def _watch_until(self, link: Link, stored: Article, is_live: bool) -> date | None:
        until = link.watched_until or self._today
        if is_live:
            last_day = (stored.crawled or self._today) + WATCHED_AT_MOST
            until = min(self._today + WATCHED_FOR, last_day)
        return until if until > self._today else None

    def _is_repeated_wall(self, story: FetchedStory) -> bool:
        """Whether the site has served this text for other stories. If so, they lose it too."""
        if story.sighting is None:
            return False
        site, fingerprint, key = _where_seen(story, story.sighting)
        earlier = crawling.sightings(self._store, site, fingerprint)
        seen = earlier | {key: story.sighting}
        walled = walls.walled_among(list(seen.values()))
        if walled and not walls.walled_among(list(earlier.values())):
            self._save_sighting(story, None)
        for other_key, other in earlier.items():
            if other in walled and other.article_id is not None:
                self._withdraw(other.article_id, other.headline, fingerprint)
                forgotten = replace(other, article_id=None)
                crawling.save_sighting(self._store, site, fingerprint, other_key, forgotten)
        return story.sighting in walled

    def _save_sighting(self, story: FetchedStory, article_id: int | None) -> None:
        if story.sighting:
            seen = replace(story.sighting, article_id=article_id)
            crawling.save_sighting(self._store, *_where_seen(story, seen), seen)

    def _withdraw(self, article_id: int, headline: str, fingerprint: bytes) -> None:
        stored = get_article(self._store, article_id)
        if walls.fingerprint(stored.text or "", headline) != fingerprint:
            return  # It has been mended since.
        link = crawling.first_link_to(self._store, article_id)
        withdraw_text(self._dataset, article_id, headline, link.published if link else None)
        if link:
            problem = _behind(walls.REPEATED)
            crawling.count_try(self._store, link.id, self._today, problem, wall=walls.REPEATED)


def _is_recent(stopped: Crawl) -> bool:
    return datetime.now(UTC) - stopped.started < RESUME_WITHIN


def _last_tried(source: Source) -> tuple[bool, datetime]:
    return source.problem is None, source.checked or source.added


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:  # an imported URL may be anything; fetching it reports that
        return ""


def _is_whole(article: Article) -> bool:
    return article.text is not None and not article.partial and not walls.is_wall(article)


def _behind(wall: str) -> str:
    return f"is behind a wall: {wall}"


def _where_seen(story: FetchedStory, seen: walls.Sighting) -> tuple[str, bytes, str]:
    fingerprint = walls.fingerprint(story.article.text or "", seen.headline)
    return site_of(story.reached), fingerprint, canonical_url(story.article.url or story.reached)


def _address(store: Store, link: Link, article: Article, reached: str) -> str:
    """The URL to store a story under: that of the article it already is, if it is one."""
    for url in (link.url, reached):
        if (stored := crawling.article_behind(store, canonical_url(url))) and stored.url:
            return stored.url
    declared = article.url or reached
    stored = crawling.article_behind(store, canonical_url(declared))
    if stored is None:
        return declared
    # A site that gives many pages one canonical link would otherwise lose all but the first.
    is_same = stored.title == article.title or (article.text and stored.text == article.text)
    return stored.url or declared if is_same else reached
