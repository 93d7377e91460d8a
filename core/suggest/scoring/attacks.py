"""Scores attacks in two ways: every attack of an article, or only its main one.

The second is how HRDsAttack is scored, since it labels no other.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import astuple

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import iso
from nightdesk.core.records import PartialDate, Record, Values
from nightdesk.core.suggest.scoring.facts import (
    Facts,
    Figures,
    ScoringCase,
    accuracy,
    accuracy_where_stated,
    added_columns,
    added_facts,
    added_fields,
    added_figures,
    differences,
    f1,
    facts_of,
    list_edits,
    members,
    pair_up,
    percent,
)

_PLACE_KEYS = ("country", "region", "city")
_DATE_KEYS = ("year", "month", "day")
_VICTIM_KEYS = ("types", "sex", "age_group")


class _Attack(Record, frozen=True):
    """An attack, when every attack of an article is scored."""

    facts: Facts = {}
    """The town and the country are one fact, since they are typed together."""
    victims: tuple[Facts, ...] = ()
    is_background: bool = False

    @property
    def named(self) -> list[Facts]:
        """A row for each named victim, with the attack's facts."""
        place = self.facts.get("place")
        parts = dict(place) if isinstance(place, frozenset) else {}
        shared = self.facts | parts | {"background": self.is_background}
        return [shared | victim for victim in self.victims if "name" in victim]


class _MainAttack(Record, frozen=True):
    """Only an article's first attack is scored, since HRDsAttack labels no other."""

    exists: bool = False
    is_real: bool = False
    facts: Facts = {}
    has_perpetrator: bool = False
    victims: tuple[Facts, ...] = ()
    names: tuple[str | None, ...] = ()
    """Each victim's, letter for letter."""


def is_attack(codebook: Codebook, values: Values) -> bool:
    """No violation is HRDsAttack's "unknown", unless the team has removed that field."""
    return bool(values.get("violations")) or all(f.name != "violations" for f in codebook.fields)


def all_attacks(codebook: Codebook, case: ScoringCase) -> tuple[list[_Attack], list[_Attack]]:
    def whole(values: Values, is_background: bool = False) -> _Attack:
        record = codebook.to_record(values)
        facts = facts_of(record, ("violations", "perpetrator_type"))
        if isinstance(date := values.get("date"), PartialDate) and iso(date):
            facts["date"] = iso(date)
        if place := facts_of(record, ("country", "city")):
            facts["place"] = frozenset(place.items())
        rows = record.get("victims") or ()
        victims = tuple(
            facts_of(row, ("name", "size", *_VICTIM_KEYS))
            | added_facts(added_columns(codebook), person.values)
            for row, person in zip(rows, codebook.people(values), strict=False)
        )
        return _Attack(facts | added_facts(added_fields(codebook), values), victims, is_background)

    wanted = [
        whole(values, position in case.background)
        for position, values in enumerate(case.wanted)
        if is_attack(codebook, values)
    ]
    return wanted, list(map(whole, case.given))


def same_attack(wanted: _Attack, given: _Attack) -> int:
    """They share a named victim or, if either names nobody, two of deed, day and place."""
    shared = sum(any(_same_victim(a, b) for b in given.named) for a in wanted.named)
    agreeing = sum(
        wanted.facts.get(k) == given.facts.get(k) for k in ("violations", "date", "place")
    )
    is_unnamed = not (wanted.named and given.named)
    return 4 * shared + agreeing if shared or (is_unnamed and agreeing > 1) else 0


def every_attack_edits(wanted: list[_Attack], given: list[_Attack]) -> int:
    """A background attack may be left out, and is kept only if it needs no correction."""

    def typing(attack: _Attack) -> int:
        return 0 if attack.is_background else 1 + _corrections(attack, _Attack())

    def saved(right: _Attack, ours: _Attack) -> int:
        if right.is_background:
            return int(not _corrections(right, ours))
        return max(0, 1 + typing(right) - _corrections(right, ours))

    savings = (saved(wanted[w], given[g]) for w, g in pair_up(wanted, given, saved).items())
    return sum(map(typing, wanted)) + len(given) - sum(savings)


def every_attack_figures(codebook: Codebook, cases: Sequence[ScoringCase]) -> Figures:
    """A field's figure is over the named victims who were found."""
    attacks = [all_attacks(codebook, case) for case in cases]
    found, wanted_count, given_count = [], 0, 0
    for sides in attacks:
        wanted, given = ([row for attack in side for row in attack.named] for side in sides)
        pairs = [(wanted[w], given[g]) for w, g in pair_up(wanted, given, _same_victim).items()]
        found += [pair for pair in pairs if not pair[0]["background"]]
        wanted_count += sum(not row["background"] for row in wanted)
        given_count += len(given) - sum(bool(row["background"]) for row, _ in pairs)
    clear = [(w, g) for w, g in attacks if not (w and all(each.is_background for each in w))]
    blanks = [not given for wanted, given in attacks if not wanted]
    essentials = ("violations", "date", "country")
    whole = sum(all(w.get(key) == g.get(key) for key in essentials) for w, g in found)
    keys = (*essentials, "city", "perpetrator_type", *_VICTIM_KEYS)
    return {
        "has_attack_f1": f1(([1] * bool(w), [1] * bool(g)) for w, g in clear),
        "out_of_scope_left_blank": percent(sum(blanks), len(blanks)),
        "victim_recall": percent(len(found), wanted_count),
        "victim_f1": percent(2 * len(found), wanted_count + given_count),
        **{key: accuracy(found, key) for key in keys},
        "case_f1": percent(2 * whole, wanted_count + given_count),
        **added_figures(codebook, found),
    }


def main_attacks(codebook: Codebook, case: ScoringCase) -> tuple[_MainAttack, _MainAttack]:
    def attack(values: Values) -> _MainAttack:
        record = codebook.to_record(values)
        facts = facts_of(record, ("violations", "perpetrator_type", *_PLACE_KEYS))
        if isinstance(date := values.get("date"), PartialDate):
            facts["date"] = astuple(date)
        facts |= added_facts(added_fields(codebook), values)
        people = codebook.people(values)
        rows = record.get("victims", ()) if people else ()
        victims = tuple(
            facts_of(row, ("name", *_VICTIM_KEYS))
            | added_facts(added_columns(codebook), person.values)
            for row, person in zip(rows, people, strict=False)
        )
        names = tuple(row.get("name") for row in rows)
        has_perpetrator = bool(record.get("perpetrator_mentioned"))
        return _MainAttack(
            True, is_attack(codebook, values), facts, has_perpetrator, victims, names
        )

    wanted, given = (
        attack(side[0]) if side else _MainAttack() for side in (case.wanted, case.given)
    )
    return wanted, given


def main_attack_edits(wanted: _MainAttack, given: _MainAttack) -> int:
    if not wanted.is_real:
        return int(given.is_real)
    victims = list_edits(wanted.victims, given.victims)
    return (not given.exists) + differences(wanted.facts, given.facts) + victims


def main_attack_figures(codebook: Codebook, cases: Sequence[ScoringCase]) -> Figures:
    attacks = [main_attacks(codebook, case) for case in cases]
    pairs = [(_with_date_parts(w.facts), _with_date_parts(g.facts)) for w, g in attacks]
    mentions = (({w.has_perpetrator} - {False}, {g.has_perpetrator} - {False}) for w, g in attacks)
    violations = (
        (members(w, "violations") or {"none"}, members(g, "violations") or {"none"})
        for w, g in pairs
    )
    figures = {
        "perpetrator_mention_f1": f1(mentions),
        "perpetrator_type": accuracy(pairs, "perpetrator_type"),
        "violation_f1": f1(violations),
        **_victim_figures(attacks),
    }
    for key in (*_PLACE_KEYS, *_DATE_KEYS):
        figures[key] = accuracy(pairs, key)
        figures[f"{key}_where_stated"] = accuracy_where_stated(pairs, key)
    return figures | added_figures(codebook, pairs)


def _corrections(wanted: _Attack, given: _Attack) -> int:
    return differences(wanted.facts, given.facts) + list_edits(wanted.victims, given.victims)


def _same_victim(wanted: Facts, given: Facts) -> int:
    """One name may have up to two words more than the other, but a first name alone is no match."""
    right, ours = (set(str(row["name"]).split()) for row in (wanted, given))
    fewer, more = sorted((right, ours), key=len)
    is_inside = fewer <= more and len(fewer) >= min(2, len(right)) and len(more - fewer) <= 2
    agreeing = sum(wanted.get(key) == given.get(key) for key in ("violations", "date", "city"))
    return (is_inside + (right == ours)) * (4 + agreeing)


def _with_date_parts(facts: Facts) -> Facts:
    date = facts.get("date")
    return facts | dict(zip(_DATE_KEYS, date, strict=True)) if isinstance(date, tuple) else facts


def _victim_figures(attacks: Iterable[tuple[_MainAttack, _MainAttack]]) -> Figures:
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
    return {f"victim_{key}_f1": percent(2 * count, names) for key, count in right.items()}
