"""An event in one line, and two events side by side."""

from collections.abc import Iterator

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset import Dataset
from nightdesk.core.records import Event
from nightdesk.core.text import counted
from nightdesk.tui.lines import Line, columns, line, wrap
from nightdesk.tui.styles import PLAIN, QUIET, STRONG, UNSURE

LABEL_WIDTH = 16


def event_text(dataset: Dataset, event: Event) -> str:
    """With the venue and any names, which a summary leaves out: this is for the team's eyes."""
    codebook = dataset.all_codebooks.get(event.codebook)
    if codebook is None:
        return f"needs the codebook {event.codebook}"
    first = {"status": 0, "date": 1, "place": 2, "people": 3}
    fields = sorted(codebook.fields, key=lambda field: first.get(field.kind.name, len(first)))
    shown = (
        field.kind.show(value)
        for field in fields
        if field.kind.name != "flag"
        and (value := event.values.get(field.name)) != field.kind.default
    )
    return " · ".join(filter(None, shown))


def event_line(dataset: Dataset, event: Event) -> Line:
    return line((f"{event.number:>6}  ", QUIET), event_text(dataset, event))


def event_heading(event: Event) -> str:
    return f"event {event.number} ({counted(event.articles, 'article')})"


def side_by_side(codebook: Codebook, left: Event, right: Event, width: int) -> Iterator[Line]:
    half = (width - LABEL_WIDTH - 3) // 2

    def row(label: Line, cells: list[Line]) -> list[Line]:
        one, other = (wrap(cell, half, 2)[:3] for cell in cells)
        height = max(len(one), len(other))
        both = columns(one, other, (half, half), height, line((" │ ", QUIET)))
        return columns([label], both, (LABEL_WIDTH, width - LABEL_WIDTH), height, [])

    yield from row([], [line((event_heading(each), STRONG)) for each in (left, right)])
    for field in codebook.fields:
        values = [each.values.get(field.name) for each in (left, right)]
        if values != [field.kind.default] * 2:
            differs = not field.kind.same(*values)
            label = line((" ≠ " if differs else "   ", UNSURE), (field.label, QUIET))
            style = STRONG if differs else PLAIN
            yield from row(label, [line((field.kind.show(each) or "—", style)) for each in values])
