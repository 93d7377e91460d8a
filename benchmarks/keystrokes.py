"""The words and keys of a night for a scripted coder, with and without the models' pre-fills.

python -m benchmarks.keystrokes DATA [NAME ...] [--nights FOLDER] [--articles N] [--forms FORM ...]

Each NAME is a labelled file in DATA. FOLDER/NAME/data.db, if given, has its articles pre-filled
already. The forms are `blank`, `prefilled`, and `right`: the labels themselves as the pre-fill,
with a ? on the count and on every value.

The words of the text are its title and all that is unfolded, with the lines that count the gaps.
The words of the form are all that any key brings onto the table or the form, again each time that
they come back: values, alternatives, quotes and definitions, but not the fields' labels.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.scripted_coder import pair_up, scripted_coder, wrong_fields
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.formats.jsonl import read_records
from nightdesk.core.pipeline.prefill import prefill
from nightdesk.core.records import Guess, SuggestedReport, Suggestion, span_key
from nightdesk.core.store.suggestions import save_suggestion
from nightdesk.core.suggest.choosing import Models
from nightdesk.core.suggest.labels import is_background

NAMES = ("protests-dev", "local-protests-dev", "every-attack-dev")
WORDS_A_SECOND = 4
KEYS_A_SECOND = 1


def is_right(codebook, review, reports):
    given, wanted = ([report.values for report in each] for each in (review.reports, reports))
    same = pair_up(given, wanted, lambda a, b: len(wrong_fields(codebook, a, b)), 0)
    return len(same) == len(given) == len(wanted)


def evidence_counts(codebook, review):
    """Each person is a value. A default, such as "held", has no words and is left out."""
    keys = [
        span_key(field.name, row) in report.spans
        for report in review.reports
        for field in codebook.fields
        if report.values.get(field.name, field.kind.default) != field.kind.default
        for row in (range(len(report.values[field.name])) if field.fields else [None])
    ]
    return Counter({"values": len(keys), "values with evidence": sum(keys)})


def fill_in(dataset, folder, codebook, labels, form):
    if form == "prefilled":
        if not dataset.store.value("SELECT count(*) FROM suggestions"):
            # With no database of its own, the model keeps its readings for the next run.
            prefill(dataset, model=Models(folder, dataset.settings, has_database=False).load())
        return
    with dataset.store.write():
        dataset.store.execute("DELETE FROM suggestions")
        for article_id, reports in labels.items() if form == "right" else ():
            unsure = {field.name: Guess(0.5, False) for field in codebook.fields}
            guessed = tuple(SuggestedReport(each.values, unsure, each.evidence) for each in reports)
            suggestion = Suggestion(codebook.name, "labels", 1, guessed, count_sure=False)
            save_suggestion(dataset.store, article_id, suggestion)


def code_file(name, form, folder, arguments):
    """The cost of each article, in the file's order."""
    book = "attacks" if "attack" in name else "protests"
    (folder / "nightdesk.toml").write_text(f'codebooks = ["{book}"]\nblank_share = 0\n')
    if arguments.nights and (prepared := arguments.nights / name / "data.db").exists():
        shutil.copy(prepared, folder)
    with Dataset.open(folder / "data.db", create=True) as dataset:
        codebook, costs = dataset.codebooks[book], []
        records = list(read_records(arguments.data / f"{name}.jsonl", dataset.codebooks))
        records = [each for each in records if each.article.source_id.endswith(arguments.id)]
        labels = {
            add_article(dataset, coded.article).article_id: [
                report for report in coded.reports[book] if not is_background(report)
            ]
            for coded in records[: arguments.articles]
        }
        fill_in(dataset, folder, codebook, labels, form)
        with scripted_coder(dataset, arguments.size) as coder:
            for article_id, reports in labels.items():
                coder.open(article_id)
                cost = coder.code(codebook, reports)
                review = reviews_of(dataset, article_id)[book]
                cost["right"] = is_right(codebook, review, reports)
                costs.append(cost + evidence_counts(codebook, review))
    return costs


def seconds(cost, *words):
    return sum(cost[each] for each in words) / WORDS_A_SECOND + cost["keys"] / KEYS_A_SECOND


def report(name, form, costs):
    total = sum(costs, Counter())
    each = {key: total[key] / len(costs) for key in ("text words", "form words", "keys")}
    print(
        f"{name}, {form}: an article takes {each['text words']:.0f} words of text, "
        f"{each['form words']:.0f} of the form and {each['keys']:.1f} keys; "
        f"{total['right']} of {len(costs)} end exactly right; "
        f"{total['values with evidence']} of {total['values']} values have evidence"
    )
    if form == "prefilled":
        print(
            f"  {total['unfolded']} articles were unfolded; "
            f"never unfolding would lose {total['lost']} of {total['events']} events"
        )
    if form == "right":
        keys = Counter((cost["events"], cost["keys"] - cost["reading keys"]) for cost in costs)
        for events in sorted({1, max(keys)[0]} & {events for events, _ in keys}):
            spread = (f"{k} keys in {n}" for (e, k), n in sorted(keys.items()) if e == events)
            print(f"  articles with {events} events, paging aside: {', '.join(spread)}")
    return total


def compare(name, prefilled, blank):
    """The blank form's own words are not counted against it."""
    whole = seconds(blank, "whole words")
    text, both = seconds(prefilled, "text words"), seconds(prefilled, "text words", "form words")
    print(
        f"{name}: {text / whole:.1%} of the time of the whole text with a blank form; "
        f"{both / whole:.1%} with the words of the pre-filled form"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--nights", type=Path)
    parser.add_argument("--articles", type=int, help="only the first so many of each file")
    parser.add_argument("--id", default="", help="only the article whose id ends so")
    parser.add_argument("--size", type=int, nargs=2, default=(120, 36))
    parser.add_argument("--forms", nargs="+", default=("blank", "prefilled"))
    arguments = parser.parse_args()
    totals = {form: {} for form in arguments.forms}
    for name in arguments.names:
        for form in arguments.forms:
            with tempfile.TemporaryDirectory() as folder:
                costs = code_file(name, form, Path(folder), arguments)
            totals[form][name] = report(name, form, costs)
    if totals.keys() >= {"blank", "prefilled"}:
        for name in arguments.names:
            compare(name, totals["prefilled"][name], totals["blank"][name])
        compare("all", *(sum(totals[form].values(), Counter()) for form in ("prefilled", "blank")))
