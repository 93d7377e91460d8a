"""Looks for damage in a database: torn pages, and links that lead nowhere. It only reads."""

from collections import Counter

from nightdesk.core.errors import StorageError
from nightdesk.core.store.connection import Store

_SURVIVORS = """WITH RECURSIVE survivors (number, survivor) AS (
    SELECT number, number FROM events WHERE merged_into IS NULL
    UNION SELECT events.number, survivor FROM events
    JOIN survivors ON merged_into = survivors.number)"""
_STANDING_REPORTS = "standing JOIN reports USING (review_id)"

_BROKEN_LINKS = {
    "articles whose standing review is another article's": """
        SELECT standing.article_id FROM standing JOIN reviews ON reviews.id = review_id
        WHERE (standing.article_id, standing.codebook) != (reviews.article_id, reviews.codebook)""",
    "articles with a report that has no event of its codebook": f"""
        SELECT article_id FROM {_STANDING_REPORTS} LEFT JOIN events ON number = event_number
        WHERE events.codebook IS NOT standing.codebook""",
    "articles carried over from one with no review": """
        SELECT reviews.article_id FROM reviews JOIN standing ON review_id = reviews.id
        WHERE source_article_id IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM standing AS source
            WHERE source.article_id = source_article_id AND source.codebook = reviews.codebook)""",
    "articles that are neither reviewed nor waiting": """
        SELECT id FROM articles WHERE id NOT IN (SELECT article_id FROM standing)
        AND id NOT IN (SELECT article_id FROM queue WHERE waiting)""",
    "articles that differ from their current version": """
        SELECT id FROM articles WHERE id IN (SELECT article_id FROM versions) AND NOT EXISTS (
            SELECT 1 FROM versions WHERE article_id = id AND number = version
            AND (versions.title, versions.text) IS (articles.title, articles.text))""",
    "articles with a review of a version that is missing": """
        SELECT article_id FROM reviews WHERE version != 1 AND NOT EXISTS (
            SELECT 1 FROM versions WHERE article_id = reviews.article_id AND number = version)""",
    "articles that search cannot find": """
        SELECT id FROM articles WHERE id NOT IN (SELECT id FROM article_words_docsize)""",
    "events merged in a circle": f"""{_SURVIVORS}
        SELECT number FROM events WHERE number NOT IN (SELECT number FROM survivors)""",
    "events shown without a report, or hidden with one": f"""{_SURVIVORS}
        SELECT number FROM events WHERE (articles OR verdict = 'retracted') != (number IN (
            SELECT survivor FROM {_STANDING_REPORTS} JOIN survivors ON number = event_number))""",
}


def corruption(store: Store) -> list[str]:
    try:
        found = store.column("PRAGMA integrity_check(5)")
    except StorageError:
        return ["some of its pages cannot be read"]
    return [" ".join(fault.split()) for fault in found if fault != "ok"]


def dangling_references(store: Store) -> list[str]:
    found = Counter((row[0], row[2]) for row in store.execute("PRAGMA foreign_key_check"))
    return [
        f"rows of {table} that point at missing {parent}: {count:,}"
        for (table, parent), count in found.items()
    ]


def broken_links(store: Store) -> list[str]:
    faults = []
    for fault, sql in _BROKEN_LINKS.items():
        if numbers := store.column(sql):
            more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
            faults.append(f"{fault}: {', '.join(map(str, numbers[:5]))}{more}")
    return faults
