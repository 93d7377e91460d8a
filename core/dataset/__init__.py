"""The rules of the dataset: reviews, events, people, carry-over, merging and undo.

Each module's functions take the `Dataset` that is opened here.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.dataset.base import BaseDataset, active_codebooks
from nightdesk.core.settings import load_settings
from nightdesk.core.store import queue
from nightdesk.core.store.drafts import DraftFolder
from nightdesk.core.store.migrations import Upgrade, migrate
from nightdesk.core.store.opening import open_store


@dataclass
class Dataset(BaseDataset):
    """A team's open database, with the settings and codebooks that lie beside it."""

    upgrade: Upgrade | None = None
    """Set if opening it has migrated it from an earlier format."""

    @classmethod
    def open(cls, path: Path | str, *, create: bool = False) -> Self:
        """Open the database, and migrate it if it is from an earlier release."""
        path = Path(path)
        settings = load_settings(path.parent)
        codebooks = load_codebooks(path.parent)
        active = active_codebooks(settings, codebooks)
        store = open_store(path, create=create)
        dataset = cls(store, DraftFolder(path), settings, active, codebooks)
        try:
            upgrade = migrate(store, dataset._recount)
            queue.wait_only_for(store, active)
            return replace(dataset, upgrade=upgrade)
        except BaseException:
            store.close()
            raise

    def follow_codebooks(self) -> bool:
        """Take up the codebooks that the settings file lists now. True if they have changed."""
        active = active_codebooks(load_settings(self.folder), self.all_codebooks)
        if active.keys() == self.codebooks.keys():
            return False
        queue.wait_only_for(self.store, active)
        self.codebooks = active
        return True

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _recount(self, old_format: int) -> list[str]:
        from nightdesk.core.dataset.upgrade import recount  # only a migration waits for it to load

        return recount(self, old_format)
