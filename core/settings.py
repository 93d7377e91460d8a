"""The team's settings: `nightdesk.toml`, beside the database."""

import tomllib
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from nightdesk.core.errors import NightdeskError
from nightdesk.core.text import WESTERN_ENCODINGS, guess_encoding

SETTINGS_FILE = "nightdesk.toml"

Shape = TypeVar("Shape")
Share = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[int, Meta(gt=0)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    codebooks: Annotated[tuple[str, ...], Meta(min_length=1)] = ("protests", "attacks")
    model: str = "default"
    """A model's name, or the folder of a trained one."""
    model_folder: str | None = None
    """Pretrained models on disk, for a server with no network."""
    retrain_after_reviews: Positive = 200
    double_coded_share: Share = 0.05
    blank_share: Share = 0.05
    blank_after_reviews: Annotated[int, Meta(ge=0)] = 200
    claim_seconds: Positive = 120
    backups_kept: Positive = 14
    crawl_contact: str | None = None
    """An address for site owners, sent in the user agent."""
    crawl_delay_seconds: Annotated[float, Meta(ge=0)] = 1.0
    release_title: str = "Events reported in the news"
    release_authors: tuple[str, ...] = ()
    release_licence: Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]+$")] | None = None
    """Its SPDX identifier, such as CC-BY-4.0."""
    release_url: Annotated[str, Meta(pattern=r"^https?://\S+$")] | None = None


def load_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    return read_toml(path, Settings) if path.exists() else Settings()


def read_toml(path: Path, shape: type[Shape]) -> Shape:
    """Read a file that a person edits, and check it against `shape`."""
    try:
        return msgspec.convert(tomllib.loads(read_text(path)), shape)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise NightdeskError(f"{path}: {error}. Correct it and try again.") from None


def read_text(path: Path) -> str:
    """The text of a file that a person edits, in whichever encoding their editor saved it."""
    saved = path.read_bytes()
    is_plain = saved.isascii() and b"\0" not in saved  # guessing would add 40 ms to every start
    try:
        return saved.decode("ascii" if is_plain else guess_encoding(saved, among=WESTERN_ENCODINGS))
    except UnicodeDecodeError:
        raise NightdeskError(f"{path} is not readable text. Save it again as UTF-8.") from None
