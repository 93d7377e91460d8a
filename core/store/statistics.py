"""Counts over the whole dataset, each read from one narrow index."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store
from nightdesk.core.store.search import COUNTED, Condition

_NUMBERS = msgspec.json.Decoder(list[int])
_STANDS = "CROSS JOIN standing ON standing.review_id = reviews.id"


class Covered(Record, frozen=True):
    """The events of one codebook, status and set of tags."""

    codebook: str
    status: str
    tags: frozenset[str]
    events: int
    articles: list[int]
    """An article is listed once for each of them that it reports."""


class Backlog(Record, frozen=True):
    waiting: int
    oldest: str | None
    second_reviews: int
    questions: int


def coverage(store: Store, where: Condition) -> Iterator[Covered]:
    chosen = f"WHERE +event_number IN (SELECT number FROM events NOT INDEXED WHERE {where[0]})"
    sql = f"""SELECT kind, count(DISTINCT event_number), json_group_array(article_id)
              FROM coverage {"" if where == COUNTED else chosen} GROUP BY kind"""
    for kind, events, articles in store.rows(sql, where[1]):
        codebook, status, tags = msgspec.json.decode(kind)
        names = frozenset(map(str, tags)) if isinstance(tags, list) else frozenset()
        yield Covered(codebook, status, names, events, _NUMBERS.decode(articles))


def held_by_date(store: Store, codebook: str, where: Condition) -> dict[str | None, int]:
    sql = f"""SELECT date, count(*) FROM events INDEXED BY events_date
              WHERE codebook = ? AND articles AND status = 'held' AND {where[0]} GROUP BY date"""
    return dict(map(tuple, store.rows(sql, [codebook, *where[1]])))


def not_held(store: Store, codebook: str, where: Condition) -> dict[str, int]:
    sql = f"""SELECT status, count(*) FROM events INDEXED BY events_not_held
              WHERE articles AND status != 'held' AND codebook = ? AND {where[0]} GROUP BY status"""
    return dict(map(tuple, store.rows(sql, [codebook, *where[1]])))


def held_by_area(
    store: Store, codebook: str, where: Condition
) -> list[tuple[str | None, str | None, int]]:
    sql = f"""SELECT country, region, count(*) FROM events INDEXED BY events_area
              WHERE codebook = ? AND articles AND status = 'held' AND {where[0]}
              GROUP BY country, region"""
    return list(map(tuple, store.rows(sql, [codebook, *where[1]])))


def held_by_term(store: Store, codebook: str, field: str, where: Condition) -> Counter[str]:
    sql = f"""SELECT term, count(*) FROM event_terms WHERE field = ? AND +event_number IN (
                  SELECT number FROM events INDEXED BY events_area
                  WHERE codebook = ? AND articles AND status = 'held' AND {where[0]})
              GROUP BY term"""
    return Counter(dict(map(tuple, store.rows(sql, [field, codebook, *where[1]]))))


def reviewed_under(store: Store, codebooks: Sequence[str]) -> dict[str, int]:
    """How many articles have a standing review under each, in one pass."""
    columns = ", ".join(["count(*) FILTER (WHERE codebook = ?)"] * len(codebooks))
    (counts,) = store.rows(f"SELECT {columns} FROM standing", codebooks)
    return dict(zip(codebooks, counts, strict=True))


def backlog(store: Store) -> Backlog:
    row = store.rows(
        """SELECT count(*), min(crawled),
               (SELECT count(*) FROM queue WHERE first_coder IS NOT NULL),
               (SELECT count(*) FROM questions WHERE open)
           FROM queue CROSS JOIN articles ON id = article_id WHERE waiting"""
    )[0]
    return Backlog(*row)


def latest_decisions(store: Store, limit: int) -> list[sqlite3.Row]:
    """The reviews made at the desk that stand, latest first: a row for each codebook."""
    return store.rows(
        f"""SELECT reviews.article_id, coder, seconds, keys
            FROM reviews INDEXED BY reviews_made {_STANDS}
            WHERE how != 'imported' AND how = 'confirmed' AND keys IS NOT NULL
            ORDER BY made DESC LIMIT ?""",
        [limit],
    )


def latest_prefilled(store: Store, codebook: str, limit: int) -> list[tuple[int, int]]:
    """For each article, its last pre-filled review and the review that stands now."""
    rows = store.rows(
        """SELECT reviews.id, review_id FROM reviews INDEXED BY reviews_prefilled
           CROSS JOIN standing USING (article_id, codebook)
           WHERE reviews.codebook = ?1 AND shown IS NOT NULL AND NOT EXISTS (
               SELECT 1 FROM reviews AS later INDEXED BY reviews_article
               WHERE later.article_id = reviews.article_id AND later.codebook = ?1
                 AND later.id > reviews.id AND later.shown IS NOT NULL)
           ORDER BY reviews.id DESC LIMIT ?2""",
        [codebook, limit],
    )
    return list(map(tuple, rows))


def latest_blank(store: Store, codebook: str, limit: int) -> list[int]:
    """Standing reviews made with no pre-fill, of articles that the model has a guess for."""
    return store.column(
        f"""SELECT reviews.id FROM reviews INDEXED BY reviews_blank {_STANDS}
            CROSS JOIN suggestions ON suggestions.article_id = reviews.article_id
                AND suggestions.version = reviews.version
                AND suggestions.codebook = reviews.codebook
            WHERE reviews.codebook = ? AND sample = 'blank' ORDER BY reviews.id DESC LIMIT ?""",
        [codebook, limit],
    )


def prefilled_before(store: Store, codebook: str, review_id: int) -> int | None:
    found: int | None = store.value(
        f"""SELECT reviews.id FROM reviews INDEXED BY reviews_prefilled {_STANDS}
            WHERE reviews.codebook = ? AND shown IS NOT NULL AND reviews.id < ?
            ORDER BY reviews.id DESC LIMIT 1""",
        [codebook, review_id],
    )
    return found


def latest_double_coded(store: Store, codebook: str, limit: int) -> list[tuple[int, int]]:
    """Each blind second review, after the first review that it was made without seeing."""
    rows = store.rows(
        """SELECT first_id, second_id FROM standing INDEXED BY standing_second
           CROSS JOIN reviews ON reviews.id = second_id
           WHERE second_id IS NOT NULL AND standing.codebook = ? ORDER BY second_id DESC LIMIT ?""",
        [codebook, limit],
    )
    return list(map(tuple, rows))
