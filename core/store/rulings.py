"""What the team has ruled beyond its reports: verdicts, retracted articles and case updates."""

from collections.abc import Collection, Iterable

import msgspec

from nightdesk.core.records import CaseState, CaseUpdate, Person, Ruling
from nightdesk.core.store.changesets import Cell, Key
from nightdesk.core.store.connection import IN_LIST, Store, to_json
from nightdesk.core.store.people import FAMILIES, surviving_code


def _with_copies(articles: str) -> str:
    return f"""SELECT * FROM ({articles}) UNION SELECT copy.article_id FROM ({articles}) AS source
               CROSS JOIN reviews AS copy ON copy.source_article_id = source.article_id
               CROSS JOIN standing ON standing.review_id = copy.id"""


RETRACTED_ARTICLES = _with_copies("SELECT article_id FROM retracted_articles")
"""Selects the articles that are marked retracted, and the copies carried over from them."""

TOUCHED_BY_RETRACTION = _with_copies(
    """WITH RECURSIVE retracted (number) AS (
           SELECT number FROM events WHERE verdict != 'reported' AND verdict = 'retracted'
           UNION ALL SELECT events.number FROM retracted
           JOIN events ON merged_into = retracted.number)
       SELECT article_id FROM retracted CROSS JOIN reports ON event_number = number
       CROSS JOIN standing USING (review_id)
       UNION SELECT article_id FROM retracted_articles"""
)
"""Selects those, and the articles that report a retracted event."""


def ruling_on(store: Store, number: int) -> Ruling | None:
    sql = "SELECT verdict, reason, coder, made FROM event_rulings WHERE event_number = ?"
    row = store.one(sql, [number])
    return Ruling(*row) if row else None


def reports_made_since(store: Store, report_ids: Collection[int], made: str) -> int:
    sql = f"""SELECT count(*) FROM reports CROSS JOIN reviews ON reviews.id = review_id
              WHERE reports.id {IN_LIST} AND made > ?"""
    return int(store.value(sql, [to_json(list(report_ids)), made]))


def event_rulings(store: Store) -> dict[str, Ruling]:
    """By event id."""
    sql = """SELECT id, event_rulings.verdict, reason, coder, made
             FROM event_rulings CROSS JOIN events ON number = event_number"""
    return {event_id: Ruling(*row) for event_id, *row in store.rows(sql)}


def retraction_of(store: Store, article_id: int) -> Ruling | None:
    """Only the article's own mark, not that of one which it is a copy of."""
    sql = "SELECT reason, coder, made FROM retracted_articles WHERE article_id = ?"
    row = store.one(sql, [article_id])
    return Ruling("retracted", *row) if row else None


def retracted_articles(store: Store) -> set[int]:
    """With the copies that are carried over from them."""
    return set(store.column(RETRACTED_ARTICLES))


def ever_ruled(store: Store) -> set[tuple[Cell, Key]]:
    """Each of these cells that has ever been set, even if it was then undone. It reads the log."""
    sql = "SELECT cell, key FROM changes WHERE cell IN ('event_ruling', 'retracted', 'case_update')"
    return {(cell, tuple(msgspec.json.decode(key))) for cell, key in store.execute(sql)}


def case_updates(store: Store, codes: Collection[str]) -> list[CaseUpdate]:
    """Those of these people and of any merged into them, under today's codes, as they were made."""
    rows = store.rows(
        f"""{FAMILIES} SELECT id, root, article_id, kind, date, note, coder, made
            FROM family CROSS JOIN case_updates USING (code) ORDER BY made, id""",
        [to_json(list(codes))],
    )
    return [CaseUpdate(*row) for row in rows]


def updates_citing(store: Store, article_id: int) -> list[CaseUpdate]:
    sql = "SELECT * FROM case_updates WHERE article_id = ? ORDER BY made, id"
    return [CaseUpdate(*row) for row in store.rows(sql, [article_id])]


def updated_people(store: Store) -> list[str]:
    """The codes that have a case update, as they were given."""
    return store.column("SELECT DISTINCT code FROM case_updates")


def once_listed_with_updates(store: Store, article_id: int) -> list[Person]:
    """Those with a case update whom any review of this article has named, standing or not."""
    rows = store.rows(
        """WITH RECURSIVE listed (code, name) AS (
               SELECT code, name FROM reviews CROSS JOIN reports ON review_id = reviews.id
               CROSS JOIN victim_rows ON report_id = reports.id WHERE article_id = ? AND name != ''
               UNION SELECT merged_into, name FROM listed CROSS JOIN people USING (code)
               WHERE merged_into IS NOT NULL)
           SELECT DISTINCT name, code FROM listed CROSS JOIN case_updates USING (code)""",
        [article_id],
    )
    today = {(name, surviving_code(store, code)) for name, code in rows}
    return [Person({"name": name}, code) for name, code in sorted(today)]


def people_updated_by(store: Store, article_ids: Iterable[int]) -> list[str]:
    sql = f"SELECT code FROM case_updates WHERE article_id {IN_LIST}"
    return store.column(sql, [to_json(list(article_ids))])


def cache_case_states(
    store: Store, codes: Collection[str], states: Iterable[tuple[CaseState, int, str]]
) -> None:
    """Replace what is kept for these people with each state, its attack and its person."""
    store.execute(f"DELETE FROM case_states WHERE code {IN_LIST}", [to_json(list(codes))])
    store.execute_many("INSERT OR IGNORE INTO case_states VALUES (?, ?, ?)", states)


def case_states(store: Store) -> dict[tuple[int, str], list[CaseState]]:
    """By event number and person."""
    found: dict[tuple[int, str], list[CaseState]] = {}
    for state, number, code in store.execute("SELECT * FROM case_states ORDER BY state"):
        found.setdefault((number, code), []).append(state)
    return found
