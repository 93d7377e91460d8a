"""Import and export, each as a whole process: python -m benchmarks.exchange DATA [FOLDER]

FOLDER keeps the database of four years' work between runs. It needs 3 GB.
"""

import csv
import gzip
import json
import random
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from uuid import UUID

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.dataset import Dataset
from nightdesk.core.formats.countlove_csv import protest_values
from nightdesk.core.formats.date_column import DateColumn
from nightdesk.core.pipeline.export import FORMATS, ExportFilter, count_rows

ARTICLES, EVENTS = 139_000, 42_000
NIGHTDESK = Path(sys.executable).with_name("nightdesk")
# A child's peak counts its parent's size at the fork, so a small process starts each command.
MEASURE = """import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"""
BARE_IMPORT = """import gzip, json, sqlite3, sys
with sqlite3.connect(sys.argv[2]) as db:
    db.execute("CREATE VIRTUAL TABLE articles USING fts5 (url, title, text, tokenize = porter)")
    db.executemany("INSERT INTO articles VALUES (:url, :title, :text)",
                   map(json.loads, gzip.open(sys.argv[1])))"""
BARE_EXPORT = """import json, sqlite3, sys
with open(sys.argv[2], "w") as out:
    for row in sqlite3.connect(sys.argv[1]).execute("SELECT url, title, text FROM articles"):
        print(json.dumps(row), file=out)"""


def timed(label, *command):
    printed = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, command)])
    wall, cpu, megabytes = map(float, printed.split())
    print(f"{label:<52}{wall:>8.1f} s{cpu:>8.1f} s CPU{megabytes:>7.0f} MB", flush=True)


def nightdesk(label, database, *arguments):
    timed(label, NIGHTDESK, "--db", database, *arguments)


def opened(path):
    return (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="")


def records(path):
    with opened(path) as lines:
        return [json.loads(line) for line in lines]


def rows(path):
    with opened(path) as lines:
        return list(csv.reader(lines))


def count_love(data, scratch):
    source, database, out = data / "countlove-events.csv.gz", scratch / "love.db", scratch / "a.csv"
    nightdesk("import Count Love's CSV (target 15 s)", database, "import", source)
    nightdesk("  again", database, "import", source)
    nightdesk("export it (target 2 s)", database, "export", "--format", "countlove-csv", out)
    given, back = rows(source)[1:], rows(out)[1:]
    same = sum(a == b for a, b in zip(given, back, strict=False))
    print(f"  {len(back):,} rows out; {same:,} of {len(given):,} the same, in the same order")


def hrdsattack(data, scratch):
    source, database, out = data / "formats/hrdsattack.json", scratch / "hrd.db", scratch / "a.json"
    nightdesk("import HRDsAttack's JSON", database, "import", source)
    nightdesk("export it", database, "export", "--format", "hrdsattack", out)
    pairs = list(zip(*(json.loads(path.read_bytes()) for path in (source, out)), strict=True))
    same = sum(all(a[key] == b[key] for key in ("merged_sample", "annotations")) for a, b in pairs)
    print(f"  {same} of {len(pairs)} records keep every label")


def wire(data, scratch):
    source, tenfold = data / "wire-1987.jsonl.gz", scratch / "tenfold.jsonl"
    stories = records(source)
    label = f"import {len(stories):,} wire stories (target 10 s)"
    nightdesk(label, scratch / "wire.db", "import", source)
    bare = (sys.executable, "-c", BARE_IMPORT, source, scratch / "bare.db")
    timed("  baseline: unchecked, into one full-text table", *bare)
    with tenfold.open("w") as file:
        for copy in range(10):
            file.writelines(json.dumps(s | {"url": f"{s['url']}/{copy}"}) + "\n" for s in stories)
    nightdesk("  ten times as many (target: flat memory)", scratch / "ten.db", "import", tenfold)


def four_years_of_records(data, share):
    """Real texts under new URLs; Count Love's protests, and HRDsAttack's attacks for the rest."""
    codebook, dates, chance = load_codebooks()["protests"], DateColumn(list), random.Random(1)
    events = [
        ("protests", codebook.to_record(protest_values(codebook, dates, *row[:3], row[4])), row[6])
        for row in rows(data / "countlove-events.csv.gz")[1:]
    ]
    attacks = [
        ("attacks", r["attacks"][0], r["url"]) for r in records(data / "attacks-train.jsonl")
    ]
    events += islice(cycle(attacks), EVENTS - len(events))
    events = chance.sample(events, round(EVENTS * share))
    for number, story in enumerate(
        islice(cycle(records(data / "news-2020.jsonl.gz")), round(ARTICLES * share))
    ):
        record = story | {"id": str(number), "protests": [], "attacks": []}
        if number < 2 * len(events):  # Each event is reported twice.
            name, report, record["url"] = events[number // 2]
            record[name] = [report | {"event_id": str(UUID(int=number // 2))}]
        page = record["url"].partition("#")[0].partition("?")[0]
        yield record | {"url": f"{page}?copy={number}", "review": {"how": "confirmed"}}


def four_years(data, scratch, kept, share):
    database, out = kept / f"years-{share}.db", scratch / "out"
    print(f"{round(ARTICLES * share):,} articles and {round(EVENTS * share):,} events")
    if not database.exists():
        with out.open("w") as file:
            file.writelines(json.dumps(each) + "\n" for each in four_years_of_records(data, share))
        nightdesk("  import", database, "import", out)
    for name in FORMATS:
        nightdesk(f"  export {name} (target 10 s)", database, "export", "--format", name, out)
    timed("  baseline: the texts alone as JSON", sys.executable, "-c", BARE_EXPORT, database, out)
    with Dataset.open(database) as dataset:
        for label, wanted in (
            ("all", ExportFilter()),
            ("Ohio", ExportFilter("2020", place="Ohio")),
        ):
            seconds = {}
            for name in FORMATS:
                started = time.process_time()
                count_rows(dataset, name, wanted)
                seconds[name] = time.process_time() - started
            print(
                f"  row counts ({label}), ms:", *(f"{n} {s * 1000:.0f}" for n, s in seconds.items())
            )


def main(data, kept=None):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for part in (count_love, hrdsattack, wire):
            part(data, scratch)
        for share in (0.1, 1):
            four_years(data, scratch, kept or scratch, share)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
