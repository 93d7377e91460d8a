"""What format 2 mends in the addresses and pages that format 1 stored."""

from collections.abc import Iterator

from nightdesk.core.records import Article
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.connection import Store
from nightdesk.core.store.links import Link, first_link_to
from nightdesk.core.urls import canonical_url


def respell_keys(store: Store) -> None:
    """Give addresses their new keys, in which %c3%a9 and %C3%A9 are one.

    Of two articles that now have one key, the second keeps its old one, and so all of its work.
    """
    for table in ("articles", "links", "sources"):
        sql = f"SELECT id, key FROM {table} WHERE key GLOB 'https://*[%?]*' ORDER BY id"
        for row_id, old in store.rows(sql):
            # With its www, which was taken off once already.
            new = canonical_url(old.replace("https://", "https://www.", 1))
            sql = f"UPDATE OR IGNORE {table} SET key = ? WHERE id = ?"
            if new != old and not store.execute(sql, [new, row_id]).rowcount and table == "sources":
                _merge_source(store, row_id, new)


def _merge_source(store: Store, source_id: int, key: str) -> None:
    """Under its old key, nobody could remove it."""
    kept = store.value("SELECT id FROM sources WHERE key = ?", [key])
    store.execute(
        """UPDATE sources SET town = coalesce(town, (SELECT town FROM sources WHERE id = ?))
           WHERE id = ?""",
        [source_id, kept],
    )
    store.execute("UPDATE OR IGNORE links SET source_id = ? WHERE source_id = ?", [kept, source_id])
    store.execute("DELETE FROM links WHERE source_id = ?", [source_id])
    store.execute("DELETE FROM sources WHERE id = ?", [source_id])


def crawled_texts(store: Store, longest: int) -> Iterator[tuple[Link, Article]]:
    """The articles that have a link and a text of up to this many characters, one at a time."""
    sql = """SELECT id FROM articles
             WHERE id IN (SELECT article_id FROM links) AND length(text) <= ?"""
    for article_id in store.column(sql, [longest]):
        if link := first_link_to(store, article_id):
            yield link, get_article(store, article_id)
