"""Slow work for a screen, done on a thread with a connection of its own."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

Result = TypeVar("Result")


class Job:
    """One piece of work at a time."""

    def __init__(self, shell: "Shell") -> None:
        self._shell = shell
        self.doing = ""
        """In words, for the status line; empty while there is no work."""

    def start(
        self, doing: str, work: Callable[[Dataset], Result], then: Callable[[Result], None]
    ) -> None:
        if self.doing:
            raise NightdeskError(f"{self.doing} Wait for that to finish.")
        path, self.doing = self._shell.sitting.dataset.store.path, doing

        def run() -> Result:
            try:
                with Dataset.open(path) as dataset:
                    return work(dataset)
            except BaseException:
                self.doing = ""
                raise

        def finish(result: Result) -> None:
            self.doing = ""
            then(result)

        self._shell.in_background(run, finish)
