"""Which reviews a model may learn from, and how many have come since it last tried."""

from nightdesk.core.store.connection import Store
from nightdesk.core.store.rulings import TOUCHED_BY_RETRACTION

# A carried review repeats another, and a title review was made without reading the text.
# An article with a retracted event goes whole: to label it as having none would teach a falsehood.
_READ_BY_A_PERSON = f"""
    FROM standing JOIN reviews ON reviews.id = review_id
    JOIN articles ON articles.id = standing.article_id
    LEFT JOIN versions ON versions.article_id = articles.id AND number = reviews.version
    WHERE how IN ('confirmed', 'imported') AND +articles.id NOT IN ({TOUCHED_BY_RETRACTION})
      AND iif(number IS NULL, typeof(articles.text), typeof(versions.text)) = 'text'"""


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
