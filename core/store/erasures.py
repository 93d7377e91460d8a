"""The list of those who were erased, and what an erasure does to a record of any shape.

The list is a file beside the database, so that no restore can take an erasure back. Whatever is
written later passes through `without_erased`, so that nothing brings a name back either.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import IO, Any, Literal, TypeVar

import msgspec
from msgspec.structs import replace

from nightdesk.core.errors import StorageError
from nightdesk.core.records import ERASED, Record
from nightdesk.core.store.erased_names import Name, NameFinder, is_all_mask
from nightdesk.core.urls import canonical_url

Kept = TypeVar("Kept")
About = Literal["them", "namesake", "anybody"]
"""Whom a record is about. In theirs a surname alone is erased, and in a namesake's nothing is."""

NO_ADDRESS = "https://erased.invalid/"
"""An address that holds the name gives way to this and its fingerprint. No such host can exist."""

_ADDRESS = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)[0-9a-f-]{8,}|P[2-9B-DF-HJ-NP-TV-XZ]{9}")
"""An id or a code, whose letters spell a short name only by chance."""
_JSON_STRING = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"')
_LONGEST_ID = 2000
_CODE_KEYS = ("code", "person_id", "victim_code")
_NAME_KEYS = ("name", "name_key", "victim_name")
_UNNAMED: dict[str, Any] = dict.fromkeys(("name", "keywords", "victim_name", "victim_keywords"))
_UNNAMED |= {"victim_size": 1}
_RANK = ("anybody", "namesake", "them").index
_ONLY_IN_FULL = {"city", "region", "country", "town", "outlet", "coder", "author", "codebook"}
"""A town or a coder may have the person's surname."""


class Erasure(Record, frozen=True):
    coder: str
    made: str
    name: Name
    token: str
    """Random. Their rows have it in place of a name."""
    theirs: frozenset[str] = frozenset()
    """The fingerprints of the person's codes, and of the ids of their articles and attacks."""
    spared: frozenset[str] = frozenset()
    """The same for their namesakes, and the codes of their fellow victims."""
    has_namesakes: bool = False
    everywhere: bool = True
    """The name is taken out of any text. Else only out of what is known to be theirs."""
    forgets_models: bool = False
    cleaned: tuple[str, ...] | None = ()
    """The fingerprints of the files that are done, until all are: then None."""

    @property
    def is_finished(self) -> bool:
        return self.cleaned is None

    def finished(self) -> "Erasure":
        """With a namesake about, nobody can tell whom a new article means."""
        everywhere = self.everywhere and not self.has_namesakes
        return replace(self, cleaned=None, forgets_models=False, everywhere=everywhere)


class Eraser:
    """Applies one erasure."""

    def __init__(self, erasure: Erasure) -> None:
        self.erasure = erasure
        self.finder = _finder(erasure.name)
        self._everywhere = erasure.everywhere

    def about(self, values: Iterable[object], otherwise: About = "anybody") -> About:
        """Whom a record with these values is about."""
        texts = [each for each in values if isinstance(each, str)]
        if (listed := self.listed(texts)) != "anybody":
            return listed
        if otherwise == "anybody" and self._everywhere and any(map(self.is_named_in, texts)):
            return "them"
        return otherwise

    def listed(self, values: Iterable[object]) -> About:
        """Whose codes or ids are among these values."""
        ids = {self.id_of(v) for v in values if isinstance(v, str) and 0 < len(v) < _LONGEST_ID}
        if not ids.isdisjoint(self.erasure.theirs):
            return "them"
        return "anybody" if ids.isdisjoint(self.erasure.spared) else "namesake"

    def id_of(self, text: str) -> str:
        return self.erasure.name.fingerprint(_canonical(text))

    def is_named_in(self, text: str) -> bool:
        return bool(self.finder.find(text, parts=False))

    def value(self, value: Any, about: About = "anybody") -> Any:
        """Anything that JSON can hold, without the name."""
        if isinstance(value, str):
            return self.text(value, about)
        if isinstance(value, list | tuple):
            return type(value)(self.value(each, about) for each in value)
        return self.record(value, about) if isinstance(value, dict) else value

    def record(self, record: dict[str, Any], about: About = "anybody") -> dict[str, Any]:
        """A row, or an object. If it is the person's own, it becomes one unnamed victim.

        It keeps the order of its keys. That victim may gain some, at the end.
        """
        by_code = self.listed(record.get(key) for key in _CODE_KEYS)
        plain = [v for key, v in record.items() if key not in _CODE_KEYS and not _is_json(v)]
        about = "them" if by_code == "them" else self.about(plain, max(about, by_code, key=_RANK))
        erased = {
            self.text(key): self.value(each, _narrowed(about, key)) for key, each in record.items()
        }
        if record.get("type") == "person" and isinstance(row := record.get("values"), dict):
            values = self._person(row, erased["values"], by_code)
            erased["values"] = {key: each for key, each in values.items() if each is not None}
        elif record.keys() & {*_CODE_KEYS, "victim_name", "age_group"}:
            return self._person(record, erased, by_code)
        return erased

    def _person(
        self, row: dict[str, Any], erased: dict[str, Any], by_code: About
    ) -> dict[str, Any]:
        """Theirs is known by its code or, in a pre-fill, by a name of which nothing is left."""
        names = {key: row[key] for key in _NAME_KEYS if row.get(key)}
        if by_code == "namesake":
            return erased | names
        if not (names and (by_code == "them" or all(is_all_mask(str(erased[k])) for k in names))):
            return erased
        unnamed = _UNNAMED | {"name_key": self.erasure.token}
        erased = erased | {key: each for key, each in unnamed.items() if key in row}
        # A named row has no size, and an unnamed one without a size would count as a group.
        return erased | {"size": 1, ERASED: self.erasure.token} if "name" in row else erased

    def text(self, text: str, about: About = "anybody") -> str:
        if about == "namesake" or not self.finder.traces_in(text) or _RANDOM.fullmatch(text):
            return text
        if _is_json(text):
            with suppress(msgspec.DecodeError):  # prose may begin with a bracket too
                held = msgspec.json.decode(text)
                erased = self.value(held, about)
                return text if erased == held else msgspec.json.encode(erased).decode()
        listed = self.listed([text])
        parts = "them" in (listed, about)
        if listed == "namesake" or not (parts or self._everywhere):
            return text
        if listed == "them" or _ADDRESS.fullmatch(text):
            return stand_in(text) if self.finder.find(text, parts=parts, as_address=True) else text
        return self.finder.masked(text, parts=parts or self.is_named_in(text))


def stand_in(address_or_id: str) -> str:
    """Always the same, so that what arrives again is known."""
    digest = sha256(_canonical(address_or_id).encode(errors="replace")).hexdigest()[:24]
    return (NO_ADDRESS if _ADDRESS.fullmatch(address_or_id) else "erased-") + digest


def _canonical(text: str) -> str:
    if not _ADDRESS.fullmatch(text):
        return text
    return canonical_url(text if "://" in text else f"https://{text}")


def _is_json(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("{", "[", '"{', '"['))


def _narrowed(about: About, key: str) -> About:
    return "anybody" if about == "them" and key.lower() in _ONLY_IN_FULL else about


@lru_cache(maxsize=256)
def _finder(name: Name) -> NameFinder:
    return NameFinder(name)


@lru_cache(maxsize=4)
def _finders_of_all(erasures: tuple[Erasure, ...]) -> list[NameFinder]:
    """A team's erasures share a salt, so that one look at a text serves for them all."""
    by_salt: dict[str, Name] = {}
    for name in (each.name for each in erasures):
        known = by_salt.get(name.salt, name)
        words, lengths = known.words | name.words, known.lengths | name.lengths
        by_salt[name.salt] = Name(name.salt, parts=words, lengths=lengths)
    return list(map(NameFinder, by_salt.values()))


def without_erased(database: Path, value: Kept, *ids: str | None) -> Kept:
    """A record, a text or plain data, as it may be stored. `ids` say what it belongs to."""
    if not (erasures := erasures_of(database)):
        return value
    plain = given = msgspec.to_builtins(value)
    written = value if isinstance(value, str) else msgspec.json.encode(given).decode()
    traces = {word for finder in _finders_of_all(erasures) for word in finder.traces_in(written)}
    if not traces:
        return value
    texts = {written, *filter(None, ids), *_JSON_STRING.findall(written)}
    marks: dict[str, set[str]] = {}
    for eraser in map(Eraser, erasures):
        if (salt := eraser.erasure.name.salt) not in marks:
            marks[salt] = {eraser.id_of(each) for each in texts if len(each) < _LONGEST_ID}
        if eraser.finder.may_be_in_full(traces) or marks[salt] & eraser.erasure.theirs:
            plain = eraser.value(plain, eraser.listed(ids))
    if plain == given:
        return value
    return msgspec.convert(plain, type(value))


@lru_cache(maxsize=4)  # it is asked for every article of an import
def erasures_path(database: Path) -> Path:
    return database.with_name(f"{database.name}-erased.json")


def erasures_of(database: Path) -> tuple[Erasure, ...]:
    """Oldest first."""
    path = erasures_path(database)
    try:
        found = path.stat()
    except FileNotFoundError:
        return ()
    return _read(path, (found.st_ino, found.st_mtime_ns, found.st_size))


@lru_cache(maxsize=4)
def _read(path: Path, state: tuple[int, ...]) -> tuple[Erasure, ...]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=tuple[Erasure, ...])
    except msgspec.DecodeError as error:
        raise StorageError(
            f"{path} is damaged ({error}). It keeps erased names from coming back: "
            "put a copy in its place, or delete it to work without."
        ) from None


def save_erasure(database: Path, erasure: Erasure) -> None:
    """Add it, or replace its earlier state. The caller holds the lock on erasing."""
    erasures = {each.token: each for each in (*erasures_of(database), erasure)}
    with replacing(erasures_path(database)) as file:
        file.write(msgspec.json.encode(list(erasures.values()), order="deterministic"))


UNFINISHED = ".nightdesk-erasing.partial"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """The new content takes the file's place whole, with its permissions, or not at all."""
    partial = path.with_name(UNFINISHED)
    partial.unlink(missing_ok=True)
    try:
        partial.touch(0o600)
        partial.chmod(path.stat().st_mode & 0o777 if path.exists() else 0o660)
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
