"""What format 1 knew of articles comes through as versions, with the same queue."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import edit_article
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.dataset.search import Search
from nightdesk.core.dataset.undo import undo
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.queue import waiting_ids
from tests.making import confirm


def upgraded(tmp_path, script):
    path = shutil.copyfile(Path(__file__).with_name("format-1.db"), tmp_path / "data.db")
    with closing(sqlite3.connect(path)) as old:
        old.executescript(script)
        waiting = [row[0] for row in old.execute("SELECT article_id FROM queue WHERE waiting")]
    return Dataset.open(path), waiting


def test_a_review_from_before_the_text_came_still_asks_for_another_look(tmp_path):
    script = "UPDATE queue SET look_again = 1, waiting = 1 WHERE article_id = 3"
    dataset, waiting = upgraded(tmp_path, script)
    with dataset:
        assert sorted(waiting_ids(dataset.store)) == sorted(waiting)
        seen = get_article(dataset.store, 3, reviews_of(dataset, 3)["protests"].version)
        assert seen.text is None and get_article(dataset.store, 3).text
        confirm(dataset, "ana", 3)
        assert 3 not in waiting_ids(dataset.store)
        undo(dataset, "ana")
        assert 3 in waiting_ids(dataset.store)


def test_old_articles_are_found_by_plain_letters(tmp_path):
    script = """UPDATE articles SET text = 'Fiction from Łódź and Tromsø.' WHERE id = 3;
                INSERT INTO article_words (article_words) VALUES ('rebuild');"""
    dataset, _ = upgraded(tmp_path, script)
    with dataset:

        def hits():
            searches = ("lodz", "Łódź", "tromso", "Tromsø")
            return [len(Search(dataset, "ana").find(each).articles) for each in searches]

        assert hits() == [1, 1, 1, 1]
        edit_article(dataset, "ana", 3, "text", "Fiction from elsewhere.")
        assert hits() == [0, 0, 0, 0]
