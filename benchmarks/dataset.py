"""Times search, the matcher and the statistics on Count Love's events, then on four years' work.

python -m benchmarks.dataset DATA [--folder KEEP] [--articles 139000]

Building the larger database takes some minutes and 1.5 GB; --folder keeps it for the next run.
"""

import argparse
import gzip
import json
import random
import sqlite3
import tempfile
import time
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.duplicates import duplicate_events
from nightdesk.core.dataset.events import ensure_event, refresh_events
from nightdesk.core.dataset.matching import find_matches
from nightdesk.core.dataset.people import with_codes
from nightdesk.core.dataset.search import Search
from nightdesk.core.dataset.statistics import PAGES, statistics_page
from nightdesk.core.formats.jsonl import read_records
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.records import Article, Report, Review, SuggestedReport, Suggestion
from nightdesk.core.store.articles import insert_article
from nightdesk.core.store.events import all_events
from nightdesk.core.store.reviews import insert_review
from nightdesk.core.store.suggestions import save_suggestion

SEARCHES = (
    *("", "police", "the", "teachers strike", '"school board"', "protest june 2018"),
    *("columbus oh", "state capitol since 2020", "in:new york tag:civil rights 2020"),
    *("protest tag:civil rights", "by:ana", "victim:mohammed", "violation:killing", "zebra", "881"),
)
ATTACKS = 3900


def add_years(dataset, data, total):
    """Full-length articles, reviewed under both codebooks. Two in three report a known event.

    The rows are written directly, since deciding each article in turn is far slower.
    """
    store, pick = dataset.store, random.Random(0)
    with gzip.open(data / "news-2020.jsonl.gz", "rt", encoding="utf-8") as file:
        news = [json.loads(line) for line in file]
    labelled = read_records(data / "attacks-train.jsonl", dataset.codebooks)
    attacks = [report.values for each in labelled for report in each.reports["attacks"]]
    protests = list(all_events(store, "protests"))
    start = store.value("SELECT count(*) FROM articles")
    store.execute("PRAGMA synchronous = OFF")
    with store.write():
        for number in range(start, total):
            story, day = news[number % len(news)], date(2017, 1, 20) + timedelta(number // 95)
            url = f"https://news.example/{number}"
            article = Article(story["title"], story["text"], url, day, day)
            reports = dict.fromkeys(dataset.codebooks, ())
            if number % 3:
                event = pick.choice(protests)
                reports["protests"] = (Report(event.values, event_id=event.id),)
            if pick.random() < ATTACKS / (total - start):
                values = with_codes(dataset, pick.choice(attacks), {})
                reports["attacks"] = (
                    Report(values, event_id=ensure_event(dataset, "attacks", None)),
                )
            add_reviews(store, insert_article(store, url, article), reports)
        store.execute("UPDATE queue SET waiting = 0")
        refresh_events(dataset, store.column("SELECT number FROM events"))


def add_reviews(store, article_id, reports):
    """One article in twenty is coded twice, and one comes with no pre-fill."""
    sample = {0: "double", 1: "blank"}.get(article_id % 20)
    for codebook, found in reports.items():
        guessed = tuple(report.values for report in found)
        review = partial(
            Review,
            codebook,
            how="confirmed",
            reports=found,
            shown=None if sample == "blank" else guessed,
            sample=sample,
            seconds=12.0,
            keys=4,
            article_id=article_id,
        )
        first = insert_review(store, review("ana" if article_id % 2 else "ben"), None)
        second = insert_review(store, review("ana"), None, first) if sample == "double" else None
        store.insert(
            "standing", article_id=article_id, codebook=codebook, review_id=first, second_id=second
        )
        if sample == "blank":
            guess = Suggestion(codebook, "default", 0.5, tuple(map(SuggestedReport, guessed)))
            save_suggestion(store, article_id, guess)


def milliseconds(call):
    start = time.process_time()
    call()
    return 1000 * (time.process_time() - start)


def show(what, call):
    print(f"  {what:52}{median(milliseconds(call) for _ in range(3)):8.1f} ms")


def spread(what, times):
    cuts = quantiles(times, n=100)
    print(f"  {what}: median {cuts[49]:.1f} ms, p95 {cuts[94]:.1f}, worst {max(times):.1f}")


def measure(dataset):
    store = dataset.store
    articles, events = (
        store.value(f"SELECT count(*) FROM {each}") for each in ("articles", "events")
    )
    print(f"{articles:,} articles, {events:,} events (CPU time)")
    for typed in SEARCHES:
        show(f"a first search: {typed}", lambda typed=typed: Search(dataset, "ana").find(typed))
    search = Search(dataset, "ana")
    typing = [typed[:end] for typed in SEARCHES for end in range(1, len(typed) + 1)]
    spread("search as it is typed", [milliseconds(partial(search.find, each)) for each in typing])
    for name, codebook in dataset.codebooks.items():
        if known := list(all_events(store, name)):
            matching = (
                partial(find_matches, dataset, codebook, event.values)
                for event in random.Random(1).sample(known, min(500, len(known)))
            )
            spread(f"matching {name}", list(map(milliseconds, matching)))
    for page in PAGES:
        show(f"statistics: {page}", partial(statistics_page, dataset, page))
    seconds = milliseconds(partial(duplicate_events, dataset, "ana")) / 1000
    print(f"  listing duplicates, off the screen: {seconds:.1f} s")
    scan = "SELECT count(*) FROM articles WHERE text LIKE '%zebra%'"
    show("baseline: search by reading every article", partial(store.value, scan))
    show("baseline: count by reading every event", lambda: list(all_events(store, "protests")))


def main(data, folder, total):
    small, large = folder / "countlove.db", folder / f"years-{total}.db"
    with Dataset.open(small, create=True) as dataset:
        if not dataset.store.value("SELECT count(*) FROM events"):
            import_file(dataset, data / "countlove-events.csv.gz", "countlove")
        measure(dataset)
        if total and not large.exists():
            with closing(sqlite3.connect(large)) as copy:
                dataset.store.connection.backup(copy)
    if total:
        with Dataset.open(large) as dataset:
            if dataset.store.value("SELECT count(*) FROM articles") < total:
                add_years(dataset, data, total)
            measure(dataset)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--articles", type=int, default=139_000, help="0 leaves the larger one out")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.data, arguments.folder or Path(scratch), arguments.articles)
