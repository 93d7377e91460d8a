"""Finds a codebook's word lists in an article, with spaCy's Matcher."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from nightdesk.core.codebook import Codebook, Field, OptionsKind
from nightdesk.core.records import Span
from nightdesk.core.suggest.reading.english import english, tokenized
from nightdesk.core.suggest.reading.reader import ArticleReading, Mention

if TYPE_CHECKING:
    from spacy.matcher import Matcher

WordLists = tuple[tuple[str, tuple[str, ...]], ...]

EVENT = "event"
"""The list of words that tell of an event."""
GROUPS = "groups"
"""The list of nouns for people who are not named."""
DEEDS = "deeds"
"""The list of verbs that may fill `{deed}` in a question."""
COUNTER = "counter"
"""The list of words that tell of a second event in answer to the first."""
CANCELLED = "cancelled"
"""The list of words that tell of an event being called off."""
_SHORTEST_STEM = 4
_SAYS_NOTHING = ("other", "unknown", "none", "number", "count", "with", "used", "type", "kind")


def word_lists(codebook: Codebook) -> WordLists:
    """The codebook's own lists, and one for each field and option, as `sector.health`.

    Where the TOML gives none, the keywords, the noun and the labels stand in.
    """
    lists = {EVENT: (*codebook.keywords, *_stems(codebook.noun)), **dict(codebook.words)}
    for field in codebook.fields:
        lists |= _field_lists(field, field.name)
        for column in field.fields:
            lists |= _field_lists(column, f"{field.name}.{column.name}")
    return tuple((name, stems) for name, stems in lists.items() if stems)


def find_words(reading: ArticleReading, lists: WordLists) -> dict[str, list[Mention]]:
    """Where each list's words stand, the title's first."""
    matcher, names = _matcher(lists), english().vocab.strings
    found: dict[str, list[Mention]] = defaultdict(list)
    for number in reading.numbers:
        tokens, offset = tokenized(reading.texts[number]), reading.start_of(number)
        for name, first, after in matcher(tokens):
            words = tokens[first:after]
            span = Span(offset + words.start_char, offset + words.end_char)
            found[names[name]].append(Mention(span, number))
    return dict(found)


def _field_lists(field: Field, path: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    yield path, field.words or (_stems(field.label) if field.kind.is_told_by_label else ())
    if isinstance(field.kind, OptionsKind) and not field.defaults_to:
        for option in field.kind.options:
            yield f"{path}.{option.name}", option.words or _stems(option.label)


def _stems(label: str) -> tuple[str, ...]:
    """ "arrests" also finds "arrested", and "tear gas" must stand whole."""
    words = re.findall(r"[^\W_]+", label.lower())
    if not words or " ".join(words) in _SAYS_NOTHING:
        return ()
    stem = re.sub(r"(?:ions?|ing|ies|ed|es|s|e|y)$", "", words[-1])
    last = stem if len(stem) >= _SHORTEST_STEM else words[-1]
    return (" ".join([*words[:-1], last]),)


@lru_cache(maxsize=16)
def _matcher(lists: WordLists) -> "Matcher":
    from spacy.matcher import Matcher

    matcher = Matcher(english().vocab)
    for name, stems in lists:
        matcher.add(name, _patterns(stems), greedy="LONGEST")
    return matcher


def _patterns(stems: Sequence[str]) -> list[list[dict[str, Any]]]:
    """A stem begins a word, and one that ends in a full stop is the whole word, as in keywords.

    Stems with the same words before them share a pattern: each pattern is tried at every token.
    """
    endings: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for stem in stems:
        *first, last = (token.lower_ for token in tokenized(stem.strip().removesuffix(".")))
        endings[tuple(first)].append(re.escape(last) + (r"\.?$" if stem.endswith(".") else ""))
    return [
        [*({"LOWER": word} for word in first), {"LOWER": {"REGEX": f"^(?:{'|'.join(lasts)})"}}]
        for first, lasts in endings.items()
    ]
