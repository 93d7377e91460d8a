"""Reviews, their reports, and which review stands."""

import sqlite3
from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from nightdesk.core.records import Article, Report, Review, Values
from nightdesk.core.store.articles import article_from_row, unnamed
from nightdesk.core.store.connection import Store, now, to_json
from nightdesk.core.store.versions import current_version

REPORT = msgspec.json.Decoder(Report)
_SHOWN = msgspec.json.Decoder(tuple[Values, ...])
_STANDING = "SELECT reviews.* FROM standing JOIN reviews ON reviews.id = review_id"


def insert_review(
    store: Store, review: Review, changeset_id: int | None, first_id: int | None = None
) -> int:
    """Store a review without making it stand. A link to an unknown event is left empty."""
    review = unnamed(store, review.article_id, review)
    review_id = store.insert(
        "reviews",
        article_id=review.article_id,
        codebook=review.codebook,
        coder=review.coder,
        how=review.how,
        made=review.made or now(),
        changeset_id=changeset_id,
        source_article_id=review.source_article_id,
        first_id=first_id,
        sample=review.sample,
        seconds=review.seconds,
        keys=review.keys,
        model=review.model,
        shown=None if review.shown is None else to_json(review.shown),
        version=review.version or current_version(store, review.article_id),
    )
    for report in review.reports:
        store.execute(
            """INSERT INTO reports (review_id, event_number, body)
               VALUES (?, (SELECT number FROM events WHERE id = ?), ?)""",
            [review_id, report.event_id, to_json(replace(report, event_id=None))],
        )
    return review_id


def get_review(store: Store, review_id: int) -> Review:
    (row,) = store.rows("SELECT * FROM reviews WHERE id = ?", [review_id])
    return _review(store, row)


def standing_reviews(store: Store, article_id: int) -> dict[str, Review]:
    """By codebook, as written: `dataset.reviews_of` also follows merges and renamed tags."""
    rows = store.rows(f"{_STANDING} WHERE standing.article_id = ?", [article_id])
    return {row["codebook"]: _review(store, row) for row in rows}


def standing_codebooks(store: Store, article_id: int) -> list[str]:
    return store.column("SELECT codebook FROM standing WHERE article_id = ?", [article_id])


def version_reported_on(store: Store, report_id: int) -> int:
    """The version of its article that a report's spans and evidence point into."""
    sql = "SELECT version FROM reports JOIN reviews ON reviews.id = review_id WHERE reports.id = ?"
    return int(store.value(sql, [report_id]))


def reviews_by_changeset(store: Store, article_id: int, changeset_id: int) -> dict[str, Review]:
    sql = "SELECT * FROM reviews WHERE article_id = ? AND changeset_id = ?"
    return {
        row["codebook"]: _review(store, row) for row in store.rows(sql, [article_id, changeset_id])
    }


def reviewed_articles(store: Store) -> Iterator[Article]:
    """Every article with a standing review, oldest first, one in memory at a time."""
    sql = "SELECT * FROM articles WHERE id IN (SELECT article_id FROM standing) ORDER BY id"
    return map(article_from_row, store.execute(sql))


def blank_sample(store: Store, codebook: str, most: int) -> list[Review]:
    """The latest standing reviews of the articles that came with no pre-fill."""
    sql = """SELECT reviews.* FROM reviews CROSS JOIN standing ON review_id = reviews.id
             WHERE sample = 'blank' AND reviews.codebook = ? ORDER BY reviews.id DESC LIMIT ?"""
    return [_review(store, row) for row in store.rows(sql, [codebook, most])]


def has_confirmed(store: Store, at_least: int) -> bool:
    """Whether the team has confirmed that many articles at the desk."""
    sql = "SELECT count(*) FROM (SELECT DISTINCT article_id FROM reviews WHERE how = ? LIMIT ?)"
    return bool(store.value(sql, ["confirmed", at_least]) >= at_least)


def set_carried(store: Store, review: Review, review_id: int) -> None:
    store.insert(
        "standing", article_id=review.article_id, codebook=review.codebook, review_id=review_id
    )


def drop_carried(store: Store, article_id: int, source_id: int, keeping: Iterable[str]) -> None:
    """Take back what an article carries from that source, except under the codebooks to keep."""
    store.execute(
        """DELETE FROM standing WHERE article_id = ?1
           AND codebook NOT IN (SELECT value FROM json_each(?2))
           AND review_id IN (
               SELECT id FROM reviews WHERE article_id = ?1 AND +source_article_id = ?3)""",
        [article_id, to_json(list(keeping)), source_id],
    )


def events_in_review(store: Store, review_id: int) -> list[int]:
    sql = "SELECT event_number FROM reports WHERE review_id = ? AND event_number IS NOT NULL"
    return store.column(sql, [review_id])


def read_reviews(store: Store, article_id: int) -> dict[str, int]:
    """By codebook, the ids of the standing reviews for which a person read this very article."""
    sql = """SELECT reviews.codebook, review_id FROM standing JOIN reviews ON reviews.id = review_id
             WHERE standing.article_id = ? AND how IN ('confirmed', 'imported')"""
    return dict(map(tuple, store.rows(sql, [article_id])))


def _review(store: Store, row: sqlite3.Row) -> Review:
    reports_from = row["id"]
    if row["source_article_id"]:
        sql = "SELECT review_id FROM standing WHERE article_id = ? AND codebook = ?"
        reports_from = store.value(sql, [row["source_article_id"], row["codebook"]])
    reports = store.execute(
        """SELECT reports.body, events.id FROM reports LEFT JOIN events ON number = event_number
           WHERE review_id = ? ORDER BY reports.id""",
        [reports_from],
    )
    return Review(
        codebook=row["codebook"],
        coder=row["coder"],
        how=row["how"],
        reports=tuple(replace(REPORT.decode(body), event_id=event) for body, event in reports),
        model=row["model"],
        shown=row["shown"] and _SHOWN.decode(row["shown"]),
        sample=row["sample"],
        seconds=row["seconds"],
        keys=row["keys"],
        made=row["made"],
        article_id=row["article_id"],
        source_article_id=row["source_article_id"],
        id=row["id"],
        version=row["version"],
    )
