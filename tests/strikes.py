"""A team's own codebook, and a run of fictional articles coded under it."""

import random
from datetime import date

from nightdesk.core.records import Article, CodedArticle, PartialDate, Person, Place, Report

CODEBOOK = """
noun = "strike"
definition = "Workers stop work together to press a demand."

[fields]
date = { kind = "date" }
place = { kind = "place" }
sector = { kind = "choice", options = ["education", "health", "transport"] }
arrests = { kind = "number" }
tear_gas = { kind = "flag" }
leaders = { kind = "people", fields = { name = { kind = "text" }, age = { kind = "number" } } }
"""
WORKERS = {"education": "Teachers", "health": "Nurses", "transport": "Bus drivers"}
TOWNS = {"Dayton": "OH", "Tucson": "AZ"}
LEADERS = {"Maria Okafor": 44, "Daniel Whitlock": 61, "Priya Raman": 38}
CALM = ("bakery", "library", "museum", "zoo")


def set_up(folder):
    (folder / "codebooks").mkdir()
    (folder / "codebooks" / "strikes.toml").write_text(CODEBOOK)
    (folder / "nightdesk.toml").write_text('codebooks = ["strikes"]\nretrain_after_reviews = 45\n')


def strike(number, sector="health", town="Dayton", arrests=7, tear_gas=False, leader="Priya Raman"):
    paragraphs = [
        f"{WORKERS[sector]} went on strike in {town} on Friday, after talks failed on Monday.",
        f"Union leader {leader}, aged {LEADERS[leader]}, said that they want 12 percent more.",
        "Mayor Thomas Brandt, who was visiting Boston, declined to comment.",
        *[f"Police arrested {arrests} people at the picket line."] * bool(arrests),
        *["Officers fired tear gas at the crowd."] * tear_gas,
    ]
    values = {
        "date": PartialDate(2026, 3, 13),
        "place": Place(city=town, region=TOWNS[town], country="US"),
        "sector": sector,
        "tear_gas": tear_gas,
        "leaders": (Person({"name": leader, "age": LEADERS[leader]}),),
    } | ({"arrests": arrests} if arrests else {})
    return _coded(number, f"{WORKERS[sector]} walk out", paragraphs, Report(values))


def calm(number, venue="zoo"):
    paragraphs = [f"The {venue} opened its new wing on Friday, and 30 children came with parents."]
    return _coded(number, f"New wing for the {venue}", paragraphs)


def night(count, first=0):
    """Two articles in three report a strike."""
    pick = random.Random(first).choice
    return [
        strike(
            n,
            pick([*WORKERS]),
            pick([*TOWNS]),
            pick([0, 3, 9]),
            pick([True, False]),
            pick([*LEADERS]),
        )
        if n % 3
        else calm(n, pick(CALM))
        for n in range(first, first + count)
    ]


def _coded(number, title, paragraphs, *reports):
    """Readings are cached by paragraph, so only the last one, which parts the stories, is new."""
    words = random.Random(number).choices(["red", "old", "oak", "sea", "fog", "tin", "elm"], k=30)
    text = "\n\n".join([*paragraphs, f"This is fiction: {' '.join(words)}."])
    url = f"https://gazette.example/{number}"
    article = Article(title, text, url, date(2026, 3, 14), source_id=str(number))
    return CodedArticle(article, {"strikes": reports})
