import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.codebook import Context
from nightdesk.core.codebook.kinds.size import SizeKind
from nightdesk.core.codebook.sizes import read_crowd, read_size
from nightdesk.core.records import Size

KIND = SizeKind("size")
NUMBERS = {
    "a dozen": 10,
    "half a dozen": 6,
    "over two dozen": 24,
    "Dozens": 20,
    "several dozen": 20,
    "scores": 20,
    "hundreds": 100,
    "a couple hundred": 200,
    "a couple of hundred people": 200,
    "a few thousand": 2000,
    "tens of thousands": 10_000,
    "hundreds of thousands": 100_000,
    "half a million": 500_000,
    "about 1,500": 1500,
    "1 500": 1500,
    "1.5k": 1500,
    "200–300": 200,
    "two or three hundred": 200,
    "between 2 and 3 thousand": 2000,
    "50 to 2 thousand": 50,
    "1.2 to 1.6 million": 1_200_000,
    "twenty-five nurses": 25,
    "two hundred and fifty": 250,
    "two hundred fifty thousand": 250_000,
    "a lone protester": 1,
    "no one": 0,
    "0": 0,
}


@pytest.mark.parametrize("phrase", NUMBERS)
def test_a_phrase_gives_its_conservative_number(phrase):
    assert read_size(phrase) == read_crowd(phrase) == Size(NUMBERS[phrase], phrase)


@pytest.mark.parametrize(
    "junk",
    [
        *("#DIV/0!", "Err:502", "20-Oct", "Oct-50", "20-October", "3/4 full", "10 am", "50%"),
        *("none reported", "None given", "unknown (see 2019 report)", "see row 12", "2 buses"),
        *(
            "12 people arrested",
            "200 meters",
            "3 buses of students",
            "one of several",
            "no more than 1 or 2 of 300",
        ),
    ],
)
def test_junk_in_a_file_never_becomes_a_number(junk):
    assert read_crowd(junk) is None
    assert KIND.from_record({"size_text": junk}) == Size(None, junk)


def test_none_in_place_of_a_number_is_unknown_and_not_nobody():
    assert KIND.from_record({"attendees": "None"}) is None


@pytest.mark.parametrize("typed", ["-5", "1.5", "dozns", "9" * 30])
def test_what_is_no_size_is_not_offered(typed):
    assert KIND.offers(typed, Context()) == []


def test_a_few_letters_complete_a_usual_phrase():
    assert KIND.parse("hun", Context()) == Size(100, "hundreds")


def test_a_vague_phrase_is_kept_without_a_number():
    assert KIND.parse("a handful", Context()) == Size(None, "a handful")


def test_nobody_is_not_unknown():
    nobody = KIND.parse("0", Context())
    assert KIND.from_record(KIND.to_record(nobody)) == Size(0)
    assert KIND.show(nobody) == "0"
    assert not KIND.same(nobody, None)


@given(st.none() | st.integers(0, 10**7), st.sampled_from(["hundreds", "1,000", "a full hall"]))
def test_any_size_can_be_retyped_and_recorded(number, phrase):
    size = Size(number, phrase)
    assert KIND.parse(KIND.as_typed(size), Context()) == size
    assert KIND.from_record(KIND.to_record(size)) == size


def test_an_event_takes_the_most_specific_size_and_then_the_lowest():
    sizes = [Size(phrase="a crowd"), *map(read_size, ["hundreds", "about 700", "some 400"])]
    assert KIND.combine(sizes).number == 400
    assert KIND.combine(sizes[:2]).number == 100
    assert KIND.combine([read_size("hundreds"), read_size("several hundred")]).number == 200


@pytest.mark.parametrize("typed", ["9 999 999 999 999", "9.999.999.999.999", "9" * 55])
def test_an_outlandish_figure_is_no_size_rather_than_a_crash(typed):
    assert read_size(typed + " k" * 120) is None
