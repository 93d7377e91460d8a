"""What every kind of field can do."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from datetime import date
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import msgspec

from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Matter, Person, Place, Record, Span, Value
from nightdesk.core.text import clean_line

Item = TypeVar("Item")
Json = Mapping[str, Any]
Colour = Literal["date", "place", "size", "people", "harm"]
Mention = tuple[Span, Value]
"""Some words of a text, and a value that they may mean."""
FORMER = "former_"
"""Marks the record key of a value that its field can no longer hold."""


class Context(Record, frozen=True):
    """What typed input is read against."""

    today: date | None = None
    """The article's publication date."""
    planned: bool = False
    near: Place | None = None
    tags: Sequence[str] = ()
    """The team's own tags, most used first."""
    retired: frozenset[str] = frozenset()


class Option(Record, frozen=True):
    name: str
    label: str
    definition: str = ""
    vague: bool = False
    """It gives way to any other option when reports are combined."""
    words: tuple[str, ...] = ()
    """Stems that point the pre-fill to it."""


Label = str | int | float | bool
"""One value of a part, such as `2019-03`, `OH` or 400."""


class Part(Record, frozen=True):
    """A field, or a piece of one, that a query can filter, sort and count by."""

    name: str
    read: Callable[[Any], Any] = lambda value: value
    """From the field's value to a label or None or, if the part `is_list`, to several."""
    stored: str | None = None
    """What the database indexes this under, which is quicker to read than every event."""
    reduce: Callable[[Any], Label | None] | None = None
    """A last step for each label, such as from a date to its month."""
    show: Callable[[Any], str] = str
    is_list: bool = False
    is_number: bool = False
    is_time: bool = False
    once_held: bool = False
    """Until the event is held it is a forecast, which a query passes over."""
    pinpoints: bool = False
    """It is finer than a month or a region."""
    within: str | None = None
    """The part that tells two of one name apart, as the country does for India's and Pakistan's
    Punjab."""


class TableColumns(NamedTuple):
    names: Sequence[str]
    cells: Callable[[Any], Iterable[Label | None]]
    """From a value that fits the kind to a cell for each of the names."""


class Kind(ABC):
    """A kind of field: how its values are typed, shown, found in a text, combined and recorded.

    Other code asks a kind what it is like, through the attributes here, and never for its name.
    A stored value may date from when its field was of another kind, so the public methods take
    any value, and hand the underscored ones only those that fit.
    """

    name: ClassVar[str]
    """What a codebook calls it, after `kind =`."""
    holds: ClassVar[type]
    hint: str
    """What to type, to follow the word "Type"."""
    options: tuple[Option, ...] = ()
    default: Value | None = None
    longest = 1_000
    """Characters of typed input. More is a stray paste."""
    colour: ClassVar[Colour | None] = None
    """What its values are painted in, in an article and on the form alike."""
    edited_by: ClassVar[Literal["typing", "stepping", "grid"]] = "typing"
    """What the field's key does: open an input, take the next option, or open the grid."""
    is_stated: ClassVar[bool] = True
    """An article gives the value in so many words. If not, its words only point to the value."""
    is_often_unstated: ClassVar[bool] = False
    """Many articles never give it, so a blank is always worth offering."""
    is_told_by_label: ClassVar[bool] = False
    """The field's label, such as "arrests", is a word that stands near the value in an article."""
    is_list: ClassVar[bool] = False
    """Its value is several names, each of which is put in or taken out alone."""
    is_figure: ClassVar[bool] = False
    """If a copy of the article changes its words, the new words can be read as its value."""
    is_forecast: ClassVar[bool] = False
    """Until the event is held, its value is what was expected, and is never counted."""
    is_provisional: ClassVar[bool] = False
    """What a plan has for it gives way to news of what became of the plan."""
    tells_events_apart: ClassVar[bool] = False
    """A report with another value may well be of another event."""
    upset_by: ClassVar[tuple[Matter, ...]] = ()
    """The changes in a copy of an article that put the value in doubt."""
    question: ClassVar[str] = ""
    """What the pre-fill asks of an article, given the codebook's `noun` and the field's `label`."""
    main_question: ClassVar[str] = ""
    """The same for the field that is named after its kind. `of` says which event is meant."""

    def __init__(self, key: str) -> None:
        self.key = key

    def fits(self, value: Value) -> bool:
        return type(value) is self.holds

    def show(self, value: Value | None) -> str:
        """Empty for an unknown value."""
        if value is None:
            return ""
        return self._show(value) if self.fits(value) else _in_plain_words(value)

    def brief(self, value: Value) -> str:
        """In few words, and none that could give a victim away."""
        return self._brief(value) if self.fits(value) else ""

    def in_summary(self, value: Value, label: str) -> str:
        """For a one-line summary, where a value has its label only if it means nothing alone."""
        return self.brief(value)

    def show_beside(self, value: Value | None, other: Value | None) -> str:
        """For a value that stands under another, which the coder has just read."""
        return self.show(value)

    def as_typed(self, value: Value | None) -> str:
        """Text that parses back to the value."""
        return self._as_typed(value) if value is not None and self.fits(value) else self.show(value)

    def same(self, a: Value | None, b: Value | None) -> bool:
        return a == b or self.identity(a) == self.identity(b)

    def identity(self, value: Value | None) -> Hashable:
        """Equal for two values that a coder would call the same."""
        if value is None:
            return None
        return self._identity(value) if self.fits(value) else ("misfit", repr(value))

    def offers(self, typed: str, context: Context) -> list[Value]:
        """The readings of typed input, best first."""
        typed = clean_line(typed)
        return list(self._offers(typed, context)) if 0 < len(typed) <= self.longest else []

    def parse(self, typed: str, context: Context) -> Value:
        if offers := self.offers(typed, context):
            return offers[0]
        if len(typed) > self.longest:
            raise NightdeskError(f"That is over {self.longest:,} characters. Type {self.hint}.")
        raise NightdeskError(f"Cannot read “{clean_line(typed)[:60]}”. Type {self.hint}.")

    def mentions(self, text: str, context: Context) -> list[Mention]:
        """The values that a passage could give this field, in the order of their words."""
        return []

    def find(self, value: Value, text: str, context: Context) -> list[Span]:
        """Where a text gives this value, the most telling words first."""
        return self._find(value, text, context) if self.fits(value) else []

    def marks(self, text: str, context: Context) -> list[Span]:
        """The words of a passage to paint in the kind's colour, whatever is on the form."""
        return []

    def proper_names(self, value: Value) -> list[Value]:
        """The parts of a value that are painted wherever the text has them."""
        return []

    def toggles(self, value: Value | None) -> list[tuple[Option, bool, Value]]:
        """Where options are ticked: each, whether it is ticked, and the value if that changes."""
        return []

    def next_value(self, value: Value | None) -> Value | None:
        """Where one key steps through the options: the value after this one."""
        steps = self._steps()
        return steps[(steps.index(value) + 1) % len(steps)] if value in steps else steps[0]

    def other_side(self, value: Value, context: Context) -> Value | None:
        """The value that those who oppose the event would have, if there is one."""
        return None

    def combine(self, values: Sequence[Value]) -> Value:
        """An event's value, from the known values of its reports, oldest first."""
        fitting = [value for value in values if self.fits(value)] or [values[0]]
        return fitting[0] if len(fitting) == 1 else self._combine(fitting)

    def terms(self, value: Value) -> list[str]:
        """What a search for events should find it by."""
        return self._terms(value) if self.fits(value) else []

    def parts(self) -> tuple[Part, ...]:
        """What a query can filter, sort and count by. The first stands for the whole field."""
        return (Part(self.key, show=self._show, is_number=self.holds is int),)

    def settled(self, value: Value, before: Value | None) -> Value:
        """What a coder's change from `before` to `value` comes to."""
        return value

    def standard(self, value: Value) -> Value:
        """The value in the one form that an event has it in, however a report wrote it."""
        return value

    def problems(self, value: Value) -> list[str]:
        """Why the value cannot be confirmed."""
        return self._problems(value) if self.fits(value) else []

    def inherited(self, value: Value) -> Value | None:
        """The part of the value that a new event or a clone starts with."""
        return value

    @property
    def is_main(self) -> bool:
        """Whether the field is named after its kind, as an event's own `date` and `place` are."""
        return self.key == self.name

    @property
    def keys(self) -> tuple[str, ...]:
        """Every key that it may write in a record."""
        return (self.key,)

    def to_record(self, value: Value | None) -> dict[str, Any]:
        if value is None or self.fits(value):
            return self._to_record(value)
        return self._to_record(None) | {FORMER + self.key: msgspec.to_builtins(value)}

    def in_table(self, *, with_venue: bool) -> TableColumns:
        """The columns that a tidy table has for the field."""
        if self.is_list:
            return TableColumns([self.key], lambda names: ["; ".join(names)])
        return TableColumns([self.key], lambda value: [value])

    @abstractmethod
    def from_record(self, record: Json) -> Value | None: ...

    @abstractmethod
    def _offers(self, typed: str, context: Context) -> Iterable[Value]: ...

    def _find(self, value: Any, text: str, context: Context) -> list[Span]:
        return [span for span, each in self.mentions(text, context) if self.same(each, value)]

    def _steps(self) -> list[Value | None]:
        return [*(option.name for option in self.options), None]

    def _show(self, value: Any) -> str:
        return str(value)

    def _brief(self, value: Any) -> str:
        return self._show(value)

    def _as_typed(self, value: Any) -> str:
        return self._show(value)

    def _identity(self, value: Any) -> Hashable:
        identity: Hashable = value
        return identity

    def _combine(self, values: list[Any]) -> Value:
        value: Value = commonest(values, self._identity)
        return value

    def _terms(self, value: Any) -> list[str]:
        return []

    def _problems(self, value: Any) -> list[str]:
        return []

    def _to_record(self, value: Any) -> dict[str, Any]:
        return {self.key: value}

    def _part_key(self, part: str) -> str:
        """`city` in the field that is named after its kind; `origin_city` in any other."""
        return part if self.is_main else f"{self.key}_{part}"


def commonest(items: Sequence[Item], identity: Callable[[Item], Hashable]) -> Item:
    """The earliest wins a tie, so that one more report does not flip an event."""
    counts = Counter(map(identity, items))
    return max(items, key=lambda item: counts[identity(item)])


def most_specific(items: Sequence[Item], parts: Callable[[Item], Sequence[Hashable]]) -> Item:
    """The fullest of the items that follow the majority on each part, broadest part first."""
    rows = [(item, parts(item)) for item in items]
    for level in range(len(rows[0][1])):
        if stated := [row[level] for _, row in rows if row[level] is not None]:
            winner = Counter(stated).most_common(1)[0][0]
            rows = [(item, row) for item, row in rows if row[level] in (None, winner)]
    return max(rows, key=lambda pair: sum(part is not None for part in pair[1]))[0]


def is_names(value: Value) -> bool:
    return isinstance(value, tuple) and all(isinstance(item, str) for item in value)


def refusal(key: str, given: object, wanted: str) -> NightdeskError:
    return NightdeskError(f"“{key}” is {clean_line(repr(given))[:60]}, but must be {wanted}.")


def read_text(record: Json, key: str) -> str | None:
    given = record.get(key)
    if given is None or isinstance(given, str):
        return clean_line(given or "") or None
    raise refusal(key, given, "text")


def read_texts(record: Json, key: str) -> list[str]:
    """A list, or one text with semicolons."""
    given = record.get(key)
    items = given.split(";") if isinstance(given, str) else [] if given is None else given
    if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items):
        return [text for item in items if (text := clean_line(item))]
    raise refusal(key, given, "a list of names")


def _in_plain_words(value: Value | Person) -> str:
    """Shows a value of any kind, without naming anybody."""
    if isinstance(value, Person):
        return "a person"
    if isinstance(value, tuple):
        return "; ".join(map(_in_plain_words, value))
    if isinstance(value, Record):
        return ", ".join(str(part) for part in msgspec.structs.astuple(value) if part is not None)
    return str(value)
