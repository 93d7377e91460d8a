"""The night's work in one go: backup, crawl, prepare, and retrain when due."""

from collections.abc import Iterator
from functools import partial

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.jobs import Progress, no_progress, running_alone
from nightdesk.core.records import Record
from nightdesk.core.text import clean_line


class StepOutcome(Record, frozen=True):
    """How one step of the night's work ended."""

    summary: str = ""
    problem: str | None = None
    """Set if the step failed, wholly or in part."""


def nightly(
    dataset: Dataset, models: bool = True, progress: Progress = no_progress
) -> Iterator[tuple[str, StepOutcome]]:
    """Each step's name and outcome, as it ends. Every step runs, whatever became of the others.

    The steps save as they go, so running this again after a kill takes up what is left.
    """
    steps = {
        "backup": partial(_back_up, dataset),
        "crawl": partial(_crawl, dataset, progress),
        "prepare": partial(_prepare, dataset, models, progress),
    }
    if models:
        steps["retrain"] = partial(_retrain, dataset, progress)
    with running_alone(dataset.store.path, "nightly"):
        for name, step in steps.items():
            try:
                outcome = step()
            except (NightdeskError, OSError) as error:
                outcome = StepOutcome(problem=str(error))
            except Exception as error:  # a broken model library must not cost the night's articles
                outcome = StepOutcome(problem=clean_line(f"{type(error).__name__}: {error}"))
            yield name, outcome


# Each step imports its own libraries, so that one which fails to load stops only that step.


def _back_up(dataset: Dataset) -> StepOutcome:
    from nightdesk.core.store.backups import back_up

    return StepOutcome(str(back_up(dataset.store, dataset.settings.backups_kept)))


def _crawl(dataset: Dataset, progress: Progress) -> StepOutcome:
    from nightdesk.core.crawl.crawler import crawl

    crawled = crawl(dataset, progress)
    return StepOutcome(crawled.summary(), crawled.problem)


def _prepare(dataset: Dataset, models: bool, progress: Progress) -> StepOutcome:
    from nightdesk.core.pipeline.prepare import prepare

    dataset.follow_codebooks()  # a coder may have switched one during the crawl
    prepared = prepare(dataset, models, progress)
    return StepOutcome(str(prepared), prepared.models_problem)


def _retrain(dataset: Dataset, progress: Progress) -> StepOutcome:
    from nightdesk.core.pipeline.training import retrain_if_due

    return StepOutcome(" ".join(map(str, retrain_if_due(dataset, progress))) or "Not due.")
