"""A true copy takes over the review of its twin, and follows corrections, revisions and undo."""

from nightdesk.core.dataset.base import BaseDataset
from nightdesk.core.dataset.events import refresh_events
from nightdesk.core.records import Article, Review
from nightdesk.core.similarity.exact_copies import wording_hash
from nightdesk.core.store import Store, copies, queue, reviews
from nightdesk.core.store.articles import get_article, with_versions
from nightdesk.core.store.reviews import questions_on

MAX_DAYS_APART = 2


def may_carry_over(copy: Article, source: Article) -> bool:
    """For two articles with the same wording: "on Friday" is another day a week later."""
    if copy.published and source.published:
        return abs((copy.published - source.published).days) <= MAX_DAYS_APART
    if copy.crawled and source.crawled:
        return abs((copy.crawled - source.crawled).days) <= MAX_DAYS_APART
    return False


def carry_over_all(dataset: BaseDataset) -> int:
    """Carry over every waiting copy of a reviewed article, and say how many there were."""
    store = dataset.store

    def carry(copy_id: int) -> bool:
        sources = _carry_over(dataset, copy_id)
        if sources:
            refresh_events(dataset, _events_of(store, sources))
        return bool(sources)

    return sum(store.batches(copies.waiting_with_twins(store), carry))


def follow_review(dataset: BaseDataset, article_id: int) -> set[int]:
    """Bring into line an article's copies, and what it carries. Gives the events to refresh."""
    store = dataset.store
    sources = copies.sources_of(store, article_id)
    for source_id in sources:
        _follow_source(dataset, article_id, source_id)
    for copy_id in copies.carried_from(store, article_id):
        _follow_source(dataset, copy_id, article_id)
        sources.add(article_id)
    for copy_id in copies.waiting_copies(store, article_id):
        sources |= _carry_over(dataset, copy_id)
    return _events_of(store, sources)


def _carry_over(dataset: BaseDataset, copy_id: int) -> set[int]:
    """Under the codebooks that the copy waits for. Gives the sources that it was carried from."""
    store, sources = dataset.store, set[int]()
    for source_id in copies.possible_sources(store, copy_id):
        if not queue.lacks_review(store, copy_id, dataset.codebooks) or questions_on(
            store, copy_id
        ):
            break
        if lent := _new_to_copy(store, copy_id, _reviews_to_lend(store, source_id, copy_id)):
            if copy_id in dataset.drafts.drafted_by_anyone():
                break
            queue.keep_waiting(store, copy_id, dataset.codebooks)
            _carry(dataset, copy_id, lent)
            sources.add(source_id)
    return sources


def _follow_source(dataset: BaseDataset, copy_id: int, source_id: int) -> None:
    """If the copy is carried from this source: under just the codebooks that it now can be."""
    store = dataset.store
    if not copies.is_carried_from(store, copy_id, source_id):
        return
    if with_versions(store, [copy_id, source_id]):
        lent = _reviews_to_lend(store, source_id, copy_id)
    else:
        lent = _read_reviews(store, source_id)  # they are twins as they always were
    reviews.drop_carried(store, copy_id, source_id, keeping=[each.codebook for each in lent])
    _carry(dataset, copy_id, _new_to_copy(store, copy_id, lent))


def _reviews_to_lend(store: Store, source_id: int, copy_id: int) -> list[Review]:
    """The source's reviews for which a person read the words that the copy has now."""
    copy, read = get_article(store, copy_id), _read_reviews(store, source_id)
    wording = _wording(store, copy)
    twin_versions = {
        version
        for version in {review.version for review in read}
        for seen in [get_article(store, source_id, version)]
        if wording and _wording(store, seen) == wording and may_carry_over(copy, seen)
    }
    return [review for review in read if review.version in twin_versions]


def _wording(store: Store, version: Article) -> bytes | None:
    return copies.stored_wording(store, version) or wording_hash(version)


def _read_reviews(store: Store, article_id: int) -> list[Review]:
    read = sorted(reviews.read_reviews(store, article_id).items())
    return [reviews.get_review(store, review_id) for _, review_id in read]


def _new_to_copy(store: Store, copy_id: int, lent: list[Review]) -> list[Review]:
    standing = reviews.standing_codebooks(store, copy_id)
    return [review for review in lent if review.codebook not in standing]


def _carry(dataset: BaseDataset, copy_id: int, lent: list[Review]) -> None:
    store = dataset.store
    for read in lent:
        carried = Review(
            read.codebook,
            read.coder,
            "carried",
            article_id=copy_id,
            source_article_id=read.article_id,
        )
        reviews.set_carried(store, carried, reviews.insert_review(store, carried, None))
    queue.update_waiting(store, [copy_id], dataset.codebooks)


def _events_of(store: Store, article_ids: set[int]) -> set[int]:
    return {
        number
        for article_id in article_ids
        for review_id in reviews.read_reviews(store, article_id).values()
        for number in reviews.events_in_review(store, review_id)
    }
