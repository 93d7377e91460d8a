"""Finds the people whom an article names, joining "Ms Rao" and "Rao" to "Anita Rao"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from nightdesk.core.codebook.names import fold
from nightdesk.core.records import Span
from nightdesk.core.suggest.attacks.words import ROLES
from nightdesk.core.suggest.reading import Entity, Reading

_NAME_GOES_ON = re.compile(r"(?:[-'’](?!s\b|year|led\b|based\b|owned\b|era\b)[^\W\d]{2,})+")
_BETWEEN_PARTS = re.compile(r"\.? ?| (?:al|el|bin|bint|de|del|da|van|von)[ -]| [\"'“‘]|[\"'”’] ")
_FULL_NAME = re.compile(r"[^\W\d_][\w.'’-]*(?: [^\W\d_][\w.'’-]*){1,3}")
_DESCRIBED_AS_PERSON = re.compile(r", (?:\d\d[,.]|who\b|aged\b)| \(\d\d\)")
_DOUBTFUL = 0.8
_NAMESAKES_COMPARED = 20


@dataclass(frozen=True)
class Mention:
    text: str
    span: Span
    sentence: int
    entity: int
    """Its position in `Reading.entities`."""


@dataclass(frozen=True, eq=False)
class Named:
    mentions: tuple[Mention, ...]

    @property
    def introduction(self) -> Mention:
        """Where the article first gives more than a surname, if it does."""
        return next((each for each in self.mentions if " " in each.text), self.mentions[0])

    @property
    def name(self) -> str:
        return self.introduction.text


def find_people(reading: Reading) -> list[Named]:
    """In the order of their first mention."""
    mentions = list(_mentions(reading))
    uses = Counter(mention.text for mention in mentions)
    words_of = {text: frozenset(fold(text).split()) for text in uses}
    fullest: dict[str, str] = {}
    by_word: dict[str, list[str]] = defaultdict(list)
    for text in sorted(uses, key=lambda text: -len(words_of[text])):
        words = words_of[text]
        namesakes = by_word[min(words)][:_NAMESAKES_COMPARED]
        fuller = [name for name in namesakes if words <= words_of[name]]
        fullest[text] = max(fuller, key=lambda name: uses[name], default=text)
        if not fuller:
            for word in words:
                by_word[word].append(text)
    groups: dict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        groups[fullest[mention.text]].append(mention)
    return [Named(tuple(group)) for group in groups.values()]


def _mentions(reading: Reading) -> Iterator[Mention]:
    """The tagger breaks names at hyphens, initials and nicknames: this mends them."""
    text = reading.text
    name_words = {w for e in reading.entities if e.label == "PER" for w in e.text.split()}
    found: list[Mention] = []
    for number, entity in enumerate(reading.entities):
        if not _is_person(entity, name_words, text):
            continue
        start, end = entity.span.start, entity.span.end
        first, *rest_of_name = entity.text.split(" ")
        if len(rest_of_name) > 1 and ROLES.count(first):  # "Blogger Anita Rao"
            start += len(first) + 1
        if rest := _NAME_GOES_ON.match(text, end):
            end = rest.end()
        last = found[-1] if found and found[-1].sentence == entity.sentence else None
        if last and (start < last.span.end or _BETWEEN_PARTS.fullmatch(text, last.span.end, start)):
            start, end, number = last.span.start, max(end, last.span.end), found.pop().entity
        found.append(Mention(text[start:end], Span(start, end), entity.sentence, number))
    return (each for each in found if len(fold(each.text)) > 1 and not each.text.islower())


def _is_person(entity: Entity, name_words: set[str], text: str) -> bool:
    """Unfamiliar names are often tagged as places or organisations."""
    words = entity.text.split()
    if entity.label == "PER" or (words[-1] in name_words and _FULL_NAME.fullmatch(entity.text)):
        return True
    if name_words.issuperset(words):
        return True
    described = _DESCRIBED_AS_PERSON.match(text, entity.span.end)
    return bool(_FULL_NAME.fullmatch(entity.text) and (described or entity.confidence < _DOUBTFUL))
