import math
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.metrics import cohen_kappa_score

from nightdesk.core.dataset.agreement import cohens_kappa
from nightdesk.core.dataset.corrections import merge_events
from nightdesk.core.dataset.decisions import decide
from nightdesk.core.dataset.statistics import PAGES, statistics_page
from nightdesk.core.dataset.undo import undo
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import PartialDate, Person
from tests.making import DAYTON, article, attack, confirm, decision, events, protest, story, suggest


def rows(dataset, page, title):
    (table,) = (each for each in statistics_page(dataset, page) if title in each.title)
    return {label: tuple(figures) for label, *figures in table.rows}


def decide_with(dataset, coder, article_id, *reports, sample=None, **review):
    made = decision(dataset, coder, article_id, *reports, sample=sample)
    protests, attacks = made.reviews
    timed = {name: review[name] for name in review.keys() & {"seconds", "keys"}}
    reviews = (replace(protests, **review), replace(attacks, **timed))
    decide(dataset, coder, replace(made, reviews=reviews))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_kappa_is_that_of_scikit_learn(labels):
    with warnings.catch_warnings(action="ignore"):
        expected = cohen_kappa_score(*zip(*labels, strict=True))
    assert cohens_kappa(labels) == (None if math.isnan(expected) else pytest.approx(expected))


def test_kappa_by_field_keeps_each_coder_on_their_own_side(dataset):
    sizes = {"ana": [10, 10, 10, 20, 20, 30], "ben": [10, 20, 20, 20, 20, 10]}
    for case in range(6):
        first, second = ("ana", "ben") if case % 2 else ("ben", "ana")
        blind = article(dataset)
        confirm(dataset, first, blind, protest(sizes[first][case]), sample="double")
        confirm(dataset, second, blind, protest(sizes[second][case]), second_review=True)
    found = rows(dataset, "agreement", "protests")
    assert found["size"] == (pytest.approx(cohen_kappa_score(*sizes.values())), 0.5, 6)
    assert found["date"] == (None, 1, 6)


def test_events_and_articles_are_each_counted_once_through_copies_merges_and_undo(dataset):
    guns = protest(tags=("Guns", "For greater gun control"), date=PartialDate(2026, 3, 11))
    confirm(dataset, "ana", article(dataset, text=story()), protest(), protest(place=DAYTON))
    article(dataset, text=story())
    prepare(dataset, models=False)
    confirm(dataset, "ana", article(dataset), guns, protest(status="planned"))
    confirm(dataset, "ana", article(dataset), protest())
    confirm(dataset, "ana", article(dataset), attack("Mira Okafor"))
    suggest(dataset, article(dataset), guns)

    assert rows(dataset, "causes", "category") == {"Education": (3, 3), "Guns": (1, 1)}
    assert rows(dataset, "causes", "sets of tags")["Education; For greater funding"] == (3, 3)
    histogram = rows(dataset, "causes", "Protests per article")
    assert [histogram[size][0] for size in "0123"] == [1, 1, 3, 0]
    assert rows(dataset, "causes", "violations") == {"killing": (1,)}
    assert list(rows(dataset, "events", "Protests by day").values()) == [(1,), (0,), (3,)]

    merge_events(dataset, "ana", 5, 1)
    assert rows(dataset, "causes", "category")["Education"] == (2, 3)
    for _ in range(5):
        undo(dataset, "ana")
    assert statistics_page(dataset, "causes") == []


def test_the_model_is_scored_where_it_was_shown_and_where_it_was_not(dataset):
    for size in (400, 400, 700):
        decide_with(dataset, "ana", article(dataset), protest(size), shown=(protest(),))
    confirm(dataset, "ben", 1, protest(date=PartialDate(2026, 3, 1)))
    accepted = rows(dataset, "pre-fills", "protests")
    assert (accepted["size"], accepted["date"], accepted["tags"]) == (
        (2 / 3, 3),
        (2 / 3, 3),
        (1, 3),
    )

    suggest(dataset, blank := article(dataset), protest())
    decide_with(dataset, "ana", blank, protest(place=DAYTON), sample="blank")
    swayed = rows(dataset, "sway", "protests")
    assert (swayed["place"], swayed["size"]) == ((1, 1, 0, 1), (0, 1, 1, 1))


def test_pace_counts_an_article_once_and_the_backlog_follows_it(dataset):
    for coder, seconds, keys in (("ana", 30, 1), ("ana", 90, 5), ("ben", 240, 9)):
        decide_with(dataset, coder, article(dataset), seconds=seconds, keys=keys)
    article(dataset), article(dataset)
    assert rows(dataset, "pace", "Seconds")["ana"] == (2, 60, 60, 3, 3)
    assert rows(dataset, "pace", "Backlog")["minutes to clear, at this pace"] == (4,)


def test_an_empty_database_has_no_figures_and_no_zeros_for_them(dataset):
    tables = [table for page in PAGES for table in statistics_page(dataset, page, all_time=True)]
    assert [table.title for table in tables if table.rows] == ["Backlog"]


def test_analysts_read_the_views_with_pandas(dataset):
    import pandas as pd

    group = Person({"size": 4, "violations": ("arbitrary_detention",)})
    both = attack("Mira Okafor", violations=("killing", "arbitrary_detention"))
    both["victims"] += (group,)
    confirm(dataset, "ana", article(dataset), protest(0), protest(status="planned"), both)
    confirm(dataset, "ana", article(dataset), protest(0))
    merge_events(dataset, "ana", events(dataset)[-1].number, 1)

    def view(name, columns):
        return pd.read_sql(
            f"SELECT {columns} FROM {name}", dataset.store.connection
        ).values.tolist()

    assert view("protest_events ORDER BY number", "status, attendees, tags, articles") == [
        ["held", 0, "Education; For greater funding", 2],
        ["planned", pytest.approx(math.nan, nan_ok=True), "Education; For greater funding", 1],
    ]
    assert view("attack_events", "date, victim_rows") == [["2026-03-13", 2]]
    assert view("victims", "coalesce(name, group_size), violations") == [
        ["Mira Okafor", "killing; arbitrary_detention"],
        [4, "arbitrary_detention"],
    ]
