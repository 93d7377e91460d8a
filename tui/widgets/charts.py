"""Tables and charts as lines of text. Length and height carry the figures, never colour."""

from collections.abc import Sequence
from math import ceil

from textual.content import Content

from nightdesk.core.dataset.statistics import Statistic, Table
from nightdesk.tui.text import fit, line, width_of, wrap
from nightdesk.tui.themes import CHART, QUIET, STRONG

TIMELINE_HEIGHT = 8
TIMELINE_FOOT = 3
"""The lines under a timeline's columns: its axis, the axis' labels and its peak."""
LONGEST_BAR = 50
SHORTEST_BAR = 10
_UPWARD = " ▁▂▃▄▅▆▇█"


def table_lines(table: Table, width: int) -> list[Content]:
    """With its title, after a blank line, and its note."""
    if not table.rows:
        body = [line(("   nothing yet", QUIET))]
    elif table.chart == "timeline":
        body = timeline(table, width)
    else:
        body = _rows(table, width)
    notes = (line((f"   {note}", QUIET)) for note in table.note.splitlines())
    foot = [each for note in notes for each in wrap(note, width, 3)]
    return [line(), line((f" {table.title}", STRONG)), *body, *foot]


def bar(number: float, most: float, width: int) -> str:
    """Lower than its line, so that the bars of a table do not run into one block."""
    return "▆" * ceil(_eighths(number, most, max(0, width)) / 8)


def timeline(table: Table, width: int, height: int = TIMELINE_HEIGHT) -> list[Content]:
    """A column for each period or, where there are too many, for several of them together."""
    labels, numbers = [str(row[0]) for row in table.rows], [_number(row[1]) for row in table.rows]
    peak = f"   Most in {labels[numbers.index(max(numbers))]}: {max(numbers):,}."
    together = ceil(len(numbers) / max(1, width - len(f"{sum(numbers):,}") - 6))
    if together > 1:
        peak += f" A column adds up {together} {table.header[0]}s."
        labels = labels[::together]
        numbers = [sum(numbers[at : at + together]) for at in range(0, len(numbers), together)]
    elif numbers.index(max(numbers)) < len(numbers) - 1:
        peak += f" In {labels[-1]}: {numbers[-1]:,}."
    most = max(numbers)
    margin = len(f"{most:,}") + 3
    each = max(1, min(9, (width - margin - 3) // len(numbers)))
    filled = max(1, each - 1)
    eighths = [_eighths(number, most, height) for number in numbers]
    lines = []
    for level in reversed(range(height)):
        blocks = (_UPWARD[min(8, max(0, tall - 8 * level))] for tall in eighths)
        axis = f"{most:,} ┤" if level == height - 1 else "│"
        columns = "".join((block * filled).ljust(each) for block in blocks)
        lines.append(line((axis.rjust(margin + 2), QUIET), (columns, CHART)))
    every = ceil((len(labels[0]) + 2) / each)
    marked = labels[::every]
    ticks = "".join("┬".ljust(every * each, "─") for _ in marked)[: len(labels) * each]
    names = "".join(label.ljust(every * each) for label in marked).rstrip()
    while margin + 2 + len(names) > width and " " in names:
        names = names.rpartition(" ")[0].rstrip()
    below = ("0 └".rjust(margin + 2) + ticks, " " * (margin + 2) + names, peak)
    return [*lines, *(line((text, QUIET)) for text in below)]


def _rows(table: Table, width: int) -> list[Content]:
    header = table.header or ("",) * len(table.rows[0])
    texts = [
        [_figure(cell, name in table.shares) for name, cell in zip(header, row, strict=True)]
        for row in table.rows
    ]
    label_width, *widths = (
        max(map(width_of, column)) for column in zip(header, *texts, strict=True)
    )
    room = width - 4 - sum(each + 2 for each in widths)
    label_width = max(8, min(label_width, room - (SHORTEST_BAR + 2 if table.chart else 0)))
    bar_width = min(LONGEST_BAR, room - label_width - 2) if table.chart else 0
    charted = header.index(table.charted) if table.charted else 1
    numbers = [_number(row[charted]) for row in table.rows]
    most = 1 if header[charted] in table.shares else max(numbers)

    def laid_out(cells: Sequence[str], drawn: str = "", style: str = "") -> list[Content]:
        first, *rest = wrap(cells[0], label_width, 2)
        figures = "".join(
            cell.rjust(each + 2) for cell, each in zip(cells[1:], widths, strict=True)
        )
        text = f"   {fit(first, label_width).plain}{figures}"
        return [
            line((text, style), "  " * bool(drawn), (drawn, CHART)),
            *(line("   ", r) for r in rest),
        ]

    lines = laid_out(header, style=QUIET) if table.header else []
    for cells, number in zip(texts, numbers, strict=True):
        lines += laid_out(cells, bar(number, most, bar_width))
    return lines


def _eighths(number: float, most: float, cells: int) -> int:
    """Rounded up, so that one is never drawn as none."""
    return ceil(8 * cells * number / most) if most else 0


def _number(cell: Statistic) -> float:
    return cell if isinstance(cell, int | float) else 0


def _figure(cell: Statistic, is_share: bool) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, float):
        return f"{cell:.0%}" if is_share else f"{cell:.2f}" if abs(cell) <= 1 else f"{cell:.1f}"
    return cell if isinstance(cell, str) else f"{cell:,}"
