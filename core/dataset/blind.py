"""What a coder may not see yet: the partner's coding of an article that both are to code."""

from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.events import get_event
from nightdesk.core.store.reviews import standing_reviews
from nightdesk.core.store.search import blind_articles


def hidden_events(dataset: Dataset, coder: str) -> set[int]:
    """An event is hidden whole, since any of its values may come from that coding."""
    return {
        get_event(dataset, report.event_id).number
        for article_id in blind_articles(dataset.store, coder)
        for review in standing_reviews(dataset.store, article_id).values()
        for report in review.reports
        if report.event_id
    }
