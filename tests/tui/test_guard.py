import pytest

from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.tui.guard import KeyGuard, Weight
from tests.driving import desk
from tests.making import article, confirm


@pytest.fixture
def decided(dataset):
    articles = [article(dataset) for _ in range(6)]
    return lambda: [each for each in articles if reviews_of(dataset, each)]


async def test_a_burst_of_enters_decides_one_article(dataset, decided):
    async with desk(dataset) as ana:
        await ana.type("\n" * 30)
        assert "Enter was ignored" in ana.screen
    assert decided() == [1]


@pytest.mark.parametrize("repeat", [0.025, 0.09])
async def test_a_held_enter_decides_one_article(dataset, decided, repeat):
    async with desk(dataset) as ana:
        await ana.press("enter")
        await ana.hold("enter", delay=0.5, repeat=repeat, times=20)
    assert decided() == [1]


async def test_a_pasted_paragraph_decides_and_undoes_nothing(dataset, decided):
    confirm(dataset, "ana", 1)
    async with desk(dataset) as ana:
        await ana.type("unquiet crowds of 1,000 [sic]\n\nrallied; 200 stayed.\n\n")
        assert ana.app.is_running
    assert decided() == [1]


async def test_three_keys_a_second_are_never_refused(dataset, decided):
    async with desk(dataset) as ana:
        await ana.press("enter", "enter", "0", "0", "enter", gap=1 / 3)
    assert decided() == [1, 2, 3, 4, 5]


def test_a_key_typed_before_the_article_was_painted_is_refused():
    assert KeyGuard().judge("enter", 10.0, Weight.DECIDING, painted_at=10.1).refusal
    assert not KeyGuard().judge("j", 10.0, Weight.PLAIN, painted_at=10.1).refusal
