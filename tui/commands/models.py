"""`suggest`, `train` and `evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nightdesk.core.codebook import Codebook, load_codebooks
from nightdesk.core.dataset.base import active_codebooks
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import CodedArticle
from nightdesk.core.settings import load_settings
from nightdesk.core.text import counted
from nightdesk.tui.commands.invocation import Invocation
from nightdesk.tui.commands.progress import progress_bars

if TYPE_CHECKING:
    from nightdesk.core.suggest.choosing import Models
    from nightdesk.core.suggest.scoring.facts import Figures

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
MODEL_HELP = "A model's name, or a folder that `train` wrote. Default: the one in nightdesk.toml."


def _models_and_codebooks(invocation: Invocation) -> "tuple[Models, dict[str, Codebook]]":
    """From the folder where the database is, or would be."""
    from nightdesk.core.suggest.choosing import Models

    def reviews() -> list[CodedArticle]:
        from nightdesk.core.pipeline.labelled import MOST_EXAMPLES, reviewed_by_team

        return reviewed_by_team(invocation.open(), MOST_EXAMPLES) if has_database else []

    folder, has_database = invocation.db.parent, invocation.db.exists()
    models = Models(folder, load_settings(folder), has_database, reviews)
    return models, active_codebooks(models.settings, load_codebooks(folder))


@click.command("suggest")
@click.argument("file", type=FILE)
@click.option("--model", metavar="NAME|DIR", help=MODEL_HELP)
@click.pass_obj
def suggest_command(invocation: Invocation, file: Path, model: str | None) -> None:
    """Print suggestions for a file of records, as JSON Lines. Needs no database."""
    from nightdesk.core.pipeline.prefill import suggest_for_file

    models, codebooks = _models_and_codebooks(invocation)
    with progress_bars() as progress:
        for record in suggest_for_file(models.load(model), file, codebooks, progress):
            click.echo(json.dumps(record))


@click.command("train")
@click.argument("files", nargs=-1, type=FILE)
@click.option("--model", default="default", metavar="NAME", help="`default`, or a paper's model.")
@click.option("--base", metavar="CHECKPOINT", help="What a paper's model starts from.")
@click.option("--steps", type=click.IntRange(min=1), help="Bounds a paper model's training.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save here, and leave the team's model as it is.",
)
@click.option("--fresh", is_flag=True, help="Start from nothing, not from the shipped heads.")
@click.option("--force", is_flag=True, help="Replace the heads without a held-out test.")
@click.pass_obj
def train_command(
    invocation: Invocation,
    files: tuple[Path, ...],
    model: str,
    base: str | None,
    steps: int | None,
    out: Path | None,
    fresh: bool,
    force: bool,
) -> None:
    """Fit a model on labelled files, or else on the team's reviews.

    The default model is replaced only if held-out reviews say that the new one is no worse.
    """
    from nightdesk.core.pipeline.labelled import reviewed_by_team, reviewed_in_files
    from nightdesk.core.pipeline.training import MOST_REVIEWS, Training
    from nightdesk.core.suggest.papers import PAPER_MODELS, train_paper_model

    if model != "default" and model not in PAPER_MODELS:
        names = ", ".join(["default", *PAPER_MODELS])
        raise NightdeskError(f"Cannot train {model!r}. Give --model one of: {names}.")
    if model == "default" and (base or steps):
        click.echo("--base and --steps are for the papers' models, and are ignored.", err=True)
    models, codebooks = _models_and_codebooks(invocation)
    coded = reviewed_in_files(files, load_codebooks(models.folder))
    with progress_bars() as progress:
        training = Training(models, out, fresh, force, progress)
        if model in PAPER_MODELS:
            coded = coded if files else reviewed_by_team(invocation.open())
            home = out or models.home_of(model)
            said = train_paper_model(
                model, coded, codebooks, home, base=base, steps=steps, progress=progress
            )
        else:
            if files:
                labelled = {
                    n: c for n, c in codebooks.items() if any(n in e.reports for e in coded)
                }
                if out is None and invocation.db.exists():
                    # These heads replace the team's, so they must know what the team has taught.
                    coded = [*coded, *reviewed_by_team(invocation.open(), MOST_REVIEWS)]
                outcomes = training.train(coded, labelled or codebooks)
            else:
                outcomes = training.train_on_team(invocation.open())
            if all(outcome.too_few for outcome in outcomes):
                raise NightdeskError(str(outcomes[0]))
            said = "\n".join(map(str, outcomes))
    click.echo(said)


@click.command("evaluate")
@click.argument("file", type=FILE, required=False)
@click.option(
    "--model",
    "choices",
    metavar="NAME|DIR",
    multiple=True,
    help=f"{MODEL_HELP} Repeat it to compare models.",
)
@click.option(
    "--latest",
    type=click.IntRange(min=1),
    default=500,
    show_default=True,
    help="How many of the team's reviews to score on.",
)
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="An object of figures for each codebook.",
)
@click.pass_obj
def evaluate_command(
    invocation: Invocation, file: Path | None, choices: tuple[str, ...], latest: int, as_json: bool
) -> None:
    """Score models on a labelled file, or else on the team's reviews that none has learnt."""
    from nightdesk.core.pipeline import evaluation
    from nightdesk.core.pipeline.labelled import reviewed_by_team, reviewed_in_files

    models, active = _models_and_codebooks(invocation)
    codebooks = load_codebooks(models.folder) if file else active
    coded = (
        reviewed_in_files([file], codebooks)
        if file
        else reviewed_by_team(invocation.open(), latest)
    )
    if not coded:
        raise NightdeskError(
            "No review to score on. Review some articles, or give a labelled file."
        )
    chosen = {choice: models.load(choice) for choice in choices or [""]}
    main_only = file is not None and evaluation.has_main_attacks_only(coded)
    figures: dict[str, dict[str, Figures]] = {}
    for name, codebook in codebooks.items():
        if not (reviewed := [each for each in coded if name in each.reports]):
            continue
        fair = reviewed
        for model in chosen.values():
            fair = evaluation.unlearnt(model, fair, codebook)
        scored = reviewed if file else fair or reviewed
        for model in chosen.values():
            said = f"{name}: {model.name} on {counted(len(scored), 'review')}."
            if learnt := len(scored) - len(evaluation.unlearnt(model, scored, codebook)):
                said += f" It has learnt {learnt:,} of them, so these figures flatter it."
            click.echo(said, err=True)
        with progress_bars() as progress:
            if len(chosen) > 1:  # or the first model would pay for the reading that all share
                evaluation.suggestions_under(models.default(), scored, codebook, progress, active)
            figures[name] = {
                choice: evaluation.evaluate(
                    model, scored, codebook, progress, beside=active, main_only=main_only
                )
                for choice, model in chosen.items()
            }
    if as_json:
        by_model = {choice: {n: each[choice] for n, each in figures.items()} for choice in chosen}
        click.echo(json.dumps(by_model if len(chosen) > 1 else by_model.popitem()[1]))
    else:
        click.echo("\n\n".join(map(evaluation.side_by_side, figures, figures.values())))
