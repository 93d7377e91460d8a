"""A pass is one use of a pretrained model: what to compute, and what to keep of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nightdesk.core.suggest.pretrained import Pretrained

if TYPE_CHECKING:
    from tokenizers import Encoding
    from torch import Tensor

Array = NDArray[Any]
Arrays = dict[str, Array]
Prompt = str | tuple[str, str]
"""One text, or a pair such as a question and its passage."""
Batch: TypeAlias = "dict[str, Tensor]"


def keep_all(row: Array, tokens: "Encoding") -> Arrays:
    return {"values": row.astype(np.float16)}


@dataclass(frozen=True)
class Pass:
    name: str
    """Part of the cache's key: change it whenever `forward` or `keep` changes."""
    model: Pretrained
    forward: "Callable[[Any, Any, Batch], Tensor]"
    """Given the network, its tokenizer and a padded batch, gives a row for each prompt."""
    keep: "Callable[[Array, Encoding], Arrays]" = keep_all
    """Cuts a row down to what is worth caching. A row by token still has its padding."""
    max_tokens: int = 512


def mean_state(network: Any, tokenizer: Any, batch: Batch) -> "Tensor":
    """The mean of the last layer's states, scaled to length 1."""
    states: Tensor = network(**batch).last_hidden_state.float()
    total = (states * batch["attention_mask"].unsqueeze(-1)).sum(1)
    return total / total.square().sum(-1, keepdim=True).sqrt()
