"""The database cannot be written for a while. The desk must say so, stay alive and lose nothing."""

import subprocess
import time
from contextlib import contextmanager, suppress

from benchmarks.stress.team import Unavailable, article_on, pause, wait_until_past
from nightdesk.core.dataset import Dataset
from nightdesk.core.pipeline.checking import check


def held_lock(team, short):
    @contextmanager
    def locked():
        with Dataset.open(team.database) as dataset, dataset.store.write():
            yield

    return code_through(team, locked, "Another program is writing", 0.5 if short else 20)


def full_disk(team, short):
    @contextmanager
    def filled():
        filler = team.folder / "filler"
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            for _ in range(10_000):
                file.write(bytes(4096))
        yield
        filler.unlink()

    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", team.folder]
    if subprocess.run(mount, capture_output=True).returncode:
        raise Unavailable("it needs to mount a small file system")
    try:
        team.share_folder()
        return code_through(team, filled, "disk is full", 0.5 if short else 5)
    finally:
        subprocess.run(["umount", team.folder], check=True)


def read_only_folder(team, short):
    @contextmanager
    def read_only():
        team.folder.chmod(0o2550)
        yield
        team.folder.chmod(0o2770)

    if not team.python and team.folder.stat().st_uid == 0:
        raise Unavailable("root ignores permissions, and no other uid can run this Python")
    # The database is open already, so only the draft is refused.
    return code_through(
        team, read_only, "Drafts cannot be saved", 0.5 if short else 5, decide=False
    )


def code_through(team, outage, words, seconds, decide=True):
    team.add_night(2)
    slowest = 0
    with team.desk() as terminal:
        terminal.wait_for("Enter confirm")
        article = article_on(terminal)
        with outage():
            terminal.send("#4321\r")
            terminal.wait_for("4,321")
            if decide:
                terminal.send("k")
                pause()
                terminal.send("\r")
            terminal.wait_for(words)
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                for key, shown in (("?", "Keys and definitions"), ("?", "Fiction")):
                    sent = time.perf_counter()
                    terminal.send(key)
                    slowest = max(slowest, terminal.wait_for(shown) - sent)
                    time.sleep(0.1)
            assert article_on(terminal) == article, "the screen moved on before the commit"
        if decide:
            wait_until_past(terminal, article)
        else:
            while words in terminal.text:
                assert terminal.read(20), "the warning never went away"
    if decide:
        assert team.reviews()[article].reports[0].values["size"].number == 4321
    else:
        with team.desk() as terminal:
            terminal.wait_for("4,321")
    assert not (faults := check(team.database)), faults
    return (
        f"for {seconds} s the screen said “{words}” and answered keys within "
        f"{slowest * 1000:.0f} ms; the work was then saved"
    )
