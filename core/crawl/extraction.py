"""Reads a news page: its title, text and date, and whether that is the whole story.

trafilatura finds where the story is, but drops leads, inline words and what follows an advert.
So its text only marks lines of the page, and the prose that stands with those lines joins them.
"""

import re
from collections import defaultdict
from datetime import date
from itertools import islice
from typing import Any

from lxml.html import HtmlElement
from msgspec.structs import replace

from nightdesk.core import walls
from nightdesk.core.crawl.links import forwarding_address, next_page, resolve
from nightdesk.core.crawl.page_text import (
    LEAST_PROSE_WORDS,
    PAYWALL_NAME,
    PageBlock,
    decode,
    is_for_subscribers,
    is_furniture,
    is_links,
    is_prose,
    kept_for_subscribers,
    linked_data,
    names_of,
    parse_page,
    read_blocks,
    remove_chrome,
    remove_hidden,
    trafilatura,
)
from nightdesk.core.crawl.publication_date import PageDates, publication_day, read_dates
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article, Record
from nightdesk.core.text import clean_line, count_words, fold
from nightdesk.core.timestamps import zones_of

_SALES_PITCH = re.compile(
    r"subscribe\b|subscribers?[ -]only|(?:an?|to|for|our) (?:\w+ )?subscri(?:ber|ption)"
    r"|(?:sign|log) ?in (?:to|here|now)|(?:continue|keep) reading|unlimited (?:\w+ )?access"
    r"|free articles|(?:enable|turn on) (?:javascript|js|cookies)|ad ?blocker",
    re.IGNORECASE,
)
_READ_ON = re.compile(
    r"(?<!scroll )(?<!down )(?<!next )(?<!page )to (?:continue|keep) reading"
    r"|(?:subscribe|register|(?:sign|log) ?in)[\w ]{0,20} to (?:read|unlock|continue)"
    r"|(?:story|article|content) is [\w ]{0,30}(?:subscribers|members)"
    r"|réservée? aux abonnés|(?:seguir|continuar) le[yn]\w*do|para (?:suscriptores|assinantes)"
    r"|weiterlesen mit|um weiterzulesen|für abonnenten|riservato agli abbonati",
    re.IGNORECASE,
)
_LIVE_TITLE = re.compile(
    r"^live ?[:|–—-]|[:|–—-] live$|\blive (?:updates?|blog|coverage)|\blive-?(?:blog|ticker)"
    r"|\ben (?:vivo|directo?)\b|\bao vivo\b",
    re.IGNORECASE,
)
_LIVE_ADDRESS = re.compile(r"/live(?:-?blog|-news|-updates)?[/-]|-live(?:-updates|-blog)?/?$")
_DEVELOPING = re.compile(
    r"(?:developing|breaking(?: news)?) story|(?:will|may) be updated|check back (?:\w+ )?for"
    r"|more to (?:come|follow)\W*$",
    re.IGNORECASE,
)
_LONGEST_TEASER_WORDS = 300
"""Metered sites put a paywall's marks on whole stories too, so those count only up to here."""
_LONGEST_PITCH_WORDS = 100
_SHORTEST_STORY_WORDS = 20

_NOT_LETTERS = re.compile(r"\W+")
_ADVERT = re.compile(
    r"\W*(?:advertisement|advert|sponsored|anzeige|publicidad|publicité|publicidade"
    r"|(?:advertisement\W+)?(?:(?:the )?(?:story|article) continues (?:below|after)"
    r"|scroll to continue|continue reading below).{0,30}|page \d+ of \d+)\W*",
    re.IGNORECASE,
)
_ADVERT_NAME = re.compile(r"advert|(?<![a-z])(?:ads?|dfp|gpt)(?![a-z])", re.IGNORECASE)
_COMMENTS = re.compile(r"(?<!\S)(?:comments?|discussion|reply|replies)(?!\S)", re.IGNORECASE)
_POINTER = re.compile(r"(?:related|read (?:more|also|next)|(?:see )?also|more)[\w ]{0,12}:", re.I)
_PLEA = re.compile(r"subscrib|newsletter|sign up|cookies|your (?:browser|support)", re.IGNORECASE)
_STORY_PART = 0.2
"""An element with this share of the text is no furniture, even if it is called "with-sidebar"."""
_ENOUGH_TO_MATCH = 40
"""Letters at one end of a line by which it is found in trafilatura's text."""


class StoryPage(Record, frozen=True):
    article: Article
    """Undated, and under the address that the page gives for itself."""
    dates: PageDates = PageDates()
    is_paywalled: bool = False
    may_change: bool = False
    """It is a live blog, or says that it will be updated."""
    next_page: str | None = None
    forwards_to: str | None = None

    @property
    def is_dated(self) -> bool:
        return bool(self.dates.stated or self.dates.shown)


def extract_article(html: bytes | str, known: Article | None = None) -> Article:
    """Read a page that came in a file, and fill in what is not `known` of its article.

    A wall gives nothing. It is an error unless the story's title is known.
    """
    known = known or Article()
    page = read_page(decode(html) if isinstance(html, bytes) else html, known.url or "")
    url = known.url or page.article.url
    if wall := walls.wall_in(page.article, known.title, known.url or "", page.is_dated):
        if known.title:
            return known
        raise NightdeskError(f"it is {wall}, not a story. Get past that, and save the page again.")
    found = replace(
        page.article,
        published=publication_day(page.dates, url, zones_of(known.town), date.today()),
        partial=page.article.partial or page.next_page is not None,
    )
    lacking = ["title", "url", "published", "outlet", *([] if known.text else ["text", "partial"])]
    return replace(
        known, **{name: getattr(known, name) or getattr(found, name) for name in lacking}
    )


def read_page(html: str, url: str, page_number: int = 1) -> StoryPage:
    """`url` is the address of the story's first page, or empty if that is unknown."""
    root = parse_page(html if "<html" in html[:2000].lower() else f"<html>{html}")
    if root is None:
        return StoryPage(Article())
    remove_chrome(root)
    about = trafilatura.extract_metadata(root, default_url=url or None, extensive=False)
    title = clean_line(about.title or "")
    canonical = root.xpath("string(//link[@rel='canonical']/@href)").strip()
    declared = (canonical and resolve(url, canonical)) or about.url
    things = linked_data(root)
    following = next_page(root, url or declared or "", page_number + 1)
    hidden = remove_hidden(root, things)
    blocks = read_blocks(root)
    headline = _headline(blocks, title)
    story = [block for block in _story_blocks(root, blocks, headline) if block.text != title]
    is_paywalled = _is_paywalled(story, blocks, things, hidden)
    kept = [block.text for block in story if not (is_paywalled and _is_in_paywall_box(block))]
    lines = _without_pitches(kept, is_paywalled)
    text = "\n\n".join(lines) or None
    is_stub = count_words(text or "") <= _LONGEST_PITCH_WORDS and not walls.reports(text or "")
    trails_off = len(lines) < 4 and not following and (text or "").endswith(("…", "...", "…]"))
    return StoryPage(
        Article(
            title=title,
            text=text,
            url=declared,
            outlet=clean_line(about.sitename or "") or None,
            partial=bool(text) and (is_paywalled or trails_off),
        ),
        dates=read_dates(root, things, blocks, headline, story),
        is_paywalled=is_paywalled,
        may_change=_may_change(title, url, lines, things),
        next_page=following,
        forwards_to=forwarding_address(root, url, html) if is_stub else None,
    )


def _story_blocks(
    root: HtmlElement, blocks: list[PageBlock], headline: PageBlock | None
) -> list[PageBlock]:
    """The story's lines, in the page's order."""
    after = blocks[blocks.index(headline) + 1 :] if headline else blocks
    marked = [block for block in _marked(root, blocks) if block is not headline]
    marked = _without_comments(marked, headline) or marked
    marked = marked or [b for b in after if is_prose(b) and not is_furniture(b.element, set())]
    if not marked:
        return []
    shares = _shares(marked)
    around = {element for element, share in shares.items() if share >= _STORY_PART}
    body = next(element for element, share in shares.items() if share > 0.5)
    frame = set(_frame(body, headline).iter())
    marked = [b for b in marked if b.element in frame and not is_furniture(b.element, around)]
    kinds = {_kind(block) for block in marked if is_prose(block)}
    holders = {block.element.getparent() for block in marked if is_prose(block)}
    chosen, has_begun = set(marked), headline is None
    between = set(blocks[blocks.index(marked[0]) : blocks.index(marked[-1])] if marked else [])
    resumed = _after_adverts(after, body)
    for block in after:
        if block in chosen:
            has_begun = has_begun or is_prose(block)
        elif block.element in frame and not is_links(block):
            if block in between:
                belongs = _kind(block) in kinds or _is_set_off(block, holders)
            else:
                belongs = is_prose(block) and (_kind(block) in kinds or block in resumed)
            is_lead = not has_begun and is_prose(block) and not _PLEA.search(block.text)
            if (belongs or is_lead) and not is_furniture(block.element, around):
                chosen.add(block)
    story = _once_each([b for b in blocks if b in chosen and not _is_interruption(b)])
    while story and is_links(story[-1]) and count_words(story[-1].text) < LEAST_PROSE_WORDS:
        story.pop()  # such as "Next page"
    return story


def _headline(blocks: list[PageBlock], title: str) -> PageBlock | None:
    """The line that shows the title. Some sites keep h1 for their own name."""
    wanted = set(fold(title).split())

    def likeness(block: PageBlock) -> float:
        words = set(fold(block.text).split())
        is_top: bool = block.element.tag == "h1"
        in_story = is_top and next(block.element.iterancestors("article"), None) is not None
        return len(words & wanted) / (len(words | wanted) or 1) + 0.2 * is_top + 0.4 * in_story

    headings = [block for block in blocks if block.element.tag in ("h1", "h2", "h3")]
    best = max(headings, key=likeness, default=None)
    return best if best and likeness(best) > 0.5 else None


def _is_paywalled(
    story: list[PageBlock],
    blocks: list[PageBlock],
    things: list[dict[str, Any]],
    hidden: list[HtmlElement],
) -> bool:
    """Whether the page keeps the story, or the rest of it, for its subscribers."""
    end = blocks.index(story[-1]) if story else 0
    is_short = sum(count_words(block.text) for block in story) <= _LONGEST_TEASER_WORDS
    if any(map(_asks_to_pay, blocks if is_short else blocks[max(0, end - 2) : end + 3])):
        return True
    is_marked = any(map(is_for_subscribers, things))
    kept_back = kept_for_subscribers(things)
    has_hidden_prose = any(
        (
            PAYWALL_NAME.search(names_of(element))
            or not kept_back.isdisjoint(names_of(element).split())
        )
        and any(is_prose(line) and not _is_pitch(line.text) for line in read_blocks(element))
        for element in hidden
    )
    has_box = any(map(_is_in_paywall_box, blocks[end : end + 4]))
    return has_hidden_prose or (is_short and (is_marked or has_box))


def _is_in_paywall_box(block: PageBlock) -> bool:
    """In any language. Some sites give that name to the paragraphs of the story itself."""
    boxes = (block.element, *islice(block.element.iterancestors(), 1))
    is_named = any("paywall" in names_of(box).lower() for box in boxes)
    return is_named and count_words(block.text) < _SHORTEST_STORY_WORDS and not is_prose(block)


def _asks_to_pay(block: PageBlock) -> bool:
    return len(block.text) < 400 and bool(_READ_ON.search(block.text)) and _is_pitch(block.text)


def _is_pitch(line: str) -> bool:
    return bool(_SALES_PITCH.search(line) or _READ_ON.search(line)) and not walls.reports(line)


def _without_pitches(lines: list[str], is_paywalled: bool) -> list[str]:
    """An offer is no part of a story, and a few words beside an offer are no story."""
    if not is_paywalled and count_words(" ".join(lines)) > _LONGEST_PITCH_WORDS:
        return lines
    story = [line for line in lines if not _is_pitch(line)]
    is_enough = count_words(" ".join(story)) >= _SHORTEST_STORY_WORDS
    return story if story == lines or is_enough or walls.reports(" ".join(story)) else []


def _may_change(title: str, url: str, lines: list[str], things: list[dict[str, Any]]) -> bool:
    return bool(
        any("LiveBlogPosting" in str(thing.get("@type")) for thing in things)
        or _LIVE_TITLE.search(title)
        or _LIVE_ADDRESS.search(url)
        or any(_DEVELOPING.search(line) for line in lines[:1] + lines[-3:])
    )


def _marked(root: HtmlElement, blocks: list[PageBlock]) -> list[PageBlock]:
    text = trafilatura.extract(root, fast=True, favor_precision=True, include_comments=False)
    lines = [_NOT_LETTERS.sub("", line) for line in (text or "").splitlines()]
    whole, short = "".join(lines), set(lines) - {""}

    def is_marked(block: PageBlock) -> bool:
        letters = _NOT_LETTERS.sub("", block.text)
        if len(letters) < _ENOUGH_TO_MATCH:
            return letters in short
        return letters[:_ENOUGH_TO_MATCH] in whole or letters[-_ENOUGH_TO_MATCH:] in whole

    return list(filter(is_marked, blocks))


def _without_comments(blocks: list[PageBlock], headline: PageBlock | None) -> list[PageBlock]:
    """Unlike other furniture, comments may well be longer than the story."""
    holders = {each for block in blocks for each in block.element.iterancestors()}
    holders -= set(headline.element.iterancestors() if headline else ())
    comments = {each for each in holders if _COMMENTS.search(names_of(each))}
    return [block for block in blocks if comments.isdisjoint(block.element.iterancestors())]


def _shares(blocks: list[PageBlock]) -> dict[HtmlElement, float]:
    """How much of the text each element holds. An element comes before those around it."""
    held: dict[HtmlElement, float] = defaultdict(float)
    total = sum(len(block.text) for block in blocks)
    for block in blocks:
        for element in block.element.iterancestors():
            held[element] += len(block.text) / total
        held[block.element] += len(block.text) / total
    return dict(sorted(held.items(), key=lambda each: -len(list(each[0].iterancestors()))))


def _frame(body: HtmlElement, headline: PageBlock | None) -> HtmlElement:
    """The element that holds both the story and its headline."""
    outer = [body, *body.iterancestors()]
    over_headline = set(headline.element.iterancestors()) if headline else set()
    return next((e for e in outer if e in over_headline or e.tag == "article"), outer[-1])


def _after_adverts(blocks: list[PageBlock], body: HtmlElement) -> set[PageBlock]:
    """The lines that follow an advert which stands right after the story's first box."""
    resumed: set[HtmlElement] = set()
    for box in (body, *islice(body.iterancestors(), 1)):
        advert = box.getnext()
        if advert is not None and _ADVERT_NAME.search(names_of(advert)):
            resumed.update(each for rest in advert.itersiblings() for each in rest.iter("p"))
    return {b for b in blocks if b.element in resumed and not _PLEA.search(b.text)}


def _kind(block: PageBlock) -> tuple[str | None, ...]:
    """A story's paragraphs are all marked up alike, on either side of an advert."""
    element, parent = block.element, block.element.getparent()
    above = () if parent is None else (parent.tag, parent.get("class"))
    return element.tag, element.get("class"), *above


def _is_set_off(block: PageBlock, holders: set[HtmlElement]) -> bool:
    """Whether it is a quotation, or a subheading or list among the story's paragraphs."""
    tags = [element.tag for element in (block.element, *block.element.iterancestors())][:2]
    outer = block.element.getparent() if tags[0] == "li" else block.element
    is_among = tags[0] in ("h2", "h3", "h4", "li") and outer.getparent() in holders
    return is_among or "blockquote" in tags


def _is_interruption(block: PageBlock) -> bool:
    """An advert's label, or a pointer to another story."""
    return bool(_ADVERT.fullmatch(block.text) or (block.linked and _POINTER.match(block.text)))


def _once_each(blocks: list[PageBlock]) -> list[PageBlock]:
    """Pages repeat a lead for small screens. A short line, such as a time, may well recur."""
    firsts = {block.text: block for block in reversed(blocks)}
    return [b for b in blocks if firsts[b.text] is b or len(b.text) < _ENOUGH_TO_MATCH]
