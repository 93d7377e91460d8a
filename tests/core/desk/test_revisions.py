"""Work on an older version of an article is never confirmed unseen against a newer one."""

from datetime import timedelta
from functools import partial

import pytest
from msgspec.structs import replace

from nightdesk.core.dataset.articles import add_article, edit_article
from nightdesk.core.desk.opening import open_article
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Article, Guess, Size, Span, SuggestedReport
from nightdesk.core.store.queue import waiting_ids
from tests.making import FRIDAY, SATURDAY, article, protest, story, suggest

LIVE = Article("Teachers march", story(), "https://gazette.example/live", SATURDAY)
UPDATED = replace(LIVE, text=f"Police later held 12 of them at the gates.\n\n{story(700)}")
REWORDED = replace(LIVE, text=f"the talks went on and on.\n\n{story()}")


def guess(words):
    return Guess(1, True, Span(start := story().index(words), start + len(words)))


@pytest.fixture
def sitting(dataset):
    """On the live blog, pre-filled with evidence."""
    guesses = {"size": guess("About 400"), "date": guess("Friday"), "place": guess("Columbus")}
    suggest(
        dataset, add_article(dataset, LIVE).article_id, SuggestedReport(protest(), guesses, (1,))
    )
    return Sitting(dataset, "ana")


def evidence(sheet, field):
    span = sheet.form.entries[0].spans[field]
    return sheet.opened.article.text[span.start : span.end]


def stops(sheet):
    return [stop.cursor.field or stop.kind for stop in sheet.stops]


def edit_form(sheet):
    entry = sheet.form.entries[0]
    sheet.edit(sheet.form.with_entry(replace(entry, values=entry.values | {"tags": ("Labor",)})))


def test_a_revised_article_comes_back_as_a_diff_with_a_stop_at_the_new_figure(dataset, sitting):
    sitting.submit(sitting.sheet.decision("ana"))
    add_article(dataset, UPDATED)
    sitting.look_again()
    sheet = sitting.sheet
    assert (sheet.opened.near_copy.source.text, stops(sheet)) == (story(), ["size"])
    assert sheet.form.entries[0].values["size"].number == 700
    assert (evidence(sheet, "place"), sheet.form.entries[0].evidence) == ("Columbus", (2,))


def test_evidence_follows_a_change_that_does_not_matter(dataset, sitting):
    sitting.submit(sitting.sheet.decision("ana"))
    add_article(dataset, REWORDED)
    sitting.open(1)
    assert (evidence(sitting.sheet, "size"), stops(sitting.sheet)) == ("About 400", [])


def test_a_near_copy_is_diffed_against_the_version_that_was_read(dataset, sitting):
    sitting.submit(sitting.sheet.decision("ana"))
    add_article(dataset, REWORDED)
    copy = article(dataset, text=story(450))
    prepare(dataset, models=False)
    sitting.open(copy)
    assert sitting.sheet.opened.near_copy.source.text == story()
    assert evidence(sitting.sheet, "place") == "Columbus"


def test_a_draft_is_moved_to_the_new_version_with_stops(dataset, sitting):
    edit_form(sitting.sheet)
    add_article(dataset, UPDATED)
    sheet = Sitting(dataset, "ana").sheet
    assert (sheet.form.entries[0].values["tags"], evidence(sheet, "date")) == (("Labor",), "Friday")
    assert sheet.opened.is_newer_than_draft and {"count", "size"} <= set(stops(sheet))
    sheet.undo()
    assert {"count", "size"} <= set(stops(sheet))


def test_a_form_that_stays_on_the_screen_is_saved_for_the_version_on_the_screen(dataset, sitting):
    edit_form(sitting.sheet)
    add_article(dataset, UPDATED)
    sitting.look_again()
    assert sitting.sheet.opened.article.text == story()
    sitting.submit(sitting.sheet.decision("ana"))
    assert sitting.sheet.opened.look_again


def test_an_undone_decision_comes_back_on_the_new_version(dataset, sitting):
    sitting.submit(sitting.sheet.decision("ana"))
    add_article(dataset, UPDATED)
    sitting.undo()
    assert (evidence(sitting.sheet, "date"), "size" in stops(sitting.sheet)) == ("Friday", True)


def test_a_side_that_is_taken_whole_still_names_its_version(dataset, sitting):
    sitting.submit(sitting.sheet.decision("ana", note="Is it one?"))
    add_article(dataset, UPDATED)
    opened = open_article(dataset, "ben", 1)
    Sitting(dataset, "ben").settle(opened, opened.other_side)
    assert waiting_ids(dataset.store) == [1]


@pytest.mark.parametrize("has_edit", [False, True])
def test_a_new_date_counts_friday_again_and_undo_gives_the_form_back(dataset, sitting, has_edit):
    if has_edit:
        edit_form(sitting.sheet)
    before = sitting.sheet.draft
    sitting.revise(partial(edit_article, dataset, "ana", 1, "published", SATURDAY + timedelta(7)))
    values = sitting.sheet.form.entries[0].values
    assert (values["date"], values["size"]) == (replace(FRIDAY, day=20), Size(400))
    assert "date" in stops(sitting.sheet) and not sitting.sheet.undo()
    sitting.undo()
    after = sitting.sheet.draft
    assert (after.form.entries, after.earlier) == (before.form.entries, before.earlier)


def test_a_draft_on_a_version_that_a_restore_took_away_is_doubted(dataset, sitting):
    edit_form(sitting.sheet)
    sitting.drafts.save(1, replace(sitting.sheet.draft, version=2, fingerprint="gone"))
    sheet = Sitting(dataset, "ana").sheet
    assert {"count", "date", "place", "size"} <= set(stops(sheet))
    assert sheet.decision("ana").reviews[0].version == 1
