"""Turns one link into an article."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from typing import TypeVar
from urllib.parse import urlsplit

from msgspec.structs import replace

from nightdesk.core import walls
from nightdesk.core.crawl.extraction import StoryPage, read_page
from nightdesk.core.crawl.fetching import (
    Fetcher,
    FetchError,
    HostTurns,
    Limits,
    Response,
    StatusError,
    Visit,
)
from nightdesk.core.crawl.links import is_another_page, story_address, unwrapped, was_turned_away
from nightdesk.core.crawl.private_addresses import home_of_listed
from nightdesk.core.crawl.publication_date import PageDates, publication_day
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article, Record
from nightdesk.core.settings import Settings
from nightdesk.core.store.crawling import Link
from nightdesk.core.timestamps import zones_of
from nightdesk.core.urls import title_from, web_address, without_tracking

MOST_FORWARDS = 3
MOST_PAGES = 20

Parsed = TypeVar("Parsed")

# Off the event loop, so that one heavy page does not make the other requests time out.
_PARSER = ThreadPoolExecutor(max_workers=1)


class FetchedStory(Record, frozen=True):
    article: Article
    reached: str
    """The address that served it, which the page's canonical link may have overruled."""
    by_title: Article
    """What is known of it without the page, should that turn out to be a wall."""
    wall: str | None = None
    may_change: bool = False
    sighting: walls.Sighting | None = None


def fetch_article(url: str, settings: Settings) -> Article:
    """Fetch an address that a coder pasted, under the crawl's guards. Call it from a thread.

    Nothing is stored. Behind a wall, the article has a title and no text.
    """

    async def fetch(address: str) -> FetchedStory:
        fetcher = Fetcher(HostTurns(settings.crawl_delay_seconds), settings.crawl_contact, Limits())
        async with fetcher.visit(await home_of_listed(urlsplit(address).hostname or "")) as visit:
            return await fetch_story(visit, Link(address), None, date.today())

    address = web_address(url)
    try:
        return replace(asyncio.run(fetch(address)).article, crawled=date.today())
    except FetchError as error:
        raise NightdeskError(
            f"Could not fetch {address}: {error}. Save the page in a browser, and import the file."
        ) from error


async def fetch_story(visit: Visit, link: Link, town: str | None, today: date) -> FetchedStory:
    """Every address that this follows goes through `visit`, and so through its guards."""
    link = replace(link, url=unwrapped(link.url))
    page, reached = await _arrive(visit, link.url)
    found = page.article
    wall = await parse(lambda: walls.wall_in(found, link.title, reached, page.is_dated))
    if was_turned_away(link.url, reached) or is_another_page(link, reached, found, bool(wall)):
        wall, reached = wall or "a redirect to another page", link.url
    zones, url = zones_of(town), without_tracking(reached)
    by_title = Article(
        title=link.title or title_from(reached),
        url=url,
        published=publication_day(PageDates(), url, zones, today, link.published),
    )
    # A page with no story is often titled "Subscribe", or after the app that would show it.
    is_its_page = found.text or walls.has_to_do_with(found.title, link.title, reached)
    # Its date is then its own, and not the story's.
    if wall or not (is_its_page or (page.is_dated and not page.is_paywalled)):
        wall = wall or (walls.PAYWALL if page.is_paywalled else None)
        return FetchedStory(by_title, url, by_title, wall)
    article = replace(
        await _with_further_pages(visit, page, reached),
        url=story_address(reached, found.url),
        title=(found.title if is_its_page else link.title) or by_title.title,
        published=publication_day(page.dates, url, zones, today, link.published),
    )
    seen = None
    if article.text and len(article.text) <= walls.LONGEST_WALL:
        seen = await parse(lambda: walls.sighting(article, link.title, reached, page.is_dated))
    wall = walls.PAYWALL if page.is_paywalled else None
    return FetchedStory(article, url, by_title, wall, page.may_change, seen)


async def _arrive(visit: Visit, url: str) -> tuple[StoryPage, str]:
    """The page that an address leads to, past any that only forward, and where it is."""
    for _ in range(MOST_FORWARDS + 1):
        try:
            served = await visit.get(url)
        except StatusError as error:
            if not error.is_paywall:
                raise
            return StoryPage(Article(), is_paywalled=True), error.url
        page = await parse(partial(_read, served, served.url, 1))
        if page.forwards_to is None:
            return page, served.url
        url = unwrapped(page.forwards_to)
    raise FetchError("redirects too many times")


def _read(served: Response, first: str, number: int) -> StoryPage:
    return read_page(served.html, first, number)


async def _with_further_pages(visit: Visit, page: StoryPage, first: str) -> Article:
    """The story with all of its pages. It is partial if one of them cannot be read."""
    story, number = page.article, 1
    while story.text and page.next_page and not story.partial:
        number, url = number + 1, page.next_page
        if number > MOST_PAGES:
            return replace(story, partial=True)
        try:
            served = await visit.get(url)
            page = await parse(partial(_read, served, first, number))
        except FetchError:
            return replace(story, partial=True)
        more = page.article
        if not more.text or walls.wall_in(more, story.title, url, page.is_dated):
            return replace(story, partial=True)
        if was_turned_away(url, served.url):
            return replace(story, partial=True)
        had = set(story.text.split("\n\n"))
        added = [line for line in more.text.split("\n\n") if line not in had]
        is_another_story = page.is_dated and not walls.has_to_do_with(more.title, story.title, "")
        if not added or is_another_story:  # such as the second page of its comments
            break
        story = replace(story, text="\n\n".join([story.text, *added]), partial=more.partial)
    return story


async def parse(job: Callable[[], Parsed]) -> Parsed:
    """Run a parser. Whatever one page does to it, the crawl goes on to the others."""
    try:
        return await asyncio.get_running_loop().run_in_executor(_PARSER, job)
    except FetchError:
        raise
    except Exception as error:
        raise FetchError(f"could not be parsed ({type(error).__name__})") from error
