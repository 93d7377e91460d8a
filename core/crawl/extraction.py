"""Finds the title, text and publication date in a news page."""

import re
import warnings
from datetime import date, timedelta

from lxml.html import HtmlElement

from nightdesk.core.records import Article
from nightdesk.core.text import clean_line

with warnings.catch_warnings(action="ignore"):  # it warns that its downloader has no SOCKS support
    import trafilatura

# A saved page holds the player's menus and dialogs as ordinary text.
_VIDEO_PLAYERS = '//div[contains(@class, "video-js") or contains(@class, "jwplayer")] | //video-js'
_SALES_PITCH = re.compile(
    r"subscribe\b|subscribers?[ -]only|(?:an?|to|for|our) (?:\w+ )?subscri(?:ber|ption)"
    r"|(?:sign|log) ?in (?:to|here|now)|(?:continue|keep) reading|unlimited (?:\w+ )?access"
    r"|free articles|(?:enable|turn on) (?:javascript|js|cookies)|ad ?blocker",
    re.IGNORECASE,
)
_LONGEST_STUB_WORDS = 100
_SHORTEST_TEASER_WORDS = 20


def extract_article(html: bytes | str, url: str | None = None) -> Article:
    """Read a page. Its text is None if it has none, as behind a paywall.

    Without `url`, the article takes the address that the page gives for itself.
    """
    page = parse_page(html)
    if page is None:
        return Article(url=url)
    about = trafilatura.extract_metadata(
        page,
        default_url=url,
        # An extensive search settles for any year on the page, and no date beats a wrong one.
        extensive=False,
        date_config={"max_date": (date.today() + timedelta(days=2)).isoformat()},  # time zones
    )
    title = clean_line(about.title or "")
    return Article(
        title=title,
        text="\n\n".join(_without_paywall(_paragraphs(page, title))) or None,
        url=url or about.url,
        published=date.fromisoformat(about.date) if about.date else None,
        outlet=clean_line(about.sitename or "") or None,
    )


def parse_page(html: bytes | str) -> HtmlElement | None:
    """The page's elements, or None if it is not HTML."""
    return trafilatura.load_html(html)


def _paragraphs(page: HtmlElement, title: str) -> list[str]:
    _unwrap_lines(page)
    body = trafilatura.extract(
        page, favor_precision=True, include_comments=False, prune_xpath=_VIDEO_PLAYERS
    )
    lines = map(clean_line, (body or "").splitlines())
    return [line for line in lines if line and line != title]


def _unwrap_lines(page: HtmlElement) -> None:
    """A line break in the source is only a space, but trafilatura can end a paragraph there."""
    for element in page.xpath("//body//*[not(ancestor-or-self::pre)]"):
        if element.text and "\n" in element.text:
            element.text = element.text.replace("\n", " ")
        if element.tail and "\n" in element.tail:
            element.tail = element.tail.replace("\n", " ")


def _without_paywall(paragraphs: list[str]) -> list[str]:
    """Stored text never changes, so an offer to subscribe must not take the story's place."""
    if _words(paragraphs) > _LONGEST_STUB_WORDS:
        return paragraphs
    teaser = [paragraph for paragraph in paragraphs if not _SALES_PITCH.search(paragraph)]
    return teaser if teaser == paragraphs or _words(teaser) >= _SHORTEST_TEASER_WORDS else []


def _words(paragraphs: list[str]) -> int:
    return sum(len(paragraph.split()) for paragraph in paragraphs)
