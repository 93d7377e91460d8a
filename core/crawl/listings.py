"""Reads the links out of a front page, a feed or a sitemap."""

import html
import io
import re
from collections.abc import Iterator
from datetime import date, timedelta

import feedparser
from lxml import etree
from lxml.html import HtmlElement
from w3lib.encoding import http_content_type_encoding

from nightdesk.core.crawl.fetching import FetchError, Response
from nightdesk.core.crawl.links import resolve
from nightdesk.core.crawl.page_text import parse_page
from nightdesk.core.crawl.publication_date import PageDates, day_in_address, publication_day
from nightdesk.core.records import Record
from nightdesk.core.store.crawling import Link
from nightdesk.core.text import clean_line
from nightdesk.core.timestamps import Zones, read_stamp, written_day

MOST_SITEMAPS = 5
ARCHIVE_AGE = timedelta(days=30)
"""An ordinary sitemap lists everything that a site ever published."""

_FIRST_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:\w+:)?([a-z]\w*)", re.IGNORECASE | re.DOTALL)
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
_LONGEST_TITLE = 300
_ADDRESS_FIRST = re.compile(r"\s*https?://\S+[ \t\r]*$", re.MULTILINE)
_NOT_POSTS = re.compile(
    r"(?<![a-z])(?:users?|authors?|taxonom\w+|tags?|categor\w+|topics?|sections?|attachments?"
    r"|images?|products?|pages?(?![=/_-]?\d)|posts-page)(?![a-z])"
)
_WORDPRESS_POSTS = re.compile(r"wp-sitemap-posts-post-\d")
_MOST_WORDPRESS_SITEMAPS = 2
"""They hold 2,000 posts each, oldest first, and the last may have only just been begun."""


class Listing(Record, frozen=True):
    links: tuple[Link, ...] = ()
    """In the page's order. A front page may give one story several times, in different words."""
    sitemaps: tuple[str, ...] = ()
    """Where a sitemap index keeps its latest news."""


def read_listing(page: Response, today: date, zones: Zones = ()) -> Listing:
    """Tell the kind from the content, since servers often give a feed the wrong type."""
    tags = filter(None, _FIRST_TAG.findall(page.body[:4096].replace(b"\0", b"")))
    match next(tags, b"").lower():
        case b"rss" | b"feed" | b"rdf":
            return Listing(tuple(_feed_links(page, today, zones)))
        case b"urlset":
            return Listing(tuple(_sitemap_links(page, today, zones)))
        case b"sitemapindex":
            return Listing(sitemaps=_latest_sitemaps(page))
    text = page.html
    if _ADDRESS_FIRST.match(text):  # a sitemap in plain text
        urls = filter(None, (resolve("", line.strip()) for line in text.splitlines()))
        return Listing(tuple(Link(url) for url in urls if _is_recent(url, None, today)))
    return Listing(tuple(_page_links(text, page.url)))


def _entries(content: bytes) -> list[etree._Element]:
    """Entities stay unexpanded, and a slip in the XML spoils only its own entry."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
    root = etree.fromstring(content.lstrip(), parser)
    return [] if root is None else list(root.iterchildren("*"))


def _page_links(text: str, address: str) -> Iterator[Link]:
    root = parse_page(text)
    if root is None:
        raise FetchError("is not a web page, a feed or a sitemap")
    base = resolve(address, root.xpath("string(/html/head/base/@href)")) or address
    for anchor in root.iter("a"):
        href = anchor.get("href", "").strip()
        if href and (url := resolve(base, href)):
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


def _feed_links(page: Response, today: date, zones: Zones) -> Iterator[Link]:
    charset = http_content_type_encoding(page.content_type) or ""
    feed = feedparser.parse(
        io.BytesIO(page.body.lstrip()),  # given bytes, it would try them as a file name
        response_headers={"content-type": f"application/xml; charset={charset}"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    # feedparser calls Dublin Core's date "updated", though feeds use it for publication.
    has_dc_dates = b"<dc:date" in page.body
    for entry in feed.entries:
        href = entry.get("feedburner_origlink") or entry.get("link")
        if href and (url := resolve(page.url, href)):
            title = html.unescape(_MARKUP.sub("", entry.get("title", "")))
            if outlet := entry.get("source", {}).get("title"):
                title = title.removesuffix(f" - {outlet}")  # as news readers add it
            changed = dict.get(entry, "updated")
            published = entry.get("published") or (changed if has_dc_dates else None)
            yield Link(url, _title(title), _day(published, url, zones, today), _short(changed))


def _sitemap_links(page: Response, today: date, zones: Zones) -> Iterator[Link]:
    for entry in _entries(page.body):
        url = resolve(page.url, entry.findtext("{*}loc", "").strip())
        changed = _short(entry.findtext("{*}lastmod"))
        if url and (news := entry.find("{*}news")) is not None:
            published = _day(news.findtext("{*}publication_date"), url, zones, today)
            yield Link(url, _title(news.findtext("{*}title", "")), published, changed)
        elif url and _is_recent(url, changed, today):
            yield Link(url, changed=changed)


def _is_recent(url: str, changed: str | None, today: date) -> bool:
    stamp = read_stamp(changed) if changed else day_in_address(url)
    return stamp is None or today - written_day(stamp) <= ARCHIVE_AGE


def _latest_sitemaps(page: Response) -> tuple[str, ...]:
    """Those of news first, then the last changed, or else the highest numbered."""
    found = {
        url: written_day(read_stamp(entry.findtext("{*}lastmod")) or date.min)
        for entry in _entries(page.body)
        if (url := resolve(page.url, entry.findtext("{*}loc", "").strip()))
    }
    names = {url: url.split("/", 3)[-1].lower() for url in found}

    def rank(url: str) -> tuple[bool, date, bool, list[int]]:
        name = names[url]
        is_posts = re.search("post|article|stor[yi]", name) is not None
        numbers = [int(number) for number in re.findall(r"\d{1,18}", name)]
        return re.search("news(?!letter)", name) is not None, found[url], is_posts, numbers

    posts = [url for url in found if not _NOT_POSTS.search(names[url])] or list(found)
    ranked = sorted(posts, key=rank, reverse=True)
    older = set(list(filter(_WORDPRESS_POSTS.search, ranked))[_MOST_WORDPRESS_SITEMAPS:])
    return tuple(url for url in ranked if url not in older)[:MOST_SITEMAPS]


def _title(words: str) -> str:
    return clean_line(words)[:_LONGEST_TITLE]


def _short(written: str | None) -> str | None:
    return clean_line(written or "")[:50] or None


def _day(written: str | None, url: str, zones: Zones, today: date) -> date | None:
    stamp = read_stamp(written) if written else None
    return publication_day(PageDates((stamp,)), url, zones, today) if stamp else None
