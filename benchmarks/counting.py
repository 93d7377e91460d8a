"""Checks counts against pandas on the exported table, and times both.

python -m benchmarks.counting DATA             on Count Love's 38,097 events
python -m benchmarks.counting --db ANY.db      on a copy of them that is already imported

Each count starts afresh, with no names or places remembered. pandas starts from the table in
memory, and applies each query by itself. It exits with 1 if any count differs.
"""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from nightdesk.core.dataset import Dataset
from nightdesk.core.pipeline.counting import count
from nightdesk.core.pipeline.intake import import_file
from tests.counted_by_pandas import by_pandas, counted, exported, having, km_from

GUN_CONTROL = ("For greater gun control", "Against greater gun control")
QUERIES = {
    "is:protest": lambda t: t,
    "is:protest 2020": lambda t: t[t.year == 2020],
    "size>1000": lambda t: t[t.attendees > 1000],
    "is:protest -has:size": lambda t: t[t.attendees.isna()],
    "is:protest -tag:civil rights -in:california": lambda t: t[
        ~having(t.tags, "Civil Rights") & (t.region != "CA")
    ],
    "tag:greater gun control in:ohio 2018": lambda t: t[
        (having(t.tags, GUN_CONTROL[0]) | having(t.tags, GUN_CONTROL[1]))
        & (t.region == "OH")
        & (t.year == 2018)
    ],
    "is:protest near:chicago il within:300km": lambda t: t[km_from(t, 41.85003, -87.65005) <= 300],
    "2020 size>=15000 top:100": lambda t: t[(t.year == 2020) & (t.attendees >= 15000)],
}
GROUPS = (
    *("day", "week", "month", "year", "region", "city", "town", "venue", "tag", "size"),
    *("size_text", "status", "articles", "region,year", "tag,year", "tag,region", "month,region"),
    *("day,city", "tag,day"),
)
SHOWN = 8


def timed(call):
    wall, cpu = time.perf_counter(), time.process_time()
    result = call()
    return result, 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def measure(dataset):
    table, export_ms, _ = timed(partial(exported, dataset, "protests"))
    print(f"{len(table):,} events. Exporting and reading the table takes {export_ms:,.0f} ms.")
    rows, wrong = [], 0
    for query, narrow in QUERIES.items():
        for by in GROUPS:
            runs = [timed(partial(count, dataset, query, by)) for _ in range(3)]
            expected, pandas_ms, _ = timed(lambda: by_pandas(narrow(table), by.split(",")))  # noqa: B023
            results, walls, cpus = zip(*runs, strict=True)
            if counted(results[0]) != expected:
                wrong += 1
                print(f"DIFFERS: {query} by {by}")
            rows.append((median(walls), median(cpus), pandas_ms, len(expected), query, by))
    print(f"{len(rows) - wrong} of {len(rows)} counts agree with pandas.")
    for name, times in zip(
        ("count", "count, CPU", "pandas"), zip(*rows, strict=True), strict=False
    ):
        over = sum(each > 100 for each in times)
        print(f"{name}: median {median(times):.0f} ms, worst {max(times):.0f}, {over} over 100")
    print("The slowest:   ms   CPU  pandas    rows")
    for wall, cpu, pandas_ms, size, query, by in sorted(rows, key=lambda row: -row[1])[:SHOWN]:
        print(f"{wall:17.0f}{cpu:6.0f}{pandas_ms:8.0f}{size:8,}  {query} by {by}")
    return wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--db", type=Path)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Dataset.open(arguments.db or Path(folder, "data.db"), create=not arguments.db) as opened,
    ):
        if not arguments.db:
            import_file(opened, arguments.data / "countlove-events.csv.gz", "countlove")
        sys.exit(bool(measure(opened)))
