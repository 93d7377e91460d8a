import pytest
from msgspec.structs import replace

from nightdesk.core.records import PartialDate
from nightdesk.core.suggest.attacks import suggest
from nightdesk.core.suggest.reader import Reader


@pytest.fixture(scope="module")
def suggested(readings, reader, attacks, shipped):
    suggestions = suggest(list(readings.values()), reader, attacks, shipped)
    return dict(zip(readings, suggestions, strict=True))


def test_an_arrest_fills_the_whole_form(suggested, attacks):
    [report] = suggested["arrest"].reports
    values = report.values
    assert values["violations"] == ("arbitrary_detention",)
    assert values["perpetrator_type"] == "state_security_forces"
    assert values["date"] == PartialDate(2026, 3, 10)
    assert (values["place"].city, values["place"].country) == ("Kampala", "UG")
    assert [row.values for row in values["victims"]] == [
        {"name": "Amina Okello", "types": ("journalist",), "sex": "woman", "age_group": "adult"}
    ]
    assert attacks.problems(values) == []


def test_each_value_points_at_its_words(suggested, readings):
    [report] = suggested["arrest"].reports
    text = readings["arrest"].text
    quoted = {name: text[g.span.start : g.span.end] for name, g in report.guesses.items()}
    assert quoted == {
        "violations": "arrested",
        "perpetrator_mentioned": "Police",
        "perpetrator_type": "Police",
        "date": "Tuesday",
        "place": "Kampala",
        "victims": "Amina Okello",
    }
    assert report.evidence == (1,)


def test_a_killing_by_gunmen_is_not_put_down_to_the_state(suggested):
    values = suggested["killing"].reports[0].values
    assert "killing" in values["violations"]
    assert values["perpetrator_type"] == "other_actors_without_permissions"
    assert values["victims"][0].values["name"] == "Hernán Ortega"


def test_unnamed_victims_are_a_group_with_its_size(suggested):
    [group] = suggested["group"].reports[0].values["victims"]
    assert (group.values["keywords"], group.values["size"]) == ("activists", 12)
    assert "name" not in group.values


def test_alternatives_differ_from_the_value_and_from_each_other(suggested, attacks):
    for story in ("arrest", "killing", "group"):
        [report] = suggested[story].reports
        for name, guess in report.guesses.items():
            options = [report.values.get(name), *guess.alternatives]
            assert len(set(map(attacks.field(name).kind.identity, options))) == len(options)


@pytest.mark.parametrize("story", ["march", "sport"])
def test_other_news_gets_no_attack(suggested, story):
    assert suggested[story].reports == ()
    assert suggested[story].score < suggested["arrest"].score


def test_an_article_that_is_ruled_out_needs_no_large_model(readings, attacks, shipped, tmp_path):
    without_models = Reader(None, model_folder=tmp_path)
    [suggestion] = suggest([readings["march"]], without_models, attacks, shipped)
    assert suggestion.count_sure


def test_an_article_with_no_date_to_go_by_gets_none(readings, reader, attacks, shipped):
    [undated] = reader.read([replace(readings["arrest"].article, published=None)])
    [report] = suggest([undated], reader, attacks, shipped)[0].reports
    assert "date" not in report.values
    assert not report.guesses["date"].sure
