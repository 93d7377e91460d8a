"""Finds known people by a name in any spelling."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz import fuzz, process

from nightdesk.core.codebook.names import name_key, name_likeness, word_sound, words_fit
from nightdesk.core.store import Store
from nightdesk.core.store.candidates import codes_named, name_keys
from nightdesk.core.text import fold

SAME_NAME = 0.85
"""The likeness above which two spellings are taken for one name."""
_SHARED_LETTERS = 55
_CLOSEST = 20


def share_a_name(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Two names are compared in full only if a word is alike, or all the letters are the same."""
    if not set(map(_letters, theirs)).isdisjoint(map(_letters, ours)):
        return True
    having = defaultdict(list)
    for name in theirs:
        for word in name_key(name).split():
            having[word].append(name)
    words, least = list(having), 100 * SAME_NAME
    return any(
        name_likeness(name, other) > SAME_NAME
        for name in ours
        for word in name_key(name).split()
        for alike, _, _ in process.extract_iter(word, words, scorer=fuzz.ratio, score_cutoff=least)
        for other in having[alike]
    )


def is_any_name_within(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether one of ours is all or part of one of theirs, perhaps in another romanisation."""
    having = defaultdict(set)
    for name in theirs:
        for word in name_key(name).split():
            having[word_sound(word)].add(name)
    return any(
        words_fit(name, other)
        for name in ours
        if (bearers := [having[word_sound(word)] for word in name_key(name).split()])
        for other in set.intersection(*sorted(bearers, key=len))
    )


@lru_cache(maxsize=4096)
def _letters(name: str) -> str:
    return fold(name).replace(" ", "")


class Spellings:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.keys = name_keys(store)

    def like(self, name: str) -> list[str]:
        """Keys of the whole name, respelt or with a middle name more or less."""
        key = name_key(name)
        close = process.extract(
            key, self.keys, scorer=fuzz.ratio, score_cutoff=_SHARED_LETTERS, limit=_CLOSEST
        )
        # A key's words are sorted, so a new first letter can swap them: Yusuf, Jusuf.
        swapped = " ".join(reversed(key.split()))
        close += process.extract(swapped, self.keys, scorer=fuzz.ratio, score_cutoff=80, limit=5)
        found = dict.fromkeys(other for other, _, _ in close)
        return [other for other in found if name_likeness(key, other) > SAME_NAME]

    def codes_for(self, typed: str) -> list[str]:
        """People with that name, or with a word that begins or is spelt like each typed one."""
        keys = self.keys
        vocabulary = list({word for key in keys for word in key.split()})
        for word in name_key(typed).split():
            meant = {each for each in vocabulary if each.startswith(word)} if word[2:] else {word}
            slips = process.extract(word, vocabulary, scorer=fuzz.ratio, score_cutoff=80, limit=50)
            meant |= {each for each, _, _ in slips if word[4:]}
            keys = [key for key in keys if not meant.isdisjoint(key.split())]
        return codes_named(self._store, [*keys, *self.like(typed)])
