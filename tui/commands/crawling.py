"""`sources`, `crawl` and `nightly`."""

from collections import Counter
from datetime import date
from pathlib import Path

import click
import msgspec

from nightdesk.core.crawl.sources import (
    RECENT,
    WORST_FIRST,
    Outlet,
    add_sources,
    crawl_status,
    remove_sources,
    source_health,
)
from nightdesk.core.errors import NightdeskError
from nightdesk.core.store.crawling import MOST_TRIES, failed_links
from nightdesk.core.text import counted
from nightdesk.core.urls import web_address
from nightdesk.tui.commands.invocation import Invocation
from nightdesk.tui.commands.progress import progress_bars

NO_SOURCES = "There are no sources. Add one with `nightdesk sources add URL`."


@click.group("sources")
def sources_command() -> None:
    """The outlets to crawl, and their health."""


@sources_command.command("add")
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option("--location", metavar="TOWN", help='The outlet\'s town, such as "Columbus, OH".')
@click.pass_obj
def add_command(invocation: Invocation, urls: tuple[str, ...], location: str | None) -> None:
    """Add front pages, section pages, feeds or sitemaps."""
    outlets = [Outlet(web_address(url), location) for url in urls]
    new, known = add_sources(invocation.open(create=True), outlets)
    click.echo(f"{counted(new, 'new source')}, {known:,} known.")


@sources_command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.pass_obj
def import_command(invocation: Invocation, file: Path) -> None:
    """Add the sources in a table, an OPML file, a list, or Count Love's crawler database."""
    from nightdesk.core.pipeline.intake.source_lists import read_outlets

    outlets, refusals = read_outlets(file)
    new, known = add_sources(invocation.open(create=True), outlets)
    for refusal in refusals:
        click.echo(f"{file}, {refusal}", err=True)
    click.echo(f"{counted(new, 'new source')}, {known:,} known, {len(refusals):,} refused.")
    if refusals:
        raise NightdeskError("Some rows were refused. Correct them and import the file again.")


@sources_command.command("remove")
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.pass_obj
def remove_command(invocation: Invocation, urls: tuple[str, ...]) -> None:
    """Stop crawling sources. Their articles stay."""
    remove_sources(invocation.open(), urls)
    click.echo(f"Removed {counted(len(set(urls)), 'source')}.")


@sources_command.command("list")
@click.option("--json", "as_json", is_flag=True, help="An array of {url, town, state, detail}.")
@click.pass_obj
def list_command(invocation: Invocation, as_json: bool) -> None:
    """List the sources, with the failing, the walled and the quiet first."""
    dataset = invocation.open()
    healths = source_health(dataset)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(healths)))
        return
    for health in healths:
        town = f" ({health.town})" if health.town else ""
        click.echo(f"{health.state:<8} {health.url}{town}  {health.detail}")
    states = Counter(health.state for health in healths)
    totals = ", ".join(f"{states[state]:,} {state}" for state in WORST_FIRST if states[state])
    status = crawl_status(dataset)
    click.echo(f"{totals}. {status.line}" if status else NO_SOURCES, err=True)


@sources_command.command("pages")
@click.pass_obj
def pages_command(invocation: Invocation) -> None:
    """List the stories of the last two weeks whose whole text could not be fetched, and why."""
    links = failed_links(invocation.open().store, date.today() - RECENT)
    for link in links:
        click.echo(f"{link.tries} of {MOST_TRIES} tries  {link.url}  {link.problem}")
    if not links:
        click.echo("No page has failed.", err=True)


@click.command("crawl")
@click.pass_obj
def crawl_command(invocation: Invocation) -> None:
    """Fetch new articles from the sources, and the text of those that lack it."""
    dataset = invocation.open()
    from nightdesk.core.crawl.crawler import crawl

    with progress_bars() as progress:
        crawled = crawl(dataset, progress)
    click.echo(crawled.summary())
    if not crawled.sources:
        click.echo(NO_SOURCES, err=True)
    if crawled.problem:
        raise NightdeskError(crawled.problem)


@click.command("nightly")
@click.option("--no-models", is_flag=True, help="Leave the forms blank, and do not retrain.")
@click.pass_obj
def nightly_command(invocation: Invocation, no_models: bool) -> None:
    """Back up, crawl, prepare, and retrain when due.

    For cron or a systemd timer. It never runs twice at once, resumes after a kill, and exits
    with 1 if any step failed.
    """
    dataset = invocation.open()
    from nightdesk.core.pipeline.nightly import nightly

    failed = []
    with progress_bars() as progress:
        for step, outcome in nightly(dataset, not no_models, progress):
            problem = outcome.problem and f"FAILED: {outcome.problem}"
            click.echo(f"{step:<8} {' '.join(filter(None, [outcome.summary, problem]))}")
            if problem:
                failed.append(step)
    if failed:
        raise NightdeskError(f"Failed: {', '.join(failed)}. Fix the cause above and run it again.")
