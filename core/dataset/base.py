"""What a `Dataset` holds, without the means to open one.

Opening may migrate the database, and a migration uses some of the dataset's own rules. Those rules
take a `BaseDataset`, so that they need not import what imports them. Every `Dataset` is one.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from nightdesk.core.codebook import Codebook
from nightdesk.core.errors import NightdeskError
from nightdesk.core.settings import Settings
from nightdesk.core.store import Store
from nightdesk.core.store.drafts import DraftFolder


@dataclass
class BaseDataset:
    store: Store
    drafts: DraftFolder
    settings: Settings
    codebooks: dict[str, Codebook]
    """The ones that the team codes with now."""
    all_codebooks: dict[str, Codebook]
    """Also those that are turned off, whose stored work still counts."""

    @property
    def folder(self) -> Path:
        return self.store.path.parent

    def codebook(self, name: str) -> Codebook:
        """The one that stored work was coded under, whether or not it is turned on."""
        if name not in self.all_codebooks:
            raise NightdeskError(f"Put codebooks/{name}.toml back beside the database.")
        return self.all_codebooks[name]

    def under(self, codebooks: dict[str, Codebook]) -> Self:
        """The same database, to be coded under these codebooks whatever the settings say."""
        return replace(self, codebooks=codebooks)


def active_codebooks(settings: Settings, codebooks: dict[str, Codebook]) -> dict[str, Codebook]:
    """Those that the settings turn on, in their order."""
    if unknown := set(settings.codebooks) - set(codebooks):
        raise NightdeskError(
            f"nightdesk.toml names the codebook {min(unknown)!r}, which does not exist. "
            f"Choose from: {', '.join(codebooks)}."
        )
    return {name: codebooks[name] for name in settings.codebooks}
