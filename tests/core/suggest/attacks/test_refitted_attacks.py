import pytest
from msgspec.structs import replace

from nightdesk.core.records import Person, Place, Report
from nightdesk.core.suggest.attacks import fit, suggest
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.reading import Example

ARREST = {
    "violations": ("arbitrary_detention",),
    "perpetrator_mentioned": True,
    "perpetrator_type": "other_state_actors",
    "place": Place(city="Kampala", country="UG"),
    "victims": (Person({"name": "Amina Okello"}),),
}


def reviews(reading, values, times=1):
    return [Example(reading, (Report(values),) if values else ()) for _ in range(times)]


def test_the_teams_reviews_change_the_suggestion(readings, reader, attacks, shipped):
    heads = fit(reviews(readings["arrest"], ARREST, 30), reader, attacks, shipped)
    arrest, killing = suggest([readings["arrest"], readings["killing"]], reader, attacks, heads)
    assert arrest.reports[0].values["perpetrator_type"] == "other_state_actors"
    assert "killing" in killing.reports[0].values["violations"]


def test_a_night_without_attacks_forgets_nothing(readings, reader, attacks, shipped):
    heads = fit(reviews(readings["sport"], None, 20), reader, attacks, shipped)
    before, after = (
        suggest([readings["arrest"]], reader, attacks, each)[0] for each in (shipped, heads)
    )
    assert after.reports == before.reports != ()


@pytest.mark.parametrize("values", [ARREST, {"violations": ("killing",)}, None])
def test_a_fresh_fit_on_two_reviews_is_sure_of_nothing(readings, reader, attacks, values):
    examples = reviews(readings["arrest"], values) + reviews(readings["march"], None)
    heads = fit(examples, reader, attacks, Heads())
    suggestions = suggest(list(readings.values()), reader, attacks, heads)
    assert not any(each.skippable for each in suggestions)
    assert not any(g.sure for s in suggestions for r in s.reports for g in r.guesses.values())


def test_a_field_that_the_team_removed_is_left_alone(readings, reader, attacks, shipped):
    smaller = replace(attacks, fields=tuple(f for f in attacks.fields if f.name != "victims"))
    values = {name: value for name, value in ARREST.items() if name != "victims"}
    heads = fit(reviews(readings["arrest"], values, 20), reader, smaller, shipped)
    assert (
        "victims" not in suggest([readings["arrest"]], reader, smaller, heads)[0].reports[0].values
    )
    [restored] = suggest([readings["arrest"]], reader, attacks, heads)[0].reports
    assert restored.values["victims"][0].values["name"] == "Amina Okello"
