"""A fictional team folder that release 0.1.0 wrote, with each count that it got wrong."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.loose_ends import duplicate_people
from nightdesk.core.dataset.undo import undo
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.pipeline.checking import check
from nightdesk.tui.cli import main
from tests.making import events


@pytest.fixture
def released(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1-victims"), tmp_path / "team")
    (tmp_path / "team").chmod(0o700)
    return tmp_path / "team/data.db"


@pytest.fixture
def upgraded(released):
    with Dataset.open(released) as dataset:
        yield dataset


def victims(dataset, number):
    return events(dataset, "attacks")[number - 1].values["victims"]


def test_the_migration_lists_every_count_that_it_changes(upgraded):
    assert upgraded.upgrade.list_file.read_text().splitlines() == [
        "Attack 1: was 2 victims and 2 groups of 24 (arbitrary_detention); "
        "is now 1 victim and 1 group of 12 (arbitrary_detention).",
        "Attack 2: was 2 victims (killing); is now 3 victims (killing).",
        "Attack 4: was 1 victim (arbitrary_detention, killing); "
        "is now 1 victim (arbitrary_detention).",
        "SDG row 2023, unknown, arbitrary_detention, unknown, unknown, unknown: "
        "was 0 victims; is now 1 victim.",
        "SDG row 2023, unknown, killing, unknown, unknown, unknown: "
        "was 1 victim; is now 0 victims.",
        "SDG row 2024, unknown, arbitrary_detention, unknown, unknown, unknown: "
        "was 1 victim and 2 groups of 24; is now 1 victim and 1 group of 12.",
        "SDG row 2026, unknown, killing, unknown, child, unknown: was 0 victims; is now 1 victim.",
    ]
    assert check(upgraded.store.path) == []
    with Dataset.open(upgraded.store.path) as again:
        assert again.upgrade is None


def test_every_row_has_a_code_and_a_person_keeps_theirs(upgraded):
    assert all(row.code for event in events(upgraded, "attacks") for row in event.values["victims"])
    assert victims(upgraded, 1)[0].code == victims(upgraded, 3)[0].code


def test_rulings_hold_and_can_still_be_undone(upgraded):
    assert duplicate_people(upgraded, "ben") == []
    undo(upgraded, "ben")
    assert [pair.older.name for pair in duplicate_people(upgraded, "ben")] == ["Bo Renner"]
    for size in (7, 5):
        (group,) = victims(upgraded, 6)
        assert (group.values["size"], bool(group.code)) == (size, True)
        undo(upgraded, "cy")
    assert victims(upgraded, 6)[0].values["size"] == 3


def test_a_draft_comes_back_and_a_held_decision_is_saved(upgraded):
    sitting = Sitting(upgraded, "ana")
    sheet = sitting.sheet
    assert (sheet.draft.typing.text, sheet.overtaken_by) == ("Oaxa", None)
    assert sitting.submit(sheet.decision("ana")) == "saved"
    assert events(upgraded, "attacks")[-1].values["violations"] == ("arbitrary_detention",)
    assert [row.name for row in victims(upgraded, 7)] == ["Di Farrow", None]
    Sitting(upgraded, "ben")
    assert events(upgraded)[0].values["size"].number == 55


@pytest.mark.parametrize("command", ["check", "queue"])
def test_the_first_command_shows_the_changed_counts(released, command):
    said = CliRunner().invoke(main, ["--db", str(released), command]).output
    assert "Attack 2: was 2 victims (killing); is now 3 victims (killing)." in said
