"""Dates and texts that a table or a record gives, and that are not what they seem."""

from datetime import date

import pytest

from tests.importing import lines, take, waiting

ROW = {"url": "https://gazette.example/ferry", "text": "This is fiction. Ferry workers marched."}


@pytest.mark.parametrize("written", ["1970-01-01T00:00:00Z", "0001-01-01", "2999-01-01"])
def test_a_placeholder_leaves_the_date_open_for_the_real_one(dataset, written):
    take(dataset, "first.jsonl", lines(ROW | {"published": written}))
    [article] = waiting(dataset)
    assert (article.published, article.extras) == (None, {"date as written": written})
    take(dataset, "second.jsonl", lines(ROW | {"published": "1968-06-03"}))
    assert waiting(dataset)[0].published == date(1968, 6, 3)


def test_a_magazine_in_a_proquest_list_arrives_undated(dataset):
    rows = [
        f"Ferry {number},{written},https://proquest.example/docview/{number}"
        for number, written in enumerate(["Spring 2010", "Mar 2010", "03/04/2010"])
    ]
    take(dataset, "list.csv", "\n".join(["Title,pubdate,DocumentURL", *rows]))
    found = sorted((article.title, article.published) for article in waiting(dataset))
    assert found == [("Ferry 0", None), ("Ferry 1", None)]


@pytest.mark.parametrize(
    ("ending", "is_partial"), [(" […]", True), (" [&#8230;]", True), (" […] Then home.", False)]
)
def test_a_feeds_excerpt_is_partial(dataset, ending, is_partial):
    take(dataset, "feed.jsonl", lines(ROW | {"text": ROW["text"] + ending}))
    assert waiting(dataset)[0].partial == is_partial
