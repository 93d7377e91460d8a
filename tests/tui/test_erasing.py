"""Erasing a person from their page. Everybody here is fiction."""

import pytest

from nightdesk.core.dataset.articles import add_article
from nightdesk.core.records import Article, Place
from tests.driving import desk
from tests.making import attack, confirm, events
from tests.traces import traces

NAME = "Ysolde Quénvar"
CODES = [r"P[2-9B-Z]{9}"]


def killing(dataset, number, country):
    text = f"This is fiction {number}. {NAME}, or Izzy, was killed, said Tobiah Quénvar."
    added = add_article(dataset, Article("Quénvar killed", text, f"https://x.example/{number}"))
    confirm(dataset, "ana", added.article_id, attack(NAME, place=Place(country=country)))


def names(dataset):
    return [event.values["victims"][0].name for event in events(dataset, "attacks")]


async def open_erasing(ana, dataset):
    code = events(dataset, "attacks")[0].values["victims"][0].code
    ana.top.desk.soon(lambda: ana.top.desk.go_to.person(code))
    await ana.until(code)
    await ana.press("X")
    await ana.until("Blacked out")


@pytest.mark.parametrize("namesake", [False, True])
async def test_it_shows_what_it_will_touch_and_takes_a_typed_word(dataset, namesake):
    for number, country in enumerate(["PE", "NO"][: 1 + namesake]):
        killing(dataset, number, country)
    async with desk(dataset) as ana:
        await open_erasing(ana, dataset)
        await ana.snapshot("erase_namesake" if namesake else "erase", hide=CODES)
        await ana.press("X", "y", "enter", "escape")
        assert names(dataset)[0] == NAME
        await ana.press("n")
        await ana.type("Izzy")
        await ana.press("enter")
        await ana.until("Izzy ×1")
        await ana.press("X")
        await ana.type("erase")
        await ana.press("enter")
        await ana.until("Erased from the database")
        await ana.press("escape")
        assert len(ana.top.desk.screens) == 1 and "Quénvar" not in ana.screen
    assert names(dataset) == [None, NAME][: 1 + namesake]
    assert namesake or traces(dataset.folder, "ysolde|izzy") == []
