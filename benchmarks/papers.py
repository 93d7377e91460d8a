"""Scores the papers' models beside the default engine on both dev files, or times them.

    python -m benchmarks.papers DATA MODELS [--only NAME...] [--time ARTICLES]

MODELS is the folder that `nightdesk train` put them in. T5's answers are kept there, so that its
three variants, and a second run, never ask a question twice. Timing takes each file's last
articles, works everything out afresh, leaves out loading, and counts a paper's model without the
default engine that fills its other fields.
"""

import argparse
import json
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.labelled import CODEBOOKS, READER, labelled
from nightdesk.core.pipeline.evaluation import evaluate
from nightdesk.core.suggest import SHIPPED
from nightdesk.core.suggest.default.engine import DefaultEngine
from nightdesk.core.suggest.default.heads import heads_in
from nightdesk.core.suggest.model import blank
from nightdesk.core.suggest.papers import PAPER_MODELS, load_paper_model, paper_folder_name
from nightdesk.core.suggest.papers.t5_network import AnswerGenerator, GeneratedAnswer
from nightdesk.core.suggest.reading.reader import Reader, open_cache

HEADLINES = {
    "protests": "has_protest_f1 skippable count_weighted_f1 tag_f1 edits_saved_ratio",
    "attacks": "victim_name_f1 violation_f1 perpetrator_type country city year edits_saved_ratio",
}


def remember_answers(generator: AnswerGenerator, afresh):
    trained = (generator.folder / "model.safetensors").stat().st_mtime_ns
    path = generator.folder.with_name(f"t5-answers-{trained}.jsonl")
    path.touch()
    known = {} if afresh else dict(map(json.loads, path.read_text().splitlines()))
    really_ask = generator.ask

    def ask(prompts, longest):
        with path.open("a") as file:
            for prompt, answers in really_ask(set(prompts) - known.keys(), longest).items():
                known[prompt] = [(answer.text, answer.confidence) for answer in answers]
                file.write(json.dumps([prompt, known[prompt]]) + "\n")
        return {
            prompt: [GeneratedAnswer(*answer) for answer in known[prompt]] for prompt in prompts
        }

    generator.ask = ask


def headline_figures(model, coded, topic):
    figures = evaluate(model, coded, CODEBOOKS[topic], main_only=True)
    return "  ".join(f"{name} {figures[name]}" for name in HEADLINES[topic].split())


def seconds_an_article(model, articles, topic):
    def run(some):
        if isinstance(model, DefaultEngine):
            model.suggest(some, {topic: CODEBOOKS[topic]})
        else:
            model.reviser.revise(some, [blank(topic)] * len(some), CODEBOOKS[topic])

    warm_up, *sample = articles
    run([replace(warm_up, text=warm_up.text[:500])])
    wall, cpu = time.perf_counter(), time.process_time()
    run(sample)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return f"{wall / len(sample):.3f} s an article ({cpu / len(sample):.3f} s of CPU)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path)
    parser.add_argument("--only", nargs="+", choices=["shipped", *PAPER_MODELS])
    parser.add_argument("--time", type=int, metavar="ARTICLES")
    arguments = parser.parse_args()
    with TemporaryDirectory() as empty:
        if arguments.time:
            os.environ["NIGHTDESK_READINGS"] = f"{empty}/readings.db"
        reader = Reader(open_cache()) if arguments.time else READER
        default = DefaultEngine("shipped", reader, heads_in(SHIPPED))
        for topic in HEADLINES:
            coded = labelled(arguments.data / f"{topic}-dev.jsonl")
            names = ["shipped", *(name for name, its in PAPER_MODELS.items() if its == topic)]
            for name in (name for name in names if name in (arguments.only or names)):
                folder = arguments.models / paper_folder_name(name)
                model = default if name == "shipped" else load_paper_model(folder, default, name)
                if name.startswith("t5-"):
                    remember_answers(model.reviser.generator, afresh=bool(arguments.time))
                if arguments.time:
                    articles = [each.article for each in coded[-arguments.time - 1 :]]
                    result = seconds_an_article(model, articles, topic)
                else:
                    result = headline_figures(model, coded, topic)
                print(f"{topic:9}{name:18}{result}", flush=True)


if __name__ == "__main__":
    main()
