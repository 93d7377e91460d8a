"""Tells whether a piece of text, such as a URL or a venue, holds a victim's name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, pairwise, permutations
from urllib.parse import unquote

from nightdesk.core.codebook.names import fold, name_key

_SHORTEST_WORD = 3
_SHORTEST_RUN = 8
_MOST_WORDS = 8
_WORDS_REMEMBERED = 100_000
_INNER_BREAK = re.compile("[A-Z](?<=[a-z].)")
_HAS_INNER_BREAK = re.compile("[A-Z](?<=[a-z].)|['’]")
_APOSTROPHE = re.compile("['’]")
_AGE = re.compile(r"(?i)\d{1,3}[- ]years?[- ]old(?: (?:girl|boy|man|woman|child)\b)?")
_LETTERS = re.compile(r"[^\W\d_]+")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_ASCII_LETTERS = {
    code: fold(chr(code)) if chr(code).isalpha() else " " for code in range(128)
} | str.maketrans({"'": None})


class VictimNames:
    """A name is there in full, or in part: by one of its words that is not an ordinary one."""

    def __init__(self, names: Iterable[str], ordinary: Iterable[str]) -> None:
        ordinary_words = {word for text in ordinary for word in fold(text).split()}
        self._parts: set[str] = set()
        self._parts_by_pair: dict[tuple[str, ...], set[str]] = {}
        self._whole: set[str] = set()
        self._run_together: defaultdict[str, set[str]] = defaultdict(set)
        names = [_AGE.sub("", name) for name in names]
        # O'Neill is "oneill" in one URL and "o-neill" in another.
        for name in {spelt for each in names for spelt in (each, _APOSTROPHE.sub(" ", each))}:
            untitled = name_key(name).split()
            words = [word for word in _words_of(name) if word in untitled]
            proper = _proper(name, words)
            pairs = set(filter(proper.intersection, permutations(words[:_MOST_WORDS], 2)))
            parts = {word for word in proper if len(word) >= _SHORTEST_WORD} - ordinary_words
            parts |= {f"{word}s" for word in parts} - ordinary_words
            self._parts |= parts
            for pair in pairs | {(first, f"{second}s") for first, second in pairs}:
                self._parts_by_pair.setdefault(pair, set()).update(parts)
            self._whole.update(words if len(words) == 1 else ())
            # #FreeNasrinSotoudeh in a URL has no capitals, and Chinese has no spaces.
            joined = {"".join(pair) for pair in pairs if len("".join(pair)) >= _SHORTEST_RUN}
            for run in joined | {word for word in words if word[0] >= "\u0e00"}:
                self._run_together[run[:2]].add(run)
        self._in_any_name = {word for pair in self._parts_by_pair for word in pair}
        self._in_any_name |= self._parts | self._whole
        self._harmless: set[str] = set()
        """Words already seen to be in no name, which is nearly all that a dataset has."""

    def __bool__(self) -> bool:
        return bool(self._in_any_name)

    def any_part_in(self, text: str) -> bool:
        if all(map(self._harmless.issuperset, _readings(text))):
            return False
        return self.in_full(text) or bool(self.parts_in(text))

    def in_full(self, text: str) -> bool:
        """Any two words of a name side by side, or the whole of a name that has only one."""
        return any(
            self._has_a_run(words)
            or not self._parts_by_pair.keys().isdisjoint(pairwise(words))
            or not self._whole.isdisjoint(words)
            for words in _readings(text)
        )

    def parts_in(self, text: str) -> set[str]:
        return self._parts.intersection(word for words in _readings(text) for word in words)

    def parts_of_those_named_in(self, text: str) -> set[str]:
        """The words that, beside this text, can be taken to mean a victim."""
        pairs = chain.from_iterable(map(pairwise, _readings(text)))
        named = filter(self._parts_by_pair.__contains__, pairs)
        return {part for pair in named for part in self._parts_by_pair[pair]}

    def _has_a_run(self, words: list[str]) -> bool:
        if len(self._harmless) > _WORDS_REMEMBERED:
            self._harmless.clear()
        unseen = set(words) - self._harmless
        if any(map(self._runs_together, unseen)):
            return True
        self._harmless |= unseen - self._in_any_name
        return False

    def _runs_together(self, word: str) -> bool:
        if len(word) < _SHORTEST_RUN and word.isascii():
            return False
        return any(
            word.startswith(tuple(runs), at)
            for at in range(len(word) - 1)
            if (runs := self._run_together.get(word[at : at + 2]))
        )


def _readings(text: str) -> Iterator[list[str]]:
    """Its words; and again, with FreeAda and Ada's each taken apart."""
    plain = unquote(text) if "%" in text else text
    yield _words_of(plain)
    if _HAS_INNER_BREAK.search(plain):
        yield _words_of(_APOSTROPHE.sub(" ", _INNER_BREAK.sub(r" \g<0>", plain)))


def _words_of(text: str) -> list[str]:
    if not text.isascii():
        text = _BEYOND_ASCII.sub(lambda found: _plain(found[0]), text)
    return text.translate(_ASCII_LETTERS).split()


@cache
def _plain(character: str) -> str:
    """What it comes to inside a word. Folding a whole article for its few takes far longer."""
    return " ".join(_LETTERS.findall(fold(f"a{character}a")))[1:-1]


def _proper(name: str, words: list[str]) -> set[str]:
    """Not an initial, nor the `de la` of a name that has capitals."""
    small = "" if name.islower() else " ".join(filter(str.islower, name.split()))
    return {word for word in words if len(word) > 1 or not word.isascii()} - set(_words_of(small))
