"""What exports read: events with their reports, and articles with their reviews, as streams."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from msgspec.structs import replace

from nightdesk.core.records import (
    Article,
    CaseState,
    CaseUpdate,
    Event,
    Place,
    Record,
    Report,
    Review,
    Ruling,
)
from nightdesk.core.store.articles import article_from_row
from nightdesk.core.store.connection import Store, to_json
from nightdesk.core.store.events import event_from_row
from nightdesk.core.store.reviews import REPORT
from nightdesk.core.store.rulings import TOUCHED_BY_RETRACTION

_LISTED = "IN (SELECT value FROM json_each(:{}))"


class Selection(Record, frozen=True):
    """What an export takes. The default is everything."""

    events: tuple[int, ...] | None = None
    coders: tuple[str, ...] | None = None
    eventless_between: tuple[str | None, str | None] | None = (None, None)
    """An article that reports nothing has a date to go by, but no place or tag: None drops it."""
    status: str | None = None
    located: bool = False


class Coverage(Record, frozen=True):
    """A standing report of an event, and the article that makes it."""

    article_id: int
    url: str | None
    title: str
    copies: tuple[int, ...]
    report: Report


class Citation(Record, frozen=True):
    """An article that is a source of an event. One that is withheld has nothing but defaults."""

    article_id: int | None = None
    url: str | None = None
    title: str | None = None
    outlet: str | None = None
    published: str | None = None
    copy_of: int | None = None
    """The article whose coding was carried over to this one."""


class CaseSince(Record, frozen=True):
    """What has become of one victim since one attack."""

    states: Sequence[CaseState] = ()
    updates: Sequence[CaseUpdate] = ()


class CoveredEvent(Record, frozen=True):
    event: Event
    coverage: tuple[Coverage, ...]
    """Oldest article first."""
    forecasts: dict[str, int] = {}
    """By field, the size that was expected before it was held."""
    citing: dict[str, Coverage] = {}
    """By the code of each of its people, a report that names them."""
    ruling: Ruling | None = None
    cases: tuple[CaseSince, ...] = ()
    """One for each of its people, in their order."""
    sources: tuple[Citation, ...] = ()
    """Every article that reports it, copies too. The first is the oldest original with a URL."""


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


def selected_events(store: Store, codebook: str, selection: Selection) -> Iterator[Event]:
    """By date."""
    sql = f"SELECT * FROM events WHERE codebook = :codebook AND {_chosen(selection)}"
    rows = store.execute(f"{sql} ORDER BY date, number", _parameters(selection, codebook))
    return map(event_from_row, rows)


def event_numbers(store: Store, codebook: str, selection: Selection) -> dict[str, int]:
    sql = f"SELECT id, number FROM events WHERE codebook = :codebook AND {_chosen(selection)}"
    return {row[0]: row[1] for row in store.execute(sql, _parameters(selection, codebook))}


def covered_events(store: Store, codebook: str, selection: Selection) -> Iterator[CoveredEvent]:
    """By date."""
    rows = store.execute(
        f"""WITH RECURSIVE family (root, number) AS (
                SELECT number, number FROM events
                WHERE codebook = :codebook AND {_chosen(selection)}
                UNION ALL
                SELECT root, events.number FROM family JOIN events ON merged_into = family.number)
            SELECT events.number, standing.article_id, url, title, (
                    SELECT group_concat(copy.article_id) FROM reviews AS copy
                    JOIN standing AS copied ON copied.review_id = copy.id
                    WHERE source_article_id = standing.article_id AND copy.codebook = :codebook
                      AND copy.article_id NOT IN (SELECT article_id FROM retracted_articles)),
                reports.body AS report, events.id, events.codebook, events.articles, events.body,
                events.verdict
            FROM family CROSS JOIN events ON events.number = root
            CROSS JOIN reports ON reports.event_number = family.number
            CROSS JOIN standing USING (review_id)
            CROSS JOIN coverage
                ON coverage.event_number = root AND coverage.article_id = standing.article_id
            CROSS JOIN articles ON articles.id = standing.article_id
            ORDER BY events.date, root, standing.article_id, reports.id""",
        _parameters(selection, codebook),
    )
    for _, group in groupby(rows, itemgetter(0)):
        reports = list(group)
        yield CoveredEvent(event_from_row(reports[0]), tuple(map(_coverage, reports)))


def citations(store: Store, codebook: str, selection: Selection) -> Iterator[tuple[Citation, ...]]:
    """The sources of each event, in the order of `covered_events`."""
    rows = store.execute(
        f"""SELECT number, articles.id, url, nullif(title, ''), outlet, published, source_article_id
            FROM events CROSS JOIN coverage ON event_number = number
            CROSS JOIN articles ON articles.id = coverage.article_id
            CROSS JOIN standing
                ON standing.article_id = articles.id AND standing.codebook = :codebook
            CROSS JOIN reviews ON reviews.id = review_id
            WHERE events.codebook = :codebook AND {_chosen(selection)}
            ORDER BY date, number, source_article_id IS NOT NULL, url IS NULL, articles.id""",
        _parameters(selection, codebook),
    )
    for _, group in groupby(rows, itemgetter(0)):
        yield tuple(Citation(*row[1:]) for row in group)


def count_sources(store: Store, codebook: str, selection: Selection) -> int:
    sql = f"""SELECT count(*) FROM events CROSS JOIN coverage ON event_number = number
              WHERE codebook = :codebook AND {_chosen(selection)}"""
    return int(store.value(sql, _parameters(selection, codebook)))


def coded_articles(
    store: Store, codebook: str | None, selection: Selection, *, with_text: bool = True
) -> Iterator[tuple[Article, list[Review]]]:
    """Reviewed articles, oldest first, with their standing reviews as they were written."""
    parameters = _parameters(selection, codebook)
    chosen = _chosen_reviews(selection)
    text = "text" if with_text else "NULL AS text"
    articles = store.execute(
        f"""SELECT id, url, title, published, crawled, outlet, town, source_id, extras, {text},
                key, partial, edited, version
            FROM articles WHERE EXISTS (
                SELECT 1 FROM standing WHERE article_id = articles.id AND {chosen}) ORDER BY id""",
        parameters,
    )
    # A second stream, so that an article's text is read once however many reports it has.
    rows = store.execute(
        f"""SELECT standing.article_id, standing.codebook, coder, how, made, source_article_id,
                reports.body, events.id, reviews.version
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


def events_with_inferred_people(store: Store) -> Iterator[Event]:
    sql = """SELECT * FROM events
             WHERE (articles > 1 OR verdict = 'retracted') AND instr(body, '"also":')"""
    return map(event_from_row, store.execute(sql))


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


def articles_with_tag(store: Store, tag: str) -> list[int]:
    """The articles of every event that has it."""
    sql = """SELECT DISTINCT article_id FROM term_uses CROSS JOIN event_terms USING (field, term)
             CROSS JOIN coverage USING (event_number) WHERE term = ?"""
    return store.column(sql, [tag])


def articles_with_case_updates(store: Store) -> list[int]:
    return store.column("SELECT DISTINCT article_id FROM case_updates WHERE article_id IS NOT NULL")


def names_of_people(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT name FROM victim_rows WHERE name IS NOT NULL")


def names_first_given_since(store: Store, moment: str) -> list[str]:
    """By when it was stored here, since an imported review keeps its own, earlier time.

    A name that a coder set on an event has no review to date it by, so it always counts.
    """
    sql = """SELECT name FROM victim_rows LEFT JOIN reports ON reports.id = report_id
             LEFT JOIN reviews ON reviews.id = review_id
             LEFT JOIN changesets ON changesets.id = changeset_id WHERE name IS NOT NULL
             GROUP BY name HAVING coalesce(min(changesets.made) >= ?, 1)"""
    return store.column(sql, [moment])


def every_event_id(store: Store) -> dict[str, int]:
    """With its number, whether or not the event is still shown."""
    return dict(map(tuple, store.execute("SELECT id, number FROM events")))


def unlocated_towns(store: Store) -> Iterator[tuple[int, Place]]:
    """Each event that has a town but no coordinates, by number."""
    sql = """SELECT number, city, region, country FROM events
             WHERE articles AND city IS NOT NULL AND latitude IS NULL ORDER BY number"""
    return ((number, Place(None, *town)) for number, *town in store.execute(sql))


def every_coder(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT coder FROM reviews ORDER BY coder")


def _chosen(selection: Selection) -> str:
    """A condition on `events`."""
    conditions = {
        "events.articles": True,
        f"+number {_LISTED.format('events')}": selection.events is not None,
        "status = :status": selection.status,
        "latitude IS NOT NULL AND longitude IS NOT NULL": selection.located,
    }
    return " AND ".join(sql for sql, applies in conditions.items() if applies)


def _chosen_reviews(selection: Selection) -> str:
    """A condition on `standing`. An article is taken whole, if it reports a chosen event."""
    in_codebook = "standing.codebook = coalesce(:codebook, standing.codebook)"
    # Only the full copy, which takes every codebook, has the articles that no longer count.
    counts = f"""(:codebook IS NULL OR +standing.article_id NOT IN ({TOUCHED_BY_RETRACTION})
        OR EXISTS (SELECT 1 FROM coverage CROSS JOIN events ON number = event_number
                   WHERE coverage.article_id = standing.article_id AND codebook = :codebook))"""
    conditions = [in_codebook, counts]
    if selection.coders is not None:
        conditions.append(
            f"""standing.article_id IN (
                SELECT standing.article_id FROM standing JOIN reviews ON reviews.id = review_id
                WHERE coder {_LISTED.format("coders")} AND {in_codebook})"""
        )
    if selection.eventless_between != (None, None):
        reporting = """SELECT article_id FROM events JOIN coverage ON event_number = number
                       WHERE codebook = coalesce(:codebook, codebook)"""
        eventless = f"""UNION ALL SELECT id FROM articles WHERE id NOT IN ({reporting})
                        AND coalesce(published, crawled) BETWEEN :since AND :until || '~'"""
        conditions.append(
            f"""standing.article_id IN ({reporting} AND {_chosen(selection)}
                {eventless if selection.eventless_between else ""})"""
        )
    return " AND ".join(conditions)


def _parameters(selection: Selection, codebook: str | None) -> dict[str, object]:
    since, until = selection.eventless_between or (None, None)
    return {
        "codebook": codebook,
        "events": to_json(selection.events),
        "coders": to_json(selection.coders),
        "status": selection.status,
        "since": since or "",
        "until": until or "",
    }


def _coverage(row: sqlite3.Row) -> Coverage:
    copies = tuple(sorted(map(int, row[4].split(",")))) if row[4] else ()
    return Coverage(row[1], row[2], row[3], copies, REPORT.decode(row[5]))


def _review(rows: list[sqlite3.Row]) -> Review:
    article_id, codebook, coder, how, made, source, _, _, version = rows[0]
    reports = tuple(replace(REPORT.decode(row[6]), event_id=row[7]) for row in rows if row[6])
    return Review(
        codebook,
        coder,
        how,
        reports,
        made=made,
        article_id=article_id,
        source_article_id=source,
        version=version,
    )
