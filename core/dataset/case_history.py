"""A victim's attacks and case updates in order of time, and where that leaves their case."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from nightdesk.core.codebook.dates import iso
from nightdesk.core.dataset.base import BaseDataset
from nightdesk.core.dataset.event_values import date_in, people_in
from nightdesk.core.records import CaseState, CaseUpdate, Event, Person
from nightdesk.core.store import rulings
from nightdesk.core.store.candidates import events_with_people
from nightdesk.core.store.people import surviving_code


class UpdateKind(NamedTuple):
    label: str
    state: CaseState | None = None
    """What it leaves the case at. Some news changes nothing."""


UPDATE_KINDS = {
    "released": UpdateKind("released", "released"),
    "released_on_bail": UpdateKind("released on bail", "released"),
    "charged": UpdateKind("charged", "charged"),
    "on_trial": UpdateKind("on trial", "charged"),
    "sentenced": UpdateKind("sentenced", "sentenced"),
    "acquitted": UpdateKind("acquitted", "cleared"),
    "charges_dropped": UpdateKind("charges dropped", "cleared"),
    "in_custody": UpdateKind("in custody", "detained"),
    "died_in_custody": UpdateKind("died in custody", "dead"),
    "house_arrest": UpdateKind("under house arrest", "detained"),
    "pardoned": UpdateKind("pardoned", "cleared"),
    "exiled": UpdateKind("exiled or deported", "released"),
    "escaped": UpdateKind("escaped", "released"),
    "still_missing": UpdateKind("still missing", "missing"),
    "found_alive": UpdateKind("found alive and free", "released"),
    "found_dead": UpdateKind("found dead", "dead"),
    "died": UpdateKind("died otherwise", "dead"),
    "perpetrator_charged": UpdateKind("perpetrator charged"),
    "perpetrator_convicted": UpdateKind("perpetrator convicted"),
    "other": UpdateKind("other news"),
}
"""By the name that files give each, the commonest first."""

_IN_COURT: Collection[CaseState] = ("charged", "sentenced", "cleared")
"""A case has at most one of these, and one of the others: a sentence may be served or suspended."""

_LEFT_BY: dict[str, CaseState] = {
    "killing": "dead",
    "enforced_disappearance": "missing",
    "kidnapping": "missing",
    "arbitrary_detention": "detained",
}
"""Where a violation leaves its victim. Of several in one attack, the first here counts."""


class Attack(NamedTuple):
    """An event, as one of its victims suffered it."""

    event: Event
    victim: Person
    """With their own violations spelled out."""
    date: str | None


class Status(NamedTuple):
    """One thing that is true of a case now."""

    state: CaseState
    since: str | None
    attack: int
    """The number of the event that it goes back to."""


Step = Attack | CaseUpdate


def attacks_by_victim(dataset: BaseDataset, events: Iterable[Event]) -> dict[str, list[Attack]]:
    """By the code that each victim is counted under."""
    found = defaultdict(list)
    for event in events:
        if codebook := dataset.all_codebooks.get(event.codebook):
            date = date_in(codebook, event.values)
            for row in people_in(codebook.spelled_out(event.values)):
                found[row.code or ""].append(Attack(event, row, iso(date) if date else None))
    return found


def in_order(attacks: Iterable[Attack], updates: Iterable[CaseUpdate]) -> list[Step]:
    """An attack stands at the start of its day, month or year, and an update at the end of its.

    So a release "in March" follows an arrest on 13 March. An attack with no date comes first.
    """
    steps: list[Step] = [*attacks, *updates]
    return sorted(steps, key=lambda s: s.date or "" if isinstance(s, Attack) else f"{s.date}~")


def with_attacks(steps: Sequence[Step]) -> Iterator[tuple[Step, int]]:
    """Each step beside the number of the event that it goes back to.

    That is the latest attack that took the victim away or, failing one, the latest of any kind.
    """
    attack = next((step for step in steps if isinstance(step, Attack)), None)
    if attack is None:
        return
    for step in steps:
        if isinstance(step, Attack) and (_state_after(step) or not _state_after(attack)):
            attack = step
        yield step, attack.event.number


def status_after(steps: Sequence[Step]) -> list[Status]:
    """Where the victim is, then how they stand in court, as far as either is known."""
    whereabouts: Status | None = None
    in_court: Status | None = None
    for step, attack in with_attacks(steps):
        if (state := _state_after(step)) is None:
            continue
        if state in _IN_COURT:
            in_court = Status(state, step.date, attack)
        elif whereabouts and whereabouts.state == state and isinstance(step, CaseUpdate):
            continue  # it only confirms what was known
        elif not whereabouts or whereabouts.state != "dead" or _is_sign_of_life(step):
            whereabouts = Status(state, step.date, attack)
    return [status for status in (whereabouts, in_court) if status]


def counted_histories(dataset: BaseDataset, codes: Collection[str]) -> dict[str, list[Step]]:
    """For each of these that a victim is counted under, their steps but for the retracted ones."""
    store = dataset.store
    by_victim = attacks_by_victim(dataset, events_with_people(store, codes))
    attacks = {code: by_victim[code] for code in codes if code in by_victim}
    counted_as = {
        other: code for code, own in attacks.items() for each in own for other in each.victim.codes
    }
    updates = defaultdict(list)
    if made := rulings.case_updates(store, counted_as):
        retracted = rulings.retracted_articles(store)
        for update in made:
            if update.article_id not in retracted:
                updates[counted_as[update.code]].append(update)
    return {code: in_order(own, updates[code]) for code, own in attacks.items()}


def refresh_cases(dataset: BaseDataset, codes: Collection[str]) -> None:
    """Work out again where these people's cases stand. Their events must be up to date."""
    states = [
        (status.state, status.attack, code)
        for code, steps in counted_histories(dataset, codes).items()
        for status in status_after(steps)
    ]
    rulings.cache_case_states(dataset.store, codes, states)


def updates_by_attack(dataset: BaseDataset) -> dict[tuple[int, str], list[CaseUpdate]]:
    """Every update that counts, in order of time, by its attack's number and its victim's code."""
    store = dataset.store
    updated = {surviving_code(store, code) for code in rulings.updated_people(store)}
    codes = {
        row.code
        for event in events_with_people(store, updated)
        for row in people_in(event.values)
        if row.code and not updated.isdisjoint(row.codes)
    }
    found = defaultdict(list)
    for code, steps in counted_histories(dataset, codes).items():
        for step, attack in with_attacks(steps):
            if isinstance(step, CaseUpdate):
                found[attack, code].append(step)
    return dict(found)


def _is_sign_of_life(step: Step) -> bool:
    """Nothing else follows a death: an arrest of that same month must have come before it."""
    return isinstance(step, CaseUpdate) and step.kind == "found_alive"


def _state_after(step: Step) -> CaseState | None:
    if isinstance(step, CaseUpdate):
        return UPDATE_KINDS[step.kind].state
    suffered = step.victim.values.get("violations")
    violations = suffered if isinstance(suffered, tuple) else ()
    return next((state for name, state in _LEFT_BY.items() if name in violations), None)
