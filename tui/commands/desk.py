"""Opening the desk, on the team's database or on the sample night."""

import gc
import sys
from contextlib import closing, suppress
from pathlib import Path
from threading import Thread

import click

from nightdesk.core.errors import NightdeskError
from nightdesk.core.places import gazetteer
from nightdesk.tui.commands.invocation import Invocation


def open_desk(invocation: Invocation, greeting: str | None = None) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise NightdeskError(
            "The desk needs a terminal. Over SSH, use `ssh -t`; or give a command."
        )
    gc.disable()  # what the imports make is there to stay, and looking through it takes 40 ms
    from nightdesk.core.desk.sitting import Sitting
    from nightdesk.tui.app import DeskApp
    from nightdesk.tui.hangup import end_on_hangup
    from nightdesk.tui.keymap import load_keymap, own_keys_path
    from nightdesk.tui.themes import themes_path

    gc.freeze()
    gc.enable()
    dataset = invocation.open(create=True)
    keymap = load_keymap(dataset.all_codebooks.values(), own_keys_path())
    with closing(Sitting(dataset, invocation.coder)) as sitting:
        app = DeskApp(sitting, keymap, themes_path())
        if greeting := dataset.upgrade.summary if dataset.upgrade else greeting:
            app.desk.say(greeting)

        def leave() -> None:
            sitting.close()
            app.exit()

        end_on_hangup(lambda: app.call_from_thread(leave))
        Thread(target=_index_places, daemon=True).start()
        gc.freeze()  # else a full collection walks every imported module in the middle of a key
        app.run()
    if app.crash:
        click.echo(
            "The desk met a fault of its own. Your decisions and your draft are saved.", err=True
        )
        raise app.crash
    if app.return_code:
        sys.exit(app.return_code)


def _index_places() -> None:
    """It takes seconds at a login's first desk. If it fails, typing a place says why."""
    with suppress(NightdeskError):
        gazetteer.ensure()


@click.command("demo")
@click.pass_obj
def demo_command(invocation: Invocation) -> None:
    """Open the desk on a fictional sample night, in demo.db."""
    from nightdesk.core.pipeline.demo import load_sample_night, prefilling_behind

    demo = Invocation(Path("demo.db").resolve(), invocation.coder)
    load_sample_night(demo.open(create=True), demo.coder)
    with prefilling_behind(demo.db):
        open_desk(
            demo,
            "The models are loading, after a download the first time. Forms will fill in.",
        )
