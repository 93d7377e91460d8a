"""Finds the files in the team's folder, and rewrites one of any format without a name."""

import codecs
import csv
import gzip
import json
import os
import re
import sqlite3
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from io import BytesIO, TextIOWrapper
from itertools import chain, zip_longest
from pathlib import Path
from typing import IO, Any, Literal, cast

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import StorageError
from nightdesk.core.formats.files import MB, SQLITE, ZIP
from nightdesk.core.pipeline.export import package
from nightdesk.core.pipeline.export.destinations import export_folder
from nightdesk.core.store import Store
from nightdesk.core.store.backups import backup_folder
from nightdesk.core.store.erasing import is_ours, suspects_in
from nightdesk.core.store.erasures import UNFINISHED, Eraser, erasures_path, replacing
from nightdesk.core.store.published import export_log
from nightdesk.core.suggest.papers.card import CARD
from nightdesk.core.text import WORLDWIDE_ENCODINGS, guess_encoding

Sort = Literal["database", "model", "cache", "release", "other"]

_GZIP = b"\x1f\x8b"
_SAMPLE = 64_000
_BESIDE_A_DATABASE = re.compile(r"-(?:wal|shm|journal)$")
_HALF_WRITTEN = re.compile(r"\.db\.partial$|\.restored(?:\.partial)?$")
_OF_A_MODEL = re.compile(
    rf"\.safetensors(?:\.\d+|\.index\.json)?$|^(?:{CARD}|(?:generation_)?config\.json|spiece\.model"
    r"|(?:tokenizer|special_tokens|added_tokens)\w*\.json)$"
)
_HEADS = re.compile(r"\.?heads\.safetensors(?:\.\d+)?")


class UnreadableError(Exception):
    """The file seems to hold the name, in a format that cannot be rewritten."""


def team_files(dataset: Dataset) -> dict[Path, Sort]:
    """Every file but the live database's own, which must be opened only through SQLite."""
    live, found = dataset.store.path.resolve(), dict[Path, Sort]()
    for path in _walk(dataset):
        base = path.with_name(_BESIDE_A_DATABASE.sub("", path.name))
        if path == erasures_path(live) or (base != path and base.exists()) or path.samefile(live):
            continue
        if _HEADS.fullmatch(path.name) or (
            _OF_A_MODEL.search(path.name) and _is_trained(path.parent)
        ):
            found[path] = "model"
        elif base.name == "readings.db":
            found[path] = "cache"
        elif (path.parent / package.CHECKSUMS).exists() and path.name == package.DESCRIPTOR:
            found[path] = "release"
        else:
            found[path] = "database" if _starts_with(path, SQLITE) else "other"
    return found


def is_half_written(path: Path) -> bool:
    """What a killed backup or restore left behind."""
    return bool(_HALF_WRITTEN.search(path.name))


def is_for_the_team_alone(folder: Path) -> bool:
    """A home folder, or one like /tmp, holds much that is none of nightdesk's business."""
    return not (Path.home().is_relative_to(folder) or folder.stat().st_mode & stat.S_ISVTX)


def _walk(dataset: Dataset) -> list[Path]:
    live = dataset.store.path.resolve()
    folder, tops = live.parent, [live.parent]
    if not is_for_the_team_alone(folder):
        logged = (Path(each.path) for each in export_log(dataset.store) if each.path)
        tops = [backup_folder(live), export_folder(folder), folder / "models"]
        tops += [each for each in folder.iterdir() if each.name.startswith(live.name)]
        tops += [each for each in logged if each.is_relative_to(folder)]
    pretrained = dataset.settings.model_folder
    skipped = (folder / Path(pretrained).expanduser()).resolve() if pretrained else None
    paths = list(tops)
    for parent, folders, names in chain.from_iterable(map(os.walk, tops)):
        here = Path(parent)
        is_a_model = "config.json" in names and any(here.glob("*.safetensors"))
        is_installed = "pyvenv.cfg" in names or (is_a_model and not _is_trained(here))
        if here not in tops and (is_installed or here == skipped):
            folders.clear()
            continue
        folders[:] = [each for each in folders if not each.startswith(".") or each == ".saving"]
        paths += [here / name for name in names if name != UNFINISHED]
    return sorted({each for each in paths if each.is_file() and not each.is_symlink()})


def _is_trained(folder: Path) -> bool:
    """Whether one of the papers' models is trained there, or half trained."""
    folder = folder.parent if folder.name == ".saving" else folder
    return (folder / CARD).exists() or (folder / ".training").exists()


def _starts_with(path: Path, magic: bytes) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(magic)) == magic
    return False


def holds_name(path: Path, eraser: Eraser) -> bool:
    with path.open("rb") as source, Path(os.devnull).open("wb") as nowhere:
        return _rewrite(path.name, source, nowhere, eraser)


def clean_file(path: Path, eraser: Eraser) -> bool:
    """Gives whether it held the name. The file is replaced whole, or not at all."""
    while True:
        before = path.stat()
        if not holds_name(path, eraser):
            return False
        with suppress(InterruptedError):
            with path.open("rb") as source, replacing(path) as target:
                _rewrite(path.name, source, target, eraser)
                target.flush()
                os.utime(target.fileno(), ns=(before.st_atime_ns, before.st_mtime_ns))
                if path.stat().st_mtime_ns != before.st_mtime_ns:
                    raise InterruptedError  # a desk has saved this draft meanwhile
            return True


def release_changes(descriptor: Path, eraser: Eraser) -> dict[Path, bytes]:
    """The files of a written release that must change, so that it equals the amended one."""
    folder = descriptor.parent
    sums = (folder / package.CHECKSUMS).read_text(encoding="utf-8").splitlines()
    names = {package.CHECKSUMS, *(line.partition("  ")[2] for line in sums)}
    if not names <= {each.name for each in folder.iterdir()}:
        return {}  # no longer whole, and so only some files among others
    files = {name: (folder / name).read_bytes() for name in names}
    if not any(eraser.finder.traces_in(each.decode(errors="replace")) for each in files.values()):
        return {}
    try:
        clean = package.scrubbed(files, eraser.text)
    except (ValueError, KeyError):  # somebody has edited it
        return {}
    return {folder / name: clean[name] for name in sorted(names) if clean[name] != files[name]}


def overwrite_bytes(path: Path, eraser: Eraser) -> None:
    """For a database too damaged for SQLite: every other byte stays, for whoever may mend it.

    Its columns run together, so each word of the name goes, even from inside another.
    """
    with path.open("r+b") as file:
        for start in range(0, path.stat().st_size, MB):
            file.seek(start)
            text = file.read(MB + 1000).decode(errors="surrogateescape")
            for span in eraser.finder.find(text, parts=True, as_address=True):
                before, name = text[: span.start], text[span.start : span.end]
                file.seek(start + len(before.encode(errors="surrogateescape")))
                file.write(b"x" * len(name.encode(errors="surrogateescape")))


def may_hold_name(database: Path, eraser: Eraser) -> bool:
    """A backup always may. Any other database is left alone unless it has a word of the name."""
    try:
        with closing(Store(database, read_only=True)) as store:
            if is_ours(store) or suspects_in(store, eraser):
                return True
    except (StorageError, sqlite3.DatabaseError):
        return True
    with database.open("rb") as file:  # its free pages, and its index of words
        return any(map(eraser.finder.traces_in, _blocks_of(file)))


def _blocks_of(source: IO[bytes]) -> Iterator[str]:
    blocks = iter(lambda: source.read(MB) + source.readline(MB), b"")
    return (each.decode(errors="replace") for each in blocks)


def _rewrite(name: str, source: IO[bytes], target: IO[bytes], eraser: Eraser) -> bool:
    """Copy it without the name, and give whether that made a difference."""
    sample = source.read(_SAMPLE)
    source.seek(0)
    try:
        if sample.startswith(_GZIP):
            with gzip.open(source) as packed, gzip.GzipFile("", "wb", 4, target) as repacked:
                unpacked = name.removesuffix(".gz")
                return _rewrite(unpacked, cast(Any, packed), cast(Any, repacked), eraser)
        if sample.startswith(ZIP):
            return _rewrite_zip(source, target, eraser)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError):
        raise UnreadableError from None  # cut short, or locked
    is_utf_16 = sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if sample.startswith(b"%PDF") or (b"\0" in sample and not is_utf_16):
        if any(map(eraser.is_named_in, _blocks_of(source))):
            raise UnreadableError
        source.seek(0)
        target.writelines(iter(lambda: source.read(MB), b""))
        return False
    encoding = "utf-8"
    try:
        codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeDecodeError:
        encoding = guess_encoding(sample, WORLDWIDE_ENCODINGS)
    lines = TextIOWrapper(source, encoding, "surrogateescape", newline="")
    out = TextIOWrapper(target, encoding, "erasing", newline="")
    has_changed = False
    for old, new in _pieces(Path(name).suffix.lower(), lines, eraser):
        out.write(new)
        has_changed |= new != old
    lines.detach()
    out.detach()
    return has_changed


def _unencodable(error: UnicodeError) -> tuple[str | bytes, int]:
    """A byte that could not be read goes back as it was. An old code page has no █, and gets *."""
    assert isinstance(error, UnicodeEncodeError)
    point = ord(error.object[error.start])
    return bytes([point & 0xFF]) if 0xDC80 <= point <= 0xDCFF else "*", error.start + 1


codecs.register_error("erasing", _unencodable)


def _pieces(suffix: str, lines: IO[str], eraser: Eraser) -> Iterator[tuple[str, str]]:
    """Each record of a text file, before and after. One without the name stays to the byte."""
    if suffix in (".csv", ".tsv"):
        yield from _rows(lines, eraser)
    elif suffix in (".jsonl", ".ndjson"):
        yield from ((line, _json(line, eraser)) for line in lines)
    elif suffix in (".json", ".geojson", ".partial"):
        yield (whole := lines.read()), _json(whole, eraser)
    else:
        while block := lines.readlines(MB):
            about = eraser.about(["".join(block)]) if suffix != ".log" else None
            for line in block:
                is_json = line.startswith('{"')
                yield line, _json(line, eraser) if is_json else _prose(line, eraser, about)


def _prose(text: str, eraser: Eraser, about: str | None = None) -> str:
    return eraser.finder.masked(text, parts=(about or eraser.about([text])) == "them")


def _json(text: str, eraser: Eraser) -> str:
    if not eraser.finder.traces_in(text):
        return text
    try:
        held = json.loads(text.removeprefix("\ufeff"))
    except ValueError:
        return _prose(text, eraser)
    if (erased := eraser.value(held)) == held:
        return text
    indent = 1 if re.match(r"\s*[\[{]\s*\n ", text) else None
    return json.dumps(erased, ensure_ascii=False, indent=indent) + text[len(text.rstrip()) :]


def _rows(lines: IO[str], eraser: Eraser) -> Iterator[tuple[str, str]]:
    first, read = lines.readline(), list[str]()
    delimiter = max(",;\t", key=first.count)
    csv.field_size_limit(2**31 - 1)
    header: list[str] = []

    def keeping() -> Iterator[str]:
        for line in chain([first], lines):
            read.append(line)
            yield line

    for row in csv.reader(keeping(), delimiter=delimiter):
        header = header or [cell.strip('\ufeff"') for cell in row]
        old = new = "".join(read)
        read.clear()
        if eraser.finder.traces_in(old) and (erased := _row(header, row, eraser)) != row:
            new = delimiter.join(map(_quoted, erased)) + old[len(old.rstrip("\r\n")) :]
        yield old, new


def _quoted(cell: str | int | None) -> str:
    text = "" if cell is None else str(cell)
    return text if text.isdecimal() or not text else '"' + text.replace('"', '""') + '"'


def _row(header: list[Any], cells: list[Any], eraser: Eraser) -> list[Any]:
    record: dict[str, Any] = {}
    for at, (heading, cell) in enumerate(zip_longest(header[: len(cells)], cells)):
        is_usable = isinstance(heading, str) and heading.isidentifier() and heading not in record
        record[heading if is_usable else str(at)] = cell
    return list(eraser.record(record).values())[: len(cells)]


def _rewrite_zip(source: IO[bytes], target: IO[bytes], eraser: Eraser) -> bool:
    with zipfile.ZipFile(source) as archive:
        if "xl/workbook.xml" in archive.namelist():
            sheets = (archive.read(each).decode(errors="replace") for each in archive.namelist())
            is_suspect = any(map(eraser.finder.traces_in, sheets))
            if is_suspect and _rewrite_workbook(source, target, eraser):
                return True
            source.seek(0)
            target.write(source.read())
            return False
        has_changed, packed = False, BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as copy:
            for member in archive.infolist():
                name = clean_file_name(member.filename, eraser)
                with archive.open(member) as old, copy.open(name, "w") as new:
                    has_changed |= _rewrite(name, old, new, eraser) or name != member.filename
        target.write(packed.getbuffer())
        return has_changed


def _rewrite_workbook(source: IO[bytes], target: IO[bytes], eraser: Eraser) -> bool:
    from openpyxl import load_workbook

    book, has_changed = load_workbook(source), False
    for sheet in book.worksheets:
        header = [cell.value for cell in next(sheet.iter_rows(), ())]
        for row in sheet.iter_rows():
            values = [cell.value for cell in row]
            if eraser.finder.traces_in("\n".join(map(str, values))):
                for cell, new in zip(row, _row(header, values, eraser), strict=True):
                    if new != cell.value:
                        was_text, has_changed = cell.data_type == "s", True
                        cell.value, cell.hyperlink = new, None
                        if was_text and isinstance(new, str):
                            cell.data_type = "s"  # though it begin with =
    if has_changed:
        book.save(saved := BytesIO())
        target.write(saved.getbuffer())
    return has_changed


def clean_file_name(name: str, eraser: Eraser) -> str:
    """Masked as the export log has it, so that the log still leads to the file."""
    return eraser.finder.masked(name, parts=False)
