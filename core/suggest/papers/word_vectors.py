"""What the BiLSTMs read: word vectors, and an article's tokens as rows in their table.

The vectors are GloVe's, from the model hub or a file, or else a hub model's own embeddings.
"""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Literal

import numpy as np
import spacy
import torch
from safetensors.torch import load_file, save_file
from spacy.language import Language
from torch import Tensor

from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.suggest.model import ModelLoadError, cause
from nightdesk.core.suggest.reading.english import split_sentences
from nightdesk.core.suggest.reading.pretrained import Pretrained, load_pretrained

GLOVE = "stanfordnlp/glove/glove.6B.zip"
MOST_WORDS = 200_000
"""GloVe lists the commonest words first, and each trained model keeps a copy."""
LONGEST_LINE = 20_000
GLOVES_SPREAD = 0.4
_NUMBER = re.compile(rb"-?[0-9]+\.[0-9e-]+")
_CURE = (
    "With --base, name a GloVe file, or a hub model whose word embeddings can stand in, "
    "such as sentence-transformers/all-MiniLM-L6-v2."
)

Unit = Literal["token", "sentence", "paragraph"]
MOST_CHARACTERS = 30_000
_COMPOUND = re.compile(r"\b(counter)([a-z]{4,})", re.IGNORECASE)
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Vectors:
    rows: dict[str, int]
    table: Tensor
    """Row 0 is all zeros, for words that it lacks."""

    @staticmethod
    def of(words: list[str], vectors: Tensor) -> "Vectors":
        table = torch.cat([torch.zeros_like(vectors[:1]), vectors]).half()
        return Vectors({word: row for row, word in enumerate(words, start=1)}, table)

    def row(self, word: str) -> int:
        return self.rows.get(word) or self.rows.get(word.lower(), 0)

    def save(self, path: Path) -> None:
        words = bytearray("\n".join(self.rows).encode())
        save_file(
            {"words": torch.frombuffer(words, dtype=torch.uint8), "vectors": self.table[1:]}, path
        )

    @staticmethod
    def load(path: Path) -> "Vectors":
        saved = load_file(path)
        return Vectors.of(saved["words"].numpy().tobytes().decode().split("\n"), saved["vectors"])


def find_vectors(source: str) -> Vectors:
    """A file, OWNER/REPOSITORY/FILE on the hub, or a model's folder or OWNER/REPOSITORY."""
    path = Path(source).expanduser()
    if path.is_file():
        return read_glove(path)
    if path.is_dir():
        return _from_model(path.resolve().name, path.resolve().parent, source)
    if source.startswith(("/", ".", "~")) or "/" not in source or Path(path.parts[0]).is_dir():
        raise NightdeskError(f"There is no file {source}. {_CURE}")
    if len(path.parts) == 2:
        return _from_model(source, None, source)
    return read_glove(_download(source))


def read_glove(path: Path) -> Vectors:
    """A word and its numbers on each line. Of a zip, the largest member is read."""
    try:
        with ExitStack() as stack:
            text = io.TextIOWrapper(_unpacked(path, stack), "utf-8-sig")
            found = _entries(iter(lambda: text.readline(LONGEST_LINE), ""))
    except (ValueError, EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile) as error:
        reason = "it is not UTF-8 text" if isinstance(error, UnicodeError) else cause(error)
        raise NightdeskError(f"{path} is not a GloVe file: {reason}. {_CURE}") from None
    return Vectors.of(list(found), torch.from_numpy(np.stack(list(found.values()))))


class Tokens(Record, frozen=True):
    rows: np.ndarray
    """Each token's row in the table of vectors."""
    lengths: list[int]
    """The number of tokens in each sentence or paragraph, or else in the whole article."""


def hyphenate_counter(text: str, vectors: Vectors) -> str:
    """GloVe lacks "counterprotested" but has its halves. It does have "counterpart"."""
    return _COMPOUND.sub(lambda w: w[0] if vectors.row(w[0]) else f"{w[1]}-{w[2]}", text)


def tokenize(text: str, vectors: Vectors, unit: Unit) -> Tokens:
    text = text.strip()[:MOST_CHARACTERS].translate(_STRAIGHT_QUOTES)
    units: dict[int, list[int]] = {}
    for start, end, paragraph in split_sentences(text):
        tokens = _english().make_doc(hyphenate_counter(text[start:end], vectors))
        key = {"token": 0, "sentence": start, "paragraph": paragraph}[unit]
        units.setdefault(key, []).extend(vectors.row(token.text) for token in tokens)
    rows = list(units.values()) or [[0]]
    return Tokens(np.concatenate(rows, dtype=np.int32), [len(each) for each in rows])


def _unpacked(path: Path, stack: ExitStack) -> IO[bytes]:
    if path.suffix.lower() == ".zip":
        archive = stack.enter_context(zipfile.ZipFile(path))
        largest = max(archive.infolist(), key=lambda member: member.file_size)
        return stack.enter_context(archive.open(largest))
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return stack.enter_context(opener(path, "rb"))  # type: ignore[arg-type]


def _entries(lines: Iterator[str]) -> dict[str, np.ndarray]:
    found: dict[str, np.ndarray] = {}
    width = 0
    for number, line in zip(range(1, MOST_WORDS + 1), lines, strict=False):
        if len(line) == LONGEST_LINE:
            raise ValueError(f"line {number} has over {LONGEST_LINE:,} characters")
        # Split as bytes: some of GloVe's words are, or hold, spaces that are not ASCII.
        cells = line.encode().split()
        if not cells or (not width and len(cells) == 2 and all(map(bytes.isdigit, cells))):
            continue  # word2vec's layout starts with the number of words and their width
        width = width or len(cells) - 1
        try:
            vector = np.array(cells[-width:], dtype=np.float32)
        except ValueError:
            vector = np.array([np.nan])
        # A few words hold spaces, but a number more than the first line has is a fault.
        fits = 0 < width < len(cells) and not any(map(_NUMBER.fullmatch, cells[1:-width]))
        if not (fits and (abs(vector) < np.finfo(np.float16).max).all()):
            raise ValueError(f"line {number} is not a word and {width or 'its'} numbers")
        found.setdefault(b" ".join(cells[:-width]).decode(), vector.astype(np.float16))
    if not found:
        raise ValueError("it is empty")
    return found


def _download(source: str) -> Path:
    from huggingface_hub import hf_hub_download

    owner, repository, file = source.split("/", 2)
    try:
        return Path(hf_hub_download(f"{owner}/{repository}", file))
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise ModelLoadError(f"Could not download {source} from the model hub. {_CURE}") from error


def _from_model(name: str, folder: Path | None, source: str) -> Vectors:
    """The whole words of a BERT-like model's vocabulary, scaled to be as large as GloVe's."""
    try:
        tokenizer, network = load_pretrained(Pretrained(name, "main"), folder, torch.float32)
    except ModelLoadError as error:
        raise ModelLoadError(f"Could not load a model from {source}. {_CURE}") from error
    vocabulary = tokenizer.get_vocab()
    if not any(token.startswith("##") for token in vocabulary):
        raise ModelLoadError(f"{source} has no vocabulary of whole words, as BERT has. {_CURE}")
    words = sorted(token for token in vocabulary if not token.startswith("##"))
    vectors = network.get_input_embeddings().weight.detach()[[vocabulary[word] for word in words]]
    return Vectors.of(words, (vectors - vectors.mean(0)) * GLOVES_SPREAD / vectors.std())


@cache
def _english() -> Language:
    return spacy.blank("en")
