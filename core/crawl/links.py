"""Which links to follow, and which address a story goes by."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.names import fold
from nightdesk.core.records import Article
from nightdesk.core.store.links import Link
from nightdesk.core.urls import canonical_url, without_tracking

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


def wanted_links(links: Iterable[Link], codebooks: Collection[Codebook]) -> dict[str, Link]:
    """The stories with a keyword in their text or path, by canonical URL."""
    wanted: dict[str, Link] = {}
    titles: dict[str, str] = {}
    for link in dict.fromkeys(links):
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


def is_another_page(link: Link, reached: str, found: Article) -> bool:
    """Whether a redirect led to a page, such as a notice, with almost none of the link's words."""
    if _site_and_name(link.url)[1] == _site_and_name(reached)[1]:
        return False
    words = fold(f"{found.title} {found.text or ''}")
    headline, slug = _stems(link.title), _stems(title_from(link.url))
    # A link that says only "Full story" is vouched for by its address.
    return len(headline) > 1 and not any(
        3 * sum(stem in words for stem in stems) >= len(stems) > 1 for stems in (headline, slug)
    )


def story_address(reached: str, declared: str | None) -> str:
    """The page's canonical link, if that is plainly the same story. Many sites get it wrong."""
    reached = without_tracking(reached)
    if declared is None:
        return reached
    (site, name), (declared_site, declared_name) = _site_and_name(reached), _site_and_name(declared)
    names_one_story = re.search(r"\d|-.*-", name) or urlsplit(declared).query
    is_same = (site, name) == (declared_site, declared_name)
    return without_tracking(declared) if is_same and names_one_story else reached


def title_from(url: str) -> str:
    """The headline that an address spells out, for a story that gives no other."""
    longest = max(unquote(urlsplit(url).path).split("/"), key=len)
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\.\w+$", "", longest))).capitalize()


def _stems(line: str) -> set[str]:
    return {word[:5] for word in fold(line).split() if len(word) > 3}


def _site_and_name(url: str) -> tuple[str, str]:
    parts = urlsplit(canonical_url(url))
    return re.sub(r"^(m|amp)\.", "", parts.netloc), parts.path.removesuffix("/amp").split("/")[-1]
