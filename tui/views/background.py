"""Slow work for a screen, done on a thread with a connection of its own."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.text import clean_line

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

Result = TypeVar("Result")


class Job:
    """One piece of work at a time."""

    def __init__(self, shell: "Shell") -> None:
        self._shell = shell
        self.doing = ""
        """In words, for the status line; empty while there is no work."""
        self.failure = ""
        """Why the last piece of work was not done."""
        self.was_warned_of = False
        """The coder has been told that quitting would end it."""

    def start(
        self,
        doing: str,
        work: Callable[[Dataset], Result],
        then: Callable[[Result], None],
        *,
        is_awaited: bool = False,
    ) -> None:
        """Quitting asks first while work that `is_awaited` goes on."""
        if self.doing:
            raise NightdeskError(f"{self.doing} Wait for that to finish.")
        path, self.doing, self.failure = self._shell.sitting.dataset.store.path, doing, ""
        if is_awaited:
            self._shell.awaited_jobs.append(self)

        def run() -> Callable[[], None]:
            try:
                with Dataset.open(path) as dataset:
                    return partial(then, work(dataset))
            except (NightdeskError, OSError) as error:
                return partial(self._fail, str(error))
            except Exception as error:  # Nobody else would see it: this is a thread of its own.
                fault = f"{type(error).__name__}: {clean_line(str(error))[:200]}"
                return partial(
                    self._fail, f"{doing} failed, by a fault of nightdesk's own. {fault}"
                )

        def finish(outcome: Callable[[], None]) -> None:
            self.doing, self.was_warned_of = "", False
            if is_awaited:
                self._shell.awaited_jobs.remove(self)
            outcome()

        self._shell.in_background(run, finish)

    def _fail(self, message: str) -> None:
        self.failure = message
        self._shell.warn(message)
