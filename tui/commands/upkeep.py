"""Looking after the database: `backup`, `restore` and `check`."""

from pathlib import Path

import click

from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.checking import check
from nightdesk.core.store.backups import back_up, backup_folder, backups_of
from nightdesk.core.store.checks import is_shared
from nightdesk.core.store.restoring import restore
from nightdesk.core.text import counted
from nightdesk.tui.commands.invocation import Invocation, announce


@click.command("backup")
@click.pass_obj
def backup_command(invocation: Invocation) -> None:
    """Copy the database into backups/, verify the copy, and drop the oldest."""
    dataset = invocation.open()
    click.echo(back_up(dataset.store, dataset.settings.backups_kept))


@click.command("restore")
@click.argument(
    "backup", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.pass_obj
def restore_command(invocation: Invocation, backup: Path | None) -> None:
    """Go back to BACKUP, or to the latest. What it replaces is kept."""
    database = invocation.db
    if backup is None:
        if not (backups := backups_of(database)):
            raise NightdeskError(
                f"{backup_folder(database)} has no backup. Give the file to restore."
            )
        backup = backups[-1]
    replaced = restore(database, backup)
    click.echo(f"Restored {database} from {backup}.")
    if replaced:
        click.echo(f"What it replaced is kept as {replaced}.")


@click.command("check")
@click.pass_obj
def check_command(invocation: Invocation) -> None:
    """Look for damage, broken links and wrong permissions, and say where the models run."""
    from nightdesk.core.suggest.reading.device import device_report

    faults = check(invocation.db, announce)
    click.echo(device_report(), err=True)
    if faults:
        click.echo("\n".join(faults))
        raise NightdeskError(f"Found {counted(len(faults), 'fault')}.")
    click.echo(f"{invocation.db} is sound.")
    if not is_shared(invocation.db.parent):
        click.echo("Its folder is not set up for a second login: that needs mode 2770.", err=True)
