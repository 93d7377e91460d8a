"""Everything that can be wrong with a team's database, its files and its settings."""

from collections.abc import Callable
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.store.damage import broken_links, corruption, dangling_references
from nightdesk.core.store.migrations import Upgrade
from nightdesk.core.store.permissions import permission_faults


def check(database: Path, upgraded: Callable[[Upgrade], None] | None = None) -> list[str]:
    """The faults found; none if all is well. Safe while coders work.

    `upgraded` is told if opening the database has migrated it.
    """
    faults = permission_faults(database) if database.exists() else []
    try:
        with Dataset.open(database) as dataset, dataset.store.read():
            if upgraded and dataset.upgrade:
                upgraded(dataset.upgrade)
            store = dataset.store
            damage = corruption(store) or dangling_references(store) + broken_links(store)
    except NightdeskError as error:
        return [*faults, str(error)]
    return faults + [
        f"Damage: {each}. `nightdesk restore` goes back to a backup" for each in damage
    ]
