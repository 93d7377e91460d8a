"""The review order: the shortest path through the articles, cut into stories."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import fast_tsp
import numpy as np
from numpy.typing import NDArray

Likeness = NDArray[np.uint16]
"""The Jaccard of every two articles, from 0 to `ALIKE`. Two bytes each lets a backlog fit."""
ALIKE = 65_535

# Two reports of one event, written apart, share about this much: names, titles and quotations.
_SAME_STORY = 0.015 * ALIKE
# Two orders of a story this close differ by a stock phrase or two shared with its neighbours.
_AS_CLOSE = 0.995
_STORIES_A_NIGHT = 8
_STORY_LIMITS = (5, 40)


def order_stories(likeness: Likeness, rows: Sequence[int], sizes: Sequence[int]) -> list[list[int]]:
    """Put these rows in review order. `sizes` says how full each row's article is."""
    path = _shortest_path(likeness, rows)
    # A coder claims a whole story, so none may be so long that the partner runs out of work.
    longest = int(np.clip(len(path) // _STORIES_A_NIGHT, *_STORY_LIMITS))
    stories = list(_stories(likeness, path, longest))
    for at, story in enumerate(stories):
        before = stories[at - 1][-1:] if at else []
        after = stories[at + 1][:1] if at + 1 < len(stories) else []
        stories[at] = _fullest_first(likeness, before, story, after, sizes)
    return stories


def _shortest_path(likeness: Likeness, rows: Sequence[int]) -> list[int]:
    if len(rows) < 3:
        return list(rows)
    # The solver finds a loop. One more stop, equally far from all, marks where to cut it open.
    count, columns = len(rows), np.array(rows)
    distances = np.full((count + 1, count + 1), ALIKE, np.uint16)
    for at, row in enumerate(rows):
        distances[at, :count] -= likeness[row, columns]
    np.fill_diagonal(distances, 0)
    loop = fast_tsp.find_tour(distances, duration_seconds=0.05 + count / 4000)
    cut = loop.index(count)
    return [rows[stop] for stop in loop[cut + 1 :] + loop[:cut]]


def _stories(likeness: Likeness, path: list[int], longest: int) -> Iterator[list[int]]:
    """Cut the path between unlike articles, and cut a long run at its weakest link."""
    links = likeness[path[:-1], path[1:]].tolist()
    start = 0
    while start < len(path):
        ahead = links[start : start + longest]
        size = next((at + 1 for at, link in enumerate(ahead) if link < _SAME_STORY), None)
        if size is None:
            is_last = len(ahead) < longest
            size = len(ahead) + 1 if is_last else longest - ahead[::-1].index(min(ahead))
        yield path[start : start + size]
        start += size


def _fullest_first(
    likeness: Likeness, before: list[int], story: list[int], after: list[int], sizes: Sequence[int]
) -> list[int]:
    """After the fullest copy the others are mostly cuts, which are quicker to check than news."""

    def closeness(order: list[int]) -> int:
        return sum(int(likeness[pair]) for pair in pairwise(before + order + after))

    at = max(range(len(story)), key=lambda index: sizes[story[index]])
    moved = [story[at], *story[:at], *story[at + 1 :]]
    turned = story[at::-1] + story[at + 1 :]
    best = max(turned, moved, key=closeness)
    return best if closeness(best) >= _AS_CLOSE * closeness(story) else story
