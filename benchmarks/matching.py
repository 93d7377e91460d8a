"""How often the matcher offers the right event for a report made by disturbing a real one.

python -m benchmarks.matching DATA [--db FILE] [--sample tuning]

The points were set on events of even calendar weeks. The figures are for odd weeks.
"""

import argparse
import random
import tempfile
from datetime import timedelta
from pathlib import Path

from msgspec.structs import replace

from nightdesk.core.codebook.dates import as_date, from_date
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.matching import LIKELY, find_matches
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.records import Size
from nightdesk.core.store.events import all_events


class Disturber:
    def __init__(self, kind, events):
        self.kind, self.random, self.tags = kind, random.Random(7), {}
        for event in events:
            for tag in event.values["tags"]:
                self.tags.setdefault(kind.kind_of(tag), []).append(tag)

    def day_off(self, values):
        day = as_date(values["date"]) + timedelta(self.random.choice((-1, 1)))
        return values | {"date": from_date(day)}

    def no_venue(self, values):
        return values | {"place": replace(values["place"], venue=None, written=None)}

    def tag_changed(self, values):
        """For another of its kind, drawn as often as it is used."""
        tags = values["tags"]
        old = new = self.random.choice(tags)
        while new in tags:
            new = self.random.choice(self.tags[self.kind.kind_of(old)])
        return values | {"tags": tuple(new if tag == old else tag for tag in tags)}

    def any_one(self, values):
        return self.random.choice((self.day_off, self.no_venue, self.tag_changed))(values)

    def all_three(self, values):
        return self.day_off(self.no_venue(self.tag_changed(values)))

    def any_one_and_another_size(self, values):
        values = self.any_one(values)
        size = values.pop("size", Size(100)).number
        if self.random.random() < 0.5:
            values["size"] = Size(round(size * self.random.choice((0.5, 0.7, 1.5, 2))))
        return values


def counter_protest(kind, values):
    """All the same, even the size, but for one position."""
    for tag in values["tags"]:
        if opposite := tag in kind.known and kind.known[tag].opposite:
            return values | {"tags": tuple(opposite if t == tag else t for t in values["tags"])}
    return None


def score(dataset, sample, count):
    codebook = dataset.all_codebooks["protests"]
    kind = codebook.field("tags").kind
    events = [
        e for e in all_events(dataset.store, "protests") if {"tags", "place"} <= set(e.values)
    ]
    parity = {"tuning": 0, "report": 1}[sample]
    half = [e for e in events if as_date(e.values["date"]).isocalendar().week % 2 == parity]
    chosen, disturber = random.Random(7).sample(half, count), Disturber(kind, events)

    print(f"{count:,} events of the {sample} sample, among {len(events):,}")
    headings = ("first", "in three", "likely", "baseline first", "lost to a twin")
    print(" " * 28 + "".join(f"{each:>16}" for each in headings))
    ways = (
        "day_off",
        "no_venue",
        "tag_changed",
        "any_one",
        "all_three",
        "any_one_and_another_size",
    )
    for way in ways:
        first = in_three = likely = baseline = twins = 0
        for event in chosen:
            values = getattr(disturber, way)(event.values)
            matches = find_matches(dataset, codebook, values)
            numbers = [match.event.number for match in matches]
            first += numbers[:1] == [event.number]
            in_three += event.number in numbers[:3]
            likely += any(m.event.number == event.number and m.points >= LIKELY for m in matches)
            twins += numbers[:1] not in ([], [event.number]) and are_twins(matches[0].event, event)
            baseline += nearest_in_town(values, matches) == event.number
        figures = (first, in_three, likely, baseline, twins)
        shares = "".join(f"{each / count:>16.1%}" for each in figures)
        print(f"{way.replace('_', ' '):28}{shares}")

    def stops(values, only):
        return any(
            each.points >= LIKELY and only(each.event)
            for each in find_matches(dataset, codebook, values)
        )

    nags = [stops(e.values, lambda other, e=e: other.number != e.number) for e in chosen]
    print(f"a new event is stopped for a likely match: {sum(nags) / count:.1%}")
    counters = [
        stops(counter, lambda other, e=e: other.number == e.number)
        for e in chosen
        if (counter := counter_protest(kind, e.values))
    ]
    print(f"a counter-protest is taken for the protest: {sum(counters)} of {len(counters):,}")
    seconds = [
        each.points >= LIKELY
        for e in chosen
        for each in find_matches(dataset, codebook, e.values)
        if each.event.number != e.number
        and day_and_town(each.event.values) == day_and_town(e.values)
    ]
    print(f"another real rally that day in that town is likely: {sum(seconds)} of {len(seconds):,}")


def are_twins(one, other):
    """The same town, tags and size, so that only the day or the venue could tell them apart."""
    marks = [
        (each.values["place"].city, set(each.values.get("tags", ())), each.values.get("size"))
        for each in (one, other)
    ]
    return marks[0] == marks[1]


def day_and_town(values):
    return values["date"], values["place"].city


def nearest_in_town(values, matches):
    """The baseline: the same town, the nearest day, then the most shared tags."""

    def distance(event):
        days = abs((as_date(event.values["date"]) - as_date(values["date"])).days)
        shared = len(set(values["tags"]) & set(event.values.get("tags", ())))
        return event.values["place"].city != values["place"].city, days, -shared, event.number

    return min((match.event for match in matches), key=distance).number if matches else None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--db", type=Path, help="holds Count Love's events already")
    parser.add_argument("--sample", choices=["tuning", "report"], default="report")
    parser.add_argument("--events", type=int, default=3000)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Dataset.open(arguments.db or Path(folder, "data.db"), create=True) as opened,
    ):
        if not arguments.db:
            import_file(opened, arguments.data / "countlove-events.csv.gz", "countlove")
        score(opened, arguments.sample, arguments.events)
