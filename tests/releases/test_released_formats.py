import shutil
from pathlib import Path

import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.reviews import reviewed_articles
from nightdesk.core.dataset.undo import undo
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.pipeline.checking import check
from nightdesk.core.store.migrations import current_format
from nightdesk.core.store.reviews import open_questions
from tests.making import events


@pytest.fixture(params=range(1, current_format() + 1))
def released(request, tmp_path):
    (tmp_path / "team").mkdir(mode=0o700)
    path = tmp_path / "team/data.db"
    shutil.copyfile(Path(__file__).with_name(f"format-{request.param}.db"), path)
    with Dataset.open(path) as dataset:
        yield dataset


def schema(dataset):
    named = dataset.store.rows("SELECT type, name FROM sqlite_schema")
    columns = "SELECT name FROM pragma_table_info(?)"
    return {(kind, name): set(dataset.store.column(columns, [name])) for kind, name in named}


def test_it_ends_up_with_todays_schema(released, dataset):
    assert schema(released) == schema(dataset)
    assert check(released.store.path) == []


def test_its_work_is_whole(released):
    held, planned = events(released)
    assert (held.articles, held.values["size"].number, get_event(released, 3)) == (3, 450, held)
    assert held.values["tags"] == ("Education", "For school funding")
    assert (planned.values["status"], planned.values["place"].city) == ("planned", "Dayton")
    assert len({event.values["victims"][0].code for event in events(released, "attacks")}) == 1
    hows = [reviews["protests"].how for _, reviews in reviewed_articles(released)]
    assert hows == ["confirmed", "carried", "confirmed", "confirmed", "confirmed", "title"]
    assert [question.note for question in open_questions(released.store)] == [
        "Is a vigil a protest?"
    ]


def test_its_coders_can_go_on_and_go_back(released):
    assert Sitting(released, "ana").sheet.form.focused.values["size"].number == 55
    undo(released, "ana")
    assert events(released)[0].values["size"].number == 400
