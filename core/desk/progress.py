"""How far the night has got, as one coder sees it."""

from collections.abc import Mapping

from nightdesk.core.records import Record
from nightdesk.core.store import Store, queue
from nightdesk.core.store.queue import Totals, totals_tonight
from nightdesk.core.store.reviews import open_questions


class Progress(Record, frozen=True):
    totals: Totals
    left: int
    number: int | None
    """The article's place in the night, counting those already done; None outside the queue."""
    story: tuple[int, int] | None
    """Its place in what is left of its story, and how many that is."""
    claimed_by: str | None
    """Whoever else holds it."""
    partners: Mapping[str, int | None]
    questions: int

    @property
    def total(self) -> int:
        return self.totals.confirmed + self.totals.title + self.left


def progress_of(store: Store, coder: str, article_id: int | None) -> Progress:
    totals = totals_tonight(store)
    number = story = claimed_by = None
    if article_id and (place := queue.queued(store, coder, article_id)):
        ahead = queue.count_left(store, coder, place.position)
        number = totals.confirmed + totals.title + ahead + 1
        members = [each.article_id for each in queue.story_of(store, coder, place)]
        story = (members.index(article_id) + 1, len(members))
        claimed_by = place.claimed_by if place.claimed_by != coder else None
    return Progress(
        totals,
        queue.count_left(store, coder),
        number,
        story,
        claimed_by,
        queue.partners_at_work(store, coder),
        len(open_questions(store)),
    )
