"""The pass that finds the names of people, places and organisations."""

from typing import TYPE_CHECKING, Any

import numpy as np

from nightdesk.core.suggest.passes import Array, Arrays, Batch, Pass
from nightdesk.core.suggest.pretrained import NER

if TYPE_CHECKING:
    from tokenizers import Encoding
    from torch import Tensor

LABELS = ("MISC", "PER", "ORG", "LOC")
"""In the model's order. Its tags are O, then a B- and an I- for each of these."""


def _tags(network: Any, tokenizer: Any, batch: Batch) -> "Tensor":
    chances: Tensor = network(**batch).logits.softmax(-1)
    return chances


def _names(row: Array, tokens: "Encoding") -> Arrays:
    """Joins tagged words into names. A word takes the tag of its first piece."""
    offsets, words = tokens.offsets, tokens.word_ids
    tags = row[: len(words)].argmax(axis=1).tolist()
    names: list[list[int]] = []  # first token, last token, label
    for token, (word, tag) in enumerate(zip(words, tags, strict=True)):
        follows_name = bool(names) and names[-1][1] == token - 1
        if word is None:
            continue
        if word == words[token - 1]:
            if follows_name:
                names[-1][1] = token
        elif tag:
            label, inside = divmod(tag - 1, 2)
            touches = offsets[token][0] == offsets[token - 1][1]
            if follows_name and (touches or (inside and names[-1][2] == label)):
                names[-1][1] = token
            else:
                names.append([token, token, label])
    spans = [(offsets[first][0], offsets[last][1], label) for first, last, label in names]
    chances = [row[first, 1 + 2 * label : 3 + 2 * label].sum() for first, _, label in names]
    return {
        "spans": np.array(spans, dtype=np.int32).reshape(-1, 3),
        "chances": np.array(chances, dtype=np.float16),
    }


FIND_NAMES = Pass("names", NER, _tags, _names)
