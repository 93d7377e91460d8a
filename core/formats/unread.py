"""Formats that import does not read. Each is refused by name, so that none becomes one article."""

import re

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import InputFile, first_bytes
from nightdesk.core.formats.markup import between_tags
from nightdesk.core.formats.news_databases import factiva, nexis_uni
from nightdesk.core.formats.news_databases.documents import is_counter

_AS_TABLE = "Save its articles as CSV, with a column for the URL or the text."
_DOWNLOAD = (
    "Download Nexis as Word, text or HTML, Factiva as HTML or XML, and ProQuest as text; "
    "or save each article as a .txt file."
)
_UNPACK = "Unpack it, and import the files in it."

_BY_FIRST_BYTES = (
    (rb"%PDF", "a PDF", _DOWNLOAD),
    (rb"\x89PNG|\xff\xd8\xff", "a picture", "Save its text as a .txt file."),
    (rb"BZh\d|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|.{257}ustar", "an archive", _UNPACK),
    (rb"PAR1", "a Parquet table", _AS_TABLE),
    (rb"!BDN", "an Outlook mailbox", _AS_TABLE),
    (rb"\s*WARC/\d", "a WARC web archive", _AS_TABLE),
)
_HEADER = r"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)"
_BY_TEXT = (
    (r"\A\s*\{\\rtf", "an RTF document", _DOWNLOAD),
    (r"^TY {1,2}- .*\n\s*[A-Z][A-Z\d] {1,2}- ", "a RIS list of references", _AS_TABLE),
    (r"^@[A-Za-z]+ ?\{[^\s,]*,\s*\w+\s*=", "a BibTeX list of references", _AS_TABLE),
    (r"^%0 .*\n%[A-Z\d] ", "an EndNote list of references", _AS_TABLE),
    (r"^RT .*\n[A-Z][A-Z\d] .*\n[A-Z][A-Z\d] ", "a RefWorks list of references", _AS_TABLE),
    (r"^PMID- \d+\n[A-Z]", "a MEDLINE list of references", _AS_TABLE),
    (r"\A\s*FN .*\nVR \d", "a Web of Science list of references", _AS_TABLE),
    (rf"\A\s*From \S+ .*\d{{4}}.*\n{_HEADER}{{2}}", "a mailbox (mbox)", _AS_TABLE),
    (
        rf"(?i)\A\s*+(?={_HEADER}*?from:)(?={_HEADER}*?(?:to|subject|message-id|received):)",
        "mail",
        _AS_TABLE,
    ),
    (r"^Record: 1\n\s*Title:", "an EBSCO download", _AS_TABLE),
)
_EUROPRESSE = re.compile(r"class=.[Dd]ocPublicationName")
_DIVIDERS = (
    (nexis_uni.END.fullmatch, "Nexis Uni or Westlaw"),
    (factiva.ACCESSION.fullmatch, "Factiva"),
    (is_counter, "a news database"),
)


def refuse_by_first_bytes(file: InputFile) -> None:
    start = first_bytes(file.path)
    for pattern, name, cure in _BY_FIRST_BYTES:
        if re.match(pattern, start, re.DOTALL):
            raise _not_read(file, name, cure)


def refuse_by_text(file: InputFile, start: str) -> None:
    for pattern, name, cure in _BY_TEXT:
        if re.search(pattern, start, re.MULTILINE):
            raise _not_read(file, name, cure)
    _refuse_if_divided(file, start)


def refuse_page_of_many(file: InputFile, start: str) -> None:
    if len(_EUROPRESSE.findall(start)) > 1:
        raise _not_read(file, "a Europresse download", _AS_TABLE)
    _refuse_if_divided(file, between_tags(start))


def _refuse_if_divided(file: InputFile, text: str) -> None:
    lines = [line.strip() for line in text.split("\n")]
    for divides, source in _DIVIDERS:
        if sum(1 for line in lines if divides(line)) > 1:
            raise _not_read(file, f"a list of documents from {source} in another layout", _DOWNLOAD)


def _not_read(file: InputFile, name: str, cure: str) -> NightdeskError:
    return NightdeskError(f"{file} is {name}, which import does not read. {cure}")
