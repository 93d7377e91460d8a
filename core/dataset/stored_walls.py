"""Takes back the walls that format 1's crawl stored as stories."""

from collections import defaultdict

from nightdesk.core import walls
from nightdesk.core.dataset.articles import withdraw_text
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.store import crawling, format_2
from nightdesk.core.store.crawling import Link
from nightdesk.core.urls import site_of, title_from


def withdraw_stored_walls(dataset: Dataset) -> list[str]:
    """Each such article waits by its link's title, and is fetched again. Gives a line for each.

    Its old text stays as a version. Whether a page was dated is no longer known, so it is not
    taken for a wall merely because it has little to do with its link.
    """
    found: dict[int, Link] = {}
    served: dict[tuple[str, bytes], dict[Link, walls.Sighting]] = defaultdict(dict)
    for link, article in format_2.crawled_texts(dataset.store, walls.LONGEST_WALL):
        text = article.text or ""
        if walls.wall_in(article, link.title, link.url, is_dated=True):
            found[article.id] = link
        elif not walls.reports(text):
            seen = walls.sighting(article, link.title, link.url, is_dated=False)
            served[site_of(link.url), walls.fingerprint(text, link.title)][link] = seen
    for sightings in served.values():
        walled = set(walls.walled_among(list(sightings.values())))
        found |= {link.article_id or 0: link for link, seen in sightings.items() if seen in walled}
    for article_id, link in found.items():
        title = link.title or title_from(link.url)
        withdraw_text(dataset, article_id, title, link.published, by="upgrade")
        crawling.reopen_link(dataset.store, link.id)
    return [
        f"Article #{each}: its text was a wall, and is fetched again." for each in sorted(found)
    ]
