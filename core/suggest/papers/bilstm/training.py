"""Trains one of the five networks (the paper's section 4.2)."""

import math
import random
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
from nightdesk.core.suggest.papers.validation import Validation, split
from nightdesk.core.suggest.thresholds import ALLOWED_SKIP_MISSES

PAPERS_STEPS = 10_000
BATCH_BY_COUNT = (6, 4, 1, 1)
"""How many articles of a counter's batch have 0, 1, 2, and 3 or more protests."""
BATCH = sum(BATCH_BY_COUNT)
MOST_STEPS_UNCHECKED = 500
PATIENCE = 10
"""Training ends after this many checks at which the held-out loss has not fallen."""
NEEDED_BYTES = int(1 * GB)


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
    optimizer = torch.optim.Adam(network.to(device).parameters())
    criterion = nn.CrossEntropyLoss() if isinstance(network, Counter) else nn.BCEWithLogitsLoss()

    def held_out_logits() -> Tensor:
        return predict(network, vectors, [words(number) for number in held_out])

    def held_out_loss() -> float:
        return float(criterion(held_out_logits(), labels[held_out].float()))

    def take_step(step: int) -> float:
        batch = draw_batch(strata, step)
        logits = logits_of(network.train(), vectors, [words(number) for number in batch])
        loss = criterion(logits, labels[batch].to(device, logits.dtype))
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        return float(loss.item())

    every = min(math.ceil(len(training) / BATCH), MOST_STEPS_UNCHECKED)
    validation = Validation(network, held_out_loss, every, PATIENCE) if held_out else None
    kept = run.fit(network, optimizer, total, take_step, validation)
    threshold = 0.0
    if name == "bilstm-domain" and held_out:
        threshold = skip_threshold(held_out_logits().sigmoid()[labels[held_out]].tolist())
    card = Card(name, base, len(coded), kept, tags, threshold)
    with saving(run.folder, card) as folder:
        save_file(on_cpu(network.state_dict()), folder / WEIGHTS)
        vectors.save(folder / VECTORS)
    return card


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
