"""`search` and `stats`."""

import shutil

import click
import msgspec

from nightdesk.core.dataset.statistics import PAGES, statistics_page
from nightdesk.core.text import counted
from nightdesk.tui.commands.invocation import Invocation


@click.command("search")
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", default=50, type=click.IntRange(1), help="Of events, and of articles.")
@click.option("--json", "as_json", is_flag=True, help="An object with `events` and `articles`.")
@click.pass_obj
def search_command(
    invocation: Invocation, words: tuple[str, ...], limit: int, as_json: bool
) -> None:
    """Find events by their values, and articles by their text.

    \b
    nightdesk search teachers columbus june 2020
    nightdesk search since 2020-06-01 in:ohio tag:gun control by:ana
    nightdesk search violation:killing victim:rao
    """
    from nightdesk.core.dataset.events import get_event
    from nightdesk.core.dataset.search import Search
    from nightdesk.tui.panes.events import event_text

    dataset = invocation.open()
    found = Search(dataset, invocation.coder).find(" ".join(words), most_articles=limit)
    events = [get_event(dataset, number) for number in found.events[:limit]]
    if as_json:
        records = [
            {"number": event.number, "event_id": event.id, "codebook": event.codebook}
            | (book.to_record(event.values) if book else {})
            for event in events
            for book in [dataset.all_codebooks.get(event.codebook)]
        ]
        click.echo(msgspec.json.encode({"events": records, "articles": found.articles}).decode())
    else:
        for event in events:
            click.echo(f"event {event.number}  {event_text(dataset, event)}")
        for hit in found.articles:
            click.echo(f"#{hit.id}  {hit.day}  {hit.title}")
    articles = ("over " if found.more_articles else "") + counted(len(found.articles), "article")
    summary = f"{found.query}: {counted(len(found.events), 'event')}, {articles}."
    is_cut = found.more_articles or len(found.events) > limit
    click.echo(summary + (" Raise --limit to see more." if is_cut else ""), err=True)


@click.command("stats")
@click.argument("pages", nargs=-1, type=click.Choice(PAGES, case_sensitive=False))
@click.option("--all", "all_time", is_flag=True, help="Measure the work over every article.")
@click.option("--json", "as_json", is_flag=True, help="The tables of each page, unrounded.")
@click.pass_obj
def stats_command(
    invocation: Invocation, pages: tuple[str, ...], all_time: bool, as_json: bool
) -> None:
    """Chart the events, and measure the work. With no page named, show them all."""
    from nightdesk.tui.lines import drawable
    from nightdesk.tui.panes.charts import table_lines

    dataset = invocation.open()
    tables = {page: statistics_page(dataset, page, all_time=all_time) for page in pages or PAGES}
    if as_json:
        click.echo(msgspec.json.encode(tables).decode())
        return
    width = shutil.get_terminal_size((100, 24)).columns
    for table in (each for page in tables.values() for each in page):
        for segments in table_lines(table, width):
            click.echo(drawable("".join(each.text for each in segments)).rstrip())
