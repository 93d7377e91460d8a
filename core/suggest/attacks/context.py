"""What the words around a name say of the person: their part in the story, job, sex and age."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import log1p

from nightdesk.core.suggest.attacks.people import Mention, Named
from nightdesk.core.suggest.attacks.words import HARMS, ROLES, Lexicon
from nightdesk.core.suggest.reading import Reading

MENTIONS_READ = 12

_SPEECH = r"(?:said|says|told|added|tweeted|wrote|stated|noted|explained|according to|called)"
_BEFORE = {
    "quoted": re.compile(rf"\b{_SPEECH} (?:\S+ ){{0,4}}$"),
    "credited": re.compile(r"(?:^By|[Pp]hoto\S*|Credit:?|(?:ing|en) by|[(/|©]) ?$"),
    "agent": re.compile(r"\b(?:by|under) (?:[A-Z]\S* )*$"),
    "listed": re.compile(r"\b(?:including|namely|identified as|named|among them)\b"),
    "object": re.compile(r"\b(?:of|against|for) (?:\S+ ){0,3}$"),
}
_AFTER = {
    "speaks": re.compile(rf"(?:,[^,]*,)? (?:\w+ )?{_SPEECH}\b"),
    "credit": re.compile(r" ?(?:[/|)]|$)"),
    "age": re.compile(r",? \(?\d\d?[,.)]|, an? \d+-year-old"),
    "passive": re.compile(r"(?:,[^,]*,|,)? (?:who )?(?:was|were|ha[sd] (?:\w+ )?been|remains) "),
    "owner": re.compile(r"['’]s "),
}
_PRONOUN = re.compile(r"\b(?:(?P<man>he|him|his|himself)|(?P<woman>she|her|hers|herself))\b", re.I)
_SEXED = Lexicon(
    {
        "man": "mr sir man male boy son husband father brother king prince spokesman chairman "
        "businessman cameraman policeman congressman",
        "woman": "mrs ms miss lady woman female girl daughter wife mother sister spokeswoman "
        "chairwoman businesswoman schoolgirl congresswoman",
    }
)
_AGE_BEFORE = re.compile(r"\b(\d\d?)[- ]years?[- ]old(?: \w+)? $")
_AGE_AFTER = re.compile(r"(?:, (?:aged )?| \()(\d\d?)[,.)]|, an? (\d\d?)[- ]year[- ]old")
_PRONOUN_REACH = 4  # sentences
_ADULT = 18


def words_before(reading: Reading, mention: Mention, count: int) -> str:
    start = reading.sentences[mention.sentence].span.start
    return " ".join(reading.text[start : mention.span.start].split(" ")[-count - 1 :])


def words_after(reading: Reading, mention: Mention, count: int) -> str:
    end = reading.sentences[mention.sentence].span.end
    return " ".join(reading.text[mention.span.end : end].split(" ")[: count + 1])


def part_features(reading: Reading, person: Named, everyone: Sequence[Named]) -> dict[str, float]:
    """How prominent the person is, and whether they are harmed or only quoted."""
    mentions = person.mentions[:MENTIONS_READ]
    seen = Counter(clue for mention in mentions for clue in set(_clues(reading, mention)))
    title_words = set(re.findall(r"\w{3,}", reading.article.title.casefold()))
    return {
        **{clue: log1p(count) for clue, count in seen.items()},
        **{f"share {clue}": count / len(mentions) for clue, count in seen.items()},
        "mentions": log1p(len(person.mentions)),
        "once": len(person.mentions) == 1,
        "first sentence": log1p(mentions[0].sentence) / 2,
        "people": log1p(len(everyone)) / 2,
        "one word": " " not in person.name,
        "in title": not title_words.isdisjoint(re.findall(r"\w+", person.name.casefold())),
        "tagged": any(reading.entities[mention.entity].label == "PER" for mention in mentions),
    }


def _clues(reading: Reading, mention: Mention) -> Iterator[str]:
    before, after = words_before(reading, mention, 6), words_after(reading, mention, 12)
    yield from (name for name, pattern in _BEFORE.items() if pattern.search(before))
    yield from (name for name, pattern in _AFTER.items() if pattern.match(after))
    yield from (f"role {role}" for role in ROLES.count(description(reading, mention)))
    harms = HARMS.count(reading.sentences[mention.sentence].text)
    yield from (f"sentence {harm}" for harm in harms)
    if harms:
        yield "harm in sentence"
    harms_before, harms_after = HARMS.count(before), HARMS.count(after)
    yield from (f"before {harm}" for harm in harms_before)
    yield from (f"after {harm}" for harm in harms_after)
    if HARMS.count(reading.article.title) & (harms_before | harms_after):
        yield "the title's harm"
    if harms_before:
        yield "harm before"
    if harms_after:
        yield "harm suffered" if _AFTER["passive"].match(after) else "harm after"


def description(reading: Reading, mention: Mention) -> str:
    """The words that introduce a name, and the phrase in commas after it."""
    after = words_after(reading, mention, 12)
    aside = re.match(r"(?:, \d+)?(?:,| is| was an?) [^,;]*", after)
    return words_before(reading, mention, 5) + (aside.group() if aside else "")


def sex_features(reading: Reading, person: Named) -> dict[str, float]:
    """Pronouns and titles only: a name says nothing of sex."""
    seen: Counter[str] = Counter()
    for mention in person.mentions[:MENTIONS_READ]:
        seen.update(f"titled {sex}" for sex in _SEXED.count(words_before(reading, mention, 2)))
        seen.update(f"described {sex}" for sex in _SEXED.count(description(reading, mention)))
        seen.update(_pronouns(reading, mention))
    return {clue: log1p(count) for clue, count in seen.items()}


def _pronouns(reading: Reading, mention: Mention) -> Iterator[str]:
    """The first one after the name, which counts for less if somebody else is named first."""
    last = reading.sentences[mention.sentence : mention.sentence + _PRONOUN_REACH][-1]
    if pronoun := _PRONOUN.search(reading.text, mention.span.end, last.span.end):
        others = reading.entities[mention.entity + 1 : mention.entity + 20]
        is_later = any(
            other.label == "PER" and mention.span.end < other.span.start < pronoun.start()
            for other in others
            if other.text not in mention.text
        )
        yield f"{'later' if is_later else 'next'} pronoun {pronoun.lastgroup}"


def stated_age_group(reading: Reading, person: Named) -> str | None:
    for mention in person.mentions[:MENTIONS_READ]:
        before, after = words_before(reading, mention, 4), words_after(reading, mention, 4)
        if found := _AGE_BEFORE.search(before) or _AGE_AFTER.match(after):
            return "child" if int(found[1] or found[2]) < _ADULT else "adult"
    return None
