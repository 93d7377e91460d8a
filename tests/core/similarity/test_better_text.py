"""Which of two texts of one article is the better."""

import pytest

from nightdesk.core.records import Article
from nightdesk.core.similarity.better_text import is_better_text
from nightdesk.core.text import clean_text
from tests.making import FILLER, story

SPANISH = "Fiction. Officers held Inés Peña in Cádiz. “It’s wrong,” she said."
POLISH = "Fiction. Officers held Michał Bąk in Białystok and Jiří Král in Třebíč."
RUSSIAN = "Вымысел. Полиция задержала 12 человек на площади в пятницу."


def is_better(new, old, guessed=False, **partial):
    arrival = Article(text=new, partial=partial.get("new_partial", False))
    stored = Article(text=old, partial=partial.get("old_partial", False))
    return is_better_text(arrival, stored, guessed)


@pytest.mark.parametrize(
    ("text", "written", "read"),
    [
        (SPANISH, "utf-8", "cp1252"),
        (SPANISH, "utf-8", "latin-1"),
        (SPANISH, "utf-8", "mac-roman"),
        (SPANISH, "cp1252", "utf-8"),
        (SPANISH, "mac-roman", "cp1252"),
        (POLISH, "cp1250", "cp1252"),
        (POLISH, "utf-8", "cp1252"),
        (RUSSIAN, "utf-8", "cp1252"),
        (RUSSIAN, "cp1251", "cp1252"),
        (RUSSIAN, "cp1251", "utf-8"),
    ],
)
def test_a_clean_copy_mends_a_garbled_one_and_never_the_other_way(text, written, read):
    garbled = clean_text(text.encode(written).decode(read, "replace"))
    assert (is_better(text, garbled), is_better(garbled, text)) == (True, False)


def test_between_two_likely_spellings_only_a_stated_one_wins():
    wrong = SPANISH.replace("ñ", "ń")
    assert is_better(SPANISH, wrong)
    assert not is_better(wrong, SPANISH, guessed=True)
    assert not is_better(RUSSIAN.replace("пятницу", "субботу"), RUSSIAN)


@pytest.mark.parametrize(
    "old",
    [
        story().partition("\n")[0],
        f"{story()[:90]}… [+410 chars]",
        f"{story()[:30]} [...]",
        story().replace("About 400", "<p>About&nbsp;<b>400</b>"),
    ],
    ids=["teaser", "stub", "cut in mid-word", "markup"],
)
def test_the_story_replaces_a_lesser_copy_and_never_the_other_way(old):
    assert (is_better(story(), old), is_better(old, story())) == (True, False)


def test_a_live_blog_grows_at_either_end_even_as_it_corrects_itself():
    post = "At noon 30 nurses joined them at the gates, and the road was closed."
    assert is_better(f"{post}\n\n{story()}", story())
    assert is_better(f"{story(450)}\n\n{post}", story())


@pytest.mark.parametrize(
    "new",
    [
        story(4000),
        story().replace("teachers m", "bus drivers m"),
        f"{FILLER[::-1]}\n\n{FILLER[::-1]}",
    ],
    ids=["figure", "words", "another story"],
)
def test_a_mere_difference_is_no_improvement(new):
    assert not is_better(new, story())


def test_partial_text_gives_way_to_more_and_takes_nothing_over():
    abstract = "Teachers want a larger budget."
    assert is_better(story(), abstract, old_partial=True)
    assert is_better(story(), abstract, old_partial=True, new_partial=True)
    assert not is_better(abstract, story(), old_partial=True, new_partial=True)
    assert not is_better(story()[:50], story(), old_partial=True)
    assert not is_better(f"{story()}\n\n{FILLER} And more.", story(), new_partial=True)
