"""Scores models on reviewed articles, alone or side by side."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.jobs import Progress, no_progress
from nightdesk.core.pipeline.labelled import story_numbers
from nightdesk.core.records import CodedArticle, Suggestion
from nightdesk.core.suggest.chat.engine import ChatEngine
from nightdesk.core.suggest.default.engine import DefaultEngine
from nightdesk.core.suggest.default.fitting import fingerprint
from nightdesk.core.suggest.model import Model, blank, suggest_in_batches
from nightdesk.core.suggest.scoring import digest_figures, score
from nightdesk.core.suggest.scoring.facts import Figures, case_of, percent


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
    model = _kept_from_the_answers(model, coded)
    started = time.monotonic()
    suggested = suggestions_under(model, coded, codebook, progress, beside)
    seconds = (time.monotonic() - started) / max(len(coded), 1)
    figures = figures_of(coded, suggested, codebook, main_only)
    if isinstance(model, ChatEngine):
        figures["default_stood_in"] = percent(sum(bool(s.fallback) for s in suggested), len(coded))
    return figures | {"seconds_an_article": round(seconds, 2)}


def side_by_side(title: str, columns: Mapping[str, Figures]) -> str:
    """A row for each figure, and a column for each model. A lone model's is not headed."""
    keys = dict.fromkeys(key for figures in columns.values() for key in figures)
    rows = [[title, *(columns if len(columns) > 1 else [""])]]
    rows += [[key, *(_shown(figures.get(key)) for figures in columns.values())] for key in keys]
    widths = [max(map(len, cells)) + 1 for cells in zip(*rows, strict=True)]
    return "\n".join(" ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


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
    engine = model.default if isinstance(model, ChatEngine) else model
    heads = engine.heads.get(name) if isinstance(engine, DefaultEngine) else None
    learnt = heads.learnt if heads else frozenset()
    return [c for c in coded if fingerprint(c.article, c.reports[name], codebook) not in learnt]


def _kept_from_the_answers(model: Model, coded: Sequence[CodedArticle]) -> Model:
    """A large model is not shown, as an example, the review of a copy of what it is scored on."""
    if not (isinstance(model, ChatEngine) and model.examples.reviews):
        return model
    every = [*model.examples.reviews, *coded]
    stories = {c.article.text: n for c, n in zip(every, story_numbers(every), strict=True)}
    return replace(model, examples=replace(model.examples, stories=stories))


def _shown(figure: float | None) -> str:
    return "-" if figure is None else str(figure)
