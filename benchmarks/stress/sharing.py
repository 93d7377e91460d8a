"""Two desks share one queue while `import` and `prepare` write to it."""

import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

from benchmarks.stress.team import article_on, pause, wait_until_past
from benchmarks.terminal import NIGHTDESK, percentile
from nightdesk.core.dataset import Dataset
from nightdesk.core.pipeline.checking import check
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.store.reviews import open_questions


def two_desks(team, short):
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
            pause()
            while terminal.read(0):
                pass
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
