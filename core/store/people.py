"""People and groups across reports: their codes, their names, and the rulings on who is who."""

import secrets
from collections.abc import Collection, Iterable

from nightdesk.core.codebook.names import name_key
from nightdesk.core.records import Person
from nightdesk.core.store.connection import Store, to_json

APART, AMONG = 1, 2
"""The rulings that two are not the same: they differ, or a person is one of a group."""

# No vowels, so that a code never spells a word, let alone a name.
_CODE_LETTERS = "23456789BCDFGHJKMNPQRSTVWXZ"
_CODE_LENGTH = 9
FAMILIES = """WITH RECURSIVE family (root, code) AS (
    SELECT value, value FROM json_each(?1) UNION ALL
    SELECT root, people.code FROM family JOIN people ON merged_into = family.code)"""
"""Each listed code beside itself, and beside all that were merged into it."""
_STANDING_ROWS = """family CROSS JOIN victim_rows USING (code)
    CROSS JOIN reports ON reports.id = report_id CROSS JOIN standing USING (review_id)"""


def new_person(store: Store) -> str:
    base = len(_CODE_LETTERS)
    number = secrets.randbelow(base**_CODE_LENGTH)
    code = "P" + "".join(_CODE_LETTERS[number // base**at % base] for at in range(_CODE_LENGTH))
    store.execute("INSERT INTO people (code) VALUES (?)", [code])
    return code


def is_own_code(code: str) -> bool:
    """Whether it has the shape that `new_person` gives, here or in another database."""
    return code[0] == "P" and len(code) == 1 + _CODE_LENGTH and set(code[1:]) <= set(_CODE_LETTERS)


def admit_person(store: Store, code: str) -> None:
    """Make sure that a code exists. One that is new here came from a file."""
    store.execute("INSERT OR IGNORE INTO people (code, given) VALUES (?, 1)", [code])


def is_person(store: Store, code: str) -> bool:
    return store.one("SELECT 1 FROM people WHERE code = ?", [code]) is not None


def surviving_code(store: Store, code: str) -> str:
    """The code itself or, if it was merged, the one that it went into."""
    while into := store.value("SELECT merged_into FROM people WHERE code = ?", [code]):
        code = into
    return code


def save_rows(store: Store, report_id: int | None, rows: Iterable[Person]) -> None:
    store.execute_many(
        "INSERT INTO victim_rows VALUES (?, ?, ?, ?)",
        ((r.code, report_id, r.name, r.known_as and name_key(r.known_as)) for r in rows),
    )


def report_ids(store: Store, review_id: int) -> list[int]:
    return store.column("SELECT id FROM reports WHERE review_id = ? ORDER BY id", [review_id])


def codes_in_reviews(store: Store, review_ids: Collection[int]) -> list[str]:
    sql = """SELECT code FROM reports JOIN victim_rows ON report_id = id
             WHERE review_id IN (SELECT value FROM json_each(?))"""
    return store.column(sql, [to_json(review_ids)])


def given_codes(store: Store, codes: Collection[str]) -> list[str]:
    sql = f"{FAMILIES} SELECT root FROM family CROSS JOIN people USING (code) WHERE given"
    return store.column(sql, [to_json(codes)])


def names_elsewhere(
    store: Store, codes: Collection[str], report_ids: Collection[int]
) -> list[tuple[str, str]]:
    """Each of these people beside each name that any other standing report gives them.

    The name of somebody who was erased is empty.
    """
    sql = f"""{FAMILIES} SELECT root, coalesce(name, '') FROM {_STANDING_ROWS}
              WHERE name_key IS NOT NULL AND report_id NOT IN (SELECT value FROM json_each(?2))
              ORDER BY report_id"""
    return list(map(tuple, store.rows(sql, [to_json(codes), to_json(report_ids)])))


def last_name_given(store: Store, code: str) -> str | None:
    """Whether or not its report still stands."""
    sql = f"""{FAMILIES} SELECT name FROM family CROSS JOIN victim_rows USING (code)
              WHERE name IS NOT NULL ORDER BY victim_rows.rowid DESC"""
    name: str | None = store.value(sql, [to_json([code])])
    return name


def pair_rulings(store: Store, codes: Collection[str]) -> list[tuple[str, str, int]]:
    """Each of these people, beside each with a higher code whom they are not, and the ruling."""
    sql = f"""{FAMILIES} SELECT root, other, apart FROM family
              CROSS JOIN people_apart ON one = code WHERE apart"""
    rows = store.rows(sql, [to_json(codes)])
    return [(root, surviving_code(store, other), ruling) for root, other, ruling in rows]


def all_pair_rulings(store: Store) -> list[tuple[str, str, int]]:
    return list(map(tuple, store.rows("SELECT one, other, apart FROM people_apart WHERE apart")))


def make_separable(store: Store, one: str, other: str) -> None:
    """An action changes only rows that exist."""
    store.execute("INSERT OR IGNORE INTO people_apart (one, other) VALUES (?, ?)", [one, other])


def article_listing_apart(store: Store, codes: Collection[str]) -> int | None:
    """An article whose standing report has a row each for two of these codes, merged or not."""
    sql = f"""{FAMILIES} SELECT article_id FROM {_STANDING_ROWS}
              GROUP BY report_id HAVING count(DISTINCT code) > 1"""
    article_id: int | None = store.value(sql, [to_json(codes)])
    return article_id


def are_told_apart(store: Store, ours: Collection[str], theirs: Collection[str]) -> bool:
    """Whether a ruling or a report says that the one with these codes is not the one with those."""
    codes = [*ours, *theirs]
    ruled = pair_rulings(store, codes)
    is_ruled = any((a in ours) != (b in ours) and b in codes for a, b, _ in ruled)
    return is_ruled or article_listing_apart(store, codes) is not None
