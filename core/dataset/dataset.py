"""A team's database, with the settings and codebooks that lie beside it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from nightdesk.core.codebook import Codebook, load_codebooks
from nightdesk.core.errors import NightdeskError
from nightdesk.core.settings import Settings, load_settings
from nightdesk.core.store import Store, queue
from nightdesk.core.store.drafts import DraftFolder
from nightdesk.core.store.migrations import Upgrade, migrate
from nightdesk.core.store.opening import open_store


@dataclass
class Dataset:
    store: Store
    drafts: DraftFolder
    settings: Settings
    codebooks: dict[str, Codebook]
    """The ones that the team codes with now."""
    all_codebooks: dict[str, Codebook]
    """Also those that are turned off, whose stored work still counts."""
    upgrade: Upgrade | None = None
    """Set if opening it has migrated it from an earlier format."""

    @classmethod
    def open(cls, path: Path | str, *, create: bool = False) -> Self:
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

    def _recount(self, old_format: int) -> list[str]:
        from nightdesk.core.dataset.upgrade import recount

        return recount(self, old_format)

    def follow_codebooks(self) -> bool:
        """Take up the codebooks that the settings file lists now. True if they have changed."""
        active = active_codebooks(load_settings(self.folder), self.all_codebooks)
        if active.keys() == self.codebooks.keys():
            return False
        queue.wait_only_for(self.store, active)
        self.codebooks = active
        return True

    def under(self, codebooks: dict[str, Codebook]) -> Self:
        """The same database, to be coded under these codebooks whatever the settings say."""
        return replace(self, codebooks=codebooks)

    @property
    def folder(self) -> Path:
        return self.store.path.parent

    def codebook(self, name: str) -> Codebook:
        """The one that stored work was coded under, whether or not it is turned on."""
        if name not in self.all_codebooks:
            raise NightdeskError(f"Put codebooks/{name}.toml back beside the database.")
        return self.all_codebooks[name]

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def active_codebooks(settings: Settings, codebooks: dict[str, Codebook]) -> dict[str, Codebook]:
    if unknown := set(settings.codebooks) - set(codebooks):
        raise NightdeskError(
            f"nightdesk.toml names the codebook {min(unknown)!r}, which does not exist. "
            f"Choose from: {', '.join(codebooks)}."
        )
    return {name: codebooks[name] for name in settings.codebooks}
