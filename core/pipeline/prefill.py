"""Runs a model over articles: those waiting in the database, or the records of a file."""

import logging
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.loader import BUILT_IN
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import cleaned
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import InputFile, Refusal
from nightdesk.core.formats.json_values import Located, read_values
from nightdesk.core.formats.jsonl import read_entries, suggestion_record
from nightdesk.core.jobs import Progress, no_progress
from nightdesk.core.pipeline.labelled import MOST_EXAMPLES, reviewed_by_team
from nightdesk.core.records import Article, Span
from nightdesk.core.store import Store
from nightdesk.core.store.articles import current_version, get_article
from nightdesk.core.store.queue import is_waiting
from nightdesk.core.store.suggestions import (
    lacking_suggestions,
    save_suggestion,
    set_models_problem,
)
from nightdesk.core.suggest.choosing import Models
from nightdesk.core.suggest.model import Model, ModelLoadError, Suggested, blank, suggest_in_batches
from nightdesk.core.text import clean_text
from nightdesk.core.urls import as_web_address

_TASK = "Pre-filling"
_NO_COINCIDENCE = 5

_WORD = re.compile(r"\S+")

log = logging.getLogger(__name__)


def prefill(dataset: Dataset, progress: Progress = no_progress, model: Model | None = None) -> int:
    """Pre-fills the waiting articles in the order in which coders will meet them, and counts them.

    Any that failed are tried again next time. If the model cannot work at all, the reason is
    left for the desk to show, and raised.
    """
    try:
        return _prefill(dataset, progress, model)
    except ModelLoadError as error:
        set_models_problem(dataset.store, str(error))
        raise


def suggest_for_file(
    model: Model, path: Path, codebooks: Mapping[str, Codebook], progress: Progress = no_progress
) -> Iterator[dict[str, Any]]:
    """A record for each of the file's, in order. One that cannot be used gets a blank form."""
    found = list(_identified_articles(path, {*BUILT_IN, *codebooks}))
    if not found:
        raise NightdeskError(f"{path} has no records. Give JSON Lines with id, title and text.")
    blanks = {name: blank(name) for name in codebooks}
    done = 0
    progress("Suggesting", done, len(found))
    for batch in suggest_in_batches(model, (article for _, article, _ in found), codebooks):
        for article, suggestions in batch:
            given_id, _, as_given = found[done]
            moved = {
                name: replace(
                    each, digest=_in_given_text(each.digest, article.text or "", as_given)
                )
                for name, each in suggestions.items()
            }
            yield suggestion_record(article, blanks | moved, codebooks) | {"id": given_id}
            done += 1
        progress("Suggesting", done, len(found))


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
    progress(_TASK, 0, len(lacking))
    examples = partial(reviewed_by_team, dataset, MOST_EXAMPLES)
    model = model or Models(dataset.folder, dataset.settings, reviews=examples).load()
    written = failed = done = 0
    for batch in suggest_in_batches(model, _waiting(store, list(lacking)), dataset.codebooks):
        written += sum(store.batches(batch, save))
        failed += sum(len(suggestions) < len(dataset.codebooks) for _, suggestions in batch)
        done += len(batch)
        progress(_TASK, done, len(lacking))
    progress(_TASK, len(lacking), len(lacking))
    if failed >= max(done / 2, _NO_COINCIDENCE):
        raise ModelLoadError(
            f"The model failed on {failed:,} articles. Run `nightdesk prepare` to see why."
        )
    return written


def _waiting(store: Store, article_ids: list[int]) -> Iterator[Article]:
    """Read as they are needed, since a coder may get to one first."""
    return (get_article(store, number) for number in article_ids if is_waiting(store, number))


def _in_given_text(spans: tuple[Span, ...], clean: str, given: str) -> tuple[Span, ...]:
    """The same words in the text as it was before it was cleaned."""
    if clean == given or not spans:
        return spans
    starts = [word.start() for word in _WORD.finditer(clean)]
    words = [word for word in _WORD.finditer(given) for _ in clean_text(word[0]).split()]

    def word_at(place: int) -> re.Match[str]:
        return words[min(bisect_right(starts, place), len(words)) - 1]

    return tuple(Span(word_at(each.start).start(), word_at(each.end - 1).end()) for each in spans)


def _identified_articles(path: Path, labels: Collection[str]) -> Iterator[tuple[Any, Article, str]]:
    """Each one's id, the cleaned article, and its text as the file has it.

    The id is exactly the file's, be it a number, so that the output joins on it.
    """
    ids: dict[str, Any] = {}

    def bare(found: Located | Refusal) -> Located | Refusal:
        """Without what an import would check, and a suggestion does not need."""
        if isinstance(found, Refusal) or not isinstance(found.value, dict):
            return found
        record = {key: value for key, value in found.value.items() if key not in labels}
        if "id" in record:
            ids[found.where] = record["id"]
        if not as_web_address(str(record.get("url"))):
            record.pop("url", None)
        return Located(found.where, record)

    file = InputFile(path)
    for entry in read_entries(file, map(bare, read_values(file)), {}):
        try:
            if isinstance(entry, Refusal):
                raise NightdeskError(entry.reason)
            given_id = ids.get(entry.where, entry.article.source_id)
            yield given_id, cleaned(entry.article), entry.article.text or ""
        except NightdeskError as error:
            log.warning("No suggestion for %s: %s", entry.where, error)
            if entry.where in ids:
                yield ids[entry.where], Article(), ""
