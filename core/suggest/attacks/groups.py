"""Victims who are not named: whether there are any, and what the article calls them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log1p

from nightdesk.core.codebook.sizes import read_size
from nightdesk.core.records import Report, Span, Values
from nightdesk.core.suggest.attacks.case import Case, word_features
from nightdesk.core.suggest.attacks.picks import Row, coded_victims
from nightdesk.core.suggest.attacks.words import GROUPS, HARMS
from nightdesk.core.suggest.judges import Candidate, Head, Judge

_SENTENCES_READ = 80
_COUNTED = re.compile(
    r"(?<![0-9,.])\b(?:[0-9]{1,3}(?:,[0-9]{3})*|two|three|four|five|six|seven|eight|nine|ten"
    r"|eleven|twelve)(?= (?:other |more )?$)",
    re.IGNORECASE,
)
_IMPLIED: dict[str, Values] = {
    "journalists": {"types": ("journalist",), "age_group": "adult"},
    "defenders": {"types": ("human_rights_defender",)},
    "unionists": {"types": ("trade_unionist",), "age_group": "adult"},
    "children": {"age_group": "child"},
    "girls": {"sex": "woman", "age_group": "child"},
    "women": {"sex": "woman", "age_group": "adult"},
}
_COLUMNS_RIGHT = 0.25
"""Coders seldom agree on a group's types, sex and age; heads did no better than `_IMPLIED`."""


@dataclass(frozen=True)
class Noun:
    """One use of a word such as "students", in a sentence about harm."""

    values: Values
    span: Span
    weight: float


def _has_group(_: None, reports: Sequence[Report]) -> bool:
    return any("name" not in row.values for row in coded_victims(reports))


GROUP = Head("group", _has_group, c=0.25)


def group_rows(cases: Sequence[Case], named: Sequence[Sequence[Row]], judge: Judge) -> list[Row]:
    nouns = [list(_nouns(case)) for case in cases]
    candidates = [[each] for each in map(_candidate, cases, nouns, named)]
    return list(map(_row, nouns, (each[None] for each in judge.weigh(GROUP, candidates))))


def _nouns(case: Case) -> Iterator[Noun]:
    for number, sentence in enumerate(case.reading.sentences[:_SENTENCES_READ]):
        for found in GROUPS.find(sentence.text) if case.harms(number) else ():
            span = Span(sentence.span.start + found.start(), sentence.span.start + found.end())
            setting = case.setting(number, span)
            harmed = max(setting["deed before"], setting["deed after"])
            values: Values = {"keywords": found[0].lower()} | _IMPLIED.get(
                found.lastgroup or "", {}
            )
            count = _COUNTED.search(case.around(number, span)[0])
            if harmed and count and (size := read_size(count[0])) and size.number:
                values["size"] = size.number
            telling = found.lastgroup != "people"
            weight = (setting["early"] + harmed + telling + ("size" in values) / 2) / 3
            yield Noun(values, span, weight + case.answer("group", found[0]))


def _candidate(case: Case, nouns: Sequence[Noun], named: Sequence[Row]) -> Candidate[None]:
    features = {
        "best named": 4 * max((row.chance for row in named), default=0),
        "named": 2 * log1p(sum(row.chance for row in named)),
        "nouns": log1p(len(nouns)),
        "counted": log1p(sum("size" in noun.values for noun in nouns)),
        "best noun": max((noun.weight for noun in nouns), default=0),
        "noun in title": 2 * bool(GROUPS.count(case.reading.article.title)),
        **{name: count / 2 for name, count in word_features(case.reading, GROUPS).items()},
        **{name: count / 3 for name, count in word_features(case.reading, HARMS).items()},
        **{name: fit / 2 for name, fit in case.answers.items()},
    }
    return Candidate(None, features, 3 * case.topic)


def _row(nouns: Sequence[Noun], chance: float) -> Row:
    if not nouns:
        return Row({}, chance, None, _COLUMNS_RIGHT)
    best = max(nouns, key=lambda noun: noun.weight)
    return Row(best.values, chance, best.span, _COLUMNS_RIGHT)
