"""Reading what stands, and making a review stand."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from nightdesk.core.dataset.actions import Action, action
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.dataset.events import ensure_event, get_event
from nightdesk.core.dataset.people import with_codes
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.records import Article, Report, Review
from nightdesk.core.store import reviews
from nightdesk.core.store.cells import read_cell


def reviews_of(dataset: Dataset, article_id: int) -> dict[str, Review]:
    """The article's standing reviews by codebook. A missing one means that nobody looked."""
    return up_to_date(dataset, reviews.standing_reviews(dataset.store, article_id))


def reviewed_articles(dataset: Dataset) -> Iterator[tuple[Article, dict[str, Review]]]:
    """Every reviewed article with its standing reviews, oldest first, in flat memory."""
    renames = Renames.load(dataset.store)
    for article in reviews.reviewed_articles(dataset.store):
        standing = reviews.standing_reviews(dataset.store, article.id)
        yield article, up_to_date(dataset, standing, renames)


def up_to_date(
    dataset: Dataset, written: dict[str, Review], renames: Renames | None = None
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
    dataset: Dataset, article_id: int, imported: Iterable[Review], importer: str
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


def make_stand(doing: Action, review: Review) -> Review:
    """Store the review with each report linked to an event, in place of the one that stood."""
    dataset = doing.dataset
    linked = tuple(_linked(dataset, review.codebook, report) for report in review.reports)
    review = replace(review, reports=linked)
    review_id = reviews.insert_review(dataset.store, review, doing.changeset_id)
    key = (review.article_id, review.codebook)
    _, second_id = read_cell(dataset.store, "standing", key) or (None, None)
    doing.set("standing", key, [review_id, second_id])
    return replace(review, id=review_id)


def _linked(dataset: Dataset, codebook: str, report: Report) -> Report:
    event_id = ensure_event(dataset, codebook, report.event_id)
    values = report.values
    if people_in(values):
        values = with_codes(dataset, values, get_event(dataset, event_id).values)
    return replace(report, values=values, event_id=event_id)
