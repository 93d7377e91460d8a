"""An article's fields under their usual names, in a table or a JSON record."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.date_column import DateColumn
from nightdesk.core.formats.files import (
    is_blank,
    quoted,
)
from nightdesk.core.records import Article
from nightdesk.core.timestamps import is_placeholder
from nightdesk.core.urls import as_web_address

# fmt: off
COLUMNS = {
    "url": ("link", "article url", "article link", "source url", "story url", "web url", "uri",
            "href", "permalink", "web address", "address", "document url", "urls", "links"),
    "title": ("headline", "article title", "story title", "heading", "web title"),
    "text": ("body", "content", "full text", "article text", "article body", "body text",
             "story text", "main text", "plain text", "article", "story"),
    "published": ("publication date", "publish date", "published date", "date published",
                  "published at", "published on", "pub date", "date publish", "article date",
                  "posted", "date", "date time", "timestamp", "seen date"),
    "crawled": ("crawl date", "date crawled", "retrieved", "date retrieved", "accessed"),
    "outlet": ("pub title", "publication title", "publisher", "publication", "newspaper",
               "source name", "media name", "source"),
    "town": ("outlet town", "outlet location"),
    "id": ("article id", "store id"),
}
# fmt: on

_LINK = re.compile(r"https?://[^\s/?]++/*[^/].*", re.IGNORECASE)
_OTHER_ADDRESS = re.compile(r"(?:file|ftp|urn|doi):\S+")
_CUT_SHORT = re.compile(r"\[\+?\d+ chars\]\s*\Z")
"""How NewsAPI and its like end the first lines of a story."""
_EXCERPT = re.compile(r"\[(?:…|\.\.\.|&hellip;|&#8230;)\](?:</p>)?\s*\Z")
"""How a blog's feed ends them."""
_NUMBERS_ONLY_DATE = re.compile(r"\d[-/.]\d+[-/.]\d")


def checked_url(written: str) -> str | None:
    """A site's name alone is refused: every story from that site would become one article."""
    url = as_web_address(written)
    if url is None and not is_blank(written):
        raise NightdeskError(f"{quoted(written)} is not a URL. Begin it with http:// or https://.")
    return url


class ArticleFields:
    """Makes the articles of one file, in which each column of dates has one order."""

    def __init__(self, dates_of: Callable[[str], DateColumn]) -> None:
        self._published, self._crawled = dates_of("published"), dates_of("crawled")

    def article(self, cells: Mapping[str, str], extras: dict[str, Any]) -> Article:
        # With its text at hand, an article can go by an address that nobody could fetch.
        is_label = cells["text"] and _OTHER_ADDRESS.fullmatch(cells["url"])
        url, outlet = cells["url"] if is_label else checked_url(cells["url"]), cells["outlet"]
        if url is None and not cells["text"] and _LINK.fullmatch(outlet.strip()):
            url, outlet = outlet.strip(), ""  # "Source" is the outlet to some, and to some the link
        text, is_partial = _text_at_hand(cells["text"], extras)
        published = self._publication_day(cells)
        if published is None and not is_blank(cells["published"]):
            extras = extras | {"date as written": cells["published"]}
        return Article(
            title=cells["title"],
            text=text or None,
            partial=is_partial,
            url=url,
            published=published,
            crawled=self._crawled.read(cells["crawled"]),
            outlet=outlet or _named_source(extras),
            town=cells["town"] or None,
            source_id=cells["id"] or None,
            extras=extras,
        )

    def _publication_day(self, cells: Mapping[str, str]) -> date | None:
        try:
            day = self._published.read(cells["published"], cells["town"])
        except NightdeskError:
            # ProQuest dates a magazine "Spring 2010", which is no slip for anybody to correct.
            if "/docview/" in cells["url"] and not _NUMBERS_ONLY_DATE.search(cells["published"]):
                return None
            raise
        return None if day is None or is_placeholder(day, date.today()) else day


def _text_at_hand(text: str, extras: Mapping[str, Any]) -> tuple[str, bool]:
    """The text or else an abstract, and whether it is known to be less than the story."""
    if not text:
        abstract = next((value for key, value in extras.items() if key.lower() == "abstract"), "")
        has_abstract = isinstance(abstract, str) and not is_blank(abstract)
        return (abstract, True) if has_abstract else ("", False)
    if cut := _CUT_SHORT.search(text, max(0, len(text) - 40)):
        return text[: cut.start()].rstrip(), True
    return text, bool(_EXCERPT.search(text[-40:]))


def _named_source(extras: Mapping[str, Any]) -> str | None:
    """News services give `"source": {"name": ...}`."""
    source = extras.get("source")
    name = source.get("name") or source.get("title") if isinstance(source, dict) else None
    return name if isinstance(name, str) else None
