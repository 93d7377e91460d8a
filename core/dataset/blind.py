"""What a coder may not see yet: the partner's coding of an article that both are to code."""

from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.store.reviews import standing_reviews
from nightdesk.core.store.search import blind_articles, events_reported_in


def hidden_events(dataset: Dataset, coder: str) -> set[int]:
    """An event is hidden whole, since any of its values may come from that coding."""
    return events_reported_in(dataset.store, blind_articles(dataset.store, coder))


def article_to_open(dataset: Dataset, coder: str, article_id: int) -> int:
    """A copy shows the coding that it carries, so the blind original is opened instead."""
    blind = blind_articles(dataset.store, coder)
    reviews = standing_reviews(dataset.store, article_id).values()
    sources = (review.source_article_id for review in reviews)
    return next((each for each in sources if each and each in blind), article_id)
