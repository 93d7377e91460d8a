"""Takes the manual's pictures of the desk:  python docs/make_screenshot.py

It pre-fills the sample night with the real models, and codes it with the keys that tutorial.md
gives. If a change to the models changes the pre-fills, it fails, and both need the new keys.
"""

import asyncio
import re
import shlex
import tempfile
from contextlib import closing
from pathlib import Path

from nightdesk.core import Dataset, count, prepare
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.pipeline.demo import load_sample_night
from nightdesk.tui.app import DeskApp
from nightdesk.tui.keymap import load_keymap
from nightdesk.tui.themes import NIGHT

PICTURES = Path(__file__).with_name("pictures")
SIZE = (120, 28)
BETWEEN_KEYS = 0.2
"""Seconds. The desk ignores a deciding key that follows another too closely."""

TUTORIAL = """
    first-article.svg y enter
    x y 6 y enter
    y enter
    0
    l '=lincoln ne' typing.svg enter y enter
    0
    J J J J x desk.svg * y enter
    y y enter
    l =Statehouse enter y enter
    near-copy.svg y l '=county courthouse' enter y enter
    / =is:detained down enter + enter =#10 enter =3/12 enter enter person.svg
    escape ctrl+u '=is:protest is:held by region' enter tab count.svg
"""
"""A line for each article. A word is a key, `=` and text to type, or a picture to take."""
CODED = [("protests", 10), ("attacks", 3)]


def small_and_self_contained(svg: str) -> str:
    """With no font to fetch, nothing that draws nothing, and its spaces kept by every viewer."""
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->|<defs>.*?</defs>", "", svg, flags=re.DOTALL)
    svg = re.sub(r' clip-path="[^"]*"| shape-rendering="crispEdges"', "", svg)
    svg = re.sub(r"<text [^>]*>(?:&#160;|\s)*</text>", "", svg)
    svg = re.sub(r"terminal-\d+-", "t", svg).replace("&#160;", "\N{NO-BREAK SPACE}")
    svg = svg.replace("Fira Code", "DejaVu Sans Mono")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" shape-rendering="crispEdges" ')
    return re.sub(r"\n\s+", "\n", svg)


async def follow_the_tutorial(dataset: Dataset) -> None:
    with closing(Sitting(dataset, "ana")) as sitting:
        app = DeskApp(sitting, load_keymap(dataset.all_codebooks.values()))
        async with app.run_test(size=SIZE) as pilot:
            app.theme = NIGHT.name
            for step in shlex.split(TUTORIAL):
                await pilot.pause(BETWEEN_KEYS)
                if step.endswith(".svg"):
                    picture = small_and_self_contained(app.export_screenshot(simplify=True))
                    (PICTURES / step).write_text(picture, encoding="utf-8")
                else:
                    await pilot.press(*(step[1:] if step.startswith("=") else [step]))


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Dataset.open(Path(folder, "demo.db"), create=True) as demo,
    ):
        load_sample_night(demo, "ana")
        prepare(demo)
        asyncio.run(follow_the_tutorial(demo))
        coded = [row[:2] for row in count(demo, by="codebook").rows]
        if coded != CODED:
            raise SystemExit(f"The tutorial's keys coded {coded}, and should code {CODED}.")
