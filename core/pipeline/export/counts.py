"""A finished count: its rows, its table and its chart, and how they leave."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec

from nightdesk.core.codebook import Part
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.statistics import Table
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.tables import write_csv
from nightdesk.core.pipeline.export.charts import svg_chart
from nightdesk.core.pipeline.export.destinations import Destination, as_text, sending
from nightdesk.core.records import Record

FORMATS = ("csv", "svg", "json")
NOT_GIVEN = "not given"
_MOST_PERIODS = 5000


class Count(Record, frozen=True):
    """The result of `count`: a row for each group, with its figures."""

    groups: tuple[str, ...]
    figures: tuple[str, ...]
    """`events`, and then `attendees` and `unsized`, or `victims`, or all of them."""
    rows: Sequence[tuple[Any, ...]]
    """A row has its groups, None where one is not known, and then its figures."""
    title: str
    caption: str
    """The query, in words that may leave."""
    notes: tuple[str, ...]
    totals: tuple[int, ...]
    """Each event counts once here, however many rows it is in."""
    parts: tuple[Part, ...]
    exact: bool = False

    def records(self) -> list[dict[str, Any]]:
        names = self.groups + self.figures
        return [dict(zip(names, row, strict=False)) for row in self.rows]

    def labels(self, row: tuple[Any, ...]) -> list[str]:
        """A row's groups as people read them: Ohio for `OH`."""
        pairs = zip(self.parts, row, strict=False)
        return [NOT_GIVEN if label is None else part.show(label) for part, label in pairs]

    def table(self, figure: str = "events") -> Table:
        """Every figure, with a bar for one of them, and the totals in its note."""
        at = len(self.groups)
        rows = tuple((" · ".join(self.labels(row)) or "all", *row[at:]) for row in self.rows)
        header = (" · ".join(self.groups), *self.figures)
        note = "\n".join(filter(None, (self.caption, self.in_all, *self.notes)))
        return Table(self.title, header, rows, note, "bars", charted=self._checked(figure))

    @property
    def in_all(self) -> str:
        totals = zip(self.figures, self.totals, strict=True)
        return f"In all: {', '.join(f'{name} {total:,}' for name, total in totals)}."

    @property
    def is_over_time(self) -> bool:
        return len(self.parts) == 1 and self.parts[0].is_time

    def _checked(self, figure: str) -> str:
        if figure not in self.figures:
            raise NightdeskError(f"This count has no {figure}, but {', '.join(self.figures)}.")
        return figure

    def chart(self, figure: str = "events") -> Table:
        """One figure: over time, with the quiet periods put in, or else as a bar for each row."""
        at = len(self.groups) + self.figures.index(self._checked(figure))
        said = [each for each in (self.caption, self.in_all, *self.notes) if each]
        notes = said.copy()
        make = partial(Table, self.title, (", ".join(self.groups), figure))
        if self.is_over_time:
            known = {row[0]: row[at] for row in self.rows}
            if undated := known.pop(None, 0):
                notes.append(f"Not shown, for want of a {self.groups[0]}: {undated:,}.")
            if periods := _every_period(list(known)):
                rows = tuple((period, known.get(period, 0)) for period in periods)
                return make(rows, "\n".join(notes), "timeline")
        rows = tuple((" · ".join(self.labels(row)) or "all", row[at]) for row in self.rows)
        if not (self.parts and (self.parts[0].is_time or self.parts[0].is_number)):
            rows = tuple(sorted(rows, key=itemgetter(1), reverse=True))
        return make(rows, "\n".join(said), "bars")


def write_count(
    dataset: Dataset,
    result: Count,
    out: Destination,
    format: str | None = None,
    *,
    figure: str = "events",
    coder: str | None = None,
) -> None:
    """As a table in CSV or JSON, or as an SVG chart of one figure. It goes into the export log.

    Without a `format`, the ending of the file's name decides.
    """
    format = format or (Path(out).suffix[1:].lower() if isinstance(out, Path | str) else "")
    if format not in FORMATS:
        raise NightdeskError("End the file's name in .csv or .json, or in .svg for a chart.")
    chart = result.chart(figure) if format == "svg" else None
    with sending(dataset, out, logged(result, format), coder=coder, has_names=False) as file:
        if chart:
            file.write(svg_chart(chart).encode())
        elif format == "json":
            file.write(msgspec.json.encode(result.records()) + b"\n")
        else:
            with as_text(file) as text:
                write_csv(text, result.groups + result.figures, result.rows)


def logged(result: Count, format: str) -> str:
    """What the export log says of a count."""
    what = f"count by {', '.join(result.groups)}" if result.groups else "count"
    return " · ".join(filter(None, (what, format, result.caption, "exact" * result.exact)))


def _every_period(periods: list[str]) -> list[str]:
    """From the first to the last. None if they are of mixed lengths, or too far apart to draw."""
    if len({len(period) for period in periods}) != 1:
        return []
    first, last = min(periods), max(periods)
    if "W" in first or len(first) == len("2026-03-13"):
        start, step = date.fromisoformat(first), 7 if "W" in first else 1
        span = (date.fromisoformat(last) - start).days
        days = (start + timedelta(n) for n in range(0, min(span, _MOST_PERIODS * step) + 1, step))
        every = ["{:04}-W{:02}".format(*d.isocalendar()) if step > 1 else str(d) for d in days]
    else:
        years = [f"{year:04}" for year in range(int(first[:4]), int(last[:4]) + 1)]
        months = (f"{year}-{month:02}" for year in years for month in range(1, 13))
        every = years if first in years else [each for each in months if first <= each <= last]
    return every if len(every) <= _MOST_PERIODS else []
