"""A team's own codebook, and its additions to a built-in one. Every article here is fiction."""

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import PartialDate, Report
from nightdesk.core.suggest.default.engine import DefaultEngine
from nightdesk.core.suggest.default.fitting import TrainingExample, fit_heads
from nightdesk.core.suggest.default.heads import Heads
from tests import strikes
from tests.making import SCHOOLS, protest

STRIKE = (
    "Dockers strike over night shifts",
    "About 300 dock workers went on strike in Tacoma on Thursday, after talks failed on Monday.",
    "The strike is led by Rosa Lindqvist, 47, who heads the union's local branch.",
    "Police arrested 14 people at the gate. Governor Alan Pike, speaking in Spokane, urged calm.",
)
MARCH = (
    "Teachers march for school funding",
    "Hundreds of teachers marched in Columbus on Friday to protest cuts to school funding.",
    "Police made 9 arrests.",
)


def taught(reader, codebook, prior, reports_of):
    coded = strikes.night(45)
    readings = reader.read([each.article for each in coded])
    examples = [
        TrainingExample(reading, tuple(reports_of(n, r.values) for r in each.reports["strikes"]), n)
        for n, (reading, each) in enumerate(zip(readings, coded, strict=True))
    ]
    heads = fit_heads(examples, reader, codebook, prior)
    engine = DefaultEngine("team", reader, {codebook.name: heads})
    return lambda coded: engine.suggest([coded.article], {codebook.name: codebook})[0][
        codebook.name
    ]


def test_events_dates_places_and_people_are_pre_filled_before_any_review(suggest, changed):
    codebook = changed("strikes", strikes.CODEBOOK)
    found = suggest(codebook, *STRIKE)
    (report,) = found.reports
    values = report.values
    assert (values["date"], values["place"].city) == (PartialDate(2026, 3, 12), "Tacoma")
    assert [row.values for row in values["leaders"]] == [{"name": "Rosa Lindqvist", "age": 47}]
    assert (values["arrests"], values["tear_gas"]) == (14, False)
    assert not found.count_sure and not any(guess.sure for guess in report.guesses.values())
    nothing = suggest(codebook, "New wing for the zoo", "The zoo in Tacoma opened it on Friday.")
    assert (nothing.reports, nothing.count_sure, nothing.skippable) == ((), False, False)


def test_a_codebook_may_hang_its_events_on_people_and_ask_its_own_questions(suggest, changed):
    toml = """
        noun = "eviction"
        anchor = "tenants"
        words.event = ["evict"]
        [fields]
        tenants = { kind = "people", fields.name.kind = "text" }
        date = { kind = "date", question = "When was {anchor} evicted?" }
        landlord = { kind = "text", question = "Which company evicted {anchor}?" }
    """
    found = suggest(
        changed("evictions", toml),
        "Two evictions in a week",
        "Marta Silva was evicted by Oakline Homes on Monday.",
        "Across town, Brightwell Estates evicted Owen Clarke on Thursday.",
    )
    assert {
        (v["tenants"][0].values["name"], v["date"].day, v["landlord"])
        for v in (report.values for report in found.reports)
    } == {("Marta Silva", 9, "Oakline Homes"), ("Owen Clarke", 12, "Brightwell Estates")}


def test_a_codebook_with_no_place_hangs_one_event_on_the_article(suggest, changed):
    codebook = changed("strikes", 'fields.date.kind = "date"')
    assert [r.values for r in suggest(codebook, *STRIKE).reports] == [
        {"date": PartialDate(2026, 3, 12)}
    ]


def test_an_anchor_must_be_people_or_a_place(changed):
    with pytest.raises(NightdeskError, match="anchor: “date” is not a people or place field"):
        changed("strikes", 'anchor = "date"\nfields.date.kind = "date"')


def test_reviews_teach_it_every_field(reader, changed):
    codebook = changed("strikes", strikes.CODEBOOK)
    suggest = taught(reader, codebook, Heads(), lambda _, values: Report(values))
    wanted = strikes.strike(100, "transport", "Tucson", arrests=26, tear_gas=True)
    (report,) = suggest(wanted).reports
    for field in codebook.fields:
        right = wanted.reports["strikes"][0].values[field.name]
        assert field.kind.same(report.values.get(field.name), right), field.name
    span = report.guesses["arrests"].span
    assert wanted.article.text[span.start : span.end] == "26"
    assert suggest(strikes.calm(101)).reports == ()


def test_a_field_added_to_a_built_in_codebook_is_pre_filled_but_not_sure(suggest, changed):
    codebook = changed("protests", '[fields.arrests]\nkind = "number"')
    (report,) = suggest(codebook, *MARCH).reports
    assert (report.values["arrests"], report.guesses["arrests"].sure) == (9, False)


def test_a_new_tag_is_learnt_where_it_fits(reader, engine):
    def tagged(_, values):
        tags = SCHOOLS + ("For safe staffing",) * (values["sector"] == "health")
        return Report(protest(None, tags=tags, place=values["place"]))

    suggest = taught(reader, load_codebooks()["protests"], engine.heads["protests"], tagged)
    tags = [
        suggest(strikes.strike(100, s)).reports[0].values["tags"] for s in ("health", "education")
    ]
    assert ["For safe staffing" in each for each in tags] == [True, False]


def test_reviews_from_before_a_field_existed_do_not_teach_that_it_is_blank(reader, changed):
    def counted_lately(number, values):
        return Report({k: v for k, v in values.items() if k != "arrests" or number > 36})

    suggest = taught(reader, changed("strikes", strikes.CODEBOOK), Heads(), counted_lately)
    (report,) = suggest(strikes.strike(100, arrests=26)).reports
    assert report.values["arrests"] == 26
    assert not report.guesses["arrests"].sure  # too few to have checked


def test_an_article_with_none_of_the_listed_event_words_opens_empty_with_a_spare(suggest, changed):
    codebook = changed("protests", 'words.event = ["picket"]')
    found = suggest(codebook, *MARCH)
    assert (found.reports, found.count_sure, found.skippable) == ((), False, False)
    assert found.spare[0].values["place"].city == "Columbus"
