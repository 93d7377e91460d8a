"""Taking articles in: each is stored once, clean, and its text never changes."""

from hashlib import sha256
from typing import Literal

from msgspec.structs import replace

from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article, Record
from nightdesk.core.store import articles
from nightdesk.core.text import clean_line, clean_text
from nightdesk.core.urls import canonical_url

MAX_TEXT_CHARACTERS = 2_000_000
MAX_LINE_CHARACTERS = 10_000


class Added(Record, frozen=True):
    article_id: int
    outcome: Literal["new", "known", "filled", "revised", "differs"]
    """All but `new` were known. `filled`: its missing text has arrived. `revised`: it has a better
    text, or a date or outlet that it lacked. `differs`: what arrived was not applied."""


def add_article(dataset: Dataset, article: Article) -> Added:
    article = cleaned(article)
    key = article_key(article)
    with dataset.store.write():
        stored = articles.article_with_key(dataset.store, key)
        if stored is None:
            return Added(articles.insert_article(dataset.store, key, article), "new")
        if stored.text is None and article.text:
            articles.fill_text(dataset.store, stored, article)
            return Added(stored.id, "filled")
        return Added(stored.id, "known")


def article_key(article: Article) -> str:
    if article.url:
        return canonical_url(article.url)
    return sha256((article.text or article.title).encode()).hexdigest()


def cleaned(article: Article) -> Article:
    """The article as it is stored, or an error that says why it cannot be."""
    if len(article.text or "") > MAX_TEXT_CHARACTERS:
        raise NightdeskError(f"Its text is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
    lines = {}
    for name in ("url", "outlet", "town", "source_id", "title"):
        line = getattr(article, name) or ""
        if len(line) > MAX_LINE_CHARACTERS:
            raise NightdeskError(
                f"Its {name} is over the limit of {MAX_LINE_CHARACTERS:,} characters."
            )
        lines[name] = clean_line(line) or ("" if name == "title" else None)
    article = replace(article, text=clean_text(article.text or "") or None, **lines)
    if not (article.url or article.title or article.text):
        raise NightdeskError("It has no URL, title or text.")
    return article
