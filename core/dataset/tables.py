"""The shape in which every statistic is handed to a screen, a terminal or a program."""

from typing import Literal

from nightdesk.core.records import Record

Cell = str | int | float | None
"""None where there is nothing to measure, which is not 0."""


class Table(Record, frozen=True):
    title: str
    header: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    """Each is a label and then its figures."""
    note: str = ""
    chart: Literal["bars", "timeline"] | None = None
    shares: tuple[str, ...] = ()
    """The columns that hold a fraction of 1."""
    charted: str = ""
    """The column that is drawn, where that is not the first figure."""


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
