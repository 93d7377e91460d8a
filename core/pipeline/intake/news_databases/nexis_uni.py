"""Nexis Uni's Word documents: one for all the articles, or a zip with one for each.

A document is a centred masthead (headline, outlet, date), a copyright, fields with bold labels,
`Body`, the text, perhaps `Graphic` and `Classification`, and `End of Document`. A cover page may
list the documents first.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import takewhile

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.date_column import day_in_words
from nightdesk.core.formats.files import MB, too_large
from nightdesk.core.pipeline.intake.markup import WORD_TEXT, DocumentBlock, word_blocks, zipped_part
from nightdesk.core.pipeline.intake.news_databases import nexis
from nightdesk.core.pipeline.intake.news_databases.documents import (
    Document,
    Download,
    gathered,
    paragraphs_in,
)

LARGEST_UNPACKED = 200 * MB
"""Of all the Word documents in one file together."""

END = re.compile(
    r"end of document|ende des dokuments|fin du document|fin del? documento|einde van (?:het )?"
    r"document|fine (?:del )?documento|fim do documento",
    re.IGNORECASE,
)
_BODY_MARK = re.compile(r"Body(?:_\d+)?")
_AFTER_BODY_MARK = re.compile(r"(?:Classification|Graphic)(?:_\d+)?")
_BODY = {"BODY", "TEXT", "TEXTKÖRPER", "CORPS", "TEXTE", "CUERPO", "TEXTO", "CORPO", "TEKST"}
_AFTER_BODY = nexis.CAPTION | {
    *("CLASSIFICATION", "KLASSIFIZIERUNG", "CLASIFICACIÓN", "CLASSIFICATIE", "CLASSIFICAZIONE"),
    *("CLASSIFICAÇÃO", "NOTES", "CORRECTION"),
}
_NOT_A_FILE = re.compile(r"/$|__MACOSX|\.DS_Store|~\$")
"""A folder, or what a Mac or an open copy of Word leaves beside a file."""
_STATED = re.compile(r"Do[ck]ument\w{0,2} \((\d{1,9})\)")
_PICTURE_LINK = re.compile(
    r"Link (?:to|zum?) (?:the )?(?:PDF|image)[\w -]{0,12}|PDF-Datei dieses Dokuments"
    r"|Bekijk de oorspronkelijke pagina:[\w ,]{0,60}"
)


def holds_word_documents(archive: zipfile.ZipFile) -> bool:
    return WORD_TEXT in archive.namelist() or any(map(_is_word, _files(archive)))


def read_word(content: bytes) -> Download:
    """The list of results in a zip has no articles, and adds only its count."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        read = {part: _download(word_blocks(each)) for part, each in _word_documents(archive)}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError):
        raise NightdeskError("it is damaged or locked. Download it again.") from None
    documents = [document for download in read.values() for document in download.documents]
    if not documents:
        raise NightdeskError(
            "it is a Word document, but not a download of articles from Nexis. "
            "Save each article as a .txt file."
        )
    used = {part for part, download in read.items() if download.documents or download.stated}
    unread = [] if None in used else [part.filename for part in _files(archive) if part not in used]
    return Download(documents, sum(download.stated for download in read.values()), unread)


def _files(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [part for part in archive.infolist() if not _NOT_A_FILE.search(part.filename)]


def _is_word(part: zipfile.ZipInfo) -> bool:
    return part.filename.lower().endswith(".docx")


def _word_documents(
    archive: zipfile.ZipFile,
) -> Iterator[tuple[zipfile.ZipInfo | None, zipfile.ZipFile]]:
    """The file itself, or each one in it. Sizes are checked before anything is unpacked."""
    unpacked = 0

    def checked(each: zipfile.ZipFile) -> zipfile.ZipFile:
        nonlocal unpacked
        unpacked += sum(part.file_size for part in each.infolist())
        if unpacked > LARGEST_UNPACKED:
            raise too_large("unpacked, it", LARGEST_UNPACKED)
        return each

    if WORD_TEXT in checked(archive).namelist():
        yield None, archive
        return
    for part in filter(_is_word, _files(archive)):
        yield part, checked(zipfile.ZipFile(io.BytesIO(zipped_part(archive, part))))


def _download(blocks: Sequence[DocumentBlock]) -> Download:
    has_end = any(END.fullmatch(block.text) for block in blocks)
    if not (has_end or any(_has_mark(block, _BODY_MARK) for block in blocks)):
        older = nexis.read_blocks(blocks)
        return older if older.documents else Download([], _stated(blocks))
    # In a language that is not listed, every document ends as the last one does.
    ending = blocks[-1].text if _heading(blocks[-1]) and not has_end else None
    parts: list[list[DocumentBlock]] = [[]]
    for block in blocks:
        if block.text == ending or END.fullmatch(block.text):
            parts.append([])
        else:
            parts[-1].append(block)
    cover = _cover_length(parts[0])
    parts[0] = parts[0][cover:]
    return Download([_document(part) for part in parts if part], _stated(blocks[:cover]))


def _stated(cover: Sequence[DocumentBlock]) -> int:
    return next((int(found[1]) for b in cover[:20] if (found := _STATED.fullmatch(b.text))), 0)


def _cover_length(blocks: Sequence[DocumentBlock]) -> int:
    """The first masthead is the last run of centred blocks before the first `Body`."""
    at = next((at for at, block in enumerate(blocks) if _begins_body(block)), len(blocks))
    while at and not blocks[at - 1].centred:
        at -= 1
    while at and blocks[at - 1].centred:
        at -= 1
    return at


def _document(blocks: Sequence[DocumentBlock]) -> Document:
    masthead = list(takewhile(lambda block: block.centred, blocks))
    rest = blocks[len(masthead) :]
    date_is_third = [bool(day_in_words(block.text)) for block in masthead[1:3]] == [False, True]
    headline = [block for block in masthead[:1] if block.bold or block.link or date_is_third]
    outlet, date, edition = nexis.masthead_parts(masthead[len(headline) :])
    marked = next((at for at, block in enumerate(rest) if _begins_body(block)), None)
    start = _after_fields(rest) if marked is None else marked + 1
    # In a language that is not listed, the load date shows by its shape.
    last = len(rest) - any(_label(b) and nexis.is_only_a_date(_field(b)[1]) for b in rest[-1:])
    end = next((at for at in range(start, last) if _ends_body(rest[at])), last)
    opening = gathered(map(_field, rest[: start if marked is None else marked]))
    lines = paragraphs_in(rest[start:end])
    link = next((block.link for block in headline if block.link), "")
    return Document(
        title=" ".join(block.text for block in headline),
        outlet=outlet,
        date=date,
        paragraphs=[line for line in lines if not _PICTURE_LINK.fullmatch(line)],
        abstract=nexis.lead_in(opening),
        fields=gathered([("edition", edition)]) | opening | gathered(map(_field, rest[end:])),
        printing=edition + "".join(opening.values()),
        permalink=link if link.startswith("https://") and "contentItem" in link else None,
    )


def _after_fields(blocks: Sequence[DocumentBlock]) -> int:
    """With no `Body`, the text is what follows the copyright and the opening fields."""
    first = next((at for at, block in enumerate(blocks[:5]) if _label(block)), 0)
    fields = takewhile(lambda block: _label(block) and not _ends_body(block), blocks[first:])
    return first + len(list(fields))


def _begins_body(block: DocumentBlock) -> bool:
    return _has_mark(block, _BODY_MARK) or _heading(block) in _BODY


def _ends_body(block: DocumentBlock) -> bool:
    label, value = _field(block)
    if _has_mark(block, _AFTER_BODY_MARK) or _heading(block) in _AFTER_BODY:
        return True
    return nexis.closes((label or "").upper(), value)


def _has_mark(block: DocumentBlock, mark: re.Pattern[str]) -> bool:
    return any(map(mark.fullmatch, block.marks))


def _heading(block: DocumentBlock) -> str:
    return block.bold.upper() if block.bold == block.text else ""


def _label(block: DocumentBlock) -> str | None:
    label, colon, _ = block.text.partition(":")
    return label.strip() if colon and len(label) < 40 and block.bold.startswith(label) else None


def _field(block: DocumentBlock) -> tuple[str | None, str]:
    if label := _label(block):
        return label, block.text.partition(":")[2].strip()
    return (block.text, "") if _heading(block) else (None, block.text)
