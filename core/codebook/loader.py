"""Makes codebooks from TOML: the built-in ones, and a team's changes and additions.

The structs here say which keys a codebook's file may have. A mistake is reported with its key.
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from nightdesk.core.codebook.codebook import Codebook
from nightdesk.core.codebook.kinds.base import Kind, Option
from nightdesk.core.codebook.kinds.choices import ChoiceKind, ChoicesKind, FlagKind, StatusKind
from nightdesk.core.codebook.kinds.date import DateKind
from nightdesk.core.codebook.kinds.fields import Field
from nightdesk.core.codebook.kinds.people import PeopleKind
from nightdesk.core.codebook.kinds.place import PlaceKind
from nightdesk.core.codebook.kinds.plain import NumberKind, TextKind
from nightdesk.core.codebook.kinds.size import SizeKind
from nightdesk.core.codebook.kinds.tags import Tag, TagKind, TagsKind
from nightdesk.core.errors import NightdeskError
from nightdesk.core.settings import read_toml
from nightdesk.core.text import clean_line

BUILT_IN = ("protests", "attacks")
_REPORT_KEYS = ("coder_note", "evidence", "event_id", "event_ruling", "spans", "person_id")
_ARTICLE_KEYS = ("id", "url", "title", "text", "published", "crawled", "outlet", "town", "review")

Shape = TypeVar("Shape")
_TomlTable = dict[str, Any]
Stem = Annotated[str, Meta(pattern=r"[^\W_]")]

_FREE_TEXT = ("text", "tags")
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


def load_codebooks(folder: Path | None = None) -> dict[str, Codebook]:
    """A file in `folder/codebooks` changes the built-in of its name, or adds a codebook."""
    codebooks = {name: _built_in(name) for name in BUILT_IN}
    for path in sorted(folder.glob("codebooks/[!.]*.[tT][oO][mM][lL]")) if folder else ():
        name = path.stem.lower()
        try:
            changes = read_toml(path, _TomlTable)
            base = _built_in_table(name) if name in BUILT_IN else {}
            codebooks[name] = _make_codebook(name, _changed(base, changes))
        except _DefinitionError as error:
            raise NightdeskError(clean_line(f"{path}: {error}.")) from None
        except OSError as error:
            raise NightdeskError(f"Cannot read {path}: {error.strerror}.") from None
    return codebooks


class _DefinitionError(Exception):
    """A mistake at one key. The loader adds the file's name."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(f"{key}: {message}" if key else message)


class _BookTable(Struct, forbid_unknown_fields=True):
    fields: _TomlTable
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
    options: _TomlTable | list[str] = {}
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
    fields: _TomlTable = {}


@cache
def _built_in_table(name: str) -> _TomlTable:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _built_in(name: str) -> Codebook:
    return _make_codebook(name, _built_in_table(name))


def _changed(base: _TomlTable, changes: _TomlTable, within: str = "") -> _TomlTable:
    """Tables are merged key by key; anything else, and a field of another kind, is replaced."""
    table = dict(base)
    for key, change in changes.items():
        old = base.get(key)
        if isinstance(change, dict) and change.get("removed") is True:
            if table.pop(key, None) is None and "kind" not in change:
                raise _DefinitionError(within + key, "there is nothing of this name to remove")
        elif isinstance(change, dict):
            kind = change.get("kind")
            is_alike = isinstance(old, dict) and (
                not isinstance(kind, str) or kind.lower() == old.get("kind")
            )
            table[key] = _changed(base[key] if is_alike else {}, change, f"{within}{key}.")
        elif key == "kind" and isinstance(change, str):
            table[key] = change.lower()
        elif key == "options" and isinstance(old, dict) and isinstance(change, list):
            table[key] = {str(name): old.get(str(name), {}) for name in change}
        elif not (key == "removed" and change is False):
            table[key] = change
    return table


def _make_codebook(name: str, table: _TomlTable) -> Codebook:
    _check_name(name, "the file's name")
    if name in _ARTICLE_KEYS:
        raise _DefinitionError("the file's name", f"“{name}” is part of an article. Choose another")
    book = _checked(table, _BookTable, "")
    if not book.fields:
        raise _DefinitionError("fields", "a codebook needs at least one field")
    tables = _with_rules_completed(book.fields, _built_in_table(name) if name in BUILT_IN else {})
    has_people = any(isinstance(t, dict) and t.get("kind") == "people" for t in tables.values())
    fields = _make_fields(tables, "fields", _FREE_TEXT if has_people else ())
    _check_record_keys(fields, "fields")
    _check_rules(fields)
    return Codebook(
        name=name,
        noun=clean_line(book.noun) or name.removesuffix("s").replace("_", " "),
        definition=clean_line(book.definition),
        fields=fields,
        keywords=book.keywords,
        keywords_together=tuple(book.keywords_together.values()),
        anchor=_anchor(name, book.anchor, fields),
        words=tuple(book.words.items()),
        guidance=tuple(filter(None, map(clean_line, book.guidance.split("\n\n")))),
    )


def _anchor(name: str, given: str, fields: tuple[Field, ...]) -> str:
    """The first place, unless another is given. A built-in's anchor goes with its field."""
    if any(field.name == given and field.kind.name in ("people", "place") for field in fields):
        return given
    if given and not (name in BUILT_IN and given == _built_in_table(name).get("anchor")):
        raise _DefinitionError("anchor", f"“{given}” is not a people or place field")
    return next((field.name for field in fields if field.kind.name == "place"), "")


def _with_rules_completed(tables: _TomlTable, built_in: _TomlTable) -> _TomlTable:
    """A column takes kind and options from the field that it defaults to, so they are said once.

    A rule about a built-in field that the team has removed goes with that field.
    """
    removed = built_in.get("fields", {}).keys() - tables.keys()

    def completed(table: object) -> object:
        if not isinstance(table, dict):
            return table
        table = {k: v for k, v in table.items() if not (k == "only_if" and str(v) in removed)}
        if isinstance(source := tables.get(str(table.get("defaults_to"))), dict):
            table = {key: source[key] for key in ("kind", "options") if key in source} | table
        if isinstance(columns := table.get("fields"), dict):
            table["fields"] = {
                name: completed(column)
                for name, column in columns.items()
                if not (isinstance(column, dict) and str(column.get("defaults_to")) in removed)
            }
        return table

    return {name: completed(table) for name, table in tables.items()}


def _check_record_keys(fields: tuple[Field, ...], key: str) -> None:
    owners = dict.fromkeys(_REPORT_KEYS, "every report")
    for field in fields:
        for record_key in field.kind.keys:
            if record_key in owners:
                message = f"exports already write “{record_key}” for {owners[record_key]}"
                raise _DefinitionError(f"{key}.{field.name}", f"{message}. Rename the field")
            owners[record_key] = f"the field {field.name}"
        _check_record_keys(field.fields, f"{key}.{field.name}.fields")


def _check_rules(fields: tuple[Field, ...]) -> None:
    kinds = {field.name: field.kind.name for field in fields}
    for field in [field for field in fields if field.fields][1:]:
        raise _DefinitionError(f"fields.{field.name}", "a codebook has one people field at most")
    for field in fields:
        key = f"fields.{field.name}"
        if field.only_if and (kinds.get(field.only_if) != "flag" or field.only_if == field.name):
            raise _DefinitionError(f"{key}.only_if", f"“{field.only_if}” is not another flag field")
        if field.defaults_to:
            raise _DefinitionError(f"{key}.defaults_to", "only a column of people can have this")
        for column in field.fields:
            inner = f"{key}.fields.{column.name}"
            if column.only_if:
                raise _DefinitionError(f"{inner}.only_if", "a column of people cannot have this")
            if column.kind.name in ("people", "status"):
                raise _DefinitionError(f"{inner}.kind", f"a column cannot be {column.kind.name}")
            if column.defaults_to and kinds.get(column.defaults_to) != column.kind.name:
                message = f"“{column.defaults_to}” is not a {column.kind.name} field"
                raise _DefinitionError(f"{inner}.defaults_to", message)


def _checked(table: object, shape: type[Shape], key: str) -> Shape:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        message, _, inner = str(error).partition(" - at `$.")
        raise _DefinitionError(".".join(filter(None, (key, inner[:-1]))), message) from None


def _check_name(name: str, key: str) -> None:
    """Names become record keys, column headers and key bindings."""
    if not (name.isascii() and name.isidentifier() and name.islower() and name[0] != "_"):
        raise _DefinitionError(key, "a name is lower-case letters, digits and _, such as arrests")


def _make_fields(tables: _TomlTable, key: str, private_kinds: tuple[str, ...]) -> tuple[Field, ...]:
    """Fields of `private_kinds` are private unless their table says otherwise."""
    return tuple(
        _make_field(name, table, f"{key}.{name}", private_kinds) for name, table in tables.items()
    )


def _make_field(name: str, table: object, key: str, private_kinds: tuple[str, ...]) -> Field:
    _check_name(name, key)
    _check_keys(_checked(table, _TomlTable, key), key)
    given = _checked(table, _FieldTable, key)
    columns = _make_fields(given.fields, f"{key}.fields", (*_FREE_TEXT, "date", "place"))
    if given.kind == "people" and not any(_is_name(column) for column in columns):
        raise _DefinitionError(f"{key}.fields", 'people need a column "name" of kind "text"')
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


def _check_keys(table: _TomlTable, key: str) -> None:
    kind = table.get("kind")
    if not isinstance(kind, str) or kind not in _OWN_KEYS:
        raise _DefinitionError(f"{key}.kind", f"must be one of {', '.join(_OWN_KEYS)}")
    allowed = (*_SHARED_KEYS, *_OWN_KEYS[kind])
    for name in table:
        if name not in allowed:
            raise _DefinitionError(f"{key}.{name}", f"a {kind} field takes {', '.join(allowed)}")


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
        raise _DefinitionError(key, 'list them, as in options = ["indoors", "outdoors"]')
    options = []
    for name, table in tables.items():
        _check_item(name, key)
        option = _checked(table, _OptionTable, f"{key}.{name}")
        label = clean_line(option.label) or name.replace("_", " ")
        definition = clean_line(option.definition)
        options.append(Option(name, label, definition, option.vague, option.words))
    return options


def _tags(given: _FieldTable, key: str) -> Iterator[Tag]:
    opposites = given.opposites | {b: a for a, b in given.opposites.items()}
    for name in opposites.keys() - given.positions.keys():
        raise _DefinitionError(f"{key}.opposites", f"“{name}” is not among the positions")
    for name in given.positions.keys() & given.details.keys():
        raise _DefinitionError(f"{key}.details", f"“{name}” is a position too")
    for name in given.categories:
        _check_item(name, f"{key}.categories")
        yield Tag(name, "category", name, cues=given.cues.get(name, ()))
    kinds: dict[TagKind, dict[str, str]] = {"position": given.positions, "detail": given.details}
    for kind, tags in kinds.items():
        for name, category in tags.items():
            _check_item(name, f"{key}.{kind}s")
            if category and category not in given.categories:
                raise _DefinitionError(f"{key}.{kind}s.{name}", f"“{category}” is not a category")
            yield Tag(name, kind, category or None, opposites.get(name), given.cues.get(name, ()))
    if given.no_position:
        yield Tag(given.no_position, "position")


def _check_item(name: str, key: str) -> None:
    if not name or ";" in name or name != name.strip() or not name.isprintable():
        raise _DefinitionError(key, f"{name!r} must be one trimmed line, without a semicolon")
