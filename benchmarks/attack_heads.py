"""Cross-validates the attack heads on the articles that the shipped ones are fitted on.

    python -m benchmarks.attack_heads DATA
    python -m benchmarks.attack_heads DATA --dev    # the same figures for the shipped heads on dev

Nearly every article in attacks-train.jsonl reports an attack, and most in a night's queue do not.
Those with none come from protests-train.jsonl and Wikinews, less attack_doubtful.txt.
"""

import argparse
from pathlib import Path

from benchmarks import confidence
from benchmarks.labelled import CODEBOOKS, READER, labelled, shipped_suggestions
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


def missed_names_offered(reports, suggestion):
    def names(rows):
        return {row.values.get("name") for row in rows} - {None}

    for report in suggestion.reports:
        offered = names(row for [row] in report.guesses["victims"].alternatives)
        for name in names(CODEBOOK.people(reports[0].values)) - names(report.values["victims"]):
            yield name in offered


def print_figures(pairs):
    attacks = [(example.reports, suggestion) for example, suggestion in pairs if example.reports]
    for name, figure in score(CODEBOOK, [case_of(*pair) for pair in attacks]).items():
        print(f"{name:26}{figure}")
    shown = [each for pair in attacks for each in confidence.shown_in(CODEBOOK, *pair)]
    print("\n| | sure | right | on real attacks | sure blanks | `?`, right | or offered |")
    for field in CODEBOOK.fields:
        print(confidence.row(field.name, [each for each in shown if each.field == field.name]))
    print(confidence.row("all", shown), end="\n\n")
    left_out = [offered for pair in attacks for offered in missed_names_offered(*pair)]
    print(f"Named victims who were left out but offered: {confidence.share(left_out)}")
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
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    data = arguments.data
    if arguments.dev:
        coded = labelled(data, "attacks", "dev")
        examples = read_examples(coded, "attacks", READER)
        return print_figures(
            list(zip(examples, shipped_suggestions(coded, "attacks"), strict=True))
        )
    coded = labelled(data, "attacks", "train") + without_attacks(data)
    examples = read_examples(coded, "attacks", READER)
    return print_figures(list(cross_validated(examples, stories_of(coded))))


if __name__ == "__main__":
    main()
