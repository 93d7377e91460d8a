"""Drafts: one small file for each coder and article, so that saving one needs no lock."""

from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from nightdesk.core.errors import StorageError
from nightdesk.core.store.erasing.erasures import without_erased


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


def _article(file: Path) -> int:
    return int(file.name.partition("@")[0])


def _last_saved(file: Path) -> int:
    return file.stat().st_mtime_ns
