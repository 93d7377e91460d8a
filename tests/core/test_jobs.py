import subprocess
import threading

import pytest

from nightdesk.core.errors import NightdeskError
from nightdesk.core.jobs import locked, running_alone


def test_a_job_runs_once_at_a_time_and_beside_other_jobs(tmp_path):
    database = tmp_path / "data.db"
    with running_alone(database, "crawl"), running_alone(database, "prepare"):
        second = running_alone(database, "crawl")
        with pytest.raises(NightdeskError, match="`nightdesk crawl` is already running"), second:
            pass
    with running_alone(database, "crawl"):
        pass


def test_a_child_holds_the_lock_until_it_is_killed(tmp_path):
    path, got_it = tmp_path / "lock", threading.Event()

    def wait_for_lock():
        with locked(path, if_held=None):
            got_it.set()

    with locked(path, if_held="held") as descriptor:
        child = subprocess.Popen(["sleep", "30"], pass_fds=[descriptor])
    threading.Thread(target=wait_for_lock).start()
    assert not got_it.wait(0.1)
    child.kill()
    child.wait()
    assert got_it.wait(10)
