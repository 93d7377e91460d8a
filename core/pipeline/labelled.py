"""The reviewed articles that a model learns from or is scored on: the team's, or a file's."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import cleaned
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import Refusal
from nightdesk.core.formats.jsonl import read_records
from nightdesk.core.records import CodedArticle
from nightdesk.core.similarity.near_copies import Comparison
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.reviews import latest_read

MOST_EXAMPLES = 1000
"""How many of its latest reviews, under each codebook, a team's large model may be shown."""

log = logging.getLogger(__name__)


def _coded_in_file(path: Path, codebooks: Mapping[str, Codebook]) -> Iterator[CodedArticle]:
    """Cleaned as an import would clean them. A bad record is named, and the rest are read."""
    for record in read_records(path, codebooks):
        if isinstance(record, Refusal):
            log.warning("Left out %s", record)
            continue
        try:
            yield replace(record, article=cleaned(record.article))
        except NightdeskError as error:
            log.warning("Left out %s: %s", record.article.source_id or record.article.url, error)


def reviewed_in_files(
    paths: Sequence[Path], codebooks: Mapping[str, Codebook]
) -> list[CodedArticle]:
    """The labelled records, but for those that say that nobody read them."""
    reviewed = []
    for path in paths:
        labelled = [coded for coded in _coded_in_file(path, codebooks) if coded.reports]
        if not labelled:
            keys = " or ".join(f'"{name}"' for name in codebooks)
            raise NightdeskError(f"{path} has no labels. Give a file whose records have {keys}.")
        reviewed += [coded for coded in labelled if coded.how not in ("carried", "title")]
    return reviewed


def reviewed_by_team(dataset: Dataset, limit: int | None = None) -> list[CodedArticle]:
    """Each codebook's latest standing reviews of articles that a person read, oldest first."""
    store = dataset.store
    with store.read():
        return [
            CodedArticle(
                get_article(store, number, review.version),
                {name: review.reports},
                review.coder,
                review.how,
            )
            for name in dataset.codebooks
            for number in latest_read(store, name, limit)
            for review in [reviews_of(dataset, number)[name]]
        ]


def story_numbers(coded: Sequence[CodedArticle]) -> list[int]:
    """A number for each article, which it shares with its copies and with others on its events."""
    numbered = [replace(each.article, id=position) for position, each in enumerate(coded)]
    neighbours, _ = Comparison(numbered).among_themselves()
    links = [(pair.article_id, pair.other_id) for pair in neighbours]
    first_with: dict[str | None, int] = {}
    for position, each in enumerate(coded):
        events = [r.event_id for reports in each.reports.values() for r in reports if r.event_id]
        # A round-up would chain every story of the week into one.
        shared = [each.article.text, *(events if len(events) == 1 else ())]
        links += [(position, first_with.setdefault(key, position)) for key in shared]
    graph = sparse.coo_array((np.ones(len(links)), np.array(links).T), shape=(len(coded),) * 2)
    return list(connected_components(graph, directed=False)[1].tolist())
