"""Lays tables out as a Frictionless data package, with a README, a citation and checksums."""

import csv
import json
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from importlib.metadata import version
from io import StringIO
from typing import Any, NamedTuple

from nightdesk.core.formats.tables import CellValue, write_csv
from nightdesk.core.pipeline.export.tidy import column_types
from nightdesk.core.records import Record
from nightdesk.core.settings import Settings

Files = dict[str, bytes]
"""By name."""

DESCRIPTOR = "datapackage.json"
CHECKSUMS = "SHA256SUMS"

_TYPES = {int: "integer", float: "number", bool: "boolean", str: "string"}


class Resource(NamedTuple):
    """One table of a package."""

    name: str
    description: str
    header: Sequence[str]
    rows: Sequence[Sequence[CellValue]]
    key: tuple[str, ...] = ()
    """The columns that tell its rows apart."""
    definitions: Mapping[str, str] = {}
    """By column."""

    @property
    def path(self) -> str:
        return f"{self.name}.csv"


class Colophon(Record, frozen=True):
    """What a package says about itself."""

    version: str
    made: str
    settings: Settings
    """They have its title, authors, licence and address."""
    notes: tuple[str, ...]
    """Paragraphs on what it covers and leaves out."""

    @property
    def authors(self) -> tuple[str, ...]:
        return self.settings.release_authors or ("The coding team",)

    @property
    def citation(self) -> str:
        authors, title = "; ".join(self.authors), self.settings.release_title
        cited = f"{authors} ({self.made[:4]}). {title} (release {self.version}) [Data set]."
        return " ".join(filter(None, (cited, self.settings.release_url)))


def table_bytes(header: Sequence[str], rows: Sequence[Sequence[CellValue]]) -> bytes:
    write_csv(text := StringIO(newline=""), header, rows)
    return text.getvalue().encode()


def table_rows(content: bytes) -> list[list[str]]:
    """The header, and then the rows."""
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    return list(csv.reader(StringIO(content.decode(), newline="")))


def packaged(colophon: Colophon, resources: Sequence[Resource], tables: Files) -> Files:
    """Every file of the package. `tables` has the resources' own, as `table_bytes` gives them."""
    settings = colophon.settings
    descriptor = {
        "profile": "tabular-data-package",
        "name": f"release-{colophon.version.lower()}",
        "title": settings.release_title,
        "version": colophon.version,
        "created": colophon.made.replace("+00:00", "Z"),
        "description": "\n\n".join(colophon.notes),
        "homepage": settings.release_url,
        "licenses": settings.release_licence and [{"name": settings.release_licence}],
        "contributors": [{"title": name, "role": "author"} for name in colophon.authors],
        "citation": colophon.citation,
        "generator": f"nightdesk {version('nightdesk')}",
        "resources": list(map(_described, resources)),
    }
    texts = {
        "README.md": _readme(colophon, resources),
        "CITATION.cff": _citation_file(colophon),
        DESCRIPTOR: json.dumps({key: value for key, value in descriptor.items() if value}),
    }
    return resealed(tables | {name: text.encode() for name, text in texts.items()})


def resealed(files: Files) -> Files:
    """The package, with the sizes and checksums that its files now have."""
    descriptor = json.loads(files[DESCRIPTOR])
    for resource in descriptor["resources"]:
        content = files[resource["path"]]
        resource |= {"bytes": len(content), "hash": f"sha256:{sha256(content).hexdigest()}"}
    sealed = files | {DESCRIPTOR: _json_bytes(descriptor)}
    listed = sorted(sealed.keys() - {CHECKSUMS})
    sums = "".join(f"{sha256(sealed[name]).hexdigest()}  {name}\n" for name in listed)
    return sealed | {CHECKSUMS: sums.encode()}


def scrubbed(files: Files, scrub: Callable[[str], str]) -> Files:
    """The package with each cell and line passed through `scrub`, and sealed again."""

    def scrub_values(value: Any) -> Any:
        if isinstance(value, dict):
            return {
                key: each if key == "path" else scrub_values(each) for key, each in value.items()
            }
        if isinstance(value, list):
            return list(map(scrub_values, value))
        return scrub(value) if isinstance(value, str) else value

    def scrub_file(name: str, content: bytes) -> bytes:
        if name == DESCRIPTOR:
            return _json_bytes(scrub_values(json.loads(content)))
        if not name.endswith(".csv"):
            return "\n".join(map(scrub, content.decode().split("\n"))).encode()
        header, *rows = table_rows(content)
        clean = [list(map(scrub, row)) for row in rows]
        if clean == rows:
            return content
        # The cells have their guards against formulas already.
        csv.writer(text := StringIO(), lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
            [header, *clean]
        )
        return text.getvalue().encode()

    return resealed({name: scrub_file(name, content) for name, content in files.items()})


def _json_bytes(descriptor: object) -> bytes:
    return f"{json.dumps(descriptor, indent=2, ensure_ascii=False)}\n".encode()


def _described(resource: Resource) -> dict[str, Any]:
    types = column_types(resource.header, resource.rows)
    fields = [
        {"name": name, "type": _TYPES[held]}
        | ({"description": resource.definitions[name]} if name in resource.definitions else {})
        for name, held in zip(resource.header, types, strict=True)
    ]
    return {
        "profile": "tabular-data-resource",
        "name": resource.name,
        "path": resource.path,
        "description": resource.description,
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "dialect": {"delimiter": ",", "lineTerminator": "\n", "doubleQuote": True},
        "schema": {"fields": fields} | ({"primaryKey": resource.key} if resource.key else {}),
    }


def _readme(colophon: Colophon, resources: Sequence[Resource]) -> str:
    listed = (f"| `{each.path}` | {len(each.rows):,} | {each.description} |" for each in resources)
    licence = colophon.settings.release_licence
    paragraphs = (
        f"# {colophon.settings.release_title}",
        f"Release {colophon.version}, fixed on {colophon.made[:10]}.",
        *colophon.notes,
        "\n".join(("| file | rows | what it holds |", "|---|---|---|", *listed)),
        "An empty cell is unknown. Text that a spreadsheet would take for a formula has an "
        f"apostrophe in front. `{DESCRIPTOR}` gives each column's type and meaning, and "
        f"`sha256sum -c {CHECKSUMS}` checks the files.",
        "## How to cite it",
        colophon.citation,
        *([f"Licence: {licence}."] if licence else []),
    )
    return "\n\n".join(paragraphs) + "\n"


def _citation_file(colophon: Colophon) -> str:
    """In the Citation File Format, which GitHub and Zenodo read. YAML takes JSON's values."""
    entries = {
        "cff-version": "1.2.0",
        "message": "If you use this dataset, please cite it.",
        "type": "dataset",
        "title": colophon.settings.release_title,
        "version": colophon.version,
        "date-released": colophon.made[:10],
        "authors": [{"name": name} for name in colophon.authors],
        "license": colophon.settings.release_licence,
        "url": colophon.settings.release_url,
    }
    given = ((key, value) for key, value in entries.items() if value)
    return "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in given)
