"""One night, on an empty database and after years of work: every key, screen, command and export.

python -m benchmarks.scale DATA FOLDER [--shares 0 0.1 1] [--only keys queue commands …]

FOLDER keeps the databases (see benchmarks.years), and needs 6 GB. Each run works on copies. The
part `load` times the keys again while another process commits without rest, and with a backlog
waiting. `--only queue --shares` times just the queue, with a peak night and with a backlog waiting.
"""

import argparse
import random
import shutil
import sys
import time
from contextlib import contextmanager
from itertools import repeat
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.exchange import cost_of_process, records
from benchmarks.keys import (
    ESCAPE,
    Cost,
    at_the_desk,
    cpu_seconds,
    time_coding,
    time_opening,
)
from benchmarks.ordering import BACKLOG, add_all, read_articles, recombined
from benchmarks.years import UNSEEN, built, years
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.decisions import Decision, decide
from nightdesk.core.dataset.statistics import PAGES
from nightdesk.core.formats.jsonl import read_records
from nightdesk.core.pipeline.export import FORMATS
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import (
    Article,
    Guess,
    PartialDate,
    Person,
    Report,
    Review,
    Span,
    SuggestedReport,
    Suggestion,
)
from nightdesk.core.store.articles import find_article
from nightdesk.core.store.connection import to_json
from nightdesk.core.store.copies import reviewed_neighbour
from nightdesk.core.store.queue import waiting_ids
from nightdesk.core.store.suggestions import save_suggestion, set_models_problem
from nightdesk.tui.guard import AFTER_DECISION_SECONDS
from tests.terminal import NIGHTDESK, desk, percentile

PEAK_NIGHT = 1_300
PARTS = ("keys", "queue", "commands", "exports", "releases", "erasing", "upkeep", "load")
LABELLED = {"protests-dev.jsonl": 55, "attacks-dev.jsonl": 15}
UNLIKELY, OLD_COPIES = 20, 10
ARTICLES_CODED = 20
SEARCHES = ("police", "teachers 2017", "in:ohio", "by:ana")
QUEUE_FILTERS = ("police", "outlet:fox", "suggested:attacks")
TOOLS = {
    "duplicate events": ("2", "Likely duplicate events"),
    "duplicate people": ("3", "Likely duplicate people"),
    "follow-ups": ("4", "Planned, and not yet reported"),
    "tags": ("5", "Tags"),
    "sources": ("6", "Sources"),
    "codebooks": ("7", "Codebooks"),
}
VICTIM = "Ottoline Vasquerra"
COMMANDS = (
    *("queue", "search police", "search teachers in:ohio", "stats", "stats --all"),
    *("count", "count --by tag", "count --by region,year", "exports"),
)
ERASE_ALL, COUNT = "\x15", "\x07"
BARE_EXPORT = """import json, sqlite3, sys
with open(sys.argv[2], "w") as out:
    for row in sqlite3.connect(sys.argv[1]).execute("SELECT url, title, text FROM articles"):
        print(json.dumps(row), file=out)"""


def labelled_file(data, folder):
    rows = [row for name, count in LABELLED.items() for row in records(data / name)[:count]]
    path = folder / "night.jsonl"
    path.write_text("".join(f"{to_json(row)}\n" for row in rows), encoding="utf-8")
    return path


def add_unlabelled(dataset, news):
    """Articles for title triage, and edited copies of the oldest. Gives the copies' ids."""
    with dataset.store.write():
        for article_id in add_all(dataset, news[-UNLIKELY:]):
            for name in dataset.codebooks:
                unlikely = Suggestion(name, "default", 0, skippable=True)
                save_suggestion(dataset.store, article_id, unlikely)
    oldest = [find_article(dataset.store, number + 1) for number in range(OLD_COPIES)]
    edited = [
        replace(old, url=f"{old.url}/again", text=f"{old.text}\n\nAn update follows.")
        for old in oldest
    ]
    return add_all(dataset, edited)


def add_victim(dataset):
    """Somebody who has a page in every database, to update and to erase."""
    story = Article("Fiction", f"Fiction: {VICTIM} was held.", "https://gazette.example/held")
    article_id = add_article(dataset, story).article_id
    values = {"date": PartialDate(2020, 3, 13), "victims": (Person({"name": VICTIM}),)}
    reviews = tuple(
        Review(name, "ben", "confirmed", reports, article_id=article_id)
        for name, reports in (("protests", ()), ("attacks", (Report(values),)))
    )
    decide(dataset, "ben", Decision("fiction", article_id, reviews))


def command(database, *arguments):
    return cost_of_process(NIGHTDESK, "--db", database, *arguments)


def time_new_night(database, data, news):
    costs = {"import a night": command(database, "import", labelled_file(data, database.parent))}
    with Dataset.open(database) as dataset:
        copies = add_unlabelled(dataset, news)
        add_victim(dataset)
    costs["prepare --no-models"] = command(database, "prepare", "--no-models")
    with Dataset.open(database) as dataset:
        found = sum(reviewed_neighbour(dataset.store, each) is not None for each in copies)
    return costs | {f"reviewed originals found, of {OLD_COPIES}": found}


def time_commands(database):
    return {each: command(database, *each.split()) for each in COMMANDS}


def time_exports(database):
    out = database.with_name("out")
    costs = {
        f"export {name}": command(database, "export", "--format", name, out) for name in FORMATS
    }
    bare = cost_of_process(sys.executable, "-c", BARE_EXPORT, database, out)
    out.unlink()  # or an erasure would look through it
    return costs | {"baseline: the texts alone as JSON": bare}


def time_releases(database):
    costs = {"release": command(database, "release", "one", "--yes")}
    with at_the_desk(database) as watch:
        watch.show("export screen, to its last count", "E", "all that is reviewed")
        watch.show("releases: open", "P", "Releases")
        watch.press("releases: typing a name", "ntwo")
        watch.show("releases: the check", "\r", "release it")
    return costs | slowest(watch)


def time_erasing(database):
    """Only as far as the preview. `benchmarks.erasing` goes on to erase."""
    with at_the_desk(database) as watch:
        open_victim(watch)
        watch.show("erase: the preview", "X", "Blacked out")
    return slowest(watch)


def time_upkeep(database):
    return {each: command(database, each) for each in ("check", "backup")}


def time_finding(watch):
    """Search, a count and the statistics."""
    press, show = watch.press, watch.show
    show("search: open", "/", "Search")
    for typed in SEARCHES:
        press("search: a letter, to its results", typed + ERASE_ALL)
    press("search: next result", "\t\t")
    show("an event", "\r", " article")
    show("an event's history", "H", "History of event")
    press("close a screen", ESCAPE)
    press("back to search", ESCAPE)
    show("count: open, on every event", COUNT, "by month")
    press("count: another figure", "\t")
    for group in ("tag", "region"):
        press("count: typing a group", f"g{group}")
        show(f"count: by {group}", "\r", f"by {group}")
    press("close a screen", ESCAPE * 2)
    show(f"statistics: {PAGES[0]}", "S", "Statistics")
    for number, page in enumerate(PAGES[1:], 2):
        press(f"statistics: {page}", str(number))
    press("close a screen", ESCAPE)


def open_victim(watch):
    watch.press("person: typing a name", f"@{VICTIM[:6]}")
    watch.show("person: their page", "\r", "add an update")


def time_rulings(watch):
    """A person's page, and a verdict on their event."""
    press, show = watch.press, watch.show
    open_victim(watch)
    press("close a screen", ESCAPE)
    press("person: typing an update", f"+{VICTIM[:6]}\rreleased\r2020-04-01\r")
    watch.decide("person: saving an update", "\r", "released")
    press("search: a letter, to its results", f"/victim:{VICTIM.split()[1]}")
    show("an event", "\r", "verify or retract")
    press("verdict: typing", "rver\rseen")
    watch.decide("verdict: saving", "\r", "is verified")
    press("close a screen", ESCAPE * 2)


def time_reading(watch):
    """The digest, pointing and the palette."""
    press = watch.press
    for _ in range(3):
        press("digest: unfold a gap", "o")
        press("pointing: start", "g")
        press("pointing: a sentence", "jjk")
        press("pointing: a phrase", "llh")
        press("pointing: a word more", "L")
        press("pointing: leave", "g")
        press("next article", "]")
    press("palette: typing", [":", *"stat", ESCAPE])


def time_screens(watch):
    press, show, decide = watch.press, watch.show, watch.decide

    def close():
        press("close a screen", ESCAPE)

    decide("undo a decision", "u", "Undid")
    show("history", "H", "History of article")
    close()
    decide("redo a decision", "U", "Redid")
    press("new event", "N")
    press("victim grid", "an")
    press("typing a victim's name", "maria")
    press("taking a name, and leaving the grid", "\r\r")
    press("match to a known event", "m")
    if "Enter take" in watch.footer():
        close()
    press("find in the article", "\x06the")
    close()
    press("ask the partner", "fok")
    decide("ask the partner", "\r", "Sent to the list")

    time_finding(watch)
    time_rulings(watch)
    show("export screen, to its last count", "E", "all that is reviewed")
    press("export screen: typing a filter", "/2017")
    show("export screen: filtered counts", "\r", "dated 2017")
    show("export log", "H", "Export log")
    close()
    close()
    for what, key, words in (
        ("questions", "Q", "Questions and disagreements"),
        ("carried copies", "C", "Carried over"),
    ):
        show(what, key, words)
        press("down a list", "j")
        close()
    show("more", "M", "Add an article")
    for what, (key, words) in TOOLS.items():
        show(what, key, words)
        press("down a list", "j")
        close()
    close()
    show("triage: open", "T", "Title triage")
    decide("triage: skip a screenful", "\r", "Skipped")


def time_queue(database):
    """The screen, and then keys on an article with the queue beside it and without."""
    with at_the_desk(database) as watch:
        press = watch.press
        watch.show("queue: open with Esc", "\x1b", "title triage")
        for _ in range(3):
            press("queue: close", ESCAPE)
            press("queue: open on title triage", "T")
        press("queue: another tab", "2341")
        press("queue: next row", "j" * 10)
        press("queue: next page", " " * 10)
        press("queue: open the filter, and read ahead", "/")
        for typed in QUEUE_FILTERS:
            press("queue: a letter of a filter", typed + ERASE_ALL)
        press("queue: keep the filter", "\r")
        press("queue: jump to a row", "\r")
    for what, width in (("without the queue", 149), ("beside the queue", 150)):
        with at_the_desk(database, size=(width, 36)) as coding:
            terminal = coding.terminal
            for _ in range(ARTICLES_CODED):
                cpu = cpu_seconds(terminal)
                seconds = terminal.press("]", quiet=0.015).seconds
                cost = Cost(seconds, cpu_seconds(terminal) - cpu)
                watch.costs[f"next article, {what}"].append(cost)
                coding.settle(AFTER_DECISION_SECONDS)
    return slowest(watch)


def time_desk_opening(database):
    return {"open the desk": time_opening(lambda: desk(database), "nothing here", times=3)}


def time_desk(database):
    opening = time_desk_opening(database)
    with at_the_desk(database) as watch:
        time_reading(watch)
        time_coding(watch, ARTICLES_CODED)
        time_screens(watch)
        peak = round(watch.terminal.peak_megabytes())
    return opening | slowest(watch) | {"the desk's peak, MB": peak}


def slowest(watch):
    return {
        what: Cost(
            percentile([cost.seconds for cost in costs], 0.95),
            percentile([cost.cpu_seconds for cost in costs], 0.95),
        )
        for what, costs in watch.costs.items()
        if costs
    }


def commit_without_rest(database):
    with Dataset.open(database) as dataset:
        store = dataset.store
        store.batches(repeat(None), lambda _: set_models_problem(store, str(time.time())))


def time_coding_alone(database):
    with at_the_desk(database, "ben") as watch:
        time_coding(watch, ARTICLES_CODED)
    return slowest(watch)


def time_beside_a_writer(database):
    writer = Process(target=commit_without_rest, args=[database])
    writer.start()
    try:
        return time_coding_alone(database)
    finally:
        writer.kill()


def prefill_all(dataset, data):
    """With labels for guesses, as long as a model's. Every third article scores low."""
    labels = [
        report.values
        for name in LABELLED
        for coded in read_records(data / name, dataset.codebooks)
        for reports in coded.reports.values()
        for report in reports
    ]
    digest = tuple(Span(start, start + 100) for start in range(0, 1000, 200))

    def prefill(article_id):
        for name, codebook in dataset.codebooks.items():
            fields = {field.name for field in codebook.fields}
            reports = tuple(
                SuggestedReport(
                    values,
                    {
                        key: Guess(0.5, True, Span(0, 9), (each,) * 4)
                        for key, each in values.items()
                    },
                )
                for values in random.Random(article_id).sample(labels, 6)
                if values.keys() <= fields
            )
            found, is_low = article_id % 3, not article_id % 3
            guess = Suggestion(name, "default", 0.5, reports[:found], True, is_low, reports, digest)
            save_suggestion(dataset.store, article_id, guess)

    dataset.store.batches(waiting_ids(dataset.store), prefill)


def backlog(data, folder, news, count=BACKLOG):
    def fall_behind(dataset):
        with TemporaryDirectory() as scratch:
            import_file(dataset, labelled_file(data, Path(scratch)), "ana")
        add_unlabelled(dataset, news)
        add_all(dataset, recombined(news[:-UNSEEN], count))
        prepare(dataset, models=False)
        prefill_all(dataset, data)

    return built(folder / f"backlog-{count}.db", fall_behind)


@contextmanager
def copy_of(database):
    with TemporaryDirectory(dir=database.parent) as scratch:
        yield Path(shutil.copy(database, Path(scratch, "data.db")))


def measure(data, folder, shares, parts):
    """Gives each column's heading, with its costs by row."""
    news = read_articles(data / "news-2020.jsonl.gz")
    timers = {
        "keys": time_desk,
        "queue": time_queue,
        "commands": time_commands,
        "exports": time_exports,
        "releases": time_releases,
        "erasing": time_erasing,
        "upkeep": time_upkeep,
    }
    for share in shares:
        with copy_of(years(data, folder, share)) as database:
            costs = time_new_night(database, data, news)
            for part in (each for each in parts if each in timers):
                started = time.perf_counter()
                costs |= timers[part](database)
                took = time.perf_counter() - started
                print(f"{share:g} of four years: {part} took {took:.0f} s", file=sys.stderr)
            yield f"{share:.0%}" if share else "empty", costs
            if share == shares[-1] and "load" in parts:
                yield "and a writer", time_beside_a_writer(database)
    for count in (PEAK_NIGHT, BACKLOG) if "queue" in parts else ():
        with copy_of(backlog(data, folder, news, count)) as database:
            yield f"{count:,} waiting", time_queue(database)
    if "load" in parts:
        with copy_of(backlog(data, folder, news)) as database:
            yield "backlog", time_desk_opening(database) | time_coding_alone(database)


def cell(cost):
    if not isinstance(cost, Cost):
        return str(cost)
    peak = f" {cost.megabytes:.0f} MB" if cost.megabytes else ""
    return f"{cost.seconds * 1000:,.0f} ({cost.cpu_seconds * 1000:,.0f}){peak}"


def print_table(columns):
    print(f"{'ms (CPU ms); p95 of a kind of key':42}", *(f"{each:>23}" for each in columns))
    for row in dict.fromkeys(row for costs in columns.values() for row in costs):
        cells = (f"{cell(costs.get(row, '')):>23}" for costs in columns.values())
        print(" ".join((f"{row:42}", *cells)).rstrip())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shares", type=float, nargs="*", default=[0, 0.1, 1])
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    measured = {}
    try:
        measured.update(measure(options.data, options.folder, options.shares, options.only))
    finally:  # minutes of figures are worth having, whatever the last column does
        print_table(measured)
