import pytest
from msgspec.structs import replace

from nightdesk.core.codebook.places import format_location
from nightdesk.core.records import PartialDate
from nightdesk.core.suggest.protests import suggest
from nightdesk.core.suggest.protests.tagging import tags_kind
from nightdesk.core.suggest.protests.tags import countered


@pytest.fixture
def suggestion(stories, reader, codebook, shipped):
    def suggestion(name, **changes):
        readings = reader.read([replace(stories[name], **changes)])
        return suggest(readings, reader, codebook, shipped)[0]

    return suggestion


def test_a_march_is_filled_in_with_the_words_behind_each_value(suggestion, stories):
    (report,) = suggestion("march").reports
    assert report.values["date"] == PartialDate(2026, 3, 13)
    assert format_location(report.values["place"]) == "City Hall, Dayton, OH"
    assert report.values["size"].number == 400
    assert {"Civil Rights", "For racial justice"} <= set(report.values["tags"])
    assert report.values["status"] == "held"
    assert 1 in report.evidence
    spans = [report.guesses[name].span for name in ("date", "place", "size")]
    words = [stories["march"].text[span.start : span.end] for span in spans]
    assert words == ["Friday", "City Hall", "About 400"]


def test_the_bare_town_and_no_size_are_among_the_alternatives(suggestion):
    guesses = suggestion("march").reports[0].guesses
    assert "Dayton, OH" in map(format_location, guesses["place"].alternatives)
    assert None in guesses["size"].alternatives


def test_a_protest_still_to_come_is_planned(suggestion):
    (report,) = suggestion("planned").reports
    assert (report.values["status"], report.values["date"]) == ("planned", PartialDate(2026, 3, 17))


def test_each_town_of_a_round_up_gets_its_own_crowd(suggestion):
    values = [report.values for report in suggestion("round-up").reports]
    assert {v["place"].city: v["size"].number for v in values} == {"Boston": 100, "Seattle": 50}


def test_a_local_story_that_names_no_town_is_in_the_outlets(suggestion):
    (report,) = suggestion("no town", town="Marion, OH").reports
    assert format_location(report.values["place"]) == "Marion, OH"


def test_a_dateline_outranks_the_outlets_town(suggestion):
    (report,) = suggestion("march", town="Marion, OH").reports
    assert report.values["place"].city == "Dayton"


def test_with_no_town_at_all_the_place_is_left_to_the_coder(suggestion):
    (report,) = suggestion("no town").reports
    assert "place" not in report.values
    assert not report.guesses["place"].sure


def test_a_cancellation_is_suggested_but_never_sure(suggestion):
    found = suggestion("cancelled")
    report = (found.reports or found.spare)[0]
    assert (report.values["status"], report.guesses["status"].sure) == ("cancelled", False)


def test_a_date_counted_from_the_crawl_is_never_sure(stories, reader, codebook, shipped):
    trusting = replace(shipped, notes=shipped.notes | {"thresholds": {"date": 0.0}})
    dated = stories["march"]
    readings = reader.read([dated, replace(dated, published=None, crawled=dated.published)])
    reports = [each.reports[0] for each in suggest(readings, reader, codebook, trusting)]
    assert [report.values["date"] for report in reports] == [PartialDate(2026, 3, 13)] * 2
    assert [report.guesses["date"].sure for report in reports] == [True, False]


@pytest.mark.parametrize("name", ["market", "sport"])
def test_other_rallies_stay_blank_and_go_to_title_triage(suggestion, name):
    found = suggestion(name)
    assert (found.reports, found.count_sure, found.skippable) == ((), True, True)


def test_every_set_of_tags_on_offer_obeys_the_codebook(suggestion, codebook):
    reports = [r for name in ("march", "planned", "round-up") for r in suggestion(name).reports]
    offered = [t for r in reports for t in (r.values["tags"], *r.guesses["tags"].alternatives)]
    assert len(offered) > len(reports)
    assert [tags for tags in offered if tags_kind(codebook).problems(tags)] == []


def test_a_counter_protest_takes_the_other_side(codebook):
    protest = frozenset({"Guns", "For greater gun control"})
    (counter,) = countered({protest: 1.0}, tags_kind(codebook))
    assert counter == {"Guns", "Against greater gun control", "Counter protest"}
