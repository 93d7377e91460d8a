"""What is taken for a name in a text, and what is left. Everybody here is fiction."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.pipeline.erasing.people import name_from
from nightdesk.core.store.erased_names import MASK, NameFinder

FINDER = NameFinder(name_from(["Ysolde Quénvar"], "salt"))


def shown(text, finder=FINDER, parts=True):
    masked = finder.masked(text, parts=parts)
    assert len(masked) == len(text)
    return " ".join(masked.replace(MASK, "*").split())


@pytest.mark.parametrize(
    "written",
    [
        *("Ysolde Quénvar", "YSOLDE QUENVAR", "ysolde-quenvar", "Ysolde Que\u0301nvar"),
        *("Ysolde%20Qu%C3%A9nvar", "ysolde+qu%e9nvar", r"Ysolde Qu\u00e9nvar", "ysolde_qunvar"),
        *("Ysolde&nbsp;Qu&eacute;nvar", "Ysolde QuÃ©nvar", "ysolde-qu-nvar", "QUÉNVAR, Ysolde"),
        *("YsoldeQuenvar", "freeysoldequenvar", "Ysolde M. Quénvar", "Ysolde de la Quénvar"),
        *("Ysolde “Izzy” Quénvar", "ysolde-quenvars", "Ysolde\xa0Quénvar"),
    ],
)
def test_the_whole_name_is_found_in_any_text(written):
    assert shown(f"so 1 {written} 2", parts=False) == f"so 1 {'*' * len(written)} 2"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("They held Ms Quénvar, and Quenvar's son.", "They held Ms *******, and *******'s son."),
        ("Yesterday Quénvar spoke.", "Yesterday ******* spoke."),
        ("Police Hold Quénvar Without Charge", "Police Hold ******* Without Charge"),
        ("They sang #FreeYsolde all day.", "They sang #********** all day."),
        ("See https://x.example/quenvar-held now.", "See https://x.example/*******-held now."),
        ("Her brother Tobiah Quénvar spoke.", "Her brother Tobiah Quénvar spoke."),
        ("So did Ysolde Marsh, a neighbour.", "So did Ysolde Marsh, a neighbour."),
    ],
)
def test_one_word_of_it_is_found_only_in_a_text_about_them(text, left):
    assert shown(text) == left
    assert shown(text, parts=False) == text


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("May Hope", "On 5 May we hope for May Hope.", "On 5 May we hope for ********."),
        ("Una O'Brelle", "una-obrelle and Una O’Brelle", "*********** and ************"),
        ("Jörg Müllwar", "joerg-muellwar or Jorg Mullwar", "************** or ************"),
        ("Łucja Brøndal", "lucja brondal", "*************"),
        ("林默涵", "作家林默涵被捕。", "作家***被捕。"),
        ("Ирина Квенвар", "Арестована ИРИНА КВЕНВАР.", "Арестована *************."),
        ("Dr. Lin Xiao-mo", "Dr Lin Xiaomo, not Dr Wu", "Dr **********, not Dr Wu"),
    ],
)
def test_names_of_other_shapes(name, text, left):
    assert shown(text, NameFinder(name_from([name], "salt"))) == left


def test_the_common_words_of_a_long_name_are_not_somebody_elses_whole_name():
    finder = NameFinder(name_from(["Juan Carlos Quénvar"], "salt"))
    text = "King Juan Carlos met Juan Quénvar."
    assert shown(text, finder, parts=False) == "King Juan Carlos met ************."


PIECES = [
    "Ysolde",
    "Quénvar",
    "Tobiah",
    " ",
    "\n\n",
    "%C3",
    "%A9",
    "&amp;",
    r"\ud800",
    "-",
    ".",
    "é",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_masking_moves_nothing_and_leaves_no_whole_name(text):
    masked = FINDER.masked(text, parts=True)
    assert all(new in (old, MASK) for old, new in zip(text, masked, strict=True))
    assert masked.count("\n") == text.count("\n")
    assert "Ysolde Quénvar" not in masked
