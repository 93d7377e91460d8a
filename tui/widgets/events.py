"""Events as text: one in a line, and two side by side."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.dataset import Dataset
from nightdesk.core.records import Event, Person, Values
from nightdesk.tui.text import Part, columns, joined, line
from nightdesk.tui.themes import QUIET, STRONG, UNSURE

LABEL_WIDTH = 15
_DOT = (" · ", QUIET)


def values_line(codebook: Codebook, values: Values) -> Content:
    """With the venue and any names, which a summary leaves out: this is for the team's eyes."""
    first = [
        codebook.status_field,
        codebook.date_field,
        codebook.place_field,
        codebook.people_field,
    ]
    fields = [*filter(None, first), *(each for each in codebook.fields if each not in first)]
    shown = (
        (field.kind.show(value), colour_of(field))
        for field in fields
        if (value := values.get(field.name)) != field.kind.default and not isinstance(value, bool)
    )
    return joined(_DOT, shown)


def event_line(dataset: Dataset, event: Event) -> Content:
    if codebook := dataset.all_codebooks.get(event.codebook):
        return values_line(codebook, event.values)
    return line((f"needs the codebook {event.codebook}", QUIET))


def event_heading(event: Event) -> str:
    return f"event {event.number} ({event.backing})"


def person_line(field: Field, person: Person) -> Content:
    """One row of a people field, with the name first."""
    about = (
        column.kind.show(person.values[column.name])
        for column in field.fields
        if column.name != "name" and column.name in person.values
    )
    return joined(", ", [(person.name or "group", colour_of(field)), *about])


def two_headings(left: Part, right: Part, width: int) -> list[Content]:
    """To stand over `side_by_side`."""
    return _row("", [left], [right], width)


def side_by_side(
    codebook: Codebook, left: Values | None, right: Values | None, width: int
) -> Iterator[Content]:
    """A row for each field that either side has, marked where they differ. None is no event."""
    for field in codebook.fields:
        one, other = ((values or {}).get(field.name) for values in (left, right))
        if one in (None, field.kind.default) and one == other:
            continue
        if field.kind.same(one, other):
            label, style = line("  ", (field.label, QUIET)), ""
        else:
            label, style = line(("≠ ", UNSURE), field.label), STRONG
        cells = (
            [each.stylize(style) if style else each for each in _cell(codebook, field, values)]
            for values in (left, right)
        )
        yield from _row(label, next(cells), next(cells), width)


def colour_of(field: Field) -> str:
    return f"${field.kind.colour}" if field.kind.colour else ""


def _cell(codebook: Codebook, field: Field, values: Values | None) -> list[Content]:
    if values is None:
        return [line(("no such event", QUIET))]
    if field == codebook.people_field and (people := codebook.people(values)):
        return [person_line(field, person) for person in people]
    return [line((field.kind.show(values.get(field.name)) or "—", colour_of(field)))]


def _row(label: Part, left: Sequence[Part], right: Sequence[Part], width: int) -> list[Content]:
    half = (width - LABEL_WIDTH - 6) // 2
    return columns([[label], left, right], [LABEL_WIDTH, half, half], (" │ ", "$edge"))
