"""The people in an article: those it names, its unnamed groups, and the sizes of its crowds.

Mentions of one person are joined, as "Ms Rao" is to "Anita Rao".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from nightdesk.core.codebook.names import name_likeness
from nightdesk.core.codebook.phrases import AMOUNT, sizes_in
from nightdesk.core.codebook.sizes import read_size
from nightdesk.core.records import Record, Size, Span
from nightdesk.core.suggest.reading.reader import ArticleReading, Entity, Mention
from nightdesk.core.text import fold

_NAME_GOES_ON = re.compile(r"(?:[-'’](?!s\b|year|led\b|based\b|owned\b|era\b)[^\W\d]{2,})+")
_BETWEEN_PARTS = re.compile(r"\.? ?| (?:al|el|bin|bint|de|del|da|van|von)[ -]| [\"'“‘]|[\"'”’] ")
_FULL_NAME = re.compile(r"[^\W\d_][\w.'’-]*(?: [^\W\d_][\w.'’-]*){1,3}")
_DESCRIBED_AS_PERSON = re.compile(r", (?:\d\d[,.]|who\b|aged\b)| \(\d\d\)")
_TITLE = re.compile(
    r"(?:Mrs?|Ms|Dr|Prof|Rev|Fr|Atty|Sheikh|Comrade|Pastor|Father|Journalist|Reporter|Blogger"
    r"|Activist|Lawyer|Editor|Photographer|Satirist|Cartoonist|Writer|Shaheed)\.? (?=\S)"
)
_DOUBTFUL = 0.8
_SPELT_ALIKE = 0.93
_NAMESAKES_COMPARED = 20
_DESCRIBING = r"(?: (?!(?:and|in|on|to|for|by|with|that|as|at|when|after|years?|days?)\b)[\w’'-]+)"
_COUNTED = re.compile(rf"(?<![\w$£€,.-])({AMOUNT})(?: of)?{_DESCRIBING}{{0,3}} $", re.IGNORECASE)
_ONE = re.compile(rf"\b(?:an?|one|another){_DESCRIBING}{{0,2}} $", re.IGNORECASE)
_PLURAL = re.compile(r"(?:s|men|people|children|staff)$")


class PersonOrGroup(Record, frozen=True):
    """A named person, or people whom the article calls by one noun and one number."""

    words: str
    """The fullest name, or the noun."""
    mentions: tuple[Mention, ...]
    is_named: bool = True
    size: int | None = None
    is_tagged: bool = True
    """The name tagger took it for a person's, and not for a place's or an organisation's."""


def find_named(reading: ArticleReading) -> list[PersonOrGroup]:
    """In the order of their first mention."""
    found = list(_names(reading))
    texts = [reading.words_at(mention) for mention, _ in found]
    uses = Counter(texts)
    words_of = {text: frozenset(fold(text).split()) for text in uses}
    fullest: dict[str, str] = {}
    by_word: dict[str, list[str]] = defaultdict(list)
    for text in sorted(uses, key=lambda text: (-len(words_of[text]), -uses[text])):
        words = words_of[text]
        namesakes = by_word[min(words)][:_NAMESAKES_COMPARED]
        fuller = [name for name in namesakes if words <= words_of[name]]
        if not fuller and len(words) > 1:
            sharing = (n for word in sorted(words) for n in by_word[word][:_NAMESAKES_COMPARED])
            fuller = [name for name in sharing if name_likeness(name, text) > _SPELT_ALIKE]
        fullest[text] = max(fuller, key=lambda name: uses[name], default=text)
        if not fuller:
            for word in words:
                by_word[word].append(text)
    mentions: dict[str, list[Mention]] = defaultdict(list)
    for text, (mention, _) in zip(texts, found, strict=True):
        mentions[fullest[text]].append(mention)
    tagged = {fullest[text] for text, (_, is_tagged) in zip(texts, found, strict=True) if is_tagged}
    return [
        PersonOrGroup(name, tuple(each), is_tagged=name in tagged)
        for name, each in mentions.items()
    ]


def find_groups(reading: ArticleReading, nouns: Iterable[Mention]) -> list[PersonOrGroup]:
    """From the places where a noun for people stands: "12 students", "a reporter", "activists"."""
    mentions: dict[tuple[str, int | None], list[Mention]] = defaultdict(list)
    for mention in nouns:
        noun, before = reading.words_at(mention).lower(), reading.around(mention)[0][-80:]
        if _PLURAL.search(noun):
            size = read_size(count[1]) if (count := _COUNTED.search(before)) else None
            is_year = count and re.fullmatch(r"(?:19|20)[0-9]{2}", count[1])
            mentions[noun, size.number if size and not is_year else None].append(mention)
        elif _ONE.search(before):
            mentions[noun, 1].append(mention)
    return [
        PersonOrGroup(noun, tuple(each), False, size) for (noun, size), each in mentions.items()
    ]


class SizeMention(Mention, frozen=True):
    size: Size


def find_sizes(reading: ArticleReading) -> list[SizeMention]:
    """Every amount that is not plainly money, time or distance; the title's first."""
    passages = [(reading.article.title, 0), *((s.text, s.span.start) for s in reading.sentences)]
    return [
        SizeMention(Span(offset + span.start, offset + span.end), number, size)
        for number, (text, offset) in enumerate(passages, start=-1)
        for span, size in sizes_in(text)
    ]


def _names(reading: ArticleReading) -> Iterator[tuple[Mention, bool]]:
    """The tagger breaks names at hyphens, initials and nicknames: this mends them."""
    text = reading.text
    name_words = {w for e in reading.entities if e.label == "PER" for w in e.text.split()}
    found: list[tuple[Mention, bool]] = []
    for entity in reading.entities:
        if not _is_person(entity, name_words, text):
            continue
        start, end, is_tagged = entity.span.start, entity.span.end, entity.label == "PER"
        if title := _TITLE.match(entity.text):
            start += title.end()
        if rest := _NAME_GOES_ON.match(text, end):
            end = rest.end()
        last = found[-1][0].span if found and found[-1][0].sentence == entity.sentence else None
        if last and (start < last.end or _BETWEEN_PARTS.fullmatch(text, last.end, start)):
            start, end, is_tagged = last.start, max(end, last.end), found.pop()[1] or is_tagged
        found.append((Mention(Span(start, end), entity.sentence), is_tagged))
    for mention, is_tagged in found:
        if len(fold(name := reading.words_at(mention))) > 1 and not name.islower():
            yield mention, is_tagged


def _is_person(entity: Entity, name_words: set[str], text: str) -> bool:
    """Unfamiliar names are often tagged as places or organisations."""
    words = entity.text.split()
    if entity.label == "PER" or (words[-1] in name_words and _FULL_NAME.fullmatch(entity.text)):
        return True
    if name_words.issuperset(words):
        return True
    described = _DESCRIBED_AS_PERSON.match(text, entity.span.end)
    return bool(_FULL_NAME.fullmatch(entity.text) and (described or entity.confidence < _DOUBTFUL))
