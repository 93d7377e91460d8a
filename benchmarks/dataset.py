"""Times search, the matcher and the statistics in the library, beside reading every row.

python -m benchmarks.dataset DATA           on Count Love's events
python -m benchmarks.dataset --db ANY.db    on any database, such as one of benchmarks.years
"""

import argparse
import random
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.duplicates import duplicate_events
from nightdesk.core.dataset.matching import find_matches
from nightdesk.core.dataset.search import Search
from nightdesk.core.dataset.statistics import PAGES, statistics_page
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.store.events import all_events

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
    arguments = parser.parse_args()
    if arguments.db:
        with Dataset.open(arguments.db) as given:
            measure(given)
    else:
        main(arguments.data)
