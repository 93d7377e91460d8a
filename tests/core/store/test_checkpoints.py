"""No checkpoint may overlap a write, and the log must stay short all the same."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from nightdesk.core.store.connection import LOG_BYTES
from nightdesk.core.store.opening import open_store
from nightdesk.core.store.reading_cache import ReadingCache
from tests.terminal import NIGHTDESK

CHECKPOINT_LOCK = 121  # its byte of the -shm file: sqlite.org/walformat.html
NOTE = "x" * 200_000

JOB = """
from nightdesk.core.store.backups import back_up
from nightdesk.core.store.opening import open_store
store = open_store(path)
for number in range(100):
    with store.write():
        store.insert("notes", topic=str(number), note="x" * 200_000)
back_up(store, kept=1)
store.close()
"""
DESK = """
from nightdesk.core.dataset import Dataset
from nightdesk.core.desk.sitting import Sitting
with Dataset.open(path) as dataset:
    Sitting(dataset, "ana")
    dataset.store.patience = 60
    for number in range(5):
        with dataset.store.write():
            dataset.store.insert("notes", topic=str(number), note="x" * 4_200_000)
        time.sleep(0.15)
"""
CACHE = """
from nightdesk.core.store.reading_cache import ReadingCache
for number in range(100):
    ReadingCache(path).put({bytes([number]): bytes(200_000)})
"""


def log_bytes(path):
    return Path(f"{path}-wal").stat().st_size


def is_locked(file, byte):
    os.lseek(file.fileno(), byte, os.SEEK_SET)
    with suppress(BlockingIOError, PermissionError):
        os.lockf(file.fileno(), os.F_TEST, 1)
        return False
    return True


def add_notes(store, topics):
    for topic in topics:
        with store.write():
            store.insert("notes", topic=str(topic), note=NOTE)


@pytest.mark.parametrize("script", [JOB, DESK, CACHE], ids=["job", "desk", "cache"])
def test_no_other_process_checkpoints_while_one_writes(tmp_path, script):
    path = tmp_path / "shared.db"
    if script is CACHE:
        ReadingCache(path).put({b"first": b"reading"})
    else:
        open_store(path, create=True).close()
    writer = sqlite3.connect(path, isolation_level=None, timeout=0)
    writer.execute("SELECT count(*) FROM sqlite_schema").fetchall()
    program = f"import pathlib, sys, time\npath = pathlib.Path(sys.argv[1])\n{script}"
    writes = overlaps = 0
    with (
        Path(f"{path}-shm").open("r+b") as locks,
        closing(writer),
        subprocess.Popen([sys.executable, "-c", program, path]) as other,
    ):
        while other.poll() is None:
            with suppress(sqlite3.OperationalError):
                writer.execute("BEGIN IMMEDIATE")
                writes += 1
                overlaps += is_locked(locks, CHECKPOINT_LOCK)
                writer.execute("ROLLBACK")
            time.sleep(0.0005)
        checkpointed = path.stat().st_size
    assert (other.returncode, overlaps) == (0, 0)
    assert writes > 20 and checkpointed > 10_000_000


def test_the_log_stays_short(dataset):
    for topic in range(60):
        add_notes(dataset.store, [topic])
        assert log_bytes(dataset.store.path) < LOG_BYTES + 2 * len(NOTE)


def test_a_long_reader_holds_up_no_writer_and_the_log_shrinks_after_it(dataset):
    store = dataset.store
    store.patience = 0
    with closing(open_store(store.path)) as reader, reader.read():
        assert reader.value("SELECT count(*) FROM notes") == 0
        add_notes(store, range(30))
        assert reader.value("SELECT count(*) FROM notes") == 0
        assert log_bytes(store.path) > 30 * len(NOTE)
    add_notes(store, ["a", "b"])
    assert log_bytes(store.path) <= LOG_BYTES
    assert store.value("SELECT count(*) FROM notes") == 32


def test_a_check_and_a_backup_that_end_beside_a_writer_checkpoint_nothing(dataset):
    store = dataset.store
    add_notes(store, ["in the log"])
    with store.write():
        before = store.path.stat()
        for command in ("check", "backup"):
            subprocess.run([NIGHTDESK, "--db", store.path, command], check=True)
        after = store.path.stat()
    assert (before.st_size, before.st_mtime_ns) == (after.st_size, after.st_mtime_ns)
