"""What every command is given."""

from dataclasses import dataclass
from pathlib import Path

import click

from nightdesk.core.dataset import Dataset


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
        if upgrade := dataset.upgrade:
            click.echo("\n".join([upgrade.summary, *upgrade.changed_counts]), err=True)
        return dataset
