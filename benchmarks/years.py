"""Builds a database of two coders' work, at any share of the size of Count Love's four years.

python -m benchmarks.years DATA FOLDER [SHARE ...]

The protests are Count Love's, in order and on their own days. The attacks are HRDsAttack's, with
their victims' names shuffled. The texts are real paragraphs drawn at random, so they do not say
what their reviews do.
"""

import csv
import gzip
import random
import sys
from collections import deque
from datetime import date
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID, uuid4

from msgspec.structs import replace

from benchmarks.ordering import read_articles, recombined
from nightdesk.core.codebook.dates import as_date, from_date
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import article_key
from nightdesk.core.dataset.decisions import Decision, decide
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.formats.countlove import protest_values
from nightdesk.core.formats.date_column import DateColumn
from nightdesk.core.formats.jsonl import read_records
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Report, Review, SuggestedReport, Suggestion
from nightdesk.core.store.articles import get_article, insert_article
from nightdesk.core.store.queue import claim, waiting_ids
from nightdesk.core.store.reviews import open_questions
from nightdesk.core.store.suggestions import save_suggestion

ARTICLES, EVENTS = 139_000, 42_000
CODERS = ("ana", "ben")
UNSEEN = 300
"""The last articles of the news file, which are left for new nights."""
COPIES = 0.08
"""Of the articles that would have reported nothing."""
REPORTED_AGAIN = {"protests": 0.5, "attacks": 0.02}
DISAGREEMENTS, LEFT_OPEN = 0.2, 12
ARTICLES_A_WRITE = 2_000


def count_love_protests(data, codebook):
    with gzip.open(data / "countlove-events.csv.gz", "rt", encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    dates = DateColumn(list)
    return len(rows), (protest_values(codebook, dates, *row[:3], row[4]) for row in rows)


class Happenings:
    """What each article in turn reports: a new event when one is due, a recent one, or none."""

    def __init__(self, data, codebooks):
        self._chance = random.Random(0)
        protests, self._protests = count_love_protests(data, codebooks["protests"])
        self._totals = {"protests": protests, "attacks": EVENTS - protests}
        self._recent = {name: deque(maxlen=40) for name in self._totals}
        labelled = read_records(data / "attacks-train.jsonl", codebooks)
        self._attacks = [report.values for each in labelled for report in each.reports["attacks"]]
        victims = [each.values for attack in self._attacks for each in attack.get("victims", ())]
        self._names = [each["name"].split() for each in victims if "name" in each]
        self.today = date(2017, 1, 15)

    def reported_in(self, number):
        return {name: self._reports(name, number) for name in self._totals}

    def _reports(self, name, number):
        recent, total = self._recent[name], self._totals[name]
        if (number + 1) * total // ARTICLES > number * total // ARTICLES:
            values = self._protest() if name == "protests" else self._attack()
            event_id = str(UUID(int=self._chance.getrandbits(128)))
            recent.append(Report(values, evidence=(1,), event_id=event_id))
            return (recent[-1],)
        if recent and self._chance.random() < REPORTED_AGAIN[name]:
            return (self._chance.choice(recent),)
        return ()

    def _protest(self):
        values = next(self._protests)
        self.today = as_date(values["date"])
        return values | {"status": "planned"} if self._chance.random() < 0.02 else values

    def _attack(self):
        values = self._chance.choice(self._attacks) | {"date": from_date(self.today)}
        victims = tuple(map(self._renamed, values.get("victims", ())))
        return values | {"victims": victims} if victims else values

    def _renamed(self, victim):
        if "name" not in victim.values:
            return victim
        first, last = self._chance.choices(self._names, k=2)
        return replace(victim, values=victim.values | {"name": f"{first[0]} {last[-1]}"})


def crawled(data, codebooks, count):
    """Each article with its reports. A true copy has None, since nobody is to read it."""
    chance, happenings = random.Random(1), Happenings(data, codebooks)
    news = read_articles(data / "news-2020.jsonl.gz")[:-UNSEEN]
    original = None
    for number, article in enumerate(recombined(news, count)):
        reports = happenings.reported_in(number)
        if original and not any(reports.values()) and chance.random() < COPIES:
            yield replace(original, url=article.url), None
        else:
            original = replace(article, published=happenings.today, crawled=happenings.today)
            yield original, reports


def code(dataset, article_id, day, reports):
    """One article in twenty is coded twice, and one comes with no pre-fill."""
    chance = random.Random(article_id)
    first, second = chance.sample(CODERS, 2)
    sample = chance.choices(("double", "blank", None), (1, 1, 18))[0]
    for name, found in reports.items():
        guessed = tuple(SuggestedReport(report.values) for report in found)
        save_suggestion(dataset.store, article_id, Suggestion(name, "default", 0.5, guessed))

    def submit(coder, coded, **how):
        reviews = tuple(
            Review(
                name,
                coder,
                "confirmed",
                found,
                model=None if sample == "blank" else "default",
                shown=None if sample == "blank" else tuple(each.values for each in reports[name]),
                sample=sample,
                seconds=chance.uniform(3, 40),
                keys=chance.randint(1, 12),
                made=f"{day}T22:00:00+00:00",
                article_id=article_id,
            )
            for name, found in coded.items()
        )
        request = str(UUID(int=chance.getrandbits(128)))
        decide(dataset, coder, Decision(request, article_id, reviews, **how))

    submit(first, reports)
    if sample == "double":
        differs = chance.random() < DISAGREEMENTS
        submit(second, dict.fromkeys(reports, ()) if differs else reports, second_review=True)


def settle(dataset):
    """The first coding is upheld. The latest disagreements stay open."""
    for question in open_questions(dataset.store)[:-LEFT_OPEN]:
        standing = tuple(reviews_of(dataset, question.article_id).values())
        seen = tuple(review.id for review in standing)
        settled = Decision(str(uuid4()), question.article_id, standing, seen, (question.id,))
        decide(dataset, CODERS[0], settled)


def work(dataset, data, count):
    store = dataset.store
    with store.write():
        for coder in CODERS:
            claim(store, coder, None, [], 0)
    stream, done = crawled(data, dataset.codebooks, count), 0
    while lot := list(islice(stream, ARTICLES_A_WRITE)):
        with store.write():
            ids = [insert_article(store, article_key(article), article) for article, _ in lot]
            for article_id, (article, reports) in zip(ids, lot, strict=True):
                if reports:
                    code(dataset, article_id, article.crawled, reports)
        done += len(lot)
        print(f"{done:,} of {count:,} articles coded", file=sys.stderr)
    with store.write():
        settle(dataset)
    prepare(dataset, models=False)
    with store.write():
        for too_short_to_carry in waiting_ids(store):
            day = get_article(store, too_short_to_carry).crawled
            code(dataset, too_short_to_carry, day, dict.fromkeys(dataset.codebooks, ()))
        # Or the desk would count four years of copies as tonight's.
        store.execute(
            """UPDATE reviews SET made = (SELECT crawled FROM articles WHERE id = article_id)
                   || 'T22:00:00+00:00' WHERE how = 'carried'"""
        )


def built(path, fill):
    """Gives the path. If there is no such database yet, `fill` is called with a new one."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            unfinished = Path(scratch, path.name)
            with Dataset.open(unfinished, create=True) as dataset:
                for haste in ("synchronous = OFF", "cache_size = -1000000", "temp_store = MEMORY"):
                    dataset.store.execute(f"PRAGMA {haste}")
                fill(dataset)
            unfinished.rename(path)
    return path


def years(data, folder, share):
    count = round(ARTICLES * share)
    return built(folder / f"years-{share:g}.db", lambda dataset: work(dataset, data, count))


if __name__ == "__main__":
    for share in sys.argv[3:] or (0.1, 1):
        print(years(Path(sys.argv[1]), Path(sys.argv[2]), float(share)))
