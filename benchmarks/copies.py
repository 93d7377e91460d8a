"""Checks both tiers for copies on 2,000 consecutive wire stories, and times the diff.

    python -m benchmarks.copies DATA [--start N]

What counts as a pair, and as a change, is worked out here without the product's code.
"""

import argparse
import random
import re
import time
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from itertools import combinations, count
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.ordering import add_all, read_articles, shingle_set
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.similarity.diff import diff_articles
from nightdesk.core.similarity.exact_copies import wording_hash

STORIES = 2_000
EDITS = {
    "number": (r"\d", lambda found: str((int(found[0]) + 1) % 10)),
    "decimal point": (r"(?<=\d)\.(?=\d)", ""),
    "number in words": (r"\b(?:two|three|four|five|six)\b", "nine"),
    "sign": (r"(?<= )(?=\d)", "-"),
    "name": (r"(?<=[a-z] )[A-Z][a-z]{3,}", "Okonkwo"),
    "date": (r"\b(?:today|yesterday|Monday|Tuesday|Thursday|Friday|March|April|June)\b", "Sunday"),
    "negation added": (r"\b(?:will|would|was|is|has)\b", r"\g<0> not"),
    "negation cut": (r" not\b", ""),
}
# Lines and title endings that are shaped like boilerplate, each in two versions.
DISGUISED_LINES = [
    ("By Friday Night", "By Monday Night"),
    ("By Early May", "By Early June"),
    ("By 400 Votes", "By 700 Votes"),
    ("By Two Hundred", "By Three Hundred"),
    ("By Governor Alvarez", "By Governor Whitfield"),
    ("By No Means", "By All Means"),
    ("Copyright 2020 protest drew 400", "Copyright 2020 protest drew 700"),
    ("Advertisement: 400 march", "Advertisement: 700 march"),
]
DISGUISED_ENDINGS = [
    ("Columbus", "Dayton"),
    ("Maria Alvarez", "Joan Whitfield"),
    ("5 Dead", "50 Dead"),
    ("Three Times", "Four Times"),
    ("Friday News", "Monday News"),
    ("No Progress", "Some Progress"),
]


def overlapping_pairs(articles):
    sets = [shingle_set(article.text) for article in articles]
    holders = defaultdict(list)
    for row, shingles in enumerate(sets):
        for shingle in shingles:
            holders[shingle].append(row)
    shared = Counter(pair for rows in holders.values() for pair in combinations(rows, 2))
    return [
        (i, j)
        for (i, j), both in shared.items()
        if both >= 0.5 * (len(sets[i]) + len(sets[j]) - both)
        or both >= 0.8 * min(len(sets[i]), len(sets[j]))
    ]


def offered(dataset, ids, pairs):
    stored = set(map(tuple, dataset.store.rows("SELECT article_id, other_id FROM neighbours")))
    found = sum((ids[i], ids[j]) in stored and (ids[j], ids[i]) in stored for i, j in pairs)
    return f"{found} of {len(pairs)} ({found / len(pairs):.1%})"


def report_offers(folder, stories, pairs, others):
    with Dataset.open(folder / "night.db", create=True) as dataset:
        ids = add_all(dataset, stories)
        prepare(dataset, models=False)
        print("pairs offered as a diff, both waiting:", offered(dataset, ids, pairs))

    later = {j for _, j in pairs}
    across = [(i, j) for i, j in pairs if i not in later]
    for name, since in (("lately", []), ("2,000 reviews ago", others)):
        with Dataset.open(folder / f"{len(since)}.db", create=True) as dataset:
            earlier = [story for row, story in enumerate(stories) if row not in later]
            add_all(dataset, earlier + since, reviewed=True)
            ids = add_all(dataset, stories)
            prepare(dataset, models=False)
            print(f"  one of them reviewed {name}:", offered(dataset, ids, across))


def changed_words(one, other):
    """Every word that differs in more than case, whatever it is."""
    old, new = (f"{article.title} {article.text}".upper().split() for article in (one, other))
    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [word for tag, a, b, c, d in edits if tag != "equal" for word in old[a:b] + new[c:d]]


def report_natural_twins(wire):
    twins = defaultdict(list)
    for story in wire:
        twins[wording_hash(story)].append(story)
    pairs = [pair for key, same in twins.items() if key for pair in combinations(same, 2)]
    changed = [words for pair in pairs if (words := changed_words(*pair))]
    print(f"pairs with one wording in all {len(wire):,} stories: {len(pairs)}")
    print(f"  with any word changed: {len(changed)}", *changed)


def edited(story, kind, chance):
    pattern, replacement = EDITS[kind]
    if not (places := list(re.finditer(pattern, story.text))):
        return None
    found = chance.choice(places)
    new = replacement(found) if callable(replacement) else found.expand(replacement)
    return replace(story, text=story.text[: found.start()] + new + story.text[found.end() :])


def trials(stories):
    """(what was done, the reviewed story, its copy). Each trial has a title of its own."""
    chance = random.Random(1)
    for number, story in enumerate(each for each in stories if len(each.text.split()) >= 110):
        for kind in EDITS:
            if copy := edited(story, kind, chance):
                yield kind, story, copy
        marked = replace(story, title=f"Again: {story.title}")
        lines = DISGUISED_LINES[number % len(DISGUISED_LINES)]
        yield "like a byline", *(replace(marked, text=f"{x}\n\n{story.text}") for x in lines)
        endings = DISGUISED_ENDINGS[number % len(DISGUISED_ENDINGS)]
        yield "like an outlet", *(replace(story, title=f"{story.title} - {x}") for x in endings)
        text = f"Advertisement\n\n{story.text}\n\n© 1987 Reuters. All rights reserved."
        title = f"{story.title.lower()} - Riverton Gazette"
        yield "only boilerplate", story, replace(story, title=title, text=text.replace("'", "’"))


def report_edits(folder, stories):
    kinds, sources, copies = zip(*trials(stories), strict=True)
    urls = (f"https://news.example/trial/{number}" for number in count())
    distinct = {(source.title, source.text): source for source in sources}.values()
    with Dataset.open(folder / "edits.db", create=True) as dataset:
        add_all(dataset, [replace(each, url=next(urls)) for each in distinct], reviewed=True)
        ids = add_all(dataset, [replace(each, url=next(urls)) for each in copies])
        prepare(dataset, models=False)
        carried = Counter(
            k for k, each in zip(kinds, ids, strict=True) if reviews_of(dataset, each)
        )
    flagged = Counter(
        kind
        for kind, source, copy in zip(kinds, sources, copies, strict=True)
        if kind in EDITS and diff_articles(source.text, copy.text).changes_that_matter
    )
    print("copies with one edit: made, carried over, flagged by the diff")
    for kind, made in Counter(kinds).items():
        print(f"  {kind:18}{made:6}{carried[kind]:6}{flagged.get(kind, '-'):>6}")


def diff_milliseconds(old, new):
    started = time.process_time()
    diff_articles(old, new)
    return (time.process_time() - started) * 1000


def report_diff_times(name, articles, pairs):
    times = [diff_milliseconds(articles[i].text, articles[j].text) for i, j in pairs]
    cuts = quantiles(times, n=20, method="inclusive")
    print(f"diff of {len(times)} {name} pairs: median {cuts[9]:.1f} ms CPU, p95 {cuts[18]:.1f} ms")


def report_long_diffs(news):
    def long_text(articles):
        return " ".join("\n\n".join(each.text for each in articles).split(" ")[:100_000])

    text, other = long_text(news[:200]), long_text(news[200:400])
    reworded = text.replace(" the ", " a ")
    for name, old, new in (
        ("one edit", text, text.replace(" the ", " a ", 1)),
        ("edited throughout", text, reworded),
        ("the same as one paragraph", text.replace("\n\n", " "), reworded.replace("\n\n", " ")),
        ("unrelated", text, other),
    ):
        print(f"diff of 100,000 words, {name}: {diff_milliseconds(old, new):.0f} ms CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--start", type=int, default=10_000, help="the first story's number")
    options = parser.parse_args()
    wire = read_articles(options.data / "wire-1987.jsonl.gz")
    news = read_articles(options.data / "news-2020.jsonl.gz")
    stories = wire[options.start : options.start + STORIES]
    pairs = overlapping_pairs(stories)
    with TemporaryDirectory() as temporary:
        report_offers(Path(temporary), stories, pairs, news[:STORIES])
        report_natural_twins(wire)
        report_edits(Path(temporary), stories)
    report_diff_times("wire", stories, pairs)
    labelled = [
        article
        for name in ("attacks-train", "attacks-dev")
        for article in read_articles(options.data / f"{name}.jsonl")
    ]
    report_diff_times("full-length", labelled, overlapping_pairs(labelled))
    report_long_diffs(news)


if __name__ == "__main__":
    main()
