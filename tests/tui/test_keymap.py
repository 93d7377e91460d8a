import re

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.errors import NightdeskError
from nightdesk.tui.keymap import load_keymap
from tests.driving import desk
from tests.making import article


async def test_a_coders_own_keys_work_and_show_in_the_footer_and_help(dataset, tmp_path):
    own = tmp_path / "keybindings.toml"
    own.write_bytes('[article]\r\nnothing = "F2"\r\nfield.date = "w"\r\n'.encode("utf-8-sig"))
    first, second = article(dataset), article(dataset)
    async with desk(dataset, keys=own) as ana:
        assert "F2 nothing here" in ana.screen
        await ana.press("f2", "0", "?")
        assert re.search(r" w +date", ana.screen)
    assert (bool(reviews_of(dataset, first)), reviews_of(dataset, second)) == (True, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[article]\nconfrim = "y"', "'confrim'. Did you mean 'confirm'"),
        ('[articel]\nconfirm = "z"', "'articel'"),
        ('[article]\nconfirm = "entre"', "'entre' is not a key"),
        ('[article]\nconfirm = "ctrl+m"', "is not a key that a terminal sends"),
        ('[article]\nconfirm = "x"', "both confirm and remove"),
        ('[input]\ntake = "y"', "has to type"),
        ("[article\n", "line 1"),
    ],
)
def test_a_mistake_in_the_key_map_is_refused_by_name(tmp_path, text, message):
    own = tmp_path / "keybindings.toml"
    own.write_text(text)
    with pytest.raises(NightdeskError, match=re.escape(message)):
        load_keymap(load_codebooks().values(), own)


def test_the_defaults_avoid_keys_that_ssh_tmux_or_screen_take():
    keymap = load_keymap(load_codebooks().values())
    keys = {key for context in keymap.contexts.values() for b in context.values() for key in b.keys}
    assert not keys & {f"ctrl+{letter}" for letter in "abhimqsz"}
    assert not [key for key in keys if key.startswith("alt") or key.endswith("+enter")]
