"""What a near-copy adds to its source is never confirmed unseen."""

import pytest
from msgspec.structs import replace

from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Guess, Person, Span, SuggestedReport
from nightdesk.core.similarity.diff import diff_articles
from tests.core.desk.coding import go_to
from tests.making import COLUMBUS, FILLER, article, attack, confirm, protest, suggest

OLD = f"Police closed the square, said Bo Renner.\n\n{FILLER}"
GROUP = Person({"size": 12, "keywords": "printers", "types": ("journalist",)})


def near_copy(dataset, text, *coded):
    confirm(dataset, "ben", article(dataset, text=OLD), *coded)
    copy = article(dataset, text=text)
    prepare(dataset, models=False)
    return copy


@pytest.mark.parametrize("evidence", [(), (1,), (0, 1, 7), (7,)])
@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"{OLD}\n\nLater they shot Ada Quill.", attack("Ada Quill")),
        (f"{OLD}\n\nLater they shot Bo Renner.", attack("Bo Renner")),
        (f"{OLD}\n\nLater they shot 12 printers.", attack(victims=(GROUP,))),
        (OLD.replace("square,", "square and shot Ada Quill,"), attack("Ada Quill")),
    ],
    ids=["new name", "old name", "group", "new clause"],
)
def test_a_victim_in_new_text_is_a_stop_though_the_source_had_nothing(
    dataset, text, found, evidence
):
    report = SuggestedReport(found, evidence=evidence)
    suggest(dataset, near_copy(dataset, text), report, codebook="attacks")
    sheet = Sitting(dataset, "ana").sheet
    assert sheet.opened.near_copy and sheet.stops[0].kind == "count"
    assert [entry.values for entry in sheet.form.entries] == [found]


def test_a_group_in_new_text_joins_the_sources_attack_as_a_stop(dataset):
    copy = near_copy(dataset, f"{OLD}\n\nThey also shot 12 printers.", attack("Bo Renner"))
    suggest(dataset, copy, attack(victims=(GROUP,)), codebook="attacks")
    entry = Sitting(dataset, "ana").sheet.form.focused
    assert (entry.people("victims")[1:], "victims" in entry.unsure) == ((GROUP,), True)


def test_a_guess_from_unchanged_text_that_the_sources_coder_turned_down_is_no_stop(dataset):
    copy = near_copy(dataset, OLD.replace("echo budget", "echo spending"))
    suggest(dataset, copy, SuggestedReport(attack("Bo Renner"), evidence=(1,)), codebook="attacks")
    sheet = Sitting(dataset, "ana").sheet
    assert (sheet.stops, sheet.form.entries, len(sheet.form.spare)) == ([], (), 1)


def test_a_second_protest_in_the_same_town_in_new_text_is_an_event_of_its_own(dataset):
    copy = near_copy(dataset, f"{OLD}\n\nAcross the street, taxpayers rallied too.", protest())
    counter = protest(None, tags=("Education", "Against greater funding"))
    reports = SuggestedReport(counter, evidence=(7,)), SuggestedReport(protest(), evidence=(1,))
    suggest(dataset, copy, *reports)
    sheet = Sitting(dataset, "ana").sheet
    assert [entry.values for entry in sheet.form.entries] == [protest(), counter]
    assert sheet.stops[0].kind == "count"


@pytest.mark.parametrize(("venue", "events"), [("the square", 1), ("the library", 2)])
def test_another_venue_makes_another_event_only_if_it_is_in_new_text(dataset, venue, events):
    coded = protest(place=replace(COLUMBUS, venue="Statehouse"))
    copy = near_copy(dataset, OLD.replace("Police", "As 700 met at the library, police"), coded)
    guessed = protest(700, place=replace(COLUMBUS, venue=venue))
    size = Guess(0.9, True, span=Span(3, 6))
    suggest(dataset, copy, SuggestedReport(guessed, {"size": size}, (1,)))
    assert len(Sitting(dataset, "ana").sheet.form.entries) == events


def test_a_person_in_new_text_whom_the_model_nearly_listed_is_a_stop(dataset):
    copy = near_copy(dataset, f"{OLD}\n\nAda Quill was there too.", attack("Bo Renner"))
    nearly = Guess(0.9, True, alternatives=(attack("Ada Quill")["victims"],))
    report = SuggestedReport(attack("Bo Renner"), {"victims": nearly}, (1,))
    suggest(dataset, copy, report, codebook="attacks")
    sheet = Sitting(dataset, "ana").sheet
    assert "victims" in sheet.form.focused.unsure
    go_to(sheet, "victims")
    assert [offer.label for offer in sheet.offers()] == ["add Ada Quill"]


def test_quote_marks_and_the_spelling_of_4x4_are_no_change():
    diff = diff_articles("He said “Stop the 4×4 now” twice.", "He said 'Stop the 4x4 now' twice.")
    assert not any(row.changed for row in diff.paragraphs)
