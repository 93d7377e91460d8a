from contextlib import suppress
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from nightdesk.core.dataset.corrections import edit_event, merge_events
from nightdesk.core.dataset.events import event_details
from nightdesk.core.dataset.loose_ends import duplicate_events
from nightdesk.core.dataset.query import KEYS, Query, QueryFilter, read_query
from nightdesk.core.dataset.reviews import article_to_open
from nightdesk.core.dataset.search import Search
from nightdesk.core.dataset.tags import rename_tag
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.places.locations import split_location
from nightdesk.core.records import PartialDate, Place, Size
from tests.making import COLUMBUS, DAYTON, article, attack, confirm, events, protest, story

GUNS = ("Guns", "For greater gun control")


@pytest.fixture
def coded(dataset):
    """Events 1 to 4, from articles 1 to 4."""
    statehouse = replace(COLUMBUS, venue="Statehouse")
    confirm(dataset, "ana", article(dataset, text=story()), protest(place=statehouse))
    june = protest(date=PartialDate(2025, 6, 2), place=DAYTON, tags=GUNS, status="planned")
    confirm(dataset, "ben", article(dataset, "Teachers and guns", published=date(2025, 6, 1)), june)
    oaxaca = Place(city="Juchitán", region="Oaxaca", country="MX")
    killing = attack("Yusuf Pérez Rao", place=oaxaca, date=PartialDate(2025))
    confirm(dataset, "ana", article(dataset, "Reporter shot"), killing)
    other_side = protest(tags=("Guns", "Against greater gun control", "For greater funding"))
    confirm(dataset, "ana", article(dataset, "Rifles"), other_side)
    return dataset


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("", [4, 1, 2, 3]),
        ("education in Columbus oh", [1]),
        ("stateho", [1]),
        ("in:ohio", [4, 1, 2]),
        ("in:columbus oh tag:guns", [4]),
        ("place:mexico", [3]),
        ("juchitan", [3]),
        ("journalist killed", [3]),
        ("violation:killing", [3]),
        ("tag:for greater gun control", [2]),
        ("TAG: gun control", [4, 2]),
        ("victim:rao", [3]),
        ("Jusuf Perez", [3]),
        ("by:ben", [2]),
        ("by ben", [2]),
        ("planned", [2]),
        ("june 2025", [2, 3]),
        ("since 2025-07", [4, 1, 3]),
        ("after 2025", [4, 1]),
        ("before 13 march 2026", [2, 3]),
        ("2025-06-02..2026-03-13 ohio", [4, 1, 2]),
        ("3", [3]),
        ("tag:trams", []),
        ("-tag:guns", [1, 3]),
        ("ohio -education", [4, 2]),
        ("not in:ohio", [3]),
        ("-2025", [4, 1]),
        ("tag:guns +tag:for greater funding", [4]),
        ("is:planned is:attack", []),
        ("is:planned is:held is:protest", [4, 1, 2]),
        ("size>399 size<=400", [4, 1]),
        ("size:0.1k..2000", [4, 1]),
        ("size:unknown", [2]),
        ("-has:size", [2, 3]),
        ("near:dayton oh", [2]),
        ("near:dayton, oh within:110km", [4, 1, 2]),
        ("near:dayton oh 100mi in:columbus", [4, 1]),
        ("venue:stateh", [1]),
        ("region:oaxaca region:ohio month=2025-06", [2]),
        ("category=Guns", [4, 2]),
        ("type:journalist sex:unknown", [3]),
        ("type:journalist sex:man", []),
        ("sort:oldest", [3, 2, 4, 1]),
        ("sort:city-asc limit:3", [4, 1, 2]),
        ("ohio by month, region", [4, 1, 2]),
    ],
)
def test_events_are_found_as_people_type(coded, typed, numbers):
    assert list(Search(coded, "ana").find(typed).events) == numbers


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("teacher", [2, 1]),
        ("lawmak", [1]),
        ('"teachers marched"', [1]),
        ('"marched teachers"', []),
        ("teachers 2025", [2]),
        ("teachers in:dayton", [2]),
        ("#3", [3]),
        ("teachers -guns", [1]),
        ("teachers size>100", [1]),
        ("teachers OR rifles", []),
    ],
)
def test_articles_are_found_by_their_words(coded, typed, ids):
    assert [hit.id for hit in Search(coded, "ana").find(typed).articles] == ids


@pytest.mark.parametrize(
    ("place", "numbers"),
    [
        ("washington", [1]),
        ("Washington, DC", [2]),
        ("washington dc", [2]),
        ("new york", [4, 3]),
        ("new york, ny", [3]),
        ("ca", [5]),
        ("canada", [6]),
    ],
)
def test_a_place_filter_tells_a_state_from_a_town_of_its_name(dataset, place, numbers):
    towns = "Seattle, WA; Washington, DC; New York, NY; Albany, NY; Fresno, CA; Toronto, Canada"
    reports = (protest(place=split_location(each)) for each in towns.split(";"))
    confirm(dataset, "ana", article(dataset), *reports)
    assert list(Search(dataset, "ana").find(f"in:{place}").events) == numbers


def test_a_filter_finds_the_latest_articles_however_far_back_they_lie(dataset):
    for place in (DAYTON, *[COLUMBUS] * 25):
        confirm(dataset, "ana", article(dataset), protest(place=place))
    search = Search(dataset, "ana")
    for town, expected in (("dayton", ([1], False)), ("columbus", ([26], True))):
        found = search.find(f"teachers in:{town}", most_articles=1)
        assert ([hit.id for hit in found.articles], found.more_articles) == expected


def test_the_largest_come_first_and_a_forecast_is_no_size(dataset):
    sizes = (protest(size) for size in (50, None, 900, 2000))
    confirm(dataset, "ana", article(dataset), *sizes, protest(status="planned"))
    edit_event(dataset, "ana", events(dataset)[-1], "size", Size(10_000))
    search = Search(dataset, "ana")
    found = search.find("2026 top:3")
    assert (found.events, found.reading) == (
        [4, 3, 1],
        "dated 2026 · highest size first · the first 3",
    )
    assert search.find("sort:smallest").events == [1, 3, 4, 5, 2]


def test_old_numbers_ids_and_tag_names_still_find_the_event(coded):
    old_id = events(coded)[-1].id
    merge_events(coded, "ana", 4, 1)
    rename_tag(coded, "ana", "Education", "Schools")
    search = Search(coded, "ana")
    for typed in ("event 4", old_id, "tag:education", "schools"):
        assert list(search.find(typed).events) == [1]


def test_a_filter_runs_to_the_next_one_and_march_alone_is_a_word():
    assert read_query('march in:new york, ny tag:"Guns" walkout since Sept 2018') == Query(
        ("march", "walkout"),
        since="2018-09",
        filters=(QueryFilter("place", "new york, ny"), QueryFilter("tag", "Guns")),
    )


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("3/4/2020", "2020-03-04 or 2020-04-03"),
        ("2020-02-30", "is not a date"),
        ("since:soon", "Give since: a date"),
        ("since 2021 until 2020", "is after"),
        ("sise>100", "There is no field “sise”"),
        ("top:ten", "a number of events"),
        ("within:5km", "after a town"),
        ("a" * 301, "over the limit"),
    ],
)
def test_a_search_that_cannot_be_read_says_why(typed, message):
    with pytest.raises(NightdeskError, match=message):
        read_query(typed)


_PIECES = st.sampled_from(
    [*"\"*:(^-%_';+<= ,", "NEAR", "2025", "http://[", "..", " by ", "month", "5", "not "]
    + [f" {key}:" for key in (*KEYS, "size", "sex", "week", "latitude", "case", "verdict")]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.lists(_PIECES | st.text(max_size=4), max_size=6).map("".join))
def test_nothing_typed_is_taken_for_syntax(coded, typed):
    with suppress(NightdeskError):
        assert set(Search(coded, "ana").find(typed).events) <= {1, 2, 3, 4}


def test_a_second_coder_sees_nothing_of_the_first_coding_until_they_have_coded(dataset):
    confirm(dataset, "ben", article(dataset), protest())
    blind = article(dataset, text=story())
    confirm(dataset, "ben", blind, protest(), sample="double")
    copy = article(dataset, text=story())
    prepare(dataset, models=False)

    ana, ben = Search(dataset, "ana"), Search(dataset, "ben")
    assert (list(ana.find("columbus").events), list(ben.find("columbus").events)) == ([1], [2, 1])
    assert not ana.find("event 2").events
    assert not ana.find("lawmakers tag:education").articles
    assert [hit.id for hit in ana.find("lawmakers").articles] == [copy, blind]
    assert (ana.coding_of(blind), ana.coding_of(copy)) == (None, None)
    assert [article_to_open(dataset, coder, copy) for coder in ("ana", "ben")] == [blind, copy]
    assert (len(duplicate_events(dataset, "ana")), len(duplicate_events(dataset, "ben"))) == (0, 1)
    with pytest.raises(NightdeskError, match="hidden until"):
        event_details(dataset, "ana", 2)

    confirm(dataset, "ana", blind, protest(), second_review=True)
    assert list(ana.find("columbus").events) == [2, 1]
