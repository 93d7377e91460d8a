"""Tells a file's format from what it holds, since its name often misleads."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from nightdesk.core.codebook import Codebook
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats import (
    articles,
    countlove_csv,
    countlove_json,
    crawler_db,
    hrdsattack,
    jsonl,
    saved_pages,
    url_lists,
)
from nightdesk.core.formats.date_column import DateColumn, DateOrder
from nightdesk.core.formats.entries import Entry
from nightdesk.core.formats.files import InputFile, Refusal, extension, first_bytes
from nightdesk.core.formats.json_values import Located, read_values
from nightdesk.core.formats.tables import columns_in
from nightdesk.core.formats.workbook import is_workbook

Codebooks = Mapping[str, Codebook]

_JSON_EXTENSIONS = (".json", ".jsonl", ".ndjson")
_TEXT_EXTENSIONS = (".txt", ".text", ".md")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|!-- saved from)", re.IGNORECASE)
_NOT_TEXT = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"{\\rtf", b"BZh9", b"\xfd7zXZ", b"PAR1")


class Reading(NamedTuple):
    format: str
    entries: Iterator[Entry | Refusal]
    from_strangers: bool = False
    """Nobody on the team chose its URLs."""
    notes: tuple[str, ...] = ()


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
        return _table(file, codebooks, order)
    if first_bytes(path).startswith(_NOT_TEXT):
        raise NightdeskError(f"{path} is not a format that import reads. Save it as text or CSV.")
    if extension(path) in saved_pages.EXTENSIONS:
        return Reading("saved page", saved_pages.read_saved_page(path))
    start = file.start(20_000)
    if not start.strip():
        raise NightdeskError(f"{path} is empty. Save or export it again.")
    lines = start.split("\n")[:50]
    if extension(path) in _JSON_EXTENSIONS or _JSON.match(start):
        return _json(file, codebooks, order)
    if _HTML.match(start):
        return Reading("saved page", saved_pages.read_saved_page(path))
    if url_lists.is_gdelt(lines):
        return Reading("GDELT export", url_lists.read_gdelt(file, cameo_codes), from_strangers=True)
    found = columns_in(file, articles.COLUMNS)
    is_text = extension(path) in _TEXT_EXTENSIONS
    if found == {"url"} or (len(found) > 1 and (not is_text or _is_tabular(lines, found))):
        return _table(file, codebooks, order)
    if url_lists.is_url_list(lines, may_be_table=not is_text):
        return Reading("URL list", url_lists.read_url_list(file))
    if is_text:
        return Reading("plain text", articles.read_plain_text(file))
    if start.lstrip().startswith("<"):
        raise NightdeskError(f"{path} is XML. A feed or an OPML list goes to `nightdesk sources`.")
    return _table(file, codebooks, order)


def _is_tabular(lines: Sequence[str], found: set[str]) -> bool:
    """Excel's "Unicode text" is a table named .txt, but prose too can hold "title, text"."""
    return "url" in found or "\t" in "".join(lines[:5]) or len(lines[0]) < 80


def _table(file: InputFile, codebooks: Codebooks, order: DateOrder | None) -> Reading:
    if countlove_csv.is_countlove_table(file):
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
        return Reading("countlove-json", countlove_json.read_countlove_json(first, protests, order))
    if hrdsattack.is_hrdsattack(first):
        records = (each.value for each in read_values(file) if isinstance(each, Located))
        dates = DateColumn(lambda: map(hrdsattack.publish_date, records), order)
        attacks = codebooks[hrdsattack.CODEBOOK]
        return Reading("hrdsattack", hrdsattack.read_hrdsattack(chain(top, rest), attacks, dates))
    return Reading("JSON records", jsonl.read_entries(file, chain(top, rest), codebooks, order))
