"""What a trained model's folder says about itself."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from nightdesk.core.records import Record
from nightdesk.core.suggest.model import ModelLoadError, cause

CARD = "paper-model.json"


class ModelCard(Record, frozen=True):
    name: str
    base: str
    """The checkpoint or the word vectors that training started from."""
    articles: int
    steps: int
    """The step whose weights were kept."""
    tags: tuple[str, ...] = ()
    """What each output of `bilstm-tags` stands for."""
    threshold: float = 0.0
    """For `bilstm-domain`: an article that scores below it is offered for title triage."""


def read_card(folder: Path) -> ModelCard:
    try:
        return msgspec.json.decode((folder / CARD).read_bytes(), type=ModelCard)
    except msgspec.DecodeError as error:
        raise damaged(folder, error) from None


def damaged(folder: Path, error: BaseException) -> ModelLoadError:
    return ModelLoadError(f"The model in {folder} is damaged: {cause(error)}. Train it again.")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """An empty place for files, which move into `folder` once they are all safely written."""
    staging = folder / ".saving"
    shutil.rmtree(staging, ignore_errors=True)  # what a kill left behind
    staging.mkdir()
    yield staging
    files = sorted(staging.iterdir(), key=lambda file: file.name == CARD)
    for file in files:
        # safetensors ignores the umask, which would lock the partner out.
        file.chmod(staging.stat().st_mode & 0o666)
        with file.open("rb") as written:
            os.fsync(written.fileno())
    if staging / CARD in files:  # gone first and back last, so that a mix of two models never loads
        (folder / CARD).unlink(missing_ok=True)
    for file in files:
        file.replace(folder / file.name)
    staging.rmdir()


@contextmanager
def saving(folder: Path, card: ModelCard) -> Iterator[Path]:
    """A place to write a model's files. The earlier model stands until they are all there."""
    with staged(folder) as staging:
        yield staging
        (staging / CARD).write_bytes(msgspec.json.format(msgspec.json.encode(card)))
