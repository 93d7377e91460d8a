"""Completes part of a person's name from the article's text."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from nightdesk.core.codebook.names import fold, name_key

MOST_NAMES = 4
_CAPITALISED = r"[^\W\d_a-z][\w'’-]+"
_BETWEEN = r"(?:(?:de|del|da|dos|van|von|der|bin|la|[A-Z]\.) |(?:al|el)-)"
_CAPITALISED_WORDS = re.compile(rf"\b{_CAPITALISED}(?: {_BETWEEN}*{_CAPITALISED}){{0,5}}")
_POSSESSIVE = re.compile(r"['’]s$")
_DAY = re.compile(r"\b(?:[Oo]n|[Ll]ast) [A-Z]\w+day\b")
_NO_PART_OF_A_NAME = re.compile(
    "activist|advocate|attorney|blogger|campaigner|correspondent|council(?:lor|man|woman)|defender"
    "|director|editor|governor|(?:photo)?journalist|judge|lawyer|leader|mayor|minister|organi[sz]er"
    "|photographer|president|reporter|senator|student|teacher|unionist|writer"
    "|after|although|and|as|because|before|but|if|since|when|while|yesterday"
)
"""Words that stand before a name with a capital: roles, and the openings of sentences."""


def complete_name(typed: str, text: str) -> list[str]:
    """Names in the text with words that start as the typed ones do, then what was typed."""
    if not (wanted := fold(typed).split()):
        return [typed] if typed else []
    capitalised = _CAPITALISED_WORDS.findall(_DAY.sub(",", text))
    phrases = Counter(_POSSESSIVE.sub("", each) for each in capitalised)
    mentions: Counter[str] = Counter()
    for phrase, count in phrases.items():
        if wanted[0] in fold(phrase):
            mentions[_without_title(phrase)] += count
    found: Counter[str] = Counter()
    for name, count in mentions.items():
        for reading in _readings(name, wanted, mentions):
            found[reading] += count
    # "Sobol" and "Ms Sobol" are short for a full name, if the text has one.
    names = sorted(found, key=lambda name: (" " not in name, -found[name]))[:MOST_NAMES]
    is_whole = " " in typed and typed.istitle()
    return list(dict.fromkeys([typed, *names] if is_whole else [*names, typed]))


def _without_title(phrase: str) -> str:
    """Whatever leads up to the last title or role goes with it: "Veteran Reporter Ada Quill"."""
    words = phrase.split()
    titles = [index for index, word in enumerate(words[:-1]) if _is_title(word)]
    return " ".join(words[titles[-1] + 1 :] if titles else words)


def _is_title(word: str) -> bool:
    """A name's key leaves out titles such as Ms and Dr."""
    return bool(_NO_PART_OF_A_NAME.fullmatch(word.lower())) or name_key(f"{word} name") == "name"


def _readings(name: str, wanted: list[str], mentions: Collection[str]) -> Iterator[str]:
    """The name, if it fits. Typed from its middle, what comes before may be an unknown title."""
    words = name.split()
    fitting = [index for index in range(len(words)) if _begins(words[index:], wanted)]
    if not fitting:
        return
    start = fitting[-1]
    tail = " ".join(words[start:])
    is_surname = " " not in tail or words[start] in mentions or not tail[0].isupper()
    yield from dict.fromkeys([name] if is_surname else [tail, name])


def _begins(words: list[str], wanted: list[str]) -> bool:
    """The first typed word begins a part of the first word, and the rest follow in order."""
    parts = iter(fold(" ".join(words)).split())
    return any(part.startswith(wanted[0]) for part in fold(words[0]).split()) and all(
        any(part.startswith(each) for part in parts) for each in wanted
    )
