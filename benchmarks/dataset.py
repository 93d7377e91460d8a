"""Times search, the matcher and the statistics in the library, beside reading every row.

python -m benchmarks.dataset DATA           on Count Love's events
python -m benchmarks.dataset --db ANY.db    on any database, such as one of benchmarks.years
python -m benchmarks.dataset --db ANY.db --desk     the same screens, in a real terminal
"""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from benchmarks.keys import Stopwatch
from benchmarks.scale import time_finding
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.loose_ends import duplicate_events
from nightdesk.core.dataset.matching import find_matches
from nightdesk.core.dataset.search import Search
from nightdesk.core.dataset.statistics import PAGES, statistics_page
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.store.events import all_events
from tests.terminal import desk

DESK_RUNS = 3
SEARCHES = (
    *("", "police", "the", "teachers strike", '"school board"', "protest june 2018"),
    *("columbus oh", "state capitol since 2020", "in:new york tag:civil rights 2020"),
    *("protest tag:civil rights", "by:ana", "victim:mohammed", "violation:killing", "zebra", "881"),
)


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


def measure_desk(database):
    """Each run starts a desk, so a screen is always opened for the first time, imports and all."""
    costs = defaultdict(list)
    for _ in range(DESK_RUNS):
        with desk(database) as terminal:
            terminal.wait_for("keys", patience=60)
            time.sleep(1)
            time_finding(watch := Stopwatch(terminal))
        for what, own in watch.costs.items():
            costs[what] += own
    print(f"{'ms':36}  median  its CPU   worst")
    for what, own in costs.items():
        wall, cpu = ([1000 * getattr(c, name) for c in own] for name in ("seconds", "cpu_seconds"))
        print(f"{what:36}{median(wall):8.0f}{median(cpu):9.0f}{max(wall):8.0f}")


def main(data):
    with (
        tempfile.TemporaryDirectory() as folder,
        Dataset.open(Path(folder, "data.db"), create=True) as dataset,
    ):
        import_file(dataset, data / "countlove-events.csv.gz", "countlove")
        measure(dataset)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--db", type=Path)
    parser.add_argument("--desk", action="store_true")
    arguments = parser.parse_args()
    if arguments.desk:
        measure_desk(arguments.db)
    elif arguments.db:
        with Dataset.open(arguments.db) as given:
            measure(given)
    else:
        main(arguments.data)
