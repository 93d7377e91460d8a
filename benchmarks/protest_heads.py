"""Cross-validates the protest heads, and scores the shipped ones on dev and on local stories.

    python -m benchmarks.protest_heads DATA

"Years later" hides which weeks the reviews behind the heads came from, as on a team's first
night. The local stories are model-written, model-labelled fiction, and no head was fitted on them.
"""

import argparse
import time
from pathlib import Path

from msgspec.structs import replace

from benchmarks.labelled import CODEBOOKS, READER, labelled
from nightdesk.core.pipeline.labelled import reviewed_in_files, stories_of
from nightdesk.core.pipeline.learning import read_examples
from nightdesk.core.suggest.engine import decide
from nightdesk.core.suggest.heads import SHIPPED, Heads, heads_in
from nightdesk.core.suggest.scoring import case_of, score
from nightdesk.core.suggest.training import fit_heads

FOLDS = 5
PROTESTS = CODEBOOKS["protests"]
LOCAL_STORIES = Path(__file__).with_name("local-protests.jsonl")


def suggested(examples, heads):
    suggestions = decide([each.reading for each in examples], READER, PROTESTS, heads)
    return list(zip(examples, suggestions, strict=True))


def years_later(heads):
    return replace(heads, arrays=heads.arrays | {"days": heads.arrays["days"] - 36_500})


def cross_validated(coded):
    examples = read_examples(coded, "protests", READER)
    folds = [story % FOLDS for story in stories_of(coded)]
    now, later = [], []
    for fold in range(FOLDS):
        known = [each for each, its in zip(examples, folds, strict=True) if its != fold]
        unseen = [each for each, its in zip(examples, folds, strict=True) if its == fold]
        started = time.process_time()
        heads = fit_heads(known, READER, PROTESTS, Heads())
        print(f"Fitted on {len(known)} articles in {time.process_time() - started:.1f} s of CPU")
        now += suggested(unseen, heads)
        later += suggested(unseen, years_later(heads))
    return now, later


def figures(pairs):
    missed = [suggestion.skippable for each, suggestion in pairs if each.reports]
    skipped = [suggestion.skippable for each, suggestion in pairs if not each.reports]
    return score(PROTESTS, [case_of(each.reports, suggestion) for each, suggestion in pairs]) | {
        "triaged, with an event": f"{sum(missed)}/{len(missed)}",
        "triaged, with none": f"{sum(skipped)}/{len(skipped)}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    shipped = heads_in(SHIPPED)["protests"]
    dev = read_examples(labelled(data, "protests", "dev"), "protests", READER)
    local = read_examples(reviewed_in_files([LOCAL_STORIES], CODEBOOKS), "protests", READER)
    now, later = cross_validated(labelled(data, "protests", "train"))
    columns = {
        "cross-validated": figures(now),
        "the same, years later": figures(later),
        "dev": figures(suggested(dev, shipped)),
        "dev, years later": figures(suggested(dev, years_later(shipped))),
        "local fiction": figures(suggested(local, shipped)),
    }
    print(f"| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name in columns["dev"]:
        print(f"| {name} | {' | '.join(str(each[name]) for each in columns.values())} |")


if __name__ == "__main__":
    main()
