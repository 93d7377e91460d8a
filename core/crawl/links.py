"""Which links to follow, where they really lead, and which address a story goes by."""

import base64
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from lxml.html import HtmlElement
from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Article
from nightdesk.core.store.crawling import Link
from nightdesk.core.text import clean_line
from nightdesk.core.urls import canonical_url, site_of, title_from, without_tracking
from nightdesk.core.walls import has_to_do_with

MOST_LINKS = 2000
"""From one source in one crawl. Count Love's worst night had 1,296 from all of them."""

_SOCIAL_SITE = re.compile(
    r"(^|\.)((facebook|twitter|x|instagram|linkedin|pinterest|reddit|tiktok|whatsapp|youtube)\.com"
    r"|bsky\.app|t\.me|wa\.me|youtu\.be)$"
)
_NOT_A_STORY = re.compile(
    r"^/?$|/(tags?|topics?|category|authors?|search)(/[^/]*)?(/page/\d+)?/?$"
    r"|/(19|20)\d\d/(\d\d?|march)(/\d\d?)?/?$"  # the archive for March
    r"|\.(jpe?g|png|gif|webp|svg|mp[34]|pdf|zip|ics)$",
    re.IGNORECASE,
)
_GATE = re.compile(
    r"/(log-?[io]n|sign-?[iu][np]|register|subscri\w+|paywall|consent\w*|404|not-?found)"
    r"(\.\w+)?(/|$)",
    re.IGNORECASE,
)
_WRAPPER = re.compile(
    r"/(url|l|r|rd|go|goto|out|away|exit|link|\w*click|track|redir\w*)(\.\w+)?/?$|^/?$", re.I
)
_TARGET_NAMES = {"url", "u", "q", "to", "target", "link", "dest", "destination", "redirect"}
_NEWS_READER_ID = re.compile(r"/articles/(CB[\w-]+)")
_REFRESH = re.compile(r"""\s*(\d+)[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)
_SCRIPTED_MOVE = re.compile(
    r"""location(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*["']([^"']+)["']\s*(?:[;)<}]|$)"""
)
_LONGEST_REFRESH_SECONDS = 15
_LARGEST_SCRIPTED_FORWARD = 5_000
"""Characters. On a larger page, a script that moves on is more likely to belong to a button."""
_PAGE_NAMES = "page|paged|pg|p|pagina|seite|pagenum|page_no|pagewanted"


def resolve(base: str, href: str) -> str | None:
    """The web address that a link on the page at `base` stands for, if it is one."""
    try:
        url = clean_line(urljoin(base, href))
    except ValueError:
        return None
    return url if url[:8].lower().startswith(("http://", "https://")) else None


def unwrapped(url: str, layers: int = 5) -> str:
    """The story's address, if this is an alert's or a click counter's link that spells it out."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if layers and "http" in parts.query and _WRAPPER.search(parts.path):
            for name, _, value in (pair.partition("=") for pair in parts.query.split("&")):
                if name.lower() in _TARGET_NAMES and (target := resolve("", unquote(value))):
                    return unwrapped(target, layers - 1)
        if packed := _NEWS_READER_ID.search(parts.path):
            # Google News: a length, then the address. Its later ids hold none.
            held = base64.urlsafe_b64decode(f"{packed[1]}===")
            start = held.index(b"http")
            length = held[3] if start == 4 else held[3] - 128 + 128 * held[4]
            return resolve("", held[start : start + length].decode()) or url
    return url


def forwarding_address(root: HtmlElement, url: str, html: str) -> str | None:
    """Where a page sends its reader at once, by a meta tag or a line of script."""
    is_small = len(html) <= _LARGEST_SCRIPTED_FORWARD
    targets = [
        found[2]
        for tag in root.iter("meta")
        if tag.get("http-equiv", "").lower() == "refresh"
        and (is_small or tag.getparent().tag != "noscript")
        and (found := _REFRESH.match(tag.get("content", "")))
        and float(found[1]) <= _LONGEST_REFRESH_SECONDS
    ]
    if is_small:
        targets += _SCRIPTED_MOVE.findall(" ".join(root.xpath("//script/text()")))
    target = resolve(url, targets[0].strip().replace("\\/", "/")) if targets else None
    return target if target and canonical_url(target) != canonical_url(url) else None


def next_page(root: HtmlElement, first: str, number: int) -> str | None:
    """The link to this page of the story that begins at `first`.

    It must be the same address with a page number: rel="next" alone is often the next story.
    """
    if not first:
        return None
    start = _without_page(canonical_url(first), 1)
    numbered = re.compile(rf"(?<![\d%]){number}(?:\.\w+|/)?(?:$|[?&#])")
    for element in root.iter("link", "a"):
        href = element.get("href", "")
        if numbered.search(href) and (url := resolve(first, href)):
            key = canonical_url(url)
            rest = _without_page(key, number)
            if rest == key and element.get("rel") == "next" and _names_a_page(element):
                rest = re.sub(rf"[-_]{number}(?=(\.\w+)?$)", "", key)
            if rest != key and rest == start and "comment" not in href:
                return url
    return None


def _names_a_page(link: HtmlElement) -> bool:
    """Blogs add -2 to a second story of the same name, and link to that by its title."""
    return len(f"{link.text_content()} {link.get('title', '')}".split()) <= 3


def _without_page(key: str, number: int) -> str:
    address, _, query = key.partition("?")
    pairs = query.split("&")
    kept = [pair for pair in pairs if not re.fullmatch(f"(?i:{_PAGE_NAMES})={number}", pair)]
    if kept == pairs:
        # A bare 1 is as likely to be the story's own number.
        mark = f"[/_-](?:{_PAGE_NAMES})[/_-]?" + ("|/" if number > 1 else "")
        address = re.sub(rf"(?:{mark}){number}(?=(\.\w+)?$)", "", address)
    return f"{address}?{'&'.join(kept)}".rstrip("?")


def wanted_links(links: Iterable[Link], codebooks: Collection[Codebook]) -> dict[str, Link]:
    """The stories with a keyword in their text or path, by canonical URL."""
    wanted: dict[str, Link] = {}
    titles: dict[str, str] = {}
    for link in dict.fromkeys(links):
        if "=http" in link.url or "/articles/CB" in link.url:
            link = replace(link, url=unwrapped(link.url))
        address = link.url.partition("#")[0]
        titles[address] = max(titles.get(address, ""), link.title, key=len)
        if len(wanted) < MOST_LINKS and _is_wanted(link, codebooks):
            wanted.setdefault(canonical_url(link.url), link)
    # The link that matched may be the story's picture, or its "12 comments".
    return {
        key: replace(link, url=without_tracking(link.url), title=titles[link.url.partition("#")[0]])
        for key, link in wanted.items()
    }


def _is_wanted(link: Link, codebooks: Collection[Codebook]) -> bool:
    # One look at everything together rules out nearly all of a night's million links.
    together = f"{link.title} {link.url}"
    if not any(codebook.wants_link(together) for codebook in codebooks):
        return False
    # Never the host: every link of the Rally Times would match.
    parts = urlsplit(link.url)
    return (
        any(
            codebook.wants_link(link.title) or codebook.wants_link(parts.path)
            for codebook in codebooks
        )
        and not _SOCIAL_SITE.search(parts.hostname or "")
        and not _NOT_A_STORY.search(parts.path if parts.path.strip("/") else "/" + parts.query)
    )


def was_turned_away(asked: str, reached: str) -> bool:
    """Whether redirects ended at a login or front page, where all of a site's stories would."""
    start, end = urlsplit(asked), urlsplit(reached)
    if start.path.rstrip("/") == end.path.rstrip("/") and start.query in end.query:
        return False
    comes_back = len(start.path) > 1 and any(
        value.partition("?")[0].endswith(start.path) for _, value in parse_qsl(end.query)
    )
    at_front = not end.path.strip("/") and not urlsplit(without_tracking(reached)).query
    return at_front or comes_back or bool(_GATE.search(end.path))


def is_another_page(link: Link, reached: str, found: Article, is_wall: bool) -> bool:
    """Whether a redirect led to a page, such as a notice, with almost none of the link's words."""
    if _site_and_name(link.url)[1] == _site_and_name(reached)[1]:
        return False
    # A wall may stand at the story's own address, or at one that all of the site's stories share.
    words = f"{found.title} {found.text}" if found.text and not is_wall else title_from(reached)
    # A link that says only "Full story" is vouched for by its address.
    can_tell = is_wall or len(link.title.split()) > 1
    return can_tell and not has_to_do_with(words, link.title, link.url, 1 / 3)


def story_address(reached: str, declared: str | None) -> str:
    """The page's canonical link, if that is plainly the same story. Many sites get it wrong."""
    reached = without_tracking(reached)
    if declared is None:
        return reached
    (site, name), (declared_site, declared_name) = _site_and_name(reached), _site_and_name(declared)
    names_one_story = re.search(r"\d|-.*-", name) or urlsplit(declared).query
    is_same = (site, name) == (declared_site, declared_name)
    return without_tracking(declared) if is_same and names_one_story else reached


def _site_and_name(url: str) -> tuple[str, str]:
    path = re.sub(r"/(amp|print)$", "", urlsplit(canonical_url(url)).path)
    return site_of(url), path.split("/")[-1]
