"""Mending the open article at the desk."""

from datetime import date

from msgspec.structs import replace

from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.decisions import decide
from nightdesk.core.records import Article
from nightdesk.core.store.articles import get_article
from nightdesk.tui.keymap import load_keymap
from tests.driving import desk
from tests.making import SATURDAY, confirm, decision, protest, story

URL = "https://gazette.example/march"


async def test_the_date_title_and_text_are_set_and_undone_in_turn(dataset):
    add_article(dataset, Article("Teachers", "Read on.", URL, SATURDAY, partial=True))
    first = get_article(dataset.store, 1)

    async with desk(dataset) as ana:
        assert "Only a part of its text" in ana.screen
        await ana.press("V", "d")
        await ana.type("2026-03-21\n")
        await ana.press("V", "e")
        await ana.type(" march\n")
        await ana.press("V")
        await ana.paste(story())
        await ana.press("j")
        assert "Sat 2026-03-21" in ana.screen and "Only a part" not in ana.screen
        mended = get_article(dataset.store, 1)
        assert (mended.title, mended.text) == ("Teachers march", story())
        assert mended.published == date(2026, 3, 21)
        await ana.press("u", "u", "u")
        assert ana.sitting.sheet.opened.article == first
        await ana.press("U")
        assert "Sat 2026-03-21" in ana.screen


async def test_an_update_is_shown_as_a_diff_and_can_be_taken_back(dataset):
    confirm(dataset, "ben", add_article(dataset, Article("T", story(), URL)).article_id, protest())
    add_article(dataset, Article("T", f"{story()}\n\nPolice held 12 of them.", URL), "crawl")

    async with desk(dataset) as ana:
        assert "Its text changed after it was reviewed" in ana.screen
        assert "Against the version that ben read" in ana.screen
        await ana.press("V")
        assert "arrived by crawl" in ana.screen
        await ana.press("j", "enter")
        assert "Confirmed by ben" in ana.screen and ana.sitting.progress.left == 0


def test_the_new_key_gives_way_to_a_coders_own(dataset, tmp_path):
    own = tmp_path / "keys.toml"
    own.write_text('[article]\nclone = "V"')
    keymap = load_keymap(dataset.all_codebooks.values(), own)
    assert (keymap.action("article", "V"), keymap.keys("article", "versions")) == ("clone", ())


async def test_an_event_quotes_the_version_that_was_read(dataset):
    add_article(dataset, Article("T", story(), URL))
    made = decision(dataset, "ben", 1, protest())
    review, *others = made.reviews
    review = replace(review, reports=(replace(review.reports[0], evidence=(1,)),))
    decide(dataset, "ben", replace(made, reviews=(review, *others)))
    add_article(dataset, Article("T", f"the talks went on.\n\n{story()}", URL))
    async with desk(dataset) as ana:
        await ana.press("/")
        await ana.type("event 1")
        await ana.press("enter", *["j"] * 12)
        assert "▎ About 400 teachers" in ana.screen
