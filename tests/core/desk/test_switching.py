import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.desk.opening import open_article
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Size
from nightdesk.core.store.queue import waiting_ids
from tests.making import article, attack, confirm, protest, suggest


@pytest.fixture
def both(dataset):
    """An article with a protest and an attack suggested."""
    number = article(dataset)
    suggest(dataset, number, protest())
    suggest(dataset, number, attack("Ida Rao"), codebook="attacks")
    return number


def on_form(sitting):
    return [entry.codebook for entry in sitting.sheet.form.entries]


def correct_the_size(sitting):
    sheet, codebook = sitting.sheet, sitting.dataset.codebook("protests")
    sheet.edit(sheet.form.with_entry(sheet.form.entries[0].with_value(codebook, "size", Size(7))))


def test_switching_changes_one_setting_and_keeps_the_comments(dataset):
    path = dataset.folder / "nightdesk.toml"
    written = '# Ours.\ncodebooks = ["protests", "attacks"]  # both\nbackups_kept = 3 # café\n'
    path.write_text(written)
    ana = Sitting(dataset, "ana")
    ana.switch_codebook("protests", on=False)
    assert path.read_text() == written.replace('"protests", ', "")
    with Dataset.open(dataset.store.path) as later:
        assert list(later.codebooks) == list(dataset.codebooks) == ["attacks"]
    with pytest.raises(NightdeskError, match="attacks is the only one"):
        ana.switch_codebook("attacks", on=False)
    ana.switch_codebook("protests", on=True)
    assert list(dataset.codebooks) == ["protests", "attacks"]
    assert path.read_text().replace(" ", "") == written.replace(" ", "")


def test_turning_a_codebook_on_requeues_nothing(dataset):
    ana = Sitting(dataset, "ana")
    ana.switch_codebook("attacks", on=False)
    confirm(dataset, "ana", article(dataset), protest())
    ana.switch_codebook("attacks", on=True)
    assert waiting_ids(dataset.store) == []


def test_the_partners_desk_follows_and_stops_at_what_it_gains(dataset, both, monkeypatch):
    monkeypatch.setattr("nightdesk.core.desk.sitting.STALE_SECONDS", 0)
    with Dataset.open(dataset.store.path) as other:
        ben, ana = Sitting(other, "ben"), Sitting(dataset, "ana")
        ana.switch_codebook("attacks", on=False)
        ben.poll()
        assert on_form(ben) == ["protests"]
        ana.switch_codebook("attacks", on=True)
        ben.poll()
        assert (on_form(ben), ben.sheet.form.count_sure) == (["protests", "attacks"], False)
        (dataset.folder / "nightdesk.toml").write_text("codebooks = [")
        ben.poll()
        assert list(other.codebooks) == ["protests", "attacks"]


def test_a_draft_keeps_its_events_under_a_codebook_that_is_turned_off(dataset, both):
    ana = Sitting(dataset, "ana")
    correct_the_size(ana)
    ana.switch_codebook("protests", on=False)
    ana.submit(ana.sheet.decision("ana"))
    assert reviews_of(dataset, both)["protests"].reports[0].values["size"] == Size(7)


def test_a_draft_gains_the_events_of_a_codebook_that_is_turned_on(dataset, both):
    ana = Sitting(dataset, "ana")
    ana.switch_codebook("attacks", on=False)
    correct_the_size(ana)
    ana.switch_codebook("attacks", on=True)
    assert (on_form(ana), ana.sheet.form.count_sure) == (["protests", "attacks"], False)
    assert ana.sheet.form.entries[0].values["size"] == Size(7)
    ana.sheet.undo()
    assert on_form(ana) == ["protests", "attacks"]


def test_settling_answers_only_for_the_codebooks_that_were_coded(dataset, both):
    ana = Sitting(dataset, "ana")
    ana.switch_codebook("attacks", on=False)
    confirm(dataset, "ben", both, protest(), sample="double")
    confirm(dataset, "ana", both, protest(7), second_review=True)
    ana.switch_codebook("attacks", on=True)
    opened = open_article(dataset, "ana", both)
    ana.settle(opened, opened.other_side)
    assert list(reviews_of(dataset, both)) == ["protests"]


def test_an_undone_decision_comes_back_under_the_codebook_that_was_turned_on_since(dataset, both):
    ana = Sitting(dataset, "ana")
    ana.switch_codebook("attacks", on=False)
    ana.submit(ana.sheet.decision("ana"))
    ana.switch_codebook("attacks", on=True)
    ana.undo()
    assert (on_form(ana), ana.sheet.form.count_sure) == (["protests", "attacks"], False)
