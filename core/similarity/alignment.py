"""Works out which paragraphs of two articles belong together, and then which words."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from nightdesk.core.similarity import nilsimsa
from nightdesk.core.similarity.words import Paragraph

# Nilsimsa only proposes a pair, since any two English paragraphs look somewhat alike to it.
_LEAST_LIKENESS = 32
_LEAST_SHARED_WORDS = 0.45
_MOSTLY_SHARED_WORDS = 0.7
_EDGE_CHARACTERS = 20
_PHRASES_IN_A_SENTENCE = 20
# These keep a diff quick however long the articles are.
_MOST_DIGESTS = 80
_DIGESTED_BYTES = 240
_JUDGED_WORDS = 300
_MOST_WORD_PAIRS = 3000 * 3000
_ANCHOR_WORDS = 6


class Passage(NamedTuple):
    """Paragraphs that say the same thing: one a side, unless they were split or joined."""

    old: list[Paragraph]
    new: list[Paragraph]


class WordRun(NamedTuple):
    """Words that both sides have in a row."""

    old: int
    new: int
    size: int


Link = tuple[Paragraph, Paragraph]


def align_paragraphs(old: list[Paragraph], new: list[Paragraph]) -> list[Passage]:
    """Paragraphs that were cut or added are in no passage."""
    unchanged = list(_unchanged(old, new))
    old, new = _unlinked(old, new, unchanged)
    links = list(_lightly_edited(old, new))
    lone_old, lone_new = _unlinked(old, new, links)
    links += _reworded(lone_old[:_MOST_DIGESTS], lone_new[:_MOST_DIGESTS])
    lone_old, lone_new = _unlinked(old, new, links)
    links += _parts_and_wholes(lone_old, new)
    links += [(whole, part) for part, whole in _parts_and_wholes(lone_new, old)]
    return [Passage([before], [after]) for before, after in unchanged] + _passages(links)


def _unlinked(old: list[Paragraph], new: list[Paragraph], links: list[Link]) -> Passage:
    linked_old = {before.number for before, _ in links}
    linked_new = {after.number for _, after in links}
    return Passage(
        [paragraph for paragraph in old if paragraph.number not in linked_old],
        [paragraph for paragraph in new if paragraph.number not in linked_new],
    )


def _unchanged(old: list[Paragraph], new: list[Paragraph]) -> Iterator[Link]:
    by_wording: defaultdict[str, deque[Paragraph]] = defaultdict(deque)
    for before in old:
        by_wording[before.wording].append(before)
    for after in new:
        if twins := by_wording.get(after.wording):
            yield twins.popleft(), after


def _lightly_edited(old: list[Paragraph], new: list[Paragraph]) -> Iterator[Link]:
    """Most edited paragraphs still begin or end as no other does, which spares their digests."""
    sharing: defaultdict[tuple[int, str], Passage] = defaultdict(lambda: Passage([], []))
    for side, paragraphs in enumerate((old, new)):
        for paragraph in paragraphs:
            sharing[0, paragraph.wording[:_EDGE_CHARACTERS]][side].append(paragraph)
            sharing[-1, paragraph.wording[-_EDGE_CHARACTERS:]][side].append(paragraph)
    linked_old, linked_new = set(), set()
    for befores, afters in sharing.values():
        if len(befores) == len(afters) == 1:
            before, after = befores[0], afters[0]
            is_free = before.number not in linked_old and after.number not in linked_new
            if is_free and _shared_words(before, after) >= _MOSTLY_SHARED_WORDS:
                linked_old.add(before.number)
                linked_new.add(after.number)
                yield before, after


def _shared_words(one: Paragraph, other: Paragraph) -> float:
    return Indel.normalized_similarity(one.keys[:_JUDGED_WORDS], other.keys[:_JUDGED_WORDS])


def _reworded(old: list[Paragraph], new: list[Paragraph]) -> Iterator[Link]:
    """Pair paragraphs by their Nilsimsa digests, the most alike first, wherever they moved to."""
    if not old or not new:
        return
    old_digests, new_digests = (
        [nilsimsa.digest(paragraph.wording.encode()[:_DIGESTED_BYTES]) for paragraph in side]
        for side in (old, new)
    )
    proposed = sorted(
        (-likeness, abs(i - j), i, j)
        for i, one in enumerate(old_digests)
        for j, other in enumerate(new_digests)
        if (likeness := nilsimsa.likeness(one, other)) >= _LEAST_LIKENESS
    )
    free_old, free_new = set(range(len(old))), set(range(len(new)))
    for _, _, i, j in proposed:
        if i in free_old and j in free_new and _shared_words(old[i], new[j]) >= _LEAST_SHARED_WORDS:
            free_old.remove(i)
            free_new.remove(j)
            yield old[i], new[j]


def _parts_and_wholes(parts: list[Paragraph], wholes: list[Paragraph]) -> Iterator[Link]:
    """Outlets split and join paragraphs: find the one that holds much of each part."""
    if not parts:
        return
    holders: dict[tuple[str, ...], int] = {}
    for index, whole in enumerate(wholes):
        holders.update(dict.fromkeys(_phrases(whole.keys, 3), index))
    for part in parts:
        votes = Counter(map(holders.get, _phrases(part.keys, 3)))
        enough = max(2, min(_PHRASES_IN_A_SENTENCE, 0.4 * votes.total()))
        for holder, count in votes.most_common(2):
            if holder is not None and count >= enough:
                yield part, wholes[holder]


def _phrases(keys: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(keys[start:] for start in range(size)), strict=False)


def _passages(links: list[Link]) -> list[Passage]:
    """Gather the paragraphs that links join, directly or through others."""
    old = {before.number: before for before, _ in links}
    new = {after.number: after for _, after in links}
    joined = defaultdict(list)  # old paragraphs go by negative numbers here
    for before, after in links:
        joined[-before.number].append(after.number)
        joined[after.number].append(-before.number)
    passages = []
    while joined:
        members, reached = [], [next(reversed(joined))]
        while reached:
            if (number := reached.pop()) in joined:
                members.append(number)
                reached += joined.pop(number)
        members.sort(key=abs)
        passages.append(
            Passage([old[-n] for n in members if n < 0], [new[n] for n in members if n > 0])
        )
    return passages


def align_words(old: list[str], new: list[str]) -> list[WordRun]:
    """The runs that were kept, in order, without those that two texts share by chance."""
    runs = _joined(_longest_common(old, new), old, new)
    edges = [WordRun(0, 0, 0), *runs, WordRun(len(old), len(new), 0)]
    gaps = [
        max(after.old - before.old, after.new - before.new) - before.size
        for before, after in pairwise(edges)
    ]
    return [
        run
        for index, run in enumerate(runs)
        if run.size > 2 or min(gaps[index], gaps[index + 1]) <= run.size
    ]


def _longest_common(old: list[str], new: list[str]) -> list[WordRun]:
    if len(old) * len(new) <= _MOST_WORD_PAIRS:
        blocks = Indel.opcodes(old, new).as_matching_blocks()
        return [WordRun(block.a, block.b, block.size) for block in blocks if block.size]
    # The exact method needs memory for every pair of words, so go a window at a time.
    runs = []
    i = j = 0
    for next_i, next_j in _cuts(old, new):
        before, after = old[i:next_i], new[j:next_j]
        if len(before) * len(after) <= _MOST_WORD_PAIRS:
            runs += [WordRun(i + a, j + b, size) for a, b, size in _longest_common(before, after)]
        i, j = next_i, next_j
    return runs


def _cuts(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Places where both sides have the same phrase, every few hundred words, and then the end."""
    places = defaultdict(list)
    for i, phrase in enumerate(_phrases(old, _ANCHOR_WORDS)):
        places[phrase].append(i)
    shared = [
        (found[0], j)
        for j in range(0, len(new), 50)
        if len(found := places.get(tuple(new[j : j + _ANCHOR_WORDS]), [])) == 1
    ]
    # Phrases that moved would cross the others: keep the most that are in order on both sides.
    in_old_order = sorted(shared)
    order = Indel.opcodes([j for _, j in in_old_order], [j for _, j in shared])
    for block in order.as_matching_blocks():
        yield from in_old_order[block.a : block.a + block.size : 8]
    yield len(old), len(new)


def _joined(runs: list[WordRun], old: list[str], new: list[str]) -> list[WordRun]:
    """Slide a run up to its neighbour where it fits there too, so that an insertion stays whole."""
    joined: list[WordRun] = []
    for run in runs:
        while joined:
            last = joined[-1]
            back = WordRun(run.old - last.size, run.new - last.size, last.size)
            forward = WordRun(last.old + last.size, last.new + last.size, run.size)
            if forward.old != run.old and forward.new != run.new:
                break
            if last.size <= run.size and _fits(back, old, new):
                run = back._replace(size=last.size + run.size)
            elif _fits(forward, old, new):
                run = last._replace(size=last.size + run.size)
            else:
                break
            joined.pop()
        joined.append(run)
    return joined


def _fits(run: WordRun, old: list[str], new: list[str]) -> bool:
    return old[run.old : run.old + run.size] == new[run.new : run.new + run.size]
