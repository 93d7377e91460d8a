"""An event's values: one pure function of its standing reports and the coders' choices."""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

from nightdesk.core.codebook import Codebook, Field, StatusKind
from nightdesk.core.codebook.kinds.fields import combined as combined_columns
from nightdesk.core.codebook.names import fullest_name, is_fuller
from nightdesk.core.dataset.victims import Identities, Victim, victims_of
from nightdesk.core.records import Choice, PartialDate, Person, Place, Value, Values

# A report that an event took place outweighs one that it was called off, and both a plan.
_WEIGHTIEST_FIRST = ("held", "cancelled", "planned")

Reports = Sequence[tuple[int, Values]]
"""Each article's id beside what it reports, oldest first."""


def event_values(
    codebook: Codebook, reports: Reports, choices: Mapping[str, Choice], identities: Identities
) -> Values:
    values = own_values(codebook, reports, choices)
    for field in codebook.fields:
        if field.fields and rows_in(values, field):
            choice, telling = choices.get(field.name), reports
            if choice and choice.article_id is None:
                telling = [(0, values)]
            elif choice and (followed := [r for r in reports if r[0] == choice.article_id]):
                telling = followed[:1]
            victims = victims_of(field, [rows_in(each, field) for _, each in telling], identities)
            inherited = [
                _Inherited(column, telling, values, choices.get(column.defaults_to))
                for column in field.fields
                if column.defaults_to
            ]
            values[field.name] = tuple(_row(field, v, inherited, identities) for v in victims)
    return values


def own_values(codebook: Codebook, reports: Reports, choices: Mapping[str, Choice]) -> Values:
    """The event's values, but with only one report's people."""
    combined = _combined(codebook, [values for _, values in reports])
    by_article = dict(reversed(reports)) if choices else {}
    # The status first, since it decides whether a size is a forecast.
    statuses = [field.name for field in codebook.fields_of(StatusKind)] if choices else []
    for name in sorted(choices, key=lambda name: name not in statuses):
        article_id = choices[name].article_id
        if article_id is None:
            combined = _with(combined, name, choices[name].value)
        elif article_id in by_article and not is_forecast(
            codebook, name, by_article[article_id], combined
        ):
            combined = _with(combined, name, by_article[article_id].get(name))
    return codebook.standardised(combined)


class _Inherited:
    """A column that the event's value stands in for, such as what was done to each victim.

    Each keeps their own reports', or one who was arrested would count as killed because another
    report has a killing. A coder's correction to the event then reaches them all.
    """

    def __init__(
        self, column: Field, reports: Reports, event: Values, choice: Choice | None
    ) -> None:
        self.column = column
        self._kind, self._choice = column.kind, choice
        self._articles = [article_id for article_id, _ in reports]
        self._reported = [values.get(column.defaults_to or "") for _, values in reports]
        self._final = event.get(column.defaults_to or "")
        reported = {term for value in self._reported for term in self._terms(value)}
        self._added = set(self._terms(self._final)) - reported

    def of(self, victim: Victim) -> Value | None:
        """None where the event's value says it all."""
        choice, name, rows = self._choice, self.column.name, victim.rows
        followed = [
            row for row in rows if choice and self._articles[row.report] == choice.article_id
        ]
        rows = followed or rows
        own = [row.person.values.get(name) for row in rows]
        shared = [self._reported[row.report] for row in rows]
        is_list = self._kind.holds is tuple
        told = own if choice and not is_list else [a or b for a, b in zip(own, shared, strict=True)]
        known = [each for each in told if each is not None]
        value = self._kind.combine(known) if known else None
        if choice and is_list:
            had, final = set(self._terms(value)), self._terms(self._final)
            had_all = any(had.issuperset(self._terms(each)) for each in shared)
            gained = self._added if had_all or not had.issubset(final) else set()
            value = tuple(term for term in final if term in had | gained) or None
        return None if self._kind.same(value, self._final) and not any(own) else value

    def _terms(self, value: Value | None) -> list[str]:
        return [] if value is None else self._kind.terms(value)


def _row(
    field: Field, victim: Victim, inherited: Sequence[_Inherited], identities: Identities
) -> Person:
    people = [row.person for row in victim.rows]
    values = people[0].values
    if len(people) > 1:
        values = combined_columns(field.fields, [each.values for each in people])
    code = victim.established or people[0].code
    names = [each.name for each in people if each.name]
    name = fullest_name(names) if len(names) > 1 else next(iter(names), "")
    if fuller := [each for each in identities.names.get(code or "", ()) if is_fuller(each, name)]:
        name = fullest_name(fuller)
    if name and name != values.get("name"):
        values = values | {"name": name}
    for each in inherited:
        values = _with(values, each.column.name, each.of(victim))
    return Person(values, code, tuple(sorted(victim.codes - {code})))


def _combined(codebook: Codebook, reports: Sequence[Values]) -> Values:
    by_status: dict[str, list[Values]] = {status: [] for status in _WEIGHTIEST_FIRST}
    for values in reports:
        by_status[codebook.status(values)].append(values)
    combined: Values = {}
    for field in codebook.fields:
        # A forecast is never attendance.
        for group in [by_status["held"]] if field.kind.is_forecast else by_status.values():
            if known := [values[field.name] for values in group if field.name in values]:
                if field.fields:  # people are not put to a vote
                    known = [each for each in known if field.kind.fits(each)][:1] or known
                combined[field.name] = known[0] if len(known) == 1 else field.kind.combine(known)
                break
    names = {field.name for field in codebook.fields}
    for values in reports:
        # What was coded under a field that the codebook has since dropped is kept.
        combined |= {name: value for name, value in values.items() if name not in names}
    return combined


def _with(values: Values, name: str, value: Value | None) -> Values:
    others = {other: kept for other, kept in values.items() if other != name}
    return others if value is None else others | {name: value}


def is_forecast(codebook: Codebook, name: str, report: Values, event: Values) -> bool:
    """Whether this is a size from a report that came before the event was held."""
    is_size = any(field.name == name and field.kind.is_forecast for field in codebook.fields)
    return is_size and codebook.status(event) == "held" != codebook.status(report)


def date_in(codebook: Codebook, values: Values) -> PartialDate | None:
    value = values.get(field.name) if (field := codebook.date_field) else None
    return value if isinstance(value, PartialDate) else None


def place_in(codebook: Codebook, values: Values) -> Place | None:
    value = values.get(field.name) if (field := codebook.place_field) else None
    return value if isinstance(value, Place) else None


def rows_in(values: Values, field: Field) -> list[Person]:
    return people_in({field.name: values[field.name]}) if field.name in values else []


def people_in(values: Values) -> list[Person]:
    """Unlike `Codebook.people`, also those under a field that the codebook has since dropped."""
    people: list[Person] = []
    for value in values.values():
        if type(value) is tuple and value and type(value[0]) is Person:
            people += cast("tuple[Person, ...]", value)
    return people


def with_rows(values: Values, change: Callable[[Person], Person]) -> Values:
    """The values with each row of people changed."""
    if not people_in(values):
        return values
    listed = {name: people_in({name: value}) for name, value in values.items()}
    return values | {name: tuple(map(change, rows)) for name, rows in listed.items() if rows}
