"""Import and export, each as a whole process: python -m benchmarks.exchange DATA"""

import csv
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import fill

from benchmarks.keys import Cost
from tests.terminal import NIGHTDESK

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


def cost_of_process(*command):
    printed = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, command)])
    return Cost(*map(float, printed.split()))


def timed(label, *command):
    cost = cost_of_process(*command)
    figures = f"{cost.seconds:>8.1f} s{cost.cpu_seconds:>8.1f} s CPU{cost.megabytes:>7.0f} MB"
    print(f"{label:<52}{figures}", flush=True)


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
    nightdesk("import Count Love's CSV", database, "import", source)
    nightdesk("  again", database, "import", source)
    nightdesk("export it", database, "export", "--format", "countlove-csv", out)
    (header, *given), back = rows(source), rows(out)[1:]
    same = sum(a == b for a, b in zip(given, back, strict=False))
    print(f"  {len(back):,} rows out; {same:,} of {len(given):,} the same, in the same order")
    for year in {row[0][:4] for row in given}:
        with (scratch / f"{year}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *(row for row in given if row[0][:4] == year)])
    years = sorted(scratch.glob("2*.csv"), reverse=True)
    nightdesk("import it as a file a year, latest first", scratch / "years.db", "import", *years)
    nightdesk("export it", scratch / "years.db", "export", "--format", "countlove-csv", out)
    print(f"  {len(rows(out)) - 1:,} rows out; the same as before: {rows(out)[1:] == back}")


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
    label = f"import {len(stories):,} wire stories"
    nightdesk(label, scratch / "wire.db", "import", source)
    bare = (sys.executable, "-c", BARE_IMPORT, source, scratch / "bare.db")
    timed("  baseline: unchecked, into one full-text table", *bare)
    with tenfold.open("w") as file:
        for copy in range(10):
            file.writelines(json.dumps(s | {"url": f"{s['url']}/{copy}"}) + "\n" for s in stories)
    nightdesk("  ten times as many", scratch / "ten.db", "import", tenfold)


def nexis(data, scratch):
    """The wire stories in the layout of a Nexis download, of which `wire` is the baseline."""
    stories, download = records(data / "wire-1987.jsonl.gz"), scratch / "nexis.txt"
    with download.open("w", encoding="utf-8") as file:
        for number, story in enumerate(stories, 1):
            masthead = (
                f"{number} of {len(stories)} DOCUMENTS",
                "A wire",
                "March 12, 1987 Thursday",
            )
            paragraphs = (story["title"], "LENGTH: 100 words", *story["text"].split("\n\n"))
            blocks = [*(line.center(80) for line in masthead), *(fill(p, 80) for p in paragraphs)]
            file.write("\n\n".join([*blocks, "LOAD-DATE: March 13, 1987", ""]))
    label = f"import the wire stories as a Nexis file, {download.stat().st_size / 1e6:.0f} MB"
    nightdesk(label, scratch / "nexis.db", "import", download)


def one_attack(data, scratch):
    victims = [{"name": "Ada Marsh", "types": ["journalist"]}, {"size": 12}]
    for count, is_one in ((200, True), (2_000, True), (20_000, True), (20_000, False)):
        source = scratch / f"attack-{count}-{is_one}.jsonl"
        with source.open("w") as file:
            for n in range(count):
                event_id = "raid" if is_one else f"raid-{n}"
                attack = {"event_id": event_id, "violations": ["killing"], "victims": victims}
                print(json.dumps({"text": f"Fiction {n}.", "attacks": [attack]}), file=file)
        label = f"import {count:,} reports of one attack" if is_one else "  baseline: of one each"
        nightdesk(label, source.with_suffix(".db"), "import", "--reviewed", source)


def main(data):
    with tempfile.TemporaryDirectory() as folder:
        for part in (count_love, hrdsattack, one_attack, wire, nexis):
            part(data, Path(folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
