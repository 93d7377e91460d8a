"""Search: events by their values, people by their names, and articles by their text."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.events import get_event, hidden_events
from nightdesk.core.dataset.query import Query, QueryFilter
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.dataset.selection import LINKING_WORDS, Selected, Selector
from nightdesk.core.records import Event, Record
from nightdesk.core.store import search
from nightdesk.core.store.articles import article_with_key
from nightdesk.core.store.events import number_of, surviving_event
from nightdesk.core.store.search import ArticleHit
from nightdesk.core.text import clean_line, fold
from nightdesk.core.urls import canonical_url

MOST_ARTICLES = 200
_NUMBER = re.compile(r"(event |article |#|article #)?([0-9]{1,9})", re.IGNORECASE)


class PersonHit(Record, frozen=True):
    code: str
    name: str
    events: tuple[int, ...]
    """Those of their events that the search finds."""


class Found(Record, frozen=True):
    """The events, people and articles that a search found. Events are given by number."""

    query: Query = Query()
    reading: str = ""
    """How the query was read, in words."""
    slips: Sequence[str] = ()
    """Why a filter can find nothing, such as a tag that does not exist."""
    events: Sequence[int] = ()
    """The numbers of all that match: latest first, unless the query gives an order."""
    people: Sequence[PersonHit] = ()
    """The named victims whom the query names or describes."""
    articles: Sequence[ArticleHit] = ()
    more_articles: bool = False


class Search:
    """One coder's searches. Make a new one to take in what has changed since."""

    def __init__(self, dataset: Dataset, coder: str) -> None:
        self._dataset, self._coder = dataset, coder
        self.selector = Selector(dataset)

    def find(self, typed: str, most_articles: int = MOST_ARTICLES) -> Found:
        store, typed = self._dataset.store, typed.strip()
        with store.read():
            hidden = hidden_events(self._dataset, self._coder)
            named_events, named_articles = self._by_reference(clean_line(typed))
            selected = self.selector.select(typed, hidden, with_retracted=True)
            query, events, articles = selected.query, selected.numbers, []
            if query.words:
                unwanted = [each.text for each in query.filters if each.scope == "word"]
                words, dates = search.WordQuery(query.words, unwanted), (query.since, query.until)
                articles = search.matching_articles(
                    store, words, most_articles + 1, selected.filters, dates
                )
            first = [number for number in named_events if number not in hidden]
            return Found(
                query,
                str(selected),
                selected.slips,
                list(dict.fromkeys(first + events)) if first else events,
                self._people(selected),
                list(dict.fromkeys(named_articles + articles[:most_articles])),
                more_articles=len(articles) > most_articles,
            )

    def events(self, typed: str, codebook: str) -> list[int]:
        """Only the events, and only one codebook's: their numbers, latest first."""
        query = self.selector.read(typed)
        query = replace(
            query, filters=(*query.filters, QueryFilter("codebook", codebook, sign="+"))
        )
        return self.selector.select(query, hidden_events(self._dataset, self._coder)).numbers

    def _people(self, selected: Selected) -> list[PersonHit]:
        """Only from the events found, so that nobody is seen through a blind coding."""
        named = {code for word in selected.query.words for code in self._bearers(word)}
        if not (named or selected.of_people):
            return []
        found: dict[str, PersonHit] = {}
        for name, numbers in selected.by_codebook.items():
            codebook = self._dataset.all_codebooks[name]
            for number, rows in self.selector.facets.people(codebook, numbers).items():
                for row in rows:
                    is_meant = not named.isdisjoint(row.codes) or (
                        selected.of_people and selected.takes(name, row)
                    )
                    if is_meant and row.code and row.name:
                        earlier = found[row.code].events if row.code in found else ()
                        found[row.code] = PersonHit(row.code, row.name, (*earlier, number))
        return sorted(found.values(), key=lambda hit: fold(hit.name))

    def _bearers(self, word: str) -> list[str]:
        return [] if word.lower() in LINKING_WORDS else self.selector.vocabulary.victims(word)

    def coding_of(self, article_id: int) -> list[Event] | None:
        """The events that an article reports; None until it is reviewed, as this coder sees it."""
        reviews = reviews_of(self._dataset, article_id)
        if not reviews or article_id in search.blind_articles(self._dataset.store, self._coder):
            return None
        hidden = hidden_events(self._dataset, self._coder)
        ids = (report.event_id for review in reviews.values() for report in review.reports)
        events = (get_event(self._dataset, each) for each in dict.fromkeys(ids) if each)
        return [event for event in events if event.number not in hidden]

    def _by_reference(self, typed: str) -> tuple[list[int], list[ArticleHit]]:
        """An event's number or id, also an old one; an article's `#number` or URL."""
        store = self._dataset.store
        event_number, article_id = number_of(store, typed), None
        if numbered := _NUMBER.fullmatch(typed):
            prefix, number = (numbered[1] or "").lower(), int(numbered[2])
            event_number = number if prefix in ("", "event ") else None
            article_id = number if prefix != "event " else None
        elif typed.lower().startswith(("http://", "https://")):
            article = article_with_key(store, canonical_url(typed))
            article_id = article.id if article else None
        event = surviving_event(store, event_number) if event_number else None
        return (
            [event.number] if event and event.is_reported else [],
            search.article_hits(store, [article_id]) if article_id else [],
        )
