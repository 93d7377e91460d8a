"""Reviews never change, so merged people and renamed tags are applied as they are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Person, Value, Values
from nightdesk.core.store import Store
from nightdesk.core.store.people import surviving_code
from nightdesk.core.store.tags import team_tags


@dataclass(frozen=True)
class Renames:
    tags: Mapping[str, str]
    store: Store
    _people: dict[str, str] = field(default_factory=dict)
    """Looked up as they are met, since years of work merge many."""

    @classmethod
    def load(cls, store: Store) -> Self:
        tags = {name: tag.replaced_by for name, tag in team_tags(store).items() if tag.replaced_by}
        return cls(tags, store)

    def tag(self, name: str) -> str:
        return latest_name(self.tags, name)

    def person(self, code: str) -> str:
        if code not in self._people:
            self._people[code] = surviving_code(self.store, code)
        return self._people[code]

    def apply(self, codebook: Codebook | None, values: Values) -> Values:
        tagged = tag_fields(codebook) if codebook and self.tags else ()
        changed = {
            name: self._rows(value, name in tagged)
            for name, value in values.items()
            if isinstance(value, tuple) and value and (name in tagged or type(value[0]) is Person)
        }
        return values | changed if changed else values

    def _rows(self, value: tuple[str | Person, ...], is_tags: bool) -> Value:
        if is_tags:
            return tuple(dict.fromkeys(self.tag(str(name)) for name in value))
        return tuple(
            replace(row, code=self.person(row.code))
            if isinstance(row, Person) and row.code
            else row
            for row in value
        )


def latest_name(replaced_by: Mapping[str, str], name: str) -> str:
    """Follow a chain of renames or merges to its end."""
    for _ in replaced_by:
        if name not in replaced_by:
            break
        name = replaced_by[name]
    return name


def tag_fields(codebook: Codebook) -> list[str]:
    return [field.name for field in codebook.fields if field.kind.name == "tags"]
