"""What every command is given."""

from dataclasses import dataclass
from pathlib import Path

import click

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.store.erasures import erasures_of
from nightdesk.core.store.migrations import Upgrade

TAKES_A_QUERY = {"ignore_unknown_options": True}
"""A command's settings, so that `-tag:guns` reaches its query and is not taken for an option."""


@dataclass(frozen=True)
class Invocation:
    db: Path
    coder: str

    def open(self, *, create: bool = False) -> Dataset:
        """Open the dataset until the command ends, saying where a new one was put."""
        is_new = not self.db.exists()
        dataset = Dataset.open(self.db, create=create)
        click.get_current_context().call_on_close(dataset.close)
        if is_new:
            click.echo(f"Created {self.db}", err=True)
        if dataset.upgrade:
            announce(dataset.upgrade)
        if not all(each.is_finished for each in erasures_of(self.db)):
            _finish_erasing(dataset)
        return dataset


def _finish_erasing(dataset: Dataset) -> None:
    """Whatever stops it does not stop the command: the next one tries again."""
    from nightdesk.core.pipeline.erasing import finish_erasing

    click.echo("An erasure is unfinished. Finishing it…", err=True)
    try:
        for erased in finish_erasing(dataset):
            click.echo("\n".join(erased.lines()), err=True)
    except NightdeskError as error:
        click.echo(error, err=True)


def announce(upgrade: Upgrade) -> None:
    click.echo("\n".join([upgrade.summary, *upgrade.changed_counts]), err=True)


def typed_query(words: tuple[str, ...]) -> str:
    if mistyped := [word for word in words if word.startswith("--")]:
        raise click.NoSuchOption(mistyped[0])
    return " ".join(words)
