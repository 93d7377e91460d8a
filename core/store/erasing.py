"""Erases a name from a SQLite file: the team's database, a copy in any format, or any other.

It walks the schema and lists no columns, so a table that is added later is covered too.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from nightdesk.core.store.articles import drop_unindexed_words, index_words, unindex_words
from nightdesk.core.store.connection import IN_LIST, Store, to_json
from nightdesk.core.store.copies import with_twins
from nightdesk.core.store.erased_names import MASK
from nightdesk.core.store.erasures import NO_ADDRESS, About, Eraser
from nightdesk.core.store.opening import APPLICATION_ID

_ROWS_AT_ONCE = 100
_OWNERS = {
    "report_id": "reports",
    "review_id": "reviews",
    "article_id": "articles",
    "event_number": "events",
    "changeset_id": "changesets",
}
"""The columns that say what a row belongs to, the most telling first."""
_WITH_NOTES = ("reports", "questions", "case_updates", "event_rulings", "retracted_articles")


class SqlTable(NamedTuple):
    name: str
    key: tuple[str, ...]
    """The columns that pick out a row."""
    texts: tuple[str, ...]
    """Those that can hold text."""

    def where(self) -> str:
        return " AND ".join(f"{_quoted(column)} IS ?" for column in self.key)


class Edit(NamedTuple):
    table: SqlTable
    key: tuple[Any, ...]
    row: dict[str, Any]
    changed: dict[str, Any]


def tables_of(store: Store) -> list[SqlTable]:
    """Without the full-text indexes, which are made from these."""
    tables = []
    for name, without_rowid in store.rows(
        """SELECT name, wr FROM pragma_table_list
           WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name"""
    ):
        columns = store.rows("SELECT * FROM pragma_table_info(?)", [name])
        key = [each["name"] for each in columns if each["pk"]] if without_rowid else ["rowid"]
        texts = [each["name"] for each in columns if each["type"] not in ("INTEGER", "REAL")]
        tables.append(SqlTable(name, tuple(key), tuple(texts)))
    return tables


def is_ours(store: Store) -> bool:
    return bool(store.value("PRAGMA application_id") == APPLICATION_ID)


Suspects = dict[SqlTable, list[tuple[Any, ...]]]
"""The keys of the rows that hold any word of the name."""


def suspects_in(store: Store, eraser: Eraser) -> Suspects:
    """This is the one pass over everything."""
    traces_in = eraser.finder.traces_in
    suspects: Suspects = {}
    for table in (each for each in tables_of(store) if each.texts):
        texts = " || char(10) || ".join(
            f"iif(typeof({column}) = 'text', {column}, '')" for column in map(_quoted, table.texts)
        )
        key = ", ".join(map(_quoted, table.key))
        rows = store.execute(f"SELECT CAST({texts} AS BLOB), {key} FROM {_quoted(table.name)}")
        size = 1 if "text" in table.texts else _ROWS_AT_ONCE
        while batch := rows.fetchmany(size):
            if traces_in(b"\n".join(row[0] for row in batch).decode(errors="replace")):
                keys = [row[1:] for row in batch if traces_in(row[0].decode(errors="replace"))]
                suspects.setdefault(table, []).extend(keys)
    return suspects


class Scrub:
    """What one erasure comes to in one database. Use it within one transaction."""

    def __init__(self, store: Store, eraser: Eraser, suspects: Suspects) -> None:
        self._store, self._eraser, self._suspects = store, eraser, suspects
        self.about: dict[str, dict[int, About]] = {table: {} for table in _OWNERS.values()}
        """By table, the rows that are about the person or a namesake."""
        if is_ours(store):
            self._sort_articles()
            self._follow_articles()

    def theirs(self, table: str) -> list[int]:
        return sorted(number for number, about in self.about[table].items() if about == "them")

    def edits(self) -> Iterator[Edit]:
        for table, key, row in self._rows():
            erased = self._eraser.record(row, self._owner_of(table, key, row))
            pairs = zip(row.items(), erased.values(), strict=False)
            if changed := {column: new for (column, old), new in pairs if new != old}:
                yield Edit(table, key, row, changed)

    def notes(self) -> Iterator[str]:
        """What coders wrote beside the values, where it has a word of the name, once erased."""
        for table, key, row in self._rows(*_WITH_NOTES):
            erased = self._eraser.record(row, self._owner_of(table, key, row))
            written = json.loads(erased["body"]) if table.name == "reports" else erased
            if note := written.get("note") or written.get("reason"):
                yield note

    def apply(self) -> bool:
        """Gives whether any row has changed."""
        store, has_changed = self._store, False
        # Format 1 indexed its words as they were written, which is what a rebuild does.
        by_row = is_ours(store) and store.value("PRAGMA user_version") > 1
        for edit in self.edits():
            has_changed = True
            if by_row and edit.table.name == "articles":
                new = edit.row | edit.changed
                unindex_words(store, new["id"], edit.row["title"], edit.row["text"])
                index_words(store, new["id"], new["title"], new["text"])
            self._update(edit)
        if is_ours(store) and has_changed:
            self._tidy()
        for index in store.column("SELECT name FROM sqlite_schema WHERE sql LIKE '%USING fts%'"):
            if by_row and index == "article_words":
                drop_unindexed_words(store)
            else:
                store.execute(f"INSERT INTO {_quoted(index)} ({_quoted(index)}) VALUES ('rebuild')")
        return has_changed

    def _rows(self, *names: str) -> Iterator[tuple[SqlTable, tuple[Any, ...], dict[str, Any]]]:
        for table, keys in self._suspects.items():
            if names and table.name not in names:
                continue
            stored = self._store.column("SELECT name FROM pragma_table_info(?)", [table.name])
            columns = ", ".join(map(_quoted, stored))
            sql = f"SELECT {columns} FROM {_quoted(table.name)} WHERE {table.where()}"
            for key in keys:
                if row := self._store.one(sql, key):
                    yield table, key, dict(row)

    def _sort_articles(self) -> None:
        """An article is theirs if the erasure lists it, or if any of its versions names them."""
        articles, eraser = self.about["articles"], self._eraser
        for number, key in self._store.execute("SELECT id, key FROM articles"):
            if (listed := eraser.listed([key])) != "anybody":
                articles[number] = listed
        for table, _, row in self._rows("articles", "versions"):
            number = row["id" if table.name == "articles" else "article_id"]
            if number not in articles and eraser.about(row.values()) == "them":
                articles[number] = "them"

    def _follow_articles(self) -> None:
        """What was coded from an article is about whoever the article is."""
        links = {
            "reviews": ("articles", f"SELECT id FROM reviews WHERE article_id {IN_LIST}"),
            "reports": ("reviews", f"SELECT id FROM reports WHERE review_id {IN_LIST}"),
            "events": (
                "reports",
                f"""WITH RECURSIVE linked (number) AS (
                        SELECT event_number FROM reports WHERE id {IN_LIST}
                        UNION SELECT merged_into FROM events JOIN linked USING (number))
                    SELECT number FROM linked WHERE number IS NOT NULL""",
            ),
        }
        whom: About
        for whom in ("namesake", "them"):
            found = {"articles": [n for n, each in self.about["articles"].items() if each == whom]}
            for table, (owner, sql) in links.items():
                found[table] = self._store.column(sql, [to_json(found[owner])])
            found["changesets"] = self._store.column(
                f"""SELECT changeset_id FROM subjects WHERE (kind = 'article' AND number {IN_LIST})
                    OR (kind = 'event' AND number {IN_LIST})""",
                [to_json(found["articles"]), to_json(found["events"])],
            )
            for table, numbers in found.items():
                self.about[table] |= dict.fromkeys(numbers, whom)

    def _owner_of(self, table: SqlTable, key: tuple[Any, ...], row: dict[str, Any]) -> About:
        if table.name in self.about:
            return self.about[table.name].get(key[0], "anybody")
        owners = (self.about[owner].get(row.get(column, 0)) for column, owner in _OWNERS.items())
        return next(filter(None, owners), "anybody")

    def _update(self, edit: Edit) -> None:
        table, changed = edit.table, edit.changed
        columns = self._store.rows("SELECT * FROM pragma_table_info(?)", [table.name])
        required = {each["name"] for each in columns if each["notnull"]}
        values = ["" if new is None and name in required else new for name, new in changed.items()]
        settings = ", ".join(f"{_quoted(column)} = ?" for column in changed)
        sql = f"UPDATE {_quoted(table.name)} SET {settings} WHERE {table.where()}"
        while True:
            try:
                self._store.execute(sql, [*values, *edit.key])
                return
            except sqlite3.IntegrityError as error:
                if error.sqlite_errorname.endswith(("UNIQUE", "PRIMARYKEY")):
                    # Two spellings have come to the same mask, where no two rows may be alike.
                    values = [f"{each}{MASK}" if isinstance(each, str) else each for each in values]
                else:
                    raise

    def _tidy(self) -> None:
        """Nobody is offered a mask as a name to complete, or sent to fetch an erased address."""
        self._store.execute(f"DELETE FROM event_terms WHERE trim(term, '{MASK} .,') = ''")
        self._store.execute("DELETE FROM term_uses")
        self._store.execute(
            """INSERT INTO term_uses SELECT field, term, count(*) FROM event_terms
               JOIN events ON number = event_number WHERE articles GROUP BY field, term"""
        )
        self._store.execute(f"UPDATE links SET open = 0 WHERE url GLOB '{NO_ADDRESS}*'")


def erase_from(
    store: Store, eraser: Eraser, then: Callable[[list[int]], None] = lambda events: None
) -> bool:
    """All or nothing. Gives whether a row changed. The old bytes stay until `Store.compact`.

    `then` is given the events that were touched, within the transaction.
    """
    store.execute("PRAGMA foreign_keys = OFF")  # an id that spells the name changes everywhere
    try:
        with store.write():
            scrub = Scrub(store, eraser, suspects_in(store, eraser))
            has_changed = scrub.apply()
            then(scrub.theirs("events"))
            return has_changed
    finally:
        store.execute("PRAGMA foreign_keys = ON")


def coded_with(store: Store, codes: Collection[str]) -> set[str]:
    """The keys of the articles, and the ids of the events, that have ever listed these people.

    The sources of their case updates are among those articles, and so is every twin of one.
    """
    rows = store.rows(
        f"""SELECT article_id, events.id FROM reports JOIN reviews ON reviews.id = review_id
            LEFT JOIN events ON number = event_number
            WHERE reports.id IN (SELECT report_id FROM victim_rows WHERE code {IN_LIST})
            UNION SELECT article_id, NULL FROM case_updates WHERE code {IN_LIST}""",
        [to_json(list(codes))] * 2,
    )
    articles = with_twins(store, (article_id for article_id, _ in rows if article_id))
    keys = store.column(f"SELECT key FROM articles WHERE id {IN_LIST}", [to_json(articles)])
    return {*keys, *(event_id for _, event_id in rows if event_id)}


def named_people(store: Store) -> list[tuple[str, str, bool]]:
    """Each code beside each name that it has ever had, and whether a report still gives that."""
    sql = """SELECT code, name, max(report_id IS NULL OR standing.review_id IS NOT NULL)
             FROM victim_rows LEFT JOIN reports ON id = report_id
             LEFT JOIN standing USING (review_id) WHERE name IS NOT NULL GROUP BY code, name"""
    return list(map(tuple, store.rows(sql)))


def keys_of_articles(store: Store, article_ids: Collection[int]) -> list[str]:
    """What they are known by, and the other addresses that lead to them."""
    sql = f"""SELECT key FROM articles WHERE id {IN_LIST}
              UNION SELECT key FROM links WHERE article_id {IN_LIST}"""
    return store.column(sql, [to_json(list(article_ids))] * 2)


def any_reviewed(store: Store, article_ids: Collection[int]) -> bool:
    """Whether a model can have learnt from one of them."""
    sql = f"SELECT 1 FROM reviews WHERE article_id {IN_LIST} AND how != 'title'"
    return store.one(sql, [to_json(list(article_ids))]) is not None


def latest_texts(store: Store, limit: int) -> list[str]:
    sql = "SELECT text FROM articles WHERE text IS NOT NULL ORDER BY id DESC LIMIT ?"
    return store.column(sql, [limit])


def _quoted(name: str) -> str:
    return name if name == "rowid" else '"' + name.replace('"', '""') + '"'
