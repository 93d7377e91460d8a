"""The shipped engine on protests. Every article here is fiction."""

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.places.locations import format_location
from nightdesk.core.records import PartialDate

MARCH = (
    "Protesters march against police shooting",
    "DAYTON, Ohio — About 400 protesters marched to City Hall on Friday, demanding charges "
    "against an officer who shot a Black man.",
    "Police arrested 12 people.",
)
PLANNED = (
    "Climate protest planned",
    "Activists will hold a protest against climate change in Denver on Tuesday.",
)
ROUND_UP = (
    "Protests over immigration raids spread",
    "Protests against immigration raids spread on Friday.",
    "In Boston, hundreds of protesters marched downtown.",
    "In Seattle, about 50 demonstrators blocked a street.",
)
NO_TOWN = (
    "Nurses picket for higher pay",
    "Dozens of nurses picketed outside the hospital on Thursday, demanding higher wages.",
)
OTHER_RALLIES = [
    ("Stocks rally in March", "Shares rallied in New York on Friday as bond prices rose."),
    ("Hawks rally to win", "The Hawks rallied in the ninth inning to beat Toledo on Friday."),
]


def test_a_march_is_filled_in_with_the_words_behind_each_value(suggest):
    (report,) = suggest("protests", *MARCH).reports
    assert report.values["date"] == PartialDate(2026, 3, 13)
    assert format_location(report.values["place"]) == "City Hall, Dayton, OH"
    assert report.values["size"].number == 400
    assert {"Civil Rights", "For racial justice"} <= set(report.values["tags"])
    assert report.values["status"] == "held"
    assert 1 in report.evidence
    spans = [report.guesses[name].span for name in ("date", "place", "size")]
    words = ["\n\n".join(MARCH[1:])[span.start : span.end] for span in spans]
    assert words == ["Friday", "City Hall", "About 400"]


def test_the_bare_town_and_no_size_are_among_the_alternatives(suggest):
    guesses = suggest("protests", *MARCH).reports[0].guesses
    assert "Dayton, OH" in map(format_location, filter(None, guesses["place"].alternatives))
    assert None in guesses["size"].alternatives


def test_a_protest_still_to_come_is_planned(suggest):
    (report,) = suggest("protests", *PLANNED).reports
    assert (report.values["status"], report.values["date"]) == ("planned", PartialDate(2026, 3, 17))


def test_each_town_of_a_round_up_gets_its_own_crowd(suggest):
    values = [report.values for report in suggest("protests", *ROUND_UP).reports]
    assert {v["place"].city: v["size"].number for v in values} == {"Boston": 100, "Seattle": 50}


def test_a_local_story_that_names_no_town_is_in_the_outlets(suggest):
    (report,) = suggest("protests", *NO_TOWN, town="Marion, OH").reports
    assert (report.values["place"].city, report.values["place"].region) == ("Marion", "OH")


def test_a_dateline_outranks_the_outlets_town(suggest):
    (report,) = suggest("protests", *MARCH, town="Marion, OH").reports
    assert report.values["place"].city == "Dayton"


def test_a_district_is_its_city_in_the_citys_own_outlet(suggest):
    story = "About 60 tenants protested against evictions in Jamaica on Friday, waving signs."
    (report,) = suggest("protests", "Tenants protest", story, town="New York, NY").reports
    assert (report.values["place"].city, report.values["place"].country) == ("New York", "US")


def test_towns_that_only_send_buses_have_no_protest(suggest):
    story = (
        "About 300 farmers rallied in Topeka on Friday against a new water tax.",
        "Buses came from Salina, Hays and Dodge City. Some 40 troopers watched the doors.",
    )
    (report,) = suggest("protests", "Farmers rally against tax", *story).reports
    assert (report.values["place"].city, report.values["size"].number) == ("Topeka", 300)


def test_a_counter_protest_has_its_own_crowd_and_the_other_side(suggest):
    story = (
        "About 500 people rallied for gun control in Boise on Friday, demanding background checks.",
        "Across the street, about 40 counterprotesters chanted and waved flags.",
    )
    found = suggest("protests", "Rally for gun control draws a counterprotest", *story)
    tags = {report.values["size"].number: set(report.values["tags"]) for report in found.reports}
    assert "For greater gun control" in tags[500]
    assert {"Against greater gun control", "Counter protest"} <= tags[40]


@pytest.mark.parametrize(
    ("demand", "tag"),
    [
        ("to stop their landlord from evicting them", "Against eviction"),
        ("to demand protected bike lanes after a cyclist was killed", "For bikes"),
        ("against the plan to close their elementary school", "Against closure/relocation"),
    ],
)
def test_a_local_cause_gets_its_tag(suggest, demand, tag):
    story = f"Dozens of residents rallied outside City Hall on Friday {demand}."
    (report,) = suggest("protests", "Residents rally", story, town="Marion, OH").reports
    assert tag in report.values["tags"]


def test_a_teams_own_tag_is_found_by_its_cues(suggest, changed):
    codebook = changed(
        "protests",
        '[fields.tags.positions]\n"Against Project Heron" = "Environment"\n'
        '[fields.tags.cues]\n"Against Project Heron" = ["data center", "server farm"]\n',
    )
    story = "About 90 people marched in Marion on Friday against the data center, a server farm."
    (report,) = suggest(codebook, "March against data center", story).reports
    offered = (report.values["tags"], *report.guesses["tags"].alternatives)
    assert any("Against Project Heron" in tags for tags in offered if tags)


def test_a_cancellation_is_suggested_but_not_sure(suggest):
    story = "A protest against the gun law planned for Sunday in Tulsa was canceled on Friday."
    found = suggest("protests", "Organizers cancel protest", story)
    report = (found.reports or found.spare)[0]
    assert (report.values["status"], report.guesses["status"].sure) == ("cancelled", False)


def test_with_no_town_at_all_the_place_is_left_to_the_coder(suggest):
    (report,) = suggest("protests", *NO_TOWN).reports
    assert "place" not in report.values
    assert not report.guesses["place"].sure


@pytest.mark.parametrize("story", OTHER_RALLIES)
def test_other_rallies_stay_blank_and_go_to_title_triage(suggest, story):
    found = suggest("protests", *story)
    assert (found.reports, found.count_sure, found.skippable) == ((), True, True)


def test_every_set_of_tags_on_offer_obeys_the_codebook(suggest):
    kind = load_codebooks()["protests"].field("tags").kind
    reports = [
        r for story in (MARCH, PLANNED, ROUND_UP) for r in suggest("protests", *story).reports
    ]
    offered = [t for r in reports for t in (r.values["tags"], *r.guesses["tags"].alternatives) if t]
    assert len(offered) > len(reports)
    assert [tags for tags in offered if kind.problems(tags)] == []
