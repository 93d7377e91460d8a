"""Whether both logins, and nobody else, can use the database's files."""

import os
import shlex
import stat
from collections.abc import Iterator
from pathlib import Path

from nightdesk.core.store.backups import backup_folder
from nightdesk.core.store.drafts import DraftFolder

NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "fuse.sshfs", "afs")


def is_shared(folder: Path) -> bool:
    """A folder that its group may write to is meant for the team; one like /tmp is anyone's."""
    mode = folder.stat().st_mode
    return bool(mode & stat.S_IWGRP) and not mode & stat.S_IWOTH


def permission_faults(database: Path) -> list[str]:
    """Each with the command that cures it. The files are never opened, only looked at."""
    folder = database.parent
    logs = (Path(f"{database}-{suffix}") for suffix in ("wal", "shm"))
    used = [
        each
        for each in (database, *logs, DraftFolder(database).path, backup_folder(database))
        if each.exists()
    ]
    faults = [
        f"You cannot write to {path}. Join its group, and have its owner run: "
        f"chmod g+rwX {_quoted(path)}"
        for path in (folder, *used)
        if not os.access(path, os.R_OK | os.W_OK)
    ]
    if folder.stat().st_mode & stat.S_IXOTH:
        faults += [
            f"Anyone on this machine can read {path}. Run: chmod o= {_quoted(path)}"
            for path in used
            if path.stat().st_mode & stat.S_IROTH
        ]
    if is_shared(folder):
        faults += _sharing_faults(folder, used)
    if (kind := _file_system(folder)).startswith(NETWORK_FILE_SYSTEMS):
        faults.append(f"{folder} is on {kind}, where SQLite's locks fail. Move it to a local disk")
    return faults


def _sharing_faults(folder: Path, used: list[Path]) -> Iterator[str]:
    shared = folder.stat()
    # With a private group for each login, every folder is group-writable and none is shared.
    if not shared.st_mode & stat.S_ISGID and _is_private_group(folder):
        return
    if not shared.st_mode & stat.S_ISGID:
        yield f"New files in {folder} will shut the partner out. Run: chmod g+s {_quoted(folder)}"
    for path in used:
        found = path.stat()
        if found.st_gid != shared.st_gid:
            yield f"{path} is not in its folder's group. Run: chgrp {shared.st_gid} {_quoted(path)}"
        elif found.st_mode & 0o060 != 0o060:
            yield f"The partner cannot write to {path}. Run: chmod g+rwX {_quoted(path)}"


def _is_private_group(folder: Path) -> bool:
    try:
        return folder.group() == folder.owner()
    except KeyError:  # an id with no name
        return False


def _file_system(folder: Path) -> str:
    table = Path("/proc/mounts")
    mounts = [row.split()[1:3] for row in table.read_text().splitlines()] if table.exists() else []
    holding = [
        (len(point), kind) for point, kind in mounts if folder.resolve().is_relative_to(point)
    ]
    return max(holding, default=(0, ""))[1]


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))
