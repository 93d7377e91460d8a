import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.codebook import Context, load_codebooks
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import PartialDate, Person, Place, Size

PROTEST = {
    "future": False,
    "date": "2026-03-13",
    "city": "Columbus",
    "region": "OH",
    "country": "US",
    "venue": "Statehouse",
    "size_text": "hundreds",
    "attendees": 100,
    "tags": ["Education", "For longer recess"],
}
VICTIM = {"name": "Ana Rao", "keywords": "radio host", "types": ["journalist"], "sex": "woman"}
ATTACK = {
    "violations": ["killing"],
    "perpetrator_mentioned": False,
    "perpetrator_type": None,
    "year": None,
    "month": 3,
    "day": 13,
    "country": "US",
    "region": "Indiana",
    "city": None,
    "venue": "Rao's home",
    "victims": [VICTIM | {"age_group": "unknown", "person_id": "k1", "employer": "Radio Uno"}],
}
BOOKS = load_codebooks()
FIELDS = [f for book in BOOKS.values() for top in book.fields for f in (top, *top.fields)]
KEYS = sorted({key for field in FIELDS for key in field.kind.keys})
WORDS = 'last next fri 3 13 2026 / - , ; ? oh of a half dozen hundred to and ago ( ) state " .'


def test_a_protest_keeps_every_label(protests):
    values, unknown = protests.from_record(PROTEST | {"organiser": "PTA"})
    assert values["size"] == Size(100, "hundreds")
    assert (protests.to_record(values), unknown) == (PROTEST, {"organiser": "PTA"})


def test_an_attack_keeps_every_label(attacks):
    values, _ = attacks.from_record(ATTACK)
    assert values["victims"][0].code == "k1"
    assert "age_group" not in values["victims"][0].values
    assert attacks.to_record(values) == ATTACK | {"date": None}


def test_an_attacks_record_has_the_date_both_ways(attacks):
    record = attacks.to_record(attacks.from_record({"date": "2026-03"})[0])
    assert [record[key] for key in ("date", "year", "month", "day")] == ["2026-03", 2026, 3, None]


def test_parts_that_make_no_date_are_imported_but_cannot_be_confirmed(attacks):
    values, _ = attacks.from_record(ATTACK | {"year": 2021, "month": 5, "day": 2021})
    record = attacks.to_record(values)
    assert (record["date"], record["day"]) == ("2021-05", 2021)
    assert attacks.from_record(record)[0] == values
    assert [problem.field for problem in attacks.problems(values)] == ["date"]


def test_a_record_may_be_spelt_loosely(protests):
    loose = {"Future": "No", "date": "13 March 2026", "region": "oh", "country": "usa"}
    loose |= {"attendees": "100", "tags": "education; For longer recess"}
    loose |= {"city": " Colum\x1b[31mbus\n", "venue": "Statehouse", "size_text": "hundreds"}
    assert protests.from_record(loose) == protests.from_record(PROTEST)


@pytest.mark.parametrize(
    ("book", "record", "key"),
    [
        ("protests", {"date": "2026-02-30"}, "date"),
        ("protests", {"date": "03/04/2026"}, "date"),
        ("protests", {"attendees": -1}, "attendees"),
        ("protests", {"attendees": True}, "attendees"),
        ("protests", {"attendees": float("nan")}, "attendees"),
        ("protests", {"future": "perhaps"}, "future"),
        ("protests", {"tags": [1]}, "tags"),
        ("protests", {"city": 5}, "city"),
        ("protests", {"latitude": 91}, "latitude"),
        ("attacks", {"date": "2026-03", "month": 4}, "month"),
        ("attacks", {"violations": ["arson"]}, "violations"),
        ("attacks", {"victims": ["Ana Rao"]}, "victims"),
        ("attacks", {"victims": [{}, {"sex": "x"}]}, "victims”, row 2: “sex"),
    ],
)
def test_a_wrong_value_is_refused_by_its_key(book, record, key):
    with pytest.raises(NightdeskError, match=f"“{key}”"):
        BOOKS[book].from_record(record)


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
records = st.dictionaries(st.sampled_from(KEYS), scalars | st.lists(scalars), max_size=2)


@given(records, records)
def test_any_record_is_refused_or_survives_a_round_trip(record, victim):
    for book in BOOKS.values():
        try:
            values, _ = book.from_record({"victims": [victim]} | record)
        except NightdeskError:
            continue
        assert book.from_record(json.loads(json.dumps(book.to_record(values))))[0] == values


@given(st.text(max_size=12) | st.lists(st.sampled_from(WORDS.split()), max_size=5).map(" ".join))
def test_whatever_is_typed_gives_only_values_that_can_be_shown(typed):
    context = Context(today=None if len(typed) % 2 else date(2026, 3, 14))
    for field in FIELDS:
        for offer in field.kind.offers(typed, context):
            assert field.kind.fits(offer)
            assert field.kind.show(offer)


def test_a_cancelled_protest_never_reads_as_held(protests):
    record = protests.to_record({"status": "cancelled"})
    assert (record["future"], record["cancelled"]) == (True, True)
    assert protests.status(protests.from_record(record)[0]) == "cancelled"
    assert protests.field("status").kind.combine(["planned", "held", "cancelled"]) == "held"


def test_the_perpetrator_and_the_mention_go_together(attacks):
    police = attacks.field("perpetrator_type").kind.parse("police", Context())
    values = attacks.with_value({}, "perpetrator_type", police)
    assert values == {"perpetrator_type": "state_security_forces", "perpetrator_mentioned": True}
    cleared = attacks.with_value(values, "perpetrator_mentioned", False)
    assert cleared == {"perpetrator_mentioned": False}
    problems = attacks.problems(values | cleared)
    assert [problem.field for problem in problems] == ["violations", "perpetrator_type"]


def test_a_vague_perpetrator_gives_way(attacks):
    reports = ["insufficient_information", "insufficient_information", "other_state_actors"]
    assert attacks.field("perpetrator_type").kind.combine(reports) == "other_state_actors"


def test_several_violations_are_typed_at_once(attacks):
    assert attacks.field("violations").kind.parse("kill tor", Context()) == ("killing", "torture")


def test_a_new_event_and_a_clone_start_from_the_focused_one(protests):
    values, _ = protests.from_record(PROTEST)
    town = Place(None, "Columbus", "OH", "US")
    start = {"status": "held", "date": PartialDate(2026, 3, 13), "place": town}
    assert protests.new_from(values) == start
    assert protests.clone(values) == start | {"tags": values["tags"]}


def test_a_summary_gives_no_victim_away(attacks):
    values, _ = attacks.from_record(ATTACK)
    values["victims"] += (Person({"size": 3}),)
    assert attacks.summary(values) == (
        "killing · 13 March, year unknown · Indiana (state) · 1 victim and 1 group"
    )


@pytest.mark.parametrize(
    ("link", "books"),
    [
        ("Teachers RALLIED at the Capitol", ["protests"]),
        ("https://example.org/news/students_march-on-city-hall.html", ["protests"]),
        ("Radio journalist abducted", ["attacks"]),
        ("https://example.org/human%20rights-report", ["attacks"]),
        ("Activists arrested at demonstration", ["protests", "attacks"]),
        ("Man arrested after crash", []),
        ("Editorial: deadline nears", []),
        ("https://unionleader.example/man-arrested", []),
        ("https://example.org/2026/march/13/bake-sale", []),
    ],
)
def test_the_crawl_follows_links_by_their_stems(link, books):
    assert [name for name, book in BOOKS.items() if book.wants_link(link)] == books
