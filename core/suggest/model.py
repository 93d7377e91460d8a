"""The contract that every model keeps, and what all of them share.

`suggest_in_batches` feeds a night's articles to any `Model`, so that the first come soon and one
failure costs one article. `within_codebook` drops what a team has taken out of its codebook.
"""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import (
    Article,
    Guess,
    Person,
    SuggestedReport,
    Suggestion,
    Value,
    Values,
)

Suggested = tuple[Article, dict[str, Suggestion]]
"""A codebook is missing where the model failed on the article."""

BATCH_SECONDS = 10
MAX_BATCH_ARTICLES = 256
MAX_BATCH_CHARACTERS = 2_000_000

log = logging.getLogger(__name__)


class Model(Protocol):
    """Whatever can pre-fill a form: the default engine, a large model or a paper's."""

    @property
    def name(self) -> str:
        """Recorded with each suggestion, and with each review that was shown one."""

    def suggest(
        self, articles: Sequence[Article], codebooks: Mapping[str, Codebook]
    ) -> list[dict[str, Suggestion]]:
        """For each article, in order, a suggestion under each codebook's name."""


def blank(codebook: str, model: str = "", unread: str | None = None) -> Suggestion:
    """No opinion: the coder must look, and title triage must not offer to skip it."""
    return Suggestion(codebook, model, score=0.0, count_sure=False, unread=unread)


class ModelLoadError(NightdeskError):
    """No article can be read until somebody mends this."""


def cause(error: BaseException) -> str:
    """The first line of a library's error, to go inside a message."""
    return str(error).strip().partition("\n")[0].rstrip(".:")


def suggest_in_batches(
    model: Model, articles: Iterable[Article], codebooks: Mapping[str, Codebook]
) -> Iterator[list[Suggested]]:
    """Batches start at one article and grow while they stay quick, which fills any device.

    A model that waits on a server asks for more from the start, with `fewest_at_once`.
    """
    source = iter(articles)
    size = fewest = getattr(model, "fewest_at_once", 1)
    while batch := _take(source, size):
        started = time.monotonic()
        suggested = _suggest(model, batch, codebooks)
        affordable = int(len(batch) * BATCH_SECONDS / max(time.monotonic() - started, 1e-3))
        size = max(fewest, min(2 * size, affordable, MAX_BATCH_ARTICLES))
        yield suggested


def within_codebook(suggestion: Suggestion, codebook: Codebook) -> Suggestion:
    """The suggestion without the fields, columns and options that the team has removed."""
    return replace(
        suggestion,
        reports=tuple(_allowed_report(report, codebook.fields) for report in suggestion.reports),
        spare=tuple(_allowed_report(report, codebook.fields) for report in suggestion.spare),
    )


def allowed_values(values: Values, fields: Sequence[Field]) -> Values:
    kept = {f.name: _allowed_value(values[f.name], f) for f in fields if f.name in values}
    return {name: value for name, value in kept.items() if value is not None}


def _take(source: Iterator[Article], size: int) -> list[Article]:
    batch, characters = [], 0
    for article in source:
        batch.append(article)
        characters += len(article.text or "")
        if len(batch) == size or characters >= MAX_BATCH_CHARACTERS:
            break
    return batch


def _suggest(
    model: Model, batch: list[Article], codebooks: Mapping[str, Codebook]
) -> list[Suggested]:
    try:
        return list(zip(batch, model.suggest(batch, codebooks), strict=True))
    except ModelLoadError:
        raise
    except Exception as error:  # whatever one article sets off, the others deserve their turn
        if len(batch) == len(codebooks) == 1:
            name = batch[0].source_id or batch[0].url or batch[0].title
            log.warning("No suggestion of %s for %s: %r", *codebooks, name, error)
            return [(batch[0], {})]
    if half := len(batch) // 2:
        return _suggest(model, batch[:half], codebooks) + _suggest(model, batch[half:], codebooks)
    apart = (_suggest(model, batch, {name: codebook}) for name, codebook in codebooks.items())
    return [(batch[0], {name: each for [(_, found)] in apart for name, each in found.items()})]


def _allowed_report(report: SuggestedReport, fields: Sequence[Field]) -> SuggestedReport:
    values = allowed_values(report.values, fields)

    def guess(field: Field) -> Guess:
        made, kept = report.guesses[field.name], values.get(field.name)
        others = [
            None if each is None else _allowed_value(each, field) for each in made.alternatives
        ]
        is_intact = bool(field.fields) or kept == report.values.get(field.name)
        alternatives = tuple(
            each for n, each in enumerate(others) if each not in (kept, *others[:n])
        )
        return replace(made, sure=made.sure and is_intact, alternatives=alternatives)

    guesses = {field.name: guess(field) for field in fields if field.name in report.guesses}
    return replace(report, values=values, guesses=guesses)


def _allowed_value(value: Value, field: Field) -> Value | None:
    options = [option.name for option in field.kind.options]
    if not field.kind.fits(value):
        return None
    if isinstance(value, tuple) and field.fields:
        people = (row for row in value if isinstance(row, Person))
        return tuple(
            replace(row, values=allowed_values(row.values, field.fields)) for row in people
        )
    if isinstance(value, tuple) and options:
        return tuple(name for name in value if name in options) or None
    return None if isinstance(value, str) and options and value not in options else value
