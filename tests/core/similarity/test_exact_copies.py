import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.records import Article
from nightdesk.core.similarity.exact_copies import wording_hash

LEAD = 'About 1,400 teachers didn\'t work on Friday. "I am here to stay," said Maria Alvarez.'
BODY = LEAD + "\n\nThe crowd walked from the river to the steps and sang until the doors shut." * 7


def wording(text=BODY, title="Teachers march", **more):
    found = wording_hash(Article(title=title, text=text, **more))
    assert found is not None
    return found


@pytest.mark.parametrize(
    "text",
    [
        BODY.upper(),
        BODY.replace("'", "’").replace('"I', "“I").replace(',"', ",”"),
        BODY.replace("\n\n", " ").replace(" the ", "\u00a0 the "),
        BODY.replace("\n\n", "\n\nADVERTISEMENT\n\n"),
        BODY.replace("\n\n", "\n\nStory continues below advertisement\n\n", 1),
        f"By Joan Whitfield\n\n{BODY}",
        f"By JOAN K. WHITFIELD and TOM OKAFOR, Associated Press\n\n{BODY}",
        f"By Joan Whitfield | Staff Writer\n\n{BODY}",
        f"{BODY}\n\nCopyright 2026 The Associated Press. All rights reserved.",
        f"{BODY}\n\nCopyright © 2026 The Riverton Gazette, LLC.",
    ],
)
def test_case_quotes_spacing_and_boilerplate_leave_the_wording_alone(text):
    assert wording(text) == wording()


def test_an_outlets_name_after_the_title_is_dropped():
    assert wording(title="Teachers march – Riverton Gazette") == wording()
    assert wording(title="Teachers march | WRVT", outlet="wrvt") == wording()


@pytest.mark.parametrize(
    ("before", "after"),
    [("1,400", "1.400"), ("1,400", "14,00"), ("1,400", "-1,400"), ("1,400", "1,400%")],
)
def test_a_mark_in_a_figure_changes_the_wording(before, after):
    assert wording(BODY.replace(before, after)) != wording()


@given(st.integers(0, len(BODY)), st.sampled_from("0179-+−%$½.,nXé"))
def test_any_inserted_character_changes_the_wording(at, character):
    assert wording(BODY[:at] + character + BODY[at:]) != wording()


@pytest.mark.parametrize(
    "line",
    [
        "By Friday Night",
        "By Early May",
        "By Two Hundred",
        "By 400 Votes",
        "By No Means",
        "By Governor Whitfield",
        "By Maria Alvarez",
        "By noon the square was empty.",
        "Copyright 2026 protest drew 400",
        "Copyright Protesters Arrested",
        "© 2026 Nobody Hurt",
        "Advertisement: 400 march",
    ],
)
def test_a_line_that_only_looks_like_boilerplate_counts(line):
    assert wording(f"{line}\n\n{BODY}") != wording()
    assert wording(f"{BODY}\n\n{line}") != wording()


def test_a_name_that_ends_a_sentence_is_no_byline():
    one, other = (wording(f"Held\nBy {name}\n\n{BODY}") for name in ("Tom Okafor", "Joan Lee"))
    assert one != other


def test_the_byline_counts_where_the_writer_tells_their_own_story():
    own = f"{BODY}\n\nThen they arrested me."
    assert wording(f"By Tom Okafor\n\n{own}") != wording(f"By Joan Lee\n\n{own}")


@pytest.mark.parametrize(
    "ending", ["Dayton", "Joan Lee", "5 Dead", "Three Times", "Friday News", "No Progress"]
)
def test_a_title_ending_that_only_looks_like_an_outlet_counts(ending):
    assert wording(title=f"Teachers march - {ending}") != wording()


def test_an_outlet_that_the_story_names_stays_in_the_title():
    text = f"{BODY}\n\nThe Riverton Gazette was shut."
    assert wording(text, "Paper shut - Riverton Gazette") != wording(text, "Paper shut")


@pytest.mark.parametrize("text", [None, "word " * 99, "word " * 99 + "\n\nAdvertisement" * 5])
def test_a_stub_has_no_wording(text):
    assert wording_hash(Article(title="Teachers march", text=text)) is None


def test_a_hundred_words_are_enough():
    assert wording("word " * 100)
