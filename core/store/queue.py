"""Which articles wait, in what order, who is working on what, and what was done tonight."""

import time
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta

from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store, to_json
from nightdesk.core.store.suggestions import CURRENT_SUGGESTION

# No review stands, or none under a codebook that the article awaits and that is turned on.
_LACKS_REVIEW = """(NOT EXISTS (SELECT 1 FROM standing WHERE article_id = ?1)
    OR awaits IS NOT NULL AND EXISTS (
        SELECT 1 FROM json_each(awaits) WHERE value IN (SELECT value FROM json_each(?2))
        AND value NOT IN (SELECT codebook FROM standing WHERE article_id = ?1)))"""


# Two selects, so that each reads its own partial index and no reviewed article is ever scanned.
_OPEN_TO_CODER = """
    SELECT * FROM (
        SELECT article_id, position, story, 0 AS second_review FROM queue WHERE waiting AND {where}
        UNION ALL
        SELECT article_id, position, story, 1 FROM queue INDEXED BY queue_second
        WHERE first_coder IS NOT NULL AND first_coder != :coder AND NOT waiting AND {where}
    ) WHERE article_id NOT IN (SELECT article_id FROM questions WHERE open)"""

_WITH_CLAIMS = f"""
    SELECT *, (SELECT coder FROM claims JOIN coders ON name = coder
               WHERE claims.article_id = queued.article_id AND until > :now) AS claimed_by
    FROM ({_OPEN_TO_CODER}) AS queued"""


_UNTOUCHED = """waiting AND NOT kept AND NOT look_again
                AND article_id NOT IN (SELECT article_id FROM questions WHERE open)"""

NIGHT = timedelta(hours=12)

_TONIGHT = """FROM reviews INDEXED BY reviews_made CROSS JOIN standing ON review_id = reviews.id
              WHERE made >= ? AND how != 'imported'"""
_DONE = f"""(SELECT how, coder, reviews.article_id, max(reviews.id) {_TONIGHT} GROUP BY 3)
             CROSS JOIN queue USING (article_id) WHERE NOT waiting"""


class Queued(Record, frozen=True):
    """An article as one coder's queue holds it."""

    article_id: int
    position: int
    story: int
    second_review: bool
    claimed_by: str | None


def waiting_ids(store: Store) -> list[int]:
    return store.column("SELECT article_id FROM queue WHERE waiting ORDER BY position")


def save_places(store: Store, places: Iterable[tuple[int, int, int]]) -> None:
    """Each place is (article, position, story). A story is named by its first article's id."""
    store.execute_many("UPDATE queue SET position = ?2, story = ?3 WHERE article_id = ?1", places)


def update_waiting(store: Store, article_ids: Iterable[int], codebooks: Collection[str]) -> None:
    """An article waits until it is reviewed; a double-coded one then waits for its second."""
    listed = to_json(list(codebooks))
    store.execute_many(
        f"""UPDATE queue SET
               waiting = look_again OR {_LACKS_REVIEW},
               first_coder = (
                   SELECT coder FROM standing JOIN reviews ON reviews.id = review_id
                   WHERE standing.article_id = ?1 AND sample = 'double' AND NOT EXISTS (
                       SELECT 1 FROM standing WHERE article_id = ?1 AND second_id IS NOT NULL))
           WHERE article_id = ?1""",
        ((article_id, listed) for article_id in article_ids),
    )


def lacks_review(store: Store, article_id: int, codebooks: Collection[str]) -> bool:
    """Whether it waits for a first review under some codebook, rather than for a second look."""
    sql = f"SELECT {_LACKS_REVIEW} FROM queue WHERE article_id = ?1"
    return bool(store.value(sql, [article_id, to_json(list(codebooks))]))


def keep_waiting(store: Store, article_id: int, codebooks: Collection[str]) -> None:
    """Before reviews come that no coder made at the desk: an article with none waits for all.

    Only the codebooks of this moment count, so turning another on later requeues nothing.
    """
    store.execute(
        """UPDATE queue SET awaits = ?2 WHERE article_id = ?1
           AND NOT EXISTS (SELECT 1 FROM standing WHERE article_id = ?1)""",
        [article_id, to_json(list(codebooks))],
    )


def wait_only_for(store: Store, codebooks: Collection[str]) -> None:
    """Let go of what waits under codebooks that have been turned off. It writes only if any do."""
    listed, turned_on = to_json(list(codebooks)), "IN (SELECT value FROM json_each(?1))"
    held = store.column(
        f"""SELECT article_id FROM queue INDEXED BY queue_awaits
            WHERE waiting AND awaits IS NOT NULL
              AND EXISTS (SELECT 1 FROM json_each(awaits) WHERE value NOT {turned_on})""",
        [listed],
    )

    def let_go(article_id: int) -> None:
        still = f"SELECT json_group_array(value) FROM json_each(awaits) WHERE value {turned_on}"
        sql = f"UPDATE queue SET awaits = ({still}) WHERE article_id = ?2"
        store.execute(sql, [listed, article_id])
        update_waiting(store, [article_id], codebooks)

    store.batches(held, let_go)


def count_let_go(store: Store, codebooks: Collection[str]) -> int:
    """How many waiting articles `wait_only_for` these codebooks would take out of the queue."""
    partly_coded = store.column(
        """SELECT article_id FROM queue INDEXED BY queue_awaits
           WHERE waiting AND awaits IS NOT NULL AND NOT look_again"""
    )
    return sum(not lacks_review(store, each, codebooks) for each in partly_coded)


def set_look_again(store: Store, article_id: int, again: bool) -> None:
    store.execute("UPDATE queue SET look_again = ? WHERE article_id = ?", [again, article_id])


def wants_second_look(store: Store, article_id: int) -> bool:
    return bool(store.value("SELECT look_again FROM queue WHERE article_id = ?", [article_id]))


def is_waiting(store: Store, article_id: int) -> bool:
    return bool(store.value("SELECT waiting FROM queue WHERE article_id = ?", [article_id]))


def queued(store: Store, coder: str, article_id: int) -> Queued | None:
    found = _queued(store, coder, "article_id = :article", article=article_id)
    return found[0] if found else None


def next_free(store: Store, coder: str, position: int, *, backwards: bool = False) -> Queued | None:
    """The nearest article beyond `position` that nobody else has claimed."""
    beyond, order = ("<", "DESC") if backwards else (">", "ASC")
    tail = f"WHERE coalesce(claimed_by, :coder) = :coder ORDER BY position {order} LIMIT 1"
    found = _queued(store, coder, f"position {beyond} :position", tail, position=position)
    return found[0] if found else None


def story_of(store: Store, coder: str, article: Queued) -> list[Queued]:
    """What is left of the run of similar articles around this one."""
    where = "story = :story AND position BETWEEN :position - 200 AND :position + 200"
    return _queued(
        store, coder, where, "ORDER BY position", story=article.story, position=article.position
    )


def count_left(store: Store, coder: str, before: int | None = None) -> int:
    """How many articles are open to this coder, in all or ahead of a position."""
    where = "1" if before is None else "position < :before"
    # A backlog is counted from its index alone, and the few with a question are taken off after.
    sql = f"""SELECT (SELECT count(*) FROM queue WHERE waiting AND {where})
        - (SELECT count(*) FROM queue WHERE +waiting AND {where}
           AND article_id IN (SELECT article_id FROM questions WHERE open))
        + (SELECT count(*) FROM ({_OPEN_TO_CODER.format(where=where)}) WHERE second_review)"""
    return int(store.value(sql, {"coder": coder, "before": before}))


def stories_in_order(
    store: Store, coder: str, others: Collection[int], near: int | None, reach: int
) -> dict[int, int]:
    """The story of each article that is open to this coder or among `others`, in their order.

    With `near`, only `reach` of them on each side of that article.
    """

    def places(where: str, order: str, limit: int) -> list[tuple[int, int]]:
        rows = store.execute(
            f"""SELECT position, article_id, story FROM queue WHERE waiting AND {where}
                UNION ALL SELECT position, article_id, story FROM queue INDEXED BY queue_second
                WHERE first_coder IS NOT NULL AND first_coder != :coder AND {where}
                UNION ALL SELECT position, article_id, story
                FROM json_each(:others) CROSS JOIN queue ON article_id = value WHERE {where}
                ORDER BY position {order} LIMIT {limit}""",
            {"coder": coder, "others": to_json(list(others)), "here": here},
        )
        return [(article_id, story) for _, article_id, story in rows]

    here = near and position_of(store, near)
    if near is None:
        return dict(places("1", "ASC", -1))
    before = places("position < :here", "DESC", reach)
    return dict([*reversed(before), *places("position >= :here", "ASC", reach + 1)])


def second_reviews(store: Store, coder: str) -> list[int]:
    """The articles that wait for this coder's blind second review."""
    sql = """SELECT article_id FROM queue INDEXED BY queue_second
             WHERE first_coder IS NOT NULL AND first_coder != ? AND NOT waiting"""
    return store.column(sql, [coder])


def held_by_others(store: Store, coder: str) -> dict[int, str]:
    """The undecided articles that another coder has claimed, and who has."""
    sql = """SELECT claims.article_id, coder FROM claims CROSS JOIN coders ON name = coder
             CROSS JOIN queue ON queue.article_id = claims.article_id
             WHERE coder != ?1 AND until > ?2 AND (waiting OR first_coder != coder)"""
    return dict(map(tuple, store.rows(sql, [coder, time.time()])))


def position_of(store: Store, article_id: int) -> int:
    return int(store.value("SELECT position FROM queue WHERE article_id = ?", [article_id]))


def is_untouched(store: Store, article_id: int) -> bool:
    """It lacks a review, and nobody has kept it in title triage or asked about it."""
    sql = f"SELECT 1 FROM queue WHERE article_id = ? AND {_UNTOUCHED}"
    return store.one(sql, [article_id]) is not None


def skippable_ids(
    store: Store, coder: str, codebooks: Collection[str], limit: int = -1
) -> list[int]:
    """Articles that score low under each codebook that they wait for, not kept or claimed."""
    return store.column(
        f"""SELECT article_id FROM queue WHERE {_UNTOUCHED}
             AND NOT EXISTS (
                 SELECT 1 FROM json_each(?1)
                 WHERE NOT EXISTS ({CURRENT_SUGGESTION} AND skippable) AND NOT EXISTS (
                     SELECT 1 FROM standing
                     WHERE article_id = queue.article_id AND codebook = value))
             AND article_id NOT IN (SELECT claims.article_id FROM claims JOIN coders ON name = coder
                                    WHERE coder != ?2 AND until > ?3)
           ORDER BY position LIMIT ?4""",
        [to_json(list(codebooks)), coder, time.time(), limit],
    )


def claim(
    store: Store, coder: str, on_screen: int | None, article_ids: Collection[int], seconds: float
) -> None:
    """Make these the coder's only claims, leaving any that somebody else still holds."""
    moment = time.time()
    store.execute(
        """DELETE FROM claims
           WHERE coder = ? OR coder IN (SELECT name FROM coders WHERE until <= ?)""",
        [coder, moment],
    )
    store.execute(
        """INSERT INTO coders VALUES (?1, ?2, ?3)
           ON CONFLICT (name) DO UPDATE SET article_id = ?2, until = ?3""",
        [coder, on_screen, moment + seconds],
    )
    # After a restore, a draft may be on an article that is not there.
    store.execute_many(
        "INSERT OR IGNORE INTO claims SELECT id, ? FROM articles WHERE id = ?",
        ((coder, number) for number in article_ids),
    )


def partners_at_work(store: Store, coder: str) -> dict[str, int | None]:
    """The other coders with a desk open, and the article that each is on."""
    sql = "SELECT name, article_id FROM coders WHERE name != ? AND until > ?"
    return dict(map(tuple, store.rows(sql, [coder, time.time()])))


def other_coders(store: Store, coder: str) -> list[str]:
    """Everyone else who has made a decision at a desk, most recent first."""
    return store.column(
        """SELECT name FROM coders WHERE name != ?
           AND EXISTS (SELECT 1 FROM changesets WHERE coder = name AND kind != 'import')
           ORDER BY until DESC""",
        [coder],
    )


class Totals(Record, frozen=True):
    confirmed: int = 0
    carried: int = 0
    title: int = 0


def totals_tonight(store: Store) -> Totals:
    """Each article counts once, by its latest review, and not while any of it still waits."""
    sql = f"SELECT how, count(*) FROM {_DONE} GROUP BY how"
    return Totals(**dict(map(tuple, store.rows(sql, [_dusk()]))))


def done_tonight(store: Store) -> dict[int, tuple[str, str]]:
    """The articles that the totals count, each with how it was reviewed and by whom."""
    rows = store.execute(f"SELECT article_id, how, coder FROM {_DONE}", [_dusk()])
    return {article_id: (how, coder) for article_id, how, coder in rows}


def events_tonight(store: Store) -> dict[str, int]:
    """By codebook, how many events tonight's reviews report."""
    sql = f"""SELECT codebook, count(*) FROM events WHERE verdict != 'retracted' AND number IN (
                  SELECT event_number FROM reports WHERE review_id IN (SELECT review_id {_TONIGHT}))
              GROUP BY codebook"""
    return dict(map(tuple, store.rows(sql, [_dusk()])))


def _queued(store: Store, coder: str, where: str, tail: str = "", **more: int) -> list[Queued]:
    parameters = {"coder": coder, "now": time.time(), **more}
    rows = store.rows(f"{_WITH_CLAIMS.format(where=where)} {tail}", parameters)
    return [
        Queued(article_id, position, story, bool(second), claimed_by)
        for article_id, position, story, second, claimed_by in rows
    ]


def _dusk() -> str:
    return (datetime.now(UTC) - NIGHT).isoformat(timespec="seconds")
