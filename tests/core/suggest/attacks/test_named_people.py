import pytest

from nightdesk.core.records import Article
from nightdesk.core.suggest.attacks.context import sex_features, stated_age_group
from nightdesk.core.suggest.attacks.people import find_people


def people_in(reader, text):
    [reading] = reader.read([Article(text=text)])
    return reading, {person.name: person for person in find_people(reading)}


def test_a_surname_joins_the_full_name(reader):
    _, people = people_in(reader, "Anita Rao was held. Ms Rao met Tom Bell. Later Rao was freed.")
    assert {name: len(each.mentions) for name, each in people.items()} == {
        "Anita Rao": 3,
        "Tom Bell": 1,
    }


def test_relatives_with_one_surname_stay_apart(reader):
    _, people = people_in(reader, "Police held Anita Rao and her brother, Vikram Rao.")
    assert list(people) == ["Anita Rao", "Vikram Rao"]


@pytest.mark.parametrize("name", ["Wong Siu-ling", "Samir al-Haddad", "Tendai Chin’ombe"])
def test_a_name_is_kept_whole(reader, name):
    _, people = people_in(reader, f"The court jailed {name}, 41, on Monday.")
    assert list(people) == [name]


def test_sex_comes_from_pronouns_and_never_from_a_name(reader):
    reading, people = people_in(reader, "John Bell said she was held. Mary Cole was held too.")
    assert set(sex_features(reading, people["John Bell"])) == {"next pronoun woman"}
    assert sex_features(reading, people["Mary Cole"]) == {}


def test_a_child_is_under_eighteen(reader):
    text = "Police held 17-year-old Omar Aziz. They also held Lina Aziz, 18, and Tom Bell."
    reading, people = people_in(reader, text)
    ages = [stated_age_group(reading, person) for person in people.values()]
    assert ages == ["child", "adult", None]
