"""Loads a T5 checkpoint from the model hub or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoTokenizer, BatchEncoding, T5Config

from nightdesk.core.suggest.papers.t5.passages import INPUT_TOKENS
from nightdesk.core.suggest.pretrained import ModelLoadError, cause

ANSWER_TOKENS = 96


@contextmanager
def _loading(source: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except Exception as error:  # the hub, the tokenizers and safetensors share no base class
        raise ModelLoadError(
            f"Could not load {source}: {cause(error)}. Check the name and the network, "
            "or train from a checkpoint's folder with --base."
        ) from error


def load_config(source: str) -> T5Config:
    with _loading(source):
        config = AutoConfig.from_pretrained(source)
    if not isinstance(config, T5Config):
        raise ModelLoadError(f"{source} is not a T5. Name one, such as google/flan-t5-base.")
    if config.dense_act_fn == "gelu_new":
        config.dense_act_fn = "gelu_pytorch_tanh"  # the same function, in one operation
    return config


def load_tokenizer(source: str) -> Any:
    with _loading(source):
        return AutoTokenizer.from_pretrained(source)


def fastest_attention(device: torch.device) -> str:
    """On a CPU, fused attention with T5's position bias is slower than the plain kind."""
    return "eager" if device.type == "cpu" else "sdpa"


def load_for_training(source: str, config: T5Config, device: torch.device) -> Any:
    with _loading(source):
        network: Any = transformers.T5ForConditionalGeneration.from_pretrained(
            source,
            config=config,
            dtype=torch.float32,
            attn_implementation=fastest_attention(device),
            use_safetensors=True,
        )
    return network.to(device)


def encode(tokenizer: Any, texts: list[str], longest: int = INPUT_TOKENS) -> BatchEncoding:
    encoded: BatchEncoding = tokenizer(
        texts, truncation=True, max_length=longest, padding=True, return_tensors="pt"
    )
    return encoded
