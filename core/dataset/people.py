"""Named victims, recognised across reports."""

import secrets

from msgspec.structs import replace

from nightdesk.core.codebook.names import name_key
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.records import Person, Value, Values
from nightdesk.core.store import people

# No vowels, so that a code never spells a word, let alone a name.
_CODE_LETTERS = "23456789BCDFGHJKMNPQRSTVWXZ"


def name_of(person: Person) -> str | None:
    name = person.values.get("name")
    return str(name) if name else None


def with_codes(dataset: Dataset, values: Values, event_values: Values) -> Values:
    """Give each named person a code: that of the event's person of the same name, or a new one.

    The coder who linked the report has seen both names, which confirms the match.
    """
    known = {name_key(name): row.code for row in people_in(event_values) if (name := name_of(row))}

    def coded(row: str | Person) -> str | Person:
        if not isinstance(row, Person):
            return row
        if not (name := name_of(row)):
            return replace(row, code=None)
        # Popped, since two namesakes in one report are two people.
        code = row.code or known.pop(name_key(name), None) or _new_code()
        people.insert_person(dataset.store, code, name, name_key(name))
        return replace(row, code=code)

    def with_coded_rows(value: Value) -> Value:
        return tuple(map(coded, value)) if isinstance(value, tuple) else value

    return {name: with_coded_rows(value) for name, value in values.items()}


def _new_code() -> str:
    return "P" + "".join(secrets.choice(_CODE_LETTERS) for _ in range(9))
