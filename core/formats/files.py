"""Opens the files that people bring, and says which part of one cannot be used."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.text import WORLDWIDE_ENCODINGS, clean_line, guess_encoding

MB = 1_000_000
LARGEST_FILE = 4_000 * MB
LARGEST_RECORD = 10 * MB
"""One row of a table, or one text file."""

FENCE = "```"
"""Comes along with what is copied from a chat or a README."""
SQLITE = b"SQLite format 3\0"
ZIP = b"PK\x03\x04"
GARBLED = "it holds bytes that are not text. Save the file as UTF-8, or give --encoding."

_BLANKS = {"", "-", "?", "n/a", "na", "#n/a", "nan", "nat", "none", "null", "unknown"}
_ENCODING_SAMPLE = 8 * MB


class Refusal(Record, frozen=True):
    """A part of a file that cannot be used. The rest still can."""

    where: str
    reason: str

    def __str__(self) -> str:
        return clean_line(f"{self.where}: {self.reason}")


def is_blank(cell: str) -> bool:
    """Whether a cell that should hold a date, a number or a URL says that there is none."""
    return cell.strip().lower() in _BLANKS


def is_garbled(text: str) -> bool:
    return not text.isascii() and len(text.encode(errors="ignore").decode()) < len(text)


def quoted(value: object) -> str:
    """A value from a file, short enough for a message."""
    text = clean_line(str(value)[:200])
    return f"“{text}”" if len(text) <= 60 else f"“{text[:59]}…”"


def too_large(what: object, limit: int) -> NightdeskError:
    return NightdeskError(f"{what} is over the limit of {limit // MB:,} MB. Split it into parts.")


def extension(path: Path) -> str:
    """`.csv` for `a.CSV`, `a.csv.gz` and `a.csv.zip`."""
    return Path(path.name.lower().removesuffix(".gz").removesuffix(".zip")).suffix


def first_bytes(path: Path) -> bytes:
    with open_bytes(path) as file:
        return file.read(300)


def refuse_if_over(path: Path, limit: int) -> None:
    """For a format that has to be held in memory."""
    with open_bytes(path) as file:
        file.seek(limit)
        if file.read(1):
            raise too_large(path, limit)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, unpacked if it is gzipped or alone in a zip."""
    if path.stat().st_size > LARGEST_FILE:
        raise too_large(path, LARGEST_FILE)
    with path.open("rb") as file:
        try:
            yield _unpacked(file)
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
            raise NightdeskError(f"{path} is cut short or damaged. Copy it again.") from None


def _unpacked(file: io.BufferedReader) -> IO[bytes]:
    if file.peek().startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=file))
    if file.peek().startswith(ZIP):
        archive = zipfile.ZipFile(file)
        inside = [part for part in archive.infolist() if "__MACOSX" not in part.filename]
        if len(inside) == 1:
            if inside[0].file_size > LARGEST_FILE:
                raise too_large(f"{file.name}, unpacked,", LARGEST_FILE)
            try:
                return archive.open(inside[0])
            except RuntimeError:
                raise NightdeskError(f"{file.name} is a locked zip. Unzip it first.") from None
        file.seek(0)
    return file


class InputFile:
    """A file to be read as text, in the encoding that was given or else in the one guessed."""

    def __init__(
        self, path: Path, encoding: str | None = None, among: Sequence[str] = WORLDWIDE_ENCODINGS
    ) -> None:
        self.path, self._among = path, among
        self.encoding = encoding and _codec(encoding)
        """If it was not given, it is known once the file has been opened."""

    def __str__(self) -> str:
        return str(self.path)

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """With any line ends. A byte that does not fit is left for `is_garbled` to find."""
        with open_bytes(self.path) as file:
            if not self.encoding:
                self.encoding = _codec(guess_encoding(file.read(_ENCODING_SAMPLE), self._among))
                file.seek(0)
            try:
                yield io.TextIOWrapper(file, self.encoding, "surrogateescape")
            except UnicodeError:
                raise NightdeskError(f"{self}: {GARBLED}") from None

    def start(self, characters: int) -> str:
        with self.open() as text:
            return text.read(characters)

    def read(self, limit: int) -> str:
        """All of it, for a format that has to be held in memory."""
        refuse_if_over(self.path, limit)
        return self.start(limit)

    def lines(self, longest: int = LARGEST_RECORD) -> Iterator[str]:
        """In flat memory, however far the file unpacks."""
        with self.open() as text:
            size = number = 0
            while line := text.readline(longest + 1):
                size, number = size + len(line), number + 1
                if len(line) > longest:
                    raise too_large(f"{self}, line {number}", longest)
                if size > LARGEST_FILE:
                    raise too_large(self, LARGEST_FILE)
                yield line


def _codec(encoding: str) -> str:
    """Python's name for it. UTF-8 may begin with a mark, and may follow a sample of ASCII."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise NightdeskError(
            f"{quoted(encoding)} is not an encoding. Give one such as utf-8, cp1252 or mac-roman."
        ) from None
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name in ("ascii", "utf-8") else name
