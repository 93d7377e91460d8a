import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.similarity.near_copies import ShingleIndex, shingles_of
from nightdesk.core.similarity.order import ALIKE, order_stories

texts = st.lists(st.sampled_from(["We", "march,", "“sing”", "don’t", "café", "£5"]), max_size=20)


def phrases(text):
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


@given(st.lists(texts.map(" ".join), min_size=1, max_size=5), texts.map(" ".join))
def test_overlaps_are_those_of_plain_sets(indexed, asked):
    overlaps = ShingleIndex([shingles_of(text) for text in indexed]).overlaps([shingles_of(asked)])
    for column, text in enumerate(indexed):
        one, other = phrases(asked), phrases(text)
        shared = len(one & other)
        assert overlaps.jaccard[0, column] == pytest.approx(shared / (len(one | other) or 1))
        shorter = min(len(one), len(other)) or 1
        assert overlaps.containment[0, column] == pytest.approx(shared / shorter)


def likeness_of(count, jaccard):
    rows = [[jaccard(i, j) * ALIKE for j in range(count)] for i in range(count)]
    return np.array(rows, np.uint16).reshape(count, count)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 30])
def test_every_article_is_placed_once(count):
    stories = order_stories(likeness_of(count, lambda i, j: 0), range(count), [1] * count)
    assert sorted(stories) == [[row] for row in range(count)]


def test_a_story_that_drifts_is_read_from_one_end_to_the_other():
    step = np.random.default_rng(1).permutation(30)
    likeness = likeness_of(30, lambda i, j: 0.8 ** abs(step[i] - step[j]))
    path = [row for story in order_stories(likeness, range(30), [1] * 30) for row in story]
    assert all(abs(step[i] - step[j]) == 1 for i, j in pairwise(path))


def test_copies_form_a_story_with_the_fullest_first():
    likeness = likeness_of(12, lambda i, j: 0.7 if i % 3 == j % 3 else 0.001)
    stories = order_stories(likeness, range(12), [5, 1, 1, 1, 5, 1, 1, 1, 5, 1, 1, 1])
    assert {story[0]: sorted(story) for story in stories} == {
        0: [0, 3, 6, 9],
        4: [1, 4, 7, 10],
        8: [2, 5, 8, 11],
    }


def test_the_fullest_stays_in_the_middle_if_it_joins_the_others():
    likeness = likeness_of(3, lambda i, j: 0.5 if 0 in (i, j) else 0)
    assert order_stories(likeness, range(3), [9, 1, 1])[0][1] == 0


def test_a_night_about_one_thing_is_still_shared_out():
    stories = order_stories(likeness_of(96, lambda i, j: 0.6), range(96), [1] * 96)
    assert [len(story) for story in stories] == [12] * 8
