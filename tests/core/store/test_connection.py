import sqlite3
import stat
from contextlib import closing

import pytest

from nightdesk.core.errors import BusyError, NightdeskError, StorageError
from nightdesk.core.store.migrations import current_format
from nightdesk.core.store.opening import open_store


def topics(store):
    return store.column("SELECT topic FROM notes ORDER BY topic")


def test_a_new_database_is_shared_with_the_group_and_commits_to_disk(dataset):
    store = dataset.store
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o660
    pragmas = ("journal_mode", "synchronous", "foreign_keys")
    assert [store.value(f"PRAGMA {name}") for name in pragmas] == ["wal", 2, 1]


def test_a_job_in_the_wrong_folder_makes_no_database(tmp_path):
    with pytest.raises(NightdeskError, match="no database at"):
        open_store(tmp_path / "data.db")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("table", "message"), [("CrawlerQueue", "Import it"), ("recipes", "not a nightdesk database")]
)
def test_somebody_elses_database_is_left_untouched(tmp_path, table, message):
    path = tmp_path / "data.db"
    with closing(sqlite3.connect(path)) as other:
        other.execute(f"CREATE TABLE {table} (id)")
    before = path.read_bytes()
    with pytest.raises(NightdeskError, match=message):
        open_store(path, create=True)
    assert path.read_bytes() == before


def test_a_file_from_a_newer_release_is_refused(dataset):
    dataset.store.execute(f"PRAGMA user_version = {current_format() + 1}")
    with pytest.raises(NightdeskError, match="newer nightdesk"):
        open_store(dataset.store.path)


def test_a_failure_inside_a_write_takes_back_only_its_own_part(dataset):
    store = dataset.store
    with store.write():
        store.insert("notes", topic="kept", note="")
        with pytest.raises(ZeroDivisionError), store.write():
            store.insert("notes", topic="lost", note="")
            raise ZeroDivisionError
    assert topics(store) == ["kept"]


def test_a_held_lock_and_a_full_disk_are_named(dataset):
    store = dataset.store
    store.patience = 0.01
    with closing(open_store(store.path)) as other, other.write():
        with pytest.raises(BusyError), store.write():
            pass
        assert topics(store) == []
    store.execute(f"PRAGMA max_page_count = {store.value('PRAGMA page_count')}")
    with pytest.raises(StorageError, match="disk is full"), store.write():
        store.insert("notes", topic="big", note="x" * 100_000)
    assert not store.connection.in_transaction


def test_a_batch_job_reads_its_source_outside_its_transactions(dataset):
    store = dataset.store

    def source():
        for number in range(500):
            assert not store.connection.in_transaction
            yield f"{number:03}"

    store.batches(source(), lambda topic: store.insert("notes", topic=topic, note=""))
    assert len(topics(store)) == 500
