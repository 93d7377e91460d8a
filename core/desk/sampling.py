"""Which articles are coded twice, and which come with no pre-fill."""

from collections.abc import Sequence
from functools import cache
from hashlib import sha256

from nightdesk.core.dataset import Dataset
from nightdesk.core.records import Sample
from nightdesk.core.store.copies import keys_of_lone_articles
from nightdesk.core.store.queue import other_coders
from nightdesk.core.store.reviews import has_confirmed


def draw_samples(dataset: Dataset, coder: str, article_ids: Sequence[int]) -> dict[int, Sample]:
    """Those of the articles that are in a sample.

    The lot depends on the article alone, so skipping it or restarting cannot change it.
    """
    store, settings = dataset.store, dataset.settings
    has_partner = cache(lambda: bool(other_coders(store, coder)))
    has_begun = cache(lambda: has_confirmed(store, settings.blank_after_reviews))
    samples: dict[int, Sample] = {}
    for article_id, key in keys_of_lone_articles(store, article_ids):
        lot = int.from_bytes(sha256(key.encode()).digest()[:4]) / (1 << 32)
        if lot < settings.double_coded_share and has_partner():
            samples[article_id] = "double"
        elif lot >= 1 - settings.blank_share and has_begun():
            samples[article_id] = "blank"
    return samples
