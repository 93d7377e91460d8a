"""The Textual app. It takes every key and click itself, in order, and runs it through the guard.

Textual would post a key to whichever widget has the focus, and so lose or reorder the keys of a
burst that opens an input or a screen. Here each is acted on in full before the next is looked at.
"""

import gc
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, cast

from rich.console import COLOR_SYSTEMS, RenderableType
from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.errors import NoWidget
from textual.screen import Screen
from textual.scrollbar import ScrollBar
from textual.widget import Widget

from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.errors import NightdeskError
from nightdesk.core.text import clean_line
from nightdesk.tui import painting, themes
from nightdesk.tui.actions import Action, Click, distinct
from nightdesk.tui.guard import CLICK, DOUBLE_CLICK_SECONDS, KeyGuard, Weight
from nightdesk.tui.keyboard import TerminalDriver
from nightdesk.tui.keymap import Keymap, key_label
from nightdesk.tui.navigator import Navigator, import_ahead
from nightdesk.tui.palette import palette, theme_prompt
from nightdesk.tui.screens.base import Desk, DeskScreen, Turn
from nightdesk.tui.screens.coding import CodingScreen
from nightdesk.tui.text import line
from nightdesk.tui.widgets.lines import Lines

POLL_SECONDS = 0.25
NOTHING = Action("", lambda: None)


@dataclass(frozen=True, eq=False)
class Held:
    key: str
    act: Callable[[], object]


class DeskApp(App[None], inherit_bindings=False):
    TITLE = "nightdesk"
    CSS_PATH = "desk.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, sitting: Sitting, keymap: Keymap, themes_path: Path | None = None) -> None:
        """Without `themes_path`, the choice of a theme is not kept."""
        # Else Textual turns the terminal's own colours to grey for NO_COLOR: black on black.
        super().__init__(TerminalDriver, ansi_color="NO_COLOR" in os.environ or None)
        self.desk = Desk(self, sitting, keymap, Navigator)
        self.crash: Exception | None = None
        self.animation_level = "none"
        self._terminal = painting.Terminal(COLOR_SYSTEMS[self.console.color_system or "standard"])
        self._painted: DeskScreen | None = None
        self._guard = KeyGuard()
        self._held: Held | None = None
        self._button_down: events.MouseDown | None = None
        self._last_click = -inf
        self._themes_path = themes_path
        self.register_theme(themes.NIGHT)
        self.theme = self._first_theme()

    @property
    def is_holding_a_key(self) -> bool:
        return self._held is not None

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.variables(self.current_theme)

    async def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self._poll)
        await self._turn(lambda: self.desk.push(CodingScreen(self.desk)))
        self.set_timer(POLL_SECONDS, import_ahead)

    def on_unmount(self) -> None:
        gc.enable()

    def on_resize(self) -> None:
        self._terminal.forget()
        self._repaint()

    def _repaint(self) -> None:
        self._painted = None
        self.desk.soon()

    async def on_turn(self, turn: Turn) -> None:
        await self._turn(turn.call)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            key = _key_name(event)
            await self._take(key, event.time, partial(self._meaning_of_key, key))
        elif isinstance(event, events.Paste):
            await self._turn(partial(self._paste, event.text))
        elif isinstance(event, events.MouseEvent) and not event.is_forwarded:
            await self._mouse(event)
        else:
            await super().on_event(event)

    def actions(self) -> list[Action]:
        """The table of the screen on top, with what can be done on any."""
        screen = self.desk.top
        if screen.prompt:
            screen.prompt_box.arrange_for(screen.prompt)
            return distinct(screen.input_actions(screen.prompt))
        everywhere = [
            Action("help", self.desk.go_to.help),
            Action("palette", self._open_palette),
            Action("", self._ask_for_theme, words="theme: change the colours"),
        ]
        return distinct([*screen.actions(), *everywhere])

    async def _turn(self, act: Callable[[], object]) -> None:
        """Act, wait for any screen that this opens, and draw. It is painted as one frame."""
        if self._exit:
            return
        gc.disable()  # until the next poll: a collection within a key would double its time
        with self.batch_update():
            with self.desk.warning_of_errors():
                act()
            while self.desk.mounting:
                await self.desk.mounting.pop(0)
            screen = self.desk.top
            is_drawn = self._draw(screen)
            if screen is not self._painted:
                self._painted = screen.refresh()
        screen.paint_now()
        if is_drawn:
            screen.witness()()

    def _draw(self, screen: DeskScreen) -> bool:
        try:
            screen.keep_up()
            screen.draw_frame()
            screen.arrange_panes()
            screen.lay_out_now()
            screen.prompt_box.draw()
            screen.draw()
            screen.draw_footer(self.actions())
            screen.lay_out_now()  # a page may have gained a scroll bar
        except (NightdeskError, OSError) as error:
            self.desk.warn(str(error))
            screen.unsee()  # nothing can be decided on a screen that did not draw
            screen.draw_frame()
            screen.lay_out_now()
            screen.draw_footer([])
            return False
        return True

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        is_sent = self._running and not (self._batch_count or self.is_headless)
        if is_sent and isinstance(renderable, ChopsUpdate | LayoutUpdate):
            renderable = cast("RenderableType | None", self._terminal.changes(renderable))
        super()._display(screen, renderable)

    def _meaning_of_key(self, key: str) -> Action | None:
        screen, keymap = self.desk.top, self.desk.keymap
        if screen.prompt and (len(key) == 1 or key == "space"):
            screen.prompt_box.arrange_for(screen.prompt)
            return Action("", partial(screen.prompt_box.insert, " " if key == "space" else key))
        context = screen.keys_context
        return next((each for each in self.actions() if key in each.keys(keymap, context)), None)

    async def _take(self, key: str, at: float, meaning: Callable[[], Action | None]) -> None:
        """`key` is a character, a key's name or `CLICK`, and `at` the time at which it arrived."""
        desk = self.desk
        desk.message = line()
        if self._held and self._guard.continues_run(key, at):
            desk.warn(f"{key_label(self._held.key)} was ignored: it came in a burst of keys.")
            self._held = None
        elif self._held:
            await self._turn(partial(self._release, self._held))
        await self._turn(partial(self._attempt, key, at, meaning))

    def _attempt(self, key: str, at: float, meaning: Callable[[], Action | None]) -> None:
        desk, screen = self.desk, self.desk.top
        with desk.warning_of_errors():
            screen.keep_up()
        screen.key_pressed()
        action = self._or_the_way_out(meaning, key)
        verdict = self._guard.judge(key, at, action.weight, screen.painted_at)
        act = partial(self._run, action, at)
        if verdict.refusal:
            desk.warn(f"{key_label(key)} was ignored: {verdict.refusal}.")
        elif verdict.hold_seconds:
            self._held = Held(key, act)
            desk.after(verdict.hold_seconds, partial(self._release, self._held))
        else:
            act()

    def _or_the_way_out(self, meaning: Callable[[], Action | None], key: str) -> Action:
        """A screen that cannot even list its actions can still be closed."""
        try:
            return meaning() or NOTHING
        except (NightdeskError, OSError):
            if len(self.desk.screens) > 1 and key in self.desk.keymap.keys("list", "back"):
                return Action("back", self.desk.top.close)
            raise

    def _run(self, action: Action, at: float) -> None:
        if action.weight in (Weight.DECIDING, Weight.REACHING):
            self._guard.decided(at)
        action.run()

    def _release(self, held: Held | None) -> None:
        if held and held is self._held:
            self._held = None
            held.act()

    def _paste(self, text: str) -> None:
        screen = self.desk.top
        self.desk.message = line()
        if screen.prompt:
            screen.prompt_box.insert(clean_line(text))
        else:
            screen.paste(text)

    async def _mouse(self, event: events.MouseEvent) -> None:
        """Only scroll bars are left to Textual."""
        try:
            widget, _ = self.get_widget_at(event.x, event.y)
        except NoWidget:
            return
        if self.mouse_captured or (isinstance(widget, ScrollBar) and not self._button_down):
            await super().on_event(event)
        elif isinstance(event, events.MouseScrollDown | events.MouseScrollUp):
            step = 1 if isinstance(event, events.MouseScrollDown) else -1
            await self._turn(partial(self._wheel, widget, step))
        elif isinstance(event, events.MouseDown):
            self._button_down = event if event.button == 1 else None
        elif isinstance(event, events.MouseUp) and (down := self._button_down):
            self._button_down = None
            widget, _ = self.get_widget_at(down.x, down.y)
            corner = widget.content_region.offset
            is_double = down.time - self._last_click < DOUBLE_CLICK_SECONDS
            click = Click(widget, down.offset - corner, event.offset - corner, is_double)
            self._last_click = down.time
            await self._take(CLICK, down.time, partial(self._meaning_of_click, click))

    def _wheel(self, widget: Widget, step: int) -> None:
        screen = self.desk.top
        if self._held:  # what a held key is to decide must not change under it
            return
        if screen.prompt and widget is screen.prompt_box.options:
            screen.prompt.choose(step)
        else:
            screen.wheeled(widget, step)

    def _meaning_of_click(self, click: Click) -> Action | None:
        screen, widget = self.desk.top, click.widget
        if isinstance(widget, Lines) and (link := widget.link_at(click.at)):
            is_let_go_on_it = widget.link_at(click.to) == link
            linked = (each for each in self.actions() if each.link == link and is_let_go_on_it)
            action = next(linked, None)
            if action and action.nth is not None and action.weight is Weight.PLAIN:
                # Or a double click would also take whatever the first had put in its place.
                return replace(action, weight=Weight.CAREFUL)
            return action
        prompt, box = screen.prompt, screen.prompt_box
        if prompt and widget is box.options and (index := box.index_at(click.at)) is not None:
            prompt.index = index
            return next(each for each in self.actions() if each.name == "take")
        return None if prompt and prompt.has_list else screen.clicked(click)

    def _poll(self) -> None:
        gc.enable()
        desk = self.desk
        if self._held or self._exit:
            return
        progress, notice = desk.sitting.progress, desk.notice()
        with desk.warning_of_errors():
            desk.report(desk.sitting.poll())
        if desk.sitting.progress is not progress or desk.notice() != notice:
            desk.soon()

    def _open_palette(self) -> None:
        screen = self.desk.top
        screen.prompt = palette(self.actions(), self.desk.keymap, screen.context)

    def _first_theme(self) -> str:
        if self.no_color:
            return themes.OWN_COLOURS
        kept = themes.chosen_themes(self._themes_path) if self._themes_path else {}
        if (chosen := kept.get(self.desk.sitting.coder, "")) in self.available_themes:
            return chosen
        has_few_colours = self.console.color_system == "standard"
        return themes.OWN_COLOURS if has_few_colours else themes.NIGHT.name

    def _ask_for_theme(self) -> None:
        if self.no_color:
            raise NightdeskError("NO_COLOR is set, so there are no colours to change.")
        self.desk.top.prompt = theme_prompt(sorted(self.available_themes), self._take_theme)

    def _take_theme(self, name: str) -> None:
        self.theme = name
        self.call_later(self._repaint)  # once the styles have changed
        if self._themes_path:
            themes.remember_theme(self._themes_path, self.desk.sitting.coder, name)

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints every local variable, victims' names among them."""
        self.crash = self.crash or error
        self.exit()
        self._close_messages_no_wait()


def _key_name(event: events.Key) -> str:
    """The character that the key types, or else its name as the key map has it."""
    if event.key == "ctrl+j":  # a line feed
        return "enter"
    is_typed = event.is_printable and event.key != "space" and not event.key.startswith("ctrl+")
    return event.character if is_typed and event.character else event.key
