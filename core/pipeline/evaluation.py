"""Scores a model on reviewed articles."""

from collections.abc import Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.progress import Progress, no_progress
from nightdesk.core.records import CodedArticle, Suggestion
from nightdesk.core.suggest.batches import suggest_in_batches
from nightdesk.core.suggest.engine import Engine, blank
from nightdesk.core.suggest.model import Model
from nightdesk.core.suggest.scoring import Figures, case_of, score
from nightdesk.core.suggest.training import fingerprint


def evaluate(
    model: Model,
    coded: Sequence[CodedArticle],
    codebook: Codebook,
    progress: Progress = no_progress,
) -> Figures:
    """Every article must have been reviewed under the codebook."""
    reported = (each.reports[codebook.name] for each in coded)
    suggested = suggestions_under(model, coded, codebook, progress)
    return score(codebook, list(map(case_of, reported, suggested)))


def suggestions_under(
    model: Model,
    coded: Sequence[CodedArticle],
    codebook: Codebook,
    progress: Progress = no_progress,
) -> list[Suggestion]:
    """An article that the model fails on counts as a blank form."""
    name = codebook.name
    suggested: list[Suggestion] = []
    progress(f"Scoring {name}", 0, len(coded))
    for batch in suggest_in_batches(model, (each.article for each in coded), {name: codebook}):
        suggested += [found[name] if found else blank(name) for _, found in batch]
        progress(f"Scoring {name}", len(suggested), len(coded))
    return suggested


def unlearnt(model: Model, coded: Sequence[CodedArticle], codebook: Codebook) -> list[CodedArticle]:
    """The reviews that the engine was not fitted on: the only fair test of it."""
    name = codebook.name
    heads = model.heads.get(name) if isinstance(model, Engine) else None
    learnt = heads.learnt if heads else frozenset()
    return [c for c in coded if fingerprint(c.article, c.reports[name], codebook) not in learnt]
