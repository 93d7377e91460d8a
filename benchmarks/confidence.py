"""Checks that a value shown without `?` is right nine times in ten, on the dev files.

    python -m benchmarks.confidence DATA

A value is right if the scorer would count no edit for it. Every value of a suggested event that
matches no labelled one is wrong; the last four columns leave those events out.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.labelled import CODEBOOKS, labelled, shipped_suggestions
from nightdesk.core.suggest.scoring import Case, case_of, count_edits, matched_events


class Shown(NamedTuple):
    field: str
    real: bool
    """Its event matches a labelled one."""
    blank: bool
    sure: bool
    right: bool
    offered: bool
    """The right value is shown, or is among the numbered alternatives."""


def is_right(codebook, wanted, name, value):
    """Whether the labelled event, with this one value put in, needs no edit."""
    if name == "perpetrator_mentioned":  # the scorer counts no edits for it
        return bool(value) == bool(wanted.get(name))
    given = {key: each for key, each in (wanted | {name: value}).items() if each is not None}
    return not count_edits(codebook, [Case((wanted,), (given,))])


def shown_in(codebook, reports, suggestion):
    case = case_of(reports, suggestion)
    wanted_for = {given: case.wanted[w] for w, given in matched_events(codebook, case).items()}
    # HRDsAttack labels an article's first attack and no other.
    scored = suggestion.reports[:1] if codebook.name == "attacks" else suggestion.reports
    for position, report in enumerate(scored):
        wanted = wanted_for.get(position)
        for field in codebook.fields:
            value, guess = report.values.get(field.name), report.guesses.get(field.name)
            others = guess.alternatives if guess else ()
            if field.fields:  # each alternative is one more person
                others = [(*(value or ()), *other) for other in others if other]
            right = [
                wanted is not None and is_right(codebook, wanted, field.name, each)
                for each in (value, *others)
            ]
            sure = guess is None or guess.sure
            yield Shown(field.name, wanted is not None, value is None, sure, right[0], any(right))


def share(flags):
    flags = list(flags)
    return f"{sum(flags)}/{len(flags)} ({sum(flags) / len(flags):.0%})" if flags else "-"


def row(label, shown):
    values = [each for each in shown if not each.blank]
    cells = (
        share(each.sure for each in values),
        share(each.right for each in values if each.sure),
        share(each.right for each in values if each.sure and each.real),
        share(each.right for each in shown if each.sure and each.blank and each.real),
        share(each.right for each in shown if not each.sure and each.real),
        share(each.offered for each in shown if not each.sure and each.real),
    )
    return f"| {label} | {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for name, codebook in CODEBOOKS.items():
        coded = labelled(data, name, "dev")
        pairs = list(zip(coded, shipped_suggestions(coded, name), strict=True))
        by_field = defaultdict(list)
        for each, suggestion in pairs:
            for shown in shown_in(codebook, each.reports[name], suggestion):
                by_field[shown.field].append(shown)
        print(
            f"\n| {name} | values without `?` | of those, right | right, in real events "
            "| blanks without `?`, right | with `?`, right | with `?`, right or offered |\n"
            "|---|---|---|---|---|---|---|"
        )
        for field, shown in by_field.items():
            print(row(field, shown))
        print(row("all", [each for shown in by_field.values() for each in shown]))
        counts = [
            (s, sum(name != "attacks" or "violations" in r.values for r in each.reports[name]))
            for each, s in pairs
        ]
        most = 1 if name == "attacks" else None
        sure = [len(s.reports[:most]) == events for s, events in counts if s.count_sure]
        print(f"\nNumber of events without `?`: {len(sure)} articles, right in {share(sure)}")
        print(f"Skippable, with an event: {share(s.skippable for s, n in counts if n)}")
        print(f"Skippable, with none: {share(s.skippable for s, n in counts if not n)}")


if __name__ == "__main__":
    main()
