"""Makes the database that later releases must open. Run it once for each new format:

python -m tests.releases.make_database
"""

import tempfile
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.corrections import edit_event, merge_events, merge_people
from nightdesk.core.dataset.decisions import triage
from nightdesk.core.dataset.tags import rename_tag
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Size
from nightdesk.core.store.backups import verified_copy
from nightdesk.core.store.migrations import current_format
from tests.making import DAYTON, article, attack, confirm, events, protest, story, suggest


def code_a_fictional_night(dataset):
    source, _, near_copy = (article(dataset, text=story(crowd)) for crowd in (400, 400, 700))
    killing, arrest, asked, market, waiting = (article(dataset, "Fiction") for _ in range(5))
    prepare(dataset, models=False)
    suggest(dataset, waiting, protest(55))
    confirm(dataset, "ana", source, protest(400), protest(None, place=DAYTON, status="planned"))
    confirm(dataset, "ben", near_copy, protest(700))
    merge_events(dataset, "ben", 3, 1)
    confirm(dataset, "ana", killing, attack("Ada Quill"))
    confirm(dataset, "ben", arrest, attack("Adah Kwill", violations=("arbitrary_detention",)))
    kept, duplicate = (event.values["victims"][0].code for event in events(dataset, "attacks"))
    merge_people(dataset, "ben", duplicate, kept)
    confirm(dataset, "ben", asked, protest(9), note="Is a vigil a protest?")
    triage(dataset, "ben", [market], [])
    rename_tag(dataset, "ben", "For greater funding", "For school funding")
    edit_event(dataset, "ana", events(dataset)[0], "size", Size(450))


if __name__ == "__main__":
    target = Path(__file__).with_name(f"format-{current_format()}.db")
    if target.exists():
        raise SystemExit(f"{target} exists, and a released format's database never changes.")
    with (
        tempfile.TemporaryDirectory() as folder,
        Dataset.open(Path(folder, "data.db"), create=True) as dataset,
    ):
        code_a_fictional_night(dataset)
        verified_copy(dataset.store, target)
