"""An event's values: one pure function of its standing reports and the coders' choices."""

from collections.abc import Mapping, Sequence

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.records import Choice, PartialDate, Person, Place, Value, Values

# A report that an event took place outweighs one that it was called off, and both a plan.
_WEIGHTIEST_FIRST = ("held", "cancelled", "planned")


def event_values(
    codebook: Codebook, reports: Sequence[tuple[int, Values]], choices: Mapping[str, Choice]
) -> Values:
    """`reports` pairs each article's id with what it reports, oldest first."""
    combinable = codebook.combinable([values for _, values in reports])
    by_status: dict[str, list[Values]] = {status: [] for status in _WEIGHTIEST_FIRST}
    for values in combinable:
        by_status[codebook.status(values)].append(values)
    combined: Values = {}
    for field in codebook.fields:
        # A forecast is never attendance.
        for group in [by_status["held"]] if field.kind.name == "size" else by_status.values():
            if known := group and [values[field.name] for values in group if field.name in values]:
                combined[field.name] = known[0] if len(known) == 1 else field.kind.combine(known)
                break
    fields = {field.name: field for field in codebook.fields}
    for values in combinable:
        # What was coded under a field that the codebook has since dropped is kept.
        combined |= {name: value for name, value in values.items() if name not in fields}
    followed: dict[str, Values] = {}
    for name, choice in choices.items():
        own = [
            each
            for (at, _), each in zip(reports, combinable, strict=True)
            if at == choice.article_id
        ]
        if own:
            followed[name] = own[0]
        if own or choice.article_id is None:
            combined.pop(name, None)
            if (chosen := own[0].get(name) if own else choice.value) is not None:
                combined[name] = chosen
    for name, values in followed.items():
        if name in fields and is_forecast(codebook, fields[name], values, combined):
            others = {other: choice for other, choice in choices.items() if other != name}
            return event_values(codebook, reports, others)
    return combined


def is_forecast(codebook: Codebook, field: Field, report: Values, event: Values) -> bool:
    """Whether this is a size from a report that came before the event was held."""
    return field.kind.name == "size" and codebook.status(event) == "held" != codebook.status(report)


def date_in(codebook: Codebook, values: Values) -> PartialDate | None:
    value = _first_of_kind(codebook, values, "date")
    return value if isinstance(value, PartialDate) else None


def place_in(codebook: Codebook, values: Values) -> Place | None:
    value = _first_of_kind(codebook, values, "place")
    return value if isinstance(value, Place) else None


def people_in(values: Values) -> list[Person]:
    """Unlike `Codebook.people`, also those under a field that the codebook has since dropped."""
    lists = (value for value in values.values() if isinstance(value, tuple))
    return [row for rows in lists for row in rows if isinstance(row, Person)]


def _first_of_kind(codebook: Codebook, values: Values, kind: str) -> Value | None:
    field = codebook.field_of_kind(kind)
    return values.get(field.name) if field else None
