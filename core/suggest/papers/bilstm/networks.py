"""The paper's networks (its sections 3.3.2, 3.3.3 and 4.1)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from nightdesk.core.suggest.papers.bilstm.vectors import Vectors
from nightdesk.core.suggest.papers.bilstm.words import Unit, Words
from nightdesk.core.suggest.runner import GPU_BATCH_TOKENS, batches_by_length

COUNTS = 4
"""0, 1, 2, and 3 or more."""
CPU_BATCH_TOKENS = 4096
UNITS: dict[str, Unit] = {"bilstm-sentence": "sentence", "bilstm-paragraph": "paragraph"}


class BiLSTM(nn.Module):
    """Reads sequences that lie end to end, and gives both directions' states at each position.

    `nn.LSTM(bidirectional=True)` must be given packed sequences to keep padding out of the
    backward direction, and a CPU has no fast code for those. Two one-way layers need no packing.
    """

    def __init__(self, inputs: int, units: int):
        super().__init__()
        self.forwards = nn.LSTM(inputs, units, batch_first=True)
        self.backwards = nn.LSTM(inputs, units, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Sequence[int]) -> Tensor:
        starts, ends = _bounds(lengths, inputs.device)
        most = CPU_BATCH_TOKENS if inputs.device.type == "cpu" else GPU_BATCH_TOKENS
        batches = list(batches_by_length(lengths, most))

        def read(layer: nn.LSTM, first: Tensor, direction: int) -> Tensor:
            states, positions = [], []
            for batch in batches:
                steps = torch.arange(lengths[batch[0]], device=inputs.device)
                real = steps <= (ends - starts)[batch, None]
                places = first[batch, None] + direction * steps * real
                states.append(layer(nn.functional.embedding(places, inputs))[0][real])
                positions.append(places[real])
            return torch.cat(states).index_select(0, torch.cat(positions).argsort())

        return torch.cat([read(self.forwards, starts, 1), read(self.backwards, ends, -1)], dim=1)

    def summaries(self, inputs: Tensor, lengths: Sequence[int]) -> Tensor:
        """For each sequence, each direction's state once it has read everything."""
        starts, ends = _bounds(lengths, inputs.device)
        forwards, backwards = self(inputs, lengths).chunk(2, dim=1)
        return torch.cat([forwards[ends], backwards[starts]], dim=1)


def _bounds(lengths: Sequence[int], device: torch.device) -> tuple[Tensor, Tensor]:
    """Each sequence's first and last position."""
    sizes = torch.tensor(lengths, device=device)
    return sizes.cumsum(0) - sizes, sizes.cumsum(0) - 1


class Detector(nn.Module):
    """One layer, half dropped out, and an independent yes or no for each output."""

    def __init__(self, width: int, units: int, outputs: int):
        super().__init__()
        self.words = BiLSTM(width, units)
        self.dropout = nn.Dropout(0.5)
        self.dense = nn.Linear(2 * units, outputs)

    def forward(self, vectors: Tensor, articles: Sequence[Words]) -> Tensor:
        summaries = self.words.summaries(vectors, [len(words.rows) for words in articles])
        logits: Tensor = self.dense(self.dropout(summaries))
        return logits


class Counter(nn.Module):
    """The first layer encodes each unit of text, and the second reads those encodings."""

    def __init__(self, width: int, unit: Unit):
        super().__init__()
        self.unit = unit
        self.words = BiLSTM(width, 128)
        self.article = BiLSTM(2 * 128, 64)
        self.dense = nn.Linear(2 * 64, COUNTS)

    def forward(self, vectors: Tensor, articles: Sequence[Words]) -> Tensor:
        lengths = [length for words in articles for length in words.lengths]
        if self.unit == "token":
            encodings = self.words(vectors, lengths)
        else:
            encodings = self.words.summaries(vectors, lengths)
            lengths = [len(words.lengths) for words in articles]
        logits: Tensor = self.dense(self.article.summaries(encodings, lengths))
        return logits


def unit_of(name: str) -> Unit:
    return UNITS.get(name, "token")


def build_network(name: str, vectors: Vectors, tags: int) -> Detector | Counter:
    width = vectors.table.shape[1]
    if name == "bilstm-domain":
        return Detector(width, 64, 1)
    if name == "bilstm-tags":
        return Detector(width, 256, tags)
    return Counter(width, unit_of(name))


def logits_of(network: Detector | Counter, vectors: Vectors, articles: Sequence[Words]) -> Tensor:
    """The vectors stay frozen, and on the CPU: only a batch's own go to the device."""
    rows = torch.from_numpy(np.concatenate([words.rows for words in articles]))
    inputs = vectors.table[rows].to(network.dense.weight.device).float()
    logits: Tensor = network(inputs, articles)
    return logits


@torch.no_grad()
def predict(network: Detector | Counter, vectors: Vectors, articles: Sequence[Words]) -> Tensor:
    """Logits for any number of articles, without dropout."""
    network.eval()
    parts = (articles[start : start + 32] for start in range(0, len(articles), 32))
    return torch.cat([logits_of(network, vectors, part).cpu() for part in parts])
