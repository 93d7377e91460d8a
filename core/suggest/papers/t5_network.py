"""The T5 network: loading a checkpoint, generating answers in batches, and fine-tuning."""

import math
import random
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import (
    Adafactor,
    AutoConfig,
    AutoTokenizer,
    BatchEncoding,
    T5Config,
    T5ForConditionalGeneration,
)

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Record
from nightdesk.core.suggest.model import ModelLoadError, cause
from nightdesk.core.suggest.papers.card import ModelCard, damaged, saving
from nightdesk.core.suggest.papers.t5_questions import (
    INPUT_TOKENS,
    TrainingPair,
    split_passages,
    training_pairs,
)
from nightdesk.core.suggest.papers.training_loop import (
    SEED,
    Run,
    Validation,
    require_memory,
    split_held_out,
)
from nightdesk.core.suggest.reading.device import best_device, fastest_dtype
from nightdesk.core.suggest.reading.pretrained import Batch, Pass, Pretrained
from nightdesk.core.suggest.reading.runner import Runner, batches_by_length

ANSWER_TOKENS = 96

BEAMS = 2
LEAST_BATCH_TOKENS = 8 * INPUT_TOKENS
"""Each step of decoding has a fixed cost, so a CPU wants larger batches than for encoding."""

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


class GeneratedAnswer(Record, frozen=True):
    text: str
    confidence: float
    """The probability that beam search gave it."""


class AnswerGenerator:
    def __init__(self, folder: Path):
        self.folder = folder.resolve()
        try:
            self.tokenizer = _load_tokenizer(str(self.folder))
        except ModelLoadError as error:
            raise damaged(folder, error.__cause__ or error) from error
        self._runner = Runner(self.folder.parent)
        attention = ("attn_implementation", _fastest_attention(self._runner.device))
        self._model = Pretrained(self.folder.name, "main", "AutoModelForSeq2SeqLM", (attention,))
        self._runner.batch_tokens = max(self._runner.batch_tokens // BEAMS, LEAST_BATCH_TOKENS)

    def ask(self, prompts: Collection[str], longest: int) -> dict[str, list[GeneratedAnswer]]:
        """Each prompt's answers, best first, of at most `longest` tokens."""
        distinct = sorted(set(prompts))
        if not distinct:
            return {}
        step = Pass("answers", self._model, partial(_search, longest), lambda row, _: {"": row})
        try:
            return {
                distinct[position]: [self._decoded(beam.tolist()) for beam in kept[""]]
                for position, kept in self._runner.run(step, distinct)
            }
        except ModelLoadError as error:
            raise damaged(self.folder, error.__cause__ or error) from error

    def _decoded(self, beam: list[float]) -> GeneratedAnswer:
        score, *tokens = beam
        text = self.tokenizer.decode([int(token) for token in tokens], skip_special_tokens=True)
        return GeneratedAnswer(text.strip(), min(1.0, math.exp(score)))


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


def train_t5(
    run: Run, name: str, codebook: Codebook, base: str | None, steps: int | None
) -> ModelCard:
    base = base or PAPERS_BASE
    device = best_device()
    config = _load_config(base)
    require_memory(training_bytes(config), device, base)
    tokenizer, network = _load_tokenizer(base), _load_for_training(base, config, device)
    by_article: list[list[TrainingPair]] = []
    for coded in run.coded:
        passages = split_passages(coded.article.text or "", tokenizer)
        by_article.append(list(training_pairs(coded, passages, codebook)) if passages else [])
        run.progress("Writing questions", len(by_article), len(run.coded))
    pairs, held_out = (
        [example for number in side for example in by_article[number]]
        for side in split_held_out([coded.article.text or "" for coded in run.coded])
    )
    held_out = random.Random(SEED).sample(held_out, min(len(held_out), MOST_HELD_OUT_QUESTIONS))

    recipe = SHORT_RECIPE if steps and steps < SHORT_RUN_STEPS else PAPERS_RECIPE
    size = BATCH * recipe.batches_a_step
    total = steps or math.ceil(EPOCHS * len(pairs) / size)
    optimizer = Adafactor(  # type: ignore[no-untyped-call]
        network.parameters(), weight_decay=WEIGHT_DECAY, scale_parameter=False, relative_step=False
    )

    def take_step(step: int) -> float:
        network.train(recipe.dropout)
        drawn = [pairs[_shuffled(len(pairs), step * size + n)] for n in range(size)]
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

    every = math.ceil(min(len(pairs) / size, total / FEWEST_CHECKS))
    validation = Validation(network, held_out_loss, every) if held_out else None
    card = ModelCard(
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


def _load_config(source: str) -> T5Config:
    with _loading(source):
        config = AutoConfig.from_pretrained(source)
    if not isinstance(config, T5Config):
        raise ModelLoadError(f"{source} is not a T5. Name one, such as google/flan-t5-base.")
    if config.dense_act_fn == "gelu_new":
        config.dense_act_fn = "gelu_pytorch_tanh"  # the same function, in one operation
    return config


def _load_tokenizer(source: str) -> Any:
    with _loading(source):
        return AutoTokenizer.from_pretrained(source)


def _fastest_attention(device: torch.device) -> str:
    """On a CPU, fused attention with T5's position bias is slower than the plain kind."""
    return "eager" if device.type == "cpu" else "sdpa"


def _load_for_training(source: str, config: T5Config, device: torch.device) -> Any:
    with _loading(source):
        network: Any = transformers.T5ForConditionalGeneration.from_pretrained(
            source,
            config=config,
            dtype=torch.float32,
            attn_implementation=_fastest_attention(device),
            use_safetensors=True,
        )
    return network.to(device)


def _encode(tokenizer: Any, texts: list[str], longest: int = INPUT_TOKENS) -> BatchEncoding:
    encoded: BatchEncoding = tokenizer(
        texts, truncation=True, max_length=longest, padding=True, return_tensors="pt"
    )
    return encoded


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


def _search(longest: int, network: Any, tokenizer: Any, batch: Batch) -> torch.Tensor:
    """For each prompt and beam: its log probability, then its tokens."""
    found = network.generate(
        **batch,
        num_beams=BEAMS,
        num_return_sequences=BEAMS,
        length_penalty=0.0,
        max_new_tokens=longest,
        output_scores=True,
        return_dict_in_generate=True,
    )
    beams = torch.cat([found.sequences_scores.float()[:, None], found.sequences.float()], dim=1)
    return beams.view(-1, BEAMS, beams.shape[1])


def _losses(network: Any, tokenizer: Any, drawn: Sequence[TrainingPair]) -> Iterator[Any]:
    """Each batch's part of the mean loss. Short prompts fill the room of `BATCH` long ones."""
    lengths = _encode(tokenizer, [example.prompt for example in drawn]).attention_mask.sum(1)
    for batch in batches_by_length(lengths.tolist(), BATCH * INPUT_TOKENS):
        yield _loss(network, tokenizer, [drawn[n] for n in batch]) * len(batch) / len(drawn)


def _loss(network: Any, tokenizer: Any, batch: Sequence[TrainingPair]) -> Any:
    device = network.device
    prompts = _encode(tokenizer, [example.prompt for example in batch]).to(device)
    answers = _encode(tokenizer, [example.answer for example in batch], ANSWER_TOKENS).to(device)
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
