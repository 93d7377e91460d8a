"""Revised articles in imports and exports."""

import json

import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article, edit_article
from nightdesk.core.dataset.reviews import import_reviews, reviews_of
from nightdesk.core.pipeline.export import export
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.records import Article, Review
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.queue import waiting_ids
from tests.making import attack, confirm, protest, story

URL = "https://gazette.example/march"


def copied(dataset, format="jsonl"):
    path = dataset.folder / f"copy-{format}.json"
    export(dataset, format, path, with_names=True)
    return path


def texts(dataset):
    seen = {
        name: get_article(dataset.store, 1, review.version).text
        for name, review in reviews_of(dataset, 1).items()
    }
    current = get_article(dataset.store, 1)
    return seen, current.text, current.edited, current.key, waiting_ids(dataset.store)


def test_a_row_that_differs_is_named_and_its_labels_keep_its_text(dataset, tmp_path):
    rows = [
        {"url": f"{URL}#1", "text": story()},
        {"url": f"{URL}#2", "text": story(90), "protests": []},
    ]
    path = tmp_path / "rows.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    imported = import_file(dataset, path, "ana", reviewed=True)
    assert [str(each) for each in imported.differences] == [
        "line 2: it has another text than #1, which stays as it was."
    ]
    assert texts(dataset) == ({"protests": story(90)}, story(), (), None, [1])


@pytest.mark.parametrize("url", [URL, None])
@pytest.mark.parametrize("first", [story(), None])
@pytest.mark.parametrize("read_again", [(), ("attacks",), ("attacks", "protests")])
def test_a_full_copy_has_the_reviewed_text_and_the_current_one(dataset, url, first, read_again):
    add_article(dataset, Article("Teachers march", first, url))
    early = [name for name in dataset.codebooks if name not in read_again]
    import_reviews(dataset, 1, [Review(name, "ana", "imported") for name in early], "ana")
    edit_article(dataset, "ana", 1, "text", story(700))
    import_reviews(dataset, 1, [Review(name, "ana", "imported") for name in read_again], "ana")
    path = copied(dataset)
    with Dataset.open(dataset.folder / "there.db", create=True) as there:
        for each in (there, there, dataset):
            imported = import_file(each, path, "ben")
            assert (imported.differs, imported.revised, imported.refused) == (0, 0, 0)
        assert (texts(there), imported.new) == (texts(dataset), 0)


@pytest.mark.parametrize("format", ["jsonl", "hrdsattack"])
def test_labels_go_out_beside_the_text_that_was_read(dataset, format):
    add_article(dataset, Article("Teachers march", story(), URL))
    confirm(dataset, "ana", 1, protest(), attack("Ada Quill"))
    edit_article(dataset, "ana", 1, "text", story(700))
    written = json.loads(copied(dataset, format).read_text())
    record = written if format == "jsonl" else written[0]
    record.pop("article_versions", None)
    assert "About 400" in str(record) and "About 700" not in str(record)
