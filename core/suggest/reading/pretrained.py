"""The frozen pretrained models, where they load from, and the passes that use them."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nightdesk.core.records import Record
from nightdesk.core.suggest.model import ModelLoadError, cause

if TYPE_CHECKING:
    from tokenizers import Encoding
    from torch import Tensor


_WEIGHTS = "model.safetensors"

log = logging.getLogger(__name__)

Array = NDArray[Any]
Arrays = dict[str, Array]
Prompt = str | tuple[str, str]
"""One text, or a pair such as a question and its passage."""
Batch: TypeAlias = "dict[str, Tensor]"


class Pretrained(Record, frozen=True):
    """A model on the hub, pinned to a revision."""

    name: str
    revision: str
    architecture: str = "AutoModel"
    """The class in transformers that loads it."""
    config: tuple[tuple[str, str], ...] = ()
    """Settings that override the model's own."""
    adapters: str | None = None
    """A file of fine-tuned adapters, which make the network a `MarkingNetwork`."""


NER = Pretrained(
    "dslim/bert-base-NER",
    "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    "AutoModelForTokenClassification",
)
MINILM = Pretrained(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
ROBERTA = Pretrained("deepset/roberta-base-squad2", "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4")
TINY_ROBERTA = Pretrained(
    "deepset/tinyroberta-squad2",
    "12b287c9df677e28b07f0a023850dba68c997dbf",
    "AutoModelForQuestionAnswering",
)


def load_pretrained(model: Pretrained, folder: Path | None, dtype: Any) -> tuple[Any, Any]:
    """The tokenizer and the network: from `folder` with no network, or else from the hub."""
    import transformers
    from huggingface_hub import try_to_load_from_cache

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    if folder is None:
        weights = try_to_load_from_cache(model.name, _WEIGHTS, revision=model.revision)
        if not (is_at_hand := isinstance(weights, str)):
            log.warning("Downloading %s. This happens once, and may take minutes.", model.name)
        source = model.name
        options: dict[str, Any] = {"revision": model.revision, "local_files_only": is_at_hand}
        cure = "Check the network, or set model_folder in nightdesk.toml"
    else:
        source, options = str(folder / model.name), {"local_files_only": True}
        cure = (
            f"Run: hf download {model.name} --revision {model.revision} "
            f"--local-dir {quote(source)} --include '*.json' --include '*.txt' "
            f"--include {_WEIGHTS}"
        )
        if not Path(source).is_dir():
            raise ModelLoadError(f"The model folder {folder} lacks {model.name}. {cure}")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
        network = getattr(transformers, model.architecture).from_pretrained(
            source, dtype=dtype, use_safetensors=True, **dict(model.config), **options
        )
    except Exception as error:  # the hub, the tokenizers and safetensors share no base class
        raise ModelLoadError(f"Could not load {model.name}: {cause(error)}. {cure}") from error
    if model.adapters:
        from nightdesk.core.suggest.reading.adapters import with_adapters

        network = with_adapters(network, Path(model.adapters))
    return tokenizer, network.eval()


def keep_all(row: Array, tokens: "Encoding") -> Arrays:
    return {"values": row.astype(np.float16)}


@dataclass(frozen=True)
class Pass:
    """One use of a pretrained model: what to compute, and what to keep of it."""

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
