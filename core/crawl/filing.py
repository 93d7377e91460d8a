"""Stores what came of each link, so that no story is stored twice and none is lost."""

from datetime import date, timedelta

from msgspec.structs import replace

from nightdesk.core import walls
from nightdesk.core.crawl.failures import FetchError, PostponedError
from nightdesk.core.crawl.stories import Story
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article, cleaned, withdraw_text
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article
from nightdesk.core.store import Store, crawls, links, sources
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.crawls import Tally
from nightdesk.core.store.links import Link
from nightdesk.core.store.sources import Source
from nightdesk.core.urls import canonical_url, site_of

NO_TEXT = "has no readable text"
PARTIAL = "gives only a part of its text"
WATCHED_FOR = timedelta(days=2)
"""How long a story that may change is fetched again, after it last did."""
WATCHED_AT_MOST = timedelta(days=14)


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
        if stored is None or not _is_whole(stored) or link.watched_until:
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
        with store.write():
            is_repeated = self._is_repeated_wall(story)
            wall = walls.REPEATED if is_repeated else story.wall
            try:
                article = cleaned(story.by_title if is_repeated else story.article)
            except NightdeskError as error:
                raise FetchError(str(error)) from error
            url = _address(store, link, article, story.reached)
            town = source.town if source else None
            added = add_article(self._dataset, replace(article, url=url, town=town), by="crawl")
            stored = get_article(store, added.article_id)
            if not is_repeated:
                self._save_sighting(story, stored.id if stored.text == article.text else None)
            if _is_whole(stored) or (article.text and not article.partial):
                has_changed = added.outcome not in ("known", "differs")
                until = self._watch_until(link, stored, story.may_change and has_changed)
                links.close_link(store, link.id, stored.id, until)
                for alias in {story.reached, article.url or url}:
                    if links.article_behind(store, canonical_url(alias)) is None:
                        links.save_alias(store, canonical_url(alias), alias, stored.id)
            else:
                problem = _behind(wall) if wall else PARTIAL if article.text else NO_TEXT
                links.count_try(store, link.id, self._today, problem, stored.id, wall)
            totals: list[Tally] = []
            if added.outcome != "known" and added.outcome != "differs":
                totals.append(added.outcome)
            if added.outcome == "new" and article.text is None:
                totals.append("by_title")
            if added.outcome == "new" and source:
                sources.mark_story(store, source.id)
            crawls.tally(store, self._crawl_id, *totals)

    def _watch_until(self, link: Link, stored: Article, is_live: bool) -> date | None:
        until = link.watched_until or self._today
        if is_live:
            last_day = (stored.crawled or self._today) + WATCHED_AT_MOST
            until = min(self._today + WATCHED_FOR, last_day)
        return until if until > self._today else None

    def _is_repeated_wall(self, story: Story) -> bool:
        """Whether the site has served this text for other stories. If so, they lose it too."""
        if story.sighting is None:
            return False
        site, fingerprint, key = _where_seen(story, story.sighting)
        earlier = links.sightings(self._store, site, fingerprint)
        seen = earlier | {key: story.sighting}
        walled = walls.walled_among(list(seen.values()))
        if walled and not walls.walled_among(list(earlier.values())):
            self._save_sighting(story, None)
        for other_key, other in earlier.items():
            if other in walled and other.article_id is not None:
                self._withdraw(other.article_id, other.headline, fingerprint)
                forgotten = replace(other, article_id=None)
                links.save_sighting(self._store, site, fingerprint, other_key, forgotten)
        return story.sighting in walled

    def _save_sighting(self, story: Story, article_id: int | None) -> None:
        if story.sighting:
            seen = replace(story.sighting, article_id=article_id)
            links.save_sighting(self._store, *_where_seen(story, seen), seen)

    def _withdraw(self, article_id: int, headline: str, fingerprint: bytes) -> None:
        stored = get_article(self._store, article_id)
        if walls.fingerprint(stored.text or "", headline) != fingerprint:
            return  # It has been mended since.
        link = links.first_link_to(self._store, article_id)
        withdraw_text(self._dataset, article_id, headline, link.published if link else None)
        if link:
            problem = _behind(walls.REPEATED)
            links.count_try(self._store, link.id, self._today, problem, wall=walls.REPEATED)


def _is_whole(article: Article) -> bool:
    return article.text is not None and not article.partial and not walls.is_wall(article)


def _behind(wall: str) -> str:
    return f"is behind a wall: {wall}"


def _where_seen(story: Story, seen: walls.Sighting) -> tuple[str, bytes, str]:
    fingerprint = walls.fingerprint(story.article.text or "", seen.headline)
    return site_of(story.reached), fingerprint, canonical_url(story.article.url or story.reached)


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
