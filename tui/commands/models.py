"""`suggest`, `train` and `evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nightdesk.core.codebook import Codebook, load_codebooks
from nightdesk.core.dataset.base import active_codebooks
from nightdesk.core.errors import NightdeskError
from nightdesk.core.settings import load_settings
from nightdesk.core.text import counted
from nightdesk.tui.commands.invocation import Invocation
from nightdesk.tui.commands.progress import progress_bars

if TYPE_CHECKING:
    from nightdesk.core.suggest.choosing import Models

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
MODEL_HELP = "A model's name, or a folder that `train` wrote. Default: the one in nightdesk.toml."


def _models_and_codebooks(invocation: Invocation) -> "tuple[Models, dict[str, Codebook]]":
    """From the folder where the database is, or would be."""
    from nightdesk.core.suggest.choosing import Models

    folder = invocation.db.parent
    models = Models(folder, load_settings(folder), has_database=invocation.db.exists())
    return models, active_codebooks(models.settings, load_codebooks(folder))


@click.command("suggest")
@click.argument("file", type=FILE)
@click.option("--model", metavar="NAME|DIR", help=MODEL_HELP)
@click.pass_obj
def suggest_command(invocation: Invocation, file: Path, model: str | None) -> None:
    """Print suggestions for a file of records, as JSON Lines. Needs no database."""
    from nightdesk.core.pipeline.suggesting import suggest_for_file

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
    from nightdesk.core.pipeline.learning import MOST_REVIEWS, Training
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
@click.option("--model", metavar="NAME|DIR", help=MODEL_HELP)
@click.option(
    "--latest",
    type=click.IntRange(min=1),
    default=500,
    show_default=True,
    help="How many of the team's reviews to score on.",
)
@click.option("--json", "as_json", is_flag=True, help="An object of figures for each codebook.")
@click.pass_obj
def evaluate_command(
    invocation: Invocation, file: Path | None, model: str | None, latest: int, as_json: bool
) -> None:
    """Score a model on a labelled file, or else on the team's reviews that it has not learnt."""
    from nightdesk.core.pipeline.evaluation import evaluate, has_main_attacks_only, unlearnt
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
    chosen = models.load(model)
    main_only = file is not None and has_main_attacks_only(coded)
    figures = {}
    for name, codebook in codebooks.items():
        if reviewed := [each for each in coded if name in each.reports]:
            fair = unlearnt(chosen, reviewed, codebook)
            scored = reviewed if file else fair or reviewed
            said = f"{name}: {chosen.name} on {counted(len(scored), 'review')}."
            if learnt := len(scored) - len(fair):
                said += f" It has learnt {learnt:,} of them, so these figures flatter it."
            click.echo(said, err=True)
            with progress_bars() as progress:
                figures[name] = evaluate(
                    chosen, scored, codebook, progress, beside=active, main_only=main_only
                )
    tables = (
        "\n".join([name, *(f"{key:25} {'-' if n is None else n}" for key, n in table.items())])
        for name, table in figures.items()
    )
    click.echo(json.dumps(figures) if as_json else "\n\n".join(tables))
