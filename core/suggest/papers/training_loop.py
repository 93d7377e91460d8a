"""The training loop that both papers share: seeded, resumed after a kill, and validated.

`Run` takes the steps and writes the checkpoints, and `Validation` keeps the weights that do best on
held-out articles.
"""

import copy
import hashlib
import logging
import math
import time
import zlib
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import fmean

import msgspec
import psutil
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from nightdesk.core.errors import NightdeskError
from nightdesk.core.jobs import Progress, locked
from nightdesk.core.records import CodedArticle, Record
from nightdesk.core.suggest.papers.card import staged

SEED = 0
CHECKPOINTS = "unfinished-*.safetensors"
LOSS_REPORTS = 10
SECONDS_BETWEEN_CHECKPOINTS = 10
TRAINING_TO_SAVING = 50
"""A checkpoint of T5-large is 6 GB. The longer one takes to write, the rarer they are."""

log = logging.getLogger(__name__)

HELD_OUT_SHARE = 0.15
FEWEST_TO_HOLD_OUT = 100
MOST_HELD_OUT = 5000

GB = 1e9


class RunState(Record, frozen=True):
    """What a run learns from, and how far it has come."""

    articles: tuple[str, ...]
    step: int = 0


class Validation(nn.Module):
    """Keeps the weights with the lowest held-out loss. As a module, it is checkpointed."""

    loss: Tensor
    step: Tensor

    def __init__(
        self,
        network: nn.Module,
        held_out_loss: Callable[[], float],
        every: int,
        patience: float = math.inf,
    ):
        """It checks `every` so many steps, and gives up after `patience` checks with no gain."""
        super().__init__()
        self.best = copy.deepcopy(network).cpu()
        self.held_out_loss, self.every, self.patience = held_out_loss, every, patience
        self.register_buffer("loss", torch.tensor(math.inf, dtype=torch.float64))
        self.register_buffer("step", torch.tensor(0))

    def check(self, network: nn.Module, step: int) -> float:
        """Gives the held-out loss after that many steps."""
        if (loss := self.held_out_loss()) <= self.loss:
            self.best.load_state_dict(network.state_dict())
            self.loss.fill_(loss)
            self.step.fill_(step)
        return loss

    def has_stalled(self, step: int) -> bool:
        return step - int(self.step) >= self.patience * self.every


class Run:
    """Takes up the folder's unfinished run of the same request, or else starts one."""

    def __init__(
        self, folder: Path, request: str, coded: Sequence[CodedArticle], progress: Progress
    ):
        self.folder = folder
        self.progress = progress
        # One for each request, so that a mistyped option cannot overwrite hours of work.
        self._checkpoint = folder / CHECKPOINTS.replace("*", _digest(request))
        # Labels are left out: a review that is corrected meanwhile is no reason to start again.
        by_digest = {_digest(e.article.url, e.article.source_id, e.article.text): e for e in coded}
        self._state = self._unfinished(by_digest) or RunState(tuple(by_digest))
        # Reviews made since the kill wait for the next run: they would change every batch.
        self.coded = [by_digest[digest] for digest in self._state.articles]
        torch.manual_seed(SEED)

    def _unfinished(self, articles: Container[str]) -> RunState | None:
        if not self._checkpoint.exists():
            if any(self.folder.glob(CHECKPOINTS)):
                log.warning("The unfinished run had another --base or --steps. Starting again.")
            return None
        try:
            with safe_open(self._checkpoint, "pt") as file:
                bookmark = msgspec.json.decode(file.metadata()["bookmark"], type=RunState)
        except (SafetensorError, msgspec.DecodeError):
            log.warning("%s is damaged. Starting again.", self._checkpoint)
            return None
        if all(article in articles for article in bookmark.articles):
            return bookmark
        log.warning("The unfinished run had other articles. Starting again.")
        return None

    def fit(
        self,
        network: nn.Module,
        optimizer: torch.optim.Optimizer,
        steps: int,
        take_step: Callable[[int], float],
        validation: Validation | None,
    ) -> int:
        """Leaves `network` with its best weights, and gives the step at which it had them.

        `take_step` must choose its batch by the step's number alone, and return the loss.
        """
        saved = nn.ModuleList([network, validation] if validation else [network])
        done = self._restore(saved, optimizer) if self._state.step else 0
        if done:
            log.warning("Resuming after step %d of %d.", done, steps)
        self.progress("Training", done, steps)
        due = 0.0
        losses = []
        while done < steps and not (validation and validation.has_stalled(done)):
            torch.manual_seed(SEED + done)  # so that a resumed run drops out the same units
            optimizer.zero_grad()
            losses.append(take_step(done))
            done += 1
            if done * LOSS_REPORTS // steps > (done - 1) * LOSS_REPORTS // steps:
                log.warning("Step %d of %d: loss %.3f", done, steps, fmean(losses))
                losses.clear()
            if validation and (done % validation.every == 0 or done == steps):
                log.warning("Step %d: held-out loss %.3f", done, validation.check(network, done))
            if (started := time.monotonic()) >= due and done < steps:
                self._save(saved, optimizer, done)
                took = time.monotonic() - started
                due = started + max(SECONDS_BETWEEN_CHECKPOINTS, TRAINING_TO_SAVING * took)
            self.progress("Training", done, steps)
        if not validation:
            return done
        network.load_state_dict(validation.best.state_dict())
        return int(validation.step)

    def finish(self) -> None:
        """Call this once the model is saved."""
        for checkpoint in self.folder.glob(CHECKPOINTS):
            checkpoint.unlink()

    def _save(self, network: nn.Module, optimizer: torch.optim.Optimizer, step: int) -> None:
        tensors = dict(_weights(network))
        for number, state in optimizer.state_dict()["state"].items():
            tensors |= {
                f"optimizer/{number}/{key}": torch.as_tensor(value) for key, value in state.items()
            }
        bookmark = msgspec.json.encode(msgspec.structs.replace(self._state, step=step))
        with staged(self.folder) as staging:
            save_file(
                on_cpu(tensors), staging / self._checkpoint.name, {"bookmark": bookmark.decode()}
            )

    def _restore(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> int:
        """Gives the number of steps that are done."""
        tensors = load_file(self._checkpoint)
        if any(n not in tensors or tensors[n].shape != w.shape for n, w in _weights(network)):
            log.warning("The unfinished run had other tags or another base. Starting again.")
            return 0
        with torch.no_grad():
            for name, weights in _weights(network):
                weights.copy_(tensors.pop(name))
        saved = optimizer.state_dict()
        for name, tensor in tensors.items():
            _, number, key = name.split("/")
            saved["state"].setdefault(int(number), {})[key] = tensor.clone()
        optimizer.load_state_dict(saved)
        return self._state.step


def sole_use(folder: Path) -> AbstractContextManager[int]:
    """Two runs in one folder would overwrite each other's checkpoints."""
    folder.mkdir(parents=True, exist_ok=True)
    return locked(
        folder / ".training",
        if_held=f"A model is being trained in {folder}. Wait for it, or name another --out.",
    )


def on_cpu(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """cuDNN keeps an LSTM's weights in one buffer, which safetensors refuses to save."""
    return {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}


def split_held_out(texts: Sequence[str]) -> tuple[list[int], list[int]]:
    """Those to train on and those to validate on. Copies of a text land on the same side."""
    enough = len(texts) >= FEWEST_TO_HOLD_OUT
    share = min(HELD_OUT_SHARE, MOST_HELD_OUT / len(texts)) if enough else 0
    sides: tuple[list[int], list[int]] = [], []
    for number, text in enumerate(texts):
        sides[zlib.crc32(text.encode()) < share * 2**32].append(number)
    return sides


def free_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0]
    return int(psutil.virtual_memory().available)


def require_memory(needed: int, device: torch.device, what: str) -> None:
    if needed > (free := free_bytes(device)):
        memory = "GPU memory" if device.type == "cuda" else "memory"
        raise NightdeskError(
            f"Too little memory: training {what} needs about {needed / GB:.1f} GB of {memory}, "
            f"and {free / GB:.1f} GB is free. Free some, or name a smaller checkpoint with --base."
        )


def _weights(network: nn.Module) -> Iterator[tuple[str, Tensor]]:
    """Unlike `state_dict`, this gives tied weights once."""
    yield from network.named_parameters()
    yield from network.named_buffers()


def _digest(*content: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(content), digest_size=8).hexdigest()
