"""Puts a passage to an instruction-tuned model once, and lets it begin several answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from nightdesk.core.suggest.passes import Array, Arrays, Batch, Pass
from nightdesk.core.suggest.pretrained import Pretrained
from nightdesk.core.suggest.reader import Reader

if TYPE_CHECKING:
    from tokenizers import Encoding
    from torch import Tensor

FLAN_T5_LARGE = Pretrained(
    "google/flan-t5-large",
    "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "AutoModelForSeq2SeqLM",
    config=(("dense_act_fn", "gelu_pytorch_tanh"),),  # the same function, in one fused step
)
STATE_SIZE = 1024
UNLIKELY = -15.0
"""The log-probability of a word that the passage lacks, and the floor for those that it has."""


@dataclass(frozen=True)
class Question:
    cues: Mapping[str, str]
    """Beginnings of an answer, by name: "It happened in the city of"."""
    words: tuple[str, ...] = ()
    """Words whose chance of coming next is wanted, besides the prompt's own."""
    model: Pretrained = FLAN_T5_LARGE

    def ask(self, reader: Reader, prompts: Sequence[str]) -> "list[Answer]":
        step = Pass(repr(("cues", self.cues, self.words)), self.model, self._forward, self._keep)
        results = reader.run(step, prompts)
        return [Answer(self, *each) for each in zip(prompts, results, strict=True)]

    def _forward(self, network: Any, tokenizer: Any, batch: Batch) -> "Tensor":
        """For each cue: the decoder's state, then the chances of `words` and of the prompt's."""
        import torch

        def tokens(text: str) -> list[int]:
            return list(tokenizer.convert_tokens_to_ids(tokenizer.tokenize(text)))

        ids = batch["input_ids"]
        cues = [[network.config.decoder_start_token_id, *tokens(c)] for c in self.cues.values()]
        lengths = ids.new_tensor([len(cue) for cue in cues])
        # T5's positions are relative, so cues that cannot see each other can share one row.
        owner = torch.repeat_interleave(lengths)
        states = network.decoder(
            input_ids=ids.new_tensor([token for cue in cues for token in cue]).expand(len(ids), -1),
            attention_mask=(owner[:, None] == owner).tril().expand(len(ids), 1, -1, -1),
            encoder_hidden_states=network.encoder(**batch).last_hidden_state,
            encoder_attention_mask=batch["attention_mask"],
            use_cache=False,
        ).last_hidden_state[:, lengths.cumsum(0) - 1]
        chances = network.lm_head(states).float().log_softmax(-1)
        words = ids.new_tensor([tokens(word)[0] for word in self.words]).expand(len(ids), -1)
        wanted = torch.cat([words, ids], dim=1)[:, None].expand(-1, len(cues), -1)
        return torch.cat([states.float(), chances.gather(2, wanted)], dim=2)

    def _keep(self, row: Array, tokens: "Encoding") -> Arrays:
        return {
            "rows": row[:, : STATE_SIZE + len(self.words) + len(tokens)].astype(np.float16),
            "ends": np.array([end for _, end in tokens.offsets], dtype=np.int32),
        }


@dataclass(frozen=True, eq=False)
class Answer:
    question: Question
    prompt: str
    arrays: Arrays

    def state(self, cue: str) -> Array:
        """What the model has in mind after the cue, scaled to length 1."""
        state = self._row(cue)[:STATE_SIZE].astype(np.float32)
        return np.asarray(state / np.linalg.norm(state))

    def log_chance(self, cue: str, word: str) -> float:
        """How likely the cue is to go on with the start of `word`."""
        words = self.question.words
        if word in words:
            column = words.index(word)
        elif (start := self.prompt.find(f" {word}")) >= 0:
            ends = self.arrays["ends"][:-1]  # without the end-of-text token
            column = len(words) + int(np.searchsorted(ends, start + 1, side="right"))
        else:
            return UNLIKELY
        return max(UNLIKELY, float(self._row(cue)[STATE_SIZE + column]))

    def _row(self, cue: str) -> Array:
        return np.asarray(self.arrays["rows"][list(self.question.cues).index(cue)])
