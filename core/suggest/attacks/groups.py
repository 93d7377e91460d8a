"""Victims who are not named: whether there are any, and the words that the article has for them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log1p

from nightdesk.core.codebook.sizes import read_size
from nightdesk.core.records import Person, Report, Span, Values
from nightdesk.core.suggest.attacks.case import Case, word_features
from nightdesk.core.suggest.attacks.context import sexes_in
from nightdesk.core.suggest.attacks.picks import coded_victims
from nightdesk.core.suggest.attacks.traits import OPTIONS, Traits, together, weigh_column
from nightdesk.core.suggest.attacks.victims import Figure
from nightdesk.core.suggest.attacks.words import GROUPS, HARMS
from nightdesk.core.suggest.judges import Candidate, Head, Judge

_SENTENCES_READ = 80
_COUNTED = re.compile(
    r"\b(?:[0-9]{1,3}(?:,[0-9]{3})*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
    r"(?= (?:other |more )?$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Noun:
    """One use of a word such as "students", in a sentence about harm."""

    word: str
    kind: str
    size: int | None
    span: Span
    weight: float


@dataclass(frozen=True, eq=False)
class Group:
    case: Case
    named: dict[Figure, float]

    def coded_in(self, reports: Sequence[Report]) -> Person | None:
        return next((row for row in coded_victims(reports) if "name" not in row.values), None)

    @cached_property
    def nouns(self) -> list[Noun]:
        count = min(len(self.case.reading.sentences), _SENTENCES_READ)
        return [noun for number in range(count) for noun in _nouns(self.case, number)]

    @cached_property
    def noun(self) -> Noun | None:
        return max(self.nouns, key=lambda noun: noun.weight, default=None)


def _is_coded(group: Group, reports: Sequence[Report]) -> bool:
    return group.coded_in(reports) is not None


GROUP = Head("group", _is_coded, c=0.1)


def weigh_groups(groups: Sequence[Group], judge: Judge) -> list[float]:
    candidates = [[Candidate(group, _features(group), 3 * group.case.topic)] for group in groups]
    return [chance for each in judge.weigh(GROUP, candidates) for chance in each.values()]


def describe_groups(groups: Sequence[Group], judge: Judge) -> list[Traits]:
    singly = [[group] for group in groups]
    columns = [weigh_column("group", each, singly, _traits, judge, c=0.2) for each in OPTIONS]
    return [together(_wording(group), *(column[group] for column in columns)) for group in groups]


def _nouns(case: Case, number: int) -> list[Noun]:
    if not case.harms(number):
        return []
    sentence, nouns = case.reading.sentences[number], []
    for found in GROUPS.pattern.finditer(sentence.text):
        span = Span(sentence.span.start + found.start(), sentence.span.start + found.end())
        count = _COUNTED.search(case.around(number, span)[0])
        size = count and read_size(count[0])
        setting = case.setting(number, span)
        harmed = max(setting["deed before"], setting["deed after"])
        weight = case.answer("group", found[0]) + (setting["early"] + harmed + bool(size)) / 3
        kind = str(found.lastgroup)
        nouns.append(Noun(found[0].lower(), kind, size.number if size else None, span, weight))
    return nouns


def _features(group: Group) -> dict[str, float]:
    case, chances = group.case, group.named.values()
    return {
        "best named": 4 * max(chances, default=0),
        "named": 2 * log1p(sum(chances)),
        "nouns": log1p(len(group.nouns)),
        "counted": log1p(sum(noun.size is not None for noun in group.nouns)),
        "best noun": group.noun.weight if group.noun else 0,
        "noun in title": 2 * bool(GROUPS.count(case.reading.article.title)),
        **{name: count / 2 for name, count in word_features(case.reading, GROUPS).items()},
        **{name: count / 3 for name, count in word_features(case.reading, HARMS).items()},
        **{name: fit / 2 for name, fit in case.answers.items()},
    }


def _traits(group: Group) -> dict[str, float]:
    case = group.case
    return {
        **word_features(case.reading, GROUPS),
        **{f"role {name}": count / 2 for name, count in case.roles.items()},
        **{name: fit for name, fit in case.answers.items() if name.startswith("group")},
        **({f"called {group.noun.kind}": 2} if group.noun else {}),
        **{f"{sex} in title": 2 for sex in sexes_in(case.reading.article.title)},
    }


def _wording(group: Group) -> Traits:
    values: Values = {"keywords": group.noun.word} if group.noun else {}
    if group.noun and group.noun.size:
        values["size"] = group.noun.size
    return Traits(values, 1)
