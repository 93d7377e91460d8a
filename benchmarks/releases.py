"""Times a release, and checks that it validates and outlasts a month of further work.

python -m benchmarks.releases DATABASE

The database is copied first. Any will do; the figures in the manual are for Count Love's events.
"""

import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from frictionless import validate

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.corrections import edit_event, merge_events
from nightdesk.core.dataset.decisions import Decision, decide
from nightdesk.core.dataset.loose_ends import duplicate_events
from nightdesk.core.dataset.tags import rename_tag
from nightdesk.core.records import Article, PartialDate, Person, Report, Review, Size, Values
from nightdesk.core.store.events import all_events
from nightdesk.core.store.tags import term_counts

NEW_PROTESTS, NEW_ATTACKS, MERGES, CORRECTIONS = 900, 100, 100, 100


def timed(database: Path, label: str, *words: str) -> None:
    """The whole command, from Python's start."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    command = [str(Path(sys.executable).with_name("nightdesk")), "--db", str(database), *words]
    size, start, cpu_start = database.stat().st_size, time.perf_counter(), cpu()
    subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    seconds, grown = time.perf_counter() - start, (database.stat().st_size - size) / 1e6
    print(
        f"{label:<38}{seconds:5.1f} s, {cpu() - cpu_start:4.1f} s of CPU, database +{grown:.2f} MB"
    )


def work_for_a_month(dataset: Dataset) -> None:
    """Fictional reports and victims, and merges, corrections and a rename among the old events."""
    chance, events = random.Random(0), list(all_events(dataset.store, "protests"))
    for number in range(NEW_PROTESTS + NEW_ATTACKS):
        values: Values = chance.choice(events).values | {
            "date": PartialDate(2026, 3, 1 + number % 28)
        }
        codebook = "protests" if number < NEW_PROTESTS else "attacks"
        if codebook == "attacks":
            name = " ".join("".join(chance.choices("aeioulmnrst", k=7)).title() for _ in range(2))
            victims = (Person({"name": name, "types": ("journalist",)}),)
            values = {"date": values["date"], "violations": ("other",), "victims": victims}
        story = Article(
            "Fiction", f"Fiction, number {number}.", f"https://gazette.example/{number}"
        )
        article_id = add_article(dataset, story).article_id
        review = Review(codebook, "ana", "confirmed", (Report(values),), article_id=article_id)
        decide(dataset, "ana", Decision(f"month {number}", article_id, (review,)))
    for event in chance.sample(events, CORRECTIONS):
        edit_event(dataset, "ana", event, "size", Size(chance.randrange(1000)))
    merged: set[int] = set()
    for pair in duplicate_events(dataset, "ana"):
        if len(merged) < 2 * MERGES and merged.isdisjoint((pair.older, pair.newer)):
            merge_events(dataset, "ana", pair.newer, pair.older)
            merged |= {pair.older, pair.newer}
    tag = list(term_counts(dataset.store, "tags"))[10]
    rename_tag(dataset, "ana", tag, f"{tag} again")


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def main(original: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        database = Path(shutil.copy(original, folder / "data.db"))
        table = str(folder / "protests.csv")
        timed(
            database, "baseline: export protests-csv", "export", "--format", "protests-csv", table
        )
        timed(database, "the check alone", "release", "--check")
        timed(database, "check, fix and write a first release", "release", "one")
        with Dataset.open(database) as dataset:
            work_for_a_month(dataset)
        timed(
            database, "write it again, a month later", "release", "one", "--out", f"{folder}/again"
        )
        timed(database, "check, fix and write a second", "release", "two")
        first = contents(folder / "exports/one")
        print(f"size as written: {sum(map(len, first.values())) / 1e6:.1f} MB")
        print("the same bytes a month later:", first == contents(folder / "again"))
        for name in ("one", "two"):
            print(f"{name} is valid:", validate(folder / f"exports/{name}/datapackage.json").valid)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
