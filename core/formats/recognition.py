"""Tells a file's format from what it holds, since its name often misleads."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, islice

from nightdesk.core.codebook import Codebook
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats import (
    articles,
    countlove_csv,
    countlove_json,
    crawler_db,
    hrdsattack,
    jsonl,
    news_databases,
    saved_pages,
    unread,
    url_lists,
)
from nightdesk.core.formats.date_column import DateColumn, DateOrder
from nightdesk.core.formats.entries import Reading
from nightdesk.core.formats.files import InputFile, extension
from nightdesk.core.formats.json_values import Located, read_values
from nightdesk.core.formats.tables import columns_in
from nightdesk.core.formats.workbook import is_workbook

Codebooks = Mapping[str, Codebook]

_JSON_EXTENSIONS = (".json", ".jsonl", ".ndjson")
_TEXT_EXTENSIONS = (".txt", ".text", ".md")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|!-- saved from)", re.IGNORECASE)
_TABLE_EXTENSIONS = (".csv", ".tsv")
_START = 2_000_000
"""Characters that tell the format. A download may open with a long list of its contents."""


def recognise(
    file: InputFile, codebooks: Codebooks, order: DateOrder | None, cameo_codes: Sequence[str]
) -> Reading:
    path = file.path
    if not path.is_file():
        what = "a folder or a pipe" if path.exists() else "not there"
        raise NightdeskError(f"{path} is {what}. Give the path of a file.")
    if crawler_db.is_database(path):
        return Reading("crawler database", crawler_db.read_crawled(path, order))
    if is_workbook(path):
        return news_databases.read_word_download(file, order) or _table(file, codebooks, order)
    unread.refuse_by_first_bytes(file)
    start = file.start(_START)
    if not start.strip():
        raise NightdeskError(f"{path} is empty. Save or export it again.")
    if extension(path) in _JSON_EXTENSIONS or _JSON.match(start):
        return _json(file, codebooks, order)
    if extension(path) in _TABLE_EXTENSIONS and columns_in(file, articles.COLUMNS) & {
        "url",
        "text",
    }:
        return _table(file, codebooks, order)  # whatever its cells hold
    if download := news_databases.read_text_download(file, start, order):
        return download
    if extension(path) in saved_pages.EXTENSIONS or _HTML.match(start):
        unread.refuse_page_of_many(file, start)
        return Reading("saved page", saved_pages.read_saved_page(path))
    unread.refuse_by_text(file, start)
    return _by_first_lines(file, start[:20_000].split("\n")[:50], codebooks, order, cameo_codes)


def _by_first_lines(
    file: InputFile,
    lines: Sequence[str],
    codebooks: Codebooks,
    order: DateOrder | None,
    cameo_codes: Sequence[str],
) -> Reading:
    if url_lists.is_gdelt(lines):
        return Reading("GDELT export", url_lists.read_gdelt(file, cameo_codes), from_strangers=True)
    found = columns_in(file, articles.COLUMNS)
    is_text = extension(file.path) in _TEXT_EXTENSIONS
    if found == {"url"} or (len(found) > 1 and (not is_text or _is_tabular(lines, found))):
        return _table(file, codebooks, order)
    if url_lists.count_source_columns(file) > is_text:  # Prose may have a line "Source 1".
        return _table(file, codebooks, order)
    if url_lists.is_url_list(lines, may_be_table=not is_text):
        return Reading("URL list", url_lists.read_url_list(file))
    if is_text:
        return Reading("plain text", articles.read_plain_text(file))
    if "".join(lines).lstrip().startswith("<"):
        raise NightdeskError(f"{file} is XML. A feed or an OPML list goes to `nightdesk sources`.")
    return _table(file, codebooks, order)


def _is_tabular(lines: Sequence[str], found: set[str]) -> bool:
    """Excel's "Unicode text" is a table named .txt, but prose too can hold "title, text"."""
    return "url" in found or "\t" in "".join(lines[:5]) or len(lines[0]) < 80


def _table(file: InputFile, codebooks: Codebooks, order: DateOrder | None) -> Reading:
    is_countlove = countlove_csv.is_countlove_table(file)
    if url_lists.is_event_sheet(file) and not (
        is_countlove and columns_in(file, {"Source": ("URL",)})
    ):
        return Reading("event sheet", url_lists.read_event_sheet(file), from_strangers=True)
    if is_countlove:
        protests = codebooks[countlove_csv.CODEBOOK]
        return Reading("countlove-csv", countlove_csv.read_countlove_csv(file, protests, order))
    if len(columns_in(file, {"event_id": (), "event_number": ()})) == 2:
        raise NightdeskError(
            f"{file} is a table of events, which holds too little to import. Export jsonl instead."
        )
    return Reading("table of articles", articles.read_article_table(file, order))


def _json(file: InputFile, codebooks: Codebooks, order: DateOrder | None) -> Reading:
    rest = read_values(file)
    top = list(islice(rest, 1))
    first = next((each.value for each in top if isinstance(each, Located)), None)
    if countlove_json.is_countlove_json(first):
        protests = codebooks[countlove_csv.CODEBOOK]
        entries = countlove_json.read_countlove_json(first, protests, order)
        return Reading("countlove-json", entries, notes=countlove_json.notes_on(first))
    if hrdsattack.is_hrdsattack(first):
        records = (each.value for each in read_values(file) if isinstance(each, Located))
        dates = DateColumn(lambda: map(hrdsattack.publish_date, records), order)
        attacks = codebooks[hrdsattack.CODEBOOK]
        return Reading("hrdsattack", hrdsattack.read_hrdsattack(chain(top, rest), attacks, dates))
    return Reading("JSON records", jsonl.read_entries(file, chain(top, rest), codebooks, order))
