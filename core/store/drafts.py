"""Draft files, and what the ids in a draft stand for in this database.

There is one small file for each coder and article, so that saving one needs no lock.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from nightdesk.core.errors import StorageError
from nightdesk.core.records import Record
from nightdesk.core.store.connection import IN_LIST, Store, to_json
from nightdesk.core.store.erasures import without_erased


class DraftFolder:
    def __init__(self, database: Path) -> None:
        self.path = database.with_name(f"{database.name}-drafts")
        self._database = database

    def save(self, coder: str, article_id: int, content: bytes) -> None:
        """Replace the draft whole: a kill or a full disk leaves the last one as it was."""
        target = self._file(coder, article_id)
        partial = target.with_suffix(".partial")
        try:
            self.path.mkdir(mode=0o770, exist_ok=True)
            partial.write_bytes(without_erased(self._database, content.decode()).encode())
            partial.replace(target)
        except OSError as error:
            raise self._failure(error) from error

    def load(self, coder: str, article_id: int) -> bytes | None:
        try:
            return self._file(coder, article_id).read_bytes()
        except FileNotFoundError:
            return None

    def discard(self, coder: str, article_id: int) -> None:
        try:
            self._file(coder, article_id).unlink(missing_ok=True)
        except OSError as error:
            raise self._failure(error) from error

    def move(self, coder: str, article_id: int, new_id: int) -> None:
        try:
            self._file(coder, article_id).rename(self._file(coder, new_id))
        except OSError as error:
            raise self._failure(error) from error

    def saved_at(self, coder: str, article_id: int) -> str:
        """UTC, in the form of the database's times."""
        seconds = self._file(coder, article_id).stat().st_mtime
        return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")

    def drafted_by(self, coder: str) -> list[int]:
        """The articles that this coder has drafts on, latest first."""
        found = self.path.glob(self._file(coder, "*").name)
        return [_article(file) for file in sorted(found, key=_last_saved, reverse=True)]

    def drafted_by_anyone(self) -> set[int]:
        return {_article(file) for file in self.path.glob("*.json")}

    def _file(self, coder: str, article: int | str) -> Path:
        return self.path / f"{article}@{quote(coder, safe='')}.json"

    def _failure(self, error: OSError) -> StorageError:
        return StorageError(f"Drafts cannot be saved in {self.path}: {error.strerror}.")


class Origin(Record, frozen=True):
    """The changeset that made a review or a question."""

    kind: Literal["review", "question"]
    id: int
    request: str | None
    """Random, so unlike `id` it is never given out twice. A carried review has none."""
    made: str


def origins(store: Store, review_ids: Iterable[int], question_ids: Iterable[int]) -> list[Origin]:
    rows = store.rows(
        f"""SELECT 'review', reviews.id, request, coalesce(changesets.made, reviews.made)
            FROM reviews LEFT JOIN changesets ON changesets.id = changeset_id
            WHERE reviews.id {IN_LIST}
            UNION ALL
            SELECT 'question', questions.id, request, made
            FROM questions JOIN changesets ON changesets.id = changeset_id
            WHERE questions.id {IN_LIST}""",
        [to_json(list(review_ids)), to_json(list(question_ids))],
    )
    return [Origin(*row) for row in rows]


def unknown_events(store: Store, event_ids: set[str]) -> set[str]:
    sql = f"SELECT id FROM events WHERE id {IN_LIST}"
    return event_ids.difference(store.column(sql, [to_json(event_ids)]))


def unknown_people(store: Store, codes: set[str]) -> set[str]:
    sql = f"SELECT code FROM people WHERE code {IN_LIST}"
    return codes.difference(store.column(sql, [to_json(codes)]))


def _article(file: Path) -> int:
    return int(file.name.partition("@")[0])


def _last_saved(file: Path) -> int:
    return file.stat().st_mtime_ns
