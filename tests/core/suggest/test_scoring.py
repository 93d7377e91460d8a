from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.records import PartialDate, Place
from nightdesk.core.suggest.scoring import count_edits, score
from nightdesk.core.suggest.scoring.facts import ScoringCase, list_edits
from tests.making import DAYTON, attack, protest

PROTESTS, ATTACKS = load_codebooks().values()
ROWS = st.lists(st.dictionaries(st.sampled_from("abcd"), st.integers(0, 2)), max_size=4)


def test_a_blank_form_costs_an_edit_for_the_event_and_one_for_each_field():
    assert count_edits(PROTESTS, [ScoringCase((protest(),))]) == 5
    assert count_edits(ATTACKS, [ScoringCase((attack("Ana Rao"),))]) == 6


def test_a_missed_attack_still_costs_edits_if_the_team_has_removed_violations():
    smaller = replace(ATTACKS, fields=tuple(f for f in ATTACKS.fields if f.name != "violations"))
    values = {name: value for name, value in attack("Ana Rao").items() if name != "violations"}
    assert count_edits(ATTACKS, [ScoringCase((values,))]) == 0
    assert count_edits(smaller, [ScoringCase((values,))]) == 5
    assert count_edits(smaller, [ScoringCase((), (values,))]) == 1


def test_attacks_are_scored_if_the_team_has_made_victims_a_text_field(tmp_path):
    (tmp_path / "codebooks").mkdir()
    (tmp_path / "codebooks" / "attacks.toml").write_text('[fields.victims]\nkind = "text"')
    wanted = {"violations": ("killing",), "victims": "two farmers"}
    case = ScoringCase((wanted,), ({"violations": ("killing",)},))
    assert count_edits(load_codebooks(tmp_path)["attacks"], [case]) == 1


def test_a_wrong_size_and_a_false_alarm_cost_one_edit_each():
    cases = [ScoringCase((protest(400),), (protest(700),), 0.9), ScoringCase((), (protest(),), 0.2)]
    figures = score(PROTESTS, cases)
    assert figures["edits_saved_ratio"] == 2.5
    assert (figures["date"], figures["attendees"], figures["tag_f1"]) == (100, 0, 100)
    assert (figures["has_protest_f1"], figures["skippable"]) == (66.7, 100)


def test_a_protest_in_another_town_is_another_event_but_spelling_does_not_count():
    assert score(PROTESTS, [ScoringCase((protest(),), (protest(place=DAYTON),))])["event_f1"] == 0
    ours, theirs = (protest(place=Place(city=name)) for name in ("San José", "san jose"))
    assert score(PROTESTS, [ScoringCase((ours,), (theirs,))])["event_f1"] == 100


def test_nobody_present_is_not_the_same_as_no_size():
    assert count_edits(PROTESTS, [ScoringCase((protest(0),), (protest(None),))]) == 1


def test_part_of_a_name_counts_only_in_the_fuzzy_figure():
    wanted, suggested = (
        attack("Ana Rao", "Ben Oke"),
        attack("Ana Rao", "Oke", date=PartialDate(2026)),
    )
    figures = score(ATTACKS, [ScoringCase((wanted,), (suggested,))], main_only=True)
    assert (figures["victim_name_f1"], figures["victim_name_fuzzy_f1"]) == (50, 100)
    assert (figures["year"], figures["month"], figures["city_where_stated"]) == (100, 0, None)


def test_every_attack_counts_in_whatever_order():
    first, second = attack("Ana Rao"), attack("Ben Oke", violations=("torture",))
    assert count_edits(ATTACKS, [ScoringCase((first, second), (second, first))]) == 0
    assert count_edits(ATTACKS, [ScoringCase((first, second), (first,))]) == 6
    assert score(ATTACKS, [ScoringCase((first, second), (first,))])["victim_recall"] == 50


def test_a_background_attack_may_be_left_out_or_given_rightly():
    recalled = attack("Ana Rao")
    offers = [(), (recalled,), (recalled | {"date": PartialDate(1999)},)]
    cases = [ScoringCase((recalled,), given, background=frozenset({0})) for given in offers]
    assert [count_edits(ATTACKS, [case]) for case in cases] == [0, 0, 1]


def test_nothing_to_score_is_none_rather_than_zero():
    assert set(score(PROTESTS, []).values()) == set(score(ATTACKS, []).values()) == {None}


@given(ROWS, ROWS)
def test_correcting_never_costs_more_than_starting_over(wanted, suggested):
    assert list_edits(wanted, wanted[::-1]) == 0
    assert 0 <= list_edits(wanted, suggested) <= len(suggested) + list_edits(wanted, [])
