"""Says what the ids in a draft stand for in this database."""

from collections.abc import Iterable
from typing import Literal

from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store, to_json

_LISTED = "IN (SELECT value FROM json_each(?))"


class Origin(Record, frozen=True):
    """The changeset that made a review or a question."""

    kind: Literal["review", "question"]
    id: int
    request: str | None
    """Random, so unlike `id` it is never given out twice. A carried review has none."""
    made: str


def origins(store: Store, review_ids: Iterable[int], question_ids: Iterable[int]) -> list[Origin]:
    rows = store.rows(
        f"""SELECT 'review', reviews.id, request, coalesce(changesets.made, reviews.made)
            FROM reviews LEFT JOIN changesets ON changesets.id = changeset_id
            WHERE reviews.id {_LISTED}
            UNION ALL
            SELECT 'question', questions.id, request, made
            FROM questions JOIN changesets ON changesets.id = changeset_id
            WHERE questions.id {_LISTED}""",
        [to_json(list(review_ids)), to_json(list(question_ids))],
    )
    return [Origin(*row) for row in rows]


def unknown_events(store: Store, event_ids: set[str]) -> set[str]:
    sql = f"SELECT id FROM events WHERE id {_LISTED}"
    return event_ids.difference(store.column(sql, [to_json(event_ids)]))


def unknown_people(store: Store, codes: set[str]) -> set[str]:
    sql = f"SELECT code FROM people WHERE code {_LISTED}"
    return codes.difference(store.column(sql, [to_json(codes)]))
