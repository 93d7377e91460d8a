"""The step from format 1 to format 2."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from msgspec.structs import replace

from nightdesk.core.records import Article, Person, Value
from nightdesk.core.store.articles import get_article, index_plain_letters, version_late_texts
from nightdesk.core.store.connection import Store, run_scripts, to_json
from nightdesk.core.store.crawling import Link, first_link_to
from nightdesk.core.store.events import choices_from
from nightdesk.core.store.people import new_person, save_rows
from nightdesk.core.store.reviews import REPORT
from nightdesk.core.urls import canonical_url

_HAS_PEOPLE = """LIKE '%"type":"person"%'"""


def to_format_2(store: Store) -> None:
    run_scripts(store, "format_2_scripts")
    version_late_texts(store)
    index_plain_letters(store)
    _respell_keys(store)
    _code_every_row(store)


def crawled_texts(store: Store, longest: int) -> Iterator[tuple[Link, Article]]:
    """The articles that have a link and a text of up to this many characters, one at a time."""
    sql = """SELECT id FROM articles
             WHERE id IN (SELECT article_id FROM links) AND length(text) <= ?"""
    for article_id in store.column(sql, [longest]):
        if link := first_link_to(store, article_id):
            yield link, get_article(store, article_id)


def _code_every_row(store: Store) -> None:
    """Groups get codes. One keeps its code through the reviews of its article, as a person does."""
    codes: dict[Hashable, str] = {}

    def coder(article_id: int, event: int, report_id: int | None) -> Callable[[Value], Value]:
        met: Counter[Hashable] = Counter()

        def with_code(row: Person) -> Person:
            group = (article_id, event, to_json(row.values))
            met[group] += 1
            if (group, met[group]) not in codes:
                codes[group, met[group]] = new_person(store)
            return replace(row, code=codes[group, met[group]])

        def coded(value: Value) -> Value:
            listed = value if isinstance(value, tuple) else ()
            rows = [r if r.code else with_code(r) for r in listed if isinstance(r, Person)]
            save_rows(store, report_id, rows)
            return tuple(rows) or value

        return coded

    # A review that has never stood gets its codes if it comes to stand.
    for report_id, article_id, event, body in store.rows(
        f"""SELECT reports.id, article_id, event_number, body
            FROM reports JOIN reviews ON reviews.id = review_id
            WHERE body {_HAS_PEOPLE} AND review_id IN (
                SELECT json_extract(after, '$[0]') FROM changes WHERE cell = 'standing')"""
    ):
        report, coded = REPORT.decode(body), coder(article_id, event, report_id)
        report = replace(report, values={name: coded(v) for name, v in report.values.items()})
        store.execute("UPDATE reports SET body = ? WHERE id = ?", [to_json(report), report_id])

    # A coder's own list on an event is a cell, so its log must change with it.
    lists: dict[tuple[int, str], str] = {}
    for number, stored in store.rows(
        f"""SELECT DISTINCT json_extract(key, '$[0]'), json_extract(after, '$') FROM changes
            WHERE cell = 'choices' AND json_extract(after, '$') {_HAS_PEOPLE}"""
    ):
        coded = coder(0, number, None)
        lists[number, stored] = to_json(
            {
                name: choice if choice.value is None else replace(choice, value=coded(choice.value))
                for name, choice in choices_from(stored).items()
            }
        )
    for (number, old), new in lists.items():
        sql = "UPDATE events SET choices = ? WHERE number = ? AND choices = ?"
        store.execute(sql, [new, number, old])
        for side in ("before", "after"):
            sql = f"UPDATE changes SET {side} = ? WHERE cell = 'choices' AND key = ? AND {side} = ?"
            store.execute(sql, [to_json(new), to_json([number]), to_json(old)])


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


def _respell_keys(store: Store) -> None:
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
