"""Spanish and French dates and sizes, put into English so that one reader serves all three."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from nightdesk.core.codebook.numerals import WORDS
from nightdesk.core.text import fold

_TOKEN = re.compile(r"[^\W\d_]+|[0-9]+(?:[.,/-][0-9]+| [0-9]{3}\b)*|[^\s'’-]")
_ORDINAL = re.compile(r"(?<=[0-9])(?:er\b|\.?[º°]|ro\b)")
_IN_WORDS = {number: word for word, number in WORDS.items()}
_MOST_WORDS = 3
_SHORTEST_START = 3


def date_in_english(typed: str) -> str | None:
    """`le 14 juin` is `14 june`, and `lundi dernier` `last monday`. None if nothing is foreign."""
    words = _tokens(_ORDINAL.sub("", typed))
    english = [_completed(str(word)) for word in _summed(_translated(words, "dates")) if word != ""]
    if english == words:
        return None
    match english:
        case ["ago", *rest]:
            english = [*rest, "ago"]
        case [name, "last" | "next" as step]:
            english = [step, name]
        case [_, _, *_] | [_, "yesterday"]:  # "el pasado 3 de mayo" has its day without the step
            english = [word for word in english if word not in ("last", "next", "this")]
    return " ".join(english)


def size_in_english(phrase: str) -> str:
    """`unos dos mil` is `some two thousand`. An English phrase comes back as it is."""
    words, glossary = _tokens(phrase), _glossary("sizes")
    shared = _file()["also_english"]
    is_foreign = any(len(word) > 1 and word in glossary and word not in shared for word in words)
    if not (is_foreign or (words and all(word in shared for word in words))):
        return phrase
    english = " ".join(
        word if isinstance(word, str) else _spelt(word)
        for word in _summed(_translated(words, "sizes"))
    )
    # Both languages count in plurals: "dos millones", "trois centaines".
    numeral = "|".join(WORDS)
    return re.sub(
        rf"((?:[0-9]|\b(?:{numeral})) (?:dozen|hundred|thousand|million))s", r"\1", english
    )


def size_phrases() -> list[str]:
    """The vague sizes, such as `cientos`, for an input to complete."""
    sizes = _file()["sizes"]
    return [word for name in ("hundreds", "thousands", "tens", "dozens") for word in sizes[name]]


def _tokens(text: str) -> list[str]:
    return [fold(token) if token.isalpha() else token for token in _TOKEN.findall(text)]


def _completed(word: str) -> str:
    """`mié` is Wednesday and `juil` July, since no other word begins so."""
    dates = _file()["dates"]
    if len(word) < _SHORTEST_START or word in dates:
        return word
    fitting = {name for name in dates for each in dates[name] if each.startswith(word)}
    return str(fitting.pop()) if len(fitting) == 1 else word


def _translated(words: list[str], section: str) -> Iterator[str | int]:
    glossary, at = _glossary(section), 0
    while at < len(words):
        length = next(
            (n for n in range(_MOST_WORDS, 1, -1) if " ".join(words[at : at + n]) in glossary), 1
        )
        entry = " ".join(words[at : at + length])
        yield glossary.get(entry, entry)
        at += length


def _summed(words: Iterator[str | int]) -> list[str | int]:
    """`treinta y cinco` is 35, `soixante-douze` 72 and `vingt et un` 21."""
    summed: list[str | int] = []
    for word in words:
        units = 1 if word == "a" else 6 if word == "six" else word
        before = summed[:-1] if summed[-1:] == ["and"] else summed
        match before, units:
            case [*rest, int(tens)], int() if tens in range(20, 100, 10) and units < (
                20 if tens in (60, 80) else 10
            ):
                summed = [*rest, tens + units]
            case _:
                summed.append(word)
    return summed


def _spelt(number: int) -> str:
    return _IN_WORDS.get(number) or f"{_IN_WORDS[number // 10 * 10]} {_IN_WORDS[number % 10]}"


@cache
def _glossary(section: str) -> dict[str, str | int]:
    numerals = {word: int(n) for n, words in _file()["numerals"].items() for word in words}
    return numerals | {word: name for name, words in _file()[section].items() for word in words}


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("languages.toml").read_text("utf-8"))
