"""A true copy takes over the review of its twin, and follows it through corrections and undo."""

from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.events import refresh_events
from nightdesk.core.records import Article, Review
from nightdesk.core.store import Store, copies, queue, reviews
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.questions import questions_on

MAX_DAYS_APART = 2


def may_carry_over(copy: Article, source: Article) -> bool:
    """For two articles with the same wording: "on Friday" is another day a week later."""
    if copy.published and source.published:
        return abs((copy.published - source.published).days) <= MAX_DAYS_APART
    if copy.crawled and source.crawled:
        return abs((copy.crawled - source.crawled).days) <= MAX_DAYS_APART
    return False


def carry_over_all(dataset: Dataset) -> int:
    """Carry over every waiting copy of a reviewed article, and say how many there were."""

    def carry(copy_id: int) -> bool:
        source_id = _carry_over(dataset, copy_id)
        if source_id:
            refresh_events(dataset, _events_of(dataset.store, source_id))
        return source_id is not None

    return sum(dataset.store.batches(copies.waiting_with_twins(dataset.store), carry))


def follow_review(dataset: Dataset, article_id: int) -> set[int]:
    """Bring an article's copies into line with its reviews. Gives the events to refresh."""
    store = dataset.store
    for copy_id in copies.carried_from(store, article_id):
        _point_at(store, copy_id, article_id)
    sources = {
        _carry_over(dataset, each) for each in copies.twins_of(store, article_id, waiting=True)
    }
    sources |= set(copies.sources_of(store, article_id))
    return {number for source in sources if source for number in _events_of(store, source)}


def _carry_over(dataset: Dataset, copy_id: int) -> int | None:
    """Gives the source, if there is one to carry over from."""
    store = dataset.store
    if reviews.standing_reviews(store, copy_id) or questions_on(store, copy_id):
        return None
    copy = get_article(store, copy_id)
    for source_id in copies.twins_of(store, copy_id, waiting=False):
        if reviews.read_reviews(store, source_id) and may_carry_over(
            copy, get_article(store, source_id)
        ):
            if copy_id in dataset.drafts.drafted_by_anyone():
                return None
            _point_at(store, copy_id, source_id)
            return source_id
    return None


def _point_at(store: Store, copy_id: int, source_id: int) -> None:
    """Under just those codebooks that the source was read under, and the copy was not."""
    read = reviews.read_reviews(store, source_id)
    reviews.drop_carried(store, copy_id, keeping=read)
    for codebook in sorted(read.keys() - reviews.standing_reviews(store, copy_id).keys()):
        coder = reviews.get_review(store, read[codebook]).coder
        carried = Review(
            codebook, coder, "carried", article_id=copy_id, source_article_id=source_id
        )
        reviews.set_carried(store, carried, reviews.insert_review(store, carried, None))
    queue.update_waiting(store, copy_id)


def _events_of(store: Store, article_id: int) -> list[int]:
    read = reviews.read_reviews(store, article_id).values()
    return [number for review_id in read for number in reviews.events_in_review(store, review_id)]
