"""Cross-validates the attack heads on the articles that the shipped ones are fitted on.

    python -m benchmarks.attack_heads DATA

Nearly every article in attacks-train.jsonl reports an attack, and most in a night's queue do not.
Those with none come from protests-train.jsonl and Wikinews, less attack_doubtful.txt.
"""

import argparse
from pathlib import Path

from benchmarks import confidence
from benchmarks.labelled import CODEBOOKS, READER, labelled
from nightdesk.core.dataset.articles import cleaned
from nightdesk.core.formats.jsonl import read_records
from nightdesk.core.pipeline.labelled import stories_of
from nightdesk.core.pipeline.learning import read_examples
from nightdesk.core.records import CodedArticle
from nightdesk.core.suggest.engine import decide
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.language import is_readable
from nightdesk.core.suggest.scoring import case_of, score
from nightdesk.core.suggest.training import fit_heads

CODEBOOK = CODEBOOKS["attacks"]
FOLDS = 5
LONGEST_WIKINEWS_WORDS = 900  # the longer ones are interviews


def without_attacks(data):
    doubtful = set(Path(__file__).with_name("attack_doubtful.txt").read_text().splitlines())
    protests = [each.article for each in labelled(data, "protests", "train")]
    wikinews = [cleaned(each.article) for each in read_records(data / "wikinews.jsonl.gz", {})]
    news = [each for each in wikinews if len(each.text.split()) <= LONGEST_WIKINEWS_WORDS]
    return [
        CodedArticle(article, {"attacks": ()})
        for article in protests + news
        if article.source_id not in doubtful and is_readable(article)
    ]


def cross_validated(examples, stories):
    """Each example with a suggestion from heads that saw nothing of its story."""
    for fold in range(FOLDS):
        sides = {True: [], False: []}
        for example, story in zip(examples, stories, strict=True):
            sides[story % FOLDS == fold].append(example)
        heads = fit_heads(sides[False], READER, CODEBOOK, Heads())
        readings = [example.reading for example in sides[True]]
        yield from zip(sides[True], decide(readings, READER, CODEBOOK, heads), strict=True)


def print_figures(pairs):
    attacks = [(example.reports, suggestion) for example, suggestion in pairs if example.reports]
    for name, figure in score(CODEBOOK, [case_of(*pair) for pair in attacks]).items():
        print(f"{name:26}{figure}")
    shown = [each for pair in attacks for each in confidence.shown_in(CODEBOOK, *pair)]
    print("\n| | no `?` | of those, right | blanks, right | `?`, right | `?`, right or offered |")
    for field in CODEBOOK.fields:
        print(confidence.row(field.name, [each for each in shown if each.field == field.name]))
    print(confidence.row("all", shown), end="\n\n")
    kinds = {
        "With an attack": [s for reports, s in attacks if "violations" in reports[0].values],
        "With none": [suggestion for example, suggestion in pairs if not example.reports],
    }
    for kind, suggestions in kinds.items():
        print(
            f"{kind}: one suggested {confidence.share(bool(s.reports) for s in suggestions)},",
            f"drafted {confidence.share(bool(s.reports or s.spare) for s in suggestions)},",
            f"count sure {confidence.share(s.count_sure for s in suggestions)},",
            f"skippable {confidence.share(s.skippable for s in suggestions)}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    coded = labelled(data, "attacks", "train") + without_attacks(data)
    examples = read_examples(coded, "attacks", READER)
    print_figures(list(cross_validated(examples, stories_of(coded))))


if __name__ == "__main__":
    main()
