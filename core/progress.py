"""How a long job tells whoever is watching how far it has got."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is: 0 if that is unknown."""


def no_progress(task: str, done: int, total: int) -> None:
    """For callers with nobody watching."""
