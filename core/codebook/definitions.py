"""What a codebook's TOML may say, and the fields that are made from it."""

from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from nightdesk.core.codebook.kinds.base import Kind, Option
from nightdesk.core.codebook.kinds.choices import ChoiceKind, ChoicesKind, FlagKind, StatusKind
from nightdesk.core.codebook.kinds.date import DateKind
from nightdesk.core.codebook.kinds.fields import Field
from nightdesk.core.codebook.kinds.people import PeopleKind
from nightdesk.core.codebook.kinds.place import PlaceKind
from nightdesk.core.codebook.kinds.plain import NumberKind, TextKind
from nightdesk.core.codebook.kinds.size import SizeKind
from nightdesk.core.codebook.kinds.tags import Tag, TagKind, TagsKind
from nightdesk.core.text import clean_line

Shape = TypeVar("Shape")
Table = dict[str, Any]
Stem = Annotated[str, Meta(pattern=r"[^\W_]")]

FREE_TEXT = ("text", "tags")
_SHARED_KEYS = (
    *("kind", "label", "definition", "private", "inherited", "cloned", "required"),
    *("only_if", "defaults_to", "doubt_if_blank", "omit_unknown", "question", "words"),
)
_OWN_KEYS = {
    "flag": (),
    "choice": ("options", "unknown"),
    "choices": ("options",),
    "text": (),
    "number": (),
    "date": ("record_parts",),
    "place": (),
    "size": (),
    "tags": ("categories", "positions", "details", "opposites", "cues", "needs", "no_position"),
    "people": ("noun", "fields"),
    "status": (),
}
_KINDS_WITH_NO_KEYS: dict[str, type[Kind]] = {
    kind.name: kind for kind in (FlagKind, TextKind, NumberKind, PlaceKind, SizeKind, StatusKind)
}


class DefinitionError(Exception):
    """A mistake at one key. The loader adds the file's name."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(f"{key}: {message}" if key else message)


class BookTable(Struct, forbid_unknown_fields=True):
    fields: Table
    noun: str = ""
    definition: str = ""
    keywords: tuple[Stem, ...] = ()
    keywords_together: dict[str, tuple[Stem, ...]] = {}
    anchor: str = ""
    words: dict[str, tuple[Stem, ...]] = {}
    guidance: str = ""


class _OptionTable(Struct, forbid_unknown_fields=True):
    label: str = ""
    definition: str = ""
    vague: bool = False
    words: tuple[Stem, ...] = ()


class _FieldTable(Struct):
    kind: str
    label: str = ""
    definition: str = ""
    private: bool | None = None
    inherited: bool = False
    cloned: bool = False
    required: bool = False
    only_if: str = ""
    defaults_to: str = ""
    doubt_if_blank: str = ""
    omit_unknown: bool = False
    question: Annotated[str, Meta(max_length=200)] = ""
    words: tuple[Stem, ...] = ()
    options: Table | list[str] = {}
    unknown: str = ""
    record_parts: bool = False
    categories: list[str] = []
    positions: dict[str, str] = {}
    details: dict[str, str] = {}
    opposites: dict[str, str] = {}
    cues: dict[str, tuple[Stem, ...]] = {}
    needs: list[TagKind] = []
    no_position: str = ""
    noun: str = "person"
    fields: Table = {}


def checked(table: object, shape: type[Shape], key: str) -> Shape:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        message, _, inner = str(error).partition(" - at `$.")
        raise DefinitionError(".".join(filter(None, (key, inner[:-1]))), message) from None


def check_name(name: str, key: str) -> None:
    """Names become record keys, column headers and key bindings."""
    if not (name.isascii() and name.isidentifier() and name.islower() and name[0] != "_"):
        raise DefinitionError(key, "a name is lower-case letters, digits and _, such as arrests")


def make_fields(tables: Table, key: str, private_kinds: tuple[str, ...]) -> tuple[Field, ...]:
    """Fields of `private_kinds` are private unless their table says otherwise."""
    return tuple(
        _make_field(name, table, f"{key}.{name}", private_kinds) for name, table in tables.items()
    )


def _make_field(name: str, table: object, key: str, private_kinds: tuple[str, ...]) -> Field:
    check_name(name, key)
    _check_keys(checked(table, Table, key), key)
    given = checked(table, _FieldTable, key)
    columns = make_fields(given.fields, f"{key}.fields", (*FREE_TEXT, "date", "place"))
    if given.kind == "people" and not any(_is_name(column) for column in columns):
        raise DefinitionError(f"{key}.fields", 'people need a column "name" of kind "text"')
    private = given.kind in private_kinds
    return Field(
        name=name,
        label=clean_line(given.label) or name.replace("_", " "),
        definition=clean_line(given.definition),
        kind=_make_kind(name, given, columns, key),
        private=(private if given.private is None else given.private)
        or any(column.private for column in columns),
        inherited=given.inherited,
        cloned=given.cloned,
        fields=columns,
        required=given.required,
        only_if=given.only_if or None,
        defaults_to=given.defaults_to or None,
        doubt_if_blank=clean_line(given.doubt_if_blank) or None,
        omit_unknown=given.omit_unknown,
        question=clean_line(given.question),
        words=given.words,
    )


def _is_name(column: Field) -> bool:
    return (column.name, column.kind.name) == ("name", "text")


def _check_keys(table: Table, key: str) -> None:
    kind = table.get("kind")
    if not isinstance(kind, str) or kind not in _OWN_KEYS:
        raise DefinitionError(f"{key}.kind", f"must be one of {', '.join(_OWN_KEYS)}")
    allowed = (*_SHARED_KEYS, *_OWN_KEYS[kind])
    for name in table:
        if name not in allowed:
            raise DefinitionError(f"{key}.{name}", f"a {kind} field takes {', '.join(allowed)}")


def _make_kind(name: str, given: _FieldTable, columns: tuple[Field, ...], key: str) -> Kind:
    match given.kind:
        case "choice":
            return ChoiceKind(name, _options(given, f"{key}.options"), given.unknown or None)
        case "choices":
            return ChoicesKind(name, _options(given, f"{key}.options"))
        case "date":
            return DateKind(name, given.record_parts)
        case "tags":
            return TagsKind(name, _tags(given, key), given.needs, given.no_position or None)
        case "people":
            return PeopleKind(name, columns, clean_line(given.noun))
    return _KINDS_WITH_NO_KEYS[given.kind](name)


def _options(given: _FieldTable, key: str) -> list[Option]:
    tables = given.options if isinstance(given.options, dict) else {n: {} for n in given.options}
    if not tables:
        raise DefinitionError(key, 'list them, as in options = ["indoors", "outdoors"]')
    options = []
    for name, table in tables.items():
        _check_item(name, key)
        option = checked(table, _OptionTable, f"{key}.{name}")
        label = clean_line(option.label) or name.replace("_", " ")
        definition = clean_line(option.definition)
        options.append(Option(name, label, definition, option.vague, option.words))
    return options


def _tags(given: _FieldTable, key: str) -> Iterator[Tag]:
    opposites = given.opposites | {b: a for a, b in given.opposites.items()}
    for name in opposites.keys() - given.positions.keys():
        raise DefinitionError(f"{key}.opposites", f"“{name}” is not among the positions")
    for name in given.positions.keys() & given.details.keys():
        raise DefinitionError(f"{key}.details", f"“{name}” is a position too")
    for name in given.categories:
        _check_item(name, f"{key}.categories")
        yield Tag(name, "category", name, cues=given.cues.get(name, ()))
    kinds: dict[TagKind, dict[str, str]] = {"position": given.positions, "detail": given.details}
    for kind, tags in kinds.items():
        for name, category in tags.items():
            _check_item(name, f"{key}.{kind}s")
            if category and category not in given.categories:
                raise DefinitionError(f"{key}.{kind}s.{name}", f"“{category}” is not a category")
            yield Tag(name, kind, category or None, opposites.get(name), given.cues.get(name, ()))
    if given.no_position:
        yield Tag(given.no_position, "position")


def _check_item(name: str, key: str) -> None:
    if not name or ";" in name or name != name.strip() or not name.isprintable():
        raise DefinitionError(key, f"{name!r} must be one trimmed line, without a semicolon")
