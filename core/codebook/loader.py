"""Reads the built-in codebooks, and a team's changes and additions beside its database."""

import tomllib
from functools import cache
from pathlib import Path

from nightdesk.core.codebook.codebook import Codebook
from nightdesk.core.codebook.definitions import (
    FREE_TEXT,
    BookTable,
    DefinitionError,
    Table,
    check_name,
    checked,
    make_fields,
)
from nightdesk.core.codebook.kinds.fields import Field
from nightdesk.core.errors import NightdeskError
from nightdesk.core.settings import read_toml
from nightdesk.core.text import clean_line

BUILT_IN = ("protests", "attacks")
_REPORT_KEYS = ("coder_note", "evidence", "event_id", "event_ruling", "spans", "person_id")
_ARTICLE_KEYS = ("id", "url", "title", "text", "published", "crawled", "outlet", "town", "review")


def load_codebooks(folder: Path | None = None) -> dict[str, Codebook]:
    """A file in `folder/codebooks` changes the built-in of its name, or adds a codebook."""
    codebooks = {name: _built_in(name) for name in BUILT_IN}
    for path in sorted(folder.glob("codebooks/[!.]*.[tT][oO][mM][lL]")) if folder else ():
        name = path.stem.lower()
        try:
            changes = read_toml(path, Table)
            base = _built_in_table(name) if name in BUILT_IN else {}
            codebooks[name] = _make_codebook(name, _changed(base, changes))
        except DefinitionError as error:
            raise NightdeskError(clean_line(f"{path}: {error}.")) from None
        except OSError as error:
            raise NightdeskError(f"Cannot read {path}: {error.strerror}.") from None
    return codebooks


@cache
def _built_in_table(name: str) -> Table:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _built_in(name: str) -> Codebook:
    return _make_codebook(name, _built_in_table(name))


def _changed(base: Table, changes: Table, within: str = "") -> Table:
    """Tables are merged key by key; anything else, and a field of another kind, is replaced."""
    table = dict(base)
    for key, change in changes.items():
        old = base.get(key)
        if isinstance(change, dict) and change.get("removed") is True:
            if table.pop(key, None) is None and "kind" not in change:
                raise DefinitionError(within + key, "there is nothing of this name to remove")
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


def _make_codebook(name: str, table: Table) -> Codebook:
    check_name(name, "the file's name")
    if name in _ARTICLE_KEYS:
        raise DefinitionError("the file's name", f"“{name}” is part of an article. Choose another")
    book = checked(table, BookTable, "")
    if not book.fields:
        raise DefinitionError("fields", "a codebook needs at least one field")
    tables = _with_rules_completed(book.fields, _built_in_table(name) if name in BUILT_IN else {})
    has_people = any(isinstance(t, dict) and t.get("kind") == "people" for t in tables.values())
    fields = make_fields(tables, "fields", FREE_TEXT if has_people else ())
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
        raise DefinitionError("anchor", f"“{given}” is not a people or place field")
    return next((field.name for field in fields if field.kind.name == "place"), "")


def _with_rules_completed(tables: Table, built_in: Table) -> Table:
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
                raise DefinitionError(f"{key}.{field.name}", f"{message}. Rename the field")
            owners[record_key] = f"the field {field.name}"
        _check_record_keys(field.fields, f"{key}.{field.name}.fields")


def _check_rules(fields: tuple[Field, ...]) -> None:
    kinds = {field.name: field.kind.name for field in fields}
    for field in [field for field in fields if field.fields][1:]:
        raise DefinitionError(f"fields.{field.name}", "a codebook has one people field at most")
    for field in fields:
        key = f"fields.{field.name}"
        if field.only_if and (kinds.get(field.only_if) != "flag" or field.only_if == field.name):
            raise DefinitionError(f"{key}.only_if", f"“{field.only_if}” is not another flag field")
        if field.defaults_to:
            raise DefinitionError(f"{key}.defaults_to", "only a column of people can have this")
        for column in field.fields:
            inner = f"{key}.fields.{column.name}"
            if column.only_if:
                raise DefinitionError(f"{inner}.only_if", "a column of people cannot have this")
            if column.kind.name in ("people", "status"):
                raise DefinitionError(f"{inner}.kind", f"a column cannot be {column.kind.name}")
            if column.defaults_to and kinds.get(column.defaults_to) != column.kind.name:
                message = f"“{column.defaults_to}” is not a {column.kind.name} field"
                raise DefinitionError(f"{inner}.defaults_to", message)
