"""The coding screen's table of events and its form: what they show, and what counts as seen."""

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.records import Guess, PartialDate, Person, Size, SuggestedReport
from nightdesk.tui.keymap import load_keymap
from tests.driving import SIZES, desk
from tests.making import DAYTON, FILLER, article, attack, events, protest, story, suggest

RALLIES = (
    "Fiction. About 400 teachers marched in Columbus on Friday for greater funding. "
    f"At noon police set the crowd at 700.\n\n{FILLER}\n\nSome 50 parents rallied in Dayton."
)
ARRESTS = "Fiction. Police in Dayton killed reporter Ada Quill on Friday. Bo Renner died too."


@pytest.fixture
def rallies(dataset):
    unsure = {"size": Guess(0.5, sure=False, alternatives=(Size(700),))}
    reports = (SuggestedReport(protest(400), unsure), protest(50, place=DAYTON))
    suggest(dataset, article(dataset, text=RALLIES), *reports)
    return dataset


async def test_values_and_alternatives_stand_beside_their_words(rallies):
    async with desk(rallies) as ana:
        assert any("2 700" in each and "crowd at 700" in each for each in ana.screen.split("\n"))
        await ana.snapshot("coding")
        await ana.press("t")
        await ana.snapshot("coding-input")


async def test_violations_are_toggles_and_victims_a_table(dataset):
    values = attack("Ada Quill", "Bo Renner", place=DAYTON)
    suggest(dataset, article(dataset, "Two killed", ARRESTS), values, codebook="attacks")
    async with desk(dataset) as ana:
        await ana.click("violations")
        await ana.click("[ ] torture")
        assert set(ana.form.focused.values["violations"]) == {"killing", "torture"}
        await ana.press("a", "space")
        await ana.snapshot("coding-victims")


async def test_marked_events_are_changed_and_kept_together(dataset):
    suggest(dataset, article(dataset, text="Fiction."), *map(protest, (11, 22, 33, 44)))
    async with desk(dataset) as ana:
        await ana.press("s")
        await ana.click((ana.find("▸")[0], ana.find("33")[1]))
        assert "2 marked" in ana.screen
        await ana.type("#77\n")
        await ana.press("A", "X", "enter")
    assert [event.values["size"].number for event in events(dataset)] == [77, 77]


@pytest.mark.parametrize("size", SIZES)
async def test_a_value_that_the_table_cuts_short_is_opened_before_confirming(dataset, size):
    long = ("Education", "For greater funding", "Police " * 24 + "needle")
    suggest(dataset, article(dataset), protest(), protest(tags=long), protest(5, tags=long))
    async with desk(dataset, size=size) as ana:
        assert "needle" not in ana.screen and "Enter next stop" in ana.screen
        await ana.press("enter")
        assert "needle" in ana.screen and events(dataset) == []


async def test_enter_shows_every_one_of_many_victims(dataset):
    rows = tuple(Person({"name": f"Ada Q{n:03}", "types": ("journalist",)}) for n in range(90))
    suggest(dataset, article(dataset), attack(victims=rows), codebook="attacks")
    async with desk(dataset, size=(80, 24)) as ana:
        screens = ""
        while ana.article_id:
            screens += ana.screen
            await ana.press("enter")
    assert all(row.name in screens for row in rows)


async def test_neither_a_double_click_nor_the_palette_decides_an_unseen_article(dataset):
    articles = [article(dataset) for _ in range(4)]
    async with desk(dataset) as ana:
        await ana.click("nothing here", times=3)
        await ana.type(":nothing\n")
        assert [each for each in articles if reviews_of(dataset, each)] == [1]
        await ana.press("enter")
        await ana.hold("enter", delay=0.5, repeat=0.03, times=10)
    assert [each for each in articles if reviews_of(dataset, each)] == [1, 2]


async def test_the_palette_stops_where_enter_does(rallies):
    async with desk(rallies) as ana:
        await ana.type(":confirm")
        await ana.press("enter")
    assert events(rallies) == []


async def test_a_wide_screen_keeps_the_queue_beside_the_article(dataset):
    article(dataset, "First story"), article(dataset, "Second story")
    async with desk(dataset, size=(160, 40)) as ana:
        await ana.until("Second story")
        await ana.click("Second story")
        assert ana.article_id == 2


async def test_the_text_keeps_half_of_a_small_screen(dataset):
    values = attack(*(f"Ada Quill{each}" for each in "abcdefghijkl"))
    suggest(dataset, article(dataset, text=story()), values, values, codebook="attacks")
    async with desk(dataset, size=(80, 24)) as ana:
        for key in ("tab", "a", "n", "escape", "escape", "J", "g"):
            await ana.press(key)
            assert ana.top.article.size.height >= 12


async def test_a_teams_own_codebook_gets_a_key(tmp_path):
    (tmp_path / "codebooks").mkdir()
    (tmp_path / "codebooks/strikes.toml").write_text(
        'noun = "strike"\nkeywords = ["strike"]\n[fields.date]\nkind = "date"\n'
    )
    (tmp_path / "nightdesk.toml").write_text('codebooks = ["protests", "strikes"]')
    with Dataset.open(tmp_path / "data.db", create=True) as dataset:
        article(dataset)
        async with desk(dataset) as ana:
            await ana.press(*ana.app.desk.keymap.keys("article", "new.strikes"))
            assert ana.form.focused.codebook == "strikes"


def test_a_coders_own_key_wins_over_a_new_default(tmp_path):
    (own := tmp_path / "keys.toml").write_text('[article]\nfield.size = "s"\nnew.attacks = []')
    keymap = load_keymap(load_codebooks().values(), own)
    assert (keymap.action("article", "s"), keymap.keys("article", "mark")) == ("field.size", ())
    assert keymap.keys("article", "new.attacks") == ()


async def test_a_fault_in_drawing_ends_the_desk_without_a_report_of_locals(dataset, capsys):
    article(dataset)
    with pytest.raises(ZeroDivisionError):
        async with desk(dataset) as ana:
            ana.top.draw = lambda victim="Ada Quill": 1 / 0
            await ana.hurry(ana.key("j"))
    assert "Ada Quill" not in "".join(capsys.readouterr())


async def test_a_stop_at_the_victims_shows_them_on_a_small_screen(dataset):
    names = [f"Ada Quill{each}" for each in "abcde"]
    values = attack(*names, place=DAYTON, perpetrator_mentioned=True)
    report = SuggestedReport(values, {"victims": Guess(0.5, sure=False)})
    suggest(dataset, article(dataset), report, codebook="attacks")
    async with desk(dataset, size=(80, 24)) as ana:
        assert all(name in ana.screen for name in names)


async def test_as_above_does_not_make_a_held_event_look_planned(dataset):
    plan = protest(status="planned", date=PartialDate(2026, 3, 21))
    suggest(dataset, article(dataset), plan, protest())
    async with desk(dataset) as ana:
        assert "held · as above" in ana.screen
