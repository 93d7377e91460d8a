"""What a screen can do. Keys, clicks and the palette all run these, through the same guard."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from textual.geometry import Offset
from textual.widget import Widget

from nightdesk.tui.guard import Weight
from nightdesk.tui.keymap import Keymap


@dataclass(frozen=True)
class Action:
    """One thing that a screen can do now, by a key, a click or the palette."""

    name: str
    """Its name in keybindings.toml. Empty for one that no key runs."""
    run: Callable[[], object]
    hint: str = ""
    """A word or two for the footer, which leaves out an action without any."""
    weight: Weight = Weight.PLAIN
    words: str = ""
    """For the palette, where the key map's help is too general or there is none."""
    nth: int | None = None
    """Which of the name's keys runs it, where each does another thing, as the digits do."""

    def keys(self, keymap: Keymap, context: str) -> tuple[str, ...]:
        keys = keymap.keys(context, self.name)
        return keys if self.nth is None else keys[self.nth : self.nth + 1]

    @property
    def link(self) -> str:
        """A style for the text that runs this action when it is clicked."""
        return link_to(self.name, self.nth)


@dataclass(frozen=True)
class Click:
    widget: Widget
    at: Offset
    """Where the button went down, within the widget's content."""
    to: Offset
    """Where it came up, which is elsewhere after a drag."""
    is_double: bool


def link_to(name: str, nth: int | None = None) -> str:
    """A style that makes text in a `Lines` widget run the screen's action of that name."""
    return f"@{name}" if nth is None else f"@{name}:{nth}"


def numbered(
    take: Callable[[int], object], labels: Iterable[str], weight: Weight = Weight.PLAIN
) -> list[Action]:
    """An action for each label, on the digits. `take` is given the label's index."""
    return [
        Action("option", partial(take, nth), weight=weight, words=label, nth=nth)
        for nth, label in enumerate(labels)
    ]


def distinct(actions: Iterable[Action]) -> list[Action]:
    """Where two have one name the first counts, so a screen lists its own before its base's."""
    first: dict[object, Action] = {}
    for action in actions:
        first.setdefault((action.name or action.words, action.nth), action)
    return list(first.values())
