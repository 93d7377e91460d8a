"""Tags and people under today's names, after the team's additions, renames and merges.

Reviews never change, so these are applied to values as they are read.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.dataset.event_values import with_rows
from nightdesk.core.records import Person, SuggestedReport, Value, Values
from nightdesk.core.store import Store
from nightdesk.core.store.people import surviving_code
from nightdesk.core.store.tags import TeamTag, team_tags


@dataclass(frozen=True)
class Renames:
    """Gives a tag or a person's code as it is today, after renames and merges."""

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
    return [field.name for field in codebook.fields_of(TagsKind)]


def with_team_tags(store: Store, codebook: Codebook) -> Codebook:
    """A renamed tag keeps its kind, its usual category and its opposite."""
    changes = tuple(team_tags(store).values())
    if not changes:
        return codebook
    fields = tuple(
        replace(field, kind=_changed(field.kind, changes))
        if isinstance(field.kind, TagsKind)
        else field
        for field in codebook.fields
    )
    return replace(codebook, fields=fields)


def tags_kind(store: Store, codebook: Codebook) -> TagsKind | None:
    field = with_team_tags(store, codebook).tags_field
    return field.kind if field and isinstance(field.kind, TagsKind) else None


def retired_tags(store: Store) -> frozenset[str]:
    """Names that are no longer offered, the old names of renamed tags among them."""
    return frozenset(
        tag.name for tag in team_tags(store).values() if tag.retired or tag.replaced_by
    )


class PrefillTags:
    """Makes a pre-fill fit to offer. A model goes on guessing the tags that it was trained on."""

    def __init__(self, store: Store) -> None:
        self._renames, self._retired = Renames.load(store), retired_tags(store)

    def values(self, codebook: Codebook, values: Values) -> Values:
        tagged = tag_fields(codebook)
        offered = {
            name: self._tags(value) if name in tagged else value
            for name, value in self._renames.apply(codebook, values).items()
        }
        return {name: value for name, value in offered.items() if value is not None}

    def report(self, codebook: Codebook, report: SuggestedReport) -> SuggestedReport:
        guesses = report.guesses | {
            name: replace(guess, alternatives=tuple(map(self._tags, guess.alternatives)))
            for name in tag_fields(codebook)
            if (guess := report.guesses.get(name))
        }
        return replace(report, values=self.values(codebook, report.values), guesses=guesses)

    def _tags(self, value: Value | None) -> Value | None:
        if not isinstance(value, tuple):
            return value
        names = dict.fromkeys(self._renames.tag(str(name)) for name in value)
        return tuple(name for name in names if name not in self._retired) or None


@lru_cache(maxsize=8)
def _changed(kind: TagsKind, changes: tuple[TeamTag, ...]) -> TagsKind:
    replaced_by = {tag.name: tag.replaced_by for tag in changes if tag.replaced_by}
    return kind.changed(
        kinds={tag.name: tag.kind for tag in changes if tag.kind},
        renamed={name: latest_name(replaced_by, name) for name in replaced_by},
        retired={tag.name for tag in changes if tag.retired},
    )
