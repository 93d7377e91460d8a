"""The models of the two papers, as they describe them. Importing this loads no torch."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nightdesk.core.codebook import Codebook
from nightdesk.core.errors import NightdeskError
from nightdesk.core.jobs import Progress, no_progress
from nightdesk.core.records import CodedArticle
from nightdesk.core.suggest.model import Model, ModelLoadError
from nightdesk.core.suggest.papers.card import CARD, read_card
from nightdesk.core.suggest.reading.english import is_readable
from nightdesk.core.text import counted

PAPER_MODELS = {
    "bilstm-domain": "protests",
    "bilstm-tags": "protests",
    "bilstm-token": "protests",
    "bilstm-sentence": "protests",
    "bilstm-paragraph": "protests",
    "t5-truncation": "attacks",
    "t5-fusion": "attacks",
    "t5-hybrid": "attacks",
}
"""Each model's name, and the codebook whose fields it fills."""

FEWEST_ARTICLES = 4


def paper_folder_name(name: str) -> str:
    """The three T5 variants differ only in how they read, so they share one training."""
    return "t5" if name.startswith("t5-") else name


def is_paper_model(folder: Path) -> bool:
    return (folder / CARD).is_file()


def train_paper_model(
    name: str,
    coded: Sequence[CodedArticle],
    codebooks: Mapping[str, Codebook],
    out: Path,
    *,
    base: str | None = None,
    steps: int | None = None,
    progress: Progress = no_progress,
) -> str:
    """Train into `out`, taking up an unfinished run there, and say what was done."""
    from nightdesk.core.suggest.papers.training_loop import Run, sole_use
    from nightdesk.core.suggest.reading.device import best_device, is_out_of_memory

    if paper_folder_name(name) == "t5":
        from nightdesk.core.suggest.papers.t5_network import train_t5 as train
    else:
        from nightdesk.core.suggest.papers.bilstm import train_bilstm as train

    topic = PAPER_MODELS[name]
    if topic not in codebooks:
        raise NightdeskError(f"{name} needs the {topic} codebook. Turn it on in nightdesk.toml.")
    usable = [each for each in coded if topic in each.reports and is_readable(each.article)]
    if len(usable) < FEWEST_ARTICLES:
        raise NightdeskError(
            f"Too few reviews: {name} needs {FEWEST_ARTICLES} articles in English that were "
            f"reviewed for {topic}, and has {len(usable)}. Review more, or train on a coded file."
        )
    with sole_use(out):
        run = Run(out, f"{paper_folder_name(name)} {base} {steps}", usable, progress)
        try:
            card = train(run, name, codebooks[topic], base, steps)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            raise NightdeskError(
                f"Too little memory to train {name}. Free some and run this again to resume, "
                "or name something smaller with --base."
            ) from None
        run.finish()
    return (
        f"Trained {name} from {card.base} on {counted(card.articles, 'article')} "
        f"for {counted(card.steps, 'step')} ({best_device().type}). It is in {out}."
    )


def load_paper_model(folder: Path, default: Model, name: str | None = None) -> Model:
    """The trained model, with `default` for the fields that it does not know."""
    card = read_card(folder)
    name = name or card.name
    if name not in PAPER_MODELS or paper_folder_name(name) != paper_folder_name(card.name):
        raise ModelLoadError(f"{folder} holds {card.name}, not {name}. Train {name} first.")
    from nightdesk.core.suggest.papers.overlay import Overlay

    if paper_folder_name(name) == "t5":
        from nightdesk.core.suggest.papers.t5 import T5Reviser
        from nightdesk.core.suggest.papers.t5_network import AnswerGenerator

        return Overlay(name, PAPER_MODELS[name], T5Reviser(AnswerGenerator(folder), name), default)
    from nightdesk.core.suggest.papers.bilstm import BiLSTMReviser

    return Overlay(name, PAPER_MODELS[name], BiLSTMReviser(folder, card), default)
