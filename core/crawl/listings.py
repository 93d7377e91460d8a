"""Reads the links out of a front page, a feed or a sitemap."""

import html
import io
import re
from collections.abc import Iterator
from datetime import date, timedelta
from email.utils import parsedate_to_datetime
from urllib.parse import urljoin

import feedparser
from lxml import etree
from lxml.html import HtmlElement

from nightdesk.core.crawl.extraction import parse_page
from nightdesk.core.crawl.failures import FetchError
from nightdesk.core.crawl.fetching import Page
from nightdesk.core.records import Record
from nightdesk.core.store.links import Link
from nightdesk.core.text import clean_line

MOST_SITEMAPS = 5
ARCHIVE_AGE = timedelta(days=30)
"""An ordinary sitemap lists everything that a site ever published."""

_FIRST_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:\w+:)?([a-z]\w*)", re.IGNORECASE | re.DOTALL)
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
_LONGEST_TITLE = 300


class Listing(Record, frozen=True):
    links: tuple[Link, ...] = ()
    """In the page's order. A front page may give one story several times, in different words."""
    sitemaps: tuple[str, ...] = ()
    """Where a sitemap index keeps its latest news."""


def read_listing(page: Page, today: date) -> Listing:
    """Tell the kind from the content, since servers often give a feed the wrong type."""
    tags = filter(None, _FIRST_TAG.findall(page.body[:4096].replace(b"\0", b"")))
    match next(tags, b"").lower():
        case b"rss" | b"feed" | b"rdf":
            return Listing(tuple(_feed_links(page)))
        case b"urlset":
            return Listing(tuple(_sitemap_links(page, today)))
        case b"sitemapindex":
            return Listing(sitemaps=_latest_sitemaps(page))
    return Listing(tuple(_page_links(page)))


def _entries(content: bytes) -> list[etree._Element]:
    """Entities stay unexpanded, and a slip in the XML spoils only its own entry."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
    root = etree.fromstring(content.lstrip(), parser)
    return [] if root is None else list(root.iterchildren("*"))


def _page_links(page: Page) -> Iterator[Link]:
    root = parse_page(page.html)
    if root is None:
        raise FetchError("is not a web page, a feed or a sitemap")
    base = _resolve(page.url, root.xpath("string(/html/head/base/@href)")) or page.url
    for anchor in root.iter("a"):
        href = anchor.get("href", "").strip()
        if href and (url := _resolve(base, href)):
            yield Link(url, _title(_anchor_text(anchor)))


def _anchor_text(anchor: HtmlElement) -> str:
    """A card wraps a picture, a headline and a teaser in one link: the headline is its title."""
    if len(anchor) == 0:
        return str(anchor.text or anchor.get("title") or anchor.get("aria-label") or "")
    heading = next(anchor.iter("h1", "h2", "h3", "h4", "h5"), None)
    words = " ".join(anchor.itertext()) if heading is None else heading.text_content()
    labels = (anchor.get("title"), anchor.get("aria-label"))
    pictures = (picture.get("alt") for picture in anchor.iter("img"))
    return str(next(filter(None, [words.strip(), *labels, *pictures]), ""))


def _feed_links(page: Page) -> Iterator[Link]:
    feed = feedparser.parse(
        io.BytesIO(page.body.lstrip()),  # given bytes, it would try them as a file name
        response_headers={"content-type": f"application/xml; charset={page.charset or ''}"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    for entry in feed.entries:
        href = entry.get("feedburner_origlink") or entry.get("link")
        if href and (url := _resolve(page.url, href)):
            title = html.unescape(_MARKUP.sub("", entry.get("title", "")))
            yield Link(url, _title(title), _day(entry.get("published") or entry.get("updated")))


def _sitemap_links(page: Page, today: date) -> Iterator[Link]:
    for entry in _entries(page.body):
        url = _resolve(page.url, entry.findtext("{*}loc", "").strip())
        changed = _day(entry.findtext("{*}lastmod"))
        if url and (news := entry.find("{*}news")) is not None:
            title = _title(news.findtext("{*}title", ""))
            yield Link(url, title, _day(news.findtext("{*}publication_date")))
        elif url and (changed is None or today - changed <= ARCHIVE_AGE):
            yield Link(url)


def _latest_sitemaps(page: Page) -> tuple[str, ...]:
    found = [
        ("news" in url.split("/", 3)[-1], _day(entry.findtext("{*}lastmod")) or date.min, url)
        for entry in _entries(page.body)
        if (url := _resolve(page.url, entry.findtext("{*}loc", "").strip()))
    ]
    return tuple(url for *_, url in sorted(found, reverse=True)[:MOST_SITEMAPS])


def _resolve(base: str, href: str) -> str | None:
    try:
        url = clean_line(urljoin(base, href))
    except ValueError:
        return None
    return url if url[:8].lower().startswith(("http://", "https://")) else None


def _title(words: str) -> str:
    return clean_line(words)[:_LONGEST_TITLE]


def _day(written: str | None) -> date | None:
    """The day where it was written. In UTC, an American evening is already tomorrow."""
    written = (written or "").strip()
    try:
        if written[4:5] == "-" and written[:4].isdigit():
            return date.fromisoformat(written[:10])
        return parsedate_to_datetime(written).date()
    except (ValueError, OverflowError):
        return None
