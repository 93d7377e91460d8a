"""What an article with very many victims or events costs at the desk, at two sizes.

python -m benchmarks.long_forms

Each article is coded twice: as news, and then as a second report of what is now known. The figures
are the desk's CPU time on a pseudo-terminal. An article of one event is the baseline.
"""

import tempfile
import time
from pathlib import Path

from benchmarks.keys import Cost, at_the_desk
from nightdesk.tui.guard import AFTER_DECISION_SECONDS, BURST_SECONDS
from tests.long_forms import make_queue, towns, venues, victims


def press_enter(watch):
    watch.terminal.send("k")  # or this Enter would count as the last one, held down
    time.sleep(AFTER_DECISION_SECONDS if "Enter confirm" in watch.footer() else 2 * BURST_SECONDS)
    return watch.cost_of("\r")


def milliseconds(make, count):
    """For each article: opening it, its slowest Enter at a stop, and the Enter that confirms."""
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        make_queue(database := Path(folder, "data.db"), *make(count))
        with at_the_desk(database) as watch:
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
