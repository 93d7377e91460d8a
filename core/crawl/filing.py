"""Stores what came of each link, so that no story is stored twice and none is lost."""

from datetime import date

from msgspec.structs import replace

from nightdesk.core.crawl.failures import FetchError, PostponedError
from nightdesk.core.crawl.stories import Story
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article, cleaned
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article
from nightdesk.core.store import Store, crawls, links, sources
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.crawls import Tally
from nightdesk.core.store.links import Link
from nightdesk.core.store.sources import Source
from nightdesk.core.urls import canonical_url

NO_TEXT = "has no readable text, as behind a paywall"


class Filing:
    """Each method is one transaction, which settles a link together with its article."""

    def __init__(self, dataset: Dataset, crawl_id: int, today: date) -> None:
        self._dataset = dataset
        self._store = dataset.store
        self._crawl_id = crawl_id
        self._today = today

    def close_if_stored(self, link: Link) -> bool:
        """Whether another source, or an import, has brought this story already."""
        stored = links.article_behind(self._store, canonical_url(link.url))
        if stored is None or stored.text is None:
            return False
        with self._store.write():
            links.close_link(self._store, link.id, stored.id)
        return True

    def failure(self, link: Link, error: FetchError) -> None:
        postponed = isinstance(error, PostponedError)
        with self._store.write():
            if not postponed:
                links.count_try(self._store, link.id, self._today, str(error))
            crawls.tally(self._store, self._crawl_id, "postponed" if postponed else "failed")

    def story(self, link: Link, story: Story, source: Source | None) -> None:
        store = self._store
        try:
            article = cleaned(story.article)
        except NightdeskError as error:
            raise FetchError(str(error)) from error
        with store.write():
            url = _address(store, link, article, story.reached)
            town = source.town if source else None
            added = add_article(self._dataset, replace(article, url=url, town=town), "crawl")
            if get_article(store, added.article_id).text is None:
                links.count_try(store, link.id, self._today, NO_TEXT, added.article_id)
            else:
                links.close_link(store, link.id, added.article_id)
                for alias in {story.reached, article.url or url}:
                    if links.article_behind(store, canonical_url(alias)) is None:
                        links.save_alias(store, canonical_url(alias), alias, added.article_id)
            totals: list[Tally] = []
            if added.outcome == "new" or added.outcome == "filled":
                totals.append(added.outcome)
            if added.outcome == "new" and article.text is None:
                totals.append("by_title")
            if added.outcome == "new" and source:
                sources.mark_story(store, source.id)
            crawls.tally(store, self._crawl_id, *totals)


def _address(store: Store, link: Link, article: Article, reached: str) -> str:
    """The URL to store a story under: that of the article it already is, if it is one."""
    for url in (link.url, reached):
        if (stored := links.article_behind(store, canonical_url(url))) and stored.url:
            return stored.url
    declared = article.url or reached
    stored = links.article_behind(store, canonical_url(declared))
    if stored is None:
        return declared
    # A site that gives many pages one canonical link would otherwise lose all but the first.
    is_same = stored.title == article.title or (article.text and stored.text == article.text)
    return stored.url or declared if is_same else reached
