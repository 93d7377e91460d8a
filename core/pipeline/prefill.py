"""Writes suggestions for the waiting articles, in the order in which coders will meet them."""

from collections.abc import Iterator
from functools import partial

from nightdesk.core.dataset import Dataset
from nightdesk.core.jobs import Progress, no_progress
from nightdesk.core.pipeline.labelled import MOST_EXAMPLES, reviewed_by_team
from nightdesk.core.records import Article
from nightdesk.core.store import Store
from nightdesk.core.store.articles import current_version, get_article
from nightdesk.core.store.queue import is_waiting
from nightdesk.core.store.suggestions import (
    lacking_suggestions,
    save_suggestion,
    set_models_problem,
)
from nightdesk.core.suggest.batches import Suggested, suggest_in_batches
from nightdesk.core.suggest.choosing import Models
from nightdesk.core.suggest.model import Model
from nightdesk.core.suggest.pretrained import ModelLoadError

TASK = "Pre-filling"
_NO_COINCIDENCE = 5


def prefill(dataset: Dataset, progress: Progress = no_progress, model: Model | None = None) -> int:
    """Gives the number of articles pre-filled. Any that failed are tried again next time.

    If the model cannot work at all, the reason is left for the desk to show, and raised.
    """
    try:
        return _prefill(dataset, progress, model)
    except ModelLoadError as error:
        set_models_problem(dataset.store, str(error))
        raise


def _prefill(dataset: Dataset, progress: Progress, model: Model | None) -> int:
    store = dataset.store
    lacking = lacking_suggestions(store, list(dataset.codebooks))
    if not lacking:
        return 0

    def save(suggested: Suggested) -> bool:
        article, suggestions = suggested
        for codebook in suggestions.keys() & lacking[article.id]:
            save_suggestion(store, article.id, suggestions[codebook], article.version)
        is_current = article.version == current_version(store, article.id)  # a crawl may be running
        return is_current and suggestions.keys() >= set(lacking[article.id])

    set_models_problem(store, None)
    progress(TASK, 0, len(lacking))
    examples = partial(reviewed_by_team, dataset, MOST_EXAMPLES)
    model = model or Models(dataset.folder, dataset.settings, reviews=examples).load()
    written = failed = done = 0
    for batch in suggest_in_batches(model, _waiting(store, list(lacking)), dataset.codebooks):
        written += sum(store.batches(batch, save))
        failed += sum(len(suggestions) < len(dataset.codebooks) for _, suggestions in batch)
        done += len(batch)
        progress(TASK, done, len(lacking))
    progress(TASK, len(lacking), len(lacking))
    if failed >= max(done / 2, _NO_COINCIDENCE):
        raise ModelLoadError(
            f"The model failed on {failed:,} articles. Run `nightdesk prepare` to see why."
        )
    return written


def _waiting(store: Store, article_ids: list[int]) -> Iterator[Article]:
    """Read as they are needed, since a coder may get to one first."""
    return (get_article(store, number) for number in article_ids if is_waiting(store, number))
