"""A field, and what is done to all the fields of an event or of a person alike."""

from collections.abc import Sequence
from typing import Any

import msgspec

from nightdesk.core.codebook.kinds.base import FORMER, Json, Kind, is_names
from nightdesk.core.records import Record, Values


class Field(Record, frozen=True):
    """One thing that is recorded. Its `kind` knows how a value is typed, shown and combined."""

    name: str
    label: str
    definition: str
    kind: Kind
    private: bool = False
    """It could give a victim away. A people field is private if one of its columns is."""
    inherited: bool = False
    """A new event starts with the focused one's value; for a place, with its town."""
    cloned: bool = False
    fields: "tuple[Field, ...]" = ()
    """The columns of a people field."""
    required: bool = False
    only_if: str | None = None
    """A flag: "no" there clears this field, and a value here sets it to "yes"."""
    defaults_to: str | None = None
    """For a column: the event's field that stands in while the column is blank."""
    doubt_if_blank: str | None = None
    """A question to stop at if the field is blank; for a column, blank in every row."""
    omit_unknown: bool = False
    """An unknown value leaves no key in a record."""
    question: str = ""
    """What the pre-fill asks of an article. Without one, it makes one from the kind and label."""
    words: tuple[str, ...] = ()
    """Stems that stand near the value in an article."""


def to_record(fields: Sequence[Field], values: Values) -> dict[str, Any]:
    """A value whose field was removed is written too: under its old name if it reads the same."""
    record: dict[str, Any] = {}
    for field in fields:
        if field.name in values or not field.omit_unknown:
            record |= field.kind.to_record(values.get(field.name))
    for name in sorted(values.keys() - {field.name for field in fields}):
        is_taken = any(name in field.kind.keys for field in fields)
        is_plain = isinstance(values[name], int | str) or is_names(values[name])
        key = name if is_plain and not is_taken else FORMER + name
        record[key] = msgspec.to_builtins(values[name])
    return record


def from_record(fields: Sequence[Field], record: Json) -> tuple[Values, dict[str, Any]]:
    """The values, and the keys that belong to no field."""
    keys = {key for field in fields for key in field.kind.keys}
    known, unknown = {}, {}
    for key, given in record.items():
        plain = key if key in keys else key.strip().lower()
        if plain in keys and (plain == key or plain not in record):
            known[plain] = given
        else:
            unknown[key] = given
    values = {field.name: field.kind.from_record(known) for field in fields}
    return {name: value for name, value in values.items() if value is not None}, unknown


def combined(fields: Sequence[Field], reports: Sequence[Values]) -> Values:
    """Field by field. A value whose field was removed is kept as first reported."""
    values = {name: value for report in reversed(reports) for name, value in report.items()}
    for field in fields:
        if field.name in values:
            values[field.name] = field.kind.combine(
                [report[field.name] for report in reports if field.name in report]
            )
    return values
