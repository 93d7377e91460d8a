"""Fine-tunes T5 on every question at once."""

import math
import random
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from transformers import T5Config, T5ForConditionalGeneration

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Record
from nightdesk.core.suggest.device import best_device, fastest_dtype
from nightdesk.core.suggest.papers.card import Card, saving
from nightdesk.core.suggest.papers.memory import require_memory
from nightdesk.core.suggest.papers.run import SEED, Run
from nightdesk.core.suggest.papers.t5.examples import Example, examples
from nightdesk.core.suggest.papers.t5.network import (
    ANSWER_TOKENS,
    encode,
    load_config,
    load_for_training,
    load_tokenizer,
)
from nightdesk.core.suggest.papers.t5.passages import INPUT_TOKENS, split_passages

PAPERS_BASE = "google-t5/t5-large"
EPOCHS = 20
BATCH = 4
SHORT_RUN_STEPS = 1000
_IGNORED = -100


class Recipe(Record, frozen=True):
    batches_a_step: int
    learning_rate: float
    short: bool

    def rate(self, step: int, steps: int) -> float:
        if self.short:
            warming = (step + 1) / min(10, math.ceil(steps / 10))
            return self.learning_rate * min(warming, 1, 2 * (1 - step / steps))
        return self.learning_rate / (1 + 1e-5 * step)


PAPERS_RECIPE = Recipe(batches_a_step=16, learning_rate=1e-4, short=False)
"""Its Table 4."""
SHORT_RECIPE = Recipe(batches_a_step=4, learning_rate=7e-4, short=True)
"""The paper's rate is set for 2,500 steps. A short run learns faster, and needs no dropout."""


def train_t5(run: Run, name: str, codebook: Codebook, base: str | None, steps: int | None) -> Card:
    base = base or PAPERS_BASE
    device = best_device()
    config = load_config(base)
    require_memory(training_bytes(config), device, base)
    tokenizer, network = load_tokenizer(base), load_for_training(base, config, device)
    lessons: list[Example] = []
    for done, coded in enumerate(run.coded, start=1):
        if passages := split_passages(coded.article.text or "", tokenizer):
            lessons += examples(coded, passages, codebook)
        run.progress("Writing questions", done, len(run.coded))

    recipe = SHORT_RECIPE if steps and steps < SHORT_RUN_STEPS else PAPERS_RECIPE
    size = BATCH * recipe.batches_a_step
    total = steps or math.ceil(EPOCHS * len(lessons) / size)
    network.train(not recipe.short)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)

    def take_step(step: int) -> float:
        drawn = [lessons[_shuffled(len(lessons), step * size + n)] for n in range(size)]
        drawn.sort(key=lambda example: len(example.prompt))
        mean_loss = 0.0
        for start in range(0, size, BATCH):
            loss = _loss(network, tokenizer, drawn[start : start + BATCH]) / recipe.batches_a_step
            loss.backward()
            mean_loss += loss.item()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.param_groups[0]["lr"] = recipe.rate(step, total)
        optimizer.step()
        return mean_loss

    run.fit(network, optimizer, total, take_step)
    card = Card(name, base, len(run.coded), total)
    with saving(run.folder, card) as folder:
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return card


def training_bytes(config: T5Config) -> int:
    """Weights, gradients and Adam's two moments, and what a batch keeps for the backward pass."""
    with torch.device("meta"):
        weights = T5ForConditionalGeneration(config).num_parameters()
    a_token = 16 * config.d_model + 4 * config.d_ff + 2 * config.num_heads * INPUT_TOKENS
    return 16 * weights + 3 * a_token * BATCH * INPUT_TOKENS * config.num_layers


def _loss(network: Any, tokenizer: Any, batch: Sequence[Example]) -> Any:
    device = network.device
    prompts = encode(tokenizer, [example.prompt for example in batch]).to(device)
    answers = encode(tokenizer, [example.answer for example in batch], ANSWER_TOKENS).to(device)
    labels = answers.input_ids.masked_fill(answers.attention_mask == 0, _IGNORED)
    # Never float16: T5's activations overflow it.
    with torch.autocast(device.type, torch.bfloat16, fastest_dtype(device) == torch.bfloat16):
        return network(**prompts, labels=labels, use_cache=False).loss


def _shuffled(count: int, position: int) -> int:
    """The example at this position of an endless series of shuffled epochs."""
    epoch, place = divmod(position, count)
    return _epoch_order(count, epoch)[place]


@lru_cache(maxsize=1)
def _epoch_order(count: int, epoch: int) -> list[int]:
    return random.Random(SEED + epoch).sample(range(count), count)
