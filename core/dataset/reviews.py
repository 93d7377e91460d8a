"""Reading the reviews that stand, and making a review stand."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from nightdesk.core.codebook.names import name_key
from nightdesk.core.dataset.actions import DatasetAction, action
from nightdesk.core.dataset.base import BaseDataset
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.dataset.events import ensure_event, get_event
from nightdesk.core.dataset.people import with_codes
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.records import Article, Report, Review
from nightdesk.core.store import reviews
from nightdesk.core.store.articles import unnamed
from nightdesk.core.store.changesets import read_cell
from nightdesk.core.store.people import report_ids, save_rows
from nightdesk.core.store.reviews import standing_reviews
from nightdesk.core.store.rulings import once_listed_with_updates
from nightdesk.core.store.search import blind_articles


def reviews_of(dataset: BaseDataset, article_id: int) -> dict[str, Review]:
    """The article's standing reviews by codebook. A missing one means that nobody looked."""
    return up_to_date(dataset, reviews.standing_reviews(dataset.store, article_id))


def reviewed_articles(dataset: BaseDataset) -> Iterator[tuple[Article, dict[str, Review]]]:
    """Every reviewed article with its standing reviews, oldest first, in flat memory."""
    renames = Renames.load(dataset.store)
    for article in reviews.reviewed_articles(dataset.store):
        standing = reviews.standing_reviews(dataset.store, article.id)
        yield article, up_to_date(dataset, standing, renames)


def up_to_date(
    dataset: BaseDataset, written: dict[str, Review], renames: Renames | None = None
) -> dict[str, Review]:
    """The reviews under today's names: merged events and people, and renamed tags."""
    current = renames or Renames.load(dataset.store)

    def renamed(codebook: str, report: Report) -> Report:
        return replace(
            report,
            values=current.apply(dataset.all_codebooks.get(codebook), report.values),
            event_id=report.event_id and get_event(dataset, report.event_id).id,
        )

    return {
        name: replace(review, reports=tuple(renamed(name, report) for report in review.reports))
        for name, review in written.items()
    }


def import_reviews(
    dataset: BaseDataset, article_id: int, imported: Iterable[Review], importer: str
) -> list[str]:
    """Store earlier coding, never in place of a standing review. Gives the codebooks taken."""
    with dataset.store.write():
        standing = reviews.standing_reviews(dataset.store, article_id)
        taken = [review for review in imported if review.codebook not in standing]
        if taken:
            with action(dataset, importer, f"import #{article_id}", kind="import") as importing:
                for review in taken:
                    make_stand(importing, replace(review, article_id=article_id))
    return [review.codebook for review in taken]


def make_stand(doing: DatasetAction, review: Review) -> Review:
    """Store the review with each report linked to an event, in place of the one that stood."""
    dataset = doing.dataset
    review = unnamed(dataset.store, review.article_id, review)
    review = replace(review, reports=tuple(_linked(doing, review, each) for each in review.reports))
    review_id = reviews.insert_review(dataset.store, review, doing.changeset_id)
    if any(listed := [people_in(report.values) for report in review.reports]):
        for report_id, rows in zip(report_ids(dataset.store, review_id), listed, strict=True):
            save_rows(dataset.store, report_id, rows)
    key = (review.article_id, review.codebook)
    _, second_id = read_cell(dataset.store, "standing", key) or (None, None)
    doing.set("standing", key, [review_id, second_id])
    return replace(review, id=review_id)


def article_to_open(dataset: BaseDataset, coder: str, article_id: int) -> int:
    """A copy shows the coding that it carries, so the blind original is opened instead."""
    blind = blind_articles(dataset.store, coder)
    reviews = standing_reviews(dataset.store, article_id).values()
    sources = (review.source_article_id for review in reviews)
    return next((each for each in sources if each and each in blind), article_id)


def _linked(doing: DatasetAction, review: Review, report: Report) -> Report:
    event_id = ensure_event(doing.dataset, review.codebook, report.event_id)
    values = report.values
    if people_in(values):
        was_seen = review.how == "confirmed" and not doing.is_import
        linked = people_in(get_event(doing.dataset, event_id).values) if was_seen else []
        if was_seen:  # Coding an article afresh must not part a victim from their case updates.
            names = {name_key(row.name) for row in linked if row.name}
            earlier = once_listed_with_updates(doing.dataset.store, review.article_id)
            linked += [row for row in earlier if name_key(row.name or "") not in names]
        values = with_codes(doing, values, linked)
    return replace(report, values=values, event_id=event_id)
