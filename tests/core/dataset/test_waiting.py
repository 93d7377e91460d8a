"""An article waits under each codebook separately."""

import json

import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import edit_article
from nightdesk.core.dataset.decisions import triage
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.dataset.undo import undo
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.queue import skippable_ids, waiting_ids
from nightdesk.core.store.suggestions import lacking_suggestions
from tests.making import article, confirm, events, protest, story, suggest

ATTACKS = [{"violations": ["killing"], "date": "2026-03-13", "victims": [{"name": "Ada Quill"}]}]


def import_attacks(dataset, **record):
    path = dataset.folder / "attacks.jsonl"
    path.write_text(json.dumps(record | {"attacks": ATTACKS}))
    import_file(dataset, path, "ben", reviewed=True)


def hows(dataset, article_id):
    return {name: review.how for name, review in reviews_of(dataset, article_id).items()}


def with_codebooks(dataset, *names):
    (dataset.folder / "nightdesk.toml").write_text(f"codebooks = {json.dumps(names)}")
    return Dataset.open(dataset.store.path)


@pytest.fixture
def half(dataset):
    """It was waiting when its attacks were imported."""
    half = article(dataset, text=story())
    import_attacks(dataset, url=get_article(dataset.store, half).url)
    return half


def test_it_opens_with_the_imported_part_and_a_prefill_for_the_other(dataset, half):
    assert lacking_suggestions(dataset.store, list(dataset.codebooks)) == {half: ["protests"]}
    suggest(dataset, half, protest())
    sitting = Sitting(dataset, "ana")
    assert [entry.codebook for entry in sitting.sheet.form.entries] == ["protests", "attacks"]
    sitting.submit(sitting.sheet.decision("ana"))
    assert (waiting_ids(dataset.store), len(events(dataset, "attacks"))) == ([], 1)
    sitting.undo()
    assert (waiting_ids(dataset.store), hows(dataset, half)) == ([half], {"attacks": "imported"})


def test_nothing_here_answers_only_for_what_it_waits_for(dataset, half):
    sitting = Sitting(dataset, "ana")
    sitting.submit(sitting.sheet.decision("ana", nothing=True))
    assert hows(dataset, half) == {"attacks": "imported", "protests": "confirmed"}
    assert waiting_ids(dataset.store) == []


def test_triage_leaves_the_imported_part(dataset, half):
    suggest(dataset, half, skippable=True)
    assert skippable_ids(dataset.store, "ana", dataset.codebooks, 9) == [half]
    triage(dataset, "ana", [half], [])
    assert hows(dataset, half) == {"attacks": "imported", "protests": "title"}


def test_a_history_stays_outside_the_queue_and_its_copy_waits_for_the_rest(dataset):
    record = {"title": "Teachers march", "text": story(), "published": "2026-03-14"}
    import_attacks(dataset, url="https://gazette.example/old", **record)
    copy = article(dataset, text=story())
    assert [prepare(dataset, models=False).carried for _ in range(2)] == [1, 0]
    assert (waiting_ids(dataset.store), hows(dataset, copy)) == ([copy], {"attacks": "carried"})
    sitting = Sitting(dataset, "ana")
    assert sitting.sheet.opened.near_copy is None  # nobody has read it for protests
    assert (sitting.progress.total, sitting.progress.totals.carried) == (1, 0)


def test_the_part_that_waits_is_carried_over_from_a_twin(dataset, half):
    twin = article(dataset, text=story())
    prepare(dataset, models=False)
    confirm(dataset, "ana", twin, protest())
    assert hows(dataset, half) == {"attacks": "imported", "protests": "carried"}
    undo(dataset, "ana")
    assert set(waiting_ids(dataset.store)) == {half, twin}


def test_turning_a_codebook_off_lets_go_and_turning_it_on_requeues_nothing(dataset, half):
    fresh = article(dataset)
    with with_codebooks(dataset, "attacks") as narrow:
        assert waiting_ids(narrow.store) == [fresh]
        confirm(narrow, "ana", fresh)
    with with_codebooks(dataset, "attacks", "protests") as wide:
        for each in (half, fresh):
            edit_article(wide, "ana", each, "title", "Teachers march on")
        assert waiting_ids(wide.store) == []
