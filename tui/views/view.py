"""What every screen has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import inf
from typing import TYPE_CHECKING, ClassVar

from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line
from nightdesk.tui.prompt import Prompt

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell


def dispatch(target: object, action: str) -> bool:
    """`page_down` calls `do_page_down()`, and `field.date` calls `do_field("date")`."""
    verb, _, argument = action.partition(".")
    if handler := getattr(target, f"do_{verb}", None):
        handler(*[argument] if argument else [])
    return handler is not None


class View(ABC):
    weights: ClassVar[dict[str, Weight]] = {"undo": Weight.REACHING, "redo": Weight.REACHING}

    def __init__(self, shell: "Shell") -> None:
        self.shell = shell
        self.sitting = shell.sitting
        self.dataset = shell.sitting.dataset
        self.prompt: Prompt | None = None
        self.painted_at = inf
        """When what a key would decide first reached the screen."""

    @property
    def context(self) -> str:
        """Its section of keybindings.toml."""
        return "list"

    @abstractmethod
    def draw(self, width: int, height: int) -> list[Line]: ...

    @abstractmethod
    def hints(self) -> list[tuple[str, str]]:
        """The footer: actions, each with a word or two, most useful first."""

    def status(self) -> Line:
        """The line above the footer, while there is no message to show."""
        return []

    def weight(self, action: str) -> Weight:
        return self.weights.get(action, Weight.PLAIN)

    def handle(self, action: str) -> None:
        dispatch(self, action)

    def paste(self, text: str) -> None:
        self.shell.warn("The pasted text was ignored: no input is open.")

    def keep_up(self) -> None:  # noqa: B027
        """Before every key and every drawing: the sitting may have moved on by itself."""

    def key_pressed(self) -> None:  # noqa: B027
        """Any key at all, before it is acted on."""

    def refresh(self) -> None:  # noqa: B027
        """What it shows may have changed: it is back on top, or something was undone."""

    def on_paint(self) -> Callable[[float], None]:
        """What to call, with the time, once the frame just drawn has reached the terminal."""

        def painted(at: float) -> None:
            self.painted_at = min(self.painted_at, at)

        return painted

    def key(self, action: str) -> str:
        return self.shell.keymap.label(self.context, action)

    def do_back(self) -> None:
        self.shell.close(self)

    def do_help(self) -> None:
        self.shell.show("help")

    def do_undo(self) -> None:
        self.shell.say(f"Undid “{self.sitting.undo().description}”.")
        self.refresh()

    def do_redo(self) -> None:
        self.shell.say(f"Redid “{self.sitting.redo().description}”.")
        self.refresh()
