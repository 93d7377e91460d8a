"""A list of pairs that may be one and the same, each settled with a key."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from nightdesk.core.dataset import Dataset
from nightdesk.tui.guard import Weight
from nightdesk.tui.views.background import Job
from nightdesk.tui.views.listing import ListView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

Pair = TypeVar("Pair")


class PairsView(ListView[Pair], Generic[Pair]):
    """The pairs are found once, off the screen. What is settled then drops out as it is reached."""

    weights = ListView.weights | dict.fromkeys(("merge", "remove"), Weight.DECIDING)

    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self._found: list[Pair] = []
        self.when_empty = "Looking…"
        Job(shell).start(self.when_empty, self.find, self._take)

    @abstractmethod
    def find(self, dataset: Dataset) -> list[Pair]:
        """Runs on a thread."""

    @abstractmethod
    def unsettled(self, pairs: list[Pair]) -> list[Pair]: ...

    def load(self) -> Sequence[Pair]:
        return self.unsettled(self._found)

    def hints(self) -> list[tuple[str, str]]:
        own = [("merge", "the same: merge"), ("remove", "not the same"), ("undo", "undo")]
        return [*own, ("open", "open"), ("back", "close")]

    def settled(self, message: str) -> None:
        self.refresh()
        self.shell.say(message)

    def _take(self, found: list[Pair]) -> None:
        self._found, self.when_empty = found, "No likely duplicates."
        self.painted_at = float("inf")  # a key pressed before now was not meant for these
        self.refresh()
