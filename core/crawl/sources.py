"""Adding and removing the outlets to crawl."""

from collections.abc import Iterable

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.store.sources import delete_source, save_source
from nightdesk.core.text import clean_line
from nightdesk.core.urls import canonical_url, web_address


class Outlet(Record, frozen=True):
    """A source as a team lists it."""

    url: str
    town: str | None = None


def add_sources(dataset: Dataset, outlets: Iterable[Outlet]) -> tuple[int, int]:
    """Count the new and the known. If any address is not one, nothing is added."""
    checked = [Outlet(web_address(each.url), clean_line(each.town or "")) for each in outlets]
    are_new = dataset.store.batches(
        checked,
        lambda each: save_source(
            dataset.store, canonical_url(each.url), each.url, each.town or None
        ),
    )
    return sum(are_new), are_new.count(False)


def remove_sources(dataset: Dataset, urls: Iterable[str]) -> None:
    """Stop crawling them. Their articles stay."""
    with dataset.store.write():
        for url in dict.fromkeys(urls):
            if not delete_source(dataset.store, canonical_url(web_address(url))):
                raise NightdeskError(
                    f"{clean_line(url)} is not a source. `nightdesk sources list` shows them."
                )
