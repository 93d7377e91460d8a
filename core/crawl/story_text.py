"""Picks a story's paragraphs from the lines of its page.

trafilatura finds where the story is, but drops leads, inline words and what follows an advert.
So its text only marks lines of the page, and the prose that stands with those lines joins them.
"""

import re
from collections import defaultdict
from itertools import islice

from lxml.html import HtmlElement

from nightdesk.core.crawl.blocks import Block, is_furniture, names_of, trafilatura
from nightdesk.core.text import count_words

_NOT_LETTERS = re.compile(r"\W+")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।:][\"'”’»)\]」]*$")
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
_LEAST_PROSE_WORDS = 8


def story_blocks(root: HtmlElement, blocks: list[Block], headline: Block | None) -> list[Block]:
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
        elif block.element in frame and not _is_links(block):
            if block in between:
                belongs = _kind(block) in kinds or _is_set_off(block, holders)
            else:
                belongs = is_prose(block) and (_kind(block) in kinds or block in resumed)
            is_lead = not has_begun and is_prose(block) and not _PLEA.search(block.text)
            if (belongs or is_lead) and not is_furniture(block.element, around):
                chosen.add(block)
    story = _once_each([b for b in blocks if b in chosen and not _is_interruption(b)])
    while story and _is_links(story[-1]) and count_words(story[-1].text) < _LEAST_PROSE_WORDS:
        story.pop()  # such as "Next page"
    return story


def _marked(root: HtmlElement, blocks: list[Block]) -> list[Block]:
    text = trafilatura.extract(root, fast=True, favor_precision=True, include_comments=False)
    lines = [_NOT_LETTERS.sub("", line) for line in (text or "").splitlines()]
    whole, short = "".join(lines), set(lines) - {""}

    def is_marked(block: Block) -> bool:
        letters = _NOT_LETTERS.sub("", block.text)
        if len(letters) < _ENOUGH_TO_MATCH:
            return letters in short
        return letters[:_ENOUGH_TO_MATCH] in whole or letters[-_ENOUGH_TO_MATCH:] in whole

    return list(filter(is_marked, blocks))


def _without_comments(blocks: list[Block], headline: Block | None) -> list[Block]:
    """Unlike other furniture, comments may well be longer than the story."""
    holders = {each for block in blocks for each in block.element.iterancestors()}
    holders -= set(headline.element.iterancestors() if headline else ())
    comments = {each for each in holders if _COMMENTS.search(names_of(each))}
    return [block for block in blocks if comments.isdisjoint(block.element.iterancestors())]


def _shares(blocks: list[Block]) -> dict[HtmlElement, float]:
    """How much of the text each element holds. An element comes before those around it."""
    held: dict[HtmlElement, float] = defaultdict(float)
    total = sum(len(block.text) for block in blocks)
    for block in blocks:
        for element in block.element.iterancestors():
            held[element] += len(block.text) / total
        held[block.element] += len(block.text) / total
    return dict(sorted(held.items(), key=lambda each: -len(list(each[0].iterancestors()))))


def _frame(body: HtmlElement, headline: Block | None) -> HtmlElement:
    """The element that holds both the story and its headline."""
    outer = [body, *body.iterancestors()]
    over_headline = set(headline.element.iterancestors()) if headline else set()
    return next((e for e in outer if e in over_headline or e.tag == "article"), outer[-1])


def _after_adverts(blocks: list[Block], body: HtmlElement) -> set[Block]:
    """The lines that follow an advert which stands right after the story's first box."""
    resumed: set[HtmlElement] = set()
    for box in (body, *islice(body.iterancestors(), 1)):
        advert = box.getnext()
        if advert is not None and _ADVERT_NAME.search(names_of(advert)):
            resumed.update(each for rest in advert.itersiblings() for each in rest.iter("p"))
    return {b for b in blocks if b.element in resumed and not _PLEA.search(b.text)}


def _kind(block: Block) -> tuple[str | None, ...]:
    """A story's paragraphs are all marked up alike, on either side of an advert."""
    element, parent = block.element, block.element.getparent()
    above = () if parent is None else (parent.tag, parent.get("class"))
    return element.tag, element.get("class"), *above


def is_prose(block: Block) -> bool:
    """Whether a line is a sentence or more, unlike a heading, a byline or a link."""
    return (
        not _is_links(block)
        and _SENTENCE_END.search(block.text) is not None
        and count_words(block.text) >= _LEAST_PROSE_WORDS
    )


def _is_links(block: Block) -> bool:
    return block.linked > 0.7 * len(block.text)


def _is_set_off(block: Block, holders: set[HtmlElement]) -> bool:
    """Whether it is a quotation, or a subheading or list among the story's paragraphs."""
    tags = [element.tag for element in (block.element, *block.element.iterancestors())][:2]
    outer = block.element.getparent() if tags[0] == "li" else block.element
    is_among = tags[0] in ("h2", "h3", "h4", "li") and outer.getparent() in holders
    return is_among or "blockquote" in tags


def _is_interruption(block: Block) -> bool:
    """An advert's label, or a pointer to another story."""
    return bool(_ADVERT.fullmatch(block.text) or (block.linked and _POINTER.match(block.text)))


def _once_each(blocks: list[Block]) -> list[Block]:
    """Pages repeat a lead for small screens. A short line, such as a time, may well recur."""
    firsts = {block.text: block for block in reversed(blocks)}
    return [b for b in blocks if firsts[b.text] is b or len(b.text) < _ENOUGH_TO_MATCH]
