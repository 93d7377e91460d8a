"""Puts questions to a trained T5, in batches across questions and articles."""

import math
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

import torch

from nightdesk.core.records import Record
from nightdesk.core.suggest.papers.card import damaged
from nightdesk.core.suggest.papers.t5.network import fastest_attention, load_tokenizer
from nightdesk.core.suggest.papers.t5.passages import INPUT_TOKENS
from nightdesk.core.suggest.passes import Batch, Pass
from nightdesk.core.suggest.pretrained import ModelLoadError, Pretrained
from nightdesk.core.suggest.runner import Runner

BEAMS = 2
LEAST_BATCH_TOKENS = 8 * INPUT_TOKENS
"""Each step of decoding has a fixed cost, so a CPU wants larger batches than for encoding."""


class Answer(Record, frozen=True):
    text: str
    confidence: float
    """The probability that beam search gave it."""


class Answerer:
    def __init__(self, folder: Path):
        self.folder = folder.resolve()
        try:
            self.tokenizer = load_tokenizer(str(self.folder))
        except ModelLoadError as error:
            raise damaged(folder, error.__cause__ or error) from error
        self._runner = Runner(self.folder.parent)
        attention = ("attn_implementation", fastest_attention(self._runner.device))
        self._model = Pretrained(self.folder.name, "main", "AutoModelForSeq2SeqLM", (attention,))
        self._runner.batch_tokens = max(self._runner.batch_tokens // BEAMS, LEAST_BATCH_TOKENS)

    def ask(self, prompts: Collection[str], longest: int) -> dict[str, list[Answer]]:
        """Each prompt's answers, best first, of at most `longest` tokens."""
        distinct = sorted(set(prompts))
        if not distinct:
            return {}
        step = Pass("answers", self._model, partial(_search, longest), lambda row, _: {"": row})
        try:
            return {
                distinct[position]: [self._answer(beam.tolist()) for beam in kept[""]]
                for position, kept in self._runner.run(step, distinct)
            }
        except ModelLoadError as error:
            raise damaged(self.folder, error.__cause__ or error) from error

    def _answer(self, beam: list[float]) -> Answer:
        score, *tokens = beam
        text = self.tokenizer.decode([int(token) for token in tokens], skip_special_tokens=True)
        return Answer(text.strip(), min(1.0, math.exp(score)))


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
