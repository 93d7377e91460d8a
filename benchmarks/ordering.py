"""Times `prepare --no-models`, and scores its order.

python -m benchmarks.ordering DATA            a night, and the worst night
python -m benchmarks.ordering DATA --scale    also a backlog of 13,000
"""

import argparse
import gzip
import json
import random
import re
import time
from datetime import date
from itertools import pairwise
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
from msgspec.structs import replace

from benchmarks.exchange import cost_of_process
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.reviews import import_reviews
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Article, Review
from nightdesk.core.store.queue import waiting_ids
from tests.terminal import NIGHTDESK

NIGHT, WORST_NIGHT, BACKLOG = 99, 1_296, 13_000


def read_articles(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [
            Article(
                title=row["title"],
                text=row["text"],
                url=row["url"],
                published=row["published"] and date.fromisoformat(row["published"]),
            )
            for row in map(json.loads, lines)
        ]


def shingle_set(text):
    """The plain definition, which shares no code with the product's."""
    words = re.findall(r"\w+", text.lower())
    return {" ".join(words[start : start + 3]) for start in range(len(words) - 2)}


def add_all(dataset, articles, reviewed=False):
    def add(article):
        article_id = add_article(dataset, article).article_id
        if reviewed:
            import_reviews(
                dataset,
                article_id,
                [Review(name, "ana", "imported") for name in dataset.codebooks],
                "ana",
            )
        return article_id

    return dataset.store.batches(articles, add)


def prepare_as_process(path):
    """Wall seconds, CPU seconds and peak MB of the whole command."""
    cost = cost_of_process(NIGHTDESK, "--db", path, "prepare", "--no-models")
    return cost.seconds, cost.cpu_seconds, cost.megabytes


def all_pairs(articles):
    sets = [shingle_set(article.text) for article in articles]
    jaccard = np.zeros((len(sets), len(sets)))
    for i, one in enumerate(sets):
        for j, other in enumerate(sets[:i]):
            shared = len(one & other)
            jaccard[i, j] = jaccard[j, i] = shared / (len(one) + len(other) - shared or 1)
    return jaccard


def nearest_neighbour_path(jaccard, start):
    path, left = [start], np.ones(len(jaccard), bool)
    for _ in range(len(jaccard) - 1):
        left[path[-1]] = False
        path.append(int(np.where(left, jaccard[path[-1]], -1).argmax()))
    return path


def report_order(path, ids, jaccard):
    def likeness(rows):
        return mean(jaccard[pair] for pair in pairwise(rows))

    row_of = {article_id: row for row, article_id in enumerate(ids)}
    with Dataset.open(path) as dataset:
        ours = likeness([row_of[article_id] for article_id in waiting_ids(dataset.store)])
    starts = range(0, len(ids), len(ids) // 20)
    greedy = max(likeness(nearest_neighbour_path(jaccard, start)) for start in starts)
    print(
        f"  mean Jaccard of neighbours {ours:.5f}; best of {len(starts)} nearest-neighbour paths "
        f"{greedy:.5f}; as crawled {likeness(range(len(ids))):.5f}"
    )


def one_night(folder, name, articles):
    with Dataset.open(folder / f"{name}-work.db", create=True) as dataset:
        add_all(dataset, articles)
        wall, cpu = time.perf_counter(), time.process_time()
        prepared = prepare(dataset, models=False)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{name}: {prepared}\n  work {wall:.2f} s ({cpu:.2f} s CPU)")

    path = folder / f"{name}.db"
    with Dataset.open(path, create=True) as dataset:
        ids = add_all(dataset, articles)
    wall, cpu, peak = prepare_as_process(path)
    started = time.process_time()
    jaccard = all_pairs(articles)
    baseline = time.process_time() - started
    print(f"  whole process {wall:.2f} s ({cpu:.2f} s CPU), {peak:.0f} MB")
    print(
        f"  all-pairs Jaccard on Python sets {baseline:.1f} s CPU: "
        f"{baseline / wall:.1f}x the whole process ({baseline / cpu:.1f}x its CPU)"
    )
    report_order(path, ids, jaccard)


def recombined(articles, count):
    """Full-length articles made of real paragraphs drawn at random; every tenth is a near-copy."""
    chance = random.Random(count)
    pool = [paragraph for article in articles for paragraph in article.text.split("\n\n")]
    paragraphs = []
    for number in range(count):
        model = articles[number % len(articles)]
        is_copy = number % 10 == 9
        fresh = chance.choices(pool, k=1 if is_copy else model.text.count("\n\n") + 1)
        paragraphs = paragraphs[1:] + fresh if is_copy else fresh
        url = f"https://news.example/{count}/{number}"
        yield replace(model, text="\n\n".join(paragraphs), url=url)


def backlog(folder, articles):
    path = folder / "backlog.db"
    with Dataset.open(path, create=True) as dataset:
        add_all(dataset, recombined(articles, BACKLOG))
    wall, cpu, peak = prepare_as_process(path)
    print(f"backlog of {BACKLOG:,}: {wall:.1f} s ({cpu:.1f} s CPU), {peak:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scale", action="store_true")
    options = parser.parse_args()
    news = read_articles(options.data / "news-2020.jsonl.gz")
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        one_night(folder, "night", news[-NIGHT:])
        one_night(folder, "worst night", news[-WORST_NIGHT:])
        if options.scale:
            backlog(folder, news)


if __name__ == "__main__":
    main()
