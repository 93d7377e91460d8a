"""Two logins, a folder that they share, and a night of made-up articles."""

import json
import os
import random
import re
import shutil
import site
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.reviews import reviewed_articles
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.places import gazetteer
from tests.terminal import Terminal

UIDS = {"ana": 61_001, "ben": 61_002}
GROUP = 61_000
MAIN = "from nightdesk.tui.cli import main; main()"
WORDS = "the a crowd union police march city hall said on with against rally school law"


class Unavailable(Exception):
    """The trial needs something that this machine or this login lacks."""


class Team:
    def __init__(self, root):
        self.root, self.folder = root, root / "shared"
        self.database = self.folder / "data.db"
        self.folder.mkdir()
        self.python = _python_for_others(root) if os.geteuid() == 0 else None
        self.share_folder()
        self._made = 0

    def share_folder(self):
        if self.python:
            os.chown(self.folder, UIDS["ana"], GROUP)
        self.folder.chmod(0o2770)
        (self.folder / "nightdesk.toml").write_text("double_coded_share = 0\nblank_share = 0\n")

    def write_night(self, count, labelled=True):
        """Runs of three articles share most of their words; each has a protest of its own."""
        path = self.root / f"night-{self._made}.jsonl"
        with path.open("w") as night:
            for number in range(self._made, self._made + count):
                words = random.Random(number // 3).choices(WORDS.split(), k=150)
                day = (date(1980, 1, 1) + timedelta(9 * number)).isoformat()
                protest = {"date": day, "city": "Dayton", "region": "OH", "country": "US"}
                protest["tags"] = ["Education", "For greater funding"]
                record = {
                    "url": f"https://fiction.example/{number}",
                    "title": f"Fiction: march number {number}",
                    "text": f"This is fiction, number {number}.\n\n{' '.join(words)}",
                }
                print(
                    json.dumps(record | ({"protests": [protest]} if labelled else {})), file=night
                )
        self._made += count
        return path

    def add_night(self, count):
        with Dataset.open(self.database, create=True) as dataset:
            import_file(dataset, self.write_night(count), "ana")

    def desk(self, coder="ana", **options):
        command = [
            self.python or sys.executable,
            "-c",
            MAIN,
            "--db",
            self.database,
            "--coder",
            coder,
        ]
        if self.python:
            options |= {"user": UIDS[coder], "group": GROUP, "extra_groups": [], "cwd": self.root}
            options["env"] = {"HOME": str(self.root), "XDG_CACHE_HOME": str(self.root / "cache")}
        terminal = Terminal(command, **options)
        terminal.wait_for(f"nightdesk  {coder}")
        return terminal

    def reviews(self):
        """The standing protest review of each article."""
        with Dataset.open(self.database) as dataset:
            return {article.id: found["protests"] for article, found in reviewed_articles(dataset)}


@contextmanager
def shared_team():
    umask = os.umask(0o002)
    try:
        with tempfile.TemporaryDirectory() as root:
            Path(root).chmod(0o755)
            yield Team(Path(root))
    finally:
        os.umask(umask)


def article_on(terminal):
    found = re.search(r"^[╭─]─ #(\d+) ", terminal.text, re.MULTILINE)
    return found and int(found[1])


def wait_until_past(terminal, article, forbidden=()):
    deadline = time.monotonic() + 20
    while article_on(terminal) == article:
        assert not any(words in terminal.text for words in forbidden), terminal.text
        assert time.monotonic() < deadline, f"#{article} never left the screen:\n{terminal.text}"
        terminal.read(0.05)


def _python_for_others(root):
    """A Python with our packages that another uid may run: ours may lie in root's home."""
    version = "python{}.{}".format(*sys.version_info)
    for base in (sys.executable, f"/usr/bin/{version}"):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run(
                [base, "-m", "venv", "--clear", "--without-pip", root / "venv"], check=True
            )
            ours = f"import site; site.addsitedir({site.getsitepackages()[0]!r})"
            (root / f"venv/lib/{version}/site-packages/ours.pth").write_text(ours)
            python = root / "venv/bin/python"
            command = [python, "-c", "import nightdesk.tui.cli"]
            subprocess.run(command, user=UIDS["ana"], cwd=root, check=True, capture_output=True)
            index = gazetteer.ensure()
            (root / "cache/nightdesk").mkdir(parents=True)
            shutil.copyfile(index, root / "cache/nightdesk" / index.name)
            return python
    return None
