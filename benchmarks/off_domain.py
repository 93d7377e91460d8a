"""Checks the protest suggestions on news unlike any that they were fitted on.

    python -m benchmarks.off_domain DATA

Market and sport rallies and the month of March should stay blank. In the attack files,
which come from papers around the world, protests should rank above other news. There
an article counts as a protest if its title says so, and is scored with the title hidden too.
"""

import argparse
import random
import re
from datetime import date
from pathlib import Path

from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from benchmarks.labelled import labelled, shipped_suggestions
from benchmarks.ordering import read_articles
from nightdesk.core.dataset.articles import cleaned
from nightdesk.core.records import Article, CodedArticle

SAMPLE = 60
PROTEST = re.compile(r"\bprotest|\bdemonstrat(?:ors?|ions?)\b", re.IGNORECASE)
RALLY = re.compile(r"\brall(?:y|ies|ied)\b", re.IGNORECASE)
MARKET = re.compile(r"\b(?:prices?|stocks?|shares|futures|dollar|bonds?)\b", re.IGNORECASE)
SPORT = re.compile(r"\bRugby\b|\b[Mm]arathon\b|wins gold")
# Fiction, since the data has no sport with these words. The first sentence is the title.
INVENTED_SPORT = """\
Hawks rally past Dayton in the ninth. The Columbus Hawks rallied for four runs on Friday to beat \
Dayton 6-5. A crowd of 8,400 stayed through a rain delay. "We never quit," the manager said.
Late rally lifts Boston over Chicago. Down by 14 at the half, Boston rallied on Sunday behind 31 \
points from Dee Marsh. Thousands of fans chanted her name as the clock ran out.
Okoro wins the Oregon Trail Rally. Sam Okoro led all nine stages of the rally near Portland on \
Saturday. Hundreds of spectators lined the gravel roads, and police closed two highways.
Tigers march into the state final. The Tigers marched 80 yards in the last two minutes on Friday \
night in Austin to win 24-21. They face Waco for the title next Saturday.
Pep rally fires up Denver students. About 900 students packed the gym on Thursday for a pep rally \
before the homecoming game. The marching band played and cheerleaders waved signs.
March Madness comes to Omaha. Eight teams and some 17,000 fans arrive in Omaha on March 19 for \
the first round of the basketball tournament. Hotels downtown have been full for weeks.
Longest rally of the Open goes to Ferreira. Ana Ferreira won a 41-shot rally on Tuesday in New \
York and took the match in three sets. The crowd rose to its feet and cheered for a minute.
Seattle rallies to force overtime. Seattle scored twice in the third period on Monday before \
falling 4-3. The coach protested a late penalty, but the referees let the call stand.
Motorcycle rally rolls into Sturgis. Thousands of riders gathered in Sturgis on Friday for the \
first day of the rally, with races, concerts and a demonstration of stunt riding.
United march on after rally in Atlanta. Two goals in five minutes turned the playoff on Wednesday \
in front of 42,000 supporters, who waved banners and sang long after the whistle."""


def suggested(articles):
    return shipped_suggestions([CodedArticle(cleaned(each)) for each in articles], "protests")


def false_alarms(data):
    wire = read_articles(data / "wire-1987.jsonl.gz")
    calm = [each for each in wire if each.text and not PROTEST.search(each.title + each.text)]
    markets = [each for each in calm if RALLY.search(each.text) and MARKET.search(each.text)]
    march = [each for each in calm if re.search(r"(?i)\bmarch\b(?! (?:against|on))", each.title)]
    invented = [
        Article(*line.split(". ", 1), published=date(2026, 3, 14))
        for line in INVENTED_SPORT.splitlines()
    ]
    wikinews = read_articles(data / "wikinews.jsonl.gz")
    return {
        "market rallies": random.Random(0).sample(markets, SAMPLE),
        "the month of March": random.Random(0).sample(march, SAMPLE),
        "sport, from Wikinews": [each for each in wikinews if SPORT.search(each.title)],
        "sport rallies and marches, invented": invented,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for kind, articles in false_alarms(data).items():
        filled = [a.title for a, s in zip(articles, suggested(articles), strict=True) if s.reports]
        print(
            f"{kind}: {len(articles) - len(filled)} of {len(articles)} blank", *filled, sep="\n  "
        )
    world = [
        c.article for split in ("train", "dev") for c in labelled(data / f"attacks-{split}.jsonl")
    ]
    protests = [each for each in world if PROTEST.search(each.title)]
    others = random.Random(0).sample([each for each in world if each not in protests], SAMPLE)
    truth = [True] * len(protests) + [False] * len(others)
    hidden = [replace(each, title="", url=None) for each in protests + others]
    for kind, articles in (("with titles", protests + others), ("titles hidden", hidden)):
        auc = 100 * roc_auc_score(truth, [each.score for each in suggested(articles)])
        print(
            f"{len(protests)} protests abroad against {len(others)} others, {kind}: AUC {auc:.1f}"
        )


if __name__ == "__main__":
    main()
