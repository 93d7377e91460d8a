"""`prepare` and `queue`."""

import json

import click

from nightdesk.core.errors import NightdeskError
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.copies import reviewed_neighbour, waiting_rows
from nightdesk.tui.commands.invocation import Invocation
from nightdesk.tui.commands.progress import progress_bars


@click.command("prepare")
@click.option("--no-models", is_flag=True, help="Leave the forms blank.")
@click.pass_obj
def prepare_command(invocation: Invocation, no_models: bool) -> None:
    """Find copies, order the queue and pre-fill the forms.

    Resumes where it stopped, and is safe to run while coders work.
    """
    dataset = invocation.open()
    from nightdesk.core.pipeline.prepare import prepare

    if not no_models:
        from nightdesk.core.suggest.reading.device import device_report

        click.echo(device_report(), err=True)
    with progress_bars() as progress:
        prepared = prepare(dataset, not no_models, progress)
    click.echo(prepared)
    if prepared.models_problem:
        raise NightdeskError(f"The queue is ready, but not pre-filled. {prepared.models_problem}")


@click.command("queue")
@click.option("--json", "as_json", is_flag=True, help="An array of {id, url, title, similar_to}.")
@click.pass_obj
def queue_command(invocation: Invocation, as_json: bool) -> None:
    """List the waiting articles in review order."""
    store = invocation.open().store
    with store.read():
        waiting = [(row, reviewed_neighbour(store, row["id"])) for row in waiting_rows(store)]
    if as_json:
        listed = [
            {
                "id": row["id"],
                "url": row["url"],
                "title": row["title"],
                "similar_to": like and get_article(store, like.other_id).url,
            }
            for row, like in waiting
        ]
        click.echo(json.dumps(listed, indent=2, ensure_ascii=False))
        return
    if not waiting:
        click.echo("No article is waiting.", err=True)
    story = None
    for row, like in waiting:
        # An article is indented under the first of its story.
        indent = "  " if row["story"] == story else ""
        story = row["story"]
        source = f"  ({like.jaccard:.0%} like #{like.other_id})" if like else ""
        click.echo(f"{'#' + str(row['id']):>7}  {indent}{row['title'] or row['url'] or ''}{source}")
