"""Feeds a night's articles to a model, so that the first come soon and one failure costs one."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Article, Suggestion
from nightdesk.core.suggest.model import Model
from nightdesk.core.suggest.pretrained import ModelLoadError

Suggested = tuple[Article, dict[str, Suggestion]]
"""A codebook is missing where the model failed on the article."""

BATCH_SECONDS = 10
MAX_BATCH_ARTICLES = 256
MAX_BATCH_CHARACTERS = 2_000_000

log = logging.getLogger(__name__)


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
