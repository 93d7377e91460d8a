"""HTML and Word documents as a flat run of blocks of text, and XML that cannot expand."""

import re
import zipfile
from collections.abc import Mapping
from typing import Any, NamedTuple

from nightdesk.core.errors import NightdeskError

MOST_TAGS = 5_000_000
"""In one document. An element costs far more memory than the bytes that spell it."""
DEEPEST = 2_000
"""Levels of HTML. The parser searches all the open ones for each stray closing tag."""

# fmt: off
BLOCK_TAGS = frozenset({
    "article", "aside", "blockquote", "body", "center", "dd", "div", "dl", "dt", "figcaption",
    "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "html", "li", "ol", "p",
    "pre", "section", "table", "tr", "ul",
})
# fmt: on
_UNSEEN_TAGS = frozenset({"script", "style", "template", "title"})
_CENTRED_CLASS = re.compile(r"\.([\w-]{1,50})\s*\{[^{}]*?text-align:\s*center")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_WORD_SIGNS = {f"{_WORD}br": "\n", f"{_WORD}tab": " ", f"{_WORD}noBreakHyphen": "-"}
WORD_TEXT = "word/document.xml"
_WORD_LINKS = "word/_rels/document.xml.rels"


class DocumentBlock(NamedTuple):
    """A paragraph, a heading or a row of a table. It has at least one line."""

    lines: list[str]
    centred: bool = False
    marks: frozenset[str] = frozenset()
    """The tags and classes of the elements that begin in it, or Word's bookmarks."""
    bold: str = ""
    """Its words in bold, in a Word document."""
    link: str | None = None

    @property
    def text(self) -> str:
        return " ".join(self.lines)


def html_blocks(html: str) -> list[DocumentBlock]:
    """No tree is built: lxml would drop all that follows a few hundred unclosed tags."""
    from lxml import etree

    _refuse_too_many_tags(html.count("<"))
    parser = etree.HTMLParser(target=_BlockCollector(), encoding="utf-8", huge_tree=True)
    blocks: list[DocumentBlock] = etree.fromstring(
        b"<html>" + html.encode(errors="replace"), parser
    )
    return blocks


def between_tags(html: str) -> str:
    """Each piece of text on a line of its own: rough, but quick enough to tell a format by."""
    return re.sub(r"<[^<>]*>", "\n", html)


def xml_root(xml: bytes) -> Any:
    from lxml import etree

    _refuse_too_many_tags(xml.count(b"<"))
    try:
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, load_dtd=False))
    except etree.XMLSyntaxError as error:
        raise NightdeskError(f"its XML is damaged ({error.msg}). Download it again.") from None
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise NightdeskError("its XML declares entities, which are not read. Download it again.")
    return root


def word_blocks(document: zipfile.ZipFile) -> list[DocumentBlock]:
    """The caller has checked its unpacked size."""

    def root(name: str) -> Any:
        return xml_root(zipped_part(document, document.getinfo(name)))

    listed = root(_WORD_LINKS) if _WORD_LINKS in document.namelist() else []
    links = {link.get("Id"): link.get("Target") for link in listed}
    blocks = []
    marks: set[str] = set()
    for paragraph in list(root(WORD_TEXT).iter(f"{_WORD}p")):
        marks.update(m.get(f"{_WORD}name", "") for m in paragraph.iter(f"{_WORD}bookmarkStart"))
        runs = [(_word_text(run), _is_bold(run)) for run in paragraph.iter(f"{_WORD}r")]
        if lines := _lines("".join(text for text, _ in runs)):
            is_heading = _word_setting(paragraph, "pPr", "pStyle") == "Heading1"
            centred = is_heading or _word_setting(paragraph, "pPr", "jc") == "center"
            bold = " ".join("".join(text for text, bold in runs if bold or is_heading).split())
            anchor = paragraph.find(f"{_WORD}hyperlink")
            link = None if anchor is None else links.get(anchor.get(_WORD_LINK))
            blocks.append(DocumentBlock(lines, centred, frozenset(marks), bold, link))
            marks.clear()
        paragraph.clear()  # The paragraphs of a text box have been read with the one around them.
    return blocks


def zipped_part(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    """No more is unpacked than the size that the zip states, which only deflate can promise."""
    if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NightdeskError("it is packed in an unusual way. Unzip it first.")
    with archive.open(part) as file:
        return file.read(part.file_size)


def _word_text(run: Any) -> str:
    return "".join(
        part.text or "" if part.tag == f"{_WORD}t" else _WORD_SIGNS.get(part.tag, "")
        for part in run
    )


def _is_bold(run: Any) -> bool:
    return _word_setting(run, "rPr", "b") in ("on", "1", "true")


def _word_setting(element: Any, group: str, name: str) -> str | None:
    setting = element.find(f"{_WORD}{group}/{_WORD}{name}")
    return None if setting is None else str(setting.get(f"{_WORD}val", "on"))


def _lines(text: str) -> list[str]:
    return [" ".join(words) for line in text.split("\n") if (words := line.split())]


def _refuse_too_many_tags(count: int) -> None:
    if count > MOST_TAGS:
        raise NightdeskError(f"it is over the limit of {MOST_TAGS:,} tags. Split it into parts.")


class _Open(NamedTuple):
    """An element that has not ended yet."""

    within: str
    """The tag around it that changes how text is read: `pre`, or one that is never shown."""
    centred: bool
    marks_before: int
    pieces_before: int


class _BlockCollector:
    """Receives the events of lxml's parser."""

    def __init__(self) -> None:
        self._blocks: list[DocumentBlock] = []
        self._open = [_Open("", False, 0, 0)]
        self._centred_classes: set[str] = set()
        self._text: list[str] = []
        self._marks: list[str] = []
        self._pieces = 0
        """Of text, so far. An element that adds none leaves no mark."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > DEEPEST:
            raise NightdeskError(f"its HTML is over the limit of {DEEPEST:,} levels. Flatten it.")
        around, classes = self._open[-1], attributes.get("class", "").split()
        centred = around.centred
        if tag in BLOCK_TAGS:
            self._end_block()
            aligned = attributes.get("align", "").lower() == "center" or tag == "center"
            inherits = centred and tag == "p" and not classes
            centred = aligned or inherits or not self._centred_classes.isdisjoint(classes)
        elif tag in ("br", "td", "th"):
            self._text.append("\n" if tag == "br" else " ")
        within = tag if tag == "pre" or tag in _UNSEEN_TAGS else around.within
        self._open.append(_Open(within, centred, len(self._marks), self._pieces))
        self._marks += [tag, *classes]

    def end(self, tag: str) -> None:
        if tag in BLOCK_TAGS:
            self._end_block()
        if len(self._open) > 1 and (ended := self._open.pop()).pieces_before == self._pieces:
            del self._marks[ended.marks_before :]

    def data(self, text: str) -> None:
        within = self._open[-1].within
        if within == "style":
            self._centred_classes.update(_CENTRED_CLASS.findall(text))
        elif within not in _UNSEEN_TAGS:
            self._text.append(text if within == "pre" else text.replace("\n", " "))
            self._pieces += not text.isspace()

    def close(self) -> list[DocumentBlock]:
        self._end_block()
        return self._blocks

    def _end_block(self) -> None:
        if lines := _lines("".join(self._text)):
            self._blocks.append(
                DocumentBlock(lines, self._open[-1].centred, frozenset(self._marks))
            )
            self._marks.clear()
        self._text.clear()
