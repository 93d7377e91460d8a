""""""

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.mentions.people import find_named, find_sizes
from nightdesk.core.suggest.mentions.words import find_words


def test_a_surname_joins_the_full_name(read):
    people = find_named(read("Anita Rao was held. Ms Rao met Tom Bell. Later Rao was freed."))
    assert {each.words: len(each.mentions) for each in people} == {"Anita Rao": 3, "Tom Bell": 1}


def test_relatives_with_one_surname_stay_apart(read):
    people = find_named(read("Police held Anita Rao and her brother, Vikram Rao."))
    assert [each.words for each in people] == ["Anita Rao", "Vikram Rao"]


@pytest.mark.parametrize("name", ["Wong Siu-ling", "Samir al-Haddad", "Tendai Chin’ombe"])
def test_a_name_is_kept_whole(read, name):
    people = find_named(read(f"The court jailed {name}, 41, on Monday."))
    assert [each.words for each in people] == [name]


def test_a_group_takes_the_number_before_its_noun(read):
    text = "They held 12 striking teachers, a local reporter and, after 3 days, some activists."
    people = Analysis(read(text), load_codebooks()["attacks"]).people
    assert [(p.words, p.size) for p in people] == [
        ("teachers", 12),
        ("reporter", 1),
        ("activists", None),
    ]


def test_a_stem_begins_a_word_unless_a_full_stop_ends_it(read):
    reading = read("Arrests and tear gassing ended the sit-in. He was shot; no shotgun was found.")
    found = find_words(reading, (("some", ("arrest", "tear gas", "sit-in", "shot.", "rest")),))
    words = sorted(map(reading.words_at, found["some"]))
    assert words == ["Arrests", "shot", "sit-in", "tear gassing"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("More than 1,500 people came.", [("More than 1,500", 1500)]),
        ("Tens of thousands marched.", [("Tens of thousands", 10_000)]),
        ("A couple hundred met a dozen.", [("A couple hundred", 200), ("a dozen", 10)]),
        ("Police counted 60 to 75 marchers.", [("60 to 75", 60)]),
        ("At least 1.5 million marched.", [("At least 1.5 million", 1_500_000)]),
        ("On March 3, 2019 at 5 p.m. it cost $40, up 12 percent in two years.", []),
    ],
)
def test_amounts_that_could_count_people_are_found_with_their_words(read, text, expected):
    found = find_sizes(read(text))
    assert [(text[m.span.start : m.span.end], m.size.number) for m in found] == expected
