"""A value on the form is shown with its evidence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.edits import Grid
from nightdesk.core.desk.evidence import Evidence
from nightdesk.core.desk.inputs import offers_for
from nightdesk.core.desk.pointing import Pointer
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.records import Article, PartialDate, Person, Place, Size
from nightdesk.core.text import clean_text
from tests.core.desk.coding import (
    ATTACKS,
    LATER,
    LEAD,
    PLAN,
    ROUND_UP,
    go_to,
    guessed,
    span_of,
    type_in,
    words,
)
from tests.making import DAYTON, article, attack, protest, suggest


@pytest.mark.parametrize(
    ("field", "typed", "found"),
    [
        ("date", "fri", "Friday"),
        ("date", "3/21/2026", "next Saturday"),
        ("date", "1/2/2025", None),
        ("place", "dayton oh", "Dayton"),
        ("place", "toledo oh", None),
        ("size", "700", "700"),
        ("size", "24", "two dozen"),
        ("size", "70", None),
        ("tags", "educ", "teachers"),
    ],
)
def test_a_typed_value_finds_its_own_words(on_desk, field, typed, found):
    sheet = on_desk(ROUND_UP)
    type_in(sheet, field, typed)
    assert words(sheet, field) == found


def test_of_several_mentions_the_one_beside_the_events_town_is_taken(on_desk):
    text = "In Columbus, hundreds marched on Friday.\n\nIn Dayton, hundreds rallied on Friday."
    sheet = on_desk(text, protest(100, place=DAYTON))
    quotes = [sheet.quote(sheet.form.focused, name) for name in ("size", "date")]
    assert sheet.form.focused.spans["date"].start == text.rindex("Friday")
    assert [each.before for each in quotes] == ["In Dayton, ", "…rallied on "]


def test_there_are_four_alternatives_at_most_and_each_has_its_words(on_desk):
    others = tuple(map(Size, (700, 24, 5, 6, 7)))
    sheet = on_desk(ROUND_UP, guessed(protest(), "size", size=others))
    offers = sheet.offers()
    assert [each.quote and each.quote.words for each in offers] == (
        ["About 400", "700", "two dozen", None, None]
    )
    sheet.take(offers[1])
    assert words(sheet, "size") == "700"
    sheet.undo()
    assert words(sheet, "size") == "About 400"


def test_victims_have_evidence_which_follows_them(on_desk):
    group = Person({"size": 12, "keywords": "printers"})
    victims = (*attack("Jose Perez", "Robert Renner")["victims"], group)
    place = Place(city="Oaxaca", country="MX")
    sheet = on_desk(ATTACKS, attack(victims=victims, place=place), codebook="attacks")
    assert [words(sheet, "victims", n) for n in range(3)] == ["José Pérez", "Renner", "12 printers"]
    go_to(sheet, "victims")
    sheet.move(Grid(sheet.known, sheet.form).at_row(1))
    sheet.point(span_of("Gunmen killed Bo Renner", ATTACKS))
    sheet.take_evidence()
    sheet.edit(Grid(sheet.known, sheet.form).with_cell("sex", "man"), stay=True)
    sheet.edit(Grid(sheet.known, sheet.form).moving_to_new_event())
    old, new = sheet.form.entries
    assert [sheet.quote(old, "victims", n).words for n in (0, 1)] == ["José Pérez", "12 printers"]
    assert sheet.quote(old, "victims", 2) is None
    assert (sheet.quote(new, "victims", 0).words, new.evidence) == ("Gunmen killed Bo Renner", (7,))


def test_pointing_at_a_sentence_offers_its_values_with_their_words(on_desk):
    sheet = on_desk(ROUND_UP, protest())
    go_to(sheet, "size")
    sheet.point(span_of(PLAN))
    labels = [offer.label for offer in sheet.offers()]
    assert labels[0] == "size: 24 “two dozen”"
    assert {"date: Sat 2026-03-21", "place: Dayton, OH"} <= set(labels)
    sheet.take(sheet.offers()[labels.index("date: Sat 2026-03-21")])
    entry = sheet.form.focused
    assert (entry.values["date"], entry.evidence) == (PartialDate(2026, 3, 21), (13,))
    assert (words(sheet, "date"), sheet.pointed) == ("next Saturday", None)


def test_pointing_adds_a_victim_or_a_violation_and_makes_an_event_if_there_is_none(on_desk):
    sheet = on_desk(ATTACKS)
    for words_at, label in [("Bo Renner", "victims: add Bo Renner"), ("killed", "violations: kil")]:
        sheet.point(span_of(words_at, ATTACKS))
        sheet.take(next(each for each in sheet.offers() if each.label.startswith(label)))
    sheet.point(span_of("arrested", ATTACKS))
    sheet.take(sheet.offers()[0])
    (entry,) = sheet.form.entries
    assert entry.values["violations"] == ("killing", "arbitrary_detention")
    assert words(sheet, "victims", 0) == "Bo Renner"


def test_the_pointer_moves_among_what_is_unfolded(on_desk):
    sheet = on_desk(ROUND_UP, protest(), digest=(span_of(LEAD), span_of(LATER)))
    pointer, lead = Pointer(sheet.reading, sheet.known.evidence), span_of(LEAD)
    assert pointer.sentence(lead, 1) == pointer.sentence(span_of(LATER), 1) == span_of(LATER)
    assert pointer.sentence(span_of(LATER), -1) == pointer.sentence(span_of("400"), -1) == lead
    phrases = [lead]
    for _ in range(5):
        phrases.append(pointer.phrase(phrases[-1], 1))
    assert [each.of(ROUND_UP) for each in phrases[1:]] == (
        ["About 400", "Statehouse", "Columbus", "Friday", "700"]
    )
    assert pointer.phrase(phrases[-1], -1) == phrases[-2]
    assert pointer.longer(phrases[1], 1) == span_of("About 400 teachers")
    assert pointer.longer(phrases[1], -1) == span_of("About")
    assert (pointer.at(7), pointer.at(20)) == (phrases[1], lead)
    assert pointer.between(22, 12) == span_of("teachers marched")


@given(
    st.lists(st.sampled_from(["Dr.", "Ada", "ran.", "“Go!”", "U.S.", "\n", "\n\n", "好。", "3."]))
)
def test_the_sentences_hold_every_word_once(parts):
    text = clean_text(" ".join(parts))
    evidence = Evidence(Article(text=text), {})
    spans = [s for n in range(len(evidence.paragraphs)) for s in evidence.sentences(n + 1)]
    assert "".join("".join(span.of(text) for span in spans).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "day", "kinds"),
    [(ATTACKS, "Monday", ["attacks", "protests"]), (ROUND_UP, "Friday", ["protests", "attacks"])],
)
def test_pointing_on_an_empty_form_says_which_kind_of_event_it_starts(on_desk, text, day, kinds):
    sheet = on_desk(text)
    sheet.point(span_of(day, text))
    offered = {each.form.focused.codebook: each.label for each in sheet.offers()}
    assert list(offered) == kinds
    assert all(label.endswith(f"in a new {name[:-1]}") for name, label in offered.items())


@pytest.mark.parametrize(
    ("typed", "venue", "found"),
    [
        ("central park south", "Central Park South", "Central Park South"),
        ("chiarts", "ChiArts", "ChiArts"),
        ("the old mill", "The Old Mill", "Columbus"),
    ],
)
def test_a_venue_alone_keeps_the_town_and_is_spelt_as_in_the_article(on_desk, typed, venue, found):
    sheet = on_desk(f"{LEAD} They went on from ChiArts to Central Park South.", protest())
    type_in(sheet, "place", typed)
    place = sheet.form.focused.values["place"]
    assert (place.venue, place.city, words(sheet, "place")) == (venue, "Columbus", found)


def test_a_typed_victim_is_described_as_elsewhere_on_the_form(on_desk):
    sheet = on_desk(ATTACKS, attack("José Pérez"), attack("Bo Renner"), codebook="attacks")
    go_to(sheet, "victims")
    sheet.take(offers_for(sheet.known, sheet.form, Typing("person", text="renn"))[0])
    assert sheet.form.focused.values["victims"] == attack("José Pérez", "Bo Renner")["victims"]


def test_what_is_unfolded_stays_so_when_a_new_prefill_arrives(dataset):
    article_id = article(dataset, text=ROUND_UP)
    for name in dataset.codebooks:
        suggest(dataset, article_id, codebook=name, digest=(span_of(LEAD),))
    sitting = Sitting(dataset, "ana")
    sitting.sheet.unfold_all()
    suggest(dataset, article_id, protest(), digest=(span_of(LEAD),))
    sitting.look_again()
    assert sitting.sheet.form.entries and not sitting.sheet.reading.has_gaps


def test_a_word_of_a_size_is_not_offered_as_a_town(on_desk):
    text = f"Over one thousand people came. {LEAD}"
    sheet = on_desk(text, protest())
    sheet.point(span_of("Over one thousand", text))
    assert [each.label.partition(":")[0] for each in sheet.offers()] == ["size"]
