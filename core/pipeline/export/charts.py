"""Draws a table's first figure as an SVG file, which any browser or word processor opens."""

from collections.abc import Iterator
from html import escape
from math import ceil, floor, log10
from textwrap import shorten, wrap

from nightdesk.core.dataset.statistics import Table
from nightdesk.core.text import clean_line

MOST_BARS = 40
_WIDTH, _MARGIN = 880, 32
_PLOT_HEIGHT, _BAR_PITCH, _LINE = 300, 24, 18
_LETTER = 7.2
"""The width of an average letter, in pixels. SVG cannot measure or wrap text."""
_LONGEST_LABEL = 48
_INK, _QUIET, _GRID, _BAR = "#1f2933", "#5f6b7a", "#dde2e8", "#2f6f9f"


def svg_chart(table: Table) -> str:
    """The title, the chart, and the table's note beneath it."""
    labels = [str(row[0]) for row in table.rows]
    figures = [row[1] if isinstance(row[1], int | float) else 0 for row in table.rows]
    top, notes = _MARGIN + 3 * _LINE, table.note.splitlines()
    if not labels:
        marks, bottom = [_text(_MARGIN, top, "No events.")], top
    elif table.chart == "timeline":
        marks, bottom = list(_columns(labels, figures, top)), top + _PLOT_HEIGHT + _LINE
    else:
        if len(labels) > MOST_BARS:
            notes.append(f"The first {MOST_BARS} of {len(labels):,} rows are drawn.")
        marks = list(_bars(labels[:MOST_BARS], figures[:MOST_BARS], top))
        bottom = top + _BAR_PITCH * min(len(labels), MOST_BARS)
    lines = [line for note in notes for line in wrap(note, int((_WIDTH - 2 * _MARGIN) / 6.5))]
    height = bottom + _LINE * (len(lines) + 1) + _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
            f'viewBox="0 0 {_WIDTH} {height}" font-family="sans-serif" font-size="12" role="img">',
            f"<title>{_safe(table.title)}</title>",
            f'<rect width="{_WIDTH}" height="{height}" fill="#fff"/>',
            _text(_MARGIN, _MARGIN + 8, table.title, _INK, 'font-size="19" font-weight="bold"'),
            _text(_MARGIN, _MARGIN + 28, table.header[1]),
            *marks,
            *(_text(_MARGIN, bottom + _LINE * at, line) for at, line in enumerate(lines, 2)),
            "</svg>\n",
        ]
    )


def _columns(labels: list[str], figures: list[float], top: int) -> Iterator[str]:
    step = _round_step(max(figures))
    most = step * max(1, ceil(max(figures) / step))
    left, base = _MARGIN + _LETTER * len(f"{most:,}") + 8, top + _PLOT_HEIGHT
    pitch = (_WIDTH - _MARGIN - left) / len(labels)
    for tick in range(0, most + 1, step):
        y = base - _PLOT_HEIGHT * tick / most
        yield f'<path d="M{left:.1f} {y:.1f}H{_WIDTH - _MARGIN}" stroke="{_GRID}"/>'
        yield _text(left - 8, y + 4, f"{tick:,}", more='text-anchor="end"')
    every = ceil((len(labels[0]) + 2) * _LETTER / pitch)
    width = pitch * 0.8 if pitch > 4 else pitch
    for at, (label, figure) in enumerate(zip(labels, figures, strict=True)):
        middle, height = left + pitch * (at + 0.5), _PLOT_HEIGHT * figure / most
        if figure:
            yield _bar(middle - width / 2, base - height, width, height, label, figure)
        if at % every == 0 and middle + len(label) * _LETTER / 2 < _WIDTH:
            yield f'<path d="M{middle:.1f} {base}v4" stroke="{_QUIET}"/>'
            yield _text(middle, base + _LINE, label, more='text-anchor="middle"')
        if pitch > _LETTER * len(f"{max(figures):,}"):
            yield _text(middle, base - height - 5, f"{figure:,}", _INK, 'text-anchor="middle"')


def _bars(labels: list[str], figures: list[float], top: int) -> Iterator[str]:
    short = [shorten(label, _LONGEST_LABEL, placeholder="…") for label in labels]
    left, most = _MARGIN + _LETTER * max(map(len, short)) + 8, max(figures) or 1
    room = _WIDTH - _MARGIN - left - _LETTER * len(f"{most:,}") - 6
    for at, (label, figure) in enumerate(zip(labels, figures, strict=True)):
        y, length = top + _BAR_PITCH * at, room * figure / most
        yield _text(left - 8, y + 13, short[at], _INK, 'text-anchor="end"')
        yield _bar(left, y, length, _BAR_PITCH - 6, label, figure)
        yield _text(left + length + 6, y + 13, f"{figure:,}", _INK)


def _round_step(most: float) -> int:
    """1, 2 or 5 times a power of ten, for at most six steps up the axis."""
    power: int = 10 ** max(0, floor(log10(max(most, 1) / 6)))
    return next(each * power for each in (1, 2, 5, 10) if 6 * each * power >= most)


def _bar(x: float, y: float, width: float, height: float, label: str, figure: float) -> str:
    box = f'x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}"'
    return f'<rect {box} fill="{_BAR}"><title>{_safe(label)}: {figure:,}</title></rect>'


def _text(x: float, y: float, text: str, colour: str = _QUIET, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" {more}>{_safe(text)}</text>'


def _safe(text: str) -> str:
    return escape(clean_line(text))
