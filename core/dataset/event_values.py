"""An event's values: one pure function of its standing reports and the coders' choices."""

from collections.abc import Mapping, Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Choice, PartialDate, Person, Place, Value, Values

# A report that an event took place outweighs one that it was called off, and both a plan.
_WEIGHT = {"planned": 0, "cancelled": 1, "held": 2}


def event_values(
    codebook: Codebook, reports: Sequence[tuple[int, Values]], choices: Mapping[str, Choice]
) -> Values:
    """`reports` pairs each article's id with what it reports, oldest first."""
    combinable = codebook.combinable([values for _, values in reports])
    by_status = [
        [values for values in combinable if codebook.status(values) == status]
        for status in sorted(_WEIGHT, key=_WEIGHT.__getitem__, reverse=True)
    ]
    combined: Values = {}
    for field in codebook.fields:
        # A forecast is never attendance.
        for group in by_status[:1] if field.kind.name == "size" else by_status:
            if known := [values[field.name] for values in group if field.name in values]:
                value = known[0] if len(known) == 1 else field.kind.combine(known)
                combined[field.name] = value
                break
    for _, values in reports:
        # What was coded under a field that the codebook has since dropped is kept.
        combined |= {name: values[name] for name in values.keys() - _names(codebook)}
    for name, choice in choices.items():
        followed = [values for article_id, values in reports if article_id == choice.article_id]
        if choice.article_id is None or followed:
            combined.pop(name, None)
            if (chosen := followed[0].get(name) if followed else choice.value) is not None:
                combined[name] = chosen
    return combined


def date_in(codebook: Codebook, values: Values) -> PartialDate | None:
    value = _first_of_kind(codebook, values, "date")
    return value if isinstance(value, PartialDate) else None


def place_in(codebook: Codebook, values: Values) -> Place | None:
    value = _first_of_kind(codebook, values, "place")
    return value if isinstance(value, Place) else None


def people_in(values: Values) -> list[Person]:
    lists = (value for value in values.values() if isinstance(value, tuple))
    return [row for rows in lists for row in rows if isinstance(row, Person)]


def _first_of_kind(codebook: Codebook, values: Values, kind: str) -> Value | None:
    field = codebook.field_of_kind(kind)
    return values.get(field.name) if field else None


def _names(codebook: Codebook) -> set[str]:
    return {field.name for field in codebook.fields}
