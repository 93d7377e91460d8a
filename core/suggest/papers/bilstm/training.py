"""Trains one of the five networks (the paper's section 4.2)."""

import copy
import math
import random
import zlib
from collections.abc import Sequence
from functools import cache

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import CodedArticle
from nightdesk.core.suggest.device import best_device
from nightdesk.core.suggest.papers.bilstm.model import VECTORS, WEIGHTS
from nightdesk.core.suggest.papers.bilstm.networks import (
    COUNTS,
    Counter,
    build_network,
    logits_of,
    predict,
    unit_of,
)
from nightdesk.core.suggest.papers.bilstm.vectors import GLOVE, find_vectors
from nightdesk.core.suggest.papers.bilstm.words import Words, read_words
from nightdesk.core.suggest.papers.card import Card, saving
from nightdesk.core.suggest.papers.memory import GB, require_memory
from nightdesk.core.suggest.papers.run import SEED, Run, on_cpu
from nightdesk.core.suggest.thresholds import ALLOWED_SKIP_MISSES

PAPERS_STEPS = 10_000
BATCH_BY_COUNT = (6, 4, 1, 1)
"""How many articles of a counter's batch have 0, 1, 2, and 3 or more protests."""
BATCH = sum(BATCH_BY_COUNT)
VALIDATE_EVERY = 500
VALIDATION_SHARE = 0.15
FEWEST_TO_HOLD_OUT = 100
MOST_HELD_OUT = 5000
NEEDED_BYTES = int(1 * GB)


class Best(nn.Module):
    """The weights that have done best in validation. As a module, they are checkpointed."""

    loss: Tensor

    def __init__(self, network: nn.Module):
        super().__init__()
        self.network = copy.deepcopy(network).cpu()
        self.register_buffer("loss", torch.tensor(math.inf))

    def offer(self, network: nn.Module, loss: float) -> None:
        if loss <= self.loss:
            self.network.load_state_dict(network.state_dict())
            self.loss.fill_(loss)


def train_bilstm(
    run: Run, name: str, codebook: Codebook, base: str | None, steps: int | None
) -> Card:
    base, total, device = base or GLOVE, steps or PAPERS_STEPS, best_device()
    coded, labels, tags = _labelled(name, run.coded, codebook)
    training, held_out = split([each.article.text or "" for each in coded])
    strata = _strata(name, training, labels)
    require_memory(NEEDED_BYTES, device, name)
    run.progress("Reading word vectors", 0, 1)
    vectors = find_vectors(base)
    run.progress("Reading word vectors", 1, 1)

    @cache
    def words(number: int) -> Words:
        return read_words(coded[number].article.text or "", vectors, unit_of(name))

    torch.manual_seed(SEED)
    network = build_network(name, vectors, len(tags))
    if tags:  # most tags are rare: starting at their rates saves thousands of steps
        network.dense.bias.data = ((labels[training].sum(0) + 0.1) / (len(training) + 1)).logit()
    best = Best(network)
    optimizer = torch.optim.Adam(network.to(device).parameters())
    criterion = nn.CrossEntropyLoss() if isinstance(network, Counter) else nn.BCEWithLogitsLoss()

    def held_out_logits() -> Tensor:
        return predict(network, vectors, [words(number) for number in held_out])

    def held_out_loss() -> float:
        """With nothing held out every offer ties, and the latest weights stand."""
        return float(criterion(held_out_logits(), labels[held_out].float())) if held_out else 0.0

    def take_step(step: int) -> float:
        batch = draw_batch(strata, step)
        logits = logits_of(network.train(), vectors, [words(number) for number in batch])
        loss = criterion(logits, labels[batch].to(device, logits.dtype))
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        if (step + 1) % VALIDATE_EVERY == 0 or step + 1 == total:
            best.offer(network, held_out_loss())
        return float(loss.item())

    run.fit(nn.ModuleDict({"latest": network, "best": best}), optimizer, total, take_step)
    network.load_state_dict(best.network.state_dict())
    threshold = 0.0
    if name == "bilstm-domain" and held_out:
        threshold = skip_threshold(held_out_logits().sigmoid()[labels[held_out]].tolist())
    card = Card(name, base, len(coded), total, tags, threshold)
    with saving(run.folder, card) as folder:
        save_file(on_cpu(best.network.state_dict()), folder / WEIGHTS)
        vectors.save(folder / VECTORS)
    return card


def split(texts: Sequence[str]) -> tuple[list[int], list[int]]:
    """Those to train on and those to validate on. Copies of a text land on the same side."""
    enough = len(texts) >= FEWEST_TO_HOLD_OUT
    share = min(VALIDATION_SHARE, MOST_HELD_OUT / len(texts)) if enough else 0
    sides: tuple[list[int], list[int]] = [], []
    for number, text in enumerate(texts):
        sides[zlib.crc32(text.encode()) < share * 2**32].append(number)
    return sides


def draw_batch(strata: Sequence[tuple[list[int], int]], step: int) -> list[int]:
    generator = random.Random(SEED + step)
    return [each for members, places in strata for each in generator.choices(members, k=places)]


def skip_threshold(scores_with_protest: Sequence[float]) -> float:
    """The last point of the ROC curve at which under 1.7% of these would score below it."""
    ranked = sorted(scores_with_protest)
    return ranked[math.ceil(ALLOWED_SKIP_MISSES * len(ranked)) - 1] if ranked else 0.0


def _labelled(
    name: str, coded: Sequence[CodedArticle], codebook: Codebook
) -> tuple[Sequence[CodedArticle], Tensor, tuple[str, ...]]:
    """The articles to learn from, a row of truths for each, and any tags that head its columns."""
    if name != "bilstm-tags":
        counts = torch.tensor([len(each.reports[codebook.name]) for each in coded])[:, None]
        one_hot = counts.clamp(max=COUNTS - 1) == torch.arange(COUNTS)
        return coded, counts > 0 if name == "bilstm-domain" else one_hot, ()
    field = codebook.field("tags")
    tagged = []
    for each in coded:
        values = (report.values.get("tags", ()) for report in each.reports[codebook.name])
        if used := {tag for value in values for tag in field.kind.terms(value)}:
            tagged.append((each, used))
    if not tagged:
        raise _too_few(name, "an article with a tagged protest")
    known = field.kind.known if isinstance(field.kind, TagsKind) else {}
    tags = tuple(sorted(set(known).union(*(used for _, used in tagged))))
    columns = {tag: column for column, tag in enumerate(tags)}
    labels = torch.zeros(len(tagged), len(tags), dtype=torch.bool)
    for row, (_, used) in enumerate(tagged):
        labels[row, [columns[tag] for tag in used]] = True
    return [each for each, _ in tagged], labels, tags


def _strata(name: str, training: list[int], labels: Tensor) -> list[tuple[list[int], int]]:
    """The groups that a batch is drawn from, each with its number of places."""
    if name == "bilstm-tags":
        return [(training, BATCH)]
    if name == "bilstm-domain":
        if labels[training].all() or not labels[training].any():
            raise _too_few(name, "articles with a protest and articles without")
        return [(training, BATCH)]
    counts = labels.int().argmax(1).tolist()
    groups = [[each for each in training if counts[each] == count] for count in range(COUNTS)]
    kinds = ("no protest", "one protest", "two protests", "three or more protests")
    if lacking := [kind for kind, group in zip(kinds, groups, strict=True) if not group]:
        raise _too_few(name, f"an article with {' and one with '.join(lacking)}")
    return list(zip(groups, BATCH_BY_COUNT, strict=True))


def _too_few(name: str, needed: str) -> NightdeskError:
    return NightdeskError(
        f"Too few reviews: {name} needs {needed} to train on. "
        "Review more, or train on a coded file."
    )
