"""Fields with a fixed list of options: flag, choice, choices and status."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

from nightdesk.core.codebook.kinds.base import (
    FORMER,
    Context,
    Json,
    Kind,
    Mention,
    Option,
    Part,
    commonest,
    is_names,
    read_text,
    read_texts,
    refusal,
)
from nightdesk.core.codebook.kinds.completion import matching
from nightdesk.core.codebook.phrases import LOOKS_AHEAD, stems_in
from nightdesk.core.records import Span, Value
from nightdesk.core.text import fold

_YES_OR_NO = {"yes": True, "no": False, "true": True, "false": False, "1": True, "0": False}


class FlagKind(Kind):
    name = "flag"
    holds = bool
    edited_by = "stepping"
    is_stated = False
    hint = "yes or no"
    options = (Option("yes", "yes"), Option("no", "no"))
    is_told_by_label = True
    upset_by = ("negation",)

    def in_summary(self, value: Value, label: str) -> str:
        return ""

    def from_record(self, record: Json) -> bool | None:
        return _read_flag(record, self.key)

    def _offers(self, typed: str, context: Context) -> list[bool]:
        return [flag for word, flag in _YES_OR_NO.items() if word.startswith(typed.lower())]

    def _steps(self) -> list[Value | None]:
        return [True, False, None]

    def _show(self, value: bool) -> str:
        return "yes" if value else "no"

    def _combine(self, values: list[bool]) -> Value:
        """One article's silence does not undo what another one reports."""
        return any(values)


class OptionsKind(Kind):
    """What choice and choices share."""

    is_stated = False

    def __init__(self, key: str, options: Sequence[Option], unknown: str | None = None) -> None:
        super().__init__(key)
        self.options = tuple(options)
        self.unknown = unknown
        self.labels = {option.name: option.label for option in options}
        self.hint = f"one of: {', '.join(self.labels.values())}"
        self._names = {label: name for name, label in self.labels.items()} | {
            name: name for name in self.labels
        }
        self._folded_names = {fold(text): name for text, name in self._names.items()}

    def mentions(self, text: str, context: Context) -> list[Mention]:
        found = [
            (span, (option.name,) if self.is_list else option.name)
            for option in self.options
            for span in stems_in(text, option.words or [option.label])
        ]
        return sorted(found, key=lambda mention: mention[0].start)

    def _find(self, value: Value, text: str, context: Context) -> list[Span]:
        chosen = (option for option in self.options if option.name in self.terms(value))
        return [span for each in chosen for span in stems_in(text, each.words or [each.label])]

    def parts(self) -> tuple[Part, ...]:
        return (Part(self.key, stored="terms", show=self._label, is_list=self.is_list),)

    def _label(self, name: str) -> str:
        """An option that the team has since removed goes by its name."""
        return self.labels.get(name, name)

    def _matching(self, typed: str) -> list[str]:
        names = [self._names[text] for text in matching(typed, list(self._names))]
        # What begins the label on the screen comes first: "state" before "other state".
        names.sort(key=lambda name: not fold(self.labels[name]).startswith(fold(typed)))
        exact = [self._folded_names[fold(typed)]] if fold(typed) in self._folded_names else []
        return list(dict.fromkeys(exact + names)) or self._defined_by(fold(typed))

    def _defined_by(self, word: str) -> list[str]:
        """The word "police" finds the option whose definition has it."""
        found = (option for option in self.options if f" {word}" in f" {fold(option.definition)}")
        return [option.name for option in found] if len(word) > 3 else []

    def _recorded(self, text: str) -> str | None:
        if name := self._names.get(text) or self._folded_names.get(fold(text)):
            return name
        if fold(text) in ("unknown", fold(self.unknown or "unknown")):
            return None
        raise refusal(self.key, text, f"one of: {', '.join(self.labels)}")


class ChoiceKind(OptionsKind):
    name = "choice"
    holds = str

    def from_record(self, record: Json) -> str | None:
        text = read_text(record, self.key)
        return text and self._recorded(text)

    def _offers(self, typed: str, context: Context) -> list[str]:
        return self._matching(typed)

    def _show(self, value: str) -> str:
        return self._label(value)

    def _combine(self, values: list[str]) -> Value:
        vague = [option.name for option in self.options if option.vague]
        return commonest([value for value in values if value not in vague] or values, str)

    def _terms(self, value: str) -> list[str]:
        return [value]

    def _to_record(self, value: str | None) -> dict[str, Any]:
        if value is None or value in self.labels:
            return {self.key: value or self.unknown}
        return {self.key: self.unknown, FORMER + self.key: value}


class ChoicesKind(OptionsKind):
    name = "choices"
    holds = tuple
    colour = "harm"
    is_list = True
    upset_by = ("negation",)

    def fits(self, value: Value) -> bool:
        return is_names(value)

    def marks(self, text: str, context: Context) -> list[Span]:
        return stems_in(text, (stem for option in self.options for stem in option.words))

    def toggles(self, value: Value | None) -> list[tuple[Option, bool, Value]]:
        ticked = self.terms(value) if value else []
        return [
            (option, True, tuple(name for name in ticked if name != option.name))
            if option.name in ticked
            else (option, False, (*ticked, option.name))
            for option in self.options
        ]

    def from_record(self, record: Json) -> tuple[str, ...] | None:
        names = map(self._recorded, read_texts(record, self.key))
        return tuple(dict.fromkeys(filter(None, names))) or None

    def _offers(self, typed: str, context: Context) -> list[tuple[str, ...]]:
        # A label may hold a comma, and "kill tort" has no separator at all.
        for separator in ("[;]", "[;,+]", "[;,+ ]"):
            found = [self._matching(part) for part in re.split(separator, typed) if part.strip()]
            if found and all(found):
                earlier = [names[0] for names in found[:-1]]
                return [tuple(dict.fromkeys([*earlier, name])) for name in found[-1]]
        return []

    def _show(self, value: tuple[str, ...]) -> str:
        return "; ".join(map(self._label, value))

    def _identity(self, value: tuple[str, ...]) -> Hashable:
        return frozenset(value)

    def _combine(self, values: list[tuple[str, ...]]) -> Value:
        return tuple(dict.fromkeys(name for value in values for name in value))

    def _terms(self, value: tuple[str, ...]) -> list[str]:
        return list(value)

    def _to_record(self, value: tuple[str, ...] | None) -> dict[str, Any]:
        record = {self.key: [name for name in value or () if name in self.labels]}
        removed = [name for name in value or () if name not in self.labels]
        return record | {FORMER + self.key: removed} if removed else record


class StatusKind(ChoiceKind):
    name = "status"
    default = "held"
    edited_by = "stepping"
    is_provisional = True
    upset_by = ("date", "negation")

    def __init__(self, key: str) -> None:
        options = (
            Option("held", "held", "It took place, or is under way."),
            Option("planned", "planned", "It is announced for later. Its size is a forecast."),
            Option("cancelled", "cancelled", "It was announced, then called off or prevented."),
        )
        super().__init__(key, options)

    @property
    def keys(self) -> tuple[str, ...]:
        return "future", "cancelled"

    def parts(self) -> tuple[Part, ...]:
        return (Part(self.key, stored="status"),)

    def fits(self, value: Value) -> bool:
        return isinstance(value, str) and value in self.labels

    def from_record(self, record: Json) -> str:
        future, cancelled = _read_flag(record, "future"), _read_flag(record, "cancelled")
        return "cancelled" if cancelled else "planned" if future else "held"

    def mentions(self, text: str, context: Context) -> list[Mention]:
        """Nothing says "held": it is what an article means unless it says otherwise."""
        called_off = stems_in(text, ("cancel", "called off.", "calls off.", "postpone"))
        planned = [Span(*found.span()) for found in LOOKS_AHEAD.finditer(text)]
        return [*((at, "cancelled") for at in called_off), *((at, "planned") for at in planned)]

    def _find(self, value: Value, text: str, context: Context) -> list[Span]:
        return [span for span, status in self.mentions(text, context) if status == value]

    def _steps(self) -> list[Value | None]:
        """Every event has a status."""
        return [option.name for option in self.options]

    def _brief(self, value: str) -> str:
        return "" if value == self.default else value

    def _combine(self, values: list[str]) -> Value:
        """What happened beats what was called off, which beats what was announced."""
        return min(values, key=("held", "cancelled", "planned").index)

    def _to_record(self, value: str | None) -> dict[str, Any]:
        """A reader that knows only `future` must not count a cancelled event as held."""
        if value == "cancelled":
            return {"future": True, "cancelled": True}
        return {"future": value == "planned"}


def _read_flag(record: Json, key: str) -> bool | None:
    given = record.get(key)
    word = str(given).strip().lower()
    if given is None or not word:
        return None
    if word not in _YES_OR_NO:
        raise refusal(key, given, "true or false")
    return _YES_OR_NO[word]
