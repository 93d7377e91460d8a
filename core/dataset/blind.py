"""What a coder may not see yet: the partner's coding of an article that both are to code."""

from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.store.search import blind_articles, events_reported_in


def hidden_events(dataset: Dataset, coder: str) -> set[int]:
    """An event is hidden whole, since any of its values may come from that coding."""
    return events_reported_in(dataset.store, blind_articles(dataset.store, coder))
