"""Times `nightdesk crawl` on Count Love's worst night, beside fetching one page at a time.

python -m benchmarks.crawl DATA [--share 0.1]
"""

import argparse
import http.client
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from multiprocessing import Pipe, Process
from pathlib import Path

from benchmarks.outlets import Outlet, plan, serve
from nightdesk.core.crawl.fetching import Limits
from nightdesk.core.dataset import Dataset
from nightdesk.core.store.articles import get_articles
from nightdesk.core.store.queue import waiting_ids

OUTLETS, STORIES = 3410, 1296
SAMPLE = 100
"""The first hundred outlets have one of each fault, as every hundred does."""


def run(database: Path, *arguments: str) -> float:
    """Run a command with cron's limit on open files, and print what it said and what it cost."""
    began = time.monotonic()
    process = subprocess.Popen(
        [Path(sys.executable).with_name("nightdesk"), "--db", database, *arguments],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024)),
    )
    said = process.stdout.read().strip()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - began
    if status:
        raise SystemExit(f"{arguments[0]} failed: {said}")
    cpu, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{arguments[0]}: {seconds:.1f} s, {cpu:.1f} s of CPU, {megabytes:.0f} MB. {said}")
    return seconds


def check(database: Path, outlets: list[Outlet], port: int) -> None:
    with Dataset.open(database) as dataset:
        articles = get_articles(dataset.store, waiting_ids(dataset.store))
    planted = {f"http://{o.address}:{port}/story/{n}" for o in outlets for n in o.stories}
    stored = {article.url for article in articles}
    with_text = sum(article.text is not None for article in articles)
    print(
        f"stored {len(stored & planted):,} of {len(planted):,} stories, {with_text:,} with text; "
        f"{len(articles) - len(stored & planted)} others or repeats"
    )
    if stored != planted or len(articles) != len(planted):
        raise SystemExit("The crawl did not store each story once.")


def fetch_alone(outlet: Outlet, port: int, path: str) -> float:
    """The baseline only downloads: no robots.txt, pause, redirect, parsing or storing."""
    began = time.monotonic()
    connection = http.client.HTTPConnection(outlet.address, port, Limits().request_seconds)
    with closing(connection), suppress(OSError, http.client.HTTPException):
        connection.request("GET", path)
        connection.getresponse().read()
    return time.monotonic() - began


def one_at_a_time(outlets: list[Outlet], port: int) -> tuple[float, float]:
    """Seconds for all outlets, scaled from a sample; and the same if none were faulty."""
    sample = outlets[:SAMPLE]
    fronts = [fetch_alone(outlet, port, "/") for outlet in sample]
    sound = [seconds for outlet, seconds in zip(sample, fronts, strict=True) if not outlet.fault]
    stories = [
        fetch_alone(o, port, f"/story/{n}") for o in sample if not o.fault for n in o.stories
    ]
    for_stories = sum(stories) / len(stories) * sum(len(outlet.stories) for outlet in outlets)
    print(f"one at a time: sampled {len(fronts)} outlets and {len(stories)} stories")
    return tuple(sum(each) / len(each) * len(outlets) + for_stories for each in (fronts, sound))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--share", type=float, default=1, help="of the outlets and stories")
    options = parser.parse_args()
    outlets = plan(round(OUTLETS * options.share), round(STORIES * options.share))
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # a socket an outlet
    listening, ready = Pipe(duplex=False)
    server = Process(target=serve, args=(options.data, outlets, ready), daemon=True)
    server.start()
    ready.close()
    port = listening.recv()
    with tempfile.TemporaryDirectory() as folder:
        database, table = Path(folder, "data.db"), Path(folder, "outlets.csv")
        table.write_text("url\n" + "".join(f"http://{o.address}:{port}/\n" for o in outlets))
        run(database, "sources", "import", str(table))
        seconds = run(database, "crawl")
        check(database, outlets, port)
        print("again, with nothing changed:")
        run(database, "crawl")
    whole, sound = one_at_a_time(outlets, port)
    print(f"one at a time: {whole:,.0f} s, so the crawl is {whole / seconds:.1f} times as fast")
    print(f"and if no outlet were faulty: {sound:,.0f} s, {sound / seconds:.1f} times")
    server.terminate()


if __name__ == "__main__":
    main()
