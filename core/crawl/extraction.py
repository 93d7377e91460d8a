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
# The whole page is searched for these, since trafilatura leaves a paywall's box out of the text.
_WALL = re.compile(
    r"to\s+(?:continue|keep)\s+reading"
    r"|(?:subscribe|(?:sign|log)\s?in)[\w\s]{0,20}\sto\s+(?:read|unlock)"
    r"|(?:story|article|content)\s+is\s[\w\s]{0,30}\ssubscribers"
    r'|"isAccessibleForFree"\s*:\s*"?false',  # schema.org's mark
    re.IGNORECASE,
)
_WHAT_A_PAGE_SAYS = (
    '//text()[not(parent::style or parent::script[not(contains(@type, "ld+json"))])]'
)
_LONGEST_TEASER_WORDS = 100
_SHORTEST_STORY_WORDS = 20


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
        text="\n\n".join(_without_paywall(_paragraphs(page, title), page)) or None,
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


def _without_paywall(paragraphs: list[str], page: HtmlElement) -> list[str]:
    """Stored text never changes, so neither a teaser nor an offer may take the story's place."""
    if _words(paragraphs) > _LONGEST_TEASER_WORDS:
        return paragraphs
    if _WALL.search(" ".join(page.xpath(_WHAT_A_PAGE_SAYS))):
        return []
    story = [paragraph for paragraph in paragraphs if not _SALES_PITCH.search(paragraph)]
    return story if story == paragraphs or _words(story) >= _SHORTEST_STORY_WORDS else []


def _words(paragraphs: list[str]) -> int:
    return sum(len(paragraph.split()) for paragraph in paragraphs)
