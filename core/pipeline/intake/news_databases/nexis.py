"""Nexis and LexisNexis Academic downloads, as text or HTML, in any language of the interface.

A document is a line such as `3 of 200 DOCUMENTS`, a centred masthead (outlet, date, edition), the
headline, opening fields (`BYLINE:`, `LENGTH:`), the body, closing fields (`LOAD-DATE:`) and a
copyright. Any part may be missing. Speakers and datelines look just like labels (`NAIROBI: Police
said`), so a label that is not listed here counts only where no story could stand.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import mode

from nightdesk.core.formats.date_column import day_in_words
from nightdesk.core.pipeline.intake.markup import DocumentBlock, between_tags, html_blocks
from nightdesk.core.pipeline.intake.news_databases.documents import (
    SENTENCE_END,
    WORD_COUNT,
    Document,
    Download,
    gathered,
    is_counter,
    paragraphs_in,
    total_in,
)

_REQUESTED = re.compile(r"[^:]{0,30}(?:ownload|élécharg|escarga)[^:]{0,30}:[^:\d]*: ?([\d,\- ]+)")
_STATED_IN_HTML = re.compile(r'<meta [^<>]*documents="(\d{1,9})"', re.IGNORECASE)
_LABEL = re.compile(r"([A-ZÀ-Þ][A-ZÀ-Þ /-]{1,30}?) ?:(?: |$)")
_YEAR = re.compile(r"\b(?:1[89]|20)\d\d\b")
_COPYRIGHT = re.compile(
    r"copyright\b|©|\(c\) |all rights reserved|alle rechten? v|tous droits r|todos l?os d"
    r"|tutti i diritti",
    re.IGNORECASE,
)
_BROKEN_AT_HYPHEN = re.compile(r"\w- (?!(?:and|or|und|oder|en|of)\b)\w")

# fmt: off
_HEADLINE = {"HEADLINE", "ÜBERSCHRIFT", "TITRE", "TITULAR", "TITOLO"}
_BODY = {"BODY", "TEXT", "TEXTE-ARTICLE", "TEXTO", "TESTO"}
_LEAD = {"HIGHLIGHT", "ENCART", "ABSTRACT"}
_OPENING = _HEADLINE | _LEAD | {
    "BYLINE", "AUTOR", "AUTEUR", "AUTORE", "FIRMA", "SECTION", "RUBRIK", "RUBRIQUE", "RUBRIEK",
    "SECCIÓN", "SECCION", "SECTIE", "SEZIONE", "SEÇÃO", "LENGTH", "LÄNGE", "LONGUEUR", "LONGITUD",
    "EXTENSIÓN", "LENGTE", "LUNGHEZZA", "DATELINE", "DATUMSZEILE", "ORIGINE-DEPECHE",
}
_ALSO_OPENING = {
    "SOURCE", "QUELLE", "SERIES", "SERIE", "TYPE", "NAME", "GUESTS", "ANCHORS", "REPORTERS", "SHOW",
    "DISTRIBUTION", "EDITION", "COLUMN", "LANGUAGE",
}
LOAD_DATE = {
    "LOAD-DATE", "UPDATE", "DATE-CHARGEMENT", "FECHA-CARGA", "FECHA DE CARGA", "LAADDATUM",
    "DATA-CARICAMENTO",
}
CLOSING = {
    "LANGUAGE", "SPRACHE", "LANGUE", "IDIOMA", "TAAL", "LINGUA", "PUBLICATION-TYPE", "PUB-TYPE",
    "TYPE-PUBLICATION", "DOCUMENT-TYPE", "JOURNAL-CODE", "ZEITUNGS-CODE", "CODE-REVUE",
    "CORRECTION-DATE",
}
CAPTION = {"GRAPHIC", "GRAFIK", "GRAPHIQUE", "GRÁFICO", "GRAFICO", "GRAFICA", "ILLUSTRATIE"}
_ALSO_CLOSING = CAPTION | {
    "URL", "NOTES", "CORRECTION", "SUBJECT", "ORGANIZATION", "PERSON", "COMPANY",
    "INDUSTRY", "TICKER", "GEOGRAPHIC", "COUNTRY", "STATE", "CITY", "REGION", "ACC-NO", "SUJET",
}
# fmt: on
_LABELS = _OPENING | _ALSO_OPENING | _BODY | LOAD_DATE | CLOSING | _ALSO_CLOSING

_NEARBY = 12
"""Blocks. The opening fields end, and a caption begins, no further from the document's edge."""
_FULL_LINE = 70
"""Nexis wraps at 80 columns. A line that ends well short of that was meant to end."""


def is_nexis_text(start: str) -> bool:
    """Whether a field of Nexis's comes soon after a counter."""
    until = -1
    for at, line in enumerate(filter(str.strip, start.split("\n"))):
        if is_counter(line):
            until = at + 40
        elif at < until and _is_nexis_field(line):
            return True
    return False


def _is_nexis_field(line: str) -> bool:
    label, value = _field(DocumentBlock([line]))
    return label in _LABELS or bool(label and WORD_COUNT.fullmatch(value))


def is_nexis_html(start: str) -> bool:
    return "<DOCFULL>" in start or (
        start.lstrip()[:1] == "<" and is_nexis_text(between_tags(start))
    )


def read_text(text: str) -> Download:
    return read_blocks(list(_text_blocks(text)))


def read_html(html: str) -> Download:
    download, stated = read_blocks(html_blocks(html)), _STATED_IN_HTML.search(html)
    return download._replace(stated=int(stated[1])) if stated else download


def read_blocks(blocks: Sequence[DocumentBlock]) -> Download:
    starts = [at for at, block in enumerate(blocks) if is_counter(block.text)]
    if not starts:
        return Download([])
    found = mode(total_in(blocks[at].text) or 0 for at in starts)
    # A story may have such a line too, but with another total and with no date below it.
    starts = [
        at
        for at in starts
        if total_in(blocks[at].text) == found or any(map(_has_date, blocks[at + 1 : at + 5]))
    ]
    documents = [_document(blocks[at + 1 : end]) for at, end in pairwise([*starts, len(blocks)])]
    return Download(documents, _requested(blocks[: starts[0]]) or found)


def masthead_parts(blocks: Sequence[DocumentBlock]) -> tuple[str, str, str]:
    """The outlet, the date and the edition."""
    kept = [
        (line, bool(_COPYRIGHT.match(block.text)))
        for block in blocks
        for line in block.lines
        if not _COPYRIGHT.match(line)
    ]
    lines = [line for line, _ in kept]
    dated = [at for at, line in enumerate(lines) if _YEAR.search(line)]
    whole = (at for at in dated[:_NEARBY] if day_in_words(lines[at]))
    at = next(whole, next((at for at in dated if at), len(lines)))
    # In the oldest downloads the outlet is the last line of the copyright.
    named = [line for line, in_notice in kept[:at] if not in_notice] or lines[:at][-1:]
    edition = " ".join(line for line, in_notice in kept[at + 1 :] if not in_notice)
    return "".join(named[:1]), "".join(lines[at : at + 1]), edition


def is_only_a_date(value: str) -> bool:
    return len(value.split()) <= 6 and not value.endswith(".") and day_in_words(value) is not None


def _requested(cover: Sequence[DocumentBlock]) -> int:
    """From `Download Request: Selected Items: 1-10, 14`. The counters give the search's total."""
    for line in (line for block in cover[:_NEARBY] for line in block.lines):
        if found := _REQUESTED.match(line):
            ranges = re.findall(r"(\d{1,9})(?: ?- ?(\d{1,9}))?", found[1])
            return sum(int(last or first) - int(first) + 1 for first, last in ranges)
    return 0


def _text_blocks(text: str) -> Iterator[DocumentBlock]:
    for filled, group in groupby(text.split("\n"), lambda line: bool(line.strip())):
        if not filled:
            continue
        for counts, part in groupby(group, is_counter):
            lines = [line.expandtabs() for line in part]
            if counts or all(map(_is_centred, lines)):
                yield DocumentBlock([" ".join(line.split()) for line in lines], centred=True)
                continue
            paragraphs = _unwrapped(lines)
            fields = [at for at, line in enumerate(paragraphs) if at and _label(line) in _LABELS]
            yield from (
                DocumentBlock(paragraphs[a:b]) for a, b in pairwise([0, *fields, len(paragraphs)])
            )


def _is_centred(line: str) -> bool:
    indent = len(line) - len(line.lstrip(" "))
    return indent > 8 or (indent > 5 and indent + len(line.rstrip()) >= _FULL_LINE)


def _unwrapped(lines: Sequence[str]) -> list[str]:
    paragraphs = [[" ".join(lines[0].split())]]
    for above, written in pairwise(lines):
        above, line = above.rstrip(), " ".join(written.split())
        had_room = len(above) + len(line.partition(" ")[0]) < _FULL_LINE
        ends = above.endswith(SENTENCE_END)
        is_short = len(above) < _FULL_LINE // 2 or _label(line) in _LABELS
        is_indented = written[:2].isspace()  # The oldest downloads mark a paragraph only so.
        if not line[0].islower() and ((had_room and (ends or is_short)) or (ends and is_indented)):
            paragraphs.append([line])
        elif _BROKEN_AT_HYPHEN.match(f"{above[-2:]} {line[:5]}"):
            paragraphs[-1].append(line)
        else:
            paragraphs[-1].append(f" {line}")
    return ["".join(pieces) for pieces in paragraphs]


def _document(blocks: Sequence[DocumentBlock]) -> Document:
    top = _masthead_end(blocks)
    outlet, date, edition = masthead_parts(blocks[:top])
    rest = blocks[top:]
    first, body = _opening_fields(rest)
    end = body + _closing_start(rest[body:])
    opening = gathered(map(_field, rest[first:body]))
    closing = gathered(_field(b) for b in rest[end:] if not _is_notice(b))
    paragraphs = paragraphs_in(rest[body:end])
    if paragraphs and _label(paragraphs[0]) in _BODY:
        paragraphs[0] = paragraphs[0].partition(":")[2].strip()
    title = " ".join(block.text for block in rest[:first])
    return Document(
        title="".join(opening.pop(label.lower(), "") for label in sorted(_HEADLINE)) or title,
        outlet=outlet,
        date=date,
        paragraphs=list(filter(None, paragraphs)),
        abstract=lead_in(opening),
        fields=gathered([("edition", edition)]) | opening | closing,
        printing=edition + "".join(opening.values()),
    )


def lead_in(fields: dict[str, str]) -> str:
    return next((value for label, value in fields.items() if label.upper() in _LEAD), "")


def _masthead_end(blocks: Sequence[DocumentBlock]) -> int:
    """The centred blocks. One that fills its line does not look it, but the date may follow."""
    end = 0
    for at, block in enumerate(blocks[:_NEARBY]):
        if _label(block.text) in _OPENING:
            break
        above = [each for each in blocks[:end] if not _is_copyright(each)]
        is_dated = any(map(_has_date, above)) or any(_YEAR.search(each.text) for each in above[1:])
        if (block.centred and at == end) or (not is_dated and at <= end + 2 and _has_date(block)):
            end = at + 1
    return end


def _has_date(block: DocumentBlock) -> bool:
    return day_in_words(block.text[:40]) is not None


def _opening_fields(blocks: Sequence[DocumentBlock]) -> tuple[int, int]:
    """Where they begin and end. What stands before them is the headline."""
    labels = [_label(block.text) for block in blocks[:_NEARBY]]
    # The length comes last but for a few known fields, and shows by its shape in any language.
    lengths = [
        at
        for at, label in enumerate(labels)
        if (label in _OPENING or (at and all(labels[1 : at + 1])))
        and WORD_COUNT.fullmatch(_field(blocks[at])[1])
    ]
    sure = lengths[:1] + [at for at, label in enumerate(labels[:4]) if label in _OPENING]
    if not sure:
        is_headline = blocks and len(blocks[0].text) < 300 and not blocks[0].text.endswith(".")
        return (1, 1) if is_headline and labels[0] not in _LABELS else (0, 0)
    first = next(at for at, label in enumerate(labels) if at in sure or (at and label))
    end = sure[0] + 1
    while end < len(blocks) and _label(blocks[end].text) in _OPENING | _ALSO_OPENING:
        end += 1
    marked = (at for at in range(end, len(labels)) if blocks[at].lines[0] == "BODY:")
    return first, next(marked, end)


def _closing_start(blocks: Sequence[DocumentBlock]) -> int:
    labels = [_label(block.text) for block in blocks]
    end = next((at for at, block in enumerate(blocks) if closes(*_field(block))), None)
    if end is None:  # In a language that is not listed, the fields begin with the load date.
        end = len(blocks)
        while end and _is_notice(blocks[end - 1]):
            end -= 1
        for at in reversed(range(end)):
            if not labels[at]:
                break
            end = at if is_only_a_date(_field(blocks[at])[1]) else end
    captions = [at for at in range(end) if labels[at] in CAPTION]
    if len(captions) == 1 and 0 < captions[0] >= end - _NEARBY // 2:
        end = captions[0]
    while end and labels[end - 1] in _ALSO_CLOSING:
        end -= 1
    return end


def closes(label: str | None, value: str) -> bool:
    """Whether it is a closing field, and not a sentence of the story that begins like one."""
    if label in CLOSING:
        return len(value) < 100 and not value.endswith(".")
    return label == "LOAD-DATE" or (label in LOAD_DATE and is_only_a_date(value))


def _is_notice(block: DocumentBlock) -> bool:
    return _is_copyright(block) or (block.centred and any(map(_COPYRIGHT.match, block.lines)))


def _is_copyright(block: DocumentBlock) -> bool:
    return len(block.text) < 300 and bool(_COPYRIGHT.match(block.text))


def _label(line: str) -> str | None:
    return found[1] if (found := _LABEL.match(line.strip())) else None


def _field(block: DocumentBlock) -> tuple[str | None, str]:
    label = _label(block.text)
    return label, block.text.partition(":")[2].strip() if label else block.text
