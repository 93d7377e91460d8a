"""Which articles are coded twice, and which come with no pre-fill."""

from hashlib import sha256

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import article_key
from nightdesk.core.records import Article, Sample
from nightdesk.core.store.copies import has_neighbours
from nightdesk.core.store.queue import other_coders
from nightdesk.core.store.reviews import has_confirmed


def draw_sample(dataset: Dataset, coder: str, article: Article) -> Sample | None:
    """The lot depends on the article alone, so skipping it or restarting cannot change it."""
    store, settings = dataset.store, dataset.settings
    lot = int.from_bytes(sha256(article_key(article).encode()).digest()[:4]) / (1 << 32)
    if not article.text or has_neighbours(store, article.id):
        return None
    if lot < settings.double_coded_share and other_coders(store, coder):
        return "double"
    if lot >= 1 - settings.blank_share and has_confirmed(store, settings.blank_after_reviews):
        return "blank"
    return None
