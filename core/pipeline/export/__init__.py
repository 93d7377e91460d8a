"""Exports what people have reviewed, in any of the `FORMATS`.

`selection` picks the events, and `source` reads them through the name guard, which is `redaction`
with `victim_names`. A writer, from `tidy` or `nightdesk.core.formats`, then fills what
`destinations` opens. `releases` freezes an export as a `package`, and `counts` and `charts` write
out a count.
"""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset, sdg
from nightdesk.core.dataset.case_history import updates_by_attack
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats import countlove, hrdsattack, jsonl
from nightdesk.core.formats.files import quoted
from nightdesk.core.formats.tables import write_csv, write_workbook
from nightdesk.core.pipeline.export.destinations import Destination, as_text, sending
from nightdesk.core.pipeline.export.selection import ExportFilter, caption_for, selection_for
from nightdesk.core.pipeline.export.source import ExportSource, sdg_table
from nightdesk.core.pipeline.export.tidy import (
    TidyTable,
    case_updates_sheet,
    codebook_sheet,
    sources_sheet,
    tidy_tables,
    write_geojson,
    write_sqlite,
)
from nightdesk.core.records import Record
from nightdesk.core.store import exports
from nightdesk.core.store.exports import Selection
from nightdesk.core.store.rulings import updated_people
from nightdesk.core.text import counted

__all__ = ["FORMATS", "ExportFilter", "Exported", "Format", "count_rows", "export", "formats_of"]

EVERYTHING = ExportFilter()

_CLUES = ("URL, title, venue or tag", "URLs, titles, venues or tags")


class Format(Record, frozen=True):
    name: str
    description: str
    extension: str
    noun: str
    """What `count_rows` counts."""
    write: Callable[[IO[bytes], ExportSource], int]
    count: Callable[[Dataset, Selection], int]
    full_copy: bool = False
    """It holds the articles' text, and so the names, whether or not they are asked for."""
    can_name: bool = True
    is_text: bool = True
    """It can go to a terminal or a clipboard."""
    only: Selection = Selection()
    """The events that it has no way to show are left out."""
    left_out: str = ""
    remark: Callable[[Dataset, Selection], str] | None = None
    """Says what else was left out."""


class Exported(Record, frozen=True):
    """What an export wrote, and what it held back."""

    format: Format
    rows: int
    path: Path | None
    has_names: bool
    withheld: int
    """URLs, titles, venues and tags that were dropped for naming a victim."""
    left_out: int
    """Events that the format cannot show."""
    coarsened: bool = False
    """It has attacks, given by month and region."""
    remark: str = ""

    def __str__(self) -> str:
        where = f" to {self.path}" if self.path else ""
        parts = [f"Wrote {counted(self.rows, self.format.noun)}{where}."]
        if self.left_out:
            parts.append(f"Left out: {self.left_out:,} {self.format.left_out}.")
        if self.remark:
            parts.append(self.remark)
        if self.has_names:
            parts.append("Victims' names are included: share it with care.")
        else:
            parts.append("Victims' names are left out.")
        if self.withheld:
            parts.append(f"So is what could give one away: {counted(self.withheld, *_CLUES)}.")
        if self.coarsened:
            parts.append("Attacks are given by month and region, not by exact day and town.")
        return " ".join(parts)


def export(
    dataset: Dataset,
    format: str,
    out: Destination,
    filter: ExportFilter | str = EVERYTHING,
    with_names: bool = False,
    exact: bool = False,
    *,
    coder: str | None = None,
) -> Exported:
    """Write to a path, whole or not at all, or to an open binary file, and log it under `coder`.

    Without names, attacks keep only their month and region, unless `exact` asks for day and town.
    """
    chosen = format_named(dataset, format)
    has_names = chosen.full_copy or (with_names and chosen.can_name)
    path = Path(out) if isinstance(out, Path | str) else None
    caption = caption_for(dataset, filter, exact or has_names)  # a slip is no export, nor logged
    detail = "exact" if exact and not has_names else ""
    what = " · ".join(part for part in (chosen.name, caption, detail) if part)
    with (
        sending(dataset, out, what, coder=coder, has_names=has_names) as file,
        dataset.store.read(),
    ):
        wanted = selection_for(dataset, filter)
        selection = _narrowed(wanted, chosen)
        source = ExportSource(dataset, selection, with_names=has_names, exact=exact)
        rows = chosen.write(file, source)
        left_out = chosen.count(dataset, wanted) - rows if chosen.left_out else 0
        remark = chosen.remark(dataset, selection) if chosen.remark else ""
    return Exported(
        chosen, rows, path, has_names, source.withheld, left_out, source.coarsened, remark
    )


def count_rows(dataset: Dataset, format: str, filter: ExportFilter | str = EVERYTHING) -> int:
    """How many rows `export` would write."""
    chosen = format_named(dataset, format)
    with dataset.store.read():
        return chosen.count(dataset, _narrowed(selection_for(dataset, filter), chosen))


def formats_of(dataset: Dataset) -> dict[str, Format]:
    """`FORMATS`, and a tidy table for each codebook that the team has written."""
    own = (_tidy(name, f"A table of {name}") for name in dataset.all_codebooks)
    return FORMATS | {each.name: each for each in own if each.name not in FORMATS}


def format_named(dataset: Dataset, name: str) -> Format:
    formats = formats_of(dataset)
    if name.lower() not in formats:
        raise NightdeskError(
            f"There is no format {quoted(name)}. Choose from: {', '.join(formats)}."
        )
    return formats[name.lower()]


def _narrowed(selection: Selection, format: Format) -> Selection:
    return replace(selection, status=format.only.status, located=format.only.located)


def _write_jsonl(file: IO[bytes], source: ExportSource) -> int:
    return jsonl.write_records(file, source.entries(), source.dataset.all_codebooks)


def _write_tidy(name: str, file: IO[bytes], source: ExportSource) -> int:
    codebook = source.dataset.all_codebooks[name]
    sheet = TidyTable(codebook, with_names=source.with_names).sheet(source.events(codebook))
    with as_text(file) as text:
        return write_csv(text, sheet.header, sheet.rows)


def _write_xlsx(file: IO[bytes], source: ExportSource) -> int:
    tables = tidy_tables(source)
    sheets = [table.sheet(source.events(table.codebook)) for table in tables]
    updates = [case_updates_sheet(source)] if updated_people(source.dataset.store) else []
    return sum(write_workbook(file, [*sheets, *updates, codebook_sheet(source)])[: len(sheets)])


def _write_sqlite(file: IO[bytes], source: ExportSource) -> int:
    events = {table: list(source.events(table.codebook)) for table in tidy_tables(source)}
    sheets = [table.sheet(covered) for table, covered in events.items()]
    beside = [sources_sheet(chain(*events.values())), codebook_sheet(source)]
    beside += [case_updates_sheet(source)] if updated_people(source.dataset.store) else []
    return sum(write_sqlite(file, sheets + beside)[: len(sheets)])


def _write_sources(file: IO[bytes], source: ExportSource) -> int:
    codebooks = source.dataset.all_codebooks.values()
    sheet = sources_sheet(chain.from_iterable(map(source.events, codebooks)))
    with as_text(file) as text:
        return write_csv(text, sheet.header, sheet.rows)


def _write_case_updates(file: IO[bytes], source: ExportSource) -> int:
    sheet = case_updates_sheet(source)
    with as_text(file) as text:
        return write_csv(text, sheet.header, sheet.rows)


def _write_countlove_csv(file: IO[bytes], source: ExportSource) -> int:
    protests = source.dataset.all_codebooks[countlove.CODEBOOK]
    categories = source.tags(protests)["category"]
    events = source.linked_events(protests)
    with as_text(file) as text:
        return countlove.write_countlove_csv(text, events, categories)


def _write_countlove_json(file: IO[bytes], source: ExportSource) -> int:
    protests = source.dataset.all_codebooks[countlove.CODEBOOK]
    articles, events = source.linked_articles(protests), source.linked_events(protests)
    return countlove.write_countlove_json(file, protests, source.tags(protests), articles, events)


def _write_hrdsattack(file: IO[bytes], source: ExportSource) -> int:
    attacks = source.dataset.all_codebooks[hrdsattack.CODEBOOK]
    return hrdsattack.write_hrdsattack(file, source.entries(attacks.name), attacks)


def _write_sdg(file: IO[bytes], source: ExportSource) -> int:
    with as_text(file) as text:
        return write_csv(text, sdg.HEADER, sdg_table(source.dataset, source.selection).rows())


def _write_geojson(file: IO[bytes], source: ExportSource) -> int:
    events = (
        (table, each) for table in tidy_tables(source) for each in source.events(table.codebook)
    )
    return write_geojson(file, events)


def _count_articles(codebook: str | None, dataset: Dataset, selection: Selection) -> int:
    return exports.count_coded_articles(dataset.store, codebook, selection)


def _count_events(name: str, dataset: Dataset, selection: Selection) -> int:
    return exports.count_events(dataset.store, name, selection)


def _count_sources(name: str, dataset: Dataset, selection: Selection) -> int:
    return exports.count_sources(dataset.store, name, selection)


def _count_case_updates(name: str, dataset: Dataset, selection: Selection) -> int:
    if dataset.all_codebooks[name].people_field is None:
        return 0
    chosen = set(exports.event_numbers(dataset.store, name, selection).values())
    return sum(
        len(own) for (attack, _), own in updates_by_attack(dataset).items() if attack in chosen
    )


def _count_tidy(name: str, dataset: Dataset, selection: Selection) -> int:
    people = dataset.all_codebooks[name].people_field
    return exports.count_events(dataset.store, name, selection, people.name if people else None)


def _count_all(
    count: Callable[[str, Dataset, Selection], int], dataset: Dataset, selection: Selection
) -> int:
    return sum(count(name, dataset, selection) for name in dataset.all_codebooks)


def _remark_on_sdg(dataset: Dataset, selection: Selection) -> str:
    table = sdg_table(dataset, selection)
    victims = sum(each.victims for each in table.counts.values())
    verified = sum(each.verified for each in table.counts.values())
    return (
        f"Verified: {verified:,} of {counted(victims, 'victim')}. "
        f"Left out: {table.without_role} with no role as a defender, journalist or unionist."
    )


def _tidy(codebook: str, description: str) -> Format:
    write, count = partial(_write_tidy, codebook), partial(_count_tidy, codebook)
    return Format(f"{codebook}-csv", description, ".csv", "row", write, count)


FORMATS = {
    each.name: each
    for each in (
        _tidy("protests", "A table of protests: a row an event"),
        _tidy("attacks", "A table of attacks: a row a victim"),
        Format(
            *("sources-csv", "Every source of every event", ".csv", "row"),
            write=_write_sources,
            count=partial(_count_all, _count_sources),
        ),
        Format(
            *("case-updates-csv", "What later became of victims: a row an update", ".csv", "row"),
            write=_write_case_updates,
            count=partial(_count_all, _count_case_updates),
        ),
        Format(
            *("xlsx", "A workbook with both tables and the codebook", ".xlsx", "row"),
            write=_write_xlsx,
            count=partial(_count_all, _count_tidy),
            is_text=False,
        ),
        Format(
            *("sqlite", "The tables as a database, for Datasette", ".sqlite", "row"),
            write=_write_sqlite,
            count=partial(_count_all, _count_tidy),
            is_text=False,
        ),
        Format(
            *("jsonl", "The team's full copy: every reviewed article", ".jsonl", "article"),
            write=_write_jsonl,
            count=partial(_count_articles, None),
            full_copy=True,
        ),
        Format(
            *("countlove-csv", "Count Love's table: held protests only", ".csv", "protest"),
            write=_write_countlove_csv,
            count=partial(_count_events, countlove.CODEBOOK),
            only=Selection(status="held"),
            left_out="planned or cancelled",
        ),
        Format(
            *("countlove-json", "Count Love's linked events and articles", ".json", "protest"),
            write=_write_countlove_json,
            count=partial(_count_events, countlove.CODEBOOK),
        ),
        Format(
            *("hrdsattack", "HRDsAttack's articles and labels: a full copy", ".json", "article"),
            write=_write_hrdsattack,
            count=partial(_count_articles, hrdsattack.CODEBOOK),
            full_copy=True,
        ),
        Format(
            *("sdg", "Counts of victims for SDG indicator 16.10.1", ".csv", "row"),
            write=_write_sdg,
            count=lambda dataset, selection: len(sdg_table(dataset, selection).counts),
            remark=_remark_on_sdg,
            can_name=False,
        ),
        Format(
            *("geojson", "Events as points, for a map", ".geojson", "point"),
            write=_write_geojson,
            count=partial(_count_all, _count_events),
            only=Selection(located=True),
            left_out="with no town that the gazetteer knows",
        ),
    )
}
