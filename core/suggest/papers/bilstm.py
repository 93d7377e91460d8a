"""Count Love (Leung and Perkins, 2021): five BiLSTMs over word vectors.

One detects a protest, one tags it, and three count an article's protests. The networks come first
(the paper's sections 3.3.2, 3.3.3 and 4.1), then their use in a suggestion, and then their training
(section 4.2).
"""

import math
import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article, CodedArticle, SuggestedReport, Suggestion
from nightdesk.core.suggest.papers.card import ModelCard, damaged, saving
from nightdesk.core.suggest.papers.overlay import SURE, guess, with_count
from nightdesk.core.suggest.papers.training_loop import (
    GB,
    SEED,
    Run,
    Validation,
    on_cpu,
    require_memory,
    split_held_out,
)
from nightdesk.core.suggest.papers.word_vectors import (
    GLOVE,
    Tokens,
    Unit,
    Vectors,
    find_vectors,
    tokenize,
)
from nightdesk.core.suggest.reading.device import best_device
from nightdesk.core.suggest.reading.runner import GPU_BATCH_TOKENS, batches_by_length
from nightdesk.core.suggest.scoring import ALLOWED_SKIP_MISSES

COUNTS = 4
"""0, 1, 2, and 3 or more."""
CPU_BATCH_TOKENS = 4096
UNITS: dict[str, Unit] = {"bilstm-sentence": "sentence", "bilstm-paragraph": "paragraph"}

WEIGHTS = "network.safetensors"
VECTORS = "vectors.safetensors"
TAG_ALTERNATIVES = 3

PAPERS_STEPS = 10_000
BATCH_BY_COUNT = (6, 4, 1, 1)
"""How many articles of a counter's batch have 0, 1, 2, and 3 or more protests."""
BATCH = sum(BATCH_BY_COUNT)
MOST_STEPS_UNCHECKED = 500
PATIENCE = 10
"""Training ends after this many checks at which the held-out loss has not fallen."""
NEEDED_BYTES = int(1 * GB)


class BiLSTM(nn.Module):
    """Reads sequences that lie end to end, and gives both directions' states at each position.

    `nn.LSTM(bidirectional=True)` must be given packed sequences to keep padding out of the
    backward direction, and a CPU has no fast code for those. Two one-way layers need no packing.
    """

    def __init__(self, inputs: int, units: int):
        super().__init__()
        self.forwards = nn.LSTM(inputs, units, batch_first=True)
        self.backwards = nn.LSTM(inputs, units, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Sequence[int]) -> Tensor:
        starts, ends = _bounds(lengths, inputs.device)
        most = CPU_BATCH_TOKENS if inputs.device.type == "cpu" else GPU_BATCH_TOKENS
        batches = list(batches_by_length(lengths, most))

        def read(layer: nn.LSTM, first: Tensor, direction: int) -> Tensor:
            states, positions = [], []
            for batch in batches:
                steps = torch.arange(lengths[batch[0]], device=inputs.device)
                real = steps <= (ends - starts)[batch, None]
                places = first[batch, None] + direction * steps * real
                states.append(layer(nn.functional.embedding(places, inputs))[0][real])
                positions.append(places[real])
            return torch.cat(states).index_select(0, torch.cat(positions).argsort())

        return torch.cat([read(self.forwards, starts, 1), read(self.backwards, ends, -1)], dim=1)

    def summaries(self, inputs: Tensor, lengths: Sequence[int]) -> Tensor:
        """For each sequence, each direction's state once it has read everything."""
        starts, ends = _bounds(lengths, inputs.device)
        forwards, backwards = self(inputs, lengths).chunk(2, dim=1)
        return torch.cat([forwards[ends], backwards[starts]], dim=1)


class LabelNetwork(nn.Module):
    """One layer, half dropped out, and an independent yes or no for each output."""

    def __init__(self, width: int, units: int, outputs: int):
        super().__init__()
        self.words = BiLSTM(width, units)
        self.dropout = nn.Dropout(0.5)
        self.dense = nn.Linear(2 * units, outputs)

    def forward(self, vectors: Tensor, articles: Sequence[Tokens]) -> Tensor:
        summaries = self.words.summaries(vectors, [len(words.rows) for words in articles])
        logits: Tensor = self.dense(self.dropout(summaries))
        return logits


class CountNetwork(nn.Module):
    """The first layer encodes each unit of text, and the second reads those encodings."""

    def __init__(self, width: int, unit: Unit):
        super().__init__()
        self.unit = unit
        self.words = BiLSTM(width, 128)
        self.article = BiLSTM(2 * 128, 64)
        self.dense = nn.Linear(2 * 64, COUNTS)

    def forward(self, vectors: Tensor, articles: Sequence[Tokens]) -> Tensor:
        lengths = [length for words in articles for length in words.lengths]
        if self.unit == "token":
            encodings = self.words(vectors, lengths)
        else:
            encodings = self.words.summaries(vectors, lengths)
            lengths = [len(words.lengths) for words in articles]
        logits: Tensor = self.dense(self.article.summaries(encodings, lengths))
        return logits


def logits_of(
    network: LabelNetwork | CountNetwork, vectors: Vectors, articles: Sequence[Tokens]
) -> Tensor:
    """The vectors stay frozen, and on the CPU: only a batch's own go to the device."""
    rows = torch.from_numpy(np.concatenate([words.rows for words in articles]))
    inputs = vectors.table[rows].to(network.dense.weight.device).float()
    logits: Tensor = network(inputs, articles)
    return logits


class BiLSTMReviser:
    def __init__(self, folder: Path, card: ModelCard):
        self.card = card
        try:
            self.vectors = Vectors.load(folder / VECTORS)
            self.network = _build_network(card.name, self.vectors, len(card.tags))
            self.network.load_state_dict(load_file(folder / WEIGHTS))
        except (SafetensorError, FileNotFoundError, KeyError, RuntimeError) as error:
            raise damaged(folder, error) from None
        self.network.to(best_device())

    def revise(
        self, articles: Sequence[Article], suggestions: Sequence[Suggestion], codebook: Codebook
    ) -> list[Suggestion]:
        unit = _unit_of(self.card.name)
        words = [tokenize(article.text or "", self.vectors, unit) for article in articles]
        logits = _predict(self.network, self.vectors, words)
        if self.card.name == "bilstm-domain":
            apply, chances = self._with_domain, logits.sigmoid()
        elif self.card.name == "bilstm-tags":
            apply, chances = self._with_tags, logits.sigmoid()
        else:
            apply, chances = self._with_count, logits.softmax(1)
        return [apply(*pair, codebook) for pair in zip(suggestions, chances.tolist(), strict=True)]

    def _with_domain(
        self, suggestion: Suggestion, chances: list[float], codebook: Codebook
    ) -> Suggestion:
        (score,) = chances
        count = max(1, len(suggestion.reports)) if score >= 0.5 else 0
        sure = suggestion.count_sure and max(score, 1 - score) >= SURE
        revised = with_count(suggestion, count, sure, codebook)
        return replace(revised, score=score, skippable=not count and score < self.card.threshold)

    def _with_count(
        self, suggestion: Suggestion, chances: list[float], codebook: Codebook
    ) -> Suggestion:
        count = chances.index(max(chances))
        sure = max(chances) >= SURE
        if count == COUNTS - 1:  # "three or more": only the default can say how many more
            count, sure = max(count, len(suggestion.reports)), sure and suggestion.count_sure
        return replace(with_count(suggestion, count, sure, codebook), score=1 - chances[0])

    def _with_tags(
        self, suggestion: Suggestion, chances: list[float], codebook: Codebook
    ) -> Suggestion:
        """The network tags the article, so all its events get the same tags."""
        if not any(field.name == "tags" for field in codebook.fields):
            return suggestion
        kind = codebook.field("tags").kind
        chance = dict(zip(self.card.tags, chances, strict=True))
        ranked = sorted(chance, key=lambda tag: -chance[tag])
        chosen = {tag for tag in ranked if chance[tag] >= 0.5}
        if isinstance(kind, TagsKind):
            for needed in kind.needs:  # every event has a category and a position
                chosen.update([tag for tag in ranked if kind.kind_of(tag) == needed][:1])
        # Of two opposite positions the codebook keeps the later, so the likeliest goes last.
        tags = tuple(tag for tag in reversed(ranked) if tag in chosen)
        others = [tag for tag in ranked if tag not in chosen][:TAG_ALTERNATIVES]
        how = guess(
            min((chance[tag] for tag in tags), default=0.0),
            alternatives=[kind.settled((*tags, other), None) for other in others],
        )

        def tagged(report: SuggestedReport) -> SuggestedReport:
            untagged = codebook.with_value(report.values, "tags", None)
            values = codebook.with_value(untagged, "tags", tags)
            return replace(report, values=values, guesses=report.guesses | {"tags": how})

        reports, spare = (
            tuple(map(tagged, suggestion.reports)),
            tuple(map(tagged, suggestion.spare)),
        )
        return replace(suggestion, reports=reports, spare=spare)


def train_bilstm(
    run: Run, name: str, codebook: Codebook, base: str | None, steps: int | None
) -> ModelCard:
    base, total, device = base or GLOVE, steps or PAPERS_STEPS, best_device()
    coded, labels, tags = _labelled(name, run.coded, codebook)
    training, held_out = split_held_out([each.article.text or "" for each in coded])
    strata = _strata(name, training, labels)
    require_memory(NEEDED_BYTES, device, name)
    run.progress("Reading word vectors", 0, 1)
    vectors = find_vectors(base)
    run.progress("Reading word vectors", 1, 1)

    @cache
    def words(number: int) -> Tokens:
        return tokenize(coded[number].article.text or "", vectors, _unit_of(name))

    torch.manual_seed(SEED)
    network = _build_network(name, vectors, len(tags))
    if tags:  # most tags are rare: starting at their rates saves thousands of steps
        network.dense.bias.data = ((labels[training].sum(0) + 0.1) / (len(training) + 1)).logit()
    optimizer = torch.optim.Adam(network.to(device).parameters())
    criterion = (
        nn.CrossEntropyLoss() if isinstance(network, CountNetwork) else nn.BCEWithLogitsLoss()
    )

    def held_out_logits() -> Tensor:
        return _predict(network, vectors, [words(number) for number in held_out])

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
    card = ModelCard(name, base, len(coded), kept, tags, threshold)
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


def _unit_of(name: str) -> Unit:
    return UNITS.get(name, "token")


def _build_network(name: str, vectors: Vectors, tags: int) -> LabelNetwork | CountNetwork:
    width = vectors.table.shape[1]
    if name == "bilstm-domain":
        return LabelNetwork(width, 64, 1)
    if name == "bilstm-tags":
        return LabelNetwork(width, 256, tags)
    return CountNetwork(width, _unit_of(name))


@torch.no_grad()
def _predict(
    network: LabelNetwork | CountNetwork, vectors: Vectors, articles: Sequence[Tokens]
) -> Tensor:
    """Logits for any number of articles, without dropout."""
    network.eval()
    parts = (articles[start : start + 32] for start in range(0, len(articles), 32))
    return torch.cat([logits_of(network, vectors, part).cpu() for part in parts])


def _bounds(lengths: Sequence[int], device: torch.device) -> tuple[Tensor, Tensor]:
    """Each sequence's first and last position."""
    sizes = torch.tensor(lengths, device=device)
    return sizes.cumsum(0) - sizes, sizes.cumsum(0) - 1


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
