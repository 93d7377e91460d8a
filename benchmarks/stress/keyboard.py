"""Keys that run away, and text that tries to take over the screen."""

import time

from benchmarks.stress.team import article_on, wait_until_past
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.records import Article

PARAGRAPH = "unions and 1,000 others [sic] rallied.\r\rquietly, 200 stayed.\r\r" * 3
HOSTILE = "\x1b[2J\x1b]0;x\x07\x9b31m[bold red]x[/] \u202eשלום مرحبا 👩‍👩‍👧 ❤️ 🇰🇪 漢字 "


def runaway_keys(team, short):
    team.add_night(60)
    steady = 4 if short else 40
    with team.desk() as terminal:

        def decided_by(*pieces):
            """Each piece is sent after its delay."""
            terminal.wait_for("Enter confirm")
            before = len(team.reviews())
            for delay, keys in pieces:
                wait(terminal, delay)
                terminal.send(keys)
            wait(terminal, 0.5)
            return len(team.reviews()) - before

        assert decided_by((0.3, "\r" * 30)) == 1, "a burst decided more than one article"
        held = decided_by((0.3, "\r"), (0.5, "\r"), *[(0.03, "\r")] * 30)
        assert held == 1, f"a held Enter decided {held} articles"
        assert decided_by((0.3, f"\x1b[200~{PARAGRAPH}\x1b[201~")) == 0, "a paste decided"
        assert decided_by(*[(1 / 3, "\r")] * steady) == steady, "a steady coder was refused"
        # A terminal with no bracketed paste sends it as keys, which edit the form but no more.
        assert decided_by((0.3, PARAGRAPH)) == 0, "a paste decided or undid something"
        assert terminal.process.poll() is None, "a paste ended the desk"
    return (
        "a burst of 30 Enters and a held Enter each decided the article on screen alone, a paste "
        f"nothing; {steady} Enters at three a second were all taken"
    )


def wait(terminal, seconds):
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        terminal.read(left)


def hostile_text(team, short):
    with Dataset.open(team.database, create=True) as dataset:
        add_article(dataset, Article(HOSTILE * 3, f"Fiction. {HOSTILE * 20}\n\n" * 5))
    with team.desk() as terminal:
        terminal.wait_for("Enter confirm")
        assert "[bold red]x[/]" in terminal.text and "\u202e" not in terminal.text
        rules = terminal.columns_of("│")
        assert len(rules) == 4 * 31 and len(set(rules)) == 4, f"the layout broke:\n{terminal.text}"
        article = article_on(terminal)
        wait(terminal, 0.2)
        terminal.send("0")
        wait_until_past(terminal, article)
    return "escape sequences, markup, right-to-left text and emoji left the panes' edges straight"
