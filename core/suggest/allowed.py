"""Keeps suggestions within a codebook from which a team has taken fields, columns or options."""

from collections.abc import Sequence

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.records import Guess, Person, SuggestedReport, Suggestion, Value, Values


def within_codebook(suggestion: Suggestion, codebook: Codebook) -> Suggestion:
    return replace(
        suggestion,
        reports=tuple(_report(report, codebook.fields) for report in suggestion.reports),
        spare=tuple(_report(report, codebook.fields) for report in suggestion.spare),
    )


def _report(report: SuggestedReport, fields: Sequence[Field]) -> SuggestedReport:
    values = allowed_values(report.values, fields)

    def guess(field: Field) -> Guess:
        made, kept = report.guesses[field.name], values.get(field.name)
        others = [None if each is None else _value(each, field) for each in made.alternatives]
        is_intact = bool(field.fields) or kept == report.values.get(field.name)
        alternatives = tuple(
            each for n, each in enumerate(others) if each not in (kept, *others[:n])
        )
        return replace(made, sure=made.sure and is_intact, alternatives=alternatives)

    guesses = {field.name: guess(field) for field in fields if field.name in report.guesses}
    return replace(report, values=values, guesses=guesses)


def allowed_values(values: Values, fields: Sequence[Field]) -> Values:
    kept = {f.name: _value(values[f.name], f) for f in fields if f.name in values}
    return {name: value for name, value in kept.items() if value is not None}


def _value(value: Value, field: Field) -> Value | None:
    options = [option.name for option in field.kind.options]
    if not field.kind.fits(value):
        return None
    if isinstance(value, tuple) and field.fields:
        people = (row for row in value if isinstance(row, Person))
        return tuple(
            replace(row, values=allowed_values(row.values, field.fields)) for row in people
        )
    if isinstance(value, tuple) and options:
        return tuple(name for name in value if name in options) or None
    return None if isinstance(value, str) and options and value not in options else value
