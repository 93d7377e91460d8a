"""Puts a form's values into comparable facts, pairs two lists of them, and measures the pairs.

A figure is a percentage, or None with nothing to score.
"""

import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from nightdesk.core.codebook import Codebook, Field, load_codebooks
from nightdesk.core.records import Record, Report, Suggestion, Values
from nightdesk.core.suggest.labels import is_background

Item = TypeVar("Item")
Figures = dict[str, float | None]
Facts = dict[str, Hashable]
"""What a form says, in comparable form. A blank field has no key."""
Pairs = Sequence[tuple[Facts, Facts]]
_SYNONYMS = {"hk": "cn", "new york city": "new york"}


class ScoringCase(Record, frozen=True):
    """One article under one codebook: what a person reported, and what a model suggested."""

    wanted: tuple[Values, ...]
    given: tuple[Values, ...] = ()
    score: float = 0.0
    background: frozenset[int] = frozenset()
    """Positions of the wanted events that the article only recalls, which need not be coded."""


def case_of(reports: Sequence[Report], suggestion: Suggestion) -> ScoringCase:
    wanted, given = (tuple(each.values for each in side) for side in (reports, suggestion.reports))
    background = frozenset(n for n, report in enumerate(reports) if is_background(report))
    return ScoringCase(wanted, given, suggestion.score, background)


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


def added_fields(codebook: Codebook) -> list[Field]:
    """Those that the built-in codebook of that name lacks, or has as another kind."""
    built_in = load_codebooks().get(codebook.name)
    return _lacking(codebook.fields, built_in.fields if built_in else ())


def added_columns(codebook: Codebook) -> list[Field]:
    people = (
        book and book.people_field for book in (codebook, load_codebooks().get(codebook.name))
    )
    return _lacking(*(field.fields if field else () for field in people))


def added_facts(fields: Sequence[Field], values: Values) -> Facts:
    stated = [f for f in fields if values.get(f.name, False) is not False]
    return {field.name: field.kind.identity(values[field.name]) for field in stated}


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


def percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 1) if whole else None


def accuracy(pairs: Pairs, key: str) -> float | None:
    return percent(sum(wanted.get(key) == given.get(key) for wanted, given in pairs), len(pairs))


def accuracy_where_stated(pairs: Pairs, key: str) -> float | None:
    return accuracy([pair for pair in pairs if pair[0].get(key) is not None], key)


def f1(pairs: Iterable[tuple[Collection[Any], Collection[Any]]]) -> float | None:
    shared = total = 0
    for wanted, given in pairs:
        shared += sum(member in given for member in wanted)
        total += len(wanted) + len(given)
    return percent(2 * shared, total)


def members(facts: Facts, key: str) -> frozenset[str]:
    members = facts.get(key)
    return members if isinstance(members, frozenset) else frozenset()


def added_figures(codebook: Codebook, pairs: Pairs) -> Figures:
    figures = {}
    for field in added_fields(codebook):
        figures[field.name] = accuracy(pairs, field.name)
        figures[f"{field.name}_where_stated"] = accuracy_where_stated(pairs, field.name)
    return figures


def _lacking(fields: Sequence[Field], known: Sequence[Field]) -> list[Field]:
    kinds = {field.name: type(field.kind) for field in known}
    return [field for field in fields if kinds.get(field.name) is not type(field.kind)]
