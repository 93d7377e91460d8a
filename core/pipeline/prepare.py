"""Gets a night ready for the desk: copies carried over, the queue ordered, the forms pre-filled."""

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import BusyError, NightdeskError, StorageError
from nightdesk.core.jobs import Progress, no_progress, running_alone
from nightdesk.core.pipeline.ordering import order_queue
from nightdesk.core.places import gazetteer
from nightdesk.core.records import Record
from nightdesk.core.store import copies, queue
from nightdesk.core.store.suggestions import set_models_problem
from nightdesk.core.text import counted


class Prepared(Record, frozen=True):
    waiting: int
    stories: int
    carried: int
    prefilled: int = 0
    models_problem: str | None = None
    """Why the forms were not pre-filled. The order stands all the same."""

    def __str__(self) -> str:
        said = (
            f"{counted(self.waiting, 'article')} waiting, in "
            f"{counted(self.stories, 'story', 'stories')}. "
            f"{counted(self.carried, 'copy', 'copies')} carried over."
        )
        return f"{said} {self.prefilled:,} pre-filled." if self.prefilled else said


def prepare(dataset: Dataset, models: bool = True, progress: Progress = no_progress) -> Prepared:
    """Safe to repeat, to interrupt, and to run while coders work."""
    store = dataset.store
    with running_alone(store.path, "prepare"):  # two runs would hand out the same positions
        carried = order_queue(dataset, progress)
    ordered = Prepared(len(queue.waiting_ids(store)), copies.count_stories(store), carried)
    if not models:
        return ordered
    from nightdesk.core.pipeline.prefill import prefill

    try:
        gazetteer.ensure()
        return replace(ordered, prefilled=prefill(dataset, progress))
    except (BusyError, StorageError):
        raise
    except NightdeskError as error:
        set_models_problem(store, str(error))
        return replace(ordered, models_problem=str(error))
