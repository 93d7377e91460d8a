import pytest

from nightdesk.core.codebook import Context
from nightdesk.core.codebook.names import fullest_name, name_key, name_likeness
from nightdesk.core.records import Person


def person(code=None, **values):
    return Person(values, code)


@pytest.mark.parametrize("other", ["PEREZ, Jose", "Dr. José Pérez", "Pérez, Mr Jose"])
def test_case_accents_order_and_titles_do_not_change_a_name(other):
    assert name_key(other) == name_key("José Pérez")


def test_another_spelling_is_more_alike_than_a_relative():
    assert name_likeness("Mohammed Haddad", "Muhammad Hadad") > 0.8
    assert name_likeness("Lin Xiao-mei", "Lin Xiaomei") > 0.9
    assert name_likeness("Ana Maria Rao", "Ana Rao") > 0.8
    assert name_likeness("Ana Rao", "Vikram Rao") <= 0.5


@pytest.mark.parametrize(
    ("names", "fullest"),
    [
        (["Rao", "Ana Rao", "Ana Rao", "Ana Maria Rao"], "Ana Maria Rao"),
        (["A. Rao", "Alex Rao", "Alexander Rao"], "Alexander Rao"),
        (["Jose Perez", "José Pérez"], "José Pérez"),
        (["Bo Lindt", "Bo Lynd", "Bo Lynd"], "Bo Lynd"),
    ],
)
def test_the_fullest_name_says_most(names, fullest):
    assert fullest_name(names) == fullest_name(names[::-1]) == fullest


def test_names_and_groups_are_typed_in_one_line(attacks):
    kind = attacks.field("victims").kind
    rows = kind.parse("Ana Rao; 12 students", Context())
    assert rows == (person(name="Ana Rao"), person(size=12, keywords="students"))
    assert kind.parse(kind.as_typed(rows), Context()) == rows


def test_one_killed_does_not_make_the_jailed_killed(attacks):
    jailed, killed = person(name="Ana Rao"), person(name="Bo Lind", violations=("killing",))
    values = attacks.with_value(
        {"violations": ("arbitrary_detention",)}, "victims", (jailed, killed)
    )
    assert values["violations"] == ("arbitrary_detention", "killing")
    rows = attacks.people(attacks.spelled_out(values))
    assert [row.values["violations"] for row in rows] == [("arbitrary_detention",), ("killing",)]
    assert attacks.problems(values) == []
    narrowed = attacks.with_value(values, "violations", ("arbitrary_detention",))
    assert "Add killing" in attacks.problems(narrowed)[0].message


def test_an_attack_on_nobody_of_any_type_is_a_stop_but_no_bar(attacks):
    values = {"violations": ("killing",), "victims": (person(name="Ana Rao"),)}
    assert "is this about defenders?" in attacks.doubts(values)[0].message
    assert attacks.problems(values) == []
    assert attacks.doubts(values | {"victims": (person(types=("journalist",)),)}) == []
