"""What long jobs share: a way to report progress, and a lock so that none runs twice at once."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from nightdesk.core.errors import NightdeskError

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is: 0 if that is unknown."""


def no_progress(task: str, done: int, total: int) -> None:
    """For callers with nobody watching."""


@contextmanager
def locked(path: Path, *, if_held: str | None) -> Iterator[int]:
    """Hold a lock file. If another process has it, fail with `if_held`, or wait if that is None.

    The system frees the lock when its holders end, so a kill leaves nothing to clean up. A child
    that is handed the descriptor holds it too.
    """
    from filelock import lock_descriptor  # 30 ms, which opening the desk need not spend

    with path.open("a") as file:
        if not lock_descriptor(file.fileno(), blocking=if_held is None):
            raise NightdeskError(if_held)
        yield file.fileno()


def running_alone(database: Path, job: str) -> AbstractContextManager[int]:
    """Refuses while another process runs this job on this database."""
    database = database.resolve()
    return locked(
        database.with_name(f"{database.name}-{job}.lock"),
        if_held=f"`nightdesk {job}` is already running on {database}. Wait for it to finish.",
    )
