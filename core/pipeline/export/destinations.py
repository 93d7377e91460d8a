"""The one way out: to a file, a stream or the clipboard, and into the export log."""

import getpass
import gzip
import os
import shlex
import socket
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import date
from io import BytesIO, TextIOWrapper
from itertools import count
from pathlib import Path
from typing import IO, cast

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.files import replacing
from nightdesk.core.formats.files import SQLITE
from nightdesk.core.store.exports import is_part_of_database
from nightdesk.core.store.published import log_export

Destination = Path | str | IO[bytes]

CLIPBOARD_BYTES = 74_000
"""Many terminals drop an OSC 52 sequence of over 100,000 bytes, and it is sent in base64."""
EXPORTED_DATABASE = b"NDex"
"""The application id of a `sqlite` export: the one kind of database that an export may replace."""
TOO_MUCH_TO_COPY = "That is too much for a clipboard. Filter it, or write a file."


class Clipboard(BytesIO):
    """Collects an export that the desk then hands to the coder's terminal."""

    @property
    def text(self) -> str:
        return self.getvalue().decode()


@contextmanager
def sending(
    dataset: Dataset, out: Destination, what: str, *, coder: str | None, has_names: bool
) -> Iterator[IO[bytes]]:
    """Open `out` for writing, and log the export. Enter it outside any `store.read()`.

    Nothing leaves unlogged. A stream cannot be taken back, so it is logged before its first byte;
    a file or a clipboard is logged once it is complete, before anyone can have it. With no
    `coder`, the login's name is logged.
    """

    def log(sent_to: str, path: Path | None = None) -> None:
        log_export(dataset.store, coder or getpass.getuser(), what, sent_to, path, has_names)

    if isinstance(out, Clipboard):
        yield out
        if len(out.getvalue()) > CLIPBOARD_BYTES:
            raise NightdeskError(TOO_MUCH_TO_COPY)
        log("clipboard")
    elif isinstance(out, Path | str):
        path = Path(out)
        if is_part_of_database(dataset.store, path) or _holds_a_database(path):
            raise NightdeskError(
                f"{path} is a database, and was left untouched. Give another name."
            )
        is_stream = _is_stream(path)
        with written_whole(path, private=has_names) as file:
            if is_stream:
                log("stream", _file_behind(file))
            yield file
            if not is_stream:
                log("file", path.resolve())
    else:
        if has_names:
            _keep_private(out)
        log("stream", _file_behind(out))
        yield out


@contextmanager
def as_text(file: IO[bytes]) -> Iterator[IO[str]]:
    """UTF-8, with line ends as they are written. The file stays open."""
    text = TextIOWrapper(file, "utf-8", newline="")
    try:
        yield text
    finally:
        text.detach()


def export_folder(database_folder: Path) -> Path:
    return database_folder / "exports"


def suggested_name(format: str, extension: str) -> str:
    stem = format.removesuffix(f"-{extension.lstrip('.')}")
    return f"{'nightdesk' if f'.{stem}' == extension else stem}-{date.today()}{extension}"


def unused(path: Path) -> Path:
    """The path itself, or else the first numbered one beside it that is free."""
    stem, dot, extensions = path.name.partition(".")
    numbered = (path.with_name(f"{stem}-{n}{dot}{extensions}") for n in count(2))
    return next(each for each in numbered if not each.exists()) if path.exists() else path


def scp_line(path: Path) -> str:
    """For the coder's own terminal. It names the address and port that they logged in to."""
    connection = os.environ.get("SSH_CONNECTION", "").split()
    host, port = connection[2:4] if len(connection) == 4 else (socket.gethostname(), "22")
    host = f"[{host}]" if ":" in host else host
    options = [] if port == "22" else ["-P", port]
    options += ["-r"] if path.is_dir() else []
    return shlex.join(["scp", *options, f"{getpass.getuser()}@{host}:{path}", "."])


@contextmanager
def written_whole(path: Path, *, private: bool) -> Iterator[IO[bytes]]:
    """The file appears only once it is complete. A name ending in `.gz` is gzipped."""
    try:
        if _is_stream(path):
            with path.open("wb") as file:
                yield file
        else:
            with replacing(path.resolve(), 0o660 if private else 0o666) as file:
                packed = path.suffix.lower() == ".gz"
                with gzip.GzipFile("", "wb", 4, file) if packed else nullcontext(file) as out:
                    yield cast(IO[bytes], out)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise NightdeskError(
            f"{path} was not written: {error.strerror or error}. Choose another place."
        ) from None


def _holds_a_database(path: Path) -> bool:
    """A backup, say, which a slip of the tab key must not replace."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(SQLITE) and header[68:] != EXPORTED_DATABASE


def _keep_private(file: IO[bytes]) -> None:
    """`export - > FILE` writes to a file that the shell has made, for all to read."""
    with suppress(OSError):  # It has no descriptor, or is somebody else's.
        mode = os.fstat(file.fileno()).st_mode
        if stat.S_ISREG(mode):
            os.fchmod(file.fileno(), stat.S_IMODE(mode) & ~stat.S_IRWXO)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which cannot be replaced."""
    return path.exists() and not path.is_file()


def _file_behind(stream: IO[bytes]) -> Path | None:
    """Where `export - > FILE` goes, so that the log can say where a list of names lies."""
    with suppress(OSError):  # It has no descriptor.
        descriptor = stream.fileno()
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            import psutil

            opened = psutil.Process().open_files()
            return next((Path(each.path) for each in opened if each.fd == descriptor), None)
    return None
