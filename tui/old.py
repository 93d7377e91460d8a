"""Shows a `View` that is not yet a Textual screen."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from threading import Thread
from typing import Any

from textual.widget import Widget

from nightdesk.core.text import clean_line
from nightdesk.tui.actions import Action
from nightdesk.tui.canvas import Canvas
from nightdesk.tui.lines import drawn, filled, fit
from nightdesk.tui.screens import doors
from nightdesk.tui.screens.base import Desk, DeskScreen
from nightdesk.tui.shell import Shell
from nightdesk.tui.views.view import View


def old(desk: Desk, view: str | Callable[[Any], View]) -> "OldScreen":
    """`view` is the name of its file in views/, or makes it from a shell."""
    if isinstance(view, str):
        module = import_module(f"nightdesk.tui.views.{view}")
        return old(desk, getattr(module, f"{view.title().replace('_', '')}View"))
    return OldScreen(desk, view(OldShell(desk)))


class OldShell(Shell):
    def __init__(self, desk: Desk) -> None:
        self.desk, self.sitting, self.keymap, self.host = desk, desk.sitting, desk.keymap, self  # type: ignore[assignment]
        self.awaited_jobs = desk.awaited_jobs  # type: ignore[assignment]

    @property
    def views(self) -> list[Any]:  # type: ignore[override]
        return [getattr(each, "view", each) for each in self.desk.screens]

    def push(self, view: View | DeskScreen) -> None:
        self.desk.push(view if isinstance(view, DeskScreen) else OldScreen(self.desk, view))

    def show(self, name: str) -> None:
        door = getattr(doors, name, None)
        self.desk.push(door(self.desk) if door else old(self.desk, name))

    def close(self, view: View) -> None:
        self.desk.close(self.desk.screens[self.views.index(view)])

    def open_article(self, article_id: int) -> None:
        self.desk.open_article(article_id)

    def quit(self) -> None:
        self.desk.quit()

    def say(self, message: str) -> None:
        self.desk.say(message)

    def warn(self, message: str) -> None:
        self.desk.warn(message)

    def after(self, seconds: float, call: Callable[[], None]) -> None:
        self.desk.after(seconds, call)

    def copy_to_clipboard(self, text: str) -> None:
        self.desk.app.copy_to_clipboard(text)

    def in_background(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        Thread(target=lambda: self.desk.soon(partial(then, work())), daemon=True).start()


class OldScreen(DeskScreen):
    def __init__(self, desk: Desk, view: View) -> None:
        self.view = view
        super().__init__(desk)
        self._canvas = Canvas()
        self._header.display = False

    @property
    def painted_at(self) -> float:
        return self.view.painted_at

    @painted_at.setter
    def painted_at(self, at: float) -> None:
        self.view.painted_at = at

    @property
    def context(self) -> str:
        return "input" if self.view.prompt else self.view.context

    def body(self) -> Iterable[Widget]:
        return [self._canvas]

    def meaning_in_prompt(self, key: str) -> Action:
        act, weight = self.view.shell._meaning(self.view, key)
        return Action("", act, weight=weight)

    def actions(self) -> list[Action]:
        view = self.view
        if view.prompt:
            hints = {"take": "take", "down": "choose", "back": "leave"}
            return [Action(name, lambda: None, hint) for name, hint in hints.items()]
        hints = dict(view.hints())
        names = dict.fromkeys([*hints, *self.desk.keymap.contexts[view.context]])
        return [
            Action(
                name,
                partial(view.handle, name if nth is None else f"option.{nth}"),
                "" if nth else hints.get(name, ""),
                view.weight(name),
                nth=nth,
            )
            for name in names
            if name not in ("help", "palette")
            for nth in (range(9) if name == "option" else [None])
        ]

    def draw(self) -> None:
        width, height = self._canvas.size
        prompt = self.view.prompt.draw(width) if self.view.prompt else []
        room = max(0, height - len(prompt))
        lines = [*filled(self.view.draw(width, room), room), *prompt]
        self._canvas.show([drawn(fit(each, width)) for each in lines[-height:]])

    def status(self) -> str:
        return "" if self.view.prompt else "".join(each.text for each in self.view.status())

    def keep_up(self) -> None:
        self.view.keep_up()

    def key_pressed(self) -> None:
        self.view.key_pressed()

    def reload(self) -> None:
        self.view.refresh()

    def paste(self, text: str) -> None:
        if self.view.prompt:
            self.view.prompt.insert(clean_line(text))
        else:
            self.view.paste(text)

    def witness(self) -> Callable[[], None]:
        import time

        painted = self.view.on_paint()
        return lambda: painted(time.monotonic())
