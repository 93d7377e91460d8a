import pytest
from textual import events as terminal

from nightdesk.core.crawl.sources import Outlet, add_sources
from nightdesk.core.dataset import Dataset
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import PartialDate
from nightdesk.core.store.articles import get_article
from tests.core.crawl.web import Site
from tests.driving import desk
from tests.making import FILLER, article, attack, confirm, events, protest, story

NARROW = (80, 24)


@pytest.fixture
def reported(dataset):
    """One protest, of which two articles give different sizes."""
    confirm(dataset, "ben", article(dataset, text=story()), protest(400))
    confirm(dataset, "ben", article(dataset, "Big rally"), (protest(700), events(dataset)[0].id))
    return dataset


def sizes(dataset):
    return [event.values.get("size") for event in events(dataset)]


async def enter(coder, text):
    await coder.type(text)
    await coder.press("enter")


async def paste(coder, text):
    coder.app.post_message(terminal.Paste(text))
    await coder.settle()


async def test_a_burst_of_keys_merges_nothing(dataset):
    for _ in range(3):
        confirm(dataset, "ben", article(dataset), protest())
    async with desk(dataset, size=NARROW) as ana:
        await ana.press("M", "2")
        await ana.until("1 of 3")
        await ana.type("jmmm")
        assert len(events(dataset)) == 3
        await ana.press("m")
        assert (len(events(dataset)), "1 of 1" in ana.screen) == (2, True)
        await ana.press("x")
        assert "No likely duplicates" in ana.screen


async def test_people_are_merged_and_plans_followed_up(dataset):
    plan = protest(status="planned", date=PartialDate(2020, 1, 1))
    for values in (attack("Mira Okafor"), attack("Myra Okafor"), plan):
        confirm(dataset, "ben", article(dataset), values)
    async with desk(dataset, size=NARROW) as ana:
        await ana.press("M", "3")
        await ana.until("Myra Okafor")
        await ana.press("m", "escape", "4", "1")
        assert "No planned event is overdue" in ana.screen
    assert len({event.values["victims"][0].code for event in events(dataset, "attacks")}) == 1
    assert (events(dataset)[0].values["status"], sizes(dataset)) == ("held", [None])


async def test_a_tag_is_found_renamed_and_the_rename_undone(reported):
    async with desk(reported, size=NARROW) as ana:
        await ana.press("M", "5")
        await enter(ana, "/educ")
        await ana.press("e", "ctrl+u")
        await enter(ana, "Schools")
        await ana.until("formerly Education")
        assert events(reported)[0].values["tags"][0] == "Schools"
        await ana.press("u")
        await ana.until("Undid")
    assert events(reported)[0].values["tags"][0] == "Education"


async def test_pasted_text_becomes_an_article_with_its_title_and_paragraphs(dataset):
    async with desk(dataset) as ana:
        await ana.press("M")
        await paste(ana, "Nurses walk out\rThis is \x1b[31mfiction.\rSo is this.")
        await enter(ana, "d2026-03-14")
        await ana.press("enter")
        added = get_article(dataset.store, ana.article_id)
    assert (added.title, added.text) == ("Nurses walk out", "This is fiction.\n\nSo is this.")
    assert str(added.published) == "2026-03-14"


async def test_a_pasted_url_is_fetched_and_a_failure_is_explained(tmp_path):
    (tmp_path / "nightdesk.toml").write_text("crawl_delay_seconds = 0")
    body = "".join(f"<p>{each}</p>" for each in FILLER.split("\n\n"))
    site = Site("127.0.0.1", {"/story": f"<html><h1>Nurses march</h1><article>{body}</article>"})
    address = site.url
    try:
        with Dataset.open(tmp_path / "data.db", create=True) as dataset:
            add_sources(dataset, [Outlet(address)])
            async with desk(dataset) as ana:
                await ana.press("M", "6")
                assert "not crawled yet" in ana.screen
                await ana.press("escape")
                await paste(ana, f"{address}/gone")
                await ana.until("Could not fetch")
                await paste(ana, f"{address}/story")
                await ana.until("paragraph alpha")
                await ana.press("enter")
                assert get_article(dataset.store, ana.article_id).title == "Nurses march"
    finally:
        site.close()


async def test_a_carried_copy_of_a_blind_article_opens_the_blind_one(dataset):
    confirm(dataset, "ben", blind := article(dataset, text=story()), protest(), sample="double")
    article(dataset, text=story())
    prepare(dataset, models=False)
    async with desk(dataset) as ana:
        await ana.press("C", "enter")
        assert (ana.article_id, ana.form.entries) == (blind, ())


VICTIMS = [f"{first} {last}" for first in ("Ada", "Bo", "Cy") for last in ("Quill", "Marsh", "Orr")]


@pytest.mark.parametrize("key", ["m", "x"])
async def test_a_pair_that_is_cut_off_is_shown_to_its_end_before_it_is_decided(dataset, key):
    for last in ("Zia Yates", "Zed Young"):
        confirm(dataset, "ben", article(dataset), attack(*VICTIMS, last))
    async with desk(dataset, size=NARROW) as ana:
        await ana.press("M", "2")
        await ana.until("1 of 1")
        assert "Zed Young" not in ana.screen
        await ana.press(key)
        assert "Zed Young" in ana.screen and len(events(dataset, "attacks")) == 2
        await ana.press(key)
        assert "No likely duplicates" in ana.screen


async def test_the_pane_below_a_list_scrolls_by_key_and_wheel(dataset):
    for last in ("Zia Yates", "Zed Young"):
        confirm(dataset, "ben", article(dataset), attack(*VICTIMS, last))
    async with desk(dataset, size=NARROW) as ana:
        await ana.press("M", "2")
        await ana.until("more J")
        await ana.press("J")
        assert "Zed Young" in ana.screen
        await ana.press("K")
        assert "Zed Young" not in ana.screen
        await ana.wheel("violations")
        assert "↑ 3 more K" in ana.screen
