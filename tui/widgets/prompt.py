"""A line of input, with what it may mean listed above it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual.content import Content
from textual.geometry import Offset, Region, Size
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input, OptionList

from nightdesk.core.errors import NightdeskError
from nightdesk.tui.actions import Action
from nightdesk.tui.guard import Weight
from nightdesk.tui.text import Part, line, spread, width_of
from nightdesk.tui.themes import KEY
from nightdesk.tui.widgets.lines import Pane

PICKS_SHOWN = 6
TALL_FROM = 30
"""A terminal with fewer lines has none to spare."""
LONGEST_INPUT = 2_000


@dataclass(frozen=True)
class Pick:
    label: Part
    take: Callable[[], object]
    weight: Weight | None = None
    """Where it is not the prompt's."""
    key: str = ""
    """Shown at its right."""


class Prompt:
    """What an input asks, and what the text in it may mean. A screen's `prompt` is open."""

    def __init__(
        self,
        label: str,
        picks: Callable[[str], list[Pick]] | None = None,
        *,
        text: str = "",
        hint: str = "",
        weight: Weight = Weight.PLAIN,
        longest: int = LONGEST_INPUT,
        on_change: Callable[[str | None], None] = lambda _: None,
        actions: Callable[[], Sequence[Action]] = tuple,
        most_shown: int = PICKS_SHOWN,
    ) -> None:
        """`on_change` is given the text after every edit, and None if the coder leaves.

        Without `picks` there is no list, and Enter only closes the input. `actions` come before
        the input's own, so that its keys can move about the screen behind it, as in search.
        """
        self.label, self.text, self.hint, self.weight = label, text, hint, weight
        self.longest, self.on_change, self.actions = longest, on_change, actions
        self.has_list, self.most_shown = picks is not None, most_shown
        self.trouble = ""
        self.index = 0
        self._find_picks = picks or (lambda _: [Pick("", lambda: None)])
        self._picks: list[Pick] | None = None

    @property
    def picks(self) -> list[Pick]:
        if self._picks is None:
            try:
                self._picks = self._find_picks(self.text)
            except NightdeskError as error:
                self.trouble = str(error)
                return []
            self.trouble = ""
        return self._picks

    def chosen(self) -> Pick:
        if not self.picks:
            raise NightdeskError(self.trouble or self.hint or "Nothing matches that.")
        return self.picks[self.index]

    def choose(self, step: int) -> None:
        self.index = (self.index + step) % max(1, len(self.picks))

    def retype(self, text: str) -> None:
        if text != self.text:
            self.text, self._picks, self.index = text, None, 0
            self.on_change(text)


class _Field(Input):
    virtual_size = Reactive(Size(0, 0), layout=False)  # or each letter lays the screen out again


class _Picks(OptionList):
    virtual_size = Reactive(Size(0, 0), layout=False)


class PromptBox(Pane):
    """Shows a prompt. Keys are not posted to it: the app calls it, so that none is lost."""

    def __init__(self) -> None:
        self.options, self.input = _Picks(markup=False, compact=True), _Field(compact=True)
        super().__init__(self.options, self.input)
        self.options.can_focus = self.input.can_focus = self.input.cursor_blink = False
        self.input.set_reactive(Widget.has_focus, True)  # which is what draws its caret
        self.display = False
        self._prompt: Prompt | None = None
        self._listed: list[Content] = []
        self._first = 0
        self.lines_needed = 0

    def arrange_for(self, prompt: Prompt | None) -> None:
        """Its height stays the same while a prompt is open, so that nothing jumps."""
        if prompt:
            most = PICKS_SHOWN if self.app.size.height >= TALL_FROM else PICKS_SHOWN - 2
            listed = min(most, prompt.most_shown) * prompt.has_list
            self.options.styles.height = listed
        self.lines_needed = listed + 3 if prompt else 0
        if prompt is self._prompt:
            return
        self._prompt, self.display = prompt, prompt is not None
        if prompt:
            self.options.display = prompt.has_list
            self.input.value = prompt.text
            self.input.cursor_position = len(prompt.text)

    def draw(self) -> None:
        if not (prompt := self._prompt):
            return
        room, width = max(1, self.options.size.height), self.options.size.width
        self._first = max(0, prompt.index - room + 1)
        picks = prompt.picks[self._first : self._first + room] if prompt.has_list else []
        listed = [
            spread(line(" ▸ " if n == prompt.index else "   ", pick.label), key, width)
            for n, pick in enumerate(picks, self._first)
            for key in [(f" {pick.key} ", KEY)]
        ]
        if len(listed) != len(self._listed) or not all(map(Content.is_same, listed, self._listed)):
            self._listed = listed
            self.options.set_options(listed)
        self.options.highlighted = prompt.index - self._first if listed else None
        more = len(prompt.picks) - self._first - room
        self.label(prompt.label, f"{more} more" if more > 0 else "")
        self.input.placeholder = line(prompt.hint).plain

    def render_lines(self, crop: Region) -> list[Strip]:
        """With a mark in the margin of the input."""
        (width, height), ink = self.outer_size, "$key"
        marked = self.strip(line(("│ ›", ink), " " * (width - 4), ("│", ink)), width)
        return [
            marked.crop(crop.x, crop.right) if y == height - 2 else strip
            for y, strip in zip(crop.line_range, super().render_lines(crop), strict=True)
        ]

    def advice(self) -> str:
        """What to say under the input, where its placeholder does not say it."""
        if not (prompt := self._prompt):
            return ""
        is_cut = (
            width_of(prompt.hint)
            > (self.parent.size.width if isinstance(self.parent, Widget) else 0) - 6
        )
        needs_hint = not prompt.picks if prompt.text else is_cut
        return prompt.trouble or (prompt.hint if needs_hint else "")

    def index_at(self, at: Offset) -> int | None:
        return self._first + at.y if 0 <= at.y < len(self._listed) else None

    def insert(self, typed: str) -> None:
        if self._prompt and len(self.input.value) + len(typed) > self._prompt.longest:
            raise NightdeskError(f"That is over the limit of {self._prompt.longest:,} characters.")
        self._edit(partial(self.input.insert_text_at_cursor, typed))

    def edits(self) -> list[Action]:
        field = self.input
        edits: dict[str, Callable[[], object]] = {
            "left": field.action_cursor_left,
            "right": field.action_cursor_right,
            "start": field.action_home,
            "end": field.action_end,
            "erase": field.action_delete_left,
            "delete": field.action_delete_right,
            "erase_word": self._erase_word,
            "erase_all": field.clear,
        }
        return [Action(name, partial(self._edit, edit)) for name, edit in edits.items()]

    def _erase_word(self) -> None:
        """Back to a space, as in a shell. Textual's own stops within 3/13."""
        caret = self.input.cursor_position
        self.input.delete(self.input.value[:caret].rstrip().rfind(" ") + 1, caret)

    def _edit(self, edit: Callable[[], object]) -> None:
        edit()
        if self._prompt:
            self._prompt.retype(self.input.value)
