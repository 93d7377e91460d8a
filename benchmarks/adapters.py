"""Fine-tunes the shipped adapters on the training articles.

    python -m benchmarks.adapters DATA [--out FILE] [--epochs N]

The stories are dealt into two parts, and each part trains a LoRA adapter in a process of its own.
The heads must be refitted afterwards: `python -m benchmarks.shipped_heads DATA --save`.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import msgspec
import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import save_file
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from benchmarks.labelled import CODEBOOKS, READER, training_sets
from nightdesk.core.codebook import Field
from nightdesk.core.pipeline.labelled import story_numbers
from nightdesk.core.records import Report, Size, Values
from nightdesk.core.suggest.labels import country_key, is_background, is_evidence, rows_of, town_key
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.reading import marks
from nightdesk.core.suggest.reading.adapters import AdaptedLayers, MarkingNetwork
from nightdesk.core.suggest.reading.device import fastest_dtype
from nightdesk.core.suggest.reading.pretrained import ROBERTA, Array, load_pretrained
from nightdesk.core.suggest.reading.reader import Mention

PARTS = 2
RANK = 16
LEARNING_RATE = 8e-4
WINDOWS_PER_STEP = 4
QUIET_SHARE = 0.35
"""Of the windows with nothing to code, each epoch takes this many."""
FEWEST_TAGGED = 25
"""A tag gets a mark if so many articles have it."""

Target = tuple[Mention, str, bool, float]
"""Words, a mark, whether they bear it, and how much that counts."""


@dataclass
class Lesson:
    """One window: its tokens, and for each marked mention its tokens and what is wanted."""

    ids: list[int]
    pooling: Array
    wanted: Array
    weights: Array
    is_quiet: bool


def targets(analysis: Analysis, reports: Sequence[Report], tags: Sequence[str]) -> Iterator[Target]:
    main = [report for report in reports if not is_background(report)]
    for number in analysis.reading.numbers:
        sentence = analysis.reading.whole(number)
        if main or not reports:
            yield sentence, "article", bool(main), 0.15
        if all(report.evidence for report in reports):
            told = [report for report in reports if is_evidence(analysis, report, sentence)]
            yield sentence, "", bool(told), 0.5
            yield sentence, "main", any(report in main for report in told), 0.3
            values = [report.values for report in told]
            yield from _options(sentence, analysis.codebook.fields, values, tags, 0.3)
    for field in analysis.codebook.fields:
        match field.kind.name:
            case "people":
                yield from _people(analysis, reports, field)
            case "date":
                for date in analysis.dates:
                    days = (date.date, *date.others)
                    given = [r for r in reports if r.values.get(field.name) in days]
                    yield from _value(analysis, date, field.name, given)
            case "size":
                sizes = [(r, v) for r in reports if isinstance(v := r.values.get(field.name), Size)]
                for size in analysis.sizes:
                    given = [r for r, value in sizes if value.number == size.size.number]
                    yield from _value(analysis, size, field.name, given)
            case "place":
                yield from _places(analysis, reports, field.name)


def _value(
    analysis: Analysis, mention: Mention, mark: str, given: list[Report]
) -> Iterator[Target]:
    """The right value outside the evidence may be there by chance, so it teaches nothing."""
    if not given or any(is_evidence(analysis, report, mention) for report in given):
        yield mention, mark, bool(given), 1.5 if given else 1.0


def _places(analysis: Analysis, reports: Sequence[Report], name: str) -> Iterator[Target]:
    countries = {country_key(report.values.get(name)) for report in reports} - {None}
    for place in analysis.places:
        if town := town_key(place.place):
            given = [r for r in reports if town_key(r.values.get(name)) == town]
            yield from _value(analysis, place, name, given)
        if countries and place.place.country:
            yield place, f"{name}.country", country_key(place.place) in countries, 0.2


def _people(analysis: Analysis, reports: Sequence[Report], field: Field) -> Iterator[Target]:
    rows = rows_of(analysis, reports, field.name)
    for somebody in analysis.people:
        own = rows.get(somebody, [])
        weight = (1.5 if own else 1 if somebody.is_named else 0.5) / len(somebody.mentions) ** 0.5
        for mention in somebody.mentions:
            here = [(r, row) for r, row in own if is_evidence(analysis, r, mention)]
            if own and not here and not somebody.is_named:
                continue
            yield mention, field.name, bool(own), weight
            is_main = any(not is_background(report) for report, _ in own)
            yield mention, f"{field.name}.main", is_main, weight / 2
            for report, row in (here or own)[:1]:
                yield from _options(
                    mention, analysis.codebook.fields, [report.values], (), weight / 2
                )
                columns = [column for column in field.fields if not column.defaults_to]
                for _, mark, bears, _ in _options(mention, columns, [row.values], (), 0):
                    yield mention, f"{field.name}.{mark}", bears, weight / 2


def _options(
    mention: Mention,
    fields: Sequence[Field],
    given: Sequence[Values],
    tags: Sequence[str],
    weight: float,
) -> Iterator[Target]:
    for field in fields if given else ():
        held = [values.get(field.name) for values in given]
        chosen = {one for each in held for one in (each if isinstance(each, tuple) else [each,])
                  if isinstance(one, str | bool)}  # fmt: skip
        if field.kind.name == "flag":
            yield mention, field.name, True in chosen, weight
        elif field.kind.name == "tags":
            yield from ((mention, f"{field.name}.{t}", t in chosen, weight / 4) for t in tags)
        else:
            for option in field.kind.options:
                yield mention, f"{field.name}.{option.name}", option.name in chosen, weight


def lessons(
    analysis: Analysis, wanted: list[Target], names: list[str], tokenizer
) -> Iterator[Lesson]:
    book = analysis.codebook.name
    columns = {name: column for column, name in enumerate(names)}
    rows = {mention: row for row, mention in enumerate(dict.fromkeys(t[0] for t in wanted))}
    bears, weights = np.zeros((2, len(rows), len(names)), dtype=np.float32)
    for mention, mark, is_borne, weight in wanted:
        cell = rows[mention], columns[f"{book}.{mark}".rstrip(".")]
        bears[cell], weights[cell] = is_borne, weight
    telling = [columns[name] for name in names if name.count(".") < 2 and "article" not in name]
    for number, window in enumerate(marks.windows(analysis.reading)):
        tokens = tokenizer.encode(*marks.prompt(analysis.reading, window))
        starts, ends = marks.in_article(marks.token_places(tokens), window).T
        pooling = np.zeros((len(rows), len(tokens)), dtype=np.float32)
        for mention, row in rows.items():
            if number == 0 or mention.sentence >= 0:
                pooling[row, marks.tokens_of(mention, starts, ends)] = 1
        here = pooling.any(axis=1)
        pooling = pooling[here] / pooling[here].sum(axis=1, keepdims=True)
        is_quiet = number > 0 and not bears[here][:, telling].any()
        if not (is_quiet and number > 5):
            yield Lesson(tokens.ids, pooling, bears[here], weights[here], is_quiet)


def train(taught: list[Lesson], epochs: int, seed: int) -> dict[str, torch.Tensor]:
    """One adapter's weights."""
    torch.set_num_threads(max(1, torch.get_num_threads() // PARTS))
    torch.manual_seed(seed)
    dtype = fastest_dtype(torch.device("cpu"))
    _, roberta = load_pretrained(ROBERTA, None, dtype)
    roberta.set_attn_implementation("eager")  # a third quicker to train on a CPU
    shared = MarkingNetwork(roberta, []).eval()
    top = AdaptedLayers(roberta, taught[0].wanted.shape[1]).eval()  # dropout would double the time
    config = LoraConfig(r=RANK, lora_alpha=RANK, target_modules=["query", "key", "value", "dense"])
    inject_adapter_in_model(config, top)
    top.scores.requires_grad_(True)
    borne = sum((each.wanted * each.weights).sum(0) for each in taught) + 0.5
    total = sum(each.weights.sum(0) for each in taught) + 1
    top.scores.bias.data = torch.tensor(borne / total).logit()
    learning = [weight for weight in top.parameters() if weight.requires_grad]
    for weight in learning:
        weight.data = weight.data.float()

    draw = random.Random(seed)
    order: list[int] = []
    for _ in range(epochs):
        drawn = [
            n for n, each in enumerate(taught) if not each.is_quiet or draw.random() < QUIET_SHARE
        ]
        order += draw.sample(drawn, len(drawn))
    steps = []
    for start in range(0, len(order), 16 * WINDOWS_PER_STEP):  # like lengths need little padding
        run = sorted(order[start : start + 16 * WINDOWS_PER_STEP], key=lambda n: len(taught[n].ids))
        batches = [run[n : n + WINDOWS_PER_STEP] for n in range(0, len(run), WINDOWS_PER_STEP)]
        steps += draw.sample(batches, len(batches))
    optimizer = torch.optim.AdamW(learning, LEARNING_RATE, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 30, 1.5 * (1 - step / len(steps)), 1)
    )
    states: dict[int, torch.Tensor] = {}
    losses, started = [], time.monotonic()
    for step, batch in enumerate(steps, start=1):
        for n in set(batch) - states.keys():
            ids = torch.tensor([taught[n].ids])
            with torch.no_grad():
                states[n] = shared.shared_states(ids, torch.ones_like(ids))[0]
        padded = pad_sequence([states[n] for n in batch], batch_first=True)
        mask = pad_sequence([torch.ones(len(states[n])) for n in batch], batch_first=True)
        with (
            torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16),
            disable_input_dtype_casting(top),
        ):
            scores = top(padded, mask).float()
        loss = sum(
            binary_cross_entropy_with_logits(
                torch.from_numpy(each.pooling) @ row[: len(each.ids)],
                torch.from_numpy(each.wanted),
                torch.from_numpy(each.weights),
                reduction="sum",
            )
            for each, row in zip((taught[n] for n in batch), scores, strict=True)
        ) / len(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learning, 20.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 50 == 0:
            seconds, recent = time.monotonic() - started, np.mean(losses[-50:])
            print(f"{seed}: step {step} of {len(steps)}, {seconds:.0f} s, loss {recent:.2f}")
    return {
        name.replace("lora_A.default.weight", "weight.down").replace(
            "lora_B.default.weight", "weight.up"
        ): weight.detach().half()
        for name, weight in top.named_parameters()
        if weight.requires_grad
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=marks.ADAPTERS)
    parser.add_argument("--epochs", type=int, default=5)
    arguments = parser.parse_args()
    sets = [each for name in CODEBOOKS for each in training_sets(arguments.data, name).values()]
    coded = [each for articles in sets for each in articles]
    readings = READER.read([each.article for each in coded])
    uses = Counter(
        tag
        for each in coded
        for tag in {t for r in each.reports.get("protests", ()) for t in r.values.get("tags", ())}
    )
    tags = sorted(tag for tag, count in uses.items() if count >= FEWEST_TAGGED)
    wanted = [
        (number % PARTS, analysis, list(targets(analysis, reports, tags)))
        for each, reading, number in zip(coded, readings, story_numbers(coded), strict=True)
        for name, reports in each.reports.items()
        for analysis in [Analysis(reading, CODEBOOKS[name])]
    ]
    names = sorted({f"{s.codebook.name}.{t[1]}".rstrip(".") for _, s, each in wanted for t in each})
    tokenizer = load_pretrained(ROBERTA, None, torch.bfloat16)[0].backend_tokenizer
    tokenizer.enable_truncation(marks.MAX_TOKENS)
    taught: list[list[Lesson]] = [[] for _ in range(PARTS)]
    learnt: list[set[str]] = [set() for _ in range(PARTS)]
    for part, analysis, each in wanted:
        taught[part] += lessons(analysis, each, names, tokenizer)
        learnt[part].add(marks.text_hash(analysis.reading.text))
    with ProcessPoolExecutor(PARTS, get_context("spawn")) as pool:
        trained = list(pool.map(train, taught, [arguments.epochs] * PARTS, range(PARTS)))
    tensors = {f"{n}.{name}": t for n, each in enumerate(trained) for name, t in each.items()}
    about = marks.Adapters(tuple(names), tuple(map(frozenset, learnt)))
    metadata = {"adapters": msgspec.json.encode(about, order="deterministic").decode()}
    save_file(tensors, arguments.out, metadata)


if __name__ == "__main__":
    main()
