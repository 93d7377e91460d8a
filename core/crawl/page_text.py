"""A page as a reader sees it: its lines of text in order, less whatever it hides."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lxml import etree
from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from nightdesk.core.text import clean_line, count_words
from nightdesk.core.walls import reports

with warnings.catch_warnings(action="ignore"):  # it warns that its downloader has no SOCKS support
    import trafilatura as trafilatura

_INLINE = {
    *("a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em"),
    *("font", "i", "img", "ins", "kbd", "link", "mark", "meta", "nobr", "q", "ruby", "s", "samp"),
    *("small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"),
}
_EMBEDS = {"iframe", "object", "video", "audio", "canvas", "nav"}
_UNREAD = _EMBEDS | {
    *("head", "script", "style", "noscript", "template", "svg", "math", "rt", "rp", "select"),
    *("textarea", "button"),
}
_CELLS = ("td", "th")
_PARAGRAPHS = ("p", "li", "h1", "h2", "h3", "h4", "h5", "h6")
_FURNITURE_TAGS = {"aside", "figure", "figcaption", "footer", "dialog", "video-js"}
_FURNITURE = re.compile(
    r"comment(?!ary)|disqus|related|recommend|trending|popular|sidebar|promo|sponsor|advert"
    r"|newsletter|sign-?up|subscri(?:be|ption)|donat|caption|credit|gallery|carousel|cookie"
    r"|consent|modal|popup|footer|video-js|jwplayer|outbrain|taboola|more-?(?:on|stories|news)"
    r"|(?<![a-z])(?:ads?|bio|cta|rail|latest|card|nav|menu|ticker|masthead|topbar)(?![a-z])",
    re.IGNORECASE,
)
_INVISIBLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|filter\s*:\s*blur", re.I)
_HIDING_CLASSES = {"hidden", "is-hidden", "hide", "d-none", "sr-only", "visually-hidden", "blurred"}
PAYWALL_NAME = re.compile(r"pay-?wall|reg-?wall|subscriber|premium|locked", re.IGNORECASE)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline)")
_HOME = re.compile(r"/|https?://[^/?]+/?")
_OVERLAYS = """//*[self::div or self::section][@role = "dialog" or contains(@class, "consent")
    or contains(@id, "consent") or contains(@class, "cookie") or contains(@id, "cookie")]
    [not(.//h1 or .//article)]"""
_CONSENT = re.compile("cookie|consent|partners", re.IGNORECASE)
_SELECTOR = re.compile(r"(?:[a-z]+\d?)?[.#]([\w-]+)")

_SENTENCE_END = re.compile(r"[.!?…。！？؟।:][\"'”’»)\]」]*$")
LEAST_PROSE_WORDS = 8


@dataclass(eq=False, slots=True)
class PageBlock:
    """A paragraph, a heading, a byline or any other line."""

    text: str
    element: HtmlElement
    """The nearest element that breaks the line."""
    linked: int
    """How many of its characters are in links."""
    parts: list[HtmlElement]
    """The inline elements in it."""


def decode(body: bytes, content_type: str | None = None) -> str:
    """As a browser would: by the byte order mark, the server's header, or the page's meta tag."""
    return html_to_unicode(content_type, body)[1]


def parse_page(html: str) -> HtmlElement | None:
    """The page's elements, or None if it is not HTML."""
    return trafilatura.load_html(html)


def read_blocks(root: HtmlElement) -> list[PageBlock]:
    blocks: list[PageBlock] = []
    holders, pieces, parts = [root], list[str](), list[HtmlElement]()
    linked = links_open = 0

    def end_line() -> None:
        nonlocal linked, parts
        if raw := "".join(pieces).strip("| \t\r\n"):
            lines = raw.splitlines() if holders[-1].tag == "pre" else [raw]
            for text in filter(None, map(clean_line, lines)):
                blocks.append(PageBlock(text, holders[-1], linked, parts))
        pieces.clear()
        linked, parts = 0, []

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, text = element.tag, element.text if event == "start" else element.tail
        if event == "end":
            links_open -= tag == "a"
            if element is holders[-1] and element is not root:
                end_line()
                holders.pop()
        elif holders[-1].tag in _PARAGRAPHS and (tag in ("button", "label") or "-" in tag):
            parts.append(element)  # a word that opens a note
        elif tag in _UNREAD:
            if tag in _EMBEDS:
                end_line()
            walk.skip_subtree()
            continue
        elif tag in _CELLS:
            pieces.append(" | ")
        elif tag in _INLINE:
            links_open += tag == "a"
            parts.append(element)
        else:
            end_line()
            holders.append(element)
        if text:
            pieces.append(text)
            linked += len(text.strip()) if links_open else 0
    end_line()
    return blocks


def names_of(element: HtmlElement) -> str:
    """What the page's makers call an element, which is the best clue to its purpose."""
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('itemprop', '')}"


def is_furniture(element: HtmlElement, story: set[HtmlElement]) -> bool:
    """Whether it is in a comment, a caption, a sidebar, an advert or the like.

    `story` holds the elements around the story, whose own names count for nothing.
    """
    while element is not None and element not in story:
        if element.tag in _FURNITURE_TAGS or _FURNITURE.search(names_of(element)):
            return True
        element = element.getparent()
    return False


def linked_data(root: HtmlElement) -> list[dict[str, Any]]:
    """The things that a page describes in JSON-LD, without those that they merely list."""

    def things(value: object) -> Iterator[dict[str, Any]]:
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict):
                yield each
                yield from things(each.get("@graph") or each.get("mainEntity"))

    found: list[dict[str, Any]] = []
    for script in root.iter("script"):
        if "ld+json" in script.get("type", "").lower():
            text = re.sub(r"^[^\[{]*(?:\[CDATA\[[^\[{]*)?", "", script.text or "")
            with suppress(ValueError, RecursionError):
                found += things(json.JSONDecoder(strict=False).raw_decode(text)[0])
    return found


def is_for_subscribers(thing: object) -> bool:
    """schema.org's mark, on a story or a part of one."""
    return isinstance(thing, dict) and str(thing.get("isAccessibleForFree")).lower() == "false"


def remove_hidden(root: HtmlElement, things: list[dict[str, Any]]) -> list[HtmlElement]:
    """Take out what the page hides, or keeps for its subscribers, and return it."""
    named = _hidden_by_style_sheets(root) | kept_for_subscribers(things)
    classes = _HIDING_CLASSES | named
    hidden = [
        element
        for element in root.iterfind("body//*")
        # What hides the headline too is a page that waits for its scripts, and shows all to anyone.
        if _is_hidden(element, named, classes) and element.find(".//h1") is None
    ]
    for element in hidden:
        element.drop_tree()
    return hidden


def remove_chrome(root: HtmlElement) -> None:
    """Take out the site's name where it poses as the headline, and a consent form over the story.

    Either would outweigh a short story.
    """
    for link in root.xpath("//h1//a[@href] | //a[@href][.//h1]"):
        if _HOME.fullmatch(link.get("href")):
            for heading in link.xpath("ancestor::h1 | .//h1"):
                heading.tag = "nav"
    if root.find(".//h1") is not None:
        for box in root.xpath(_OVERLAYS):
            text = " ".join(box.itertext())
            if _CONSENT.search(text) and not reports(text):
                box.drop_tree()


def kept_for_subscribers(things: list[dict[str, Any]]) -> set[str]:
    """The classes and ids of the parts that the page marks as not free."""
    parts = [thing.get("hasPart") for thing in things]
    return {
        selector
        for each in parts
        for part in (each if isinstance(each, list) else [each])
        if isinstance(part, dict) and is_for_subscribers(part)
        for selector in re.findall(
            r"[.#]([\w-]+)(?![\w-]|\s+[.#\w>])", str(part.get("cssSelector"))
        )
    }


def is_prose(block: PageBlock) -> bool:
    """Whether a line is a sentence or more, unlike a heading, a byline or a link."""
    return (
        not is_links(block)
        and _SENTENCE_END.search(block.text) is not None
        and count_words(block.text) >= LEAST_PROSE_WORDS
    )


def is_links(block: PageBlock) -> bool:
    return block.linked > 0.7 * len(block.text)


def _is_hidden(element: HtmlElement, ids: set[str], classes: set[str]) -> bool:
    for name, value in element.items():
        if name == "class":
            if not classes.isdisjoint(value.split()) and not _SHOWN_WHEN_WIDE.search(value):
                return True
        elif (
            (name == "style" and _INVISIBLE.search(value))
            or (name == "id" and value in ids)
            or (name == "hidden" and not element.get("id", "").startswith("S:"))  # React streams
            or (
                name == "aria-hidden" and value == "true" and PAYWALL_NAME.search(names_of(element))
            )
            or name == "amp-access-hide"
            or (name == "subscriptions-section" and value == "content")
        ):
            return True
    return False


def _hidden_by_style_sheets(root: HtmlElement) -> set[str]:
    """The classes and ids that the page's own sheets hide on any screen, and never show again."""
    hidden, shown = set[str](), set[str]()
    for sheet in root.iter("style"):
        depth, before = 0, ""
        for piece in re.split(r"([{}])", sheet.text or "") if "none" in (sheet.text or "") else []:
            if piece == "{":
                depth += 1
            elif piece == "}":
                depth -= 1
            else:
                if depth == 1 and _INVISIBLE.search(piece):
                    named = (_SELECTOR.fullmatch(each.strip()) for each in before.split(","))
                    hidden.update(found[1] for found in named if found)
                elif depth and "display" in piece and not _INVISIBLE.search(piece):
                    shown.update(_SELECTOR.findall(before) if depth > 1 else [])
                before = piece
    return hidden - shown
