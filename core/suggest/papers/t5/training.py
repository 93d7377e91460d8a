"""Fine-tunes T5 on every question at once."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import torch
from transformers import Adafactor, T5Config, T5ForConditionalGeneration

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
from nightdesk.core.suggest.papers.validation import Validation, split
from nightdesk.core.suggest.runner import batches_by_length

PAPERS_BASE = "google-t5/t5-large"
EPOCHS = 20
BATCH = 4
SHORT_RUN_STEPS = 1000
WARM_UP = 0.1
WEIGHT_DECAY = 1e-5
"""The paper's Table 4 calls this the rate's decay. Its code passes it as weight decay."""
FEWEST_CHECKS = 5
MOST_HELD_OUT_QUESTIONS = 400
_IGNORED = -100


class Recipe(Record, frozen=True):
    batches_a_step: int
    learning_rate: float
    dropout: bool

    def rate(self, step: int, steps: int) -> float:
        """It rises for a tenth of the run, and then falls in a line to zero."""
        warm_up = math.ceil(WARM_UP * steps)
        share = min((step + 1) / warm_up, (steps - step) / max(1, steps - warm_up))
        return self.learning_rate * share


PAPERS_RECIPE = Recipe(batches_a_step=16, learning_rate=1e-4, dropout=True)
"""Its Table 4."""
SHORT_RECIPE = Recipe(batches_a_step=8, learning_rate=6e-4, dropout=False)
"""The paper's rate is set for 2,500 steps. A short run learns faster, and needs no dropout."""


def train_t5(run: Run, name: str, codebook: Codebook, base: str | None, steps: int | None) -> Card:
    base = base or PAPERS_BASE
    device = best_device()
    config = load_config(base)
    require_memory(training_bytes(config), device, base)
    tokenizer, network = load_tokenizer(base), load_for_training(base, config, device)
    by_article: list[list[Example]] = []
    for coded in run.coded:
        passages = split_passages(coded.article.text or "", tokenizer)
        by_article.append(list(examples(coded, passages, codebook)) if passages else [])
        run.progress("Writing questions", len(by_article), len(run.coded))
    lessons, held_out = (
        [example for number in side for example in by_article[number]]
        for side in split([coded.article.text or "" for coded in run.coded])
    )
    held_out = random.Random(SEED).sample(held_out, min(len(held_out), MOST_HELD_OUT_QUESTIONS))

    recipe = SHORT_RECIPE if steps and steps < SHORT_RUN_STEPS else PAPERS_RECIPE
    size = BATCH * recipe.batches_a_step
    total = steps or math.ceil(EPOCHS * len(lessons) / size)
    optimizer = Adafactor(  # type: ignore[no-untyped-call]
        network.parameters(), weight_decay=WEIGHT_DECAY, scale_parameter=False, relative_step=False
    )

    def take_step(step: int) -> float:
        network.train(recipe.dropout)
        drawn = [lessons[_shuffled(len(lessons), step * size + n)] for n in range(size)]
        mean_loss = 0.0
        for loss in _losses(network, tokenizer, drawn):
            loss.backward()
            mean_loss += loss.item()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.param_groups[0]["lr"] = recipe.rate(step, total)
        optimizer.step()  # type: ignore[no-untyped-call]
        return mean_loss

    def held_out_loss() -> float:
        network.eval()
        with torch.no_grad():
            return float(sum(_losses(network, tokenizer, held_out)))

    every = math.ceil(min(len(lessons) / size, total / FEWEST_CHECKS))
    validation = Validation(network, held_out_loss, every) if held_out else None
    card = Card(
        name, base, len(run.coded), run.fit(network, optimizer, total, take_step, validation)
    )
    with saving(run.folder, card) as folder:
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return card


def training_bytes(config: T5Config) -> int:
    """Weights, the best ones so far, gradients, and what a batch keeps for the backward pass."""
    with torch.device("meta"):
        weights = T5ForConditionalGeneration(config).num_parameters()
    a_token = 16 * config.d_model + 4 * config.d_ff + 2 * config.num_heads * INPUT_TOKENS
    return 12 * weights + 3 * a_token * BATCH * INPUT_TOKENS * config.num_layers


def _losses(network: Any, tokenizer: Any, drawn: Sequence[Example]) -> Iterator[Any]:
    """Each batch's part of the mean loss. Short prompts fill the room of `BATCH` long ones."""
    lengths = encode(tokenizer, [example.prompt for example in drawn]).attention_mask.sum(1)
    for batch in batches_by_length(lengths.tolist(), BATCH * INPUT_TOKENS):
        yield _loss(network, tokenizer, [drawn[n] for n in batch]) * len(batch) / len(drawn)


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
