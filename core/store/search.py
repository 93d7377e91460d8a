"""Finds events by their values, and articles by their words."""

import re
from collections.abc import Collection, Sequence
from types import GenericAlias
from typing import Any

import msgspec
from msgspec.structs import astuple

from nightdesk.core.records import Place, Record, Value, Values
from nightdesk.core.store.articles import plain_letters
from nightdesk.core.store.connection import IN_LIST, Store, to_json
from nightdesk.core.store.events import PERSON_TERM

Condition = tuple[str, list[Any]]
"""SQL that a row of `events` passes or fails, with its parameters."""
Grouped = list[tuple[Any, list[int]]]
"""Values, each with the numbers of events that have it. One value may come several times."""
Dates = tuple[str | None, str | None]
AnyOf = Sequence[tuple[str, str]]
"""Facets and their stored values. An event has to have one of them."""

COUNTED: Condition = ("articles", [])
"""It has a standing report, and is neither merged away nor retracted."""
RETRACTED: Condition = ("verdict != 'reported' AND verdict = 'retracted'", [])
"""It repeats the condition of the index that finds them."""

_NUMBERS = msgspec.json.Decoder(list[int])
_FEW_EVENTS = 4000
"""Up to this many are quicker to look up than a whole column is to read."""
_COLUMNS = {
    "size": "json_extract(body, '$.size.number')",
    "size_text": "json_extract(body, '$.size.phrase')",
    "town": "coalesce(city || ', ' || coalesce(region, country), city)",
}
_IN_ORDER = {
    "date": ("INDEXED BY events_date", "1"),
    "status": ("INDEXED BY events_area", "1"),
    **dict.fromkeys(("country", "region"), ("INDEXED BY events_area", "status, country, region")),
    **dict.fromkeys(("city", "town"), ("INDEXED BY events_area", "status, country, region, city")),
}
"""The index that holds a column, and a grouping that follows it, so that nothing is sorted."""
_HOPS = """WITH RECURSIVE hops (last) AS (
               SELECT min({column}) FROM {table}
               UNION ALL SELECT (SELECT min({column}) FROM {table} WHERE {column} > last)
               FROM hops WHERE last IS NOT NULL)
           SELECT last FROM hops WHERE last IS NOT NULL"""
"""It hops along an index from each value to the next, where DISTINCT would read it all."""
_ENDS_IN_A_LONG_WORD = re.compile(r"[^\W_]{4}$")
_LATEST_HITS = 10
"""For each article that is wanted."""
_FACETS = {
    **{name: f"+{name} {IN_LIST}" for name in ("city", "region", "country", "venue", "status")},
    **{name: f"+{name} {IN_LIST}" for name in ("codebook", "verdict")},
    "term": """+number IN (SELECT event_number FROM json_each(?) CROSS JOIN event_terms
        ON field = json_extract(value, '$[0]') AND term = json_extract(value, '$[1]'))""",
    "person": f"""+number IN (SELECT event_number FROM event_terms
        WHERE field = '{PERSON_TERM}' AND term {IN_LIST})""",
    "coder": f"EXISTS (SELECT 1 FROM coverage WHERE event_number = number AND +coder {IN_LIST})",
}


class WordQuery(Record, frozen=True):
    wanted: Sequence[str]
    unwanted: Sequence[str] = ()


class ArticleHit(Record, frozen=True):
    id: int
    title: str
    day: str
    """Of publication or, failing that, of the crawl."""


def having(wanted: AnyOf) -> Condition:
    """A facet that is not in the table is a field of the codebook, indexed in `event_terms`."""
    values: dict[str, list[object]] = {}
    for facet, value in wanted:
        if facet in _FACETS:
            values.setdefault(facet, []).append(value)
        else:
            values.setdefault("term", []).append((facet.removeprefix("field."), value))
    return any_of([(_FACETS[facet], [to_json(each)]) for facet, each in values.items()])


def dated(since: str | None, until: str | None) -> Condition:
    """A partial date is within the range if any of its days is."""
    return "date || '~' > ? AND date < ?", [since or "", f"{until or ''}~"]


def numbered(numbers: Collection[int]) -> Condition:
    return f"{'+' * (len(numbers) > _FEW_EVENTS)}number {IN_LIST}", [to_json(sorted(numbers))]


def negated(condition: Condition) -> Condition:
    """An unknown value does not pass the condition, so it passes this."""
    return f"({condition[0]}) IS NOT TRUE", condition[1]


def any_of(conditions: Sequence[Condition]) -> Condition:
    sql = " OR ".join(sql for sql, _ in conditions) or "0"
    return f"({sql})", [each for _, own in conditions for each in own]


def all_of(conditions: Sequence[Condition]) -> Condition:
    sql = " AND ".join(sql for sql, _ in conditions) or "1"
    return sql, [each for _, own in conditions for each in own]


def towns(store: Store) -> list[tuple[str | None, str | None, list[str | None]]]:
    """Each country and region, with its cities."""
    rows = store.execute(
        f"""SELECT country, region, json_group_array(DISTINCT city)
           FROM events INDEXED BY events_area WHERE articles
           GROUP BY codebook, status, country, region
           UNION ALL SELECT country, region, json_array(city) FROM events
           WHERE {RETRACTED[0]}"""
    )
    return [(country, region, msgspec.json.decode(cities)) for country, region, cities in rows]


def venues(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT venue FROM events WHERE venue IS NOT NULL")


def coders(store: Store) -> list[str]:
    return store.column(_HOPS.format(column="coder", table="coverage"))


def matching_events(store: Store, where: Condition, *, latest_first: bool = False) -> list[int]:
    """By number or, with `latest_first`, by date, and those with no date last."""
    order = "date DESC, number DESC" if latest_first else "number"
    sql = f"SELECT number FROM events {_index_for(where)} WHERE {where[0]} ORDER BY {order}"
    # As one array, which is several times faster than a row for each.
    return _NUMBERS.decode(store.value(f"SELECT json_group_array(number) FROM ({sql})", where[1]))


def events_by_codebook(store: Store, where: Condition) -> dict[str, list[int]]:
    """A column for each codebook, since grouping would sort every row."""
    names = store.column(_HOPS.format(column="codebook", table="events"))
    columns = ", ".join(["json_group_array(number) FILTER (WHERE codebook = ?)"] * len(names))
    sql = f"SELECT {columns} FROM events {_index_for(where)} WHERE {where[0]}"
    lists = map(_NUMBERS.decode, store.rows(sql, [*names, *where[1]])[0] if names else ())
    return {name: numbers for name, numbers in zip(names, lists, strict=True) if numbers}


def _index_for(where: Condition) -> str:
    """An index lists every counted event. Any further condition is quickest on the rows."""
    return "INDEXED BY events_date" if where == COUNTED else "NOT INDEXED"


def events_not_held(store: Store) -> list[int]:
    sql = "SELECT number FROM events INDEXED BY events_not_held WHERE articles AND status != 'held'"
    return store.column(sql)


def has_region_in_two_countries(store: Store) -> bool:
    """Whether any events are in regions that share a name, such as the two Punjabs."""
    sql = """SELECT region FROM (
                 SELECT country, region FROM events INDEXED BY events_area
                 WHERE articles GROUP BY codebook, status, country, region)
             WHERE region IS NOT NULL GROUP BY region HAVING min(country) != max(country)"""
    return bool(store.column(sql))


def points_between(store: Store, south: float, north: float) -> list[tuple[Place, list[int]]]:
    """Each point in a band of latitudes, with the events there."""
    rows = store.execute(
        """SELECT latitude, longitude, json_group_array(number) FROM events NOT INDEXED
           WHERE latitude BETWEEN ? AND ? AND longitude IS NOT NULL GROUP BY 1, 2""",
        [south, north],
    )
    return [(Place(latitude=y, longitude=x), _NUMBERS.decode(numbers)) for y, x, numbers in rows]


def events_by_column(store: Store, codebook: str, name: str, among: Collection[int]) -> Grouped:
    """Of a column's values. Where `among` are many, the codebook's other events come too."""
    column = _COLUMNS.get(name, name)
    select = f"SELECT {column}, json_group_array(number) FROM events"
    known = f"{column} IS NOT NULL"
    if len(among) <= _FEW_EVENTS:
        sql = f"{select} WHERE number {IN_LIST} AND {known} GROUP BY 1"
        return _grouped(store, sql, [to_json(list(among))])
    if name not in _IN_ORDER:
        index = "" if name == "size" else "NOT INDEXED"  # the sizes have an index of their own
        sql = f"{select} {index} WHERE codebook = ? AND {known} GROUP BY 1"
        return _grouped(store, sql, [codebook])
    index, order = _IN_ORDER[name]
    sql = f"""{select} {index} WHERE codebook = ?1 AND articles AND {known} GROUP BY {order}
              UNION ALL {select} WHERE +codebook = ?1 AND {RETRACTED[0]} AND {known} GROUP BY 1"""
    return _grouped(store, sql, [codebook])


def events_by_term(store: Store, field: str, among: Collection[int]) -> Grouped:
    """Where `among` are many, all other events come too."""
    select = "SELECT term, json_group_array(event_number) FROM event_terms"
    if len(among) <= _FEW_EVENTS:
        sql = f"{select} WHERE event_number {IN_LIST} AND +field = ? GROUP BY 1"
        return _grouped(store, sql, [to_json(list(among)), field])
    return _grouped(store, f"{select} WHERE field = ? GROUP BY 1", [field])


def events_by_coder(store: Store) -> Grouped:
    sql = "SELECT coder, json_group_array(DISTINCT event_number) FROM coverage GROUP BY coder"
    return _grouped(store, sql, [])


def _grouped(store: Store, sql: str, parameters: list[str]) -> Grouped:
    return [(label, _NUMBERS.decode(numbers)) for label, numbers in store.execute(sql, parameters)]


def values_of(store: Store, numbers: Collection[int], fields: Sequence[str]) -> dict[int, Values]:
    """Only these fields of each event, which is several times quicker than all of them."""
    slots = {f"field_{at}": name for at, name in enumerate(fields)}
    body = msgspec.defstruct("Body", [(s, Value | None, None) for s in slots], rename=slots)
    ((found, bodies),) = store.rows(
        f"""SELECT json_group_array(number), CAST(group_concat(body) AS BLOB)
            FROM events WHERE number {IN_LIST}""",
        [to_json(list(numbers))],
    )
    decoded = msgspec.json.decode(b"[%b]" % (bodies or b""), type=GenericAlias(list, body))
    return {
        number: {n: v for n, v in zip(fields, astuple(each), strict=True) if v is not None}
        for number, each in zip(_NUMBERS.decode(found), decoded, strict=True)
    }


def case_states(store: Store) -> list[tuple[int, str, str]]:
    """An event, the code of one of its victims, and a state that their case is in."""
    return list(map(tuple, store.rows("SELECT event_number, code, state FROM case_states")))


def articles_of(store: Store, number: int) -> list[int]:
    return store.column("SELECT article_id FROM coverage WHERE event_number = ?", [number])


def articles_with_words(store: Store, words: Sequence[str], lowest: int) -> set[int]:
    """All that have every word, from the article numbered `lowest` on."""
    sql = "SELECT rowid FROM article_words WHERE article_words MATCH ? AND rowid >= ?"
    return set(store.column(sql, [_expression(store, words), lowest]))


def matching_articles(
    store: Store, words: WordQuery, limit: int, reporting: Condition | None, dates: Dates
) -> list[ArticleHit]:
    """Latest first. An article has to report such an event or, failing that, be of those dates."""
    hits = "SELECT rowid FROM article_words WHERE article_words MATCH ?"
    expression = _expression(store, words.wanted)
    expression += "".join(f" NOT {_phrase(word)}" for word in words.unwanted)
    conditions: list[Condition] = [(hits, [expression])]
    if reporting:
        where, parameters = reporting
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
    elif any(dates):
        sql = """+rowid IN (SELECT id FROM articles
                 WHERE coalesce(published, crawled) BETWEEN ? AND ? || '~')"""
        conditions.append((sql, [end or "" for end in dates]))
    sql, parameters = all_of(conditions)
    found = store.column(f"{sql} ORDER BY rowid DESC LIMIT ?", [*parameters, limit])
    return article_hits(store, found)


def article_hits(store: Store, article_ids: Sequence[int]) -> list[ArticleHit]:
    sql = f"""SELECT id, coalesce(nullif(title, ''), url, 'Untitled'), coalesce(published, crawled)
              FROM articles WHERE id {IN_LIST} ORDER BY id DESC"""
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
                  WHERE article_id {IN_LIST}
                  UNION SELECT merged_into FROM reported CROSS JOIN events USING (number))
              SELECT number FROM reported WHERE number IS NOT NULL"""
    return set(store.column(sql, [to_json(article_ids)]))


def _expression(store: Store, words: Sequence[str]) -> str:
    """Every word is quoted, so none is syntax. One that is still being typed is a prefix."""
    phrases = list(map(_phrase, words))
    # Only where the whole word is nowhere, since a prefix reads every entry that it covers.
    sql = "SELECT 1 FROM article_words WHERE article_words MATCH ?"
    if _ENDS_IN_A_LONG_WORD.search(words[-1]) and not store.one(sql, phrases[-1:]):
        phrases[-1] += "*"
    return " ".join(phrases)


def _phrase(word: str) -> str:
    return '"' + plain_letters(word).replace('"', '""') + '"'
