"""Writes a file so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import uuid4

_BUFFER_BYTES = 1024**2


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once all of it is on disk. The umask trims `mode`."""
    partial = path.with_name(f".nightdesk-{uuid4().hex[:8]}.partial")
    try:
        unnamed = _unnamed_file(path.parent, mode)
        descriptor = unnamed or os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with os.fdopen(descriptor, "wb", _BUFFER_BYTES) as file:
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
