"""Everything that can be wrong with a team's database, its files and its settings."""

from collections.abc import Callable
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.erasing import finish_erasing
from nightdesk.core.settings import Settings
from nightdesk.core.store.backups import corruption
from nightdesk.core.store.checks import broken_links, dangling_references, permission_faults
from nightdesk.core.store.migrations import Upgrade


def check(database: Path, upgraded: Callable[[Upgrade], None] | None = None) -> list[str]:
    """The faults found; none if all is well. Safe while coders work.

    It finishes an erasure that was cut short.

    `upgraded` is told if opening the database has migrated it.
    """
    faults = permission_faults(database) if database.exists() else []
    try:
        with Dataset.open(database) as dataset:
            if upgraded and dataset.upgrade:
                upgraded(dataset.upgrade)
            store = dataset.store
            with store.read():
                damage = corruption(store) or dangling_references(store) + broken_links(store)
            if not damage:
                finish_erasing(dataset)
            faults += _large_model_faults(dataset.settings)
    except NightdeskError as error:
        return [*faults, str(error)]
    return faults + [
        f"Damage: {each}. `nightdesk restore` goes back to a backup" for each in damage
    ]


def _large_model_faults(settings: Settings) -> list[str]:
    if settings.model != "chat":
        return []
    from nightdesk.core.suggest.chat.server import ChatServer

    try:
        problem = ChatServer(settings).problem()
    except NightdeskError as error:
        return [str(error)]
    return [f"{settings.chat_model} cannot be asked: {problem}"] if problem else []
