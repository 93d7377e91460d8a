"""Reviews and their reports: which stand, which are in question, and which a model learns from."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from nightdesk.core.records import Article, Record, Report, Review, Values
from nightdesk.core.store.articles import article_from_row, current_version, unnamed
from nightdesk.core.store.connection import Store, now, to_json
from nightdesk.core.store.rulings import TOUCHED_BY_RETRACTION

REPORT = msgspec.json.Decoder(Report)
_SHOWN = msgspec.json.Decoder(tuple[Values, ...])
_STANDING = "SELECT reviews.* FROM standing JOIN reviews ON reviews.id = review_id"

QuestionKind = Literal["question", "disagreement", "conflict"]


_OPEN = """SELECT questions.id, article_id, changeset_id, questions.kind, note, coder, made, title
           FROM questions JOIN changesets ON changesets.id = changeset_id
           JOIN articles ON articles.id = article_id WHERE open"""

# A carried review repeats another, and a title review was made without reading the text.
# An article with a retracted event goes whole: to label it as having none would teach a falsehood.
_READ_BY_A_PERSON = f"""
    FROM standing JOIN reviews ON reviews.id = review_id
    JOIN articles ON articles.id = standing.article_id
    LEFT JOIN versions ON versions.article_id = articles.id AND number = reviews.version
    WHERE how IN ('confirmed', 'imported') AND +articles.id NOT IN ({TOUCHED_BY_RETRACTION})
      AND iif(number IS NULL, typeof(articles.text), typeof(versions.text)) = 'text'"""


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


class Question(Record, frozen=True):
    id: int
    article_id: int
    changeset_id: int
    kind: QuestionKind
    note: str
    coder: str
    made: str
    title: str


def open_questions(store: Store) -> list[Question]:
    return sorted((Question(*row) for row in store.rows(_OPEN)), key=lambda asked: asked.id)


def questions_on(store: Store, article_id: int) -> list[Question]:
    return [Question(*row) for row in store.rows(f"{_OPEN} AND article_id = ?", [article_id])]


def is_question(store: Store, changeset_id: int) -> bool:
    sql = "SELECT 1 FROM questions WHERE changeset_id = ? AND kind = 'question'"
    return store.one(sql, [changeset_id]) is not None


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


def latest_read(store: Store, codebook: str, limit: int | None) -> list[int]:
    """The articles most recently reviewed with their text in view, oldest first."""
    sql = f"""SELECT standing.article_id {_READ_BY_A_PERSON} AND reviews.codebook = ?
              ORDER BY review_id DESC LIMIT ?"""
    return store.column(sql, [codebook, limit or -1])[::-1]


def read_since_training(store: Store) -> int:
    """How many articles have been reviewed in that way since `note_training`."""
    sql = f"SELECT count(DISTINCT standing.article_id) {_READ_BY_A_PERSON} AND review_id > ?"
    noted = store.value("SELECT note FROM notes WHERE topic = 'trained'")
    return int(store.value(sql, [int(noted or 0)]))


def latest_review_id(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM reviews"))


def note_training(store: Store, review_id: int) -> None:
    with store.write():
        store.execute("INSERT OR REPLACE INTO notes VALUES ('trained', ?)", [review_id])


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
