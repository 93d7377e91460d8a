import pytest

from nightdesk.core.dataset.renames import with_team_tags
from nightdesk.core.dataset.tags import add_tag, list_tags, rename_tag, retire_tag, set_tag_kind
from nightdesk.core.dataset.undo import undo
from nightdesk.core.desk.known import recent_values, tag_context
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Guess, SuggestedReport
from tests.making import SCHOOLS, article, confirm, events, protest, story, suggest

FOR, AGAINST = "For greater gun control", "Against greater gun control"


def on_the_form(dataset):
    sheet = Sitting(dataset, "ana").sheet
    (entry,) = sheet.form.entries
    return sheet.known.codebook(entry), entry


def test_a_rename_reaches_every_event_and_can_be_undone_or_reversed(dataset):
    confirm(dataset, "ana", article(dataset), protest())
    rename_tag(dataset, "ana", "Education", "Schools")
    assert events(dataset)[0].values["tags"] == ("Schools", "For greater funding")
    rename_tag(dataset, "ana", "Schools", "Education")
    assert events(dataset)[0].values["tags"] == SCHOOLS
    undo(dataset, "ana")
    first = next(each for each in list_tags(dataset) if each.tag.name == "Schools")
    assert (first.events, first.tag.kind, first.former_names) == (1, "category", ("Education",))


def test_renamed_tags_keep_their_kind_category_and_opposite_on_the_form(dataset):
    rename_tag(dataset, "ana", "Guns", "Firearms")
    rename_tag(dataset, "ana", FOR, "Gun safety")
    rename_tag(dataset, "ana", "Gun safety", "Safer guns")
    suggest(dataset, article(dataset), protest(tags=("Guns", FOR)))
    codebook, entry = on_the_form(dataset)
    assert entry.values["tags"] == ("Firearms", "Safer guns")
    assert codebook.problems(entry.values) == []
    assert codebook.with_value({}, "tags", ("Safer guns",))["tags"] == ("Firearms", "Safer guns")
    switched = codebook.with_value(entry.values, "tags", ("Firearms", "Safer guns", AGAINST))
    assert switched["tags"] == ("Firearms", AGAINST)
    assert "position" in codebook.problems({"tags": ("Firearms",)})[0].message


def test_a_merged_tag_hands_on_its_category_and_opposite(dataset):
    add_tag(dataset, "ana", "Safer streets", "position")
    rename_tag(dataset, "ana", FOR, "safer STREETS")
    confirm(dataset, "ana", article(dataset), protest(tags=("Guns", FOR)))
    linked = (protest(tags=("Guns", AGAINST)), events(dataset)[0].id)
    confirm(dataset, "ana", article(dataset), linked)
    assert events(dataset)[0].values["tags"] == ("Guns", "Safer streets")
    codebook = with_team_tags(dataset.store, dataset.codebooks["protests"])
    assert codebook.with_value({}, "tags", ("Safer streets",))["tags"][0] == "Guns"


def test_a_retired_tag_stays_on_events_but_is_neither_offered_nor_prefilled(dataset):
    tags = (*SCHOOLS, "Police")
    confirm(dataset, "ana", article(dataset), protest(tags=tags))
    retire_tag(dataset, "ana", "Police")
    guess = Guess(0.5, False, alternatives=(("Other", "Police"),))
    suggest(dataset, article(dataset), SuggestedReport(protest(tags=tags), {"tags": guess}))
    codebook, entry = on_the_form(dataset)
    field = codebook.field("tags")
    assert (entry.values["tags"], entry.alternatives["tags"]) == (SCHOOLS, (("Other",),))
    for typed in ("police", "Police; guns"):
        offers = field.kind.offers(typed, tag_context(dataset, codebook))
        assert not any("Police" in offer for offer in offers)
    assert recent_values(dataset, codebook, field) == []
    assert events(dataset)[0].values["tags"] == tags


def test_a_retired_tag_is_not_taken_over_from_a_near_copy(dataset):
    confirm(dataset, "ana", article(dataset, text=story()), protest(tags=(*SCHOOLS, "Police")))
    retire_tag(dataset, "ana", "Police")
    article(dataset, text=story(700))
    prepare(dataset, models=False)
    assert on_the_form(dataset)[1].values["tags"] == SCHOOLS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (FOR, AGAINST, "are opposites"),
        ("Guns", "Police", "is a category"),
        ("Guns", "Guns; rifles", "no semicolon"),
        ("Guns", "Education", "is now “Schools”"),
        ("Education", "Teaching", "has meanwhile become"),
        ("Trams", "Buses", "no tag"),
    ],
)
def test_a_rename_that_would_spoil_the_data_is_refused(dataset, old, new, message):
    rename_tag(dataset, "ben", "Education", "Schools")
    with pytest.raises(NightdeskError, match=message):
        rename_tag(dataset, "ana", old, new)


def test_a_tag_that_becomes_a_position_puts_out_position_not_stated(dataset):
    unstated = dataset.codebooks["protests"].field("tags").kind.no_position
    confirm(dataset, "ana", article(dataset), protest(tags=("Education", unstated)))
    linked = (protest(tags=("Education", "Smaller classes")), events(dataset)[0].id)
    confirm(dataset, "ana", article(dataset), linked)
    set_tag_kind(dataset, "ana", "Smaller classes", "position")
    assert events(dataset)[0].values["tags"] == ("Education", "Smaller classes")
