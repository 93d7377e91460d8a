"""Plots the edits saved on the dev files as reviews are added, 50 at a time.

    python -m benchmarks.learning_curve DATA [--svg docs/learning-curve.svg]

The first 50 train articles stand in for the shipped heads. Each later point refits on top of
them, as `nightdesk train` does, and is kept only if its held-out trial passes.
"""

import argparse
import time
from pathlib import Path

from benchmarks.labelled import CODEBOOKS, READER, TRAIN_FILES, labelled
from nightdesk.core.pipeline.learning import read_examples
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.scoring import score
from nightdesk.core.suggest.training import cases_for, fit_heads, hold_out, try_refit

STEP = 50
COLOURS = {"protests": "#0072b2", "attacks": "#d55e00"}


def curve(data, name):
    """Each point is the number of articles, the edits saved, and whether the refit was taken."""
    codebook, coded = CODEBOOKS[name], labelled(data / TRAIN_FILES[name])
    examples = read_examples(coded, codebook, READER)
    dev = read_examples(
        labelled(data / TRAIN_FILES[name].replace("train", "dev")), codebook, READER
    )
    first = current = fit_heads(examples[:STEP], READER, codebook, Heads())
    for count in range(STEP, len(examples) + 1, STEP):
        started, taken = time.process_time(), True
        if reviews := examples[STEP:count]:
            held = hold_out(reviews, codebook, current)
            trial = try_refit(reviews, held, READER, codebook, first, current)
            if taken := trial.passed and not trial.additions_only:
                current = fit_heads(reviews, READER, codebook, first)
        seconds = time.process_time() - started
        ratio = score(codebook, cases_for(dev, READER, codebook, current))["edits_saved_ratio"]
        verdict = "taken" if taken else "refused"
        print(
            f"{name:9}{count:4} articles  {ratio:.2f}  {verdict}, {seconds:.1f} s of CPU",
            flush=True,
        )
        yield count, ratio, taken


def svg(curves):
    points = [point for each in curves.values() for point in each]
    most, top = max(p[0] for p in points), int(4 * max(p[1] for p in points)) / 4 + 0.25

    def x(count):
        return round(80 + 440 * (count - STEP) / (most - STEP))

    def y(ratio):
        return round(290 - 240 * (ratio - 1) / (top - 1))

    def text(left, down, words, more=""):
        return f'<text x="{left}" y="{down}" {more}>{words}</text>'

    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 350" font-family="sans-serif" '
        'font-size="13"><rect width="640" height="350" fill="white"/>',
        text(20, 26, "Edits for a blank form ÷ edits for the pre-fill, on the dev files"),
        text(300, 336, "articles learnt from (○ refit refused)", 'text-anchor="middle"'),
    ]
    for ratio in (quarters / 4 for quarters in range(4, int(4 * top) + 1)):
        parts.append(f'<path d="M65 {y(ratio)}H530" stroke="#ddd"/>')
        parts.append(text(56, y(ratio) + 4, f"{ratio:.2f}", 'text-anchor="end"'))
    parts += [text(x(n), 312, n, 'text-anchor="middle"') for n in range(STEP, most + 1, STEP)]
    label_at = 0
    for name, each in sorted(curves.items(), key=lambda pair: -pair[1][-1][1]):
        ink = f'stroke="{COLOURS[name]}" stroke-width="2"'
        line = " ".join(f"{x(count)},{y(ratio)}" for count, ratio, _ in each)
        parts.append(f'<polyline points="{line}" fill="none" {ink}/>')
        for count, ratio, taken in each:
            fill = COLOURS[name] if taken else "white"
            parts.append(f'<circle cx="{x(count)}" cy="{y(ratio)}" r="4" fill="{fill}" {ink}/>')
        label_at = max(label_at + 16, y(each[-1][1]) + 4)
        parts.append(text(536, label_at, f"{name} {each[-1][1]:.2f}", f'fill="{COLOURS[name]}"'))
    return "\n".join([*parts, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--svg", type=Path)
    arguments = parser.parse_args()
    curves = {name: list(curve(arguments.data, name)) for name in CODEBOOKS}
    if arguments.svg:
        arguments.svg.write_text(svg(curves), encoding="utf-8")


if __name__ == "__main__":
    main()
