"""The queue, title triage and the codebook switch, at the desk."""

import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.store.queue import keep_waiting, save_places, waiting_ids
from tests.driving import desk
from tests.making import DAYTON, article, attack, confirm, protest, story, suggest

TITLES = (
    "Nurses picket the county hospital",
    "Hundreds rally at the Capitol [sic]",
    "Teachers march over school funding",
    "Lawmakers answer the teachers",
    "Reporter held after a sit-in",
    "Stocks rally for a third day",
    "March is the month for seedlings",
)


@pytest.fixture
def night(dataset):
    """One article is done, ben is on the next, and the two after that are one story."""
    for title in TITLES:
        article(dataset, title, story(), outlet="Riverton Gazette")
    save_places(dataset.store, [(n, n, 3 if n == 4 else n) for n in range(1, len(TITLES) + 1)])
    confirm(dataset, "ben", 1, protest(40))
    suggest(dataset, 3, protest(), protest(20, place=DAYTON))
    suggest(dataset, 5, protest(12))
    suggest(dataset, 5, attack("Ida Rao"), codebook="attacks")
    for low in (6, 7):
        for codebook in dataset.codebooks:
            suggest(dataset, low, codebook=codebook, skippable=True)
    with Dataset.open(dataset.store.path) as bens:
        yield Sitting(bens, "ben")


async def test_the_queue_is_filtered_and_jumped_in(dataset, night):
    async with desk(dataset) as ana:
        await ana.press("escape")
        await ana.snapshot("queue")
        await ana.press("k", "enter")
        assert "ben holds #2" in ana.screen and ana.article_id == 3
        await ana.type("/suggested:x")
        assert "After suggested: type one of" in ana.screen
        await ana.press("backspace", "a", "t", "enter")
        assert "Reporter held" in ana.screen and "Teachers march" not in ana.screen
        await ana.press("enter")
        assert (ana.article_id, len(ana.app.desk.screens)) == (5, 1)


async def test_the_queue_follows_the_partner_and_takes_clicks(dataset, night):
    async with desk(dataset) as ana:
        await ana.press("escape")
        night.submit(night.sheet.decision("ben", nothing=True))
        await ana.until("done 2")
        await ana.click("done 2")
        assert "Stocks rally" not in ana.screen
        await ana.click("Hundreds rally", times=2)
        assert ana.article_id == 2
        await ana.press("escape")
        assert ana.article_id == 3


async def test_a_wide_terminal_keeps_the_queue_beside_the_article(dataset, night):
    async with desk(dataset, size=(150, 30)) as ana:
        await ana.until("▸ ╭ Teachers march")
        await ana.press("0")
        await ana.until("✓ ╭ Teachers march")
        await ana.click("Nurses picket")
        assert ana.article_id == 1
        await ana.click("Hundreds rally")
        assert ana.article_id == 1 and "ben holds #2" in ana.screen


async def test_triage_decides_nothing_by_a_burst_or_a_click_on_a_title(dataset, night):
    async with desk(dataset) as ana:
        await ana.press("escape")
        await ana.type("4\n")
        await ana.click("March is the month")
        await ana.snapshot("triage")
        assert waiting_ids(dataset.store) == [2, 3, 4, 5, 6, 7]
        await ana.click("skip the rest")
        assert "Skipped 1 article, kept 1" in ana.screen
    assert (reviews_of(dataset, 6)["attacks"].how, reviews_of(dataset, 7)) == ("title", {})


async def test_a_codebook_is_switched_after_saying_what_that_lets_go(dataset):
    partly_coded, other = article(dataset), article(dataset)
    keep_waiting(dataset.store, partly_coded, dataset.codebooks)
    confirm(dataset.under({"protests": dataset.codebook("protests")}), "ben", partly_coded)
    dataset.store.execute("UPDATE queue SET waiting = 1")
    async with desk(dataset) as ana:
        await ana.press("M", "7", "j")
        await ana.snapshot("codebooks")
        await ana.type("\n\n")
        assert "let go of 1 partly coded article" in ana.screen and len(dataset.codebooks) == 2
        await ana.press("enter")
        assert (list(dataset.codebooks), waiting_ids(dataset.store)) == (["protests"], [other])
        await ana.press("enter", "enter")
    assert (len(dataset.codebooks), waiting_ids(dataset.store)) == (2, [other])
