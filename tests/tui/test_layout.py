import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from nightdesk.tui.text import fit, line, wrap
from tests.driving import desk
from tests.making import article, attack, protest, suggest

HOSTILE = "\x1b[2J\x1b]0;x\x07[bold red]x[/] [sic] \u202eשלום مرحبا 👩‍👩‍👧 ❤️ 🇰🇪 漢字 \x9b31m"


@given(st.text(), st.integers(0, 40))
def test_any_text_fits_its_width_exactly_with_nothing_to_obey(text, width):
    fitted = fit(text, width).plain
    assert cell_len(fitted) == width
    assert fitted.isprintable()


@given(st.text("ab 漢\n🙂", max_size=200), st.integers(2, 40))
def test_wrapping_loses_no_letter_and_overflows_no_line(text, width):
    lines = [each.plain for each in wrap(line(text), width)]
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(cell_len(each) <= width for each in lines)


@pytest.mark.parametrize("size", [(120, 36), (80, 24), (30, 8)])
async def test_hostile_text_is_shown_as_text_and_leaves_the_layout_whole(dataset, size):
    hostile = article(dataset, HOSTILE, f"{HOSTILE} " * 30)
    suggest(dataset, hostile, protest(tags=(HOSTILE,)))
    suggest(dataset, hostile, attack(HOSTILE), codebook="attacks")
    async with desk(dataset, f"ana{HOSTILE}", size) as ana:
        assert "[bold red]x[/]" in ana.screen
        for key in ("j", "J", "a", "escape", "t", "escape", "?"):
            await ana.press(key)
            lines = ana.screen.split("\n")
            assert [cell_len(each) for each in lines] == [size[0]] * size[1]
            assert all(each.isprintable() for each in lines)


async def test_the_panes_stack_when_the_terminal_shrinks(dataset):
    suggest(dataset, article(dataset), protest())
    async with desk(dataset) as ana:
        assert "││" in ana.screen
        await ana.pilot.resize_terminal(80, 24)
        assert "│" not in ana.screen and "Columbus" in ana.screen
