"""How the questions, the versions and the tools look, and what they will not decide unseen."""

from nightdesk.core.crawl.sources import Outlet, add_sources
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Article, PartialDate
from nightdesk.core.store.reviews import open_questions
from tests.driving import desk
from tests.making import DAYTON, SATURDAY, article, attack, confirm, events, protest, story


async def test_a_side_is_taken_only_once_both_codings_have_been_shown_to_their_end(dataset):
    twice = article(dataset)
    confirm(dataset, "ben", twice, protest(), attack("Mira Okafor"), sample="double")
    second = (protest(700), protest(20, place=DAYTON), attack("Mira Okafor", "Tom Reyes"))
    confirm(dataset, "ana", twice, *second, second_review=True)
    confirm(dataset, "ben", article(dataset, "A vigil"), note="Is a vigil a protest?")
    async with desk(dataset, size=(80, 24)) as ana:
        await ana.press("Q")
        await ana.snapshot("questions")
        await ana.press("enter", "2")
        assert "Tom Reyes" in ana.screen and len(open_questions(dataset.store)) == 2
        await ana.press("b")
        await ana.snapshot("settle")
        await ana.click("take ana's")
    assert (len(events(dataset)), len(open_questions(dataset.store))) == (2, 1)


async def test_the_lists_of_loose_ends(dataset):
    plan = protest(status="planned", date=PartialDate(2020, 1, 1))
    held = protest(date=PartialDate(2020, 1, 1))
    for values in (attack("Mira Okafor"), attack("Myra Okafor"), plan, held):
        confirm(dataset, "ben", article(dataset), values)
    async with desk(dataset) as ana:
        await ana.press("M", "2")
        await ana.until("Are these the same?")
        await ana.snapshot("duplicate_events")
        await ana.press("escape", "3")
        await ana.until("Are these the same?")
        await ana.snapshot("duplicate_people")
        await ana.press("escape", "4")
        await ana.snapshot("follow_ups")
        await ana.click("it is event 4")
    assert [event.articles for event in events(dataset)] == [2]


async def test_the_tools(dataset):
    confirm(dataset, "ben", article(dataset), protest())
    add_sources(dataset, [Outlet("https://gazette.example")])
    async with desk(dataset) as ana:
        await ana.press("M")
        await ana.snapshot("tools")
        for key, name in (("5", "tags"), ("6", "sources")):
            await ana.press(key)
            await ana.snapshot(name)
            await ana.press("escape")
        await ana.paste(f"Teachers march\n\n{story()}")
        await ana.snapshot("add_article")


async def test_copies_and_versions(dataset):
    confirm(dataset, "ben", article(dataset, text=story()), protest())
    article(dataset, text=story())
    for text in ("This is fiction.", "This is fiction.\n\nSo is this update."):
        add_article(dataset, Article("A vigil", text, "https://gazette.example/v", SATURDAY), "ben")
    prepare(dataset, models=False)
    async with desk(dataset) as ana:
        await ana.press("C")
        await ana.snapshot("carried")
        await ana.press("escape", "V")
        await ana.snapshot("versions")
