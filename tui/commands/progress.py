"""Progress bars on standard error, for a person who is watching."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from nightdesk.core.jobs import Progress, no_progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each task. Under cron or in a pipe there are none."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as rich
    from rich.console import Console

    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    tasks: dict[str, rich.TaskID] = {}

    def show(task: str, done: int, total: int) -> None:
        if task not in tasks:
            tasks[task] = bars.add_task(task, total=total or None)
        bars.update(tasks[task], completed=done, total=total or None)

    with bars:
        yield show
