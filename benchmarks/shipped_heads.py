"""Refits the heads that ship with nightdesk, from the train files. No dev file is read.

python -m benchmarks.shipped_heads DATA
"""

import argparse
from pathlib import Path

from benchmarks.attack_heads import without_attacks
from benchmarks.labelled import CODEBOOKS, READER, labelled
from nightdesk.core.pipeline.learning import read_examples
from nightdesk.core.suggest.heads import SHIPPED, Heads, heads_path, save_heads
from nightdesk.core.suggest.training import fit_heads


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for name, codebook in CODEBOOKS.items():
        coded = labelled(data, name, "train") + (without_attacks(data) if name == "attacks" else [])
        heads = fit_heads(read_examples(coded, name, READER), READER, codebook, Heads())
        save_heads(heads, path := heads_path(SHIPPED, name))
        print(f"{path}: {len(coded)} articles, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
