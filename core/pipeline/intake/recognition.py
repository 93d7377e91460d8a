"""Tells a file's format from what it holds, since its name often misleads, and picks its reader.

A format that import does not read is refused by name, so that none becomes one long article.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, islice

from nightdesk.core.codebook import Codebook
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats import article_fields, countlove, hrdsattack, jsonl
from nightdesk.core.formats.date_column import DateColumn, DateOrder
from nightdesk.core.formats.entries import RecognisedFile
from nightdesk.core.formats.files import InputFile, extension, first_bytes
from nightdesk.core.formats.json_values import Located, read_values
from nightdesk.core.formats.tables import columns_in, is_workbook
from nightdesk.core.pipeline.intake import article_files, crawler_db, news_databases, url_lists
from nightdesk.core.pipeline.intake.article_files import read_article_table, read_plain_text
from nightdesk.core.pipeline.intake.markup import between_tags
from nightdesk.core.pipeline.intake.news_databases import factiva, nexis_uni
from nightdesk.core.pipeline.intake.news_databases.documents import is_counter

Codebooks = Mapping[str, Codebook]

_JSON_EXTENSIONS = (".json", ".jsonl", ".ndjson")
_TEXT_EXTENSIONS = (".txt", ".text", ".md")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|!-- saved from)", re.IGNORECASE)
_TABLE_EXTENSIONS = (".csv", ".tsv")
_START = 2_000_000
"""Characters that tell the format. A download may open with a long list of its contents."""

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


def recognise(
    file: InputFile, codebooks: Codebooks, order: DateOrder | None, cameo_codes: Sequence[str]
) -> RecognisedFile:
    path = file.path
    if not path.is_file():
        what = "a folder or a pipe" if path.exists() else "not there"
        raise NightdeskError(f"{path} is {what}. Give the path of a file.")
    if crawler_db.is_database(path):
        return RecognisedFile("crawler database", crawler_db.read_crawled(path, order))
    if is_workbook(path):
        return news_databases.read_word_download(file, order) or _table(file, codebooks, order)
    _refuse_by_first_bytes(file)
    start = file.start(_START)
    if not start.strip():
        raise NightdeskError(f"{path} is empty. Save or export it again.")
    if extension(path) in _JSON_EXTENSIONS or _JSON.match(start):
        return _json(file, codebooks, order)
    if extension(path) in _TABLE_EXTENSIONS and columns_in(file, article_fields.COLUMNS) & {
        "url",
        "text",
    }:
        return _table(file, codebooks, order)  # whatever its cells hold
    if download := news_databases.read_text_download(file, start, order):
        return download
    if extension(path) in article_files.PAGE_EXTENSIONS or _HTML.match(start):
        _refuse_page_of_many(file, start)
        return RecognisedFile("saved page", article_files.read_saved_page(path))
    _refuse_by_text(file, start)
    return _by_first_lines(file, start[:20_000].split("\n")[:50], codebooks, order, cameo_codes)


def _by_first_lines(
    file: InputFile,
    lines: Sequence[str],
    codebooks: Codebooks,
    order: DateOrder | None,
    cameo_codes: Sequence[str],
) -> RecognisedFile:
    if url_lists.is_gdelt(lines):
        return RecognisedFile(
            "GDELT export", url_lists.read_gdelt(file, cameo_codes), from_strangers=True
        )
    found = columns_in(file, article_fields.COLUMNS)
    is_text = extension(file.path) in _TEXT_EXTENSIONS
    if found == {"url"} or (len(found) > 1 and (not is_text or _is_tabular(lines, found))):
        return _table(file, codebooks, order)
    if url_lists.count_source_columns(file) > is_text:  # Prose may have a line "Source 1".
        return _table(file, codebooks, order)
    if url_lists.is_url_list(lines, may_be_table=not is_text):
        return RecognisedFile("URL list", url_lists.read_url_list(file))
    if is_text:
        return RecognisedFile("plain text", read_plain_text(file))
    if "".join(lines).lstrip().startswith("<"):
        raise NightdeskError(f"{file} is XML. A feed or an OPML list goes to `nightdesk sources`.")
    return _table(file, codebooks, order)


def _is_tabular(lines: Sequence[str], found: set[str]) -> bool:
    """Excel's "Unicode text" is a table named .txt, but prose too can hold "title, text"."""
    return "url" in found or "\t" in "".join(lines[:5]) or len(lines[0]) < 80


def _table(file: InputFile, codebooks: Codebooks, order: DateOrder | None) -> RecognisedFile:
    is_countlove = countlove.is_countlove_table(file)
    if url_lists.is_event_sheet(file) and not (
        is_countlove and columns_in(file, {"Source": ("URL",)})
    ):
        return RecognisedFile("event sheet", url_lists.read_event_sheet(file), from_strangers=True)
    if is_countlove:
        protests = codebooks[countlove.CODEBOOK]
        return RecognisedFile("countlove-csv", countlove.read_countlove_csv(file, protests, order))
    if len(columns_in(file, {"event_id": (), "event_number": ()})) == 2:
        raise NightdeskError(
            f"{file} is a table of events, which holds too little to import. Export jsonl instead."
        )
    return RecognisedFile("table of articles", read_article_table(file, order))


def _json(file: InputFile, codebooks: Codebooks, order: DateOrder | None) -> RecognisedFile:
    rest = read_values(file)
    top = list(islice(rest, 1))
    first = next((each.value for each in top if isinstance(each, Located)), None)
    if countlove.is_countlove_json(first):
        protests = codebooks[countlove.CODEBOOK]
        entries = countlove.read_countlove_json(first, protests, order)
        return RecognisedFile("countlove-json", entries, notes=countlove.notes_on(first))
    if hrdsattack.is_hrdsattack(first):
        records = (each.value for each in read_values(file) if isinstance(each, Located))
        dates = DateColumn(lambda: map(hrdsattack.publish_date, records), order)
        attacks = codebooks[hrdsattack.CODEBOOK]
        return RecognisedFile(
            "hrdsattack", hrdsattack.read_hrdsattack(chain(top, rest), attacks, dates)
        )
    return RecognisedFile(
        "JSON records", jsonl.read_entries(file, chain(top, rest), codebooks, order)
    )


def _refuse_by_first_bytes(file: InputFile) -> None:
    start = first_bytes(file.path)
    for pattern, name, cure in _BY_FIRST_BYTES:
        if re.match(pattern, start, re.DOTALL):
            raise _not_read(file, name, cure)


def _refuse_by_text(file: InputFile, start: str) -> None:
    for pattern, name, cure in _BY_TEXT:
        if re.search(pattern, start, re.MULTILINE):
            raise _not_read(file, name, cure)
    _refuse_if_divided(file, start)


def _refuse_page_of_many(file: InputFile, start: str) -> None:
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
