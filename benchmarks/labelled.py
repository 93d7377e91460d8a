"""The labelled files and the shipped model, for the benchmarks of suggestions."""

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.pipeline.evaluation import suggestions_under
from nightdesk.core.pipeline.labelled import reviewed_in_files
from nightdesk.core.suggest.engine import Engine
from nightdesk.core.suggest.heads import SHIPPED, heads_in
from nightdesk.core.suggest.reader import Reader, open_cache

CODEBOOKS = load_codebooks()
READER = Reader(open_cache())
DEV_FILES = {
    "every-attack-dev.jsonl": "attacks",
    "protests-dev.jsonl": "protests",
    "local-protests-dev.jsonl": "protests",
}


def labelled(path):
    return reviewed_in_files([path], CODEBOOKS)


def shipped_suggestions(coded, name):
    engine = Engine("shipped", READER, heads_in(SHIPPED))
    return suggestions_under(engine, coded, CODEBOOKS[name], beside=CODEBOOKS)
