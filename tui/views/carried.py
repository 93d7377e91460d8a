"""The copies that were carried over unasked, to look at or to correct."""

from collections.abc import Sequence

from nightdesk.core.records import Article, Review
from nightdesk.core.store.articles import get_articles
from nightdesk.core.store.copies import latest_carried
from nightdesk.core.store.reviews import standing_reviews
from nightdesk.tui.lines import Line, line, padded
from nightdesk.tui.panes.heading import when
from nightdesk.tui.styles import QUIET
from nightdesk.tui.views.listing import ListView

MOST_LISTED = 500


class CarriedView(ListView[tuple[Article, Review]]):
    title = "Carried over"
    when_empty = "No copy has been carried over."

    def load(self) -> Sequence[tuple[Article, Review]]:
        store = self.dataset.store
        with store.read():
            return [
                (article, next(review for review in reviews.values() if review.source_article_id))
                for article in get_articles(store, latest_carried(store, MOST_LISTED))
                for reviews in [standing_reviews(store, article.id)]
            ]

    def describe(self, row: tuple[Article, Review], width: int) -> Line:
        article, review = row
        origin = f"{padded(when(review.made), 11)}#{article.id} from #{review.source_article_id}"
        return line((f"{origin}  ", QUIET), article.title)

    def do_open(self) -> None:
        self.shell.open_article(self.row[0].id)
