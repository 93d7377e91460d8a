"""Tells whether a piece of text, such as a URL or a venue, holds a victim's name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise, permutations
from urllib.parse import unquote

from nightdesk.core.codebook.names import fold, name_key

_SHORTEST_WORD = 3
_SHORTEST_RUN = 8
_MOST_WORDS = 8
_WORDS_REMEMBERED = 100_000
_INNER_BREAK = re.compile("(?<=[a-z])(?=[A-Z])|['’]")
_HAS_INNER_BREAK = re.compile("[A-Z](?<=[a-z].)|['’]")
_APOSTROPHE = re.compile("['’]")
_LETTERS = re.compile(r"[^\W\d_]+")
_ASCII_LETTERS = {code: fold(chr(code)) if chr(code).isalpha() else " " for code in range(128)}
_ASCII_LETTERS[ord("'")] = ""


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
            words = [word for word in _words_of(name) if word in untitled]
            pairs = set(permutations(words[:_MOST_WORDS], 2))
            self._pairs |= pairs | {(first, f"{second}s") for first, second in pairs}
            distinctive = _distinctive(name, words) - ordinary_words
            self._words |= distinctive | ({f"{word}s" for word in distinctive} - ordinary_words)
            self._whole.update(words if len(words) == 1 else ())
            # #FreeNasrinSotoudeh in a URL has no capitals, and Chinese has no spaces.
            joined = {"".join(pair) for pair in pairs if len("".join(pair)) >= _SHORTEST_RUN}
            for run in joined | {word for word in words if word[0] >= "\u0e00"}:
                self._run_together[run[:2]].add(run)
        self._in_any_name = {word for pair in self._pairs for word in pair} | self._words
        self._in_any_name |= self._whole
        self._harmless: set[str] = set()
        """Words already seen to be in no name, which is nearly all that a dataset has."""

    def __bool__(self) -> bool:
        return bool(self._in_any_name)

    def any_part_in(self, text: str, town: str = "") -> bool:
        """The words of the event's own town are ordinary too."""
        plain = unquote(text) if "%" in text else text
        if self._among(_words_of(plain), town):
            return True
        has_break = _HAS_INNER_BREAK.search(plain) is not None
        return has_break and self._among(_words_of(_INNER_BREAK.sub(" ", plain)), town)

    def in_full(self, text: str) -> bool:
        """For a codebook's own tag: sharing one word with a victim gives nobody away."""
        return self._in_full(_words_of(text))

    def _among(self, words: list[str], town: str) -> bool:
        if self._harmless.issuperset(words):
            return False
        if len(self._harmless) > _WORDS_REMEMBERED:
            self._harmless.clear()
        unseen = set(words) - self._harmless
        if any(map(self._runs_together, unseen)):
            return True
        self._harmless |= unseen - self._in_any_name
        found = self._words & unseen
        return self._in_full(words) or bool(found and found.difference(_words_of(town)))

    def _in_full(self, words: list[str]) -> bool:
        return not self._pairs.isdisjoint(pairwise(words)) or not self._whole.isdisjoint(words)

    def _runs_together(self, word: str) -> bool:
        if len(word) < _SHORTEST_RUN and word.isascii():
            return False
        return any(
            word.startswith(tuple(runs), at)
            for at in range(len(word) - 1)
            if (runs := self._run_together.get(word[at : at + 2]))
        )


def _words_of(text: str) -> list[str]:
    if text.isascii():
        return text.translate(_ASCII_LETTERS).split()
    return _LETTERS.findall(fold(text))


def _distinctive(name: str, words: list[str]) -> set[str]:
    """Not the `van` of a name that has capitals, nor a word as short as `Li`."""
    lower_case = (
        set() if name.islower() else {fold(word) for word in name.split() if word.islower()}
    )
    return {word for word in words if len(word) >= _SHORTEST_WORD} - lower_case
