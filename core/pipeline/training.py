"""Refits the default engine on reviews, and replaces it only if the refit is no worse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset import Dataset
from nightdesk.core.jobs import Progress, no_progress
from nightdesk.core.pipeline.labelled import reviewed_by_team, story_numbers
from nightdesk.core.records import CodedArticle, Record
from nightdesk.core.store.reviews import latest_review_id, note_training, read_since_training
from nightdesk.core.suggest import SHIPPED
from nightdesk.core.suggest.choosing import Models
from nightdesk.core.suggest.default.engine import ARTICLES_PER_READ
from nightdesk.core.suggest.default.fitting import (
    FEWEST_HELD_OUT,
    FEWEST_REVIEWS,
    TrainingExample,
    Trial,
    fingerprint,
    fit_heads,
    hold_out,
    try_refit,
    with_additions,
)
from nightdesk.core.suggest.default.heads import (
    Heads,
    heads_in,
    heads_path,
    is_stale,
    release,
    save_heads,
    usable_heads_in,
)
from nightdesk.core.suggest.mentions.analysis import analyse
from nightdesk.core.suggest.reading.english import is_readable
from nightdesk.core.suggest.reading.reader import Reader
from nightdesk.core.text import counted

MOST_REVIEWS = 2000
"""The latest ones under each codebook, so that a refit does not slow as the years go by."""


class Outcome(Record, frozen=True):
    codebook: str
    message: str
    saved: bool = False
    too_few: bool = False

    def __str__(self) -> str:
        return f"{self.codebook}: {self.message}"


@dataclass(frozen=True)
class Training:
    models: Models
    out: Path | None = None
    """Where the heads go. By default they become the team's model."""
    fresh: bool = False
    """Start from nothing, rather than from the shipped heads."""
    force: bool = False
    """Replace the heads without a trial."""
    progress: Progress = no_progress

    def train(
        self, coded: Sequence[CodedArticle], codebooks: Mapping[str, Codebook]
    ) -> list[Outcome]:
        readable = [each for each in coded if is_readable(each.article)]
        return [
            self._train([each for each in readable if name in each.reports], codebook)
            for name, codebook in codebooks.items()
        ]

    def _train(self, coded: Sequence[CodedArticle], codebook: Codebook) -> Outcome:
        name, reader = codebook.name, self.models.reader
        if len(coded) < FEWEST_REVIEWS:
            message = (
                f"Too few reviews to learn from: {len(coded)} with English text, and it takes "
                f"{FEWEST_REVIEWS}. Review more articles, or train on a labelled file."
            )
            return Outcome(name, message, too_few=True)
        folder = self.out or self.models.home_of("default")
        shipped = heads_in(SHIPPED, name).get(name)
        prior = shipped if shipped and not self.fresh else Heads()
        current = None if self.force else usable_heads_in(folder, name).get(name)
        on_trial = not self.force and (current is not None or self.out is None)
        current = current or shipped or Heads()
        prints = {fingerprint(each.article, each.reports[name], codebook) for each in coded}
        if on_trial and prints <= current.learnt:
            return Outcome(name, f"Nothing to do: the model has learnt all {len(coded):,} reviews.")
        examples = read_examples(coded, codebook, reader, self.progress)
        task, trial = f"Fitting {name}", None
        self.progress(task, 0, 2)
        if on_trial:
            held = hold_out(examples, codebook, current)
            if len(held) < FEWEST_HELD_OUT:
                message = (
                    f"Too few new reviews to test a refit on: it takes {FEWEST_HELD_OUT} of "
                    "separate stories, one of them with an event. Review more articles."
                )
                return Outcome(name, message, too_few=True)
            trial = try_refit(examples, held, reader, codebook, prior, current)
            if not trial.passed:
                return Outcome(name, f"Kept the current model. {_verdict(trial)}")
        self.progress(task, 1, 2)
        heads, what = fit_heads(examples, reader, codebook, prior), ""
        if trial and trial.additions_only:
            heads, what = with_additions(current, heads), "only the new tags and fields "
        save_heads(replace(heads, fits_with=release(name)), heads_path(folder, name))
        self.progress(task, 2, 2)
        message = f"Learnt {what}from {len(examples):,} reviews, and saved in {folder}."
        if trial:
            message += f" {_verdict(trial)}"
        if prints <= prior.learnt:
            message += " The shipped heads had learnt them already: --fresh starts from nothing."
        return Outcome(name, message, saved=True)

    def train_on_team(self, dataset: Dataset) -> list[Outcome]:
        latest = latest_review_id(dataset.store)
        outcomes = self.train(reviewed_by_team(dataset, MOST_REVIEWS), dataset.codebooks)
        if self.out is None and not all(outcome.too_few for outcome in outcomes):
            note_training(dataset.store, latest)
        return outcomes


def retrain_if_due(dataset: Dataset, progress: Progress = no_progress) -> list[Outcome]:
    """Due `retrain_after_reviews` articles after the last attempt, and after an upgrade."""
    models = Models(dataset.folder, dataset.settings)
    own = heads_in(models.home_of("default"))
    is_due = read_since_training(dataset.store) >= dataset.settings.retrain_after_reviews
    if not (is_due or any(is_stale(own[name], name) for name in dataset.codebooks.keys() & own)):
        return []
    return Training(models, progress=progress).train_on_team(dataset)


def read_examples(
    coded: Sequence[CodedArticle],
    codebook: Codebook,
    reader: Reader,
    progress: Progress = no_progress,
) -> list[TrainingExample]:
    task, readings = f"Reading for {codebook.name}", []
    for start in range(0, len(coded), ARTICLES_PER_READ):
        progress(task, start, len(coded))
        part = reader.read([each.article for each in coded[start : start + ARTICLES_PER_READ]])
        analyse(part, reader, [codebook])  # so that the marks are cached while the bar moves
        readings += part
    progress(task, len(coded), len(coded))
    reports = (each.reports[codebook.name] for each in coded)
    return list(map(TrainingExample, readings, reports, story_numbers(coded)))


def _verdict(trial: Trial) -> str:
    return (
        f"On {trial.reviews} held-out reviews, the refit left "
        f"{counted(trial.edits_after, 'edit')} to make, against {trial.edits_now:,} before."
    )
