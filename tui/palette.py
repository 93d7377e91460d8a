"""The palette: any action of the screen by its words, and the choice of theme."""

from collections.abc import Callable, Iterable
from functools import partial

from nightdesk.tui.actions import Action
from nightdesk.tui.keymap import Keymap, key_label
from nightdesk.tui.widgets.prompt import Pick, Prompt


def palette(actions: Iterable[Action], keymap: Keymap, context: str) -> Prompt:
    """Each line keeps its action's weight, so the guard treats it as it would the key."""
    entries = [
        (words, Pick(words, action.run, action.weight, " ".join(map(key_label, keys[:1]))))
        for action in actions
        for keys in [action.keys(keymap, context)]
        if action.name != "palette" and (action.words or action.nth is None)
        if (words := action.words or keymap.help(context, action.name))
    ]
    return Prompt("commands", _among(entries), hint="Type a word of what you want to do.")


def theme_prompt(names: Iterable[str], take: Callable[[str], None]) -> Prompt:
    entries = [(name, Pick(name, partial(take, name))) for name in names]
    hint = "Type part of a name. The ansi themes use your terminal's own colours."
    return Prompt("theme", _among(entries), hint=hint)


def _among(entries: list[tuple[str, Pick]]) -> Callable[[str], list[Pick]]:
    """Those that have every typed word, the ones that start with the first coming first."""

    def picks(text: str) -> list[Pick]:
        typed = text.casefold().split()
        found = [each for each in entries if all(word in each[0].casefold() for word in typed)]
        found.sort(key=lambda each: not each[0].casefold().startswith(" ".join(typed[:1])))
        return [pick for _, pick in found]

    return picks
