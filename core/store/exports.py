"""What exports read: events with their reports, and articles with their reviews, as streams."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from msgspec.structs import replace

from nightdesk.core.records import Article, Event, Record, Report, Review
from nightdesk.core.store.articles import article_from_row
from nightdesk.core.store.connection import Store, to_json
from nightdesk.core.store.events import event_from_row
from nightdesk.core.store.reviews import REPORT

_BY_CODER = "coder IN (SELECT value FROM json_each(:coders))"


class Selection(Record, frozen=True):
    """Which events to take, in the very spellings that are stored. None takes all."""

    since: str | None = None
    until: str | None = None
    country: str | None = None
    regions: tuple[str, ...] | None = None
    cities: tuple[str, ...] | None = None
    city_or_region: bool = False
    terms: tuple[str, ...] | None = None
    coders: tuple[str, ...] | None = None
    status: str | None = None
    located: bool = False


class Coverage(Record, frozen=True):
    """A standing report of an event, and the article that makes it."""

    article_id: int
    url: str | None
    title: str
    copies: tuple[int, ...]
    report: Report


class CoveredEvent(Record, frozen=True):
    event: Event
    coverage: tuple[Coverage, ...]
    """Oldest article first."""


def is_part_of_database(store: Store, path: Path) -> bool:
    """Found without opening it: that would drop this process's locks."""
    live = store.path.resolve()
    parts = [live.with_name(live.name + ending) for ending in ("", "-wal", "-shm", "-journal")]
    return any(
        path.resolve() == part or (path.exists() and part.exists() and path.samefile(part))
        for part in parts
    )


def count_events(
    store: Store, codebook: str, selection: Selection, once_for_each: str | None = None
) -> int:
    """`once_for_each` names a field: an event then counts once for each row of it."""
    weight = "max(1, ifnull(json_array_length(body, :rows), 1))" if once_for_each else "1"
    sql = f"SELECT total({weight}) FROM events WHERE codebook = :codebook AND {_chosen(selection)}"
    return int(store.value(sql, _parameters(selection, codebook) | {"rows": f"$.{once_for_each}"}))


def event_numbers(store: Store, codebook: str, selection: Selection) -> dict[str, int]:
    sql = f"SELECT id, number FROM events WHERE codebook = :codebook AND {_chosen(selection)}"
    return {row[0]: row[1] for row in store.execute(sql, _parameters(selection, codebook))}


def covered_events(
    store: Store, codebook: str, selection: Selection, *, with_titles: bool
) -> Iterator[CoveredEvent]:
    """By date."""
    title = "title" if with_titles else "''"
    rows = store.execute(
        f"""WITH RECURSIVE {_family(f"codebook = :codebook AND {_chosen(selection)}")}
            SELECT events.number, standing.article_id, url, {title}, (
                    SELECT group_concat(copy.article_id) FROM reviews AS copy
                    JOIN standing AS copied ON copied.review_id = copy.id
                    WHERE source_article_id = standing.article_id AND copy.codebook = :codebook),
                reports.body AS report, events.id, events.codebook, events.articles, events.body
            FROM family CROSS JOIN events ON events.number = root
            CROSS JOIN reports ON event_number = family.number
            CROSS JOIN standing USING (review_id)
            CROSS JOIN articles ON articles.id = standing.article_id
            ORDER BY events.date, root, standing.article_id, reports.id""",
        _parameters(selection, codebook),
    )
    for _, group in groupby(rows, itemgetter(0)):
        reports = list(group)
        yield CoveredEvent(event_from_row(reports[0]), tuple(map(_coverage, reports)))


def coded_articles(
    store: Store, codebook: str | None, selection: Selection, *, with_text: bool = True
) -> Iterator[tuple[Article, list[Review]]]:
    """Reviewed articles, oldest first, with their standing reviews as they were written."""
    parameters = _parameters(selection, codebook)
    chosen = _chosen_reviews(selection)
    text = "text" if with_text else "NULL AS text"
    articles = store.execute(
        f"""SELECT id, url, title, published, crawled, outlet, town, source_id, extras, {text}
            FROM articles WHERE EXISTS (
                SELECT 1 FROM standing WHERE article_id = articles.id AND {chosen}) ORDER BY id""",
        parameters,
    )
    # A second stream, so that an article's text is read once however many reports it has.
    rows = store.execute(
        f"""SELECT standing.article_id, standing.codebook, coder, how, made, source_article_id,
                reports.body, events.id
            FROM standing CROSS JOIN reviews ON reviews.id = standing.review_id
            LEFT JOIN reports ON reports.review_id = iif(source_article_id IS NULL, reviews.id, (
                SELECT review_id FROM standing AS source
                WHERE source.article_id = source_article_id
                  AND source.codebook = standing.codebook))
            LEFT JOIN events ON events.number = event_number
            WHERE {chosen} ORDER BY standing.article_id, standing.codebook, reports.id""",
        parameters,
    )
    for article, (_, group) in zip(articles, groupby(rows, itemgetter(0)), strict=True):
        reviews = [_review(list(each)) for _, each in groupby(group, itemgetter(1))]
        yield article_from_row(article), reviews


def count_coded_articles(store: Store, codebook: str | None, selection: Selection) -> int:
    sql = f"SELECT count(DISTINCT article_id) FROM standing WHERE {_chosen_reviews(selection)}"
    return int(store.value(sql, _parameters(selection, codebook)))


def article_key_of(store: Store, article_id: int) -> str:
    return str(store.value("SELECT key FROM articles WHERE id = ?", [article_id]))


def events_with_choices(store: Store) -> dict[str, int]:
    return dict(map(tuple, store.rows("SELECT id, number FROM events WHERE choices IS NOT NULL")))


def every_report(store: Store, codebook: str) -> Iterator[tuple[int, Report]]:
    """With its article, and again with each copy; whether or not its review stands."""
    rows = store.execute(
        """WITH made AS (SELECT article_id, reports.body FROM events
                         CROSS JOIN reports ON event_number = number
                         JOIN reviews ON reviews.id = review_id WHERE events.codebook = ?)
           SELECT * FROM made UNION ALL SELECT reviews.article_id, body
           FROM made JOIN reviews ON source_article_id = made.article_id""",
        [codebook],
    )
    return ((article_id, REPORT.decode(body)) for article_id, body in rows)


def names_of_people(store: Store) -> list[str]:
    return store.column("SELECT name FROM people")


def stored_spellings(store: Store, column: str) -> list[str]:
    """Every `city`, `region`, `term` or `coder` that the database holds."""
    table = {"city": "events", "region": "events", "term": "event_terms", "coder": "reviews"}[
        column
    ]
    return store.column(f"SELECT DISTINCT {column} FROM {table} WHERE {column} IS NOT NULL")


def _family(roots: str) -> str:
    return f"""family (root, number) AS (
        SELECT number, number FROM events WHERE {roots}
        UNION ALL
        SELECT root, events.number FROM family JOIN events ON merged_into = family.number)"""


def _within_dates(selection: Selection, date: str) -> list[str]:
    """A partial date is within them if any of its days is."""
    since = [f"{date} >= substr(:since, 1, length({date}))"] if selection.since else []
    return since + ([f"substr({date}, 1, length(:until)) <= :until"] if selection.until else [])


def _chosen(selection: Selection) -> str:
    """A condition on `events`."""
    conditions = ["events.articles", *_within_dates(selection, "date")]
    conditions += [
        f"{name} = :{name}" for name in ("country", "status") if getattr(selection, name)
    ]
    if selection.located:
        conditions.append("latitude IS NOT NULL AND longitude IS NOT NULL")
    if places := [
        f"{column} IN (SELECT value FROM json_each(:{name}))"
        for column, name in (("region", "regions"), ("city", "cities"))
        if getattr(selection, name) is not None
    ]:
        conditions.append(f"({(' OR ' if selection.city_or_region else ' AND ').join(places)})")
    if selection.terms is not None:
        conditions.append(
            """number IN (SELECT event_number FROM event_terms
                          WHERE term IN (SELECT value FROM json_each(:terms)))"""
        )
    if selection.coders is not None:
        conditions.append(
            f"""number IN (WITH RECURSIVE upward (number) AS (
                    SELECT event_number FROM reports JOIN standing USING (review_id)
                    JOIN reviews ON reviews.id = review_id WHERE {_BY_CODER}
                    UNION SELECT merged_into FROM upward JOIN events USING (number))
                SELECT number FROM upward WHERE number IS NOT NULL)"""
        )
    return " AND ".join(conditions)


def _chosen_reviews(selection: Selection) -> str:
    """A condition on `standing`. An article is taken whole, if it reports a chosen event.

    One that reports nothing has no place or tag, but it has a coder and a date.
    """
    in_codebook = "standing.codebook = coalesce(:codebook, standing.codebook)"
    conditions = [in_codebook]
    if selection.coders is not None:
        conditions.append(
            f"""standing.article_id IN (SELECT standing.article_id FROM standing
                JOIN reviews ON reviews.id = review_id WHERE {_BY_CODER} AND {in_codebook})"""
        )
    if selection == Selection(coders=selection.coders):
        return " AND ".join(conditions)

    def reporting(events: str) -> str:
        roots = f"codebook = coalesce(:codebook, codebook) AND {events}"
        return f"""WITH RECURSIVE {_family(roots)},
            read AS (SELECT article_id FROM family CROSS JOIN reports ON event_number = number
                     CROSS JOIN standing USING (review_id))
            SELECT article_id FROM read UNION ALL SELECT reviews.article_id FROM reviews
            JOIN standing ON review_id = reviews.id WHERE source_article_id IN read"""

    chosen = f"standing.article_id IN ({reporting(_chosen(selection))})"
    if selection == Selection(selection.since, selection.until, coders=selection.coders):
        dated = " AND ".join(_within_dates(selection, "coalesce(published, crawled)"))
        chosen += f""" OR standing.article_id IN (
            SELECT id FROM articles WHERE {dated} AND id NOT IN ({reporting("events.articles")}))"""
    return " AND ".join([*conditions, f"({chosen})"])


def _parameters(selection: Selection, codebook: str | None) -> dict[str, object]:
    given = {name: getattr(selection, name) for name in selection.__struct_fields__}
    lists = {name: to_json(value) for name, value in given.items() if isinstance(value, tuple)}
    return given | lists | {"codebook": codebook}


def _coverage(row: sqlite3.Row) -> Coverage:
    copies = tuple(sorted(map(int, row[4].split(",")))) if row[4] else ()
    return Coverage(row[1], row[2], row[3], copies, REPORT.decode(row[5]))


def _review(rows: list[sqlite3.Row]) -> Review:
    article_id, codebook, coder, how, made, source, _, _ = rows[0]
    reports = tuple(replace(REPORT.decode(row[6]), event_id=row[7]) for row in rows if row[6])
    return Review(
        codebook, coder, how, reports, made=made, article_id=article_id, source_article_id=source
    )
