"""Where an export from the desk goes, and how it reaches the coder's own machine."""

import getpass
import os
import shlex
import socket
from datetime import date
from itertools import count
from pathlib import Path

CLIPBOARD_BYTES = 74_000
"""Many terminals drop an OSC 52 sequence of over 100,000 bytes, and it is sent in base64."""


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
    return shlex.join(["scp", *options, f"{getpass.getuser()}@{host}:{path}", "."])
