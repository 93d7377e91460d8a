"""Edits to several events or victims at once, toggles, notes, and the events of the story."""

import pytest
from msgspec.structs import replace

from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.desk import edits
from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.edits import Grid
from nightdesk.core.desk.form import Cursor
from nightdesk.core.desk.inputs import offers_for
from nightdesk.core.desk.sheet import must_be_seen
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import PartialDate, Size
from tests.core.desk.coding import ATTACKS, ROUND_UP, go_to, guessed, type_in
from tests.making import (
    COLUMBUS,
    DAYTON,
    FRIDAY,
    SCHOOLS,
    article,
    attack,
    confirm,
    protest,
    suggest,
)


@pytest.fixture
def three(on_desk):
    """Three protests of 1, 2 and 3 people, the first two marked, and the cursor on the third."""
    sheet = on_desk(ROUND_UP, *(guessed(protest(n), "date") for n in (1, 2, 3)))
    for _ in range(2):
        sheet.edit(edits.with_mark(sheet.form), stay=True)
    return sheet


def sizes(form):
    return [entry.values["size"].number for entry in form.entries]


def test_marked_events_are_removed_or_kept_together(three):
    assert sizes(edits.without_events(three.form)) == [3]
    assert sizes(edits.with_only_event(three.form)) == [1, 2]
    unmarked = edits.with_all_marked(three.form)
    assert sizes(edits.without_events(unmarked)) == [1, 2]
    assert sizes(edits.with_only_event(unmarked)) == [3]


def test_marks_survive_in_the_draft_and_come_back_with_undo(dataset, three):
    three.edit(edits.without_events(three.form))
    again = Sitting(dataset, "ana").sheet
    again.undo()
    assert [entry.marked for entry in again.form.entries] == [True, True, False]


def test_one_value_goes_to_the_marked_events_or_else_to_all(three):
    three.undo()
    type_in(three, "size", "700")
    go_to(three, "size")
    assert sizes(edits.with_value_for_all(three.known, three.form)) == [700, 700, 3]
    unmarked = edits.with_all_marked(three.form)
    assert sizes(edits.with_value_for_all(three.known, unmarked)) == [700, 700, 700]


def test_marked_events_are_accepted_together_but_only_as_far_as_they_were_seen(three):
    three.saw(each for each in must_be_seen(three.known, three.form) if each.entry != 1)
    three.accept_event()
    assert [entry.unsure for entry in three.form.entries] == [(), ("date",), ("date",)]
    three.saw(must_be_seen(three.known, three.form))
    three.accept_event()
    assert [entry.unsure for entry in three.form.entries] == [(), (), ("date",)]
    assert not three.form.marked


def test_marked_victims_get_one_value_and_are_removed_together(on_desk):
    sheet = on_desk(ATTACKS, attack("Ada Quill", "Bo Renner", "Cy Marsh"), codebook="attacks")
    go_to(sheet, "victims")
    for edit in (
        Grid.with_mark,
        Grid.with_mark,
        lambda grid: grid.with_cell("sex", "man"),
        lambda grid: grid.with_column_for_all("sex"),
        Grid.removing,
    ):
        before = sheet.form.focused
        sheet.edit(edit(Grid(sheet.known, sheet.form)), stay=True)
    assert [row.values["sex"] for row in before.people("victims")] == ["man"] * 3
    entry = sheet.form.focused
    assert ([row.name for row in entry.people("victims")], entry.marked_rows) == (["Cy Marsh"], ())


def test_the_other_side_comes_from_the_codebook(on_desk):
    sheet = on_desk(ROUND_UP, protest())
    turned = edits.with_other_side(sheet.known, sheet.form)
    assert turned.focused.values["tags"] == ("Education", "Against greater funding")
    assert edits.with_other_side(sheet.known, turned).focused.values["tags"] == SCHOOLS
    sheet = on_desk(f"{ROUND_UP} More.", protest(tags=("Other", "Position not stated")))
    with pytest.raises(NightdeskError, match="no position whose opposite"):
        edits.with_other_side(sheet.known, sheet.form)


def test_violations_are_toggles_with_their_words(on_desk):
    sheet = on_desk(ATTACKS, guessed(attack("Bo Renner"), "violations"), codebook="attacks")
    shown = [(each.label, each.is_on, each.quote and each.quote.words) for each in sheet.offers()]
    assert shown[:2] == [("killing", True, "killed"), ("torture", False, None)]
    sheet.take(sheet.offers()[3])
    sheet.take(sheet.offers()[0])
    assert sheet.form.focused.values["violations"] == ("arbitrary_detention",)


def test_a_note_is_saved_with_its_event_and_comes_back_for_correcting(dataset):
    suggest(dataset, article_id := article(dataset), protest())
    sitting = Sitting(dataset, "ana")
    sheet = sitting.sheet
    sheet.take(offers_for(sheet.known, sheet.form, Typing("event_note", text="Ask\x1b[1m ben"))[0])
    sitting.submit(sheet.decision("ana"))
    assert reviews_of(dataset, article_id)["protests"].reports[0].note == "Ask ben"
    sitting.open(article_id)
    assert sitting.sheet.form.focused.note == "Ask ben"


def next_in_story(dataset, coded, *guesses, text=ROUND_UP, codebook="protests"):
    first, second = article(dataset), article(dataset, text=text)
    confirm(dataset, "ben", first, coded)
    with dataset.store.write():
        dataset.store.execute("UPDATE queue SET story = ?", [first])
    suggest(dataset, second, *guesses, codebook=codebook)
    return Sitting(dataset, "ana").sheet


def test_an_event_of_the_story_is_offered_first_and_linking_brings_its_values(dataset):
    guess = protest(700, date=None, tags=(*SCHOOLS, "Police"))
    sheet = next_in_story(dataset, protest(), guessed(guess, "date", "place", "size", "tags"))
    assert [stop.kind for stop in sheet.stops_here] == ["match"]
    sheet.saw(must_be_seen(sheet.known, sheet.form))
    sheet.press_enter()
    entry = sheet.form.focused
    assert (entry.values["date"], entry.values["tags"]) == (FRIDAY, SCHOOLS)
    assert (entry.values["size"], set(entry.unsure)) == (Size(700), {"size", "tags"})
    assert Cursor(entry.key, "date") in sheet.unseen()


@pytest.mark.parametrize(
    "change",
    [
        {"place": DAYTON},
        {"date": PartialDate(2026, 3, 10)},
        {"tags": ("Education", "Against greater funding")},
    ],
    ids=["town", "day", "side"],
)
def test_another_event_of_the_story_is_no_stop_but_one_key_adds_it(dataset, change):
    sheet = next_in_story(dataset, protest(), protest(None, **change))
    assert sheet.stops == []
    sheet.move(sheet.form.at(Cursor()))
    sheet.take(sheet.offers()[0])
    added = sheet.form.entries[1]
    assert (added.values, bool(added.event_id)) == (protest(None), True)


def test_linking_brings_only_the_victims_whom_this_article_names(dataset):
    coded = attack("Bo Renner", "Cy Marsh")
    sheet = next_in_story(dataset, coded, text=ATTACKS, codebook="attacks")
    sheet.take(sheet.offers()[0])
    entry = sheet.form.focused
    assert [row.name for row in entry.people("victims")] == ["Bo Renner"]
    assert entry.unsure == ("victims",)


def test_another_set_of_tags_is_offered_as_its_difference(on_desk):
    others = (*SCHOOLS, "Police"), ("Guns", "For greater gun control")
    sheet = on_desk(ROUND_UP, guessed(protest(), "tags", tags=others))
    labels = [offer.label for offer in sheet.offers()]
    assert labels[1:] == ["+ Police", "Guns; For greater gun control", "not stated"]


def test_an_event_of_the_story_is_asked_about_though_its_venue_has_another_name(dataset):
    plan = protest(None, place=replace(COLUMBUS, venue="Ohio Statehouse"), status="planned")
    sheet = next_in_story(dataset, plan, protest(place=replace(COLUMBUS, venue="Capitol Square")))
    assert [stop.kind for stop in sheet.stops_here] == ["match"]
    assert "Ohio Statehouse" in sheet.offers()[0].label


def test_matching_by_hand_lists_the_story_event_that_agrees_first(dataset):
    first, second = article(dataset), article(dataset)
    days = [PartialDate(2026, 3, day) for day in (12, 13, 14)]
    confirm(dataset, "ben", first, *(protest(date=day) for day in days))
    with dataset.store.write():
        dataset.store.execute("UPDATE queue SET story = ?", [first])
    suggest(dataset, second, protest())
    sheet = Sitting(dataset, "ana").sheet
    assert "2026-03-13" in offers_for(sheet.known, sheet.form, Typing("match"))[0].label


def test_a_new_event_with_no_tags_becomes_the_other_side_of_the_one_before(on_desk):
    sheet = on_desk(ROUND_UP, protest())
    sheet.edit(edits.with_new_event(sheet.form, sheet.known.codebooks["protests"]))
    sheet.edit(edits.with_other_side(sheet.known, sheet.form))
    assert [entry.values["tags"] for entry in sheet.form.entries] == [
        SCHOOLS,
        ("Education", "Against greater funding"),
    ]


def test_marking_the_last_victim_does_not_go_round_to_the_first(on_desk):
    sheet = on_desk(ATTACKS, attack("José Pérez", "Bo Renner"), codebook="attacks")
    go_to(sheet, "victims")
    for _ in range(2):
        sheet.edit(Grid(sheet.known, sheet.form).with_mark(), stay=True)
    assert (sheet.form.cursor.row, sheet.form.focused.marked_rows) == (1, (0, 1))
