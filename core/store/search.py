"""Finds events by their values, and articles by their words."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import msgspec

from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store, to_json
from nightdesk.core.store.events import PERSON_TERM
from nightdesk.core.store.word_index import plain_letters

Condition = tuple[str, list[Any]]
AnyOf = Sequence[tuple[str, str]]
"""Facets and their stored values. An event has to have one of them."""

_ENDS_IN_A_LONG_WORD = re.compile(r"[^\W_]{4}$")
_LATEST_HITS = 10
"""For each article that is wanted."""
_LISTED = "IN (SELECT value FROM json_each(?))"
_FACETS = {
    **{name: f"+{name} {_LISTED}" for name in ("city", "region", "country", "venue", "status")},
    "codebook": f"+codebook {_LISTED}",
    "term": """+number IN (SELECT event_number FROM json_each(?) CROSS JOIN event_terms
        ON field = json_extract(value, '$[0]') AND term = json_extract(value, '$[1]'))""",
    "person": f"""+number IN (SELECT event_number FROM event_terms
        WHERE field = '{PERSON_TERM}' AND term {_LISTED})""",
    "coder": f"EXISTS (SELECT 1 FROM coverage WHERE event_number = number AND +coder {_LISTED})",
}


class Either(Record, frozen=True):
    """An event has to pass one of the options, each of which asks for all of its parts."""

    options: Sequence[Sequence[AnyOf]]


class EventSearch(Record, frozen=True):
    since: str | None
    until: str | None
    all_of: Sequence[AnyOf | Either]
    hidden: Collection[int]


class ArticleHit(Record, frozen=True):
    id: int
    title: str
    day: str
    """Of publication or, failing that, of the crawl."""


def towns(store: Store) -> list[tuple[str | None, str | None, list[str | None]]]:
    """Each country and region, with its cities."""
    rows = store.execute(
        """SELECT country, region, json_group_array(DISTINCT city)
           FROM events INDEXED BY events_area WHERE articles
           GROUP BY codebook, status, country, region"""
    )
    return [(country, region, msgspec.json.decode(cities)) for country, region, cities in rows]


def venues(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT venue FROM events WHERE venue IS NOT NULL")


def coders(store: Store) -> list[str]:
    """It hops along an index from each name to the next, where DISTINCT would read it all."""
    return store.column(
        """WITH RECURSIVE hops (last) AS (
               SELECT min(coder) FROM coverage
               UNION ALL SELECT (SELECT min(coder) FROM coverage WHERE coder > last)
               FROM hops WHERE last IS NOT NULL)
           SELECT last FROM hops WHERE last IS NOT NULL"""
    )


def matching_events(store: Store, search: EventSearch) -> list[int]:
    """Latest first, and those with no date last."""
    if not all(search.all_of):
        return []
    where, parameters = _events_where(search)
    sql = f"SELECT number FROM events NOT INDEXED WHERE {where} ORDER BY date DESC, number DESC"
    # As one array, which is several times faster than a row for each.
    numbers = store.value(f"SELECT json_group_array(number) FROM ({sql})", parameters)
    return msgspec.json.decode(numbers, type=list[int])


def articles_with_words(store: Store, words: Sequence[str], lowest: int) -> set[int]:
    """All that have every word, from the article numbered `lowest` on."""
    sql = "SELECT rowid FROM article_words WHERE article_words MATCH ? AND rowid >= ?"
    return set(store.column(sql, [_expression(store, words), lowest]))


def matching_articles(
    store: Store, words: Sequence[str], search: EventSearch, limit: int
) -> list[ArticleHit]:
    """Latest first. With facets, an article has to report an event that has them."""
    hits = "SELECT rowid FROM article_words WHERE article_words MATCH ?"
    expression = _expression(store, words)
    conditions: list[Condition] = [(hits, [expression])]
    if search.all_of:
        where, parameters = _events_where(search)
        # Where many events pass, the latest hits are enough, and quicker to check than to list all.
        latest = store.column(
            f"""SELECT hit.rowid FROM ({hits} ORDER BY rowid DESC LIMIT ?) AS hit WHERE EXISTS (
                    SELECT 1 FROM coverage CROSS JOIN events ON number = event_number
                    WHERE article_id = hit.rowid AND {where})""",
            [expression, _LATEST_HITS * limit, *parameters],
        )
        if len(latest) >= limit:
            return article_hits(store, sorted(latest, reverse=True)[:limit])
        sql = f"""+rowid IN (SELECT article_id FROM events NOT INDEXED
                  CROSS JOIN coverage ON event_number = number WHERE {where})"""
        conditions.append((sql, parameters))
    elif search.since or search.until:
        sql = """+rowid IN (SELECT id FROM articles
                 WHERE coalesce(published, crawled) BETWEEN ? AND ? || '~')"""
        conditions.append((sql, [search.since or "", search.until or ""]))
    sql, parameters = _all(conditions)
    found = store.column(f"{sql} ORDER BY rowid DESC LIMIT ?", [*parameters, limit])
    return article_hits(store, found)


def article_hits(store: Store, article_ids: Sequence[int]) -> list[ArticleHit]:
    sql = f"""SELECT id, coalesce(nullif(title, ''), url, 'Untitled'), coalesce(published, crawled)
              FROM articles WHERE id {_LISTED} ORDER BY id DESC"""
    return [ArticleHit(*row) for row in store.rows(sql, [to_json(article_ids)])]


def passage(store: Store, article_id: int, words: Sequence[str]) -> list[str]:
    """The text around the words. Every second piece is one of them."""
    if not words:
        return []
    found = store.value(
        """SELECT snippet(article_words, 1, char(1), char(1), '…', 40) FROM article_words
           WHERE article_words MATCH ? AND rowid = ?""",
        [_expression(store, words), article_id],
    )
    return re.sub(r"\s+", " ", found or "").split("\x01")


def blind_articles(store: Store, coder: str) -> list[int]:
    """Articles that wait for this coder's blind second review, and copies carried from them."""
    return store.column(
        """WITH blind AS (SELECT article_id FROM queue INDEXED BY queue_second
                          WHERE first_coder IS NOT NULL AND first_coder != ?)
           SELECT article_id FROM blind UNION SELECT reviews.article_id
           FROM blind CROSS JOIN reviews ON source_article_id = blind.article_id
           CROSS JOIN standing ON review_id = reviews.id""",
        [coder],
    )


def events_reported_in(store: Store, article_ids: Sequence[int]) -> set[int]:
    """Under the numbers that they were linked to, and those that they were merged into."""
    sql = f"""WITH RECURSIVE reported (number) AS (
                  SELECT event_number FROM standing CROSS JOIN reports USING (review_id)
                  WHERE article_id {_LISTED}
                  UNION SELECT merged_into FROM reported CROSS JOIN events USING (number))
              SELECT number FROM reported WHERE number IS NOT NULL"""
    return set(store.column(sql, [to_json(article_ids)]))


def _expression(store: Store, words: Sequence[str]) -> str:
    """Every word is quoted, so none is syntax. One that is still being typed is a prefix."""
    phrases = ['"' + plain_letters(word).replace('"', '""') + '"' for word in words]
    # Only where the whole word is nowhere, since a prefix reads every entry that it covers.
    sql = "SELECT 1 FROM article_words WHERE article_words MATCH ?"
    if _ENDS_IN_A_LONG_WORD.search(words[-1]) and not store.one(sql, phrases[-1:]):
        phrases[-1] += "*"
    return " ".join(phrases)


def _events_where(search: EventSearch) -> Condition:
    conditions: list[Condition] = [("articles", [])]
    # A partial date is within the range if any of its days is.
    if search.since:
        conditions.append(("date || '~' > ?", [search.since]))
    if search.until:
        conditions.append(("date < ?", [f"{search.until}~"]))
    conditions += map(_any_of, search.all_of)
    if search.hidden:
        conditions.append((f"number NOT {_LISTED}", [to_json(list(search.hidden))]))
    return _all(conditions)


def _any_of(wanted: AnyOf | Either) -> Condition:
    """A facet that is not in the table is a field of the codebook, indexed in `event_terms`."""
    if isinstance(wanted, Either):
        options = [_all([("1", []), *map(_any_of, option)]) for option in wanted.options]
        either = " OR ".join(sql for sql, _ in options)
        return f"({either})", [each for _, own in options for each in own]
    values: dict[str, list[object]] = {}
    for facet, value in wanted:
        if facet in _FACETS:
            values.setdefault(facet, []).append(value)
        else:
            values.setdefault("term", []).append((facet.removeprefix("field."), value))
    sql = " OR ".join(_FACETS[facet] for facet in values) or "0"
    return f"({sql})", [to_json(each) for each in values.values()]


def _all(conditions: Sequence[Condition]) -> Condition:
    parameters = [each for _, own in conditions for each in own]
    return " AND ".join(sql for sql, _ in conditions), parameters
