"""Finds the day on which a page says that its story was published.

Only a date that is stated for the story counts. A page is full of others: those of its pictures,
comments, sidebars and later changes. No date is better than one of those.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from lxml.html import HtmlElement
from pytz import country_timezones

from nightdesk.core.crawl.page_text import PageBlock, is_furniture, is_prose, names_of
from nightdesk.core.records import Record
from nightdesk.core.timestamps import (
    Stamp,
    Zones,
    find_days,
    is_possible,
    is_utc,
    local_day,
    read_stamp,
    written_day,
)

_STORY_TYPE = re.compile(r"Article|Posting|Report")
_META_NAME = re.compile(
    r"(?:.*[.:_-])?(?:(?:first|original|article)[._-]?)?(?:pub(?:lish(?:ed)?|lication)?[._-]?"
    r"(?:date|time|at)|date[._-]?published|published|issued)|(?:dc\.|dcterms\.|sailthru\.)?date",
    re.IGNORECASE,
)
_PUBLISHED = re.compile(
    r"publi(?:sh|cad|é|cat|cer)|pubdate|posted|veröffentlicht|pubblicato|gepubliceerd|опубликован",
    re.IGNORECASE,
)
_SAYS_PUBLISHED = re.compile(r"(?:^|[.|·•] )(?:First p|Originally p|P)(?:ublished|osted)\b")
_CHANGED = re.compile(
    r"updat|modifi|edited|revised|correct|actuali[sz]|atualiz|aktuali[sz]|mise? à jour|geändert"
    r"|aggiorna|bijgewerkt|обновл|更新",
    re.IGNORECASE,
)
_PICTURE = re.compile(r"\b(?:photo|foto|picture|image|copyright)|©", re.IGNORECASE)
_DATE_NAME = re.compile(r"date|time|publish|posted|byline|meta|fecha|datum", re.IGNORECASE)
_BYLINE = re.compile(r"(?:by|por|par|von|di|door)\b", re.IGNORECASE)
_DAY_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?|[a-z]{3})[/-](\d\d?)(?=/.)")
_DIGIT = re.compile(r"\d")
_NEAREST_BOX = "ancestor-or-self::*[self::article or self::li[.//a] or @itemscope][1]"
_LONGEST_BYLINE = 200
_SOLD_ABROAD = {"co", "fm", "io", "me", "tv", "ly", "to", "cc", "ws", "ai", "nu", "am"}
"""Countries' domains that say nothing of where a site is."""


class PageDates(Record, frozen=True):
    stated: tuple[Stamp, ...] = ()
    """What its markup gives as the time of publication, the most trusted first."""
    shown: tuple[date, ...] = ()
    """What its byline tells the reader."""


def publication_day(
    dates: PageDates, url: str | None, zones: Zones, today: date, listed: date | None = None
) -> date | None:
    """The outlet's own day, by the page, or else by the feed (`listed`), or else by the address."""
    in_address = day_in_address(url or "")
    found = (*dates.stated, *dates.shown, listed, in_address)
    stamps = [stamp for stamp in found if stamp and is_possible(stamp, today)]
    if not stamps:
        return None
    first, *others = stamps
    others.sort(key=lambda stamp: stamp not in dates.shown)
    hints = [written_day(stamp) for stamp in others if not is_utc(stamp)]
    if is_utc(first) and (in_country := _zones_of_domain(url or "")):
        hints += filter(None, [local_day(first, in_country)])
    return local_day(first, zones, hints)


def day_in_address(url: str) -> date | None:
    """A day that the address files its story under. One in the story's name is what it is about."""
    found = _DAY_IN_PATH.search(url.partition("?")[0])
    if found is None:
        return None
    year, month, day = found.groups()
    written = f"{year}-{month}-{day}" if month.isdigit() else f"{day} {month} {year}"
    return next((day for day, _ in find_days(written)), None)


def _zones_of_domain(url: str) -> list[ZoneInfo]:
    with suppress(ValueError):
        ending = (urlsplit(url).hostname or "").rpartition(".")[2]
        if ending not in _SOLD_ABROAD:
            return list(map(ZoneInfo, country_timezones.get(ending.replace("uk", "gb"), [])))
    return []


def read_dates(
    root: HtmlElement,
    things: list[dict[str, Any]],
    blocks: list[PageBlock],
    headline: PageBlock | None,
    story: Sequence[PageBlock],
) -> PageDates:
    over = [
        {b.element, *b.element.iterancestors()} for b in (headline, *story[:1], *story[-1:]) if b
    ]
    # Not a live blog's first post, whose time is that of an update.
    around = over[0] | (over[-2] & over[-1]) if headline and story else set().union(*over)
    # Blogs put "Posted on" in the story's own footer.
    around |= {foot for each in around if each.tag == "article" for foot in each.iterfind("footer")}

    def is_the_storys(element: HtmlElement) -> bool:
        holders = element.xpath(_NEAREST_BOX)
        is_another = any(e not in around and _has_own_story(e) for e in holders)
        return not is_another and not is_furniture(element, around)

    written = [*_in_linked_data(things, headline), *_in_markup(root, is_the_storys)]
    stated = sorted(filter(None, map(read_stamp, written)), key=lambda s: not _has_offset(s))
    shown: list[date] = []
    language = root.get("lang", "").partition("-")[0].lower()
    label = ""
    for block in _bylines(blocks, headline, story):
        if is_the_storys(block.element):
            stated += filter(None, map(read_stamp, _times_in(block, label)))
            shown += _days_in(block, label, language)
        # "Updated" may stand in a box of its own.
        label = block.text if len(block.text.split()) < 3 and not _DIGIT.search(block.text) else ""
    return PageDates(tuple(stated), tuple(shown))


def _has_own_story(element: HtmlElement) -> bool:
    """Whether it is a card for another story, or describes a picture, a comment or an event."""
    if element.tag == "li":
        return any(len(link.text_content().split()) > 4 for link in element.iter("a"))
    kind = element.get("itemtype", "")
    return element.tag == "article" or bool(re.search(r"Object|Comment|Event|Review", kind))


def _has_offset(stamp: Stamp) -> bool:
    return isinstance(stamp, datetime) and stamp.tzinfo is not None


def _in_linked_data(things: list[dict[str, Any]], headline: PageBlock | None) -> list[str]:
    dated = [thing for thing in things if isinstance(thing.get("datePublished"), str)]
    stories = [thing for thing in dated if _STORY_TYPE.search(str(thing.get("@type")))]
    if len({thing["datePublished"] for thing in stories}) > 1:  # it describes its teasers too
        stories = [each for each in stories if headline and each.get("headline") == headline.text]
    pages = [thing for thing in dated if "WebPage" in str(thing.get("@type"))]
    return [thing["datePublished"] for thing in stories + pages]


def _in_markup(root: HtmlElement, is_the_storys: Callable[[HtmlElement], bool]) -> list[str]:
    found = []
    for element in root.xpath("//meta[@content] | //*[@itemprop='datePublished' or @pubdate]"):
        name = element.get("property") or element.get("name") or element.get("itemprop") or ""
        is_named = element.tag != "meta" or _META_NAME.fullmatch(name)
        if is_named and not re.search(r"image|video|modif|updat", name) and is_the_storys(element):
            written = element.get("content") or element.get("datetime") or element.text_content()
            found.append(("publi" not in name.lower() and element.tag == "meta", written))
    return [written for _, written in sorted(found, key=lambda each: each[0])]


def _bylines(
    blocks: list[PageBlock], headline: PageBlock | None, story: Sequence[PageBlock]
) -> Iterator[PageBlock]:
    """The short lines around the headline, and those by the story that say "Published"."""
    first = next(filter(is_prose, story), story[0] if story else headline)
    if first is None:
        return
    start, end = blocks.index(headline or first), blocks.index(first)
    head = blocks[start].element
    # Above the story's own box, a date is today's, in the masthead.
    box = next(head.iterancestors("article", "main"), head.getparent() if headline else None)
    is_whole_page = box is None or (box.tag not in ("article", "main") and _holds(box, first))
    above = [
        block
        for block in blocks[:start][-3:]
        if box is not None and _holds(box, block)
        if not is_whole_page or (block.element is box and box.tag != "body")
    ]
    below = blocks[start + 1 : end if end > start or not headline else start + 4]
    last = blocks.index(story[-1]) if story else end
    labelled = (
        block
        for block in blocks[end : last + 4]
        if _SAYS_PUBLISHED.search(block.text)
        or "byline" in names_of(block.element)
        or any("published" in part.get("class", "").split() for part in block.parts)
        if block in story or (not is_whole_page and _holds(box, block))
    )
    for block in (*(b for b in (*below, *above) if not is_prose(b)), *labelled):
        if len(block.text) <= _LONGEST_BYLINE:
            yield block


def _holds(element: HtmlElement, block: PageBlock) -> bool:
    return element is block.element or element in block.element.iterancestors()


def _is_change(label: str, elements: Sequence[HtmlElement]) -> bool:
    """Whether the words before a date, or else the names around it, call it that of a change."""
    for said in (label, *map(names_of, elements)):
        changed, published = (list(each.finditer(said)) for each in (_CHANGED, _PUBLISHED))
        if said is label and changed and published:
            return changed[-1].start() > published[-1].start()
        if changed or published:
            return not published
    return False


def _times_in(block: PageBlock, before: str) -> Iterator[str]:
    for part in block.parts:
        if written := part.get("datetime"):
            label, own, _ = block.text.partition(" ".join(part.text_content().split()) or "\0")
            holders = [part, part.getparent()]
            is_change = _CHANGED.match(own)
            if not is_change and _is_publication(block, f"{before} {label}", holders):
                yield written


def _days_in(block: PageBlock, before: str, language: str) -> Iterator[date]:
    since = 0
    for day, found in find_days(block.text, language):
        label = f"{'' if since else before} {block.text[since : found.start()]}"
        since = found.end()
        holders = [part for part in reversed(block.parts) if found[0] in part.text_content()]
        if day and _is_publication(block, label, holders):
            yield day


def _is_publication(block: PageBlock, label: str, holders: list[HtmlElement]) -> bool:
    """Whether a date in a byline is that of publication, by the words and elements around it."""
    holders = [*holders, block.element]
    if _is_change(label, holders) or _PICTURE.search(label):
        return False
    return bool(
        _PUBLISHED.search(label)
        or _BYLINE.match(block.text)
        or any(_DATE_NAME.search(names_of(each)) for each in holders)
        or not re.search(r"\w \w+ [a-z]{2,}\s*$", label)  # unlike "A vote is set for 2 April 2026"
    )
