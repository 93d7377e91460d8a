"""Tells whether a piece of text, such as a URL or a venue, holds a victim's name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise, permutations
from urllib.parse import unquote

from nightdesk.core.codebook.names import fold, name_key

_SHORTEST_WORD = 3
_MOST_WORDS = 8
_INNER_BREAK = re.compile("(?<=[a-z])(?=[A-Z])|['’]")
_APOSTROPHE = re.compile("['’]")
_LETTERS = re.compile(r"[^\W\d_]+")


class VictimNames:
    """One word of a name is enough, unless it is ordinary: Ann Hall leaves City Hall alone."""

    def __init__(self, names: Iterable[str], ordinary: Iterable[str]) -> None:
        ordinary_words = {word for text in ordinary for word in fold(text).split()}
        self._words: set[str] = set()
        self._pairs: set[tuple[str, ...]] = set()
        self._whole: set[str] = set()
        self._run_together: defaultdict[str, set[str]] = defaultdict(set)
        # O'Neill is "oneill" in one URL and "o-neill" in another.
        for name in {spelt for each in names for spelt in (each, _APOSTROPHE.sub(" ", each))}:
            untitled = name_key(name).split()
            words = [word for word in _LETTERS.findall(fold(name)) if word in untitled]
            pairs = set(permutations(words[:_MOST_WORDS], 2))
            self._pairs |= pairs | {(first, f"{second}s") for first, second in pairs}
            distinctive = _distinctive(name, words) - ordinary_words
            self._words |= distinctive | ({f"{word}s" for word in distinctive} - ordinary_words)
            self._whole.update(words if len(words) == 1 else ())
            # #FreeNasrinSotoudeh in a URL has no capitals, and Chinese has no spaces.
            joined = {"".join(pair) for pair in pairs if len("".join(pair)) > 7}
            for run in joined | {word for word in words if word[0] >= "\u0e00"}:
                self._run_together[run[:2]].add(run)
        self._found_in_word: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._words or self._pairs or self._whole)

    def any_part_in(self, text: str, town: str = "") -> bool:
        """The words of the event's own town are ordinary too."""
        plain = unquote(text) if "%" in text else text
        words = _LETTERS.findall(fold(plain))
        found = self._words.intersection(words)
        if self._in_full(words) or (found and not found.issubset(fold(town).split())):
            return True
        if any(map(self._inside, words)):
            return True
        parted = _INNER_BREAK.sub(" ", plain)
        return parted != plain and self.any_part_in(parted, town)

    def in_full(self, text: str) -> bool:
        """For a codebook's own tag, or a town: sharing one word with a victim gives nobody away."""
        return self._in_full(_LETTERS.findall(fold(text)))

    def _in_full(self, words: list[str]) -> bool:
        return not self._pairs.isdisjoint(pairwise(words)) or not self._whole.isdisjoint(words)

    def _inside(self, word: str) -> bool:
        if len(word) < 8 and word.isascii():
            return False
        if word not in self._found_in_word:
            self._found_in_word[word] = any(
                word.startswith(tuple(runs), at)
                for at in range(len(word) - 1)
                if (runs := self._run_together.get(word[at : at + 2]))
            )
        return self._found_in_word[word]


def _distinctive(name: str, words: list[str]) -> set[str]:
    """Not the `van` of a name that has capitals, nor a word as short as `Li`."""
    lower_case = (
        set() if name.islower() else {fold(word) for word in name.split() if word.islower()}
    )
    return {word for word in words if len(word) >= _SHORTEST_WORD} - lower_case
