from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.codebook import Context, load_codebooks
from nightdesk.core.codebook.dates import iso, read_dates
from nightdesk.core.codebook.sizes import read_crowd, read_size
from nightdesk.core.records import Person, Size

FRIDAY = date(2021, 9, 10)
PROTESTS, ATTACKS = (load_codebooks()[name] for name in ("protests", "attacks"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    {
        "3 de septiembre": "2021-09-03",
        "el 3 de septiembre de 2019": "2019-09-03",
        "miércoles": "2021-09-08",
        "MIERCOLES": "2021-09-08",
        "mié": "2021-09-08",
        "el martes por la noche": "2021-09-07",
        "el viernes pasado": "2021-09-03",
        "el pasado lunes": "2021-09-06",
        "el pasado 3 de mayo": "2021-05-03",
        "miércoles 8 de septiembre": "2021-09-08",
        "primero de mayo": "2021-05-01",
        "1º de mayo": "2021-05-01",
        "treinta y uno de enero": "2021-01-31",
        "ayer": "2021-09-09",
        "anteayer": "2021-09-08",
        "esta mañana": "2021-09-10",
        "mañana": "2021-09-11",
        "hace tres días": "2021-09-07",
        "hace un mes": "2021-08",
        "el año pasado": "2020",
        "a finales de agosto": "2021-08",
        "el 3/9": "2021-09-03",
        "14 juin": "2021-06-14",
        "le 1er août 2020": "2020-08-01",
        "14 juil.": "2021-07-14",
        "8 mars": "2021-03-08",
        "mardi": "2021-09-07",
        "lundi prochain": "2021-09-13",
        "samedi dernier": "2021-09-04",
        "aujourd’hui": "2021-09-10",
        "hier soir": "2021-09-09",
        "avant-hier": "2021-09-08",
        "il y a sept jours": "2021-09-03",
        "l'année dernière": "2020",
        "mi-février": "2021-02",
    }.items(),
)
def test_dates(typed, meant):
    assert iso(read_dates(typed, FRIDAY)[0]) == meant


@pytest.mark.parametrize("typed", ["30 de febrero", "lunes 8 de septiembre", "de la", "pronto"])
def test_what_is_no_date_stays_none(typed):
    assert read_dates(typed, FRIDAY) == []


@pytest.mark.parametrize(
    ("phrase", "number"),
    {
        "cientos": 100,
        "varios cientos": 200,
        "miles de personas": 1000,
        "cientos de miles": 100_000,
        "decenas de miles": 10_000,
        "un centenar": 100,
        "medio centenar": 50,
        "una veintena": 20,
        "una docena": 10,
        "un grupo de 200": 200,
        "unas 2 mil personas": 2000,
        "más de 1.500": 1500,
        "dos mil quinientos": 2500,
        "ciento cincuenta": 150,
        "treinta y cinco": 35,
        "entre veinte y treinta": 20,
        "entre dos y tres mil": 2000,
        "1,5 millones": 1_500_000,
        "tres millones": 3_000_000,
        "once": 11,
        "des centaines": 100,
        "plusieurs milliers": 2000,
        "une cinquantaine": 50,
        "près d’un millier": 1000,
        "plus de 12 000 personnes": 12_000,
        "trois cents": 300,
        "vingt et un": 21,
        "vingt-six": 26,
        "soixante-dix-sept": 77,
        "quatre-vingt-douze": 92,
    }.items(),
)
def test_sizes_keep_the_articles_words(phrase, number):
    assert read_size(phrase) == Size(number, phrase)


def test_english_words_that_look_foreign_stay_english():
    assert read_size("once about 40").number == 40
    assert read_size("3 miles of marchers").number == 3
    assert read_crowd("50 cents") is None


def test_the_size_input_completes_and_takes_a_crowd_with_no_number():
    offers = PROTESTS.field("size").kind.offers
    assert offers("cient", Context())[0] == Size(100, "cientos")
    assert offers("una multitud", Context()) == [Size(phrase="una multitud")]


@pytest.mark.parametrize(
    ("typed", "values"),
    {
        "trois syndicalistes": {"size": 3, "keywords": "syndicalistes"},
        "una veintena de periodistas": {"size": 20, "keywords": "periodistas"},
        "des dizaines d’étudiants": {"size": 10, "keywords": "étudiants"},
        "treinta y dos campesinos": {"size": 32, "keywords": "campesinos"},
        "two dozen students": {"size": 24, "keywords": "students"},
        "Dos Santos": {"name": "Dos Santos"},
        "Miles Okoro": {"name": "Miles Okoro"},
    }.items(),
)
def test_groups(typed, values):
    assert ATTACKS.field("victims").kind.offers(typed, Context())[0] == (Person(values),)


@pytest.mark.parametrize(
    ("book", "link"),
    [
        (PROTESTS, "Miles de manifestantes llenan la plaza"),
        (PROTESTS, "https://example.org/societe/greve-et-rassemblement-a-lyon"),
        (ATTACKS, "Asesinan a líder social en el Cauca"),
        (ATTACKS, "Detienen a dos periodistas"),
        (ATTACKS, "Un défenseur des droits humains arrêté"),
        (ATTACKS, "Trois syndicalistes tués"),
    ],
)
def test_the_crawl_follows(book, link):
    assert book.wants_link(link)


@pytest.mark.parametrize("link", ["The party's manifesto", "Union meets on Tuesday", "La météo"])
def test_the_crawl_leaves(link):
    assert not PROTESTS.wants_link(link)
    assert not ATTACKS.wants_link(link)


WORDS = "de el y et un mil cent vingt soixante dix hace pasado mayo lunes 3 1er 2020 - d' ?"


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=6).map(" ".join))
def test_any_jumble_is_read_or_refused(typed):
    assert all(iso(each) or each.year is None for each in read_dates(typed, FRIDAY))
    assert (size := read_size(typed)) is None or size.number >= 0
