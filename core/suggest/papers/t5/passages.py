"""Cuts an article into runs of whole sentences that fit T5's input beside a question."""

import re
from collections.abc import Sequence

from transformers import PreTrainedTokenizerBase

from nightdesk.core.records import Span
from nightdesk.core.suggest.sentences import split_sentences

INPUT_TOKENS = 512
PASSAGE_TOKENS = INPUT_TOKENS - 40  # the rest is for the prefix, the question and the date
MOST_PASSAGES = 20
MOST_CHARACTERS = 10 * PASSAGE_TOKENS * MOST_PASSAGES


def split_passages(text: str, tokenizer: PreTrainedTokenizerBase) -> list[str]:
    sentences = [text[start:end] for start, end, _ in split_sentences(text[:MOST_CHARACTERS])]
    if not sentences:
        return []
    encoded = tokenizer(
        sentences, add_special_tokens=False, truncation=True, max_length=PASSAGE_TOKENS
    )
    passages: list[list[str]] = []
    room = 0
    for sentence, tokens in zip(sentences, encoded["input_ids"], strict=True):
        if not passages or len(tokens) > room:
            passages.append([])
            room = PASSAGE_TOKENS
        passages[-1].append(sentence)
        room -= len(tokens)
    return [" ".join(passage) for passage in passages[:MOST_PASSAGES]]


def find_words(words: str, text: str) -> Span | None:
    """Where `text` first has these whole words, in any letter case and spacing."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    found = re.search(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE) if pattern else None
    return Span(*found.span()) if found else None


def passages_naming(victim: str, passages: Sequence[str]) -> Sequence[str]:
    """A passage that lacks the victim could only be answered by guessing from the name."""
    return [passage for passage in passages if find_words(victim, passage)] or passages[:1]
