import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.suggest.mentions.people import find_named
from nightdesk.core.suggest.mentions.words import find_words
from nightdesk.core.suggest.story import Story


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
    people = Story(read(text), load_codebooks()["attacks"]).people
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
