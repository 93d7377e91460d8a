"""Statistics as tables and charts. Length and height carry the figures, never colour."""

from collections.abc import Sequence
from math import ceil

from nightdesk.core.dataset.tables import Cell, Table
from nightdesk.tui.lines import Line, line, padded, width_of, wrap
from nightdesk.tui.styles import QUIET, STRONG

TIMELINE_HEIGHT = 8
LONGEST_BAR = 50
SHORTEST_BAR = 10
_ACROSS = " ▏▎▍▌▋▊▉█"
_UPWARD = " ▁▂▃▄▅▆▇█"


def table_lines(table: Table, width: int) -> list[Line]:
    if not table.rows:
        body = [line(("   nothing yet", QUIET))]
    elif table.chart == "timeline":
        body = _timeline(table, width)
    else:
        body = _rows(table, width)
    note = wrap(line((f"   {table.note}", QUIET)), width, 3) if table.note else []
    return [[], line((f" {table.title}", STRONG)), *body, *note]


def _rows(table: Table, width: int) -> list[Line]:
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
    numbers = [_number(row[1]) for row in table.rows]
    most = 1 if header[1] in table.shares else max(numbers)

    def laid_out(cells: Sequence[str], bar: str = "") -> list[str]:
        first, *rest = (each[-1].text for each in wrap(line(cells[0] or " "), label_width, 2))
        figures = "".join(
            cell.rjust(each + 2) for cell, each in zip(cells[1:], widths, strict=True)
        )
        return [
            f"   {padded(first, label_width)}{figures}  {bar}".rstrip(),
            *(f"     {s}" for s in rest),
        ]

    lines = [line((each, QUIET)) for each in laid_out(header) if table.header]
    for cells, number in zip(texts, numbers, strict=True):
        lines += map(line, laid_out(cells, _bar(number, most, bar_width)))
    return lines


def _timeline(table: Table, width: int) -> list[Line]:
    labels, numbers = [str(row[0]) for row in table.rows], [_number(row[1]) for row in table.rows]
    most = max(numbers)
    margin = len(f"{most:,}") + 3
    each = max(1, min(6, (width - margin - 3) // len(numbers)))
    filled = max(1, each - 1)
    eighths = [_eighths(number, most, TIMELINE_HEIGHT) for number in numbers]
    lines = []
    for level in reversed(range(TIMELINE_HEIGHT)):
        blocks = (_UPWARD[min(8, max(0, height - 8 * level))] for height in eighths)
        axis = f"{most:,} ┤" if level == TIMELINE_HEIGHT - 1 else "│"
        columns = "".join((block * filled).ljust(each) for block in blocks)
        lines.append(line((axis.rjust(margin + 2), QUIET), columns))
    every = ceil((len(labels[0]) + 2) / each)
    marked = [label for n, label in enumerate(labels) if n % every == 0]
    ticks = "".join("┬".ljust(every * each, "─") for _ in marked)[: len(labels) * each]
    names = "".join(label.ljust(every * each) for label in marked).rstrip()
    while margin + 2 + len(names) > width and " " in names:
        names = names.rpartition(" ")[0].rstrip()
    peak = f"   Most in {labels[numbers.index(most)]}: {most:,}. In {labels[-1]}: {numbers[-1]:,}."
    below = ("0 └".rjust(margin + 2) + ticks, " " * (margin + 2) + names, peak)
    return [*lines, *(line((text, QUIET)) for text in below)]


def _bar(number: float, most: float, width: int) -> str:
    whole, part = divmod(_eighths(number, most, max(0, width)), 8)
    return "█" * whole + _ACROSS[part].strip()


def _eighths(number: float, most: float, cells: int) -> int:
    """Rounded up, so that one is never drawn as none."""
    return ceil(8 * cells * number / most) if most else 0


def _number(cell: Cell) -> float:
    return cell if isinstance(cell, int | float) else 0


def _figure(cell: Cell, is_share: bool) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, float):
        return f"{cell:.0%}" if is_share else f"{cell:.2f}" if abs(cell) <= 1 else f"{cell:.1f}"
    return cell if isinstance(cell, str) else f"{cell:,}"
