"""Which key does what: the defaults in keybindings.toml, under a coder's own file."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from string import ascii_letters
from typing import Any

from platformdirs import user_config_path
from textual.keys import Keys

from nightdesk.core.codebook import Codebook
from nightdesk.core.errors import NightdeskError
from nightdesk.core.settings import read_toml

DEFAULTS = Path(__file__).with_name("keybindings.toml")
CONTEXT_TITLES = {
    "article": "On an article",
    "input": "In an input",
    "grid": "In the victim grid",
    "point": "While pointing at words",
    "list": "On the other screens",
}
_NAMED_KEYS = {key.value for key in Keys if key.value[0].isalpha()} | {"space"}
_SPELLINGS = {"esc": "escape", "return": "enter", "del": "delete", " ": "space"}
# A terminal sends these as Backspace, Tab and Enter.
_NEVER_ARRIVE = {"ctrl+h", "ctrl+i", "ctrl+j", "ctrl+m"}


@dataclass(frozen=True)
class Binding:
    keys: tuple[str, ...]
    help: str
    yields: bool = False
    """A newer default, which must not break a coder's file that already uses its key."""
    is_unset: bool = False
    """No file names it, not even to give it no key."""


@dataclass(frozen=True)
class Keymap:
    contexts: Mapping[str, Mapping[str, Binding]]

    def action(self, context: str, key: str) -> str | None:
        bindings = self.contexts[context].items()
        return next((action for action, binding in bindings if key in binding.keys), None)

    def keys(self, context: str, action: str) -> tuple[str, ...]:
        binding = self.contexts[context].get(action)
        return binding.keys if binding else ()

    def help(self, context: str, action: str) -> str:
        binding = self.contexts[context].get(action)
        return binding.help if binding else ""

    def label(self, context: str, action: str) -> str:
        """The action's first key as it is written on screen; empty if it has none."""
        return next(map(key_label, self.keys(context, action)), "")

    def listed(self, context: str) -> Iterator[tuple[str, str, str]]:
        """Each action's name, keys and help, as the help screen and the manual show them."""
        for action, binding in self.contexts[context].items():
            labels = [key_label(key) for key in binding.keys]
            keys = "1–9" if labels == list("123456789") else " ".join(labels)
            yield action, keys, binding.help


def key_label(key: str) -> str:
    return key if len(key) == 1 else {"escape": "Esc"}.get(key, key.title())


def own_keys_path() -> Path:
    return user_config_path("nightdesk") / "keybindings.toml"


def load_keymap(codebooks: Iterable[Codebook], own: Path | None = None) -> Keymap:
    contexts: dict[str, dict[str, Binding]] = {}
    codebooks = list(codebooks)
    for context, table in tomllib.loads(DEFAULTS.read_text(encoding="utf-8")).items():
        contexts[context] = {
            action: _binding(DEFAULTS, context, action, setting, action)
            for action, setting in _flattened(table)
        }
    for context, action, description in _codebook_actions(codebooks):
        contexts[context].setdefault(action, Binding((), description, is_unset=True))
    source = DEFAULTS
    if own and own.exists():
        source = own
        for context, table in read_toml(own, dict[str, dict[str, Any]]).items():
            _refuse_unknown(own, "context", context, contexts)
            for action, setting in _flattened(table):
                _refuse_unknown(own, f"action in [{context}]", action, contexts[context])
                description = contexts[context][action].help
                contexts[context][action] = _binding(own, context, action, setting, description)
    for context, bindings in contexts.items():
        _give_way(bindings)
        _refuse_clashes(source, context, bindings)
    for codebook in codebooks:
        _find_a_key(contexts["article"], codebook)
    return Keymap(contexts)


def _flattened(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """TOML reads `field.date = …` as a table within a table."""
    for name, setting in table.items():
        if isinstance(setting, dict) and "key" not in setting:
            yield from ((f"{name}.{inner}", value) for inner, value in setting.items())
        else:
            yield name, setting


def _codebook_actions(codebooks: Iterable[Codebook]) -> Iterator[tuple[str, str, str]]:
    for codebook in codebooks:
        yield "article", f"new.{codebook.name}", f"new {codebook.noun}"
        for field in codebook.fields:
            yield "article", f"field.{field.name}", field.label
            yield from (("grid", f"field.{column.name}", column.label) for column in field.fields)


def _binding(path: Path, context: str, action: str, setting: Any, description: str) -> Binding:
    yields = isinstance(setting, dict) and setting.get("yields") is True
    if isinstance(setting, dict):
        setting, description = setting["key"], str(setting.get("help", description))
    keys = []
    for written in map(str, setting if isinstance(setting, list) else [setting]):
        key = written if len(written) == 1 else written.lower().replace(" ", "").replace("-", "+")
        key = _SPELLINGS.get(key, key)
        is_character = len(key) == 1 and key.isprintable()
        where = f"{path}: [{context}] {action}"
        if not (is_character or key in _NAMED_KEYS - _NEVER_ARRIVE):
            raise NightdeskError(
                f"{where}: {written!r} is not a key that a terminal sends. "
                "Give one character, or a name such as enter, tab, f2 or ctrl+f."
            )
        if context == "input" and (is_character or key == "space"):
            raise NightdeskError(f"{where}: {written!r} has to type in an input. Give a named key.")
        keys.append(key)
    return Binding(tuple(dict.fromkeys(keys)), description, yields)


def _refuse_unknown(path: Path, what: str, name: str, known: Iterable[str]) -> None:
    if name not in known:
        close = get_close_matches(name, list(known), n=1)
        cure = f"Did you mean {close[0]!r}?" if close else f"The names are in {DEFAULTS.resolve()}."
        raise NightdeskError(f"{path}: there is no {what} called {name!r}. {cure}")


def _give_way(bindings: dict[str, Binding]) -> None:
    taken = {key for binding in bindings.values() if not binding.yields for key in binding.keys}
    for action, binding in bindings.items():
        if binding.yields:
            free = tuple(key for key in binding.keys if key not in taken)
            bindings[action] = replace(binding, keys=free)


def _find_a_key(bindings: dict[str, Binding], codebook: Codebook) -> None:
    """A team's own codebook starts an event with the first letter of its noun that is free."""
    action = f"new.{codebook.name}"
    if bindings[action].is_unset:
        taken = {key for binding in bindings.values() for key in binding.keys}
        letters = (case for each in codebook.noun + ascii_letters for case in (each, each.upper()))
        free = [each for each in letters if each in ascii_letters and each not in taken]
        bindings[action] = replace(bindings[action], keys=tuple(free[:1]))


def _refuse_clashes(path: Path, context: str, bindings: Mapping[str, Binding]) -> None:
    taken: dict[str, str] = {}
    for action, binding in bindings.items():
        for key in binding.keys:
            if taken.setdefault(key, action) != action:
                raise NightdeskError(
                    f"{path}: in [{context}], {key!r} is given to both {taken[key]} and {action}. "
                    "Give one of them another key, or [] for none."
                )
