"""What every command is given."""

from dataclasses import dataclass
from pathlib import Path

import click

from nightdesk.core.dataset import Dataset
from nightdesk.core.store.migrations import Upgrade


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
        return dataset


def announce(upgrade: Upgrade) -> None:
    click.echo("\n".join([upgrade.summary, *upgrade.changed_counts]), err=True)
