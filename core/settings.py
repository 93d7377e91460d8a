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
    """The team's settings, which `nightdesk.toml` beside the database may change."""

    codebooks: Annotated[tuple[str, ...], Meta(min_length=1)] = ("protests", "attacks")
    model: str = "default"
    """A model's name, or the folder of a trained one."""
    model_folder: str | None = None
    """Pretrained models on disk, for a server with no network."""
    chat_url: str | None = None
    """Where the large model's server listens, for `model = "chat"`."""
    chat_model: str | None = None
    chat_allow_remote: bool = False
    """Articles name victims, so they go to another machine only if this is set."""
    chat_context: Positive = 16_384
    """The server's context length, in tokens. An article that does not fit goes in parts."""
    chat_answer_tokens: Positive = 4096
    chat_requests: Annotated[int, Meta(gt=0, le=64)] = 4
    """How many are sent side by side."""
    chat_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 300
    """How long one request may take."""
    chat_screening: bool = True
    """The large model is spared the articles in which the default engine surely finds none."""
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

    @property
    def chat_longest_answer(self) -> int:
        """In tokens. An answer may take half of the context at most."""
        return min(self.chat_answer_tokens, self.chat_context // 2)

    @property
    def chat_prompt_tokens(self) -> int:
        return self.chat_context - self.chat_longest_answer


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
