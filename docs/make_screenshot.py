"""Takes the README's picture of the desk, on the sample night:  python docs/make_screenshot.py"""

import asyncio
import re
import tempfile
from contextlib import closing
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.pipeline.demo import load_sample_night
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.tui.app import DeskApp
from nightdesk.tui.keymap import load_keymap
from nightdesk.tui.themes import NIGHT

ROUND_UP, DONE_BEFORE = 5, (1, 4, 6, 7)


def self_contained(svg: str) -> str:
    """With no font to fetch, and with its spaces kept by every viewer."""
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL).replace(
        "Fira Code", "DejaVu Sans Mono"
    )
    return svg.replace("<text ", '<text xml:space="preserve" ')


async def picture(dataset: Dataset) -> str:
    with closing(Sitting(dataset, "ana")) as sitting:
        for article_id in DONE_BEFORE:
            sitting.open(article_id)
            sitting.submit(sitting.current_sheet().decision("ana"))
        sitting.open(ROUND_UP)
        app = DeskApp(sitting, load_keymap(dataset.all_codebooks.values()))
        async with app.run_test(size=(120, 28)) as pilot:
            app.theme = NIGHT.name
            await pilot.press("tab", "tab", "tab", "tab")
            await pilot.pause()
            return self_contained(app.export_screenshot(simplify=True))


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Dataset.open(Path(folder, "demo.db"), create=True) as demo,
    ):
        load_sample_night(demo, "ana")
        prepare(demo)
        Path(__file__).with_name("desk.svg").write_text(
            asyncio.run(picture(demo)), encoding="utf-8"
        )
