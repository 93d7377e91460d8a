"""The training loop that both papers share: seeded, and resumed after a kill."""

import fcntl
import hashlib
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import CodedArticle, Record
from nightdesk.core.suggest.model import Progress

SEED = 0
CHECKPOINT = "unfinished.safetensors"
LOSS_REPORTS = 10
SECONDS_BETWEEN_CHECKPOINTS = 10
TRAINING_TO_SAVING = 50
"""A checkpoint of T5-large is 9 GB. The longer one takes to write, the rarer they are."""

log = logging.getLogger(__name__)


class Bookmark(Record, frozen=True):
    """How far a run has come, and what it was asked to do."""

    request: str
    articles: tuple[str, ...]
    step: int = 0


class Run:
    """Takes up the folder's unfinished run if that was the same request, or else starts one."""

    def __init__(
        self, folder: Path, request: str, coded: Sequence[CodedArticle], progress: Progress
    ):
        self.folder = folder
        self.progress = progress
        self._checkpoint = folder / CHECKPOINT
        by_digest = {_digest(article): article for article in coded}
        self._bookmark = self._unfinished(request, by_digest) or Bookmark(request, tuple(by_digest))
        # Reviews made since the kill wait for the next run: they would change every batch.
        self.coded = [by_digest[digest] for digest in self._bookmark.articles]
        torch.manual_seed(SEED)

    def _unfinished(self, request: str, by_digest: dict[str, CodedArticle]) -> Bookmark | None:
        if not self._checkpoint.exists():
            return None
        try:
            with safe_open(self._checkpoint, "pt") as file:
                bookmark = msgspec.json.decode(file.metadata()["bookmark"], type=Bookmark)
        except (SafetensorError, msgspec.DecodeError):
            log.warning("%s is damaged. Starting again.", self._checkpoint)
            return None
        if bookmark.request == request and by_digest.keys() >= set(bookmark.articles):
            return bookmark
        log.warning("The unfinished run had other options or reviews. Starting again.")
        return None

    def fit(
        self,
        network: nn.Module,
        optimizer: torch.optim.Optimizer,
        steps: int,
        take_step: Callable[[int], float],
    ) -> None:
        """`take_step` must choose its batch by the step's number alone, and return the loss."""
        if self._bookmark.step:
            self._restore(network, optimizer)
            log.warning("Resuming after step %d of %d.", self._bookmark.step, steps)
        self.progress("Training", self._bookmark.step, steps)
        due = 0.0
        losses = []
        for step in range(self._bookmark.step, steps):
            torch.manual_seed(SEED + step)  # so that a resumed run drops out the same units
            optimizer.zero_grad()
            losses.append(take_step(step))
            if (step + 1) * LOSS_REPORTS // steps > step * LOSS_REPORTS // steps:
                log.warning("Step %d of %d: loss %.3f", step + 1, steps, fmean(losses))
                losses.clear()
            if (started := time.monotonic()) >= due and step + 1 < steps:
                self._save(network, optimizer, step + 1)
                took = time.monotonic() - started
                due = started + max(SECONDS_BETWEEN_CHECKPOINTS, TRAINING_TO_SAVING * took)
            self.progress("Training", step + 1, steps)

    def finish(self) -> None:
        """Call this once the model is saved."""
        self._checkpoint.unlink(missing_ok=True)

    def _save(self, network: nn.Module, optimizer: torch.optim.Optimizer, step: int) -> None:
        tensors = dict(_weights(network))
        for number, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{number}/{key}": value for key, value in state.items()}
        bookmark = msgspec.json.encode(msgspec.structs.replace(self._bookmark, step=step))
        partial = self._checkpoint.with_suffix(".partial")
        save_file(on_cpu(tensors), partial, {"bookmark": bookmark.decode()})
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(self._checkpoint)

    def _restore(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        tensors = load_file(self._checkpoint)
        with torch.no_grad():
            for name, weights in _weights(network):
                weights.copy_(tensors.pop(name))
        saved = optimizer.state_dict()
        for name, tensor in tensors.items():
            _, number, key = name.split("/")
            saved["state"].setdefault(int(number), {})[key] = tensor.clone()
        optimizer.load_state_dict(saved)


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Two runs in one folder would overwrite each other's checkpoints."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".training").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NightdeskError(
                f"A model is being trained in {folder}. Wait for it, or name another --out."
            ) from None
        yield


def on_cpu(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """cuDNN keeps an LSTM's weights in one buffer, which safetensors refuses to save."""
    return {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}


def _weights(network: nn.Module) -> Iterator[tuple[str, Tensor]]:
    """Unlike `state_dict`, this gives tied weights once."""
    yield from network.named_parameters()
    yield from network.named_buffers()


def _digest(coded: CodedArticle) -> str:
    values = {name: [report.values for report in found] for name, found in coded.reports.items()}
    content = (coded.article.text, coded.article.published, values)
    return hashlib.blake2b(msgspec.json.encode(content, order="sorted"), digest_size=8).hexdigest()
