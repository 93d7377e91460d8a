"""Keys as terminals and SSH really deliver them."""

import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual.events import Key

from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.tui.keyboard import KeyReader
from tests.making import article, protest, suggest
from tests.terminal import desk

ESC = "\x1b"
NAMED = {
    "\r": "enter",
    "\t": "tab",
    "\x7f": "backspace",
    "\x06": "ctrl+f",
    ESC: "escape",
    f"{ESC}[A": "up",
    f"{ESC}OB": "down",
    f"{ESC}[Z": "shift+tab",
    f"{ESC}[3~": "delete",
    f"{ESC}[6~": "pagedown",
    f"{ESC}OM": "enter",
    f"{ESC}[27u": "escape",
}
KEYS = NAMED | {
    each: each for each in f"{string.ascii_letters}{string.digits}{string.punctuation} é"
}


def read(*chunks):
    reader = KeyReader()
    events = [event for chunk in chunks for event in reader.read(chunk, 0)]
    return [
        (event.character if event.is_printable else event.key)
        if isinstance(event, Key)
        else ("pasted", event.text)
        for event in (*events, *reader.read("", 1))
    ]


def test_esc_bunched_with_any_key_is_both_keys():
    for sent, key in KEYS.items():
        assert read(ESC + sent) == read(ESC, sent) == ["escape", key]


@given(st.lists(st.sampled_from([*NAMED, *"f0]b1j "]), max_size=8), st.integers(0, 30))
def test_keys_survive_wherever_the_line_splits_them(sent, cut):
    text = "".join(sent)
    assert read(text[:cut], text[cut:]) == [KEYS[each] for each in sent]


def test_a_paste_stays_text_and_an_unknown_sequence_takes_no_key_with_it():
    pasted = read(f"{ESC}[200~a{ESC}[1m\r0{ESC}b{ESC}[2", "01~x")
    assert pasted == [("pasted", "a\r0b"), "x"]
    assert read(f"{ESC}[?62;4cjk") == ["j", "k"]


def test_esc_keeps_the_time_at_which_it_came():
    reader = KeyReader()
    assert list(reader.read(ESC, 5.0)) == []
    assert next(reader.read("0", 5.06)).time == 5.0


def test_esc_bunched_with_a_key_on_a_real_terminal(dataset):
    article(dataset, "First story"), article(dataset, "Second story")
    with desk(dataset.store.path) as terminal:
        terminal.wait_for("First story")
        for key, effect in [
            ("f", "─ ask later"),
            ("]", "Second story"),
            ("[", "First story"),
            ("0", "0 was ignored: it came in a burst"),
            ("#", "─ size"),
            ("\x06", "─ find"),
        ]:
            terminal.send(f"{ESC}d" if "Esc leave" in terminal.text else "d")
            terminal.wait_for("─ date")
            terminal.send(ESC + key)
            terminal.wait_for(effect)
            assert "─ date" not in terminal.text


@pytest.mark.parametrize("enter", ["\n", "\r\n", f"{ESC}OM"])
def test_every_kind_of_enter_confirms_on_a_real_terminal(dataset, enter):
    coded = article(dataset)
    suggest(dataset, coded, protest())
    with desk(dataset.store.path) as terminal:
        terminal.wait_for("Columbus")
        terminal.send(f"#55{enter}")
        terminal.wait_for(" 55")
        terminal.pause()
        terminal.send(enter)
        terminal.wait_for("The queue is empty")
    assert reviews_of(dataset, coded)["protests"].reports[0].values["size"].number == 55


def test_a_click_in_the_oldest_code_types_nothing():
    assert read(f"a{ESC}[M x0b") == ["a", "b"]
