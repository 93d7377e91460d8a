import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightdesk.core.records import Span
from nightdesk.core.similarity import nilsimsa
from nightdesk.core.similarity.diff import WordChange, diff_articles
from nightdesk.core.similarity.words import lowered
from nightdesk.core.text import clean_text, paragraph_spans

LEAD = "About 400 teachers marched to the Statehouse on Friday, asking for more money."
QUOTE = "“We will come back until they listen,” said Maria Alvarez, who teaches in Riverton."
POLICE = "Police closed two streets for the afternoon and made arrests near the river."
BUDGET = "Lawmakers are due to vote on the school budget before their spring recess begins."
STORY = "\n\n".join([LEAD, QUOTE, POLICE, BUDGET])


def shown(old, new):
    marks = {"same": "{}", "added": "{{+{}+}}", "removed": "[-{}-]"}
    return [
        "".join(marks[piece.change].format(piece.text) for piece in paragraph.pieces)
        for paragraph in diff_articles(old, new).paragraphs
    ]


def followed(old, new, words):
    span = diff_articles(old, new).follow(Span(old.index(words), old.index(words) + len(words)))
    return span and new[span.start : span.end]


def test_a_changed_figure_is_shown_in_place():
    lead, *rest = shown(STORY, STORY.replace("400", "1,400"))
    assert lead.startswith("About [-400 -]{+1,400 +}teachers marched")
    assert rest == [QUOTE, POLICE, BUDGET]


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        ("400", "700", WordChange("number", "400", "700", 1)),
        ("400", "-400", WordChange("number", "400", "-400", 1)),
        ("two", "three", WordChange("number", "two", "three", 3)),
        ("Friday", "Monday", WordChange("date", "Friday", "Monday", 1)),
        ("Friday", "May 3", WordChange("date", "Friday", "May 3", 1)),
        ("on Friday", "last Friday", WordChange("date", "", "last", 1)),
        ("Alvarez", "Okafor", WordChange("name", "Alvarez", "Okafor", 2)),
        ("made arrests", "made no arrests", WordChange("negation", "", "no", 3)),
        ("will come", "won’t come", WordChange("negation", "", "won’t", 2)),
    ],
)
def test_a_change_that_matters_is_named(before, after, change):
    assert diff_articles(STORY, STORY.replace(before, after)).changes_that_matter == (change,)


def test_a_plain_rewording_does_not_matter():
    diff = diff_articles(STORY, STORY.replace("asking for", "demanding"))
    assert diff.paragraphs[0].changed
    assert diff.changes_that_matter == ()


def test_figures_that_trade_places_matter():
    old = "Doctors said that 5 people were killed and 12 people were hurt in the square."
    new = "Doctors said that 12 people were killed and 5 people were hurt in the square."
    changes = diff_articles(old, new).changes_that_matter
    assert [(change.old, change.new) for change in changes] == [("5", "12"), ("12", "5")]


def test_edits_come_before_added_paragraphs_and_numbers_before_names():
    new = "Organisers expect 9,000 soon.\n\n" + STORY.replace("Statehouse", "Capitol")
    changes = diff_articles(STORY, new.replace("two", "six")).changes_that_matter
    assert [change.new for change in changes][:3] == ["six", "Capitol", "9,000"]


def test_case_quotes_and_spacing_are_no_change():
    new = STORY.upper().replace("“", '"').replace("”", '"').replace(",", " ,")
    assert not any(paragraph.changed for paragraph in diff_articles(STORY, new).paragraphs)


def test_a_paragraph_that_moved_and_was_reworded_is_compared_with_its_original():
    reworded = "Lawmakers were due to debate the schools budget before their long recess starts."
    diff = diff_articles(STORY, "\n\n".join([reworded, LEAD, QUOTE, POLICE]))
    assert [paragraph.old_number for paragraph in diff.paragraphs] == [4, 1, 2, 3]


def test_joined_and_split_paragraphs_show_only_the_words_that_changed():
    joined = STORY.replace("\n\n", " ").replace("two", "six")
    assert shown(STORY, joined) == [joined.replace("six ", "[-two -]{+six +}")]
    assert [each.changed for each in diff_articles(joined, STORY).paragraphs] == [0, 0, 1, 0]


def test_a_cut_paragraph_is_shown_where_it_was():
    new = "\n\n".join([LEAD, POLICE, BUDGET])
    assert shown(STORY, new) == [LEAD, f"[-{QUOTE}-]", POLICE, BUDGET]


def test_evidence_is_followed_into_the_copy():
    new = "\n\n".join([BUDGET, f"RIVERTON — {LEAD}", QUOTE.replace("Maria ", "Maria\n")])
    assert followed(STORY, new, "400 teachers") == "400 teachers"
    assert followed(STORY, new, "Maria Alvarez") == "Maria\nAlvarez"
    assert followed(STORY, new, BUDGET) == BUDGET
    assert followed(STORY, new, "two streets") is None


@pytest.mark.parametrize("edit", ["700 teachers", "400 angry teachers", "400", "400 teachers each"])
def test_evidence_that_a_change_touches_is_not_followed(edit):
    assert followed(STORY, STORY.replace("400 teachers", edit), "400 teachers") is None


def test_one_change_is_found_in_a_very_long_paragraph():
    chance = random.Random(1)
    words = [f"w{chance.randrange(3000)}" for _ in range(20_000)]
    diff = diff_articles(" ".join(words), " ".join([*words[:9000], "not", *words[9000:]]))
    assert diff.changes_that_matter == (WordChange("negation", "", "not", 1),)


fragments = st.sampled_from([*STORY.split(), LEAD, QUOTE, POLICE, "\n\n", "\n\n", "\n", "İ", "-5"])
texts = st.lists(fragments | st.text(max_size=4), max_size=25).map(" ".join).map(clean_text)


@settings(max_examples=300)
@given(texts, texts)
def test_the_pieces_account_for_every_word_of_both_texts(old, new):
    diff = diff_articles(old, new)
    assert [
        "".join(piece.text for piece in paragraph.pieces if piece.change != "removed")
        for paragraph in diff.paragraphs
        if paragraph.number
    ] == [new[span.start : span.end] for span in paragraph_spans(new)]
    pieces = [piece for paragraph in diff.paragraphs for piece in paragraph.pieces]
    assert all(new.startswith(p.text, p.start) for p in pieces if p.change != "removed")
    from_old = sorted((p.old_start, p.text) for p in pieces if p.change != "added")
    assert "".join(lowered(" ".join(text for _, text in from_old)).split()) == "".join(
        lowered(old).split()
    )


@given(texts, texts, st.data())
def test_a_followed_span_has_the_same_words(old, new, data):
    start = data.draw(st.integers(0, len(old)))
    end = data.draw(st.integers(start, len(old)))
    if span := diff_articles(old, new).follow(Span(start, end)):
        assert "".join(lowered(new[span.start : span.end]).split()) == "".join(
            lowered(old[start:end]).split()
        )


def test_nilsimsa_gives_the_published_digest():
    expected = "14c8118000000000030800000004042004189020001308014088003280000078"
    assert f"{nilsimsa.digest(b'abcdefgh'):064x}" == expected


def test_the_diff_loads_nothing_heavy():
    code = "import sys, nightdesk.core.similarity.diff; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "scipy", "datasketch"} & set(loaded)
