"""Times `nightdesk suggest` against HRDsAttack's design, and on very long articles.

    python -m benchmarks.prefilling DATA [--articles 20] [--no-long]

The engine runs as a whole process, start-up included, with both codebooks and an empty cache.
The baseline is T5-large answering 25 prompts of 512 tokens with 8 tokens each. Its weights are
random, which makes no difference to the time, and loading it is not counted.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.ordering import read_articles

PROMPTS, PROMPT_TOKENS, ANSWER_TOKENS = 25, 512, 8


def time_suggest(records):
    """Wall seconds, CPU seconds and peak gigabytes."""
    with TemporaryDirectory() as folder:
        file, out = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        command = [Path(sys.executable).with_name("nightdesk"), "suggest", file]
        environment = os.environ | {"NIGHTDESK_READINGS": f"{folder}/readings.db"}
        with out.open("w") as stdout, Path(folder, "err").open("w+") as stderr:
            started = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stdout=stdout, stderr=stderr
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            stderr.seek(0)
            complaints = stderr.read()
        assert status == 0 and "No suggestion" not in complaints, complaints
        assert len(out.read_text().splitlines()) == len(records)
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024**2


def time_t5_large():
    """Seconds for one article, in the paper's fp32 and in this device's fastest precision."""
    import torch
    from transformers import T5Config, T5ForConditionalGeneration

    from nightdesk.core.suggest.reading.device import best_device, fastest_dtype

    device = best_device()
    config = T5Config(
        d_model=1024, d_ff=4096, num_layers=24, num_heads=16, decoder_start_token_id=0
    )
    with device:
        network = T5ForConditionalGeneration(config).eval()
    prompts = torch.randint(5, config.vocab_size, (PROMPTS, PROMPT_TOKENS), device=device)
    lengths = {"min_new_tokens": ANSWER_TOKENS, "max_new_tokens": ANSWER_TOKENS}
    for dtype in dict.fromkeys([torch.float32, fastest_dtype(device)]):
        network.to(dtype).generate(prompts[:1, :16], **lengths)
        started = time.perf_counter()
        for batch in prompts.split(5 if device.type == "cpu" else PROMPTS):
            network.generate(batch, **lengths).cpu()
        yield f"{str(dtype).removeprefix('torch.')} on {device}", time.perf_counter() - started


def long_article(data, words):
    """Different stories end to end, so that no paragraph is answered from the cache."""
    paragraphs, left = [], words
    stories = (read_articles(data / f"{name}-train.jsonl") for name in ("protests", "attacks"))
    for article in (each for pair in zip(*stories, strict=True) for each in pair):
        paragraphs.append(article.text)
        if (left := left - len(article.text.split())) <= 0:
            break
    title = "Protesters march after journalist is arrested"
    return {
        "id": "long",
        "title": title,
        "published": "2020-06-01",
        "text": "\n\n".join(paragraphs),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--articles", type=int, default=20, help="from each dev file")
    parser.add_argument("--no-long", action="store_true")
    arguments = parser.parse_args()
    each_article = {}
    for name in ("protests", "attacks"):
        with (arguments.data / f"{name}-dev.jsonl").open(encoding="utf-8") as lines:
            records = list(map(json.loads, islice(lines, arguments.articles)))
        seconds, cpu, gigabytes = time_suggest(records)
        each_article[name] = seconds / len(records)
        print(
            f"{len(records)} of {name}-dev: {each_article[name]:.2f} s an article "
            f"({cpu / len(records):.2f} s of CPU), {gigabytes:.1f} GB",
            flush=True,
        )
    for words in () if arguments.no_long else (1_000, 10_000, 100_000):
        record = long_article(arguments.data, words)
        seconds, _, gigabytes = time_suggest([record])
        print(
            f"{len(record['text'].split()):,} words: {seconds:.1f} s, {gigabytes:.1f} GB",
            flush=True,
        )
    for kind, seconds in time_t5_large():
        ratios = ", ".join(
            f"{seconds / each:.0f}x on {name}" for name, each in each_article.items()
        )
        print(f"T5-large, {kind}: {seconds:.1f} s an article. nightdesk is {ratios}", flush=True)


if __name__ == "__main__":
    main()
