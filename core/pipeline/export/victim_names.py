"""Tells whether a piece of text, such as a URL or a venue, holds a victim's name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise, permutations
from urllib.parse import unquote

from nightdesk.core.codebook.names import name_key
from nightdesk.core.text import fold

_SHORTEST_WORD = 3
_SHORTEST_RUN = 8
_MOST_WORDS = 8
_WORDS_REMEMBERED = 100_000
_INNER_BREAK = re.compile("[A-Z](?<=[a-z].)")
_HAS_INNER_BREAK = re.compile("[A-Z](?<=[a-z].)|['’]")
_APOSTROPHE = re.compile("['’]")
_AGE = re.compile(r"(?i)\d{1,3}[- ]years?[- ]old(?: (?:girl|boy|man|woman|child)\b)?")
_PLEA = re.compile(r"\b(?:free|release|remember(?:ing)?|(?:justice|vigil) for) (\w+)$")
_BEFORE_A_PLACE = "of|the|in|at|on|from|near|into|across|through|around|outside|downtown"
_USED_AS_A_NAME = re.compile(
    rf"\b(?!(?:{_BEFORE_A_PLACE})\b)[a-z]+,? ([^\W\d_a-z]\w+)\b(?! [A-Z])"
    r"|(?:^|[.!?] )([^\W\d_a-z]\w+)(?= (?:was|has|had|said)\b|, \d)",
    re.MULTILINE,
)
"""A capitalised word that stands alone: not the Hall of Justice, nor Elizabeth Warren."""
_LETTERS = re.compile(r"[^\W\d_]+")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_ASCII_LETTERS = {
    code: fold(chr(code)) if chr(code).isalpha() else " " for code in range(128)
} | str.maketrans({"'": None})

_Name = tuple[list[str], set[tuple[str, str]]]
"""Its words, and each pair of them as a text may have it."""


class VictimNames:
    """A name is there in full, or in part: by one of its words that is not an ordinary one.

    A name of one word, a lone name, is only ever a part: Justice and Hope are everywhere.
    """

    def __init__(self, names: Iterable[str], ordinary: Iterable[str]) -> None:
        self._ordinary = {word for text in ordinary for word in fold(text).split()}
        self._parts: set[str] = set()
        self._pairs: set[tuple[str, ...]] = set()
        self._names_by_part: defaultdict[str, list[_Name]] = defaultdict(list)
        self._lone: set[str] = set()
        self._run_together: defaultdict[str, set[str]] = defaultdict(set)
        names = [_AGE.sub("", name) for name in set(names)]
        # O'Neill is "oneill" in one URL and "o-neill" in another.
        for name in {spelt for each in names for spelt in (each, _APOSTROPHE.sub(" ", each))}:
            untitled = name_key(name).split()
            words = [word for word in _words_of(name) if word in untitled]
            proper = _proper(name, words)
            pairs = set(filter(proper.intersection, permutations(words[:_MOST_WORDS], 2)))
            parts = {word for word in proper if len(word) >= _SHORTEST_WORD} - self._ordinary
            parts |= {f"{word}s" for word in parts} - self._ordinary
            self._parts |= parts
            spoken = pairs | {(first, f"{second}s") for first, second in pairs}
            self._pairs |= spoken
            for part in parts:
                self._names_by_part[part].append((words, spoken))
            self._lone.update(words if len(words) == 1 else ())
            # #FreeNasrinSotoudeh in a URL has no capitals, and Chinese has no spaces.
            joined = {"".join(pair) for pair in pairs if len("".join(pair)) >= _SHORTEST_RUN}
            for run in joined | {word for word in words if word[0] >= "\u0e00"}:
                self._run_together[run[:2]].add(run)
        self._parts |= self._lone
        self._in_any_name = {word for pair in self._pairs for word in pair} | self._parts
        self._harmless: set[str] = set()
        """Words already seen to be in no name, which is nearly all that a dataset has."""

    def __bool__(self) -> bool:
        return bool(self._in_any_name)

    def is_ordinary(self, word: str) -> bool:
        return word in self._ordinary

    def any_part_in(self, text: str) -> bool:
        if all(map(self._harmless.issuperset, _readings(text))):
            return False
        return bool(self.in_full(text) or self.parts_in(text))

    def in_full(self, text: str) -> set[str]:
        """Any two words of a name that stand side by side, each pair run together."""
        found: set[str] = set()
        for words in _readings(text):
            found |= self._runs_among(words)
            found.update(map("".join, self._pairs.intersection(pairwise(words))))
        return found

    def parts_in(self, text: str) -> set[str]:
        return self._parts.intersection(word for words in _readings(text) for word in words)

    def is_named_in_full(self, parts: set[str], text: str) -> bool:
        """Whether the text has two words, side by side, of a name that has one of these parts."""
        # Every reading has the same letters, and searching those is far quicker than the words.
        letters = _spaced(unquote(text)).replace(" ", "")
        names = (name for part in parts for name in self._names_by_part.get(part, ()))
        likely = (own for words, own in names if sum(map(letters.__contains__, words)) > 1)
        pairs = {pair for own in likely for pair in own if "".join(pair) in letters}
        return bool(pairs) and any(not pairs.isdisjoint(pairwise(each)) for each in _readings(text))

    def is_named_alone(self, parts: set[str], prose: str) -> bool:
        """Whether one of these parts is a lone name, which the sentences use as somebody's."""
        lone = self._lone & {*parts, *(part.removesuffix("s") for part in parts)}
        found = _USED_AS_A_NAME.findall(prose) if lone else ()
        return not lone.isdisjoint(fold("".join(each)) for each in found)

    def is_pleaded_for_in(self, text: str) -> bool:
        """Whether it ends like “Free Grace”, where even a common word is a name."""
        pleas = (_PLEA.search(" ".join(words)) for words in _readings(text))
        return any(
            plea[1] in self._parts and not self.is_ordinary(plea[1]) for plea in pleas if plea
        )

    def _runs_among(self, words: list[str]) -> set[str]:
        if len(self._harmless) > _WORDS_REMEMBERED:
            self._harmless.clear()
        unseen = set(words) - self._harmless
        runs = {run for word in unseen for run in self._runs_in(word)}
        if not runs:
            self._harmless |= unseen - self._in_any_name
        return runs

    def _runs_in(self, word: str) -> list[str]:
        if len(word) < _SHORTEST_RUN and word.isascii():
            return []
        return [
            run
            for at in range(len(word) - 1)
            for run in self._run_together.get(word[at : at + 2], ())
            if word.startswith(run, at)
        ]


def _readings(text: str) -> Iterator[list[str]]:
    """Its words; and again, with FreeAda and Ada's each taken apart."""
    plain = unquote(text)
    yield _words_of(plain)
    if _HAS_INNER_BREAK.search(plain):
        yield _words_of(_APOSTROPHE.sub(" ", _INNER_BREAK.sub(r" \g<0>", plain)))


def _words_of(text: str) -> list[str]:
    return _spaced(text).split()


def _spaced(text: str) -> str:
    """Its plain letters, with spaces for all else."""
    if not text.isascii():
        text = _BEYOND_ASCII.sub(lambda found: _plain(found[0]), text)
    return text.translate(_ASCII_LETTERS)


@cache
def _plain(character: str) -> str:
    """What it comes to inside a word. Folding a whole article for its few takes far longer."""
    return " ".join(_LETTERS.findall(fold(f"a{character}a")))[1:-1]


def _proper(name: str, words: list[str]) -> set[str]:
    """Not an initial, nor the `de la` of a name that has capitals."""
    small = "" if name.islower() else " ".join(filter(str.islower, name.split()))
    return {word for word in words if len(word) > 1 or not word.isascii()} - set(_words_of(small))
