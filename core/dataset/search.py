"""Search: events by their values, and articles by their text."""

import re
from collections.abc import Sequence

from nightdesk.core.dataset.blind import hidden_events
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.query import Query, read_query
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.dataset.vocabulary import Vocabulary
from nightdesk.core.records import Event, Record
from nightdesk.core.store import search
from nightdesk.core.store.articles import article_with_key
from nightdesk.core.store.events import number_of, surviving_event
from nightdesk.core.store.search import ArticleHit, EventSearch
from nightdesk.core.text import clean_line
from nightdesk.core.urls import canonical_url

MOST_ARTICLES = 200
_NUMBER = re.compile(r"(event |article |#|article #)?([0-9]{1,9})", re.IGNORECASE)
# "Teachers in Columbus" names no event's place or tag with "in".
_LINKING_WORDS = {"in", "at", "by", "on", "of", "the", "and", "a", "about"}


class Found(Record, frozen=True):
    query: Query = Query()
    events: Sequence[int] = ()
    """The numbers of all that match, latest first."""
    articles: Sequence[ArticleHit] = ()
    more_articles: bool = False


class Search:
    """One coder's searches. Make a new one to take in what has changed since."""

    def __init__(self, dataset: Dataset, coder: str) -> None:
        self._dataset, self._coder = dataset, coder
        self._vocabulary = Vocabulary(dataset)

    def find(self, typed: str, most_articles: int = MOST_ARTICLES) -> Found:
        store, query = self._dataset.store, read_query(typed)
        with store.read():
            hidden = hidden_events(self._dataset, self._coder)
            named_events, named_articles = self._by_reference(clean_line(typed))
            filters = self._filters(query)
            events = self._events(query, filters, hidden)
            articles = []
            if query.words:
                within = EventSearch(query.since, query.until, filters, hidden)
                articles = search.matching_articles(store, query.words, within, most_articles + 1)
            first = [number for number in named_events if number not in hidden]
            return Found(
                query,
                list(dict.fromkeys(first + events)) if first else events,
                list(dict.fromkeys(named_articles + articles[:most_articles])),
                more_articles=len(articles) > most_articles,
            )

    def events(self, typed: str, codebook: str) -> list[int]:
        """Only the events, and only one codebook's: their numbers, latest first."""
        query = read_query(typed)
        filters = [*self._filters(query), [("codebook", codebook)]]
        return self._events(query, filters, hidden_events(self._dataset, self._coder))

    def coding_of(self, article_id: int) -> list[Event] | None:
        """The events that an article reports; None until it is reviewed, as this coder sees it."""
        reviews = reviews_of(self._dataset, article_id)
        if not reviews or article_id in search.blind_articles(self._dataset.store, self._coder):
            return None
        hidden = hidden_events(self._dataset, self._coder)
        ids = (report.event_id for review in reviews.values() for report in review.reports)
        events = (get_event(self._dataset, each) for each in dict.fromkeys(ids) if each)
        return [event for event in events if event.number not in hidden]

    def _filters(self, query: Query) -> list[search.AnyOf | search.Either]:
        """A repeated filter means either value."""
        within = self._vocabulary.within
        return [
            search.Either([within(scope, text) for text in texts])
            for scope, texts in query.by_scope().items()
        ]

    def _events(
        self, query: Query, filters: list[search.AnyOf | search.Either], hidden: set[int]
    ) -> list[int]:
        telling = [word for word in query.words if word.lower() not in _LINKING_WORDS]
        words = [self._vocabulary.anywhere(word) for word in telling or query.words]
        wanted = EventSearch(query.since, query.until, [*filters, *words], hidden)
        return search.matching_events(self._dataset.store, wanted)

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
            [event.number] if event and event.articles else [],
            search.article_hits(store, [article_id]) if article_id else [],
        )
