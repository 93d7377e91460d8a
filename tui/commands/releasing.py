"""`release` and `exports`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec

from nightdesk.core.errors import NightdeskError
from nightdesk.core.store import published
from nightdesk.core.text import clean_line, counted
from nightdesk.tui.commands.invocation import Invocation


@click.command("release", context_settings={"ignore_unknown_options": True})
@click.argument("name", required=False)
@click.argument("query", nargs=-1)
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write. Default: exports/NAME, beside the database.",
)
@click.option("--exact", is_flag=True, help="Give an attack's day and town too.")
@click.option("--check", is_flag=True, help="List all that would embarrass it, and fix nothing.")
@click.option("--yes", is_flag=True, help="Do not ask, whatever the check finds.")
@click.option("--anyway", is_flag=True, help="Write an old one that names a later victim.")
@click.option("--list", "listing", is_flag=True, help="Show the releases that there are.")
@click.option("--event", metavar="ID", help="Say which event has this event_id in the releases.")
@click.pass_obj
def release_command(
    invocation: Invocation,
    name: str | None,
    query: tuple[str, ...],
    out: Path | None,
    exact: bool,
    check: bool,
    yes: bool,
    anyway: bool,
    listing: bool,
    event: str | None,
) -> None:
    """Fix the dataset under NAME, and write it as a folder to publish. It holds no names.

    The first time, it takes the events that QUERY finds, or all. Every later time, it writes that
    same release again, byte for byte.
    """
    from nightdesk.core.pipeline.export import release_check, releases

    if slips := [word for word in (name or "", *query) if word.startswith("--")]:
        raise click.NoSuchOption(slips[0])  # One dash is the query's own, for "not".
    dataset, typed = invocation.open(), " ".join(query)
    if listing:
        rows = [
            (each.name, each.made[:10], each.coder, counted(each.events, "event"), each.scope)
            for each in published.releases(dataset.store)
        ]
        _show(rows, "There is no release yet.")
    elif event:
        found = releases.released_event(dataset, event)
        click.echo(f"event {found.number} ({found.backing})")
    elif check:
        concerns = release_check.concerns(dataset, invocation.coder, typed)
        for each in concerns:
            click.echo("\n  ".join([f"{each.summary}. {each.flaw.cure}", *each.cases]))
        if not concerns:
            click.echo("The check found nothing.")
    elif name is None:
        raise NightdeskError("Give the release a name, such as 2026-03. --list shows those so far.")
    else:
        if not releases.find_release(dataset, name, typed, exact=exact):
            concerns = release_check.concerns(dataset, invocation.coder, typed)
            for each in concerns:
                click.echo(f"! {each}", err=True)
            if concerns and not yes and sys.stdin.isatty():
                click.confirm("A release cannot be changed. Fix it anyway?", abort=True, err=True)
        written = releases.release(
            dataset, name, out, typed, exact=exact, anyway=anyway, coder=invocation.coder
        )
        click.echo(clean_line(str(written)))
        click.echo(clean_line(f"Cite it as: {written.citation}"))


@click.command("exports")
@click.option("--with-names", is_flag=True, help="Only those that held victims' names.")
@click.option("--limit", type=click.IntRange(1, 10**9), help="Only the latest so many.")
@click.option("--json", "as_json", is_flag=True, help="An array of entries.")
@click.pass_obj
def exports_command(
    invocation: Invocation, with_names: bool, limit: int | None, as_json: bool
) -> None:
    """Show the export log, latest first: when (UTC), who, names or not, what, and where to."""
    log = published.export_log(invocation.open().store, only_with_names=with_names, limit=limit)
    if as_json:
        click.echo(msgspec.json.encode(log).decode())
    else:
        _show([each.cells() for each in log], "Nothing has been exported yet.")


def _show(rows: Sequence[Sequence[str]], if_empty: str) -> None:
    if not rows:
        click.echo(if_empty, err=True)
    widths = [min(40, max(map(len, column))) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, map(clean_line, row), widths)).rstrip())
