"""Downloads from Nexis, Factiva and ProQuest, which hold many articles a file."""

import zipfile
from collections.abc import Callable
from functools import partial

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.date_column import DateOrder
from nightdesk.core.formats.entries import RecognisedFile
from nightdesk.core.formats.files import (
    GARBLED,
    MB,
    InputFile,
    is_garbled,
    open_bytes,
    quoted,
    refuse_if_over,
)
from nightdesk.core.pipeline.intake.news_databases import factiva, nexis, nexis_uni, proquest
from nightdesk.core.pipeline.intake.news_databases.documents import Download, entries_of
from nightdesk.core.text import counted

LARGEST_DOWNLOAD = 100 * MB

_AS_TEXT = (
    ("Nexis", "HTML", nexis.is_nexis_html, nexis.read_html),
    ("Factiva", "HTML", factiva.is_factiva_html, factiva.read_html),
    ("Factiva", "XML", factiva.is_factiva_xml, factiva.read_xml),
    ("ProQuest", "text", proquest.is_proquest_text, proquest.read_text),
    ("Nexis", "text", nexis.is_nexis_text, nexis.read_text),
)


def read_text_download(
    file: InputFile, start: str, order: DateOrder | None
) -> RecognisedFile | None:
    """None if the file, which begins with `start`, is from no such database."""
    for database, form, recognises, read in _AS_TEXT:
        if recognises(start):
            text = file.read(LARGEST_DOWNLOAD)
            if form != "text" and is_garbled(text):  # A parser would hide which document has it.
                raise NightdeskError(f"{file}: {GARBLED}")
            return _reading(file, database, form, partial(read, text), order)
    return None


def read_word_download(file: InputFile, order: DateOrder | None) -> RecognisedFile | None:
    """None if the file, which is a zip, has no Word document."""
    with open_bytes(file.path) as packed:
        if not nexis_uni.holds_word_documents(zipfile.ZipFile(packed)):
            return None
        refuse_if_over(file.path, LARGEST_DOWNLOAD)
        packed.seek(0)
        return _reading(file, "Nexis", "Word", partial(nexis_uni.read_word, packed.read()), order)


def _reading(
    file: InputFile, database: str, form: str, read: Callable[[], Download], order: DateOrder | None
) -> RecognisedFile:
    try:
        documents, stated, unread = read()
    except NightdeskError as error:
        raise NightdeskError(f"{file}: {error}") from None
    if not documents:
        raise NightdeskError(f"{file} is from {database}, but has no articles. Download it again.")
    notes = []
    if stated > len(documents):
        notes.append(
            f"It speaks of {counted(stated, 'document')} but holds {len(documents):,}: "
            "check that you have the rest."
        )
    if unread:
        notes.append(
            f"No article was read from {counted(len(unread), 'file')} in it, such as "
            f"{quoted(unread[0])}."
        )
    entries = entries_of(database.lower(), documents, order)
    return RecognisedFile(f"{database} {form}", entries, notes=tuple(notes))
