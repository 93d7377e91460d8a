import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.store.reviews import get_review, open_questions
from nightdesk.core.store.statistics import latest_double_coded
from tests.driving import desk
from tests.making import article, confirm, events, protest, story, suggest


@pytest.fixture
def partners(dataset):
    with Dataset.open(dataset.store.path) as opened:
        yield opened


def team(tmp_path, settings):
    """A dataset with these settings, in which ben has already worked."""
    (tmp_path / "nightdesk.toml").write_text(settings)
    dataset = Dataset.open(tmp_path / "data.db", create=True)
    confirm(dataset, "ben", article(dataset), protest(400))
    Sitting(dataset, "ben").close()
    return dataset


def on_screen(sitting):
    return sitting.sheet and sitting.sheet.opened.article.id


def test_one_coder_gets_a_whole_story_until_they_leave(dataset, partners):
    copies = {article(dataset, text=story(crowd)) for crowd in (400, 500, 600)}
    prepare(dataset, models=False)
    ana, ben = Sitting(dataset, "ana"), Sitting(partners, "ben")
    assert (on_screen(ana) in copies, on_screen(ben)) == (True, None)
    ana.close()
    ben.poll()
    assert on_screen(ben) in copies


def test_the_claims_of_a_dropped_desk_lapse(dataset, partners):
    only = article(dataset)
    Sitting(dataset, "ana")
    dataset.store.execute("UPDATE coders SET until = until - 121")
    assert on_screen(Sitting(partners, "ben")) == only


async def test_each_sees_the_others_place_and_confirmations(dataset, partners):
    for _ in range(3):
        article(dataset)
    async with desk(dataset) as ana:
        ben = Sitting(partners, "ben")
        await ana.until("1 of 3 · ben is on #2")
        ben.submit(ben.sheet.decision("ben"))
        await ana.until("2 of 3 · ben is on #3")


async def test_a_question_goes_to_the_partner_with_its_note_and_form(dataset):
    suggest(dataset, article(dataset), protest())
    async with desk(dataset) as ana:
        await ana.type("fIs a vigil [bold]a protest?")
        await ana.press("enter")
    assert events(dataset) == []
    async with desk(dataset, "ben") as ben:
        await ben.press("Q", "enter")
        assert "ana asks: Is a vigil [bold]a protest?" in ben.screen
        assert len(ben.sitting.sheet.stops) == 6
        await ben.press("y", "enter")
    assert (len(events(dataset)), open_questions(dataset.store)) == (1, [])


async def test_a_conflict_is_shown_and_settled_field_by_field(dataset, partners, monkeypatch):
    monkeypatch.setattr("nightdesk.tui.app.POLL_SECONDS", 3600)  # her desk has not noticed yet
    shared = article(dataset)
    suggest(dataset, shared, protest())
    async with desk(dataset) as ana:
        await ana.type("#700\n")
        confirm(partners, "ben", shared, protest(400))
        await ana.press("enter")
        assert "decided this article meanwhile" in ana.screen
        assert "1 400" in ana.screen and "2 700" in ana.screen
        await ana.press("2", "enter")
    assert [event.values["size"].number for event in events(dataset)] == [700]


async def test_confirming_in_spite_of_the_warning_is_a_conflict_too(dataset, partners):
    shared = article(dataset)
    suggest(dataset, shared, protest())
    async with desk(dataset) as ana:
        await ana.type("#700\n")
        confirm(partners, "ben", shared, protest(400))
        await ana.until("ben has decided this meanwhile")
        await ana.press("enter", "enter", "enter")  # it is his event, her size stands, confirm
        assert "Both codings are kept" in ana.screen
        await ana.press("2", "enter")
    assert [event.values["size"].number for event in events(dataset)] == [700]


async def test_a_double_coded_article_is_blind_and_then_settled_side_by_side(tmp_path):
    with team(tmp_path, "double_coded_share = 1") as dataset:
        twice = article(dataset)
        suggest(dataset, twice, protest(555))
        async with desk(dataset) as ana:
            assert "same as event" not in ana.screen
            await ana.press("enter")
            assert "same as event 1" in ana.screen
            await ana.press("2", "enter")
            assert ana.article_id is None
        async with desk(dataset, "ben") as ben:
            assert (ben.article_id, "ana" in ben.screen) == (twice, False)
            await ben.type("#700\n")
            await ben.press("enter")
            assert events(dataset)[1].values["size"].number == 555
            await ben.press("Q", "enter")
            assert "≠ size" in ben.screen
            await ben.press("2")
        assert [(e.number, e.values["size"].number) for e in events(dataset)] == [
            (1, 400),
            (2, 700),
        ]
        (pair,) = latest_double_coded(dataset.store, "protests", 10)
        assert [get_review(dataset.store, each).coder for each in pair] == ["ana", "ben"]
        assert open_questions(dataset.store) == []


async def test_a_share_of_articles_comes_with_no_prefill(tmp_path):
    settings = "blank_share = 1\nblank_after_reviews = 1\ndouble_coded_share = 0"
    with team(tmp_path, settings) as dataset:
        blank = article(dataset)
        suggest(dataset, blank, protest())
        async with desk(dataset) as ana:
            assert ana.form.entries == ()
            await ana.press("0")
        review = reviews_of(dataset, blank)["protests"]
        assert (review.sample, review.shown) == ("blank", None)


async def test_a_decision_waits_out_a_lock_with_the_screen_alive(dataset, partners):
    first, second = article(dataset), article(dataset, "The next one")
    async with desk(dataset) as ana:
        with partners.store.write():
            await ana.press("0", "]", "j")
            assert (ana.article_id, "Waiting to save" in ana.screen) == (first, True)
        await ana.until("The next one")
        assert (ana.article_id, bool(reviews_of(dataset, first))) == (second, True)


def test_a_decision_that_was_still_waiting_is_made_at_the_next_login(dataset, partners):
    only = article(dataset)
    ana = Sitting(dataset, "ana")
    with partners.store.write():
        assert ana.submit(ana.sheet.decision("ana")) is None
        ana.close()
    assert on_screen(Sitting(dataset, "ana")) is None
    assert (bool(reviews_of(dataset, only)), dataset.drafts.drafted_by_anyone()) == (True, set())


async def test_the_history_of_an_article_shows_both_codings(dataset):
    shared = article(dataset)
    confirm(dataset, "ana", shared, protest(400))
    confirm(dataset, "ben", shared, protest(700))
    async with desk(dataset) as ana:
        ana.sitting.open(shared)
        await ana.press("H")
        assert all(words in ana.screen for words in ("correct #1", "confirm #1", "400", "700"))


async def test_a_disagreement_that_the_partner_has_just_settled_cannot_be_emptied(dataset):
    shared = article(dataset)
    confirm(dataset, "ben", shared, protest(400))
    confirm(dataset, "ana", shared, protest(700), seen=())
    async with desk(dataset) as ana:
        await ana.press("Q")
        confirm(dataset, "ben", shared, protest(550), settles=(1,))
        await ana.press("enter")
        assert "settled meanwhile" in ana.screen
        await ana.press("2")
    assert [event.values["size"].number for event in events(dataset)] == [550]


async def test_the_article_stays_on_screen_when_the_partner_decides_it(dataset, partners):
    shared, _ = article(dataset), article(dataset)
    async with desk(dataset) as ana:
        confirm(partners, "ben", shared, protest())
        await ana.until("ben has decided this meanwhile")
        assert ana.article_id == shared
        await ana.press("0")
    assert (len(events(dataset)), open_questions(dataset.store)[0].kind) == (1, "conflict")
