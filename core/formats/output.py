"""Writes a file whole or not at all."""

import gzip
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, cast
from uuid import uuid4

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import MB, SQLITE


def holds_a_database(path: Path) -> bool:
    """A backup, say, which a slip of the tab key must not replace."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE)) == SQLITE


def keep_private(file: IO[bytes]) -> None:
    """`export - > FILE` writes to a file that the shell has made, for all to read."""
    with suppress(OSError):  # It has no descriptor, or is somebody else's.
        mode = os.fstat(file.fileno()).st_mode
        if stat.S_ISREG(mode):
            os.fchmod(file.fileno(), stat.S_IMODE(mode) & ~stat.S_IRWXO)


@contextmanager
def written_whole(path: Path, *, private: bool) -> Iterator[IO[bytes]]:
    """The file appears only once it is complete. A name ending in `.gz` is gzipped."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, which cannot be replaced
            with path.open("wb") as file:
                yield file
        else:
            with _replacing(path.resolve(), 0o660 if private else 0o666) as file:
                packed = path.suffix.lower() == ".gz"
                with gzip.GzipFile("", "wb", 4, file) if packed else nullcontext(file) as out:
                    yield cast(IO[bytes], out)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise NightdeskError(
            f"{path} was not written: {error.strerror or error}. Choose another place."
        ) from None


@contextmanager
def _replacing(path: Path, mode: int) -> Iterator[IO[bytes]]:
    partial = path.with_name(f".nightdesk-{uuid4().hex[:8]}.partial")
    try:
        unnamed = _unnamed_file(path.parent, mode)
        descriptor = unnamed or os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with os.fdopen(descriptor, "wb", MB) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if unnamed:
                # With any src_dir_fd, Python calls linkat, which alone follows this link.
                os.link(f"/proc/self/fd/{unnamed}", partial, src_dir_fd=unnamed)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _unnamed_file(folder: Path, mode: int) -> int | None:
    """On Linux's local disks. It leaves nothing behind, however the process ends."""
    with suppress(AttributeError, OSError):
        return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None
