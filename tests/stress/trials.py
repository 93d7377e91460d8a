"""Trials that try to lose confirmed work, on real desks in real terminals.

Each takes a team and whether to be short, asserts, and says what it measured. The tests run the
short form, and `python -m benchmarks.stress` the long one.
"""

import getpass
import os
import random
import shlex
import shutil
import socket
import subprocess
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.desk.drafts import Drafts
from nightdesk.core.pipeline.checking import check
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Article
from nightdesk.core.store.reviews import open_questions
from tests.stress.team import Unavailable, article_on, wait_until_past
from tests.terminal import NIGHTDESK, Terminal, percentile

LIMIT_SECONDS = 2
PARAGRAPH = "unions and 1,000 others [sic] rallied.\r\rquietly, 200 stayed.\r\r" * 3
HOSTILE = "\x1b[2J\x1b]0;x\x07\x9b31m[bold red]x[/] \u202eשלום مرحبا 👩‍👩‍👧 ❤️ 🇰🇪 漢字 "


def two_desks(team, short):
    """Two desks share one queue while `import` and `prepare` write to it."""
    each = 8 if short else 1000
    team.add_night(2 * each + 20)
    with Dataset.open(team.database) as dataset:
        prepare(dataset, models=False)
    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        sittings = {coder: pool.submit(code, team, coder, each) for coder in ("ana", "ben")}
        jobs = 0
        while not all(sitting.done() for sitting in sittings.values()):
            with running_prepare(team, models=not short) as job:
                while job.poll() is None and not all(s.done() for s in sittings.values()):
                    time.sleep(0.1)
                assert not job.poll(), "prepare failed"
            jobs += 1
    reviews, seconds, shown = team.reviews(), [], []
    for coder, sitting in sittings.items():
        decided, times = sitting.result()
        assert all(n in reviews and reviews[n].coder == coder for n in decided), (
            "a decision is lost"
        )
        seconds += times
        shown.append(set(decided))
    assert not shown[0] & shown[1], f"both desks were given {shown[0] & shown[1]}"
    with Dataset.open(team.database) as dataset:
        assert not open_questions(dataset.store), "two decisions met"
    assert not (faults := check(team.database)), faults
    p50, p95 = (percentile(seconds, share) * 1000 for share in (0.5, 0.95))
    return (
        f"{len(seconds):,} decisions under {'two uids' if team.python else 'one uid'}, beside "
        f"{jobs} runs of import and prepare; none lost, none claimed twice, no busy message; "
        f"confirm p50 {p50:.0f} ms, p95 {p95:.0f} ms"
    )


@contextmanager
def running_prepare(team, models):
    nightdesk = [NIGHTDESK, "--db", team.database]
    night = team.write_night(300 if models else 30, labelled=False)
    subprocess.run([*nightdesk, "import", night], check=True, capture_output=True)
    command = [*nightdesk, "prepare", *([] if models else ["--no-models"])]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as job:
        try:
            yield job
        finally:
            job.terminate()


def code(team, coder, count):
    """Enter through each article's stops. Gives the articles decided, and how long each took."""
    decided, seconds = [], []
    with team.desk(coder) as terminal:
        while len(decided) < count:
            terminal.send("k")  # without another key between them, a second Enter is held back
            terminal.pause()
            article, is_last = article_on(terminal), "Enter confirm" in terminal.text
            sent = time.perf_counter()
            terminal.send("\r")
            if is_last:
                wait_until_past(terminal, article, forbidden=("Waiting", "Another program"))
                decided.append(article)
                seconds.append(terminal.last_output - sent)
            else:
                terminal.read(1)
    return decided, seconds


def kills(team, short):
    """A desk is killed at random moments while a coder types sizes and confirms."""
    count = 3 if short else 200
    team.add_night(6 * count)
    chance, acknowledged, in_drafts = random.Random(1), {}, 0
    for _ in range(count):
        with team.desk() as terminal:
            terminal.wait_for("Enter ")
            typist = Typist(terminal, chance, acknowledged)
            threading.Timer(chance.uniform(0, 1), terminal.process.kill).start()
            with suppress(Killed, OSError):
                typist.work()
        reviews = team.reviews()
        sizes = {n: str(each.reports[0].values["size"].number) for n, each in reviews.items()}
        assert acknowledged.items() <= sizes.items(), "an acknowledged decision is lost"
        if len(typist.sent) > 1:
            kept = sizes.get(typist.article) or drafted_size(team, typist.article)
            assert kept in (typist.sent, typist.sent[:-1]), f"{typist.sent} came back as {kept}"
            in_drafts += typist.article not in sizes
        assert not (faults := check(team.database)), faults
    return (
        f"{count} kills; all {len(acknowledged)} acknowledged decisions kept; {in_drafts} kills "
        "hit a draft, and none lost more than its last key; check passed after each"
    )


def drafted_size(team, article_id):
    with Dataset.open(team.database) as dataset:
        draft = Drafts(dataset.drafts, "ana").load(article_id)
    return draft.typing.text if draft.typing else str(draft.form.entries[0].values["size"].number)


class Killed(Exception):
    pass


class Typist:
    def __init__(self, terminal, chance, acknowledged):
        self.terminal, self.chance, self.acknowledged = terminal, chance, acknowledged
        self.article, self.sent = None, ""

    def work(self):
        if "─ size " in self.terminal.text:  # the last life's input is back: leave it
            self.press("\x03", lambda text: "─ size " not in text)
        while True:
            self.article, self.sent = article_on(self.terminal), ""
            self.press("#", lambda text: "─ size " in text)
            for digit in str(self.chance.randrange(1000, 9999)):
                self.sent += digit
                self.press(digit, lambda text: f"› {self.sent}" in text)
            self.press("\r", lambda text: "─ size " not in text)
            self.terminal.send("k")
            self.terminal.pause()
            self.press("\r", lambda _: article_on(self.terminal) != self.article)
            self.acknowledged[self.article] = self.sent

    def press(self, key, has_shown):
        self.terminal.send(key)
        deadline = time.monotonic() + 20
        while not has_shown(self.terminal.text):
            if not self.terminal.read(0.02) and self.terminal.process.poll() is not None:
                raise Killed
            assert time.monotonic() < deadline, f"{key!r} did nothing on:\n{self.terminal.text}"


def dropped_ssh(team, short):
    """The SSH connection is cut under a desk, through an sshd of our own on loopback."""
    team.add_night(1)
    pid_file = team.root / "desk.pid"
    desk = f"echo $$ > {pid_file}; exec {NIGHTDESK} --db {team.database} --coder ana"
    seconds = []
    with sshd(team.root) as ssh:
        typed = ""
        # In a session of its own the desk has no controlling terminal, and so gets no SIGHUP.
        for prefix, keys in (("exec", "#12"), ("exec setsid --wait", "34"), ("exec", None)):
            with Terminal([*ssh, f"{prefix} sh -c {shlex.quote(desk)}"]) as terminal:
                terminal.wait_for(f"› {typed}" if typed else "nothing here")
                if keys:
                    typed += keys.lstrip("#")
                    terminal.send(keys)
                    terminal.wait_for(f"› {typed}")
                pid = int(pid_file.read_text())
            seconds.append(seconds_until_gone(pid))
    assert short or max(seconds) <= LIMIT_SECONDS, f"the desk lived on for {max(seconds):.1f} s"
    return (
        f"the desk ended after {seconds[0]:.2f} s with SIGHUP and {seconds[1]:.2f} s without; "
        "the draft came back both times"
    )


def seconds_until_gone(pid):
    started = time.monotonic()
    while True:
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z"):
                break
        except OSError:
            break
        if time.monotonic() - started > 20:
            os.kill(pid, 9)
            raise AssertionError("the desk outlived its connection")
        time.sleep(0.01)
    return time.monotonic() - started


@contextmanager
def sshd(folder):
    """Gives the ssh command that logs in to it, with a key made for the occasion."""
    program = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")
    if not (program and shutil.which("ssh")):
        raise Unavailable("it needs OpenSSH's server and client")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    for name in ("host", "login"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "login.pub",
        "PasswordAuthentication": "no",
        "KbdInteractiveAuthentication": "no",
        "StrictModes": "no",
        "PidFile": "none",
    }
    command = [program, "-De", "-f", os.devnull, *(f"-o{k}={v}" for k, v in settings.items())]
    (folder / "hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            if "listening" not in (said := server.stderr.readline()):
                raise Unavailable(f"sshd said: {said.strip()}")
            options = [
                "-F",
                os.devnull,
                f"-oUserKnownHostsFile={folder / 'hosts'}",
                "-oBatchMode=yes",
            ]
            yield [
                "ssh",
                "-tt",
                *options,
                "-i",
                folder / "login",
                f"-p{port}",
                f"{getpass.getuser()}@127.0.0.1",
            ]
        finally:
            server.terminate()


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
    """While the database cannot be written, the desk must say so, stay alive and lose nothing."""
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
                terminal.pause()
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


def runaway_keys(team, short):
    team.add_night(60)
    steady = 4 if short else 40
    with team.desk() as terminal:

        def decided_by(*pieces):
            """Each piece is sent after its delay."""
            terminal.wait_for("Enter confirm")
            before = len(team.reviews())
            for delay, keys in pieces:
                terminal.watch(delay)
                terminal.send(keys)
            terminal.pause(0.5)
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


def hostile_text(team, short):
    with Dataset.open(team.database, create=True) as dataset:
        add_article(dataset, Article(HOSTILE * 3, f"Fiction. {HOSTILE * 20}\n\n" * 5))
    with team.desk() as terminal:
        terminal.wait_for("Enter confirm")
        assert "[bold red]x[/]" in terminal.text and "\u202e" not in terminal.text
        rules = terminal.columns_of("│")
        assert len(rules) == 4 * 31 and len(set(rules)) == 4, f"the layout broke:\n{terminal.text}"
        article = article_on(terminal)
        terminal.pause()
        terminal.send("0")
        wait_until_past(terminal, article)
    return "escape sequences, markup, right-to-left text and emoji left the panes' edges straight"


TRIALS = {
    trial.__name__: trial
    for trial in (
        two_desks,
        kills,
        dropped_ssh,
        held_lock,
        full_disk,
        read_only_folder,
        runaway_keys,
        hostile_text,
    )
}
