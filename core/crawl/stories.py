"""Turns one link into an article."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import TypeVar
from urllib.parse import urlsplit

from msgspec.structs import replace

from nightdesk.core.crawl.addresses import home_of_listed
from nightdesk.core.crawl.extraction import extract_article
from nightdesk.core.crawl.failures import FetchError, StatusError
from nightdesk.core.crawl.fetching import Fetcher, Limits, Page, Visit
from nightdesk.core.crawl.hosts import Hosts
from nightdesk.core.crawl.links import is_another_page, story_address, title_from, was_turned_away
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article, Record
from nightdesk.core.settings import Settings
from nightdesk.core.store.links import Link
from nightdesk.core.urls import without_tracking
from nightdesk.core.web_addresses import web_address

Parsed = TypeVar("Parsed")

# Off the event loop, so that one heavy page does not make the other requests time out.
_PARSER = ThreadPoolExecutor(max_workers=1)


class Story(Record, frozen=True):
    article: Article
    reached: str
    """The address that served it, which the page's canonical link may have overruled."""


def fetch_article(url: str, settings: Settings) -> Article:
    """Fetch an address that a coder pasted, under the crawl's guards. Call it from a thread.

    Nothing is stored. Behind a paywall, the article has a title and no text.
    """

    async def fetch(address: str) -> Story:
        fetcher = Fetcher(Hosts(settings.crawl_delay_seconds), settings.crawl_contact, Limits())
        async with fetcher.visit(await home_of_listed(urlsplit(address).hostname or "")) as visit:
            return await fetch_story(visit, Link(address))

    address = web_address(url)
    try:
        return replace(asyncio.run(fetch(address)).article, crawled=date.today())
    except FetchError as error:
        raise NightdeskError(
            f"Could not fetch {address}: {error}. Save the page in a browser, and import the file."
        ) from error


async def fetch_story(visit: Visit, link: Link) -> Story:
    try:
        page = await visit.get(link.url)
    except StatusError as error:
        if not error.is_paywall:
            raise
        page = Page(error.url, error.status)
    found, reached = await parse(lambda: extract_article(page.html)), page.url
    if was_turned_away(link.url, reached) or is_another_page(link, reached, found):
        found, reached = Article(), link.url
    # A page with no story is often titled "Subscribe".
    titles = (found.title, link.title) if found.text else (link.title, found.title)
    article = replace(
        found,
        url=story_address(reached, found.url),
        title=titles[0] or titles[1] or title_from(reached),
        published=found.published or link.published,
    )
    return Story(article, without_tracking(reached))


async def parse(job: Callable[[], Parsed]) -> Parsed:
    """Run a parser. Whatever one page does to it, the crawl goes on to the others."""
    try:
        return await asyncio.get_running_loop().run_in_executor(_PARSER, job)
    except FetchError:
        raise
    except Exception as error:
        raise FetchError(f"could not be parsed ({type(error).__name__})") from error
