"""Scores suggestions against labels, and counts the edits that would put them right.

Figures are percentages, or None with nothing to score.
"""

import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import astuple, replace

from nightdesk.core.codebook import Codebook, Field, load_codebooks
from nightdesk.core.codebook.dates import iso
from nightdesk.core.records import Article, PartialDate, Record, Report, Span, Suggestion, Values
from nightdesk.core.suggest.labels import is_background
from nightdesk.core.text import paragraph_spans

Item = TypeVar("Item")
Figures = dict[str, float | None]
Facts = dict[str, Hashable]
"""What a form says, in comparable form. A blank field has no key."""
Pairs = Sequence[tuple[Facts, Facts]]

ALLOWED_SKIP_MISSES = 0.017
"""The share of articles with an event that title triage may offer to skip."""
PROTEST_KEYS = ("city", "date", "attendees", "tags", "future")
_PLACE_KEYS = ("country", "region", "city")
_DATE_KEYS = ("year", "month", "day")
_VICTIM_KEYS = ("types", "sex", "age_group")
_MANY = 3
_SYNONYMS = {"hk": "cn", "new york city": "new york"}


class ScoringCase(Record, frozen=True):
    """One article under one codebook: what a person reported, and what a model suggested."""

    wanted: tuple[Values, ...]
    given: tuple[Values, ...] = ()
    score: float = 0.0
    background: frozenset[int] = frozenset()
    """Positions of the wanted events that the article only recalls, which need not be coded."""


def score(codebook: Codebook, cases: Sequence[ScoringCase], main_only: bool = False) -> Figures:
    """`main_only` scores an article's first attack alone, as HRDsAttack labels no other."""
    if codebook.name != "attacks":
        figures = _event_figures(codebook, cases)
    else:
        figures = (_main_attack_figures if main_only else _every_attack_figures)(codebook, cases)
    from_blank = count_edits(codebook, [replace(case, given=()) for case in cases], main_only)
    ratio = round(from_blank / max(count_edits(codebook, cases, main_only), 1), 2)
    return figures | {"edits_saved_ratio": ratio if cases else None}


def case_of(reports: Sequence[Report], suggestion: Suggestion) -> ScoringCase:
    wanted, given = (tuple(each.values for each in side) for side in (reports, suggestion.reports))
    background = frozenset(n for n, report in enumerate(reports) if is_background(report))
    return ScoringCase(wanted, given, suggestion.score, background)


def count_edits(codebook: Codebook, cases: Iterable[ScoringCase], main_only: bool = False) -> int:
    """The edits that coders would make to put all these suggestions right."""
    if codebook.name != "attacks":
        return sum(list_edits(*_events(codebook, case)) for case in cases)
    if main_only:
        return sum(_main_attack_edits(*_primary_attacks(codebook, case)) for case in cases)
    return sum(_every_attack_edits(*_all_attacks(codebook, case)) for case in cases)


def digest_figures(
    codebook: Codebook, digested: Iterable[tuple[Article, Sequence[Report], Sequence[Span]]]
) -> Figures:
    """How much of the text is folded away, and how much of what was coded stays in sight."""
    folded = words = 0
    events, phrases = [], []
    for article, reports, digest in digested:
        text = article.text or ""
        spans = digest or [Span(0, len(text))]
        shown = " ".join(text[span.start : span.end] for span in spans)
        words += len(text.split())
        folded += len(text.split()) - len(shown.split())
        paragraphs = {0} | {
            number
            for number, each in enumerate(paragraph_spans(text), start=1)
            if any(span.start < each.end and each.start < span.end for span in spans)
        }
        for report in (each for each in reports if each.evidence and not is_background(each)):
            events.append(not paragraphs.isdisjoint(report.evidence))
            record = codebook.to_record(report.values) | report.extras
            stated = [record.get(key) for key in ("size_text", "date_text", "city")]
            stated += [row.values.get("name") for row in codebook.people(report.values)]
            phrases += [
                phrase.lower() in f"{article.title} {shown}".lower()
                for phrase in stated
                if isinstance(phrase, str) and phrase.lower() in text.lower()
            ]
    return {
        "words_folded": percent(folded, words),
        "events_shown": percent(sum(events), len(events)),
        "phrases_shown": percent(sum(phrases), len(phrases)),
    }


def added_fields(codebook: Codebook) -> list[Field]:
    """Those that the built-in codebook of that name lacks, or has as another kind."""
    built_in = load_codebooks().get(codebook.name)
    return _lacking(codebook.fields, built_in.fields if built_in else ())


def added_columns(codebook: Codebook) -> list[Field]:
    people = (
        book and book.people_field for book in (codebook, load_codebooks().get(codebook.name))
    )
    return _lacking(*(field.fields if field else () for field in people))


def is_attack(codebook: Codebook, values: Values) -> bool:
    """No violation is HRDsAttack's "unknown", unless the team has removed that field."""
    return bool(values.get("violations")) or all(f.name != "violations" for f in codebook.fields)


def matched_events(codebook: Codebook, case: ScoringCase) -> dict[int, int]:
    """Which suggested event, by position, stands for each reported one."""
    if codebook.name == "attacks":
        return pair_up(*_all_attacks(codebook, case), _same_attack)
    if codebook.name != "protests":
        return pair_up(*_events(codebook, case), lambda w, g: 1 + len(w.items() & g.items()))

    def likeness(wanted: Facts, given: Facts) -> int:
        agreeing = [key for key in PROTEST_KEYS if wanted.get(key) == given.get(key)]
        return len(agreeing) if "city" in agreeing else 0

    return pair_up(*_events(codebook, case), likeness)


class _Whole(Record, frozen=True):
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


class _Attack(Record, frozen=True):
    """Only an article's first attack is scored, since HRDsAttack labels no other."""

    exists: bool = False
    is_real: bool = False
    facts: Facts = {}
    has_perpetrator: bool = False
    victims: tuple[Facts, ...] = ()
    names: tuple[str | None, ...] = ()
    """Each victim's, letter for letter."""


def percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 1) if whole else None


def facts_of(record: Mapping[str, Any], keys: Sequence[str]) -> Facts:
    """Case, accents and the order of a list make no difference. "No" is as good as a blank."""
    facts: Facts = {}
    for key in keys:
        value = record.get(key)
        if isinstance(value, str):
            letters = unicodedata.normalize("NFKD", value)
            words = "".join(c for c in letters if not unicodedata.combining(c)).casefold().split()
            value = _SYNONYMS.get(" ".join(words), " ".join(words))
        elif isinstance(value, list | tuple):
            value = frozenset(value)
        if value is not False and value not in (None, "", "unknown", frozenset()):
            facts[key] = value
    return facts


def differences(ours: Facts, theirs: Facts) -> int:
    return sum(ours.get(key) != theirs.get(key) for key in ours.keys() | theirs.keys())


def pair_up(
    wanted: Sequence[Item], given: Sequence[Item], likeness: Callable[[Item, Item], int]
) -> dict[int, int]:
    """Positions in `wanted` to positions in `given`, likest first. Unlike ones stay single."""
    scores = {(w, g): likeness(a, b) for w, a in enumerate(wanted) for g, b in enumerate(given)}
    pairs: dict[int, int] = {}
    for w, g in sorted(scores, key=lambda pair: -scores[pair]):
        if scores[w, g] > 0 and w not in pairs and g not in pairs.values():
            pairs[w] = g
    return pairs


def list_edits(wanted: Sequence[Facts], given: Sequence[Facts]) -> int:
    """A row is corrected, a field an edit, unless deleting it and adding another is quicker."""

    def starting_over(right: Facts) -> int:
        return 1 + len(right)

    pairs = pair_up(wanted, given, lambda w, g: 1 + starting_over(w) - differences(w, g))
    deletions = len(given) - len(pairs)
    return deletions + sum(
        differences(right, given[pairs[number]]) if number in pairs else starting_over(right)
        for number, right in enumerate(wanted)
    )


def _lacking(fields: Sequence[Field], known: Sequence[Field]) -> list[Field]:
    kinds = {field.name: type(field.kind) for field in known}
    return [field for field in fields if kinds.get(field.name) is not type(field.kind)]


def _added_facts(fields: Sequence[Field], values: Values) -> Facts:
    stated = [f for f in fields if values.get(f.name, False) is not False]
    return {field.name: field.kind.identity(values[field.name]) for field in stated}


def _events(codebook: Codebook, case: ScoringCase) -> tuple[list[Facts], list[Facts]]:
    keys = PROTEST_KEYS if codebook.name == "protests" else ()

    def facts(values: Values) -> Facts:
        return facts_of(codebook.to_record(values), keys) | _added_facts(
            added_fields(codebook), values
        )

    return list(map(facts, case.wanted)), list(map(facts, case.given))


def _event_figures(codebook: Codebook, cases: Sequence[ScoringCase]) -> Figures:
    found = []
    for case in cases:
        wanted, given = _events(codebook, case)
        found += [(wanted[w], given[g]) for w, g in matched_events(codebook, case).items()]
    events = sum(len(case.wanted) + len(case.given) for case in cases)
    figures = _count_figures(codebook.noun, cases) | {"event_f1": percent(2 * len(found), events)}
    if codebook.name == "protests":
        figures |= {key: _accuracy(found, key) for key in ("date", "future", "attendees")}
        figures["attendees_where_stated"] = _accuracy_where_stated(found, "attendees")
        figures["tag_f1"] = _f1((_members(w, "tags"), _members(g, "tags")) for w, g in found)
    return figures | _added_figures(codebook, found)


def _count_figures(noun: str, cases: Sequence[ScoringCase]) -> Figures:
    counts = [(min(len(case.wanted), _MANY), min(len(case.given), _MANY)) for case in cases]
    by_count = [_f1(({w} & {n}, {g} & {n}) for w, g in counts) for n in range(_MANY + 1)]
    weighted = sum(by_count[wanted] or 0 for wanted, _ in counts)
    eventful = sorted(case.score for case in cases if case.wanted)
    threshold = eventful[int(ALLOWED_SKIP_MISSES * len(eventful))] if eventful else 0
    skipped = [case.score < threshold for case in cases if not case.wanted]
    return {
        f"has_{noun}_f1": _f1(({w > 0} - {False}, {g > 0} - {False}) for w, g in counts),
        "skippable": percent(sum(skipped), len(skipped)),
        "count_weighted_f1": round(weighted / len(cases), 1) if cases else None,
        **{f"count_{count}_f1": figure for count, figure in enumerate(by_count)},
    }


def _all_attacks(codebook: Codebook, case: ScoringCase) -> tuple[list[_Whole], list[_Whole]]:
    def whole(values: Values, is_background: bool = False) -> _Whole:
        record = codebook.to_record(values)
        facts = facts_of(record, ("violations", "perpetrator_type"))
        if isinstance(date := values.get("date"), PartialDate) and iso(date):
            facts["date"] = iso(date)
        if place := facts_of(record, ("country", "city")):
            facts["place"] = frozenset(place.items())
        rows = record.get("victims") or ()
        victims = tuple(
            facts_of(row, ("name", "size", *_VICTIM_KEYS))
            | _added_facts(added_columns(codebook), person.values)
            for row, person in zip(rows, codebook.people(values), strict=False)
        )
        return _Whole(facts | _added_facts(added_fields(codebook), values), victims, is_background)

    wanted = [
        whole(values, position in case.background)
        for position, values in enumerate(case.wanted)
        if is_attack(codebook, values)
    ]
    return wanted, list(map(whole, case.given))


def _corrections(wanted: _Whole, given: _Whole) -> int:
    return differences(wanted.facts, given.facts) + list_edits(wanted.victims, given.victims)


def _every_attack_edits(wanted: list[_Whole], given: list[_Whole]) -> int:
    """A background attack may be left out, and is kept only if it needs no correction."""

    def typing(attack: _Whole) -> int:
        return 0 if attack.is_background else 1 + _corrections(attack, _Whole())

    def saved(right: _Whole, ours: _Whole) -> int:
        if right.is_background:
            return int(not _corrections(right, ours))
        return max(0, 1 + typing(right) - _corrections(right, ours))

    savings = (saved(wanted[w], given[g]) for w, g in pair_up(wanted, given, saved).items())
    return sum(map(typing, wanted)) + len(given) - sum(savings)


def _same_attack(wanted: _Whole, given: _Whole) -> int:
    """They share a named victim or, if either names nobody, two of deed, day and place."""
    shared = sum(any(_same_victim(a, b) for b in given.named) for a in wanted.named)
    agreeing = sum(
        wanted.facts.get(k) == given.facts.get(k) for k in ("violations", "date", "place")
    )
    is_unnamed = not (wanted.named and given.named)
    return 4 * shared + agreeing if shared or (is_unnamed and agreeing > 1) else 0


def _same_victim(wanted: Facts, given: Facts) -> int:
    """One name may have up to two words more than the other, but a first name alone is no match."""
    right, ours = (set(str(row["name"]).split()) for row in (wanted, given))
    fewer, more = sorted((right, ours), key=len)
    is_inside = fewer <= more and len(fewer) >= min(2, len(right)) and len(more - fewer) <= 2
    agreeing = sum(wanted.get(key) == given.get(key) for key in ("violations", "date", "city"))
    return (is_inside + (right == ours)) * (4 + agreeing)


def _every_attack_figures(codebook: Codebook, cases: Sequence[ScoringCase]) -> Figures:
    """A field's figure is over the named victims who were found."""
    attacks = [_all_attacks(codebook, case) for case in cases]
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
        "has_attack_f1": _f1(([1] * bool(w), [1] * bool(g)) for w, g in clear),
        "out_of_scope_left_blank": percent(sum(blanks), len(blanks)),
        "victim_recall": percent(len(found), wanted_count),
        "victim_f1": percent(2 * len(found), wanted_count + given_count),
        **{key: _accuracy(found, key) for key in keys},
        "case_f1": percent(2 * whole, wanted_count + given_count),
        **_added_figures(codebook, found),
    }


def _primary_attacks(codebook: Codebook, case: ScoringCase) -> tuple[_Attack, _Attack]:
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


def _main_attack_edits(wanted: _Attack, given: _Attack) -> int:
    if not wanted.is_real:
        return int(given.is_real)
    victims = list_edits(wanted.victims, given.victims)
    return (not given.exists) + differences(wanted.facts, given.facts) + victims


def _main_attack_figures(codebook: Codebook, cases: Sequence[ScoringCase]) -> Figures:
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
    return {f"victim_{key}_f1": percent(2 * count, names) for key, count in right.items()}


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
    return percent(sum(wanted.get(key) == given.get(key) for wanted, given in pairs), len(pairs))


def _accuracy_where_stated(pairs: Pairs, key: str) -> float | None:
    return _accuracy([pair for pair in pairs if pair[0].get(key) is not None], key)


def _f1(pairs: Iterable[tuple[Collection[Any], Collection[Any]]]) -> float | None:
    shared = total = 0
    for wanted, given in pairs:
        shared += sum(member in given for member in wanted)
        total += len(wanted) + len(given)
    return percent(2 * shared, total)
