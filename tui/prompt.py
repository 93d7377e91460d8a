"""A line of input, with what it may mean listed above it."""

from collections.abc import Callable
from dataclasses import dataclass

from nightdesk.core.errors import NightdeskError
from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line, fit, line, width_of
from nightdesk.tui.styles import CURSOR, QUIET, STRONG

PICKS_SHOWN = 6
LONGEST_INPUT = 2_000


@dataclass(frozen=True)
class Pick:
    label: str
    take: Callable[[], object]


class Prompt:
    """The view's own state, not a widget, so that no letter is lost to a change of focus."""

    def __init__(
        self,
        label: str,
        picks: Callable[[str], list[Pick]],
        *,
        text: str = "",
        hint: str = "",
        weight: Weight = Weight.PLAIN,
        longest: int = LONGEST_INPUT,
        on_change: Callable[[str | None], None] = lambda _: None,
    ) -> None:
        """`on_change` is given the text after every key, and None if the coder leaves."""
        self.label, self.hint, self.weight, self.on_change = label, hint, weight, on_change
        self.text = text
        self._caret = len(text)
        self._longest = longest
        self._find_picks = picks
        self._picks: list[Pick] | None = None
        self._chosen = 0
        self._trouble = ""

    @property
    def picks(self) -> list[Pick]:
        if self._picks is None:
            try:
                self._picks = self._find_picks(self.text)
            except NightdeskError as error:
                self._trouble = str(error)
                return []
            self._trouble = ""
        return self._picks

    def chosen(self) -> Pick:
        if not self.picks:
            raise NightdeskError(self._trouble or self.hint or "Nothing matches that.")
        return self.picks[self._chosen]

    def insert(self, typed: str) -> None:
        if len(self.text) + len(typed) > self._longest:
            raise NightdeskError(f"That is over the limit of {self._longest:,} characters.")
        self._replace(self._caret, self._caret, typed)

    def handle(self, action: str) -> None:
        caret, length = self._caret, len(self.text)
        match action:
            case "down" | "up":
                step = 1 if action == "down" else -1
                self._chosen = (self._chosen + step) % max(1, len(self.picks))
            case "left" | "right" | "start" | "end":
                moves = {"left": caret - 1, "right": caret + 1, "start": 0, "end": length}
                self._caret = min(max(0, moves[action]), length)
            case "erase":
                self._replace(max(0, caret - 1), caret)
            case "delete":
                self._replace(caret, caret + 1)
            case "erase_word":
                self._replace(self.text[:caret].rstrip().rfind(" ") + 1, caret)
            case "erase_all":
                self._replace(0, length)

    def draw(self, width: int) -> list[Line]:
        first = max(0, self._chosen - PICKS_SHOWN + 1)
        listed = [
            line((f" › {pick.label} ", CURSOR))
            if index == self._chosen
            else line(f"   {pick.label}")
            for index, pick in enumerate(self.picks[first : first + PICKS_SHOWN], first)
        ]
        advice = self._trouble or ("" if self.text and listed else self.hint)
        hint = [line((f"   {advice}", QUIET))] if advice else []
        return [line(("─" * width, QUIET)), *listed, *hint, fit(self._input_line(width), width)]

    def _input_line(self, width: int) -> Line:
        label = f" {self.label}: "
        room = max(1, width - width_of(label) - 2)
        before = self.text[max(0, self._caret - room) : self._caret]
        while width_of(before) > room:
            before = before[1:]
        under = self.text[self._caret : self._caret + 1] or " "
        after = self.text[self._caret + 1 : self._caret + width]
        return line((label, STRONG), before, (under, CURSOR), after)

    def _replace(self, start: int, end: int, typed: str = "") -> None:
        self.text = self.text[:start] + typed + self.text[end:]
        self._caret, self._picks, self._chosen = start + len(typed), None, 0
        self.on_change(self.text)
