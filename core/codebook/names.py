"""People's names: which spellings count as the same, and how alike two names are."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from nightdesk.core.text import fold

_TITLE = re.compile(
    r"(?:(?:mr|mrs|ms|miss|mx|dr|doctor|prof|professor|rev|reverend|fr|father|sister|pastor|bishop"
    r"|sir|dame|comrade|barrister|advocate|atty|hon|sheikh|senor|senora|mme) )+"
)
_SEX_OF_TITLE = dict.fromkeys(("mr", "senor"), "man") | dict.fromkeys(
    ("mrs", "ms", "miss", "senora", "mme"), "woman"
)
_SPELT_ALIKE = 0.75
# Romanisations differ in their vowels, in doubled letters, and between these consonants.
_SOUNDS = str.maketrans("cqgzwfpd", "kkksvvbt", "aeiouyjh")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """The same for "Dr. José Pérez" and "PEREZ, Jose"."""
    parts = [fold(part) for part in name.split(",")]
    untitled = [part[title.end() :] if (title := _TITLE.match(part)) else part for part in parts]
    return " ".join(sorted(" ".join(untitled).split())) or name.strip()


def sexes_by_title(name: str | None) -> set[str]:
    """Mr Marsh and Mrs Marsh have one key, but are two people."""
    titles = _TITLE.match(fold(name or ""))
    return (
        {_SEX_OF_TITLE[each] for each in titles[0].split() if each in _SEX_OF_TITLE}
        if titles
        else set()
    )


def name_words(name: str) -> tuple[str, ...]:
    return tuple(name_key(name).split())


def fullest_name(names: Sequence[str]) -> str:
    """The one that says most. Of spellings that say as much, the commonest, then the earliest."""
    uses = Counter(map(name_key, names))
    spellings = list(dict.fromkeys(names))
    whole = [name for name in spellings if not any(is_fuller(other, name) for other in spellings)]
    return max(whole or spellings, key=lambda name: (uses[name_key(name)], not name.isascii()))


def is_fuller(name: str, other: str) -> bool:
    """Whether it has more words than the other, or spells out what the other shortens."""
    ours, theirs = name_words(name), name_words(other)
    if len(ours) != len(theirs):
        return len(ours) > len(theirs) and not _is_respaced(name, other)
    return ours != theirs and all(any(word.startswith(short) for word in ours) for short in theirs)


def words_fit(a: str, b: str) -> bool:
    """Whether each word of the shorter name is in the other, perhaps respelt or shortened."""
    fewer, more = sorted((name_words(a), name_words(b)), key=len)
    left = [word for word in more if word not in fewer]
    for word in (word for word in fewer if word not in more):
        match = next((other for other in left if _may_be_one_word(word, other)), None)
        if match is None:
            return _is_respaced(a, b)
        left.remove(match)
    return True


@lru_cache(maxsize=4096)
def word_sound(word: str) -> str:
    """The same for Mohamed and Muhammad, Yusuf and Jousef."""
    return re.sub(r"(\D)\1+", r"\1", word.translate(_SOUNDS)) or word


def _may_be_one_word(a: str, b: str) -> bool:
    if not (a + b).isalpha():
        return False
    sounds_alike = word_sound(a) == word_sound(b) and len(word_sound(a)) > 1
    return a.startswith(b) or b.startswith(a) or sounds_alike or _word_likeness(a, b) > 0


def name_likeness(a: str, b: str) -> float:
    """1 for the same key; about 0.9 for another spelling or a dropped middle name; 0.7 for a
    surname alone; 0.5 or less for two people who share one name."""
    fewer, more = sorted((name_key(a).split(), name_key(b).split()), key=lambda w: (len(w), w))
    if not fewer:
        return 0.0
    if fewer == more:
        return 1.0
    if _is_respaced(a, b):
        return 0.95
    likeness = _paired_likeness(fewer, more) / len(fewer)
    if len(fewer) == len(more):
        return likeness
    return likeness * (0.7 if len(fewer) == 1 else 0.9)


def _is_respaced(a: str, b: str) -> bool:
    """Chinese, Korean and Arabic names are split in many ways: Xiao-bo, Xiaobo."""
    return fold(a).replace(" ", "") == fold(b).replace(" ", "")


def _paired_likeness(fewer: list[str], more: list[str]) -> float:
    """Pair each word with a different one, the likest first, and add up their likeness."""
    pairs = [(_word_likeness(a, b), i, j) for i, a in enumerate(fewer) for j, b in enumerate(more)]
    total, left, right = 0.0, set(), set()
    for likeness, i, j in sorted(pairs, reverse=True):
        if i not in left and j not in right:
            total += likeness
            left.add(i)
            right.add(j)
    return total


@lru_cache(maxsize=4096)
def _word_likeness(a: str, b: str) -> float:
    from rapidfuzz.distance import Indel

    if a != b and 1 in (len(a), len(b)):
        return 0.7 if a[0] == b[0] else 0.0
    likeness: float = Indel.normalized_similarity(a, b)
    return likeness if likeness >= _SPELT_ALIKE else 0.0
