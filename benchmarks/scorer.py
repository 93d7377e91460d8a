"""Checks that nightdesk's scorer gives the same figures as the data's own, score.py.

    python -m benchmarks.scorer DATA SCORE.py

Each labelled file is scored against a blank form, against itself, and against its own labels
spoilt at several rates. Each dev file is also scored against the shipped model.
"""

import argparse
import json
import random
import runpy
import sys
from pathlib import Path

from msgspec.structs import replace

from benchmarks.labelled import CODEBOOKS, DEV_FILES, labelled, shipped_suggestions
from nightdesk.core.formats.jsonl import suggestion_record
from nightdesk.core.pipeline.evaluation import figures_of, has_main_attacks_only
from nightdesk.core.records import SuggestedReport, Suggestion
from nightdesk.core.text import paragraph_spans

FILES = {
    **{f"{stem}-train.jsonl": "attacks" for stem in ("attacks", "every-attack")},
    "protests-train.jsonl": "protests",
    "attacks-dev.jsonl": "attacks",
    **DEV_FILES,
}


def spoilt(coded, name, rate):
    """The labels, with events, fields and victims dropped, respelt, or taken from elsewhere."""
    chance = random.Random(rate)
    events = [report.values for each in coded for report in each.reports[name]]
    people = [row for values in events for row in values.get("victims", ())]

    def mixed(values, pool):
        other = chance.choice(pool)
        picked = {
            key: (other if chance.random() < rate else values).get(key)
            for key in sorted(values | other)
        }
        return {key: value for key, value in picked.items() if value is not None}

    def person(row):
        values = mixed(row.values, [each.values for each in people])
        if "name" in values and chance.random() < rate:
            values["name"] = chance.choice([values["name"].upper(), values["name"].split()[-1]])
        return replace(row, values=values)

    for each in coded:
        kept = [report.values for report in each.reports[name] if chance.random() >= rate / 2]
        kept += [chance.choice(events)] * (chance.random() < rate / 2)
        given = [mixed(values, events) for values in kept]
        for values in given:
            if "victims" in values:
                values["victims"] = tuple(map(person, values["victims"]))
        reports = tuple(map(SuggestedReport, given))
        paragraphs = paragraph_spans(each.article.text or "")
        digest = tuple(span for span in paragraphs if chance.random() >= rate)
        score = round(0.3 * bool(given) + 0.7 * chance.random(), 4)
        yield Suggestion(name, "spoilt", score, reports, digest=digest)


def disagreements(their_score, path, coded, name, suggestions):
    ours = figures_of(coded, suggestions, CODEBOOKS[name], has_main_attacks_only(coded))
    records = [
        suggestion_record(each.article, {name: suggestion}, CODEBOOKS)
        for each, suggestion in zip(coded, suggestions, strict=True)
    ]
    with path.open(encoding="utf-8") as lines:
        labels = [json.loads(line) for line in lines]
    # These digests count characters of the text as nightdesk stores it.
    labels = [r | {"text": each.article.text or ""} for r, each in zip(labels, coded, strict=True)]
    theirs = their_score(labels, json.loads(json.dumps(records)))
    assert list(ours) == list(theirs), "the two scorers give different sets of figures"
    return len(ours), {key: (ours[key], theirs[key]) for key in ours if ours[key] != theirs[key]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("--no-models", action="store_true", help="leave out the shipped model")
    arguments = parser.parse_args()
    their_score = runpy.run_path(str(arguments.scorer))["score"]
    compared = differing = 0
    for file, name in FILES.items():
        path = arguments.data / file
        coded = labelled(path)
        runs = {"blank": [Suggestion(name, "blank", 0.0)] * len(coded)}
        runs |= {f"{r:.0%} spoilt": list(spoilt(coded, name, r)) for r in (0, 0.1, 0.3, 0.6)}
        if "dev" in file and not arguments.no_models:
            runs["shipped"] = shipped_suggestions(coded, name)
        for run, suggestions in runs.items():
            count, different = disagreements(their_score, path, coded, name, suggestions)
            compared, differing = compared + count, differing + len(different)
            print(f"{file:26}{run:12}{different or 'same'}")
    print(f"{compared - differing} of {compared} figures agree")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
