"""Drafts outlive a restore, after which the database gives out the same numbers again."""

import json
import os
from contextlib import closing, contextmanager

import pytest
from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.desk.edits import at_field, with_field
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.records import Article, Size
from nightdesk.core.store.backups import back_up, backups_of
from nightdesk.core.store.restoring import restore
from nightdesk.core.store.reviews import open_questions
from tests.making import article, attack, confirm, events, protest, suggest


@pytest.fixture
def path(tmp_path):
    """A database whose backup has two articles and no coding."""
    with Dataset.open(tmp_path / "data.db", create=True) as dataset:
        article(dataset), article(dataset)
        back_up(dataset.store, kept=1)
    return tmp_path / "data.db"


@contextmanager
def restored(path):
    restore(path, backups_of(path)[-1])
    with Dataset.open(path) as dataset:
        yield dataset


def leave_draft(dataset, article_id, size=310, decided=False):
    with closing(Sitting(dataset, "ana")) as ana:
        ana.open(article_id)
        sheet = ana.sheet
        sheet.edit(with_field(sheet.known, at_field(sheet.known, sheet.form, "size"), Size(size)))
        if decided:
            sheet.hold(sheet.decision("ana"))


def as_the_first_release_wrote_it(dataset, seconds_later):
    (file,) = dataset.drafts.path.iterdir()
    file.write_text(
        json.dumps({k: v for k, v in json.loads(file.read_text()).items() if k != "origins"})
    )
    saved = file.stat().st_mtime + seconds_later
    os.utime(file, (saved, saved))


def confirm_draft(dataset):
    ana = Sitting(dataset, "ana")
    return ana.submit(ana.sheet.decision("ana"))


def sizes(dataset):
    return [event.values["size"].number for event in events(dataset)]


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("decided", [False, True])
def test_a_draft_never_replaces_a_coding_that_took_its_reviews_number(path, decided, is_old):
    with Dataset.open(path) as dataset:
        confirm(dataset, "ana", 1, protest(300))
        leave_draft(dataset, 1, decided=decided)
        if is_old:
            as_the_first_release_wrote_it(dataset, -5)
    with restored(path) as dataset:
        confirm(dataset, "ben", 1, protest(5000))
        ana = Sitting(dataset, "ana")
        if not ana.sheet.opened.questions:
            assert ana.submit(ana.sheet.decision("ana")) == "conflict"
        assert sizes(dataset) == [5000]
        assert ana.sheet.opened.other_side["protests"].reports[0].values["size"].number == 310


@pytest.mark.parametrize("is_old", [False, True])
def test_a_correction_of_what_the_backup_holds_is_still_a_correction(path, is_old):
    with Dataset.open(path) as dataset:
        confirm(dataset, "ben", 1, protest(300))
        back_up(dataset.store, kept=1)
        leave_draft(dataset, 1)
        if is_old:
            as_the_first_release_wrote_it(dataset, 0)
    with restored(path) as dataset:
        assert (confirm_draft(dataset), sizes(dataset)) == ("saved", [310])


def test_a_draft_never_closes_a_question_that_took_anothers_number(path):
    with Dataset.open(path) as dataset:
        confirm(dataset, "ben", 1, protest(), note="Before the restore")
        leave_draft(dataset, 1)
    with restored(path) as dataset:
        confirm(dataset, "ben", 1, protest(), note="After it")
        confirm_draft(dataset)
        assert [question.note for question in open_questions(dataset.store)] == ["After it"]


def test_a_draft_is_asked_about_matches_again_once_its_event_and_victim_are_gone(path):
    with Dataset.open(path) as dataset:
        confirm(dataset, "ana", 1, protest(310), attack("Ada Quill"))
        leave_draft(dataset, 1, size=311, decided=True)
    with restored(path) as dataset:
        confirm(dataset, "ben", 2, protest(311), attack("Ada Quill"))
        sheet = Sitting(dataset, "ana").sheet
        assert [stop.kind for stop in sheet.stops] == ["match", "match"]
        assert sheet.form.entries[1].people("victims")[0].code is None


@pytest.mark.parametrize("decided", [False, True])
def test_a_draft_waits_for_its_article_and_follows_it_to_a_new_number(path, decided):
    late = Article("Late story", "Fiction.", "https://gazette.example/late")
    with Dataset.open(path) as dataset:
        suggest(dataset, add_article(dataset, late).article_id, protest())
        leave_draft(dataset, 3, decided=decided)
    with restored(path) as dataset:
        add_article(dataset, replace(late, url="https://gazette.example/other"))
        leave_draft(dataset, 3, size=7)
        assert confirm_draft(dataset) == "saved"
        assert add_article(dataset, late).article_id == 4
        Sitting(dataset, "ana") if decided else confirm_draft(dataset)
        assert sizes(dataset) == [7, 310]
        assert reviews_of(dataset, 4)["protests"].reports[0].values == protest(310)


def test_an_old_draft_opens_though_its_articles_key_has_been_respelt(dataset):
    add_article(dataset, Article("Story", "Fiction.", "https://gazette.example/caf%c3%a9"))
    leave_draft(dataset, 1)
    (file,) = dataset.drafts.path.iterdir()
    assert "caf%C3%A9" in file.read_text()
    file.write_text(file.read_text().replace("caf%C3%A9", "caf%c3%a9"))
    assert Sitting(dataset, "ana").sheet.form.focused.values["size"] == Size(310)
