"""RoBERTa with fine-tuned adapters: it gives every token a score for every mark."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

SHARED_LAYERS = 4
"""These are not adapted, so they run once for all the adapters."""
LAYERS_USED = 10
"""The last two know little but how to point at an answer."""


class AdaptedLayers(nn.Module):
    """The layers that an adapter changes, and its scores."""

    def __init__(self, roberta: Any, marks: int) -> None:
        super().__init__()
        self.layers = deepcopy(roberta.encoder.layer[SHARED_LAYERS:LAYERS_USED])
        self.scores = nn.Linear(roberta.config.hidden_size, marks)

    def forward(self, states: Tensor, attention_mask: Tensor) -> Tensor:
        scores: Tensor = self.scores(_through(self.layers, states, attention_mask).float())
        return scores


class MarkingNetwork(nn.Module):
    def __init__(self, roberta: Any, tops: list[AdaptedLayers]) -> None:
        super().__init__()
        self.config = roberta.config
        self.embeddings = roberta.embeddings
        self.layers = roberta.encoder.layer[:SHARED_LAYERS]
        self.tops = nn.ModuleList(tops)

    def shared_states(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return _through(self.layers, self.embeddings(input_ids=input_ids), attention_mask)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, adapters: Sequence[int]) -> Tensor:
        """Log odds by prompt, token and mark: the mean of these adapters'."""
        states = self.shared_states(input_ids, attention_mask)
        return torch.stack([self.tops[n](states, attention_mask) for n in adapters]).mean(dim=0)


def with_adapters(roberta: Any, path: Path) -> MarkingNetwork:
    """Each LoRA adapter is added into a copy of the weights, so that it costs no time."""
    tensors = {name: tensor.float() for name, tensor in load_file(path).items()}
    tops = []
    for number in sorted({name.partition(".")[0] for name in tensors}):
        top = AdaptedLayers(roberta, len(tensors[f"{number}.scores.bias"])).requires_grad_(False)
        for name, weight in top.named_parameters(prefix=number):
            if name in tensors:
                weight.copy_(tensors[name])
            elif f"{name}.up" in tensors:
                weight.copy_(weight + tensors[f"{name}.up"] @ tensors[f"{name}.down"])
        tops.append(top)
    return MarkingNetwork(roberta, tops)


def _through(layers: nn.ModuleList, states: Tensor, attention_mask: Tensor) -> Tensor:
    padding = (1 - attention_mask[:, None, None, :]).to(states.dtype) * -1e4
    for layer in layers:
        states = layer(states, padding)
    return states
