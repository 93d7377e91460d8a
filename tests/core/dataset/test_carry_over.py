from datetime import timedelta

from nightdesk.core.dataset.decisions import triage
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.dataset.undo import redo, undo
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.store.queue import waiting_ids
from tests.making import SATURDAY, article, confirm, events, protest, story


def twins(dataset, **copy):
    pair = article(dataset, text=story()), article(dataset, **{"text": story()} | copy)
    prepare(dataset, models=False)
    return pair


def test_tonights_twin_vanishes_with_the_confirmation(dataset):
    source, copy = twins(dataset)
    confirm(dataset, "ana", source, protest())
    assert waiting_ids(dataset.store) == []
    assert reviews_of(dataset, copy)["protests"].how == "carried"
    assert events(dataset)[0].articles == 2


def test_a_carried_review_follows_a_correction(dataset):
    source, copy = twins(dataset)
    confirm(dataset, "ana", source, protest(400))
    confirm(dataset, "ben", source, protest(450))
    assert reviews_of(dataset, copy)["protests"].reports[0].values["size"].number == 450


def test_undo_reopens_the_copies_that_were_carried_over(dataset):
    source, copy = twins(dataset)
    confirm(dataset, "ana", source, protest())
    undo(dataset, "ana")
    assert (set(waiting_ids(dataset.store)), events(dataset)) == ({source, copy}, [])
    redo(dataset, "ana")
    assert (waiting_ids(dataset.store), events(dataset)[0].articles) == ([], 2)


def test_correcting_a_copy_takes_it_out_of_the_event_and_undo_puts_it_back(dataset):
    source, copy = twins(dataset)
    confirm(dataset, "ana", source, protest())
    confirm(dataset, "ben", copy)
    assert events(dataset)[0].articles == 1
    undo(dataset, "ben")
    assert events(dataset)[0].articles == 2


def test_the_same_words_a_week_later_are_not_carried_over(dataset):
    source, copy = twins(dataset, published=SATURDAY + timedelta(7))
    confirm(dataset, "ana", source, protest())
    assert waiting_ids(dataset.store) == [copy]


def test_a_copy_with_a_draft_or_a_question_is_not_carried_over(dataset):
    asked = article(dataset, text=story())
    source, drafted = twins(dataset)
    dataset.drafts.save("ben", drafted, b"{}")
    confirm(dataset, "ben", asked, note="Is this a protest?")
    confirm(dataset, "ana", source, protest())
    assert set(waiting_ids(dataset.store)) == {asked, drafted}


def test_a_title_review_is_never_carried_over(dataset):
    source, copy = twins(dataset)
    triage(dataset, "ana", [source], [])
    assert waiting_ids(dataset.store) == [copy]
