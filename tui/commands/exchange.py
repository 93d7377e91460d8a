"""`import` and `export`."""

import gc
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nightdesk.core.errors import BusyError, NightdeskError, StorageError
from nightdesk.core.text import clean_line
from nightdesk.tui.commands.invocation import TAKES_A_QUERY, Invocation, typed_query
from nightdesk.tui.commands.progress import progress_bars

if TYPE_CHECKING:
    from nightdesk.core.formats.date_column import DateOrder

_REFUSALS_SHOWN = 50
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""At Python's own 700, a quarter of a history's import goes on walking the rows that it holds."""


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--reviewed", is_flag=True, help="A person has checked the labels in these records.")
@click.option(
    "--date-order",
    type=click.Choice(["day-first", "month-first"]),
    help="How to read 03/04/2026, where its column does not show it.",
)
@click.option(
    "--encoding",
    metavar="NAME",
    help="The encoding of a table or text file, such as cp1252 or mac-roman. Default: a guess.",
)
@click.option(
    "--cameo",
    metavar="CODES",
    help="Which events of a GDELT export to take. Default: 14,17,18,19,20.",
)
@click.pass_obj
def import_command(
    invocation: Invocation,
    files: tuple[Path, ...],
    reviewed: bool,
    date_order: "DateOrder | None",
    encoding: str | None,
    cameo: str | None,
) -> None:
    """Add articles or earlier coding. Safe to repeat.

    Reads JSON Lines, JSON, CSV, TSV, xlsx, saved pages, plain text, downloads from Nexis, Factiva
    and ProQuest, lists of URLs, event sheets, GDELT exports, Count Love's crawler database, CSV and
    JSON, and HRDsAttack's JSON, gzipped or not.
    """
    from nightdesk.core.pipeline.intake import import_file
    from nightdesk.core.pipeline.intake.url_lists import cameo_codes

    if missing := [path for path in files if not path.exists()]:
        raise NightdeskError(f"There is no file {missing[0]}. Check its path.")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    codes = cameo_codes(cameo)
    take = partial(
        import_file,
        invocation.open(create=True),
        date_order=date_order,
        encoding=encoding,
        codes=codes,
    )
    failed = False
    for path in files:
        try:
            with progress_bars() as progress:
                imported = take(path, invocation.coder, reviewed, progress=progress)
        except (BusyError, StorageError):
            raise
        except (NightdeskError, OSError) as error:
            _say(f"Error: {error}")
            failed = True
            continue
        for refusal in imported.refusals[:_REFUSALS_SHOWN]:
            _say(f"{path}, {refusal}")
        if imported.refused > _REFUSALS_SHOWN:
            _say(f"{path}: {imported.refused - _REFUSALS_SHOWN:,} more were refused.")
        for difference in imported.differences[:_REFUSALS_SHOWN]:
            _say(f"{path}, {difference}")
        if imported.broke_off:
            _say(f"Error: {imported.broke_off}")
        click.echo(clean_line(f"{path} ({imported.format}): {imported}"))
        failed |= imported.failed
    if failed:
        sys.exit(1)


@click.command("export", context_settings=TAKES_A_QUERY)
@click.argument("out", required=False, type=click.Path(dir_okay=False, allow_dash=True))
@click.argument("query", nargs=-1)
@click.option(
    "--format",
    "format_name",
    required=True,
    metavar="FORMAT",
    help="protests-csv, attacks-csv, sources-csv, case-updates-csv, xlsx, sqlite, jsonl, "
    "countlove-csv, countlove-json, hrdsattack, sdg or geojson.",
)
@click.option("--with-names", is_flag=True, help="Include victims' names, and what leads to them.")
@click.option("--exact", is_flag=True, help="Without names, give an attack's day and town too.")
@click.option(
    "--since", "--from", multiple=True, metavar="DATE", help="From 2026, 2026-03 or 2026-03-14 on."
)
@click.option(
    "--until", "--to", multiple=True, metavar="DATE", help="Up to and including this date."
)
@click.option(
    "--place", multiple=True, help="A country, a region or a town: Mexico, Ohio, 'Columbus, OH'."
)
@click.option("--tag", multiple=True, help="A tag, or a choice such as killing.")
@click.option("--coder", multiple=True, help="Only what this coder reviewed.")
@click.option("--count", is_flag=True, help="Print how many rows it would have, and write nothing.")
@click.pass_obj
def export_command(
    invocation: Invocation,
    /,
    out: str | None,
    query: tuple[str, ...],
    format_name: str,
    with_names: bool,
    exact: bool,
    count: bool,
    **wanted: tuple[str, ...],
) -> None:
    """Write what has been reviewed to OUT, or with - to standard output.

    Victims' names are left out, except from the two full copies, jsonl and hrdsattack.
    Without them, attacks keep only month and region. QUERY chooses the events, as in
    search: `in:ohio 2018 size>1000`. The filters below are other ways to write one.
    """
    from nightdesk.core.pipeline.export import ExportFilter, count_rows, export, format_named

    dataset = invocation.open()
    filter = ExportFilter(**wanted, query=typed_query(query))
    if count:
        click.echo(count_rows(dataset, format_name, filter))
        return
    if out is None:
        raise NightdeskError("Give a file to write, or - for standard output.")
    if out == "-" and sys.stdout.isatty() and not format_named(dataset, format_name).is_text:
        raise NightdeskError("That format cannot be shown in a terminal. Give a file name.")
    target = sys.stdout.buffer if out == "-" else out
    exported = export(
        dataset,
        format_name,
        target,
        filter,
        with_names,
        exact,
        coder=invocation.coder,
    )
    sys.stdout.flush()
    _say(str(exported))


def _say(message: str) -> None:
    click.echo(clean_line(message), err=True)
