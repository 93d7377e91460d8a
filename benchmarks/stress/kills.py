"""A desk is killed at random moments while a coder types sizes and confirms."""

import random
import threading
import time
from contextlib import suppress

from benchmarks.stress.team import article_on, pause
from nightdesk.core.dataset import Dataset
from nightdesk.core.desk.drafts import Drafts
from nightdesk.core.pipeline.checking import check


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
            pause()
            self.press("\r", lambda _: article_on(self.terminal) != self.article)
            self.acknowledged[self.article] = self.sent

    def press(self, key, has_shown):
        self.terminal.send(key)
        deadline = time.monotonic() + 20
        while not has_shown(self.terminal.text):
            if not self.terminal.read(0.02) and self.terminal.process.poll() is not None:
                raise Killed
            assert time.monotonic() < deadline, f"{key!r} did nothing on:\n{self.terminal.text}"


def kills(team, short):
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
