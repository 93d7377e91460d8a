"""Cross-validates the heads on the training articles and, with --save, ships them.

    python -m benchmarks.shipped_heads DATA [--codebook NAME] [--sources train ...] [--save]

Each article is scored with heads, and an adapter, that were fitted without its story. Judge a
change by the real articles: fiction is easier. No dev file is read.
"""

import argparse
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from benchmarks.confidence import confidence_lines
from benchmarks.labelled import CODEBOOKS, READER, training_sets
from nightdesk.core.pipeline.evaluation import figures_of
from nightdesk.core.pipeline.training import read_examples
from nightdesk.core.suggest import SHIPPED
from nightdesk.core.suggest.default.engine import digest_of
from nightdesk.core.suggest.default.fitting import cross_validate, fingerprint
from nightdesk.core.suggest.default.heads import Heads, heads_path, save_heads


def run(codebook, sets, save):
    coded = [each for articles in sets.values() for each in articles]
    examples = read_examples(coded, codebook, READER)
    heads, found, suggestions = cross_validate(examples, READER, codebook, Heads())
    digested = (replace(s, digest=digest_of([f])) for s, f in zip(suggestions, found, strict=True))
    for source, articles in sets.items():
        suggested = list(islice(digested, len(articles)))
        figures = figures_of(articles, suggested, codebook)
        print(f"{codebook.name}, {len(articles)} articles of {source}")
        print("  " + ", ".join(f"{name} {figure}" for name, figure in figures.items()))
        if source != "fiction":
            print(
                *(f"  {line}" for line in confidence_lines(codebook, articles, suggested)), sep="\n"
            )
    if save:
        learnt = {fingerprint(c.article, c.reports[codebook.name], codebook) for c in coded}
        save_heads(replace(heads, learnt=frozenset(learnt)), heads_path(SHIPPED, codebook.name))
    return found, suggestions


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--codebook", choices=CODEBOOKS)
    parser.add_argument("--sources", nargs="+", choices=["train", "other news", "fiction"])
    parser.add_argument("--save", action="store_true")
    arguments = parser.parse_args()
    for name in [arguments.codebook] if arguments.codebook else CODEBOOKS:
        sets = training_sets(arguments.data, name)
        run(CODEBOOKS[name], {s: sets[s] for s in arguments.sources or sets}, arguments.save)


if __name__ == "__main__":
    main()
