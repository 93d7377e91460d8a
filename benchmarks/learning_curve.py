"""Scores a team's own codebook on its first day, and as reviews are added.

    python -m benchmarks.learning_curve DATA

The codebook is a few lines long, with no questions or word lists, and nothing that ships knows its
name. Its reviews are the protest train file's labels, and it is scored on the dev file's.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.labelled import READER, labelled
from nightdesk.core.codebook import load_codebooks
from nightdesk.core.pipeline.training import read_examples
from nightdesk.core.records import CodedArticle, Place
from nightdesk.core.suggest.default.fitting import cases_for, fit_heads
from nightdesk.core.suggest.default.heads import Heads
from nightdesk.core.suggest.scoring import score

REVIEWS = (0, 25, 50, 100, 200)
CODEBOOK = """
noun = "protest"
definition = "People gather in public to press a cause."
keywords = ["demonstrat", "marched", "marchers", "picket", "walkout"]

[fields]
date = { kind = "date" }
place = { kind = "place" }
size = { kind = "size" }
"""


def examples(path, codebook, count=None):
    def own(report):
        values = {f.name: report.values[f.name] for f in codebook.fields if f.name in report.values}
        return replace(report, values=values)

    coded = [
        CodedArticle(each.article, {codebook.name: tuple(map(own, each.reports["protests"]))})
        for each in labelled(path)[:count]
    ]
    return read_examples(coded, codebook, READER)


def by_town(case):
    """Venues and regions are not scored, as they are not for the built-in codebooks."""

    def towns(events):
        return tuple(
            values | {"place": Place(city=values["place"].city)} if "place" in values else values
            for values in events
        )

    return replace(case, wanted=towns(case.wanted), given=towns(case.given))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with TemporaryDirectory() as folder:
        Path(folder, "codebooks").mkdir()
        Path(folder, "codebooks", "gatherings.toml").write_text(CODEBOOK)
        codebook = load_codebooks(Path(folder))["gatherings"]
    reviews = examples(data / "protests-train.jsonl", codebook, max(REVIEWS))
    dev = examples(data / "protests-dev.jsonl", codebook)
    for count in REVIEWS:
        heads = fit_heads(reviews[:count], READER, codebook, Heads())
        figures = score(codebook, list(map(by_town, cases_for(dev, READER, codebook, heads))))
        shown = ("has_protest_f1", "event_f1", "date", "place", "size", "edits_saved_ratio")
        print(f"{count:4} reviews:", ", ".join(f"{n} {figures[n]}" for n in shown), flush=True)


if __name__ == "__main__":
    main()
