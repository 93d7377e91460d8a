"""Scores suggestions against labels. Figures are percentages, or None with nothing to score."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from msgspec.structs import astuple

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.records import PartialDate, Record, Report, Suggestion, Values
from nightdesk.core.suggest.added import added_columns, added_fields
from nightdesk.core.suggest.edits import Facts, differences, facts_of, list_edits, pair_up
from nightdesk.core.suggest.thresholds import ALLOWED_SKIP_MISSES

Figures = dict[str, float | None]
Pairs = Sequence[tuple[Facts, Facts]]

PROTEST_KEYS = ("city", "date", "attendees", "tags", "future")
_PLACE_KEYS = ("country", "region", "city")
_DATE_KEYS = ("year", "month", "day")
_VICTIM_KEYS = ("types", "sex", "age_group")
_MANY = 3


class Case(Record, frozen=True):
    """One article under one codebook: what a person reported, and what a model suggested."""

    wanted: tuple[Values, ...]
    given: tuple[Values, ...] = ()
    score: float = 0.0


def case_of(reports: Sequence[Report], suggestion: Suggestion) -> Case:
    given = tuple(report.values for report in suggestion.reports)
    return Case(tuple(report.values for report in reports), given, suggestion.score)


def score(codebook: Codebook, cases: Sequence[Case]) -> Figures:
    if codebook.name == "attacks":
        figures = _attack_figures(codebook, cases)
    else:
        figures = _event_figures(codebook, cases)
    from_blank = count_edits(codebook, [Case(case.wanted) for case in cases])
    ratio = round(from_blank / max(count_edits(codebook, cases), 1), 2)
    return figures | {"edits_saved_ratio": ratio if cases else None}


def count_edits(codebook: Codebook, cases: Iterable[Case]) -> int:
    """The edits that coders would make to put all these suggestions right."""
    if codebook.name == "attacks":
        return sum(_attack_edits(*_primary_attacks(codebook, case)) for case in cases)
    return sum(list_edits(*_events(codebook, case)) for case in cases)


def is_attack(codebook: Codebook, values: Values) -> bool:
    """No violation is HRDsAttack's "unknown", unless the team has removed that field."""
    return bool(values.get("violations")) or all(f.name != "violations" for f in codebook.fields)


def matched_events(codebook: Codebook, case: Case) -> dict[int, int]:
    """Which suggested event, by position, stands for each reported one."""
    if codebook.name == "attacks":
        return {0: 0} if case.given and case.wanted and is_attack(codebook, case.wanted[0]) else {}
    if codebook.name != "protests":
        return pair_up(*_events(codebook, case), lambda w, g: 1 + len(w.items() & g.items()))

    def likeness(wanted: Facts, given: Facts) -> int:
        agreeing = [key for key in PROTEST_KEYS if wanted.get(key) == given.get(key)]
        return len(agreeing) if "city" in agreeing else 0

    return pair_up(*_events(codebook, case), likeness)


def _added_facts(fields: Sequence[Field], values: Values) -> Facts:
    stated = [f for f in fields if values.get(f.name, False) is not False]
    return {field.name: field.kind.identity(values[field.name]) for field in stated}


def _events(codebook: Codebook, case: Case) -> tuple[list[Facts], list[Facts]]:
    keys = PROTEST_KEYS if codebook.name == "protests" else ()

    def facts(values: Values) -> Facts:
        return facts_of(codebook.to_record(values), keys) | _added_facts(
            added_fields(codebook), values
        )

    return list(map(facts, case.wanted)), list(map(facts, case.given))


def _event_figures(codebook: Codebook, cases: Sequence[Case]) -> Figures:
    found = []
    for case in cases:
        wanted, given = _events(codebook, case)
        found += [(wanted[w], given[g]) for w, g in matched_events(codebook, case).items()]
    events = sum(len(case.wanted) + len(case.given) for case in cases)
    figures = _count_figures(codebook.noun, cases) | {"event_f1": _percent(2 * len(found), events)}
    if codebook.name == "protests":
        figures |= {key: _accuracy(found, key) for key in ("date", "future", "attendees")}
        figures["attendees_where_stated"] = _accuracy_where_stated(found, "attendees")
        figures["tag_f1"] = _f1((_members(w, "tags"), _members(g, "tags")) for w, g in found)
    return figures | _added_figures(codebook, found)


def _count_figures(noun: str, cases: Sequence[Case]) -> Figures:
    counts = [(min(len(case.wanted), _MANY), min(len(case.given), _MANY)) for case in cases]
    by_count = [_f1(({w} & {n}, {g} & {n}) for w, g in counts) for n in range(_MANY + 1)]
    weighted = sum(by_count[wanted] or 0 for wanted, _ in counts)
    eventful = sorted(case.score for case in cases if case.wanted)
    threshold = eventful[int(ALLOWED_SKIP_MISSES * len(eventful))] if eventful else 0
    skipped = [case.score < threshold for case in cases if not case.wanted]
    return {
        f"has_{noun}_f1": _f1(({w > 0} - {False}, {g > 0} - {False}) for w, g in counts),
        "skippable": _percent(sum(skipped), len(skipped)),
        "count_weighted_f1": round(weighted / len(cases), 1) if cases else None,
        **{f"count_{count}_f1": figure for count, figure in enumerate(by_count)},
    }


class _Attack(Record, frozen=True):
    """Only an article's first attack is scored, since HRDsAttack labels no other."""

    exists: bool = False
    is_real: bool = False
    facts: Facts = {}
    has_perpetrator: bool = False
    victims: tuple[Facts, ...] = ()
    names: tuple[str | None, ...] = ()
    """Each victim's, letter for letter."""


def _primary_attacks(codebook: Codebook, case: Case) -> tuple[_Attack, _Attack]:
    def attack(values: Values) -> _Attack:
        record = codebook.to_record(values)
        facts = facts_of(record, ("violations", "perpetrator_type", *_PLACE_KEYS))
        if isinstance(date := values.get("date"), PartialDate):
            facts["date"] = astuple(date)
        facts |= _added_facts(added_fields(codebook), values)
        people = codebook.people(values)
        rows = record.get("victims", ()) if people else ()
        victims = tuple(
            facts_of(row, ("name", *_VICTIM_KEYS))
            | _added_facts(added_columns(codebook), person.values)
            for row, person in zip(rows, people, strict=False)
        )
        names = tuple(row.get("name") for row in rows)
        has_perpetrator = bool(record.get("perpetrator_mentioned"))
        return _Attack(True, is_attack(codebook, values), facts, has_perpetrator, victims, names)

    wanted, given = (attack(side[0]) if side else _Attack() for side in (case.wanted, case.given))
    return wanted, given


def _attack_edits(wanted: _Attack, given: _Attack) -> int:
    if not wanted.is_real:
        return int(given.is_real)
    victims = list_edits(wanted.victims, given.victims)
    return (not given.exists) + differences(wanted.facts, given.facts) + victims


def _attack_figures(codebook: Codebook, cases: Sequence[Case]) -> Figures:
    attacks = [_primary_attacks(codebook, case) for case in cases]
    pairs = [(_with_date_parts(w.facts), _with_date_parts(g.facts)) for w, g in attacks]
    mentions = (({w.has_perpetrator} - {False}, {g.has_perpetrator} - {False}) for w, g in attacks)
    violations = (
        (_members(w, "violations") or {"none"}, _members(g, "violations") or {"none"})
        for w, g in pairs
    )
    figures = {
        "perpetrator_mention_f1": _f1(mentions),
        "perpetrator_type": _accuracy(pairs, "perpetrator_type"),
        "violation_f1": _f1(violations),
        **_victim_figures(attacks),
    }
    for key in (*_PLACE_KEYS, *_DATE_KEYS):
        figures[key] = _accuracy(pairs, key)
        figures[f"{key}_where_stated"] = _accuracy_where_stated(pairs, key)
    return figures | _added_figures(codebook, pairs)


def _with_date_parts(facts: Facts) -> Facts:
    date = facts.get("date")
    return facts | dict(zip(_DATE_KEYS, date, strict=True)) if isinstance(date, tuple) else facts


def _victim_figures(attacks: Iterable[tuple[_Attack, _Attack]]) -> Figures:
    """Names must match letter for letter; a victim's other fields count only where they do."""

    def overlap(a: str | None, b: str | None) -> int:
        return 0 if not (a and b) else 2 if a == b else int(a in b or b in a)

    names = overlapping = 0
    found = []
    for wanted, given in attacks:
        names += sum(map(bool, wanted.names + given.names))
        for w, g in pair_up(wanted.names, given.names, overlap).items():
            overlapping += 1
            if wanted.names[w] == given.names[g]:
                found.append((wanted.victims[w], given.victims[g]))
    right = {"name": len(found), "name_fuzzy": overlapping}
    right |= {key: sum(w.get(key) == g.get(key) for w, g in found) for key in _VICTIM_KEYS}
    return {f"victim_{key}_f1": _percent(2 * count, names) for key, count in right.items()}


def _added_figures(codebook: Codebook, pairs: Pairs) -> Figures:
    figures = {}
    for field in added_fields(codebook):
        figures[field.name] = _accuracy(pairs, field.name)
        figures[f"{field.name}_where_stated"] = _accuracy_where_stated(pairs, field.name)
    return figures


def _members(facts: Facts, key: str) -> frozenset[str]:
    members = facts.get(key)
    return members if isinstance(members, frozenset) else frozenset()


def _accuracy(pairs: Pairs, key: str) -> float | None:
    return _percent(sum(wanted.get(key) == given.get(key) for wanted, given in pairs), len(pairs))


def _accuracy_where_stated(pairs: Pairs, key: str) -> float | None:
    return _accuracy([pair for pair in pairs if pair[0].get(key) is not None], key)


def _f1(pairs: Iterable[tuple[Collection[Any], Collection[Any]]]) -> float | None:
    shared = total = 0
    for wanted, given in pairs:
        shared += sum(member in given for member in wanted)
        total += len(wanted) + len(given)
    return _percent(2 * shared, total)


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 1) if whole else None
