"""Which of the people named are victims."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nightdesk.core.codebook.names import name_likeness
from nightdesk.core.records import Person, Report
from nightdesk.core.suggest.asking import Answer
from nightdesk.core.suggest.attacks.case import Case, evened
from nightdesk.core.suggest.attacks.context import part_features
from nightdesk.core.suggest.attacks.fates import FATE, fate_prompt
from nightdesk.core.suggest.attacks.people import Named, find_people
from nightdesk.core.suggest.attacks.picks import coded_victims
from nightdesk.core.suggest.judges import Candidate, Head, Judge
from nightdesk.core.suggest.reader import Reader

_MOST_ASKED = 20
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
_PROMISING = 0.4


@dataclass(frozen=True, eq=False)
class Figure:
    """Someone named in a case who may be its victim."""

    case: Case
    person: Named
    clues: dict[str, float]
    fate: Answer

    def coded_in(self, reports: Sequence[Report]) -> Person | None:
        spellings = {mention.text for mention in self.person.mentions if " " in mention.text}
        for row in coded_victims(reports):
            name = str(row.values.get("name", ""))
            if name in spellings or name_likeness(name, self.person.name) >= _SAME_PERSON:
                return row
        return None

    @cached_property
    def answers(self) -> dict[str, float]:
        return {
            f"{cue}: {word}": self.fate.log_chance(cue, word) / 4 + 2
            for cue in FATE.cues
            for word in FATE.words
        }


def find_figures(cases: Sequence[Case], reader: Reader) -> list[list[Figure]]:
    shortlists = list(map(_shortlist, cases))
    prompts = [
        fate_prompt(case.reading, person)
        for case, shortlist in zip(cases, shortlists, strict=True)
        for person in shortlist
    ]
    fates = iter(FATE.ask(reader, prompts))
    return [
        [Figure(case, person, clues, next(fates)) for person, clues in shortlist.items()]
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


VICTIM = Head("victim", _is_victim, c=0.06)


def weigh_victims(figures: Sequence[Sequence[Figure]], judge: Judge) -> list[dict[Figure, float]]:
    return judge.weigh(VICTIM, [list(map(_candidate, each)) for each in figures])


def _candidate(figure: Figure) -> Candidate[Figure]:
    case, person = figure.case, figure.person
    features = {
        **figure.clues,
        **figure.answers,
        "the victim": case.answer("victim", person.name),
        "the victim, in part": max(case.answer("victim", word) for word in person.name.split()),
        "the perpetrator": case.answer("perpetrator", person.name),
    }
    states = [8 * evened(figure.fate.state(cue)) for cue in FATE.cues]
    return Candidate(figure, features, np.concatenate([*states, 4 * case.topic]))
