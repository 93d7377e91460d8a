"""`search`, `count` and `stats`."""

import shutil
import sys
from collections.abc import Iterable
from itertools import takewhile

import click
import msgspec

from nightdesk.core.dataset.statistics import Table
from nightdesk.core.text import clean_line, counted
from nightdesk.tui.commands.invocation import TAKES_A_QUERY, Invocation, typed_query


@click.command("search", context_settings=TAKES_A_QUERY)
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--limit", default=50, type=click.IntRange(1), help="Of events, of people, of articles."
)
@click.option(
    "--json", "as_json", is_flag=True, help="An object with `events`, `people` and `articles`."
)
@click.pass_obj
def search_command(
    invocation: Invocation, words: tuple[str, ...], limit: int, as_json: bool
) -> None:
    """Find events by their values, people by their names, and articles by their text.

    \b
    nightdesk search teachers columbus june 2020
    nightdesk search since 2020-06-01 in:ohio tag:gun control by:ana
    nightdesk search violation:killing victim:rao
    nightdesk search 2020 top:10
    nightdesk search near:columbus oh within:50km 'size>1000' -tag:guns
    """
    from nightdesk.core.dataset.events import get_event
    from nightdesk.core.dataset.search import Search
    from nightdesk.tui.widgets.events import event_line

    dataset = invocation.open()
    found = Search(dataset, invocation.coder).find(typed_query(words), most_articles=limit)
    events = [get_event(dataset, number) for number in found.events[:limit]]
    if as_json:
        records = [
            {"number": event.number, "event_id": event.id, "codebook": event.codebook}
            | (book.to_record(event.values) if book else {})
            for event in events
            for book in [dataset.all_codebooks.get(event.codebook)]
        ]
        lists = {"events": records, "people": found.people[:limit], "articles": found.articles}
        click.echo(msgspec.json.encode(lists).decode())
    else:
        for event in events:
            click.echo(f"event {event.number}  {event_line(dataset, event).plain}")
        for person in found.people[:limit]:
            click.echo(f"person {person.code}  {person.name}")
        for hit in found.articles:
            click.echo(f"#{hit.id}  {hit.day}  {hit.title}")
    articles = ("over " if found.more_articles else "") + counted(len(found.articles), "article")
    summary = f"{found.reading}: {counted(len(found.events), 'event')}, {articles}."
    summary = " ".join([summary, *found.slips])
    is_cut = found.more_articles or len(found.events) > limit
    click.echo(summary + (" Raise --limit to see more." if is_cut else ""), err=True)


@click.command("count", context_settings=TAKES_A_QUERY)
@click.argument("query", nargs=-1)
@click.option(
    "--by",
    multiple=True,
    metavar="NAME[,NAME]",
    help="What to group by: day, week, month, year, or a name such as region, tag or sex.",
)
@click.option("--json", "as_json", is_flag=True, help="An array of rows.")
@click.option("--csv", "as_csv", is_flag=True, help="A table for a spreadsheet.")
@click.option(
    "--out",
    multiple=True,
    type=click.Path(dir_okay=False),
    help="Write a table (.csv or .json) or a chart (.svg), and print nothing.",
)
@click.option(
    "--chart",
    default="events",
    metavar="FIGURE",
    help="What the bars show: events, attendees, unsized or victims.",
)
@click.option("--exact", is_flag=True, help="Count attacks by day, week or town too.")
@click.pass_obj
def count_command(
    invocation: Invocation,
    query: tuple[str, ...],
    by: tuple[str, ...],
    as_json: bool,
    as_csv: bool,
    out: tuple[str, ...],
    chart: str,
    exact: bool,
) -> None:
    """Group the events that a search finds, with their attendance or their victims.

    A count holds no names, and goes into the export log.

    \b
    nightdesk count tag:gun control in:ohio 2018 --by month
    nightdesk count 'size>1000' --by region,year --json
    nightdesk count is:attack --by year --chart victims --out victims.svg
    """
    from nightdesk.core.pipeline.counting import count, write_count
    from nightdesk.core.pipeline.export.counts import logged
    from nightdesk.core.pipeline.export.destinations import sending

    if as_json + as_csv + bool(out) > 1:
        raise click.UsageError("Give only one of --json, --csv and --out.")
    dataset, coder = invocation.open(), invocation.coder
    result = count(dataset, typed_query(query), ",".join(by), exact=exact)
    said = [result.caption, *result.notes]
    if as_json or as_csv:
        write_count(dataset, result, sys.stdout.buffer, "json" if as_json else "csv", coder=coder)
        sys.stdout.flush()
    elif out:
        for path in out:
            write_count(dataset, result, path, figure=chart, coder=coder)
            said.append(f"Wrote {path}.")
    else:
        text, said = _drawn([result.table(chart)]), []
        what = logged(result, "text")
        with sending(dataset, sys.stdout.buffer, what, coder=coder, has_names=False):
            click.echo(text)
    for each in filter(None, said):
        click.echo(clean_line(each), err=True)


@click.command("stats", context_settings=TAKES_A_QUERY)
@click.argument("words", nargs=-1, metavar="[PAGE]... [QUERY]")
@click.option("--all", "all_time", is_flag=True, help="Measure the work over every article.")
@click.option("--json", "as_json", is_flag=True, help="The tables of each page, unrounded.")
@click.pass_obj
def stats_command(
    invocation: Invocation, words: tuple[str, ...], all_time: bool, as_json: bool
) -> None:
    """Chart the events, and measure the work. With no page named, show them all.

    The pages are events, causes, pace, pre-fills, sway, agreement and digests. A query narrows
    the first two: nightdesk stats causes in:ohio 2018
    """
    from nightdesk.core.dataset.statistics import ABOUT_EVENTS, PAGES, statistics_page

    named = list(takewhile(PAGES.__contains__, map(str.lower, words)))
    query = typed_query(words[len(named) :])
    if query and (others := [page for page in named if page not in ABOUT_EVENTS]):
        raise click.UsageError(f"{others[0]} is about the work, and takes no query.")
    dataset, pages = invocation.open(), named or (ABOUT_EVENTS if query else PAGES)
    tables = {page: statistics_page(dataset, page, query, all_time=all_time) for page in pages}
    if as_json:
        click.echo(msgspec.json.encode(tables).decode())
    else:
        click.echo(_drawn(each for page in tables.values() for each in page))


def _drawn(tables: Iterable[Table]) -> str:
    from nightdesk.tui.widgets.charts import table_lines

    width = shutil.get_terminal_size((100, 24)).columns
    return "\n".join(each.plain.rstrip() for table in tables for each in table_lines(table, width))
