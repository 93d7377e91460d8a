"""The statistics, a page at a time."""

from collections.abc import Callable, Iterable
from functools import partial

from nightdesk.core.dataset import event_statistics, work_statistics
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.selection import Selected, Selector
from nightdesk.core.dataset.tables import Table
from nightdesk.core.store.search import Condition

ABOUT_EVENTS = ("events", "causes")
PAGES = (*ABOUT_EVENTS, "pace", "pre-fills", "sway", "agreement", "digests")
SLOW = ("digests",)
"""These read articles' texts, and so take too long for a key to wait for."""
_NO_LIMIT = -1


def statistics_page(
    dataset: Dataset, page: str, query: Selected | str = "", *, all_time: bool = False
) -> list[Table]:
    """The pages in `ABOUT_EVENTS` cover the events that `query` finds.

    Those about the work cover the latest articles, unless `all_time` is asked for.
    """

    def chosen(measure: Callable[[Dataset, Condition], Iterable[Table]]) -> Iterable[Table]:
        selected = Selector(dataset).select(query).checked() if isinstance(query, str) else query
        return measure(dataset, selected.where)

    def latest(
        measure: Callable[[Dataset, int], Iterable[Table]], articles: int
    ) -> Iterable[Table]:
        return measure(dataset, _NO_LIMIT if all_time else articles)

    pages: dict[str, Callable[[], Iterable[Table]]] = {
        "events": partial(chosen, event_statistics.events_in_time_and_place),
        "causes": partial(chosen, event_statistics.events_by_cause),
        "pace": partial(latest, work_statistics.backlog_and_pace, 1000),
        "pre-fills": partial(latest, work_statistics.accepted_prefills, 300),
        "sway": partial(latest, work_statistics.sway, 150),
        "agreement": partial(latest, work_statistics.coders_agreement, 200),
        "digests": partial(work_statistics.digests, dataset),
    }
    with dataset.store.read():
        return list(pages[page]())
