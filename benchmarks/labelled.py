"""The labelled files and the shipped model, for the benchmarks of suggestions."""

import gzip
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.pipeline.evaluation import suggestions_under
from nightdesk.core.pipeline.labelled import reviewed_in_files
from nightdesk.core.suggest import SHIPPED
from nightdesk.core.suggest.default.engine import DefaultEngine
from nightdesk.core.suggest.default.heads import heads_in
from nightdesk.core.suggest.reading.english import is_readable
from nightdesk.core.suggest.reading.reader import Reader, open_cache

CODEBOOKS = load_codebooks()
READER = Reader(open_cache())
TRAINING = Path(__file__).with_name("training")
TRAIN_FILES = {"attacks": "every-attack-train.jsonl", "protests": "protests-train.jsonl"}
UNLABELLED_FILES = ("news-2020.jsonl.gz", "wikinews.jsonl.gz")
DEV_FILES = {
    "every-attack-dev.jsonl": "attacks",
    "protests-dev.jsonl": "protests",
    "local-protests-dev.jsonl": "protests",
}


def labelled(path):
    return reviewed_in_files([path], CODEBOOKS)


def shipped_suggestions(coded, name):
    engine = DefaultEngine("shipped", READER, heads_in(SHIPPED))
    return suggestions_under(engine, coded, CODEBOOKS[name], beside=CODEBOOKS)


def training_sets(data, name):
    """What the shipped weights learn from under one codebook, by source. No dev file is read.

    `training/` has model-written fiction, and model-made labels for articles of DATA's.
    """
    codebooks = {name: CODEBOOKS[name]}
    with (TRAINING / f"{name}-labels.jsonl").open(encoding="utf-8") as lines:
        labels = {record["id"]: record for record in map(json.loads, lines)}
    with TemporaryDirectory() as folder:
        joined = Path(folder, "labelled.jsonl")
        with joined.open("w", encoding="utf-8") as out:
            for file in UNLABELLED_FILES:
                with gzip.open(data / file, "rt", encoding="utf-8") as lines:
                    for record in map(json.loads, lines):
                        if record["id"] in labels:
                            print(json.dumps(record | labels[record["id"]]), file=out)
        files = {
            "train": data / TRAIN_FILES[name],
            "other news": joined,
            "fiction": TRAINING / f"{name}-fiction.jsonl",
        }
        return {
            source: [c for c in reviewed_in_files([file], codebooks) if is_readable(c.article)]
            for source, file in files.items()
        }
