"""The fictional sample night, with real models filling it in behind the desk."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.pipeline.prepare import prepare

SAMPLE_NIGHT = Path(__file__).with_name("sample_night.jsonl")


def load_sample_night(dataset: Dataset, coder: str) -> None:
    """Safe to repeat: a second demo takes up where the first was left."""
    import_file(dataset, SAMPLE_NIGHT, coder)
    prepare(dataset, models=False)


@contextmanager
def prefilling_behind(database: Path) -> Iterator[None]:
    """In a process of its own, since the desk never waits for a model."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-m", __name__, str(database)]
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield
        finally:
            process.terminate()


if __name__ == "__main__":
    with Dataset.open(sys.argv[1]) as demo:
        prepare(demo)
