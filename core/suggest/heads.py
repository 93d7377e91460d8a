"""Everything that was fitted for one codebook, and the one file that holds it."""

import logging
import os
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from nightdesk.core.records import Record
from nightdesk.core.suggest.passes import Arrays
from nightdesk.core.suggest.pretrained import ModelLoadError
from nightdesk.core.suggest.ranking import Head

Fitted = TypeVar("Fitted", bound=Record)

SHIPPED = Path(__file__).with_name("shipped")
FORMAT = "2"
"""Stands for the release of a codebook with no shipped heads. Raise it when features change."""

log = logging.getLogger(__name__)


class Precedents(Record, frozen=True):
    """Reviewed articles, by what they were about, with their options and tags."""

    gists: np.ndarray
    terms: tuple[dict[str, tuple[str, ...]], ...]
    """By field."""
    days: np.ndarray
    """The ordinal of each one's day of publication, or 0."""


class Heads(Record, frozen=True):
    by_name: dict[str, Head] = {}
    thresholds: dict[str, float] = {}
    precedents: Precedents | None = None
    learnt: frozenset[str] = frozenset()
    """The fingerprints of the reviews behind these heads, which must never be used to test them."""
    fits_with: str = ""
    """The `release` that a team's heads were trained under."""


def heads_path(folder: Path, codebook: str) -> Path:
    return folder / codebook / "heads.safetensors"


def heads_in(folder: Path, codebook: str = "*") -> dict[str, Heads]:
    """Whatever has been trained into a folder, by codebook."""
    pattern = str(heads_path(Path(), codebook))
    return {path.parent.name: load_heads(path) for path in sorted(folder.glob(pattern))}


def release(codebook: str) -> str:
    """Changes with the shipped heads, and so whenever the features do."""
    path = heads_path(SHIPPED, codebook)
    return blake2b(path.read_bytes(), digest_size=6).hexdigest() if path.exists() else FORMAT


def is_stale(heads: Heads, codebook: str) -> bool:
    return heads.fits_with != release(codebook)


def usable_heads_in(folder: Path, codebook: str = "*") -> dict[str, Heads]:
    """Without those that an upgrade has left behind, which would misread its features."""
    found = heads_in(folder, codebook)
    for name in [name for name, heads in found.items() if is_stale(heads, name)]:
        log.warning("The %s heads in %s are for another release. Train them again.", name, folder)
        del found[name]
    return found


def _packed(heads: Record) -> bytes:
    """safetensors, with the rest as JSON in its header. Never a pickle, which could run code."""
    tensors: Arrays = {}

    def set_aside(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        tensors[str(len(tensors))] = np.ascontiguousarray(value)
        return str(len(tensors) - 1)

    layout = msgspec.json.encode(heads, enc_hook=set_aside, order="deterministic").decode()
    return save(tensors, metadata={"heads": layout})


def save_heads(heads: Record, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    with unfinished.open("wb") as file:
        file.write(_packed(heads))
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)


def load_heads(path: Path) -> Heads:
    return load_fitted(path, Heads)


def load_fitted(path: Path, shape: type[Fitted]) -> Fitted:
    try:
        with safe_open(path, framework="numpy") as file:
            layout = (file.metadata() or {}).get("heads", "")
            return msgspec.json.decode(
                layout, type=shape, dec_hook=lambda _, name: file.get_tensor(name)
            )
    except (SafetensorError, msgspec.DecodeError, OSError) as error:
        raise ModelLoadError(
            f"Could not read {path}: {error}. Delete it and train again."
        ) from None
