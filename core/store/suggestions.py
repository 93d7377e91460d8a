"""The models' guesses, kept apart from everything that a person reviewed."""

from collections.abc import Collection, Sequence

import msgspec

from nightdesk.core.records import Suggestion
from nightdesk.core.store.articles import current_version
from nightdesk.core.store.connection import Store, to_json


class _Outline(msgspec.Struct):
    """A suggestion whose events are counted without being read."""

    reports: tuple[msgspec.Raw, ...] = ()
    unread: str | None = None


_DECODER = msgspec.json.Decoder(Suggestion)
_OUTLINE = msgspec.json.Decoder(_Outline)

CURRENT_SUGGESTION = """SELECT 1 FROM suggestions
    WHERE article_id = queue.article_id AND codebook = value AND (
        NOT EXISTS (SELECT 1 FROM versions WHERE article_id = queue.article_id)
        OR version = (SELECT version FROM articles WHERE id = queue.article_id))"""
"""For a row of `queue` and a codebook, `value`. An unrevised article's own row is never read."""


def save_suggestion(
    store: Store, article_id: int, suggestion: Suggestion, version: int | None = None
) -> None:
    """For the version that the model read, which is the current one unless given."""
    store.execute(
        "INSERT OR REPLACE INTO suggestions VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            article_id,
            version or current_version(store, article_id),
            suggestion.codebook,
            suggestion.model,
            suggestion.score,
            suggestion.skippable,
            to_json(suggestion),
        ],
    )


def suggestions_for(
    store: Store, article_id: int, version: int | None = None
) -> dict[str, Suggestion]:
    """Those of other versions are kept, so that undoing a revision brings its pre-fill back."""
    rows = store.rows(
        "SELECT codebook, body FROM suggestions WHERE article_id = ? AND version = ?",
        [article_id, version or current_version(store, article_id)],
    )
    return {codebook: _DECODER.decode(body) for codebook, body in rows}


def suggested_counts(
    store: Store, article_ids: Sequence[int], codebooks: Collection[str]
) -> dict[int, dict[str, int]]:
    """How many events are suggested in each article that a model has read, by codebook."""
    counts: dict[int, dict[str, int]] = {}
    for article_id, codebook, body in store.execute(
        """SELECT article_id, codebook, CAST(body AS BLOB)
           FROM json_each(?) CROSS JOIN suggestions ON article_id = value
           WHERE NOT EXISTS (SELECT 1 FROM versions WHERE article_id = value)
              OR version = (SELECT version FROM articles WHERE id = value)""",
        [to_json(article_ids)],
    ):
        if codebook in codebooks and not (outline := _OUTLINE.decode(body)).unread:
            counts.setdefault(article_id, {})[codebook] = len(outline.reports)
    return counts


def lacking_suggestions(store: Store, codebooks: list[str]) -> dict[int, list[str]]:
    """The waiting articles in review order, each with the codebooks that it has no guess for."""
    lacking: dict[int, list[str]] = {}
    for article_id, codebook in store.execute(
        f"""SELECT article_id, value FROM queue, json_each(?)
           WHERE waiting AND NOT EXISTS ({CURRENT_SUGGESTION}) AND (look_again OR NOT EXISTS (
               SELECT 1 FROM standing WHERE article_id = queue.article_id AND codebook = value))
           ORDER BY position""",
        [to_json(codebooks)],
    ):
        lacking.setdefault(article_id, []).append(codebook)
    return lacking


def waiting_fallbacks(store: Store) -> dict[str, int]:
    """For each way in which the large model failed, how many waiting articles it failed on."""
    rows = store.rows(
        """SELECT json_extract(body, '$.fallback') AS reason, count(DISTINCT article_id)
           FROM queue CROSS JOIN suggestions USING (article_id)
           WHERE waiting AND reason IS NOT NULL GROUP BY reason ORDER BY 2 DESC"""
    )
    return {row[0]: row[1] for row in rows}


def models_problem(store: Store) -> str | None:
    """Why the last attempt to pre-fill failed, if it did."""
    problem: str | None = store.value("SELECT note FROM notes WHERE topic = 'models'")
    return problem


def set_models_problem(store: Store, problem: str | None) -> None:
    with store.write():
        store.execute("DELETE FROM notes WHERE topic = 'models'")
        if problem:
            store.insert("notes", topic="models", note=problem)
