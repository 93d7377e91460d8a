"""The `nightdesk` command."""

import getpass
import os
import sqlite3
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from nightdesk.core.errors import NightdeskError
from nightdesk.tui.commands.invocation import Invocation

COMMAND_MODULES = {
    "backup": "upkeep",
    "check": "upkeep",
    "count": "dataset",
    "crawl": "crawling",
    "demo": "desk",
    "erase": "erasing",
    "evaluate": "models",
    "export": "exchange",
    "exports": "releasing",
    "import": "exchange",
    "nightly": "crawling",
    "prepare": "ordering",
    "queue": "ordering",
    "release": "releasing",
    "restore": "upkeep",
    "search": "dataset",
    "sources": "crawling",
    "stats": "dataset",
    "suggest": "models",
    "train": "models",
}


class Commands(click.Group):
    """Imports only the command that runs, and turns a failure into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMAND_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMAND_MODULES:
            return None
        module = import_module(f"nightdesk.tui.commands.{COMMAND_MODULES[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `nightdesk export … - | head` expects
        except (NightdeskError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except sqlite3.DatabaseError as error:  # met in the middle of a long read
            raise click.ClickException(f"{error}. Run `nightdesk check`.") from error


@click.group(cls=Commands, invoke_without_command=True)
@click.option(
    "--db",
    envvar="NIGHTDESK_DB",
    default="data.db",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The team's database. Default: $NIGHTDESK_DB, then ./data.db.",
)
@click.option(
    "--coder",
    envvar="NIGHTDESK_CODER",
    default=getpass.getuser,
    help="Who is working. Default: $NIGHTDESK_CODER, then the login name.",
)
@click.version_option(package_name="nightdesk")
@click.pass_context
def main(ctx: click.Context, db: Path, coder: str) -> None:
    """Turn news into event data. With no command, open the desk."""
    os.umask(0o007)  # the partner's login shares every file; nobody else may read them
    ctx.obj = Invocation(db.resolve(), coder)
    if ctx.invoked_subcommand is None:
        from nightdesk.tui.commands.desk import open_desk

        open_desk(ctx.obj)
