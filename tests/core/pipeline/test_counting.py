import io
import random
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.cases import add_update
from nightdesk.core.dataset.corrections import edit_event, merge_events
from nightdesk.core.dataset.rulings import rule_event
from nightdesk.core.dataset.search import Search
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.counting import count, write_count
from nightdesk.core.records import PartialDate, Person, Place, Size
from nightdesk.core.store import search
from nightdesk.core.store.published import export_log
from tests.counted_by_pandas import by_pandas, counted, exported, having, km_from
from tests.making import COLUMBUS, DAYTON, FRIDAY, article, attack, confirm, events, protest

CUSCO = Place(city="Cusco", region="Cusco", country="PE")
PLACES = (
    *(COLUMBUS, DAYTON, CUSCO, None, Place(region="TX", country="US")),
    *(replace(COLUMBUS, venue=venue) for venue in ("Statehouse", "Ada Quill Square")),
    Place(city="Columbus", region="GA", country="US", latitude=32.46, longitude=-84.99),
    Place(city="Ada Quill's farm", country="PE"),
)
TAGS = ("Guns", "Education", "Police", "Free Ada Quill")
VIOLATIONS = ("killing", "torture", "arbitrary_detention")
OF_ALL = {
    "2025": lambda t: t.year == 2025,
    "-2026": lambda t: t.year != 2026,
    "in:ohio": lambda t: t.region == "OH",
    "-country:peru": lambda t: t.country != "PE",
    "articles>1": lambda t: t.articles > 1,
}
FILTERS = {
    "protests": OF_ALL
    | {
        "size>100": lambda t: t.attendees > 100,
        "-size<=40": lambda t: ~(t.attendees <= 40),
        "-has:size": lambda t: t.attendees.isna(),
        "tag:guns tag:police": lambda t: having(t.tags, "Guns") | having(t.tags, "Police"),
        "+tag:education": lambda t: having(t.tags, "Education"),
        "not tag=Guns": lambda t: ~having(t.tags, "Guns"),
        "is:held": lambda t: t.status == "held",
        "+near:dayton oh within:70mi": lambda t: km_from(t, 39.76, -84.19) <= 112.6,
    },
    "attacks": OF_ALL
    | {
        "sex:woman": lambda t: t.victim_sex == "woman",
        "type:journalist": lambda t: having(t.victim_types, "journalist"),
        "violation:killing": lambda t: having(t.victim_violations.fillna(t.violations), "killing"),
        "perpetrator:state security": lambda t: t.perpetrator_type == "state_security_forces",
    },
}
ALWAYS = ("year", "month", "week", "day", "region", "country", "city", "town", "articles")
GROUPS = {
    "protests": (*ALWAYS, "tag", "venue", "size", "size_text", "status"),
    "attacks": (*ALWAYS, "violation", "sex", "type", "perpetrator"),
}


def made_up(chance):
    def some(options):
        return tuple(chance.sample(options, chance.randint(1, 2)))

    def victim():
        name = chance.choice(("Ada Quill", "Bo Renner", None, None))
        values = {"name": name, "size": None if name else chance.choice((None, 12))}
        values |= {"sex": chance.choice(("man", "woman", None))}
        values |= {"types": some(("journalist", "trade_unionist"))}
        return Person({column: value for column, value in values.items() if value})

    day = (chance.choice((2025, 2026)), chance.choice((1, 12)), chance.choice((1, 2, 30)))
    date = chance.choice([PartialDate(*day[:known]) for known in (1, 2, 3, 3, 3)] + [None])
    values = {"date": date, "place": chance.choice(PLACES)}
    if chance.random() < 0.6:
        size = chance.choice((None, Size(0), Size(40), Size(100, "hundreds"), Size(2500)))
        status = chance.choice(("held", "held", "held", "planned"))
        values |= {"size": size, "tags": some(TAGS), "status": status}
    else:
        victims = tuple(victim() for _ in range(chance.randint(0, 3)))
        perpetrator = chance.choice(("state_security_forces", "other_state_actors", None))
        values |= {"violations": some(VIOLATIONS), "victims": victims or None}
        values |= {"perpetrator_type": perpetrator}
    return {name: value for name, value in values.items() if value is not None}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Made-up events, some merged, corrected or retracted, and their exported tables."""
    chance = random.Random(15)
    with Dataset.open(tmp_path_factory.mktemp("count") / "data.db", create=True) as dataset:
        for _ in range(40):
            confirm(dataset, "ana", article(dataset), *(made_up(chance) for _ in range(3)))
        for codebook in GROUPS:
            first, second, *_, last = events(dataset, codebook)[::4]
            merge_events(dataset, "ana", first.number, second.number)
            rule_event(dataset, "ana", last, "retracted", "It never happened.")
        plan = next(each for each in events(dataset) if each.values["status"] == "planned")
        edit_event(dataset, "ana", plan, "size", Size(9000))
        settings = [(book, exact) for book in GROUPS for exact in (False, True)]
        yield dataset, {each: exported(dataset, each[0], exact=each[1]) for each in settings}


@settings(max_examples=80)
@given(st.data(), st.sampled_from(list(GROUPS)), st.booleans(), st.sampled_from((0, 4000)))
def test_every_count_agrees_with_pandas_on_the_exported_table(world, data, codebook, exact, few):
    dataset, tables = world
    filters = data.draw(st.lists(st.sampled_from(list(FILTERS[codebook])), max_size=3, unique=True))
    by = data.draw(st.lists(st.sampled_from(GROUPS[codebook]), min_size=1, max_size=3, unique=True))
    exact |= codebook == "attacks" and not {"week", "day", "city", "town"}.isdisjoint(by)
    table = tables[codebook, exact]
    for each in filters:
        table = table[FILTERS[codebook][each](table)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_FEW_EVENTS", few)  # a large dataset is read in another way
        result = count(dataset, " ".join([f"is:{codebook}", *filters]), by, exact=exact)
    assert counted(result) == by_pandas(table, by)
    assert result.totals[0] == table.event_id.nunique()


@pytest.fixture
def coded(dataset):
    victims = (
        Person({"name": "Ada Quill", "sex": "woman", "types": ("journalist",)}),
        Person({"name": "Bo Renner", "sex": "man", "violations": ("arbitrary_detention",)}),
        Person({"size": 12, "violations": ("arbitrary_detention",)}),
    )
    raid = attack(victims=victims, violations=("killing", "arbitrary_detention"), place=CUSCO)
    vigil = protest(50, tags=("Civil Rights", "Free Ada Quill"), date=PartialDate(2026, 1, 5))
    confirm(dataset, "ana", article(dataset), raid)
    confirm(dataset, "ana", article(dataset), vigil, protest(None), protest(9, status="planned"))
    return dataset


def test_protests_and_attacks_together_keep_their_own_figures(coded):
    result = count(coded, by="month")
    assert result.records() == [
        {"month": "2026-01", "events": 1, "victims": 0, "attendees": 50, "unsized": 0},
        {"month": "2026-03", "events": 3, "victims": 14, "attendees": 0, "unsized": 2},
    ]
    assert "1 planned or cancelled" in result.notes[0]
    assert result.chart("victims").rows == (("2026-01", 0), ("2026-02", 0), ("2026-03", 14))
    assert "Left out, for having no sex: 3 protests." in count(coded, by="sex").notes


@pytest.mark.parametrize(
    ("query", "totals"),
    [
        ("violation:killing", (1, 1)),
        ("journalists killed", (1, 1)),
        ("tag:arbitrary detention", (1, 14)),
        ("sex:other", (0, 0, 0, 0)),
        ("victim:renner", (1, 1)),
        ("victim_size>10", (1, 12)),
        ("is:attack victims>13", (1, 14)),
        ("is:attack -age:child", (1, 14)),
    ],
)
def test_only_the_victims_who_were_asked_for_are_counted(coded, query, totals):
    assert count(coded, query).rows == [totals]


def test_regions_of_one_name_in_two_countries_do_not_share_a_row(dataset):
    for country, name in (("IN", "Ada Quill"), ("IN", "Bo Renner"), ("PK", "Cy Marsh")):
        place = Place(region="Punjab", country=country)
        confirm(dataset, "ana", article(dataset), attack(name, place=place))
    confirm(dataset, "ana", article(dataset), attack("Di Okoro", place=CUSCO))
    both, cusco = count(dataset, by="region"), "Cuzco Department"
    assert both.groups == ("region", "country")
    assert both.rows == [("Punjab", "IN", 2, 2), ("Punjab", "PK", 1, 1), (cusco, "PE", 1, 1)]
    assert count(dataset, "-country:PK", "region").rows == [("Punjab", 2, 2), (cusco, 1, 1)]


def test_cases_and_verdicts_are_filters_and_groups(coded):
    (raid,) = events(coded, "attacks")
    add_update(coded, "ana", raid.values["victims"][1].code, "released", FRIDAY, note="He rang.")
    assert count(coded, "is:released", "sex").rows == [("man", 1, 1)]
    assert [each.name for each in Search(coded, "ana").find("is:released").people] == ["Bo Renner"]
    assert ("released", 1, 1) in count(coded, by="case").rows
    verified, retracted, _ = events(coded)
    rule_event(coded, "ana", verified, "verified", "We were there.")
    rule_event(coded, "ana", retracted, "retracted", "A hoax.")
    assert count(coded, "is:protest", "verdict").rows == [
        ("reported", 1, 0, 1),
        ("verified", 1, 50, 0),
    ]
    assert Search(coded, "ana").find("is:retracted in:ohio").events == [retracted.number]
    with pytest.raises(NightdeskError, match="counted nowhere"):
        count(coded, "is:retracted")


@pytest.mark.parametrize(
    ("query", "by", "cause"),
    [
        ("", "name", "never holds names"),
        ("", "victim", "never holds names"),
        ("", "victim_keywords", "never holds names"),
        ("is:attack", "day", "by month and region"),
        ("is:attack by town", "", "by month and region"),
        ("", "latitude,sex", "by month and region"),
        ("", "tag,sex", "No codebook has both"),
        ("", "colour", "There is no field “colour”"),
        ("tag:gnus", "month", "There is no tag"),
        ("sexx:woman", "month", "There is no field “sexx”"),
        ("", "day,week,month,year,tag", "up to 4"),
    ],
)
def test_a_count_that_would_leak_or_mislead_is_refused(coded, query, by, cause):
    with pytest.raises(NightdeskError, match=cause):
        count(coded, query, by)


@pytest.mark.parametrize(
    ("query", "by"),
    [
        ("", "tag"),
        ("", "day,city"),
        ("victim:ada quill", "month"),
        ("quill", "region"),
        ("tag:free ada", "month"),
        ("2026-03-13 is:attack", "sex"),
        ("city:cusco", "year"),
        ("in:cusco, cusco, peru", "year"),
    ],
)
def test_no_name_day_or_town_of_an_attack_is_in_a_file_or_the_log(coded, query, by):
    result, written = count(coded, query, by), io.BytesIO()
    for format in ("csv", "json", "svg"):
        write_count(coded, result, written, format, coder="ana")
    left = (written.getvalue().decode() + str(export_log(coded.store))).lower()
    assert (len(export_log(coded.store)), "quill" in left, "cusco" in left) == (3, False, False)
    assert ("2026-03-13" in left) == (by == "day,city")
    assert not any(row["victims"] and row["day"] for row in result.records() if "day" in row)


def test_a_tag_stays_text_in_a_spreadsheet_and_in_a_chart(dataset):
    confirm(dataset, "ana", article(dataset), protest(tags=("=1+1", "<b>&")))
    result = count(dataset, by="tag")
    for name in ("tags.csv", "tags.svg"):
        write_count(dataset, result, dataset.folder / name)
    assert "\n'=1+1,1,400,0" in (dataset.folder / "tags.csv").read_text()
    assert "<b>&" in ElementTree.parse(dataset.folder / "tags.svg").getroot().itertext()
    with pytest.raises(NightdeskError, match="End the file's name in"):
        write_count(dataset, result, dataset.folder / "tags.png")


@pytest.mark.parametrize(
    ("by", "periods"),
    [
        ("day", ["2025-12-28", "2025-12-29", *[None] * 6, "2026-01-05"]),
        ("week", ["2025-W52", "2026-W01", "2026-W02"]),
        ("year", ["2025", "2026"]),
    ],
)
def test_a_chart_puts_in_the_quiet_periods(dataset, by, periods):
    days = (PartialDate(2025, 12, 28), PartialDate(2026, 1, 5), None)
    confirm(dataset, "ana", article(dataset), *(protest(date=day) for day in days))
    chart = count(dataset, by=by).chart()
    assert all(wanted in (None, row[0]) for wanted, row in zip(periods, chart.rows, strict=True))
    assert f"for want of a {by}: 1." in chart.note


def test_a_teams_own_fields_are_filters_and_groups(tmp_path):
    (tmp_path / "codebooks").mkdir()
    (tmp_path / "nightdesk.toml").write_text('codebooks = ["strikes"]')
    kinds = {"date": "date", "ended": "date", "days": "number", "won": "flag", "firm": "text"}
    fields = (f'[fields.{n}]\nkind = "{kind}"\ndefinition = "It."\n' for n, kind in kinds.items())
    heading = 'noun = "strike"\ndefinition = "Work stops."\n'
    (tmp_path / "codebooks/strikes.toml").write_text(heading + "".join(fields))
    with Dataset.open(tmp_path / "data.db", create=True) as dataset:
        long = {"ended": PartialDate(2026, 5, 1), "days": 49, "won": True, "firm": "Acme Mills"}
        confirm(dataset, "ana", article(dataset), long, {"date": FRIDAY, "days": 2, "won": False})
        assert count(dataset, by="won,ended_month").rows == [(False, None, 1), (True, "2026-05", 1)]
        for query in ("days:10..60", "won:yes", "firm:acme", "ended>2026-04", "sort:days limit:1"):
            assert count(dataset, query, "days").rows == [(49, 1)], query


@pytest.mark.parametrize(
    "query",
    [
        "in:cusco 2026-03-12",
        "is:attack in:lima",
        "city:cusco sex:man",
        "Quénvar",
        "is:protest in:cusco",
    ],
)
def test_a_count_that_finds_nothing_repeats_no_town_day_or_name(dataset, query):
    confirm(dataset, "ana", article(dataset), attack("Ada Quill", place=CUSCO), protest())
    write_count(dataset, count(dataset, query, "month"), chart := io.BytesIO(), "svg")
    left = chart.getvalue().decode() + export_log(dataset.store)[0].description
    assert not [each for each in ("cusco", "lima", "03-12", "quénvar") if each in left.lower()]


def test_a_town_with_no_events_is_withheld_beside_attacks(dataset):
    confirm(dataset, "ana", article(dataset), attack("Ada Quill", place=CUSCO))
    assert "lima" not in count(dataset, "in:peru in:lima").caption
    assert count(dataset, "in:chile 2026").caption == "dated 2026 · in chile"
