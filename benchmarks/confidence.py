"""Checks what `?` is worth, on the dev files.

    python -m benchmarks.confidence DATA

A value is right if the scorer would count no edit for it. Every value of a suggested event that
matches no labelled one is wrong.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks.labelled import CODEBOOKS, DEV_FILES, labelled, shipped_suggestions
from nightdesk.core.suggest.labels import is_background
from nightdesk.core.suggest.scoring import count_edits, matched_events
from nightdesk.core.suggest.scoring.facts import ScoringCase, case_of


def is_right(codebook, wanted, name, value):
    """Whether the labelled event, with this one value put in, needs no edit."""
    if name == "perpetrator_mentioned":  # the scorer counts no edits for it
        return bool(value) == bool(wanted.get(name))
    given = {key: each for key, each in (wanted | {name: value}).items() if each is not None}
    return not count_edits(codebook, [ScoringCase((wanted,), (given,))])


def share(flags):
    return f"{sum(flags)} of {len(flags)} ({100 * sum(flags) / max(1, len(flags)):.1f}%)"


def confidence_lines(codebook, coded, suggestions):
    values, counts, skipped = defaultdict(list), defaultdict(list), defaultdict(list)
    ranked = []
    for each, suggestion in zip(coded, suggestions, strict=True):
        reports = each.reports[codebook.name]
        case = case_of(reports, suggestion)
        wanted_for = {given: case.wanted[w] for w, given in matched_events(codebook, case).items()}
        for position, report in enumerate(suggestion.reports):
            wanted = wanted_for.get(position)
            for name, guess in report.guesses.items():
                right = bool(wanted) and is_right(codebook, wanted, name, report.values.get(name))
                values[name].append((guess.sure, right))
                values["all values"].append((guess.sure, right))
                ranked.append((guess.confidence, right))
        fewest = sum(not is_background(report) for report in reports)
        right = fewest <= len(suggestion.reports) <= len(reports)
        name = "other counts" if suggestion.reports else "counts of zero"
        counts[name].append((suggestion.count_sure, right))
        skipped["an event" if fewest else "none"].append(suggestion.skippable)
    for name, cells in (values | counts).items():
        sure = [right for is_sure, right in cells if is_sure]
        yield (
            f"{name:22} without ?: {share([is_sure for is_sure, _ in cells]):22} "
            f"of those, right: {share(sure):22} right in all: {share([r for _, r in cells])}"
        )
    surest = sorted(ranked, key=lambda pair: -pair[0])[: len(ranked) // 2]
    yield f"right, of the surest half of all values: {share([right for _, right in surest])}"
    for name, flags in skipped.items():
        yield f"offered for title triage, of the articles with {name}: {share(flags)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for file, name in DEV_FILES.items():
        coded = labelled(data / file)
        lines = confidence_lines(CODEBOOKS[name], coded, shipped_suggestions(coded, name))
        print(file, *lines, sep="\n  ")


if __name__ == "__main__":
    main()
