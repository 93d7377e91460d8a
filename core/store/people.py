"""Named people, across reports."""

from nightdesk.core.store.connection import Store


def insert_person(store: Store, code: str, name: str, name_key: str) -> None:
    store.execute("INSERT OR IGNORE INTO people VALUES (?, ?, ?, NULL)", [code, name, name_key])


def person_name(store: Store, code: str) -> str | None:
    name: str | None = store.value("SELECT name FROM people WHERE code = ?", [code])
    return name


def merged_people(store: Store) -> dict[str, str]:
    sql = "SELECT code, merged_into FROM people WHERE merged_into IS NOT NULL"
    return dict(map(tuple, store.rows(sql)))
