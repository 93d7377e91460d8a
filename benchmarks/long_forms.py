"""What an article with very many victims or events costs at the desk, at two sizes.

python -m benchmarks.long_forms

Each article is coded twice: as news, and then as a second report of what is now known. The figures
are the desk's CPU time on a pseudo-terminal. An article of one event is the baseline.
"""

import random
import tempfile
import time
from pathlib import Path
from string import ascii_lowercase

from msgspec.structs import replace

from benchmarks.keys import Cost, Stopwatch
from benchmarks.terminal import desk
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import Article, PartialDate, Person, Size, SuggestedReport, Suggestion
from nightdesk.core.store.suggestions import save_suggestion
from nightdesk.tui.guard import AFTER_DECISION_SECONDS, BURST_SECONDS

DAY = PartialDate(2026, 3, 13)
RALLY = {
    "date": DAY,
    "status": "held",
    "tags": ("Education", "For greater funding"),
    "size": Size(100),
}


def victims(count):
    chance = random.Random(count)

    def word():
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3))

    given = [word() for _ in range(20)]
    rows = tuple(
        Person({"name": f"{chance.choice(given)} {word()}".title(), "types": ("journalist",)})
        for _ in range(count)
    )
    place = gazetteer().lookup("Tehran")[0].place
    return "attacks", [{"violations": ("killing",), "date": DAY, "place": place, "victims": rows}]


def towns(count):
    starts = (first + second for first in ascii_lowercase for second in "aeiou")
    found = (each.place for start in starts for each in gazetteer().starting(start))
    places = list(dict.fromkeys(town for town in found if town.city))[:count]
    return "protests", [RALLY | {"place": town} for town in places]


def venues(count):
    """All in one town on one day, so that each is a candidate for every other."""
    town = gazetteer().lookup("Chicago")[0].place
    places = (replace(town, venue=f"School {number}") for number in range(count))
    return "protests", [RALLY | {"place": place} for place in places]


def make_queue(database, codebook, reports):
    """The long article twice, each time between two short ones."""
    suggestion = Suggestion(codebook, "made up", 1, tuple(map(SuggestedReport, reports)))
    with Dataset.open(database, create=True) as dataset, dataset.store.write():
        for number in range(5):
            added = add_article(dataset, Article("A story", f"This is fiction, part {number}."))
            if number % 2:
                save_suggestion(dataset.store, added.article_id, suggestion)


def press_enter(watch):
    watch.terminal.send("k")  # or this Enter would count as the last one, held down
    time.sleep(AFTER_DECISION_SECONDS if "Enter confirm" in watch.footer() else 2 * BURST_SECONDS)
    return watch.cost_of("\r")


def milliseconds(make, count):
    """For each article: opening it, its slowest Enter at a stop, and the Enter that confirms."""
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        make_queue(database := Path(folder, "data.db"), *make(count))
        with desk(database) as terminal:
            terminal.wait_for("nothing here")
            watch = Stopwatch(terminal)
            for _ in range(2):
                opening, stops = watch.cost_of("]"), [Cost(0, 0)]
                while "Enter confirm" not in watch.footer():
                    stops.append(press_enter(watch))
                costs += [opening, max(stops, key=lambda c: c.cpu_seconds), press_enter(watch)]
    return [cost.cpu_seconds * 1000 for cost in costs]


if __name__ == "__main__":
    print(f"{'CPU ms':14}{'as news':>24}{'known already':>24}")
    print(" " * 14 + "".join(f"{each:>8}" for each in ("open", "stop", "confirm") * 2))
    for make, counts in ((towns, (1, 20, 200)), (venues, (20, 200)), (victims, (50, 500))):
        for count in counts:
            figures = "".join(f"{each:8.0f}" for each in milliseconds(make, count))
            print(f"{count:5} {make.__name__:8}{figures}")
