"""Made-up articles with very many victims or events, and a queue that holds one twice."""

import random
from string import ascii_lowercase

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import Article, PartialDate, Person, Size, SuggestedReport, Suggestion
from nightdesk.core.store.suggestions import save_suggestion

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
