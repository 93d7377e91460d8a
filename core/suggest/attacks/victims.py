"""Which of the people named are victims."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log1p

import numpy as np

from nightdesk.core.codebook.names import name_likeness
from nightdesk.core.records import Person, Report
from nightdesk.core.suggest.attacks.case import Case
from nightdesk.core.suggest.attacks.context import MENTIONS_READ, part_features
from nightdesk.core.suggest.attacks.people import Named, find_people
from nightdesk.core.suggest.attacks.picks import coded_victims
from nightdesk.core.suggest.judges import Candidate, Head, Judge, log_odds
from nightdesk.core.suggest.reader import Reader

_MOST_ASKED = 14
_SAME_PERSON = 0.8

# Who is worth a question to the large model. These weights are fixed so that a refit asks the
# same questions, and finds the answers in the cache.
_PROMISE = {
    "tagged": 2.5,
    "harm in sentence": 1.5,
    "harm suffered": 1.5,
    "role journalist": 1.5,
    "role defender": 1.5,
    "in title": 0.5,
    "first sentence": -0.5,
    "people": -0.5,
    "mentions": -0.75,
    "share credit": -1.0,
    "role official": -1.5,
    "share quoted": -1.5,
    "one word": -1.5,
    "share speaks": -2.0,
}
_PROMISING = 0.7


@dataclass(frozen=True, eq=False)
class Figure:
    """Someone named in a case who may be its victim."""

    case: Case
    person: Named
    clues: dict[str, float]

    def coded_in(self, reports: Sequence[Report]) -> Person | None:
        spellings = {mention.text for mention in self.person.mentions if " " in mention.text}
        for row in coded_victims(reports):
            name = str(row.values.get("name", ""))
            if name in spellings or name_likeness(name, self.person.name) >= _SAME_PERSON:
                return row
        return None

    @cached_property
    def answers(self) -> dict[str, float]:
        return {}


def find_figures(cases: Sequence[Case], reader: Reader) -> list[list[Figure]]:
    shortlists = list(map(_shortlist, cases))
    return [
        [Figure(case, person, clues) for person, clues in shortlist.items()]
        for case, shortlist in zip(cases, shortlists, strict=True)
    ]


def _shortlist(case: Case) -> dict[Named, dict[str, float]]:
    everyone = find_people(case.reading)
    clues = {person: part_features(case.reading, person, everyone) for person in everyone}
    promise = {
        person: sum(weight * clues[person].get(clue, 0) for clue, weight in _PROMISE.items())
        for person in everyone
    }
    best = set(sorted(everyone, key=lambda person: -promise[person])[:_MOST_ASKED])
    return {each: clues[each] for each in everyone if each in best and promise[each] > _PROMISING}


def _is_victim(figure: Figure, reports: Sequence[Report]) -> bool:
    return figure.coded_in(reports) is not None


ALONE = Head("victim alone", _is_victim, c=0.15, trees=100)
IN_COMPANY = Head("victim in company", _is_victim, c=1)


def weigh_victims(figures: Sequence[Sequence[Figure]], judge: Judge) -> list[dict[Figure, float]]:
    """Each person by themselves, and then beside the others: names in one list share a fate."""
    alone = judge.weigh(ALONE, [list(map(_alone, each)) for each in figures])
    return judge.weigh(IN_COMPANY, [[_in_company(f, each) for f in each] for each in alone])


def _alone(figure: Figure) -> Candidate[Figure]:
    case, person = figure.case, figure.person
    features = figure.clues | figure.answers
    features |= {
        "the victim": case.answer("victim", person.name),
        "the victim, in part": max(case.answer("victim", word) for word in person.name.split()),
        "the perpetrator": case.answer("perpetrator", person.name),
    }
    entities = [mention.entity for mention in person.mentions[:MENTIONS_READ]]
    tagged = case.reading.entity_states[entities].mean(axis=0)
    states = [4 * tagged / np.linalg.norm(tagged)]
    return Candidate(figure, features, np.concatenate(states))


def _in_company(figure: Figure, chances: dict[Figure, float]) -> Candidate[Figure]:
    others = {other: chance for other, chance in chances.items() if other is not figure}
    sentence = figure.person.introduction.sentence
    beside = [c for other, c in others.items() if other.person.introduction.sentence == sentence]
    features = {
        "alone": 2 * log_odds(chances[figure]),
        "likeliest": chances[figure] > max(others.values(), default=0),
        "other victims": log1p(sum(others.values())),
        "listed": bool(beside),
        "list": log_odds(sum(beside) / len(beside)) if beside else 0,
    }
    return Candidate(figure, features)
