import os

import pytest

from nightdesk.core.desk.switching import switch_codebook
from nightdesk.core.pipeline.export import export
from nightdesk.core.pipeline.export.destinations import scp_line
from nightdesk.core.pipeline.export.tidy import TidyTable
from nightdesk.core.store.published import export_log, releases
from tests.driving import desk
from tests.making import DAYTON, article, attack, confirm, protest


@pytest.fixture
def reported(dataset):
    confirm(dataset, "ben", article(dataset), protest(400))
    return dataset


async def enter(coder, text):
    await coder.type(text)
    await coder.press("enter")


async def test_export_previews_filters_and_never_overwrites_unasked(reported):
    confirm(reported, "ben", article(reported), protest(place=DAYTON))
    mine = reported.folder / "mine.csv"
    mine.write_text("precious")
    async with desk(reported) as ana:
        await ana.press("E")
        await ana.until("2 rows  A table of protests")
        await enter(ana, "/educ dayton oh")
        await ana.until("1 row  A table of protests")
        await ana.press("enter")
        await enter(ana, str(mine))
        await ana.until("Wrote 1 row")
        await ana.press("Y")
        assert ana.app.clipboard == scp_line(reported.folder / "mine-2.csv")
        assert mine.read_text() == "precious"
        await ana.press("enter")
        await ana.type(str(mine))
        await ana.press("down", "enter")
        await ana.until("mine.csv.")
    assert "Dayton" in mine.read_text()


async def test_the_export_filter_takes_a_place_or_a_tag_twice(dataset):
    guns = protest(place=DAYTON, tags=("Guns",))
    confirm(dataset, "ben", article(dataset), protest(), guns, protest(place=None))
    async with desk(dataset) as ana:
        await ana.press("E")
        await enter(ana, "/in:columbus in:dayton tag:guns tag:education")
        await ana.until("2 rows  A table of protests")


async def test_a_fault_in_an_export_shows_and_stays_on_its_screen(reported, monkeypatch):
    monkeypatch.setattr(TidyTable, "event_cells", lambda *_: 1 / 0)
    async with desk(reported) as ana:
        await ana.press("E", "enter", "enter")
        await ana.until("ZeroDivisionError")
        await ana.press("j")
        assert "ZeroDivisionError" in ana.screen
    assert list((reported.folder / "exports").iterdir()) == []


async def test_quitting_during_an_export_asks_first(reported):
    os.mkfifo(pipe := reported.folder / "pipe.csv")  # The export waits until it is read.
    async with desk(reported) as ana:
        await ana.press("E", "enter")
        await ana.type(str(pipe))
        await ana.press("down", "enter", "escape", "q")
        assert "Writing pipe.csv… Wait for it, or quit again" in ana.screen
        assert "Columbus" in pipe.read_text()
        await ana.until("Wrote 1 row")
        assert ana.app.desk.awaited_jobs == []


async def test_names_reach_the_clipboard_only_when_asked(dataset):
    confirm(dataset, "ben", article(dataset), attack("Mira Okafor"))
    async with desk(dataset) as ana:
        await ana.press("E", "j", "y")
        await ana.until("Sent to your clipboard")
        assert ("killing" in ana.app.clipboard, "Okafor" in ana.app.clipboard) == (True, False)
        assert "2026-03-13" not in ana.app.clipboard
        await ana.press("D", "y")
        await ana.until("Sent to your clipboard")
        assert ("2026-03-13" in ana.app.clipboard, "Okafor" in ana.app.clipboard) == (True, False)
        await ana.press("N", "y")
        await ana.until("Sent to your clipboard")
        assert "Mira Okafor" in ana.app.clipboard


async def test_the_log_shows_who_took_names_where(reported):
    confirm(reported, "ben", article(reported), attack("Mira Okafor"))
    export(reported, "jsonl", reported.folder / "all.jsonl", coder="ben")
    async with desk(reported) as ana:
        await ana.press("E")
        await ana.until("1 point")
        await ana.snapshot("export")
        await ana.press("y")
        await ana.until("Sent to your clipboard")
        await ana.press("H")
        await ana.snapshot("export_log")
        await ana.press("N")
        assert ("all.jsonl" in ana.screen, "the clipboard" in ana.screen) == (True, False)
    assert [(each.coder, each.with_names) for each in export_log(reported.store)] == [
        ("ana", False),
        ("ben", True),
    ]


async def test_a_release_is_checked_put_right_fixed_and_written_again(reported):
    confirm(reported, "ana", article(reported), protest(400), protest(place=DAYTON))
    async with desk(reported) as ana:
        await ana.press("E")
        await enter(ana, "/in:columbus")
        await ana.press("P", "n")
        await enter(ana, "v1")
        await ana.until("1 pair of events may be one")
        await ana.snapshot("release_check")
        await ana.press("enter")
        await ana.until("Columbus")
        await ana.press("m", "escape")
        await ana.until("1 of 1")
        assert releases(reported.store) == []
        await ana.press("P")
        await ana.until("Fixed release v1: 1 event")
        await ana.press("Y")
        assert ana.app.clipboard == scp_line(reported.folder / "exports/v1")
        await ana.press("enter")
        await enter(ana, "again")
        await ana.until("is as it was fixed")
        await ana.press("n")
        await enter(ana, "V1")
        assert "There is a release V1 already" in ana.screen
        await ana.press("escape", "escape", "P")
        await ana.snapshot("releases")
    first, again = (reported.folder / f"exports/{name}/SHA256SUMS" for name in ("v1", "again"))
    assert first.read_bytes() == again.read_bytes()


async def test_export_opens_on_the_table_of_a_codebook_that_is_on(reported):
    switch_codebook(reported, "protests", on=False)
    reported.follow_codebooks()
    async with desk(reported) as ana:
        await ana.press("E")
        assert ana.top.row.name == "attacks-csv"
