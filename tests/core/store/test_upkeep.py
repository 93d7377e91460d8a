import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.checking import check
from nightdesk.core.store import migrations
from nightdesk.core.store.backups import back_up, backups_of
from nightdesk.core.store.restoring import restore
from tests.making import article, confirm, events, protest
from tests.terminal import NIGHTDESK


@pytest.fixture
def database(tmp_path):
    """Closed, with one event in its backup and two in itself."""
    with Dataset.open(tmp_path / "data.db", create=True) as dataset:
        confirm(dataset, "ana", article(dataset), protest())
        back_up(dataset.store, kept=5)
        confirm(dataset, "ana", article(dataset), protest())
    return tmp_path / "data.db"


def count_events(path):
    with Dataset.open(path) as dataset:
        return len(events(dataset))


def tear(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 4096)


def page_of(path, table):
    with closing(sqlite3.connect(path)) as raw:
        (page,) = raw.execute(
            "SELECT rootpage FROM sqlite_schema WHERE name = ?", [table]
        ).fetchone()
    return (page - 1) * 4096


def test_backups_are_private_whole_and_rotated(dataset):
    confirm(dataset, "ana", article(dataset), protest())
    made = [back_up(dataset.store, kept=2) for _ in range(3)]
    assert backups_of(dataset.store.path) == made[1:] == sorted(made[0].parent.iterdir())
    assert (stat.S_IMODE(made[-1].stat().st_mode), count_events(made[-1])) == (0o660, 1)


def test_a_damaged_database_never_pushes_out_a_good_backup(database):
    good = backups_of(database)
    tear(database, page_of(database, "reports"))
    with Dataset.open(database) as dataset, pytest.raises(NightdeskError, match="damaged"):
        back_up(dataset.store, kept=1)
    assert list(good[0].parent.iterdir()) == good


def test_restore_keeps_what_it_replaces(database):
    said = subprocess.check_output([NIGHTDESK, "--db", database, "restore"], text=True)
    (replaced,) = database.parent.glob("data.db.replaced-*")
    assert str(replaced) in said
    assert (count_events(database), count_events(replaced), check(database)) == (1, 2, [])


def test_restore_refuses_while_a_desk_is_open(database):
    with Dataset.open(database):
        ended = subprocess.run([NIGHTDESK, "--db", database, "restore"], capture_output=True)
    assert (ended.returncode, b"Close it" in ended.stderr, count_events(database)) == (1, True, 2)


@pytest.mark.parametrize("mishap", [lambda path: tear(path, 0), lambda path: path.unlink()])
def test_restore_works_when_the_database_is_ruined_or_gone(database, mishap):
    mishap(database)
    assert check(database)
    restore(database, backups_of(database)[-1])
    assert count_events(database) == 1


def test_a_damaged_backup_is_not_restored(database):
    (backup,) = backups_of(database)
    tear(backup, page_of(backup, "reports"))
    with pytest.raises(NightdeskError, match="damaged"):
        restore(database, backup)
    assert count_events(database) == 2


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("DELETE FROM articles WHERE id = 1", "point at missing articles"),
        ("UPDATE reports SET event_number = NULL", "has no event"),
        ("UPDATE events SET merged_into = 3 - number", "merged in a circle"),
        ("DELETE FROM standing WHERE article_id = 2", "neither reviewed nor waiting: 2"),
        ("UPDATE events SET articles = 0", "hidden with one"),
    ],
)
def test_check_names_a_broken_link(database, damage, fault):
    with closing(sqlite3.connect(database)) as raw, raw:
        raw.execute(damage)
    assert fault in " ".join(check(database))


def test_check_gives_the_cure_for_wrong_permissions(database):
    database.parent.chmod(0o2775)
    database.chmod(0o644)
    found = " ".join(check(database))
    assert "chmod g+rwX" in found and "chmod o=" in found


def test_a_migration_backs_up_first_and_is_all_or_nothing(database, monkeypatch):
    def add_column(store):
        store.execute("ALTER TABLE notes ADD COLUMN later TEXT")

    def lose_articles(store):
        store.execute("DELETE FROM articles")

    released = migrations.MIGRATIONS
    monkeypatch.setattr(migrations, "MIGRATIONS", [*released, add_column, lose_articles])
    with pytest.raises(NightdeskError, match="not upgraded"):
        Dataset.open(database)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*released, add_column])
    with Dataset.open(database) as dataset:
        assert (dataset.store.rows("SELECT later FROM notes"), len(events(dataset))) == ([], 2)
        assert dataset.store.value("PRAGMA user_version") == 2 + len(released)
    assert len(list(database.parent.glob(f"backups/data-format-{1 + len(released)}-*.db"))) == 2
