"""Reviews never change, so merged people and renamed tags are applied as they are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset.event_values import with_rows
from nightdesk.core.records import Person, Values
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
        values = with_rows(values, self._row)
        if not (codebook and self.tags):
            return values
        return values | {
            name: tuple(dict.fromkeys(self.tag(str(tag)) for tag in tags))
            for name in tag_fields(codebook)
            if isinstance(tags := values.get(name), tuple)
        }

    def _row(self, row: Person) -> Person:
        return replace(row, code=self.person(row.code)) if row.code else row


def latest_name(replaced_by: Mapping[str, str], name: str) -> str:
    """Follow a chain of renames or merges to its end."""
    for _ in replaced_by:
        if name not in replaced_by:
            break
        name = replaced_by[name]
    return name


def tag_fields(codebook: Codebook) -> list[str]:
    return [field.name for field in codebook.fields if field.kind.name == "tags"]
