"""The models' guesses, kept apart from everything that a person reviewed."""

import msgspec

from nightdesk.core.records import Suggestion
from nightdesk.core.store.connection import Store, to_json

_DECODER = msgspec.json.Decoder(Suggestion)


def save_suggestion(store: Store, article_id: int, suggestion: Suggestion) -> None:
    store.execute(
        "INSERT OR REPLACE INTO suggestions VALUES (?, ?, ?, ?, ?, ?)",
        [
            article_id,
            suggestion.codebook,
            suggestion.model,
            suggestion.score,
            suggestion.skippable,
            to_json(suggestion),
        ],
    )


def suggestions_for(store: Store, article_id: int) -> dict[str, Suggestion]:
    rows = store.rows("SELECT codebook, body FROM suggestions WHERE article_id = ?", [article_id])
    return {codebook: _DECODER.decode(body) for codebook, body in rows}


def lacking_suggestions(store: Store, codebooks: list[str]) -> dict[int, list[str]]:
    """The waiting articles in review order, each with the codebooks that it has no guess for."""
    lacking: dict[int, list[str]] = {}
    for article_id, codebook in store.execute(
        """SELECT article_id, value FROM queue, json_each(?)
           WHERE waiting AND NOT EXISTS (
               SELECT 1 FROM suggestions WHERE article_id = queue.article_id AND codebook = value)
           ORDER BY position""",
        [to_json(codebooks)],
    ):
        lacking.setdefault(article_id, []).append(codebook)
    return lacking


def models_problem(store: Store) -> str | None:
    """Why the last attempt to pre-fill failed, if it did."""
    problem: str | None = store.value("SELECT note FROM notes WHERE topic = 'models'")
    return problem


def set_models_problem(store: Store, problem: str | None) -> None:
    with store.write():
        store.execute("DELETE FROM notes WHERE topic = 'models'")
        if problem:
            store.insert("notes", topic="models", note=problem)
