import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from nightdesk.core.crawl.crawler import crawl
from nightdesk.core.crawl.sources import remove_sources
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.pipeline.checking import check
from nightdesk.core.records import Article
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.crawling import all_sources
from nightdesk.core.store.queue import waiting_ids
from nightdesk.core.urls import canonical_url
from tests.core.crawl.web import Site, story

SITE = "https://gazette.example"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "team").mkdir(mode=0o700)
    (tmp_path / "team/nightdesk.toml").write_text("crawl_delay_seconds = 0")
    return shutil.copyfile(Path(__file__).with_name("format-1.db"), tmp_path / "team/data.db")


@contextmanager
def as_released(path):
    """Gives a function that adds a row in format 1, and returns its id."""
    with closing(sqlite3.connect(path)) as database, database:

        def add(table, **row):
            sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            return database.execute(sql, list(row.values())).lastrowid

        yield add


def old_article(add, url, title, text, key=None, waiting=True):
    number = add("articles", key=key or url, url=url, title=title, text=text, crawled="2026-03-14")
    add("article_words", rowid=number, title=title, text=text)
    add("queue", article_id=number, position=number, story=number, waiting=waiting)
    return number


def test_addresses_take_their_new_keys_and_no_article_is_lost(path):
    with as_released(path) as add:
        alone = old_article(add, f"{SITE}/pe%c3%b1a", "Alone", "Fiction, one.")
        lower = old_article(add, f"{SITE}/caf%c3%a9", "Lower", "Fiction, two.")
        upper = old_article(add, f"{SITE}/caf%C3%A9", "Upper", "Fiction, three.")
        for url, town in ((f"{SITE}/%c3%a9", "Dayton, OH"), (f"{SITE}/%C3%A9", None)):
            source = add("sources", key=url, url=url, town=town, added="2026-03-14T00:00:00Z")
            add("links", key=f"{SITE}/a%c3%b1o", url=f"{SITE}/a%c3%b1o", source_id=source)
    with Dataset.open(path) as dataset:
        assert add_article(dataset, Article(url=f"{SITE}/peña")).article_id == alone
        assert add_article(dataset, Article(url=f"{SITE}/caf%c3%a9")).article_id == upper
        assert get_article(dataset.store, lower).text == "Fiction, two."
        assert all_sources(dataset.store)[-1].town == "Dayton, OH"
        assert dataset.store.column("SELECT key FROM links") == [f"{SITE}/a%C3%B1o"]
        remove_sources(dataset, [f"{SITE}/é"])
        assert not [source for source in all_sources(dataset.store) if "%" in source.url]
    assert check(path) == []


def close_with_a_copy(add, read, copy):
    for number, how, source in ((read, "confirmed", None), (copy, "carried", read)):
        whose = {"article_id": number, "codebook": "protests"}
        made = {"coder": "ana", "made": "2026-03-14T00:00:00+00:00", "source_article_id": source}
        add("standing", review_id=add("reviews", how=how, **whose, **made), **whose)
        add("wordings", article_id=number, hash=b"the same")


@pytest.mark.parametrize("wall", ["We use cookies here.", "Tarkistamme yhteytesi ensin."])
def test_stored_walls_are_withdrawn_with_their_copies_and_fetched_again(path, wall):
    titles = {"/a": "Teachers march for pay", "/b": "Nurses rally at noon", "/c": "Pupils protest"}
    texts = [wall, wall, "Pupils held a protest."]
    with closing(Site("127.0.1.1", {at: story(title) for at, title in titles.items()})) as paper:
        with as_released(path) as add:
            ids = []
            for (at, title), text in zip(titles.items(), texts, strict=True):
                url = paper.url + at
                ids.append(old_article(add, url, "Hetkinen", text, canonical_url(url), at == "/c"))
                add(
                    "links",
                    key=canonical_url(url),
                    url=url,
                    title=title,
                    article_id=ids[-1],
                    open=0,
                )
            close_with_a_copy(add, *ids[:2])
        with Dataset.open(path) as dataset:
            found = [get_article(dataset.store, each) for each in ids]
            assert [each.text for each in found] == [None, None, texts[2]]
            assert found[0].title == titles["/a"] and ids[1] in waiting_ids(dataset.store)
            assert crawl(dataset).totals.filled == 2
            assert set(ids) <= set(waiting_ids(dataset.store))
    assert check(path) == []
