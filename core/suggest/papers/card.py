"""What a trained model's folder says about itself."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from nightdesk.core.records import Record
from nightdesk.core.suggest.pretrained import ModelLoadError

CARD = "paper-model.json"


class Card(Record, frozen=True):
    name: str
    base: str
    """The checkpoint or the word vectors that training started from."""
    articles: int
    steps: int
    tags: tuple[str, ...] = ()
    """What each output of `bilstm-tags` stands for."""
    threshold: float = 0.0
    """For `bilstm-domain`: an article that scores below it is offered for title triage."""


def read_card(folder: Path) -> Card:
    try:
        return msgspec.json.decode((folder / CARD).read_bytes(), type=Card)
    except msgspec.DecodeError as error:
        raise damaged(folder, error) from None


def damaged(folder: Path, error: BaseException) -> ModelLoadError:
    return ModelLoadError(f"The model in {folder} is damaged: {cause(error)}. Train it again.")


def cause(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".:")


@contextmanager
def saving(folder: Path, card: Card) -> Iterator[Path]:
    """A place to write the model's files. The earlier model stands until they are all there."""
    staging = folder / ".saving"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    yield staging
    (staging / CARD).write_bytes(msgspec.json.format(msgspec.json.encode(card)))
    mode = (staging / CARD).stat().st_mode
    # The card goes first and comes back last, so that a mix of two models never loads.
    (folder / CARD).unlink(missing_ok=True)
    for file in sorted(staging.iterdir(), key=lambda file: file.name == CARD):
        file.chmod(mode)  # safetensors ignores the umask, which would lock the partner out
        file.replace(folder / file.name)
    staging.rmdir()
