"""What `nightdesk check` looks for: broken links and unsafe permissions. It only reads."""

import os
import shlex
import stat
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nightdesk.core.store.backups import backup_folder
from nightdesk.core.store.connection import Store
from nightdesk.core.store.drafts import DraftFolder

_SURVIVORS = """WITH RECURSIVE survivors (number, survivor) AS (
    SELECT number, number FROM events WHERE merged_into IS NULL
    UNION SELECT events.number, survivor FROM events
    JOIN survivors ON merged_into = survivors.number)"""
_STANDING_REPORTS = "standing JOIN reports USING (review_id)"

_BROKEN_LINKS = {
    "articles whose standing review is another article's": """
        SELECT standing.article_id FROM standing JOIN reviews ON reviews.id = review_id
        WHERE (standing.article_id, standing.codebook) != (reviews.article_id, reviews.codebook)""",
    "articles with a report that has no event of its codebook": f"""
        SELECT article_id FROM {_STANDING_REPORTS} LEFT JOIN events ON number = event_number
        WHERE events.codebook IS NOT standing.codebook""",
    "articles carried over from one with no review": """
        SELECT reviews.article_id FROM reviews JOIN standing ON review_id = reviews.id
        WHERE source_article_id IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM standing AS source
            WHERE source.article_id = source_article_id AND source.codebook = reviews.codebook)""",
    "articles that are neither reviewed nor waiting": """
        SELECT id FROM articles WHERE id NOT IN (SELECT article_id FROM standing)
        AND id NOT IN (SELECT article_id FROM queue WHERE waiting)""",
    "articles that differ from their current version": """
        SELECT id FROM articles WHERE id IN (SELECT article_id FROM versions) AND NOT EXISTS (
            SELECT 1 FROM versions WHERE article_id = id AND number = version
            AND (versions.title, versions.text) IS (articles.title, articles.text))""",
    "articles with a review of a version that is missing": """
        SELECT article_id FROM reviews WHERE version != 1 AND NOT EXISTS (
            SELECT 1 FROM versions WHERE article_id = reviews.article_id AND number = version)""",
    "articles that search cannot find": """
        SELECT id FROM articles WHERE id NOT IN (SELECT id FROM article_words_docsize)""",
    "events merged in a circle": f"""{_SURVIVORS}
        SELECT number FROM events WHERE number NOT IN (SELECT number FROM survivors)""",
    "events shown without a report, or hidden with one": f"""{_SURVIVORS}
        SELECT number FROM events WHERE (articles OR verdict = 'retracted') != (number IN (
            SELECT survivor FROM {_STANDING_REPORTS} JOIN survivors ON number = event_number))""",
}

NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "fuse.sshfs", "afs")


def dangling_references(store: Store) -> list[str]:
    found = Counter((row[0], row[2]) for row in store.execute("PRAGMA foreign_key_check"))
    return [
        f"rows of {table} that point at missing {parent}: {count:,}"
        for (table, parent), count in found.items()
    ]


def broken_links(store: Store) -> list[str]:
    faults = []
    for fault, sql in _BROKEN_LINKS.items():
        if numbers := store.column(sql):
            more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
            faults.append(f"{fault}: {', '.join(map(str, numbers[:5]))}{more}")
    return faults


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
