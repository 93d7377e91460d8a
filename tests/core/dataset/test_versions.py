"""An article is mended by later arrivals and by coders, and everything else follows."""

import random
from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from nightdesk.core.dataset.articles import (
    add_article,
    edit_article,
    restore_version,
    withdraw_text,
)
from nightdesk.core.dataset.decisions import decide
from nightdesk.core.dataset.history import changes_shown, history_of
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.dataset.search import Search
from nightdesk.core.dataset.undo import redo, undo
from nightdesk.core.errors import ConflictError
from nightdesk.core.pipeline.labelled import reviewed_by_team
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Article, Span
from nightdesk.core.store.articles import get_article, versions_of
from nightdesk.core.store.checks import broken_links
from nightdesk.core.store.queue import is_waiting, waiting_ids
from nightdesk.core.store.suggestions import lacking_suggestions, suggestions_for
from tests.making import SATURDAY, article, confirm, decision, events, protest, story, suggest

WHOLE = Article("Teachers march", story(), "https://gazette.example/march", SATURDAY)
TEASER = replace(WHOLE, text="Teachers want a larger budget.", partial=True)
UPDATED = replace(WHOLE, text=f"Police later held 12 of them in Tromsø.\n\n{story()}")
WALL = replace(WHOLE, title="Just a moment", text="Checking your browser.", outlet="Gatekeeper")


def arrive(dataset, *arrivals):
    return [add_article(dataset, each).outcome for each in arrivals]


def now(dataset, article_id=1):
    return get_article(dataset.store, article_id)


def found(dataset, words):
    return [hit.id for hit in Search(dataset, "ana").find(words).articles]


def test_an_unrevised_article_is_stored_once(dataset):
    assert arrive(dataset, WHOLE, WHOLE, Article(url=WHOLE.url)) == ["new", "known", "known"]
    assert dataset.store.value("SELECT count(*) FROM versions") == 0


def test_the_story_replaces_its_teaser_and_not_the_other_way(dataset):
    assert arrive(dataset, TEASER, WHOLE, TEASER) == ["new", "revised", "differs"]
    assert (now(dataset).text, now(dataset).partial) == (WHOLE.text, False)


def test_a_missing_date_and_outlet_are_taken_and_another_date_is_only_named(dataset):
    dated = Article(url=WHOLE.url, published=SATURDAY, outlet="Gazette")
    assert arrive(dataset, replace(WHOLE, published=None), dated) == ["new", "revised"]
    added = add_article(dataset, replace(WHOLE, published=date(2026, 1, 1)))
    assert (added.outcome, added.differences) == ("differs", ("date",))
    assert (now(dataset).published, now(dataset).outlet) == (SATURDAY, "Gazette")


def test_a_stored_wall_gives_way_whole_and_never_comes_back(dataset):
    story_page = replace(WHOLE, outlet="Gazette")
    assert arrive(dataset, WALL, story_page, WALL) == ["new", "revised", "differs"]
    assert (now(dataset).title, now(dataset).outlet) == (WHOLE.title, "Gazette")


def test_a_withdrawn_text_takes_its_date_along_and_the_story_brings_it_again(dataset):
    add_article(dataset, replace(WHOLE, title="Hello", text="Something else."))
    withdraw_text(dataset, 1, "Teachers march")
    assert (now(dataset).title, now(dataset).text, now(dataset).published) == (
        WHOLE.title,
        None,
        None,
    )
    assert arrive(dataset, WHOLE) == ["filled"]
    assert now(dataset).published == SATURDAY


def test_a_coders_edit_is_never_overwritten_and_the_rest_still_arrives(dataset):
    add_article(dataset, replace(TEASER, published=None))
    edit_article(dataset, "ana", 1, "text", "One line.\nAnother line.")
    withdraw_text(dataset, 1, "Title")
    assert arrive(dataset, WHOLE) == ["differs"]
    assert (now(dataset).text, now(dataset).published) == ("One line.\n\nAnother line.", SATURDAY)
    with pytest.raises(ConflictError, match="import has since done “revise the date of #1”"):
        undo(dataset, "ana")


def test_what_a_coder_took_back_is_never_applied_again(dataset):
    arrive(dataset, WHOLE, UPDATED)
    restore_version(dataset, "ana", 1, 1)
    assert arrive(dataset, UPDATED, replace(UPDATED, outlet="Gazette")) == ["differs", "differs"]
    assert now(dataset).text == WHOLE.text
    latest = history_of(dataset, "article", 1)[1]
    assert "version 1 · 2026-03-14" in changes_shown(dataset, latest, "article", 1)[1]


def test_an_article_without_a_url_stays_known_by_its_first_text(dataset):
    pasted = Article("Fiction", story())
    add_article(dataset, pasted)
    edit_article(dataset, "ana", 1, "text", story(450))
    assert add_article(dataset, pasted).article_id == 1


@pytest.mark.parametrize(
    ("addition", "comes_back"),
    [("the talks went on and on.", False), ("Police held 12 of them.", True)],
)
def test_a_reviewed_article_comes_back_only_if_the_change_matters(dataset, addition, comes_back):
    confirm(dataset, "ana", add_article(dataset, WHOLE).article_id, protest())
    assert arrive(dataset, replace(WHOLE, text=f"{story()}\n\n{addition}")) == ["revised"]
    assert (is_waiting(dataset.store, 1), len(events(dataset))) == (comes_back, 1)
    assert {each.article.text for each in reviewed_by_team(dataset)} == {story()}
    restore_version(dataset, "ana", 1, 1)
    assert not is_waiting(dataset.store, 1)


@pytest.mark.parametrize(
    ("words", "has_span", "days", "comes_back"),
    [
        ("Friday", True, 7, True),
        ("Friday", True, 1, False),
        ("Friday", False, 1, True),
        ("March 13", False, 7, False),
        ("March 13", False, 366, True),
        ("13 March 2026", False, 366, False),
    ],
)
def test_a_new_date_matters_where_one_was_counted_from_it(
    dataset, words, has_span, days, comes_back
):
    text = story().replace("Friday", words)
    coded, empty = article(dataset, text=text), article(dataset, text=text)
    made = decision(dataset, "ana", coded, protest())
    review, *others = made.reviews
    spans = {"date": Span(text.index(words), text.index(words) + len(words))} if has_span else {}
    review = replace(review, reports=(replace(review.reports[0], spans=spans),))
    decide(dataset, "ana", replace(made, reviews=(review, *others)))
    confirm(dataset, "ana", empty)
    for each in (coded, empty):
        edit_article(dataset, "ben", each, "published", SATURDAY + timedelta(days))
    assert waiting_ids(dataset.store) == ([coded] if comes_back else [])


def test_a_decision_on_an_older_version_stands_and_the_article_comes_back(dataset):
    add_article(dataset, WHOLE)
    made = decision(dataset, "ana", 1, protest())
    add_article(dataset, UPDATED)
    decide(
        dataset, "ana", replace(made, reviews=tuple(replace(r, version=1) for r in made.reviews))
    )
    assert (waiting_ids(dataset.store), len(events(dataset))) == ([1], 1)
    confirm(dataset, "ana", 1, protest())
    assert waiting_ids(dataset.store) == []
    undo(dataset, "ana")
    assert waiting_ids(dataset.store) == [1]


def test_search_and_suggestions_follow_a_revision_and_its_undo(dataset):
    add_article(dataset, WHOLE)
    suggest(dataset, 1, protest())
    add_article(dataset, replace(WHOLE, outlet="Gazette"))
    assert list(suggestions_for(dataset.store, 1)) == ["protests"]
    edit_article(dataset, "ana", 1, "text", UPDATED.text.replace("Columbus", "Łódź"))
    assert [found(dataset, each) for each in ("tromso", "TROMSØ", "lodz", "Łódź")] == [[1]] * 4
    assert (found(dataset, "columbus"), suggestions_for(dataset.store, 1)) == ([], {})
    assert lacking_suggestions(dataset.store, ["protests"]) == {1: ["protests"]}
    undo(dataset, "ana")
    assert (found(dataset, "columbus"), found(dataset, "lodz")) == ([1], [])
    assert lacking_suggestions(dataset.store, ["protests"]) == {}


@pytest.fixture
def copy(dataset):
    """Article 2, carried over from article 1."""
    add_article(dataset, WHOLE)
    copy = article(dataset, text=story())
    prepare(dataset, models=False)
    confirm(dataset, "ana", 1, protest())
    return copy


@pytest.mark.parametrize(("part", "value"), [("text", story(700)), ("published", date(2026, 4, 1))])
def test_a_revised_copy_waits_until_the_revision_is_undone(dataset, copy, part, value):
    edit_article(dataset, "ben", copy, part, value)
    assert (waiting_ids(dataset.store), events(dataset)[0].articles) == ([copy], 1)
    undo(dataset, "ben")
    assert (waiting_ids(dataset.store), events(dataset)[0].articles) == ([], 2)


def test_a_copy_carries_only_a_review_of_its_own_words(dataset, copy):
    add_article(dataset, UPDATED)
    assert not has_neighbours(dataset.store, copy)
    later = article(dataset, text=UPDATED.text)
    prepare(dataset, models=False)
    assert set(waiting_ids(dataset.store)) == {1, later}
    confirm(dataset, "ana", 1, protest(700))
    assert waiting_ids(dataset.store) == [copy]
    assert reviews_of(dataset, later)["protests"].source_article_id == 1
    undo(dataset, "ana")
    assert set(waiting_ids(dataset.store)) == {1, later}
    assert reviews_of(dataset, copy)["protests"].reports[0].values["size"].number == 400


def test_partial_text_is_never_a_copy(dataset):
    first, second = (article(dataset, text=story(), partial=True) for _ in range(2))
    prepare(dataset, models=False)
    confirm(dataset, "ana", first)
    assert (waiting_ids(dataset.store), has_neighbours(dataset.store, second)) == ([second], False)


def test_an_arrival_is_told_which_version_has_its_text(dataset):
    arrive(dataset, WHOLE, UPDATED)
    assert [add_article(dataset, each).version for each in (WHOLE, UPDATED)] == [1, 2]


def _state(dataset):
    ids = (1, 2)
    carried = [{r.how for r in reviews_of(dataset, each).values()} for each in ids]
    return [now(dataset, each) for each in ids], sorted(waiting_ids(dataset.store)), carried


@pytest.mark.parametrize("seed", range(12))
def test_any_order_of_arrivals_edits_and_undo_keeps_the_rules(dataset, seed):
    chance, store = random.Random(seed), dataset.store
    texts = [
        None,
        TEASER.text,
        story(),
        story(700),
        UPDATED.text,
        f"{UPDATED.text}\n\nZebras came.",
    ]
    urls = {1: WHOLE.url, 2: f"{WHOLE.url}-copy"}
    arrived = [Article("Teachers march", url=url) for url in urls.values()]
    arrive(dataset, *arrived)
    read, applied = {}, set()
    for _ in range(40):
        number = chance.choice([1, 2])
        before = now(dataset, number)
        step = chance.choice(["arrive", "arrive", "edit", "restore", "confirm", "prepare"])
        text, day = chance.choice(texts), chance.choice([None, SATURDAY, date(2026, 5, 2)])
        if step == "arrive":
            arrived.append(
                Article("Teachers march", text, urls[number], day, partial=text == TEASER.text)
            )
            outcome, after = add_article(dataset, arrived[-1]).outcome, now(dataset, number)
            assert all(getattr(after, part) == getattr(before, part) for part in before.edited)
            assert after.whole_text or not before.whole_text
            assert outcome != "known" or (after == before and text in (None, after.text))
            if after.text != before.text:
                assert (number, text) not in applied
                applied.add((number, text))
        elif step == "prepare":
            prepare(dataset, models=False)
        else:
            if step == "confirm":
                confirm(dataset, "ana", number, protest())
                read[reviews_of(dataset, number)["protests"].id] = before
            elif step == "restore":
                version = chance.choice(versions_of(store, number)).article.version
                if version == before.version:
                    continue
                restore_version(dataset, "ana", number, version)
            else:
                part, value = chance.choice([("text", text or story(90)), ("published", day)])
                if value == getattr(before, part):
                    continue
                edit_article(dataset, "ana", number, part, value)
            done = now(dataset, number)
            undo(dataset, "ana")
            assert now(dataset, number) == before
            _check(dataset, number, read)
            redo(dataset, "ana")
            assert now(dataset, number) == done
        for each in urls:
            _check(dataset, each, read)
    state = _state(dataset)
    arrive(dataset, *arrived)
    assert (_state(dataset), broken_links(store)) == (state, [])


def _check(dataset, number, read):
    current, review = now(dataset, number), reviews_of(dataset, number).get("protests")
    assert (number in found(dataset, "tromso")) == ("Tromsø" in (current.text or ""))
    if review is None:
        assert is_waiting(dataset.store, number)
    elif review.source_article_id:
        source = reviews_of(dataset, review.source_article_id)["protests"]
        assert read[source.id].whole_text == current.whole_text != ""
    else:
        seen = get_article(dataset.store, number, review.version)
        assert seen == read[review.id]
        # Every two of the texts differ in a way that matters, and "Friday" has no span.
        differs = (seen.text, seen.published) != (current.text, current.published)
        assert is_waiting(dataset.store, number) == differs


def has_neighbours(store, article_id):
    return bool(store.one("SELECT 1 FROM neighbours WHERE article_id = ?", [article_id]))
