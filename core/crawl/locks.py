"""Keeps a job from running twice at once."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nightdesk.core.errors import NightdeskError


@contextmanager
def running_alone(database: Path, job: str) -> Iterator[None]:
    """The system frees the lock when its process ends, so a kill leaves nothing to clean up."""
    database = database.resolve()
    with database.with_name(f"{database.name}-{job}.lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NightdeskError(
                f"`nightdesk {job}` is already running on {database}. Wait for it to finish."
            ) from None
        yield
