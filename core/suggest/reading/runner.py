"""Runs a pass over many prompts, as fast as the hardware allows, and survives a failing GPU."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
from tokenizers import Encoding

from nightdesk.core.suggest.reading.device import (
    best_device,
    cpu_instead,
    fastest_dtype,
    is_out_of_memory,
    move_for_inference,
)
from nightdesk.core.suggest.reading.pretrained import (
    Array,
    Arrays,
    Pass,
    Pretrained,
    Prompt,
    load_pretrained,
)

CPU_BATCH_TOKENS = 1024
GPU_BATCH_TOKENS = 32_768


class Runner:
    def __init__(self, model_folder: Path | None = None, device: torch.device | None = None):
        self.model_folder = model_folder
        self._move_to(device or best_device())
        self._tokenizing = Lock()
        # All networks run on one thread, so callers' threads only prepare and digest batches.
        self._device_thread = ThreadPoolExecutor(1)

    def _move_to(self, device: torch.device) -> None:
        self.device = device
        self.batch_tokens = CPU_BATCH_TOKENS if device.type == "cpu" else GPU_BATCH_TOKENS
        self._loaded: dict[Pretrained, tuple[Any, Any]] = {}
        self._moved: set[Pretrained] = set()

    def run(self, step: Pass, prompts: Sequence[Prompt]) -> Iterator[tuple[int, Arrays]]:
        """Each prompt's position and result, in the order in which they finish."""
        encodings = self._tokenize(step, prompts)
        running: deque[tuple[list[int], Future[list[Array]]]] = deque()

        def finished() -> Iterator[tuple[int, Arrays]]:
            positions, rows = running.popleft()
            for position, row in zip(positions, rows.result(), strict=True):
                yield position, step.keep(row, encodings[position])

        for positions in batches_by_length(list(map(len, encodings)), self.batch_tokens):
            batch = [encodings[position] for position in positions]
            running.append((positions, self._device_thread.submit(self._rows, step, batch)))
            if len(running) > 1:  # the device has its next batch while this one is digested
                yield from finished()
        if running:
            yield from finished()

    def _tokenize(self, step: Pass, prompts: Sequence[Prompt]) -> list[Encoding]:
        with self._tokenizing:
            tokenizer = self._load(step.model)[0].backend_tokenizer
            tokenizer.no_padding()
            tokenizer.enable_truncation(step.max_tokens)
            encodings: list[Encoding] = tokenizer.encode_batch(list(prompts))
        return encodings

    def _load(self, model: Pretrained) -> tuple[Any, Any]:
        loaded = self._loaded
        if model not in loaded:
            loaded[model] = load_pretrained(model, self.model_folder, fastest_dtype(self.device))
        return loaded[model]

    def _rows(self, step: Pass, batch: list[Encoding]) -> list[Array]:
        tokens = len(batch) * max(map(len, batch))
        if len(batch) > 1 and tokens > self.batch_tokens:
            half = len(batch) // 2
            return self._rows(step, batch[:half]) + self._rows(step, batch[half:])
        try:
            return list(self._forward(step, batch))
        except (RuntimeError, MemoryError) as error:
            if len(batch) > 1 and is_out_of_memory(error):
                self.batch_tokens = tokens // 2
            elif self.device.type != "cpu":
                self._move_to(cpu_instead(error))
            else:
                raise
        return self._rows(step, batch)  # out here, the error no longer holds the failed tensors

    def _forward(self, step: Pass, batch: list[Encoding]) -> Array:
        tokenizer, network = self._load(step.model)
        if step.model not in self._moved:  # here, where a failing GPU is expected
            move_for_inference(network, self.device)
            self._moved.add(step.model)
        columns = {
            "input_ids": _padded([tokens.ids for tokens in batch], tokenizer.pad_token_id),
            "attention_mask": _padded([tokens.attention_mask for tokens in batch], 0),
        }
        if getattr(network.config, "type_vocab_size", 1) > 1:
            columns["token_type_ids"] = _padded([tokens.type_ids for tokens in batch], 0)
        with torch.inference_mode():
            inputs = {name: column.to(self.device) for name, column in columns.items()}
            return step.forward(network, tokenizer, inputs).cpu().float().numpy()


def batches_by_length(lengths: Sequence[int], batch_tokens: int) -> Iterator[list[int]]:
    """Positions of prompts of like length, so that little of a batch is padding."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lambda position: -lengths[position]):
        if batch and (len(batch) + 1) * lengths[batch[0]] > batch_tokens:
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def _padded(rows: list[list[int]], filler: int) -> torch.Tensor:
    table = np.full((len(rows), max(map(len, rows))), filler, dtype=np.int64)
    for number, row in enumerate(rows):
        table[number, : len(row)] = row
    return torch.from_numpy(table)
