"""How long erasing a person takes, and whether it survives being killed.

    python -m benchmarks.erasing DATABASE NAME [--kills N]

It works on copies of the database's folder. Without --kills, each step is timed beside a backup of
the same database, which is the least that rewriting the file could cost.
"""

import argparse
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nightdesk.core.dataset import Dataset, sdg
from nightdesk.core.pipeline import erasing
from nightdesk.core.pipeline.checking import check
from nightdesk.core.store.backups import back_up
from nightdesk.core.store.events import all_events

NIGHTDESK = Path(sys.executable).with_name("nightdesk")


@contextmanager
def copy_of(database: Path) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        yield shutil.copytree(database.parent, Path(scratch) / "team") / database.name


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, cpu = time.monotonic(), time.process_time()
    yield
    print(f"{what:<22}{time.monotonic() - wall:7.1f} s  ({time.process_time() - cpu:.1f} s of CPU)")


def time_steps(database: Path, name: str) -> None:
    with copy_of(database) as copy, Dataset.open(copy) as dataset:
        with timed("a backup"):
            back_up(dataset.store, 1).unlink()
        with timed("the preview"):
            plan = erasing.plan_erasure(dataset, "ana", name)
        with timed("erasing"):
            erasing.carry_out(dataset, plan)
        print(f"{len(plan.articles):,} articles changed, in {copy.stat().st_size / 1e6:,.0f} MB")


def outcome(database: Path, name: str) -> tuple[object, ...]:
    """All that must be the same, however often the erasure was killed."""
    faults = check(database)
    with Dataset.open(database) as dataset:
        counts = sdg.sdg_table(dataset.codebook("attacks"), all_events(dataset.store, "attacks"))
        texts = dataset.store.column("SELECT title || text FROM articles ORDER BY id")
    files = sorted(each for each in database.parent.rglob("*") if each.is_file())
    word = name.split()[-1].lower().encode()
    traces = [each.name for each in files if word in each.read_bytes().lower()]
    kept = [each.relative_to(database.parent) for each in files if each.suffix != ".lock"]
    return faults, traces, counts, texts, kept


def kill_trials(database: Path, name: str, kills: int) -> None:
    def command(copy: Path) -> list[str | Path]:
        return [NIGHTDESK, "--db", copy, "erase", name, "--yes"]

    def started(copy: Path) -> "subprocess.Popen[bytes]":
        """Once it has written the erasure down."""
        process = subprocess.Popen(command(copy), stdout=subprocess.DEVNULL)
        while process.poll() is None and not Path(f"{copy}-erased.json").exists():
            time.sleep(0.001)
        return process

    with copy_of(database) as copy:
        process, began = started(copy), time.monotonic()
        process.wait()
        takes, expected = time.monotonic() - began, outcome(copy, name)
    same, cut_short, delays = 0, 0, random.Random(0)
    for trial in range(kills):
        with copy_of(database) as copy:
            process = started(copy)
            time.sleep(delays.uniform(0, takes))
            process.kill()
            cut_short += process.wait() != 0
            if trial % 2:  # otherwise `check`, as the next start, finishes it
                subprocess.run(command(copy), capture_output=True, check=True)
            same += outcome(copy, name) == expected
    print(f"{kills} kills, {cut_short} before the end: {same} came out as without one.")
    print(f"Faults, and files with a trace: {expected[:2]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("name")
    parser.add_argument("--kills", type=int, default=0)
    given = parser.parse_args()
    if given.kills:
        kill_trials(given.database, given.name, given.kills)
    else:
        time_steps(given.database, given.name)


if __name__ == "__main__":
    main()
