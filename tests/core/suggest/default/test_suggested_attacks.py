"""The shipped engine on attacks. Every article here is fiction."""

from datetime import date

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.records import PartialDate

ATTACKS = load_codebooks()["attacks"]
ARREST = (
    "Police arrest journalist who covered land protests",
    "Police in Kampala arrested journalist Amina Okello on Tuesday, days after she reported "
    "on protests against land evictions in Uganda.",
    "Ms Okello, 34, was taken from her home and is being held without charge. She has not "
    "been allowed to see a lawyer.",
    '"This is an attack on press freedom," said Peter Lwanga, a spokesman for the editors.',
)
TWO_ATTACKS = (
    "A deadly week for Colombia's activists",
    "Trade union leader Hernán Ortega was shot dead by unidentified gunmen in Cali on March 3. "
    "He had led the sugar workers' union for ten years.",
    "On Thursday, police in Medellín arrested two reporters, Lucía Barrera and Tomás Quiroga, "
    "as they filmed an eviction. Both are still in custody.",
)
GROUP = (
    "Twelve activists detained in Minsk",
    "Riot police detained 12 activists in Minsk on Friday as they gathered to demand the "
    "release of political prisoners in Belarus, a human rights group said.",
)
OUT_OF_SCOPE = [
    (
        "Shopkeeper killed in robbery",
        "Shopkeeper Daniel Mensah, 52, was shot dead by robbers in Accra on Tuesday. Police "
        "arrested a suspect, Kofi Boateng, the next day.",
    ),
    (
        "Hawks' attack kills off Dayton",
        "The Columbus Hawks beat Dayton 4-0 on Saturday, after striker Leo Marsh shot twice from "
        "close range. The defenders had a quiet afternoon, their coach said.",
    ),
]


def test_an_arrest_fills_the_whole_form(suggest):
    [report] = suggest("attacks", *ARREST).reports
    values = report.values
    assert values["violations"] == ("arbitrary_detention",)
    assert values["perpetrator_type"] == "state_security_forces"
    assert values["date"] == PartialDate(2026, 3, 10)
    assert (values["place"].city, values["place"].country) == ("Kampala", "UG")
    assert [row.values for row in values["victims"]] == [
        {"name": "Amina Okello", "types": ("journalist",), "sex": "woman", "age_group": "adult"}
    ]
    assert ATTACKS.problems(values) == []


def test_each_value_points_at_its_words(suggest):
    [report] = suggest("attacks", *ARREST).reports
    text = "\n\n".join(ARREST[1:])
    quoted = {name: text[g.span.start : g.span.end] for name, g in report.guesses.items() if g.span}
    assert quoted == {
        "violations": "arrested",
        "perpetrator_type": "Police",
        "date": "Tuesday",
        "place": "Kampala",
        "victims": "Amina Okello",
    }
    assert report.evidence[0] == 1


def test_each_attack_has_its_own_victims_deed_day_and_town(suggest):
    found = {
        tuple(row.values["name"] for row in values["victims"]): (
            values["violations"],
            values["date"],
            values["place"].city,
        )
        for values in (report.values for report in suggest("attacks", *TWO_ATTACKS).reports)
    }
    assert found == {
        ("Hernán Ortega",): (("killing",), PartialDate(2026, 3, 3), "Cali"),
        ("Lucía Barrera", "Tomás Quiroga"): (
            ("arbitrary_detention",),
            PartialDate(2026, 3, 12),
            "Medellín",
        ),
    }


def test_unnamed_victims_are_a_group_with_its_size(suggest):
    [group] = suggest("attacks", *GROUP).reports[0].values["victims"]
    assert (group.values["keywords"], group.values["size"]) == ("activists", 12)
    assert "name" not in group.values


@pytest.mark.parametrize("story", [ARREST, TWO_ATTACKS, GROUP])
def test_alternatives_differ_from_the_value_and_from_each_other(suggest, story):
    for report in suggest("attacks", *story).reports:
        for name, guess in report.guesses.items():
            options = [report.values.get(name), *guess.alternatives]
            assert len(set(map(ATTACKS.field(name).kind.identity, options))) == len(options)


@pytest.mark.parametrize("story", OUT_OF_SCOPE)
def test_harm_to_nobody_in_scope_is_no_attack(suggest, story):
    assert suggest("attacks", *story).reports == ()


def test_an_article_with_no_date_to_go_by_gets_none(suggest):
    [report] = suggest("attacks", *ARREST, published=None).reports
    assert "date" not in report.values
    assert not report.guesses["date"].sure


def test_a_date_counted_from_the_crawl_is_never_sure(suggest):
    [report] = suggest("attacks", *ARREST, published=None, crawled=date(2026, 3, 14)).reports
    assert report.values["date"] == PartialDate(2026, 3, 10)
    assert not report.guesses["date"].sure
    assert suggest("attacks", *ARREST).reports[0].guesses["date"].sure


def test_what_a_team_has_removed_is_never_suggested(suggest, changed):
    removals = ("date", "violations.options.arbitrary_detention", "victims.fields.types")
    codebook = changed("attacks", "".join(f"[fields.{n}]\nremoved = true\n" for n in removals))
    [report] = suggest(codebook, *ARREST).reports
    assert "date" not in report.values | report.guesses
    assert "arbitrary_detention" not in report.values.get("violations", ())
    assert "types" not in report.values["victims"][0].values


def test_without_its_victims_an_attack_hangs_on_its_town(suggest, changed):
    suggestion = suggest(changed("attacks", "[fields.victims]\nremoved = true"), *ARREST)
    assert (suggestion.reports + suggestion.spare)[0].values["place"].city == "Kampala"
