"""A list of people and groups, each with the same columns."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from nightdesk.core.codebook.kinds import fields
from nightdesk.core.codebook.kinds.base import (
    Context,
    Json,
    Kind,
    Part,
    TableColumns,
    read_text,
    read_texts,
    refusal,
)
from nightdesk.core.codebook.kinds.fields import Field
from nightdesk.core.codebook.kinds.plain import NumberKind, TextKind
from nightdesk.core.codebook.names import name_key
from nightdesk.core.codebook.numerals import read_count
from nightdesk.core.codebook.phrases import sizes_in, words_in
from nightdesk.core.codebook.sizes import read_group
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import ERASED, Person, Span, Value
from nightdesk.core.text import clean_line, counted

CODE_KEY = "person_id"
APART_KEY = "not_person_ids"
AMONG_KEY = "among_ids"
_GROUP = re.compile(r"group(?: of ([0-9,]+))?(?::? (.+))?")


class PeopleKind(Kind):
    name = "people"
    holds = tuple
    colour = "people"
    edited_by = "grid"
    hint = "names, or groups such as 12 students, with ; between them"
    longest = 20_000
    upset_by = ("number", "name")
    question = "Who were the {label} of the {noun}?"

    def __init__(self, key: str, columns: Sequence[Field], noun: str) -> None:
        super().__init__(key)
        self.columns = tuple(columns)
        self.noun = noun
        self._kinds = {column.name: type(column.kind) for column in columns}

    def fits(self, value: Value) -> bool:
        return isinstance(value, tuple) and all(isinstance(row, Person) for row in value)

    def parts(self) -> tuple[Part, ...]:
        """How many they are. Each column has parts of its own."""
        return (Part(self.key, lambda rows: sum(map(headcount, rows)), is_number=True),)

    def in_table(self, *, with_venue: bool) -> TableColumns:
        return TableColumns([self.key], lambda rows: [self.show(rows)])

    def from_record(self, record: Json) -> tuple[Person, ...] | None:
        rows = record.get(self.key)
        if rows is None:
            return None
        if not isinstance(rows, list | tuple) or not all(isinstance(row, dict) for row in rows):
            # What was given is not quoted, since it may hold names.
            raise refusal(self.key, type(rows).__name__, "a list of objects")
        return tuple(self._read_row(row, n) for n, row in enumerate(rows, start=1)) or None

    def _read_row(self, row: Json, number: int) -> Person:
        """A row has no place for extras, so keys with no column stay among its values."""
        try:
            values, unknown = fields.from_record(self.columns, row)
            ids = {key: _numbers_as_text(row.get(key)) for key in (CODE_KEY, APART_KEY, AMONG_KEY)}
            code = read_text(ids, CODE_KEY)
            apart, among = (tuple(read_texts(ids, key)) for key in (APART_KEY, AMONG_KEY))
        except NightdeskError as error:
            raise NightdeskError(f"In “{self.key}”, row {number}: {error}") from None
        for key, given in unknown.items():
            name, value = clean_line(key), _as_value(given)
            if name not in (*ids, *self._kinds) and value not in (None, "", ()):
                values[name] = value
        return Person(values, code, apart=apart, among=among)

    def _offers(self, typed: str, context: Context) -> list[tuple[Person, ...]]:
        rows = tuple(self._typed_row(part.strip()) for part in typed.split(";") if part.strip())
        return [rows] if rows else []

    def _typed_row(self, typed: str) -> Person:
        if shown := _GROUP.fullmatch(typed):
            size, words = read_count(shown[1] or ""), shown[2]
        elif group := read_group(typed):
            size, words = group
        else:
            return Person({"name": typed})
        parts = {("size", NumberKind): size, ("keywords", TextKind): words or None}
        columns = self._kinds.items()
        return Person({c[0]: v for c, v in parts.items() if c in columns and v is not None})

    def proper_names(self, value: Value) -> list[Value]:
        rows = value if isinstance(value, tuple) else ()
        return [(row,) for row in rows if isinstance(row, Person) and row.name]

    def _find(self, value: tuple[Person, ...], text: str, context: Context) -> list[Span]:
        return [span for row in value for span in _find_person(row, text)]

    def _show(self, value: tuple[Person, ...]) -> str:
        return "; ".join(map(describe, value))

    def _brief(self, value: tuple[Person, ...]) -> str:
        named = sum("name" in row.values for row in value)
        parts = {self.noun: named, "group": len(value) - named}
        return " and ".join(counted(number, noun) for noun, number in parts.items() if number)

    def _identity(self, value: tuple[Person, ...]) -> Hashable:
        return frozenset(Counter(map(self._row_identity, value)).items())

    def _row_identity(self, row: Person) -> Hashable:
        return tuple(
            name_key(str(value))
            if column.name == "name" and value is not None
            else column.kind.identity(value)
            for column in self.columns
            for value in [row.values.get(column.name)]
        )

    def _terms(self, value: tuple[Person, ...]) -> list[str]:
        terms = [str(row.values["name"]) for row in value if "name" in row.values]
        for column in self.columns:
            known = [row.values[column.name] for row in value if column.name in row.values]
            terms += [term for cell in known for term in column.kind.terms(cell)]
        return list(dict.fromkeys(terms))

    def _problems(self, value: tuple[Person, ...]) -> list[str]:
        problems = []
        for number, row in enumerate(value, start=1):
            for column in self.columns:
                cell = row.values.get(column.name)
                found = [] if cell is None else column.kind.problems(cell)
                if cell is None and column.required and not column.defaults_to:
                    found = [f"Fill in “{column.label}”."]
                problems += [f"{self.noun.capitalize()} {number}: {text}" for text in found]
        return problems

    def _to_record(self, value: tuple[Person, ...] | None) -> dict[str, Any]:
        rows = [
            fields.to_record(self.columns, row.values)
            | {key: ids for key, ids in codes.items() if ids}
            for row in value or ()
            for codes in [{CODE_KEY: row.code, APART_KEY: [*row.apart], AMONG_KEY: [*row.among]}]
        ]
        return {self.key: rows}


def headcount(row: Person) -> int:
    """A group counts as its size, or as one where that is not known."""
    size = row.values.get("size")
    return size if type(size) is int else 1


def describe(row: Person) -> str:
    """The name, or `group of 12: students`."""
    if "name" in row.values:
        return str(row.values["name"])
    if ERASED in row.values:
        return "erased person"
    size, keywords = row.values.get("size"), row.values.get("keywords")
    return "group" + ("" if size is None else f" of {size}") + (f": {keywords}" if keywords else "")


def _find_person(row: Person, text: str) -> list[Span]:
    """The whole name, or else its last word. A group goes by its number and its description."""
    if row.name:
        return words_in(text, [row.name]) or words_in(text, row.name.split()[-1:])
    size, keywords = row.values.get("size"), str(row.values.get("keywords", ""))
    described = words_in(text, [keywords])
    counts = [span for span, amount in sizes_in(text) if amount.number == size] if size else []
    both = [
        Span(count.start, words.end)
        for count in counts[:20]
        for words in described
        if 0 <= words.start - count.end < 30
    ]
    return both or described or counts


def _numbers_as_text(given: Any) -> Any:
    """People number their rows 1, 2, 3, which pandas writes as 1.0."""
    if isinstance(given, list):
        return [*map(_numbers_as_text, given)]
    return str(given).removesuffix(".0") if type(given) in (int, float) else given


def _as_value(given: Any) -> Value:
    if isinstance(given, int):
        return given
    if given is None or isinstance(given, str):
        return clean_line(given or "")
    if isinstance(given, list | tuple) and all(isinstance(item, str) for item in given):
        return tuple(map(clean_line, given))
    return json.dumps(given)
