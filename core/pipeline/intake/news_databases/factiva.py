"""Factiva downloads: HTML, with or without its field codes shown, and XML."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from nightdesk.core.formats.date_column import day_in_words
from nightdesk.core.pipeline.intake.markup import DocumentBlock, html_blocks, xml_root
from nightdesk.core.pipeline.intake.news_databases.documents import (
    WORD_COUNT,
    Document,
    Download,
    gathered,
    paragraphs_in,
)

ACCESSION = re.compile(r"(?:AN\s+)?\w{2,12} ([A-Za-z0-9]{8}(?:19|20)\d{6}\w{9})")
"""The line that closes a document, such as `Document GAZ0000020260314em3e00001`."""

_ARTICLE_MARK = re.compile(r"(?:[a-z]{2}|zh[a-z]{2})Article")
_ARTICLE = re.compile(rf"class=.article {_ARTICLE_MARK.pattern}")
_XML = re.compile(r"\s*<[^\0]{0,2000}?<(?:\w+:)?ppsarticle", re.IGNORECASE)
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_TIME = re.compile(r"\d\d?[:.]\d\d\b.{0,10}")
_CODES = {
    "BY": "byline",
    "SE": "section",
    "ED": "edition",
    "PG": "page",
    "LA": "language",
    "ART": "graphic",
    "CX": "correction",
}
_ELEMENTS = {
    "byline": "byline",
    "sectionName": "section",
    "edition": "edition",
    "baseLanguage": "language",
    "artWork": "graphic",
    "corrections": "correction",
}


def is_factiva_html(start: str) -> bool:
    return bool(_ARTICLE.search(start)) and ("articleParagraph" in start or "Factiva" in start)


def is_factiva_xml(start: str) -> bool:
    return bool(_XML.match(start))


def read_html(html: str) -> Download:
    blocks = html_blocks(html)
    starts = [at for at, b in enumerate(blocks) if any(map(_ARTICLE_MARK.fullmatch, b.marks))]
    parts = (blocks[at:end] for at, end in pairwise([*starts, len(blocks)]))
    return Download([_coded(p) if "index" in p[0].marks else _displayed(p) for p in parts])


def read_xml(xml: str) -> Download:
    """The text is decoded already, so what it declares of its encoding no longer holds."""
    root = xml_root(_DECLARATION.sub("", xml).encode(errors="surrogateescape"))
    counts = (each.get("count", "").strip() for each in root.iter("{*}ppsarticleResultSet"))
    stated = sum(int(count) for count in counts if re.fullmatch("[0-9]{1,9}", count))
    return Download([_from_xml(article) for article in root.iter("{*}article")], stated)


def _coded(blocks: Sequence[DocumentBlock]) -> Document:
    """A table of two columns: `HD` and the headline, `PD` and the date, and so on."""
    rows: dict[str, list[DocumentBlock]] = {}
    for block in blocks:
        lines = block.lines
        if "index" in block.marks:
            code, _, value = lines[0].partition(" ")
            row, lines = rows.setdefault(code, []), [value, *lines[1:]]
        if lines := list(filter(None, lines)):
            row.append(block._replace(lines=lines))
        if rows.get("AN"):
            break
    said = {code: " ".join(block.text for block in row) for code, row in rows.items()}
    return Document(
        title=said.get("HD", ""),
        outlet=said.get("SN", ""),
        date=said.get("PD", ""),
        paragraphs=paragraphs_in(rows.get("LP", []) + rows.get("TD", [])),
        fields={name: said[code] for code, name in _CODES.items() if said.get(code)},
        number=said.get("AN", "").rpartition(" ")[2],
    )


def _displayed(blocks: Sequence[DocumentBlock]) -> Document:
    """Lines with no labels: section, headline, byline, length, date, time, outlet, and others."""
    closings = (at for at, block in enumerate(blocks) if ACCESSION.fullmatch(block.text))
    end = next(closings, len(blocks))
    body = [at for at in range(end) if blocks[at].marks & {"articleParagraph", "pre"}]
    head = blocks[: body[0] if body else end]
    titled = [at for at, b in enumerate(head) if any(m.endswith("Headline") for m in b.marks)]
    below = [b.text for b in head[titled[-1] + 1 if titled else 0 :] if "author" not in b.marks]
    counted = (at + 1 for at, line in enumerate(below) if WORD_COUNT.fullmatch(line))
    dated = (at for at, line in enumerate(below) if day_in_words(line))
    date, *after = below[next(counted, None) or next(dated, len(below)) :] or [""]
    text = blocks[body[0] : body[-1] + 1] if body else []
    return Document(
        title=" ".join(head[at].text for at in titled),
        outlet=next((line for line in after if not _TIME.fullmatch(line)), ""),
        date=date,
        paragraphs=paragraphs_in(text),
        fields=gathered(("byline", block.text) for block in head if "author" in block.marks),
        number=blocks[end].text.rpartition(" ")[2] if blocks[end:] else "",
    )


def _from_xml(article: Any) -> Document:
    def paragraphs(name: str) -> Iterator[str]:
        for element in article.iterfind(f"{{*}}{name}"):
            for part in element.findall("{*}paragraph") or [element]:
                if words := "".join(part.itertext()).split():
                    yield " ".join(words)

    def said(name: str) -> str:
        return " ".join(paragraphs(name))

    return Document(
        title=said("headline"),
        outlet=said("sourceName"),
        date=said("publicationDate"),
        paragraphs=[*paragraphs("leadParagraph"), *paragraphs("tailParagraphs")],
        abstract=said("snippet"),
        fields={label: value for name, label in _ELEMENTS.items() if (value := said(name))},
        number=said("accessionNo"),
    )
