from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.corrections import edit_event, merge_events, split_report
from nightdesk.core.dataset.events import sources_of
from nightdesk.core.dataset.reviews import import_reviews, reviews_of
from nightdesk.core.dataset.undo import redo, undo
from nightdesk.core.errors import ConflictError, NightdeskError
from nightdesk.core.records import Review, Size
from nightdesk.core.store.copies import save_wording
from nightdesk.core.store.queue import waiting_ids
from nightdesk.core.store.reviews import open_questions
from tests.making import article, confirm, events, protest


def test_undo_survives_a_restart_and_takes_only_the_coders_own_work(dataset):
    mine, theirs = article(dataset), article(dataset)
    confirm(dataset, "ana", mine, protest(400))
    confirm(dataset, "ben", theirs, (protest(700), events(dataset)[0].id))
    with Dataset.open(dataset.store.path) as later:
        assert undo(later, "ana").decided_articles == (mine,)
    assert [event.values["size"].number for event in events(dataset)] == [700]


def test_undo_names_the_partners_change_that_is_in_the_way(dataset):
    shared = article(dataset)
    confirm(dataset, "ana", shared, protest(400))
    confirm(dataset, "ben", shared, protest(700))
    with pytest.raises(ConflictError, match="ben has since done “correct #1"):
        undo(dataset, "ana")
    assert events(dataset)[0].values["size"].number == 700


def test_undo_never_takes_back_an_import(dataset):
    import_reviews(dataset, article(dataset), [Review("protests", "ana", "imported")], "ana")
    with pytest.raises(NightdeskError, match="nothing of yours"):
        undo(dataset, "ana")


def test_redo_refuses_to_merge_two_events_into_each_other(dataset):
    confirm(dataset, "ana", article(dataset), protest(1), protest(2))
    merge_events(dataset, "ana", 1, 2)
    undo(dataset, "ana")
    merge_events(dataset, "ben", 2, 1)
    with pytest.raises(ConflictError):
        redo(dataset, "ana")
    assert [event.number for event in events(dataset)] == [1]


def state(dataset, articles):
    coded = {
        (article_id, name): review.reports
        for article_id in articles
        for name, review in reviews_of(dataset, article_id).items()
    }
    return coded, events(dataset), waiting_ids(dataset.store), open_questions(dataset.store)


def act(dataset, articles, verb, first, second):
    known = events(dataset)
    target = articles[first % len(articles)]
    if verb == "ask":
        confirm(dataset, "ana", target, note="?")
    elif verb == "confirm" or not known:
        confirm(dataset, "ana", target, *[protest(second)] * (second % 3))
    else:
        event, other = known[first % len(known)], known[second % len(known)]
        if verb == "link":
            confirm(dataset, "ana", target, (protest(second), other.id))
        elif verb == "edit":
            edit_event(dataset, "ana", event, "size", Size(second))
        elif verb == "merge":
            merge_events(dataset, "ana", event.number, other.number)
        else:
            split_report(dataset, "ana", event.number, sources_of(dataset, event)[-1].report_id)


VERBS = st.sampled_from(["confirm", "link", "edit", "merge", "split", "ask"])


@given(st.lists(st.tuples(VERBS, st.integers(0, 9), st.integers(0, 9)), max_size=8))
def test_undo_and_redo_retrace_any_run_of_actions(tmp_path_factory, steps):
    with Dataset.open(tmp_path_factory.mktemp("undo") / "data.db", create=True) as dataset:
        articles = [article(dataset) for _ in range(4)]
        for twin in articles[:2]:
            save_wording(dataset.store, twin, b"the same words")
        states = [state(dataset, articles)]
        for step in steps:
            with suppress(NightdeskError):
                act(dataset, articles, *step)
                states.append(state(dataset, articles))
        for expected in reversed(states[:-1]):
            undo(dataset, "ana")
            assert state(dataset, articles) == expected
        for expected in states[1:]:
            redo(dataset, "ana")
            assert state(dataset, articles) == expected
