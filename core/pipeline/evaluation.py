"""Scores a model on reviewed articles."""

from collections.abc import Mapping, Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.jobs import Progress, no_progress
from nightdesk.core.records import CodedArticle, Suggestion
from nightdesk.core.suggest.batches import suggest_in_batches
from nightdesk.core.suggest.engine import Engine
from nightdesk.core.suggest.model import Model, blank
from nightdesk.core.suggest.scoring import Figures, case_of, digest_figures, score
from nightdesk.core.suggest.training import fingerprint


def evaluate(
    model: Model,
    coded: Sequence[CodedArticle],
    codebook: Codebook,
    progress: Progress = no_progress,
    *,
    beside: Mapping[str, Codebook] | None = None,
    main_only: bool = False,
) -> Figures:
    """Every article must have been reviewed under the codebook.

    `beside` has the team's other codebooks, whose events take room in a digest too.
    """
    suggested = suggestions_under(model, coded, codebook, progress, beside)
    return figures_of(coded, suggested, codebook, main_only)


def figures_of(
    coded: Sequence[CodedArticle],
    suggested: Sequence[Suggestion],
    codebook: Codebook,
    main_only: bool = False,
) -> Figures:
    reported = [each.reports[codebook.name] for each in coded]
    figures = score(codebook, list(map(case_of, reported, suggested)), main_only)
    digests = [suggestion.digest for suggestion in suggested]
    if not any(digests):
        return figures
    articles = (each.article for each in coded)
    return figures | digest_figures(codebook, zip(articles, reported, digests, strict=True))


def has_main_attacks_only(coded: Sequence[CodedArticle]) -> bool:
    """Whether a file is labelled as HRDsAttack is: one attack for each article, and no more."""
    labels = [each.reports["attacks"] for each in coded if "attacks" in each.reports]
    return all(len(each) == 1 and "background" not in each[0].extras for each in labels)


def suggestions_under(
    model: Model,
    coded: Sequence[CodedArticle],
    codebook: Codebook,
    progress: Progress = no_progress,
    beside: Mapping[str, Codebook] | None = None,
) -> list[Suggestion]:
    """An article that the model fails on counts as a blank form."""
    name, codebooks = codebook.name, {**(beside or {}), codebook.name: codebook}
    suggested: list[Suggestion] = []
    progress(f"Scoring {name}", 0, len(coded))
    for batch in suggest_in_batches(model, (each.article for each in coded), codebooks):
        suggested += [found.get(name) or blank(name) for _, found in batch]
        progress(f"Scoring {name}", len(suggested), len(coded))
    return suggested


def unlearnt(model: Model, coded: Sequence[CodedArticle], codebook: Codebook) -> list[CodedArticle]:
    """The reviews that the engine was not fitted on: the only fair test of it."""
    name = codebook.name
    heads = model.heads.get(name) if isinstance(model, Engine) else None
    learnt = heads.learnt if heads else frozenset()
    return [c for c in coded if fingerprint(c.article, c.reports[name], codebook) not in learnt]
