"""An event's values: one pure function of its standing reports and the coders' choices."""

from collections.abc import Mapping, Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Choice, PartialDate, Person, Place, Value, Values

# A report that an event took place outweighs one that it was called off, and both a plan.
_WEIGHTIEST_FIRST = ("held", "cancelled", "planned")


def event_values(
    codebook: Codebook, reports: Sequence[tuple[int, Values]], choices: Mapping[str, Choice]
) -> Values:
    """`reports` pairs each article's id with what it reports, oldest first."""
    combinable = codebook.combinable([values for _, values in reports])
    combined = _combined(codebook, combinable)
    if not choices:
        return combined
    by_article: dict[int | None, Values] = {}
    for (article_id, _), values in zip(reports, combinable, strict=True):
        by_article.setdefault(article_id, values)
    # The status first, since it decides whether a size is a forecast.
    for name in sorted(choices, key=lambda name: _kind_of(codebook, name) != "status"):
        followed = by_article.get(choices[name].article_id)
        if choices[name].article_id is None:
            combined = _with(combined, name, choices[name].value)
        elif followed is not None and not is_forecast(codebook, name, followed, combined):
            combined = _with(combined, name, followed.get(name))
    return combined


def _combined(codebook: Codebook, reports: Sequence[Values]) -> Values:
    by_status: dict[str, list[Values]] = {status: [] for status in _WEIGHTIEST_FIRST}
    for values in reports:
        by_status[codebook.status(values)].append(values)
    combined: Values = {}
    for field in codebook.fields:
        # A forecast is never attendance.
        for group in [by_status["held"]] if field.kind.name == "size" else by_status.values():
            if known := [values[field.name] for values in group if field.name in values]:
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
    is_size = _kind_of(codebook, name) == "size"
    return is_size and codebook.status(event) == "held" != codebook.status(report)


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


def _kind_of(codebook: Codebook, name: str) -> str | None:
    return next((field.kind.name for field in codebook.fields if field.name == name), None)


def _first_of_kind(codebook: Codebook, values: Values, kind: str) -> Value | None:
    field = codebook.field_of_kind(kind)
    return values.get(field.name) if field else None
