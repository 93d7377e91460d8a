"""What waits for the two coders to settle."""

from typing import Literal

from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store

QuestionKind = Literal["question", "disagreement", "conflict"]


class Question(Record, frozen=True):
    id: int
    article_id: int
    changeset_id: int
    kind: QuestionKind
    note: str
    coder: str
    made: str
    title: str


_OPEN = """SELECT questions.id, article_id, changeset_id, questions.kind, note, coder, made, title
           FROM questions JOIN changesets ON changesets.id = changeset_id
           JOIN articles ON articles.id = article_id WHERE open"""


def open_questions(store: Store) -> list[Question]:
    return sorted((Question(*row) for row in store.rows(_OPEN)), key=lambda asked: asked.id)


def questions_on(store: Store, article_id: int) -> list[Question]:
    return [Question(*row) for row in store.rows(f"{_OPEN} AND article_id = ?", [article_id])]


def is_question(store: Store, changeset_id: int) -> bool:
    sql = "SELECT 1 FROM questions WHERE changeset_id = ? AND kind = 'question'"
    return store.one(sql, [changeset_id]) is not None
