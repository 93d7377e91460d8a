"""The installed command, on a real pseudo-terminal."""

import signal
import subprocess
import sys

import pytest

from nightdesk.core.dataset.reviews import reviews_of
from tests.making import article, protest, suggest
from tests.terminal import NIGHTDESK, desk

HEAVY = {"torch", "transformers", "spacy", "sklearn", "scipy", "datasketch", "numpy"}


def test_a_coder_confirms_an_article_and_quits(dataset):
    coded = article(dataset, "Teachers march \x1b[2J[sic]")
    suggest(dataset, coded, protest())
    with desk(dataset.store.path) as terminal:
        terminal.wait_for("Teachers march [sic]")
        terminal.send("d\x1bn")  # Esc and the next key, bunched
        terminal.wait_for("2 protests")
        terminal.pause()
        terminal.send("u")
        terminal.wait_for("1 protest ")
        terminal.send("\x1b[200~0 pasted\r\r\x1b[201~")
        terminal.wait_for("pasted text was ignored")
        terminal.pause()
        terminal.send("\r")
        terminal.wait_for("The queue is empty")
        terminal.pause()
        terminal.send("q")
        while terminal.read(10):
            pass
        assert terminal.process.wait(10) == 0
    assert reviews_of(dataset, coded)["protests"].reports[0].values == protest()


@pytest.mark.parametrize("with_signal", [False, True])
def test_a_dropped_line_ends_the_desk_and_the_draft_comes_back(dataset, with_signal):
    article(dataset)
    with desk(dataset.store.path) as terminal:
        terminal.wait_for("Teachers march")
        terminal.send("#1234")
        terminal.wait_for("› 1234")
        terminal.process.send_signal(signal.SIGHUP) if with_signal else terminal.hang_up()
        terminal.process.wait(10)
    assert dataset.store.rows("SELECT * FROM claims") == []
    with desk(dataset.store.path) as terminal:
        terminal.wait_for("› 1234")


def test_the_desk_without_a_terminal_says_so_in_one_line(tmp_path):
    ended = subprocess.run([NIGHTDESK], cwd=tmp_path, capture_output=True, text=True, input="")
    assert (ended.returncode, ended.stderr.count("\n")) == (1, 1)
    assert "needs a terminal" in ended.stderr


def test_opening_the_desk_loads_no_model_library():
    code = "import sys, nightdesk.tui.commands.desk, nightdesk.tui.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not HEAVY & set(loaded)
