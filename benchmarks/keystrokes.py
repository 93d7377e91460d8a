"""Keys per article for a scripted coder, with and without the models' pre-fills.

python -m benchmarks.keystrokes DATA [--split train]
"""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.scripted_coder import ScriptedCoder, pair_up, wrong_fields
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.formats.jsonl import read_records
from nightdesk.core.pipeline.prefill import prefill
from nightdesk.core.suggest.choosing import Models
from nightdesk.core.suggest.labels import is_background
from nightdesk.tui.keymap import load_keymap


def labels_of(coded, codebook):
    """Without the attacks that an article only recalls."""
    return [each.values for each in coded.reports[codebook.name] if not is_background(each)]


def is_right(codebook, review, wanted):
    given = [report.values for report in review.reports]
    same = pair_up(given, wanted, lambda a, b: len(wrong_fields(codebook, a, b)), 0)
    return len(same) == len(given) == len(wanted)


def code_file(path, name, folder, with_prefills):
    """Keys per article, and how many articles ended with exactly their labels."""
    (folder / "nightdesk.toml").write_text(f'codebooks = ["{name}"]\nblank_share = 0\n')
    with Dataset.open(folder / "data.db", create=True) as dataset:
        codebook = dataset.codebooks[name]
        labels = {
            add_article(dataset, coded.article).article_id: labels_of(coded, codebook)
            for coded in read_records(path, dataset.codebooks)
        }
        if with_prefills:
            # With no database of its own, the model keeps its readings for the next run.
            prefill(dataset, model=Models(folder, dataset.settings, has_database=False).load())
        with closing(Sitting(dataset, "script")) as sitting:
            coder = ScriptedCoder(sitting, load_keymap(dataset.all_codebooks.values()))
            while sitting.sheet:
                coder.code(codebook, labels[sitting.sheet.opened.article.id])
        right = sum(is_right(codebook, reviews_of(dataset, n)[name], labels[n]) for n in labels)
    return coder.keys / len(labels), f"{right} of {len(labels)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="dev")
    arguments = parser.parse_args()
    for name, stem in (("protests", "protests"), ("attacks", "every-attack")):
        keys = []
        for with_prefills in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                path = arguments.data / f"{stem}-{arguments.split}.jsonl"
                per_article, right = code_file(path, name, Path(folder), with_prefills)
            keys.append(per_article)
            form = "pre-filled" if with_prefills else "blank form"
            print(f"{name:9} {form}: {per_article:5.1f} keys an article, {right} exactly right")
        print(f"{name:9} pre-fills leave {keys[1] / keys[0]:.0%} of the keys")
