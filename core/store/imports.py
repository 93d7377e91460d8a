"""What an import reads of the coding that earlier imports brought."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from nightdesk.core.records import Article, Report
from nightdesk.core.store.connection import Store
from nightdesk.core.store.reviews import REPORT


class ImportedReview(NamedTuple):
    id: int
    key: str
    article: Article
    """Only its title and URL."""
    logged_as: str
    reports: list[Report]


def has_imported_reviews(store: Store, codebook: str) -> bool:
    sql = "SELECT 1 FROM reviews WHERE codebook = ? AND how = 'imported'"
    return store.one(sql, [codebook]) is not None


def imported_reviews(
    store: Store, codebook: str, key: str | None = None
) -> Iterator[ImportedReview]:
    """Those that stand, on every article or on one.

    "Nothing found" in a text is left out, since somebody must have read it.
    """
    of_one = "AND key = :key" if key else ""
    rows = store.execute(
        f"""SELECT reviews.id, key, title, url, description, reports.body, events.id
           FROM articles CROSS JOIN standing ON standing.article_id = articles.id
           CROSS JOIN reviews ON reviews.id = standing.review_id
           CROSS JOIN changesets ON changesets.id = changeset_id
           LEFT JOIN reports ON reports.review_id = reviews.id
           LEFT JOIN events ON events.number = event_number
           WHERE standing.codebook = :codebook AND how = 'imported' {of_one}
             AND (reports.id IS NOT NULL OR articles.text IS NULL)
           ORDER BY articles.id, reports.id""",
        {"codebook": codebook, "key": key},
    )
    for _, group in groupby(rows, itemgetter(0)):
        found = list(group)
        review_id, article_key, title, url, logged_as, _, _ = found[0]
        reports = [replace(REPORT.decode(row[5]), event_id=row[6]) for row in found if row[5]]
        yield ImportedReview(review_id, article_key, Article(title, url=url), logged_as, reports)


def is_reviewed(store: Store, key: str, codebook: str) -> bool:
    sql = """SELECT 1 FROM articles JOIN standing ON article_id = id
             WHERE key = ? AND codebook = ?"""
    return store.one(sql, [key, codebook]) is not None


def standing_ids(store: Store, article_id: int) -> dict[str, int]:
    """The id of the review that stands under each codebook."""
    sql = "SELECT codebook, review_id FROM standing WHERE article_id = ?"
    return dict(map(tuple, store.rows(sql, [article_id])))


def names_given(store: Store, code: str) -> list[str]:
    """Every name that a row with this code has had."""
    sql = "SELECT DISTINCT name FROM victim_rows WHERE code = ? AND name IS NOT NULL"
    return store.column(sql, [code])
