"""Held-out articles, and the weights that do best on them."""

import copy
import math
import zlib
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

HELD_OUT_SHARE = 0.15
FEWEST_TO_HOLD_OUT = 100
MOST_HELD_OUT = 5000


def split(texts: Sequence[str]) -> tuple[list[int], list[int]]:
    """Those to train on and those to validate on. Copies of a text land on the same side."""
    enough = len(texts) >= FEWEST_TO_HOLD_OUT
    share = min(HELD_OUT_SHARE, MOST_HELD_OUT / len(texts)) if enough else 0
    sides: tuple[list[int], list[int]] = [], []
    for number, text in enumerate(texts):
        sides[zlib.crc32(text.encode()) < share * 2**32].append(number)
    return sides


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
