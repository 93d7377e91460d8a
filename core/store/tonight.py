"""What the team has got through in the present night."""

from datetime import UTC, datetime, timedelta

from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store

NIGHT = timedelta(hours=12)

_TONIGHT = """FROM reviews INDEXED BY reviews_made CROSS JOIN standing ON review_id = reviews.id
              WHERE made >= ? AND how != 'imported'"""
_DONE = f"""(SELECT how, coder, reviews.article_id, max(reviews.id) {_TONIGHT} GROUP BY 3)
             CROSS JOIN queue USING (article_id) WHERE NOT waiting"""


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


def _dusk() -> str:
    return (datetime.now(UTC) - NIGHT).isoformat(timespec="seconds")
