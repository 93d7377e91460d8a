"""Reads articles from a table, a text file, or a page as a browser saves it (HTML or MHTML)."""

import email
import email.policy
import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.article_fields import COLUMNS, ArticleFields
from nightdesk.core.formats.date_column import DateOrder
from nightdesk.core.formats.entries import FileEntry, read_each
from nightdesk.core.formats.files import (
    GARBLED,
    LARGEST_RECORD,
    InputFile,
    Refusal,
    extension,
    is_blank,
    is_garbled,
    open_bytes,
    refuse_if_over,
)
from nightdesk.core.formats.tables import TableRow, date_column, read_table
from nightdesk.core.records import Article
from nightdesk.core.urls import as_web_address

PAGE_EXTENSIONS = (".html", ".htm", ".xhtml", ".mhtml", ".mht")

_LARGEST_PAGE = 5 * LARGEST_RECORD  # A single file holds the pictures too.
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")

_SENTENCE_END = re.compile(r"[.!?…][\"”’')]*[ \t]*\n")
_LONGEST_TITLE = 200


def read_saved_page(path: Path) -> Iterator[FileEntry]:
    """One entry, whose text has yet to be extracted from its `page`."""
    from w3lib.encoding import html_to_unicode

    refuse_if_over(path, _LARGEST_PAGE)
    with open_bytes(path) as file:
        saved = file.read()
    if extension(path).startswith(".mht"):
        body = email.message_from_bytes(saved, policy=email.policy.default).get_body(("html",))
        if body is None:
            raise NightdeskError(f"{path} holds no page. Save it again as HTML.")
        url, content_type = str(body["Content-Location"]), str(body["Content-Type"])
        page = html_to_unicode(content_type, cast(bytes, body.get_payload(decode=True)))[1]
    else:
        page = html_to_unicode(None, saved)[1]
        url = found[1] if (found := _SAVED_FROM.search(page)) else ""
    yield FileEntry("the page", Article(url=as_web_address(url)), page=page)


def read_article_table(file: InputFile, order: DateOrder | None) -> Iterator[FileEntry | Refusal]:
    fields = ArticleFields(lambda name: date_column(file, COLUMNS, name, order))

    def entry(row: TableRow) -> FileEntry:
        text = "" if is_blank(row.cells["text"]) else _in_paragraphs(row.cells["text"])
        article = fields.article(row.cells | {"text": text}, row.extras)
        if not (article.url or article.text):
            raise NightdeskError("It has neither a URL nor text. Fill one in.")
        return FileEntry(row.where, article)

    return read_each(read_table(file, COLUMNS, needed=["url", "text"]), entry)


def read_plain_text(file: InputFile) -> Iterator[FileEntry]:
    """One article, perhaps under its URL. Without a line for a title, the file's name is it."""
    text = file.read(LARGEST_RECORD).strip()
    if is_garbled(text):
        raise NightdeskError(f"{file}: {GARBLED}")
    first, _, rest = text.partition("\n")
    if url := as_web_address(first):
        text = rest.strip()
        first, _, rest = text.partition("\n")
    wraps = rest[:1].islower()
    if rest and len(first) <= _LONGEST_TITLE and not wraps and not first.rstrip().endswith("."):
        title, text = first.lstrip("# "), rest
    else:
        title = Path(file.path.name.removesuffix(".gz")).stem
    yield FileEntry("the text", Article(title=title, url=url, text=_in_paragraphs(text.strip())))


def _in_paragraphs(text: str) -> str:
    """Text pasted into a cell has a paragraph a line, with no blank line between."""
    if "\n\n" not in text and 2 * len(_SENTENCE_END.findall(text)) > text.count("\n"):
        return text.replace("\n", "\n\n")
    return text
