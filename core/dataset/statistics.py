"""The statistics, a page at a time."""

from collections.abc import Callable, Iterable
from functools import partial

from nightdesk.core.dataset import event_statistics, work_statistics
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.tables import Table

PAGES = ("events", "causes", "pace", "pre-fills", "sway", "agreement")
_NO_LIMIT = -1


def statistics_page(dataset: Dataset, page: str, *, all_time: bool = False) -> list[Table]:
    """The pages about the work cover the latest articles, unless `all_time` is asked for."""

    def latest(
        measure: Callable[[Dataset, int], Iterable[Table]], articles: int
    ) -> Iterable[Table]:
        return measure(dataset, _NO_LIMIT if all_time else articles)

    pages: dict[str, Callable[[], Iterable[Table]]] = {
        "events": partial(event_statistics.events_in_time_and_place, dataset),
        "causes": partial(event_statistics.events_by_cause, dataset),
        "pace": partial(latest, work_statistics.backlog_and_pace, 1000),
        "pre-fills": partial(latest, work_statistics.accepted_prefills, 300),
        "sway": partial(latest, work_statistics.sway, 150),
        "agreement": partial(latest, work_statistics.coders_agreement, 200),
    }
    with dataset.store.read():
        return list(pages[page]())
