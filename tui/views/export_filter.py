"""The export's filter, typed as in search."""

from collections.abc import Callable
from functools import partial

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.query import LONGEST
from nightdesk.core.dataset.selection import Selector
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.export.selection import ExportFilter
from nightdesk.tui.prompt import Pick, Prompt

HINT = "Type any of: june 2020 · since 2020 · in:ohio · tag:police · by:ana"


def described(wanted: ExportFilter) -> str:
    return wanted.query


def filter_prompt(dataset: Dataset, text: str, take: Callable[[str, ExportFilter], None]) -> Prompt:
    selector = Selector(dataset)

    def picks(typed: str) -> list[Pick]:
        try:
            reading = str(selector.select(typed).checked())
        except NightdeskError as error:
            prompt.hint = str(error)
            return []
        prompt.hint = HINT
        return [Pick(reading or "no filter", partial(take, typed, ExportFilter(query=typed)))]

    prompt = Prompt("filter", picks, text=text, hint=HINT, longest=LONGEST)
    return prompt
