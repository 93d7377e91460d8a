from datetime import date

import pytest
from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.cases import case_of
from nightdesk.core.dataset.corrections import edit_event
from nightdesk.core.dataset.decisions import decide
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.rulings import rule_event
from nightdesk.core.records import Person, Size, Span
from tests.driving import desk
from tests.making import COLUMBUS, article, attack, confirm, decision, events, protest, suggest

NARROW = (80, 24)
CODES = r"\bP[2-9B-Z]{9}\b"


def report(dataset, title, text, values, words, note=None):
    """`words` gives each field's evidence."""
    made = decision(dataset, "ben", article(dataset, title, text, outlet="Gazette"), values)
    spans = {key: Span(at := text.index(each), at + len(each)) for key, each in words.items()}
    reviews = (
        replace(review, reports=tuple(replace(r, spans=spans, note=note) for r in review.reports))
        for review in made.reviews
    )
    decide(dataset, "ben", replace(made, reviews=tuple(reviews)))


@pytest.fixture
def march(dataset):
    """One protest, of which two articles give different sizes."""
    text = "This is fiction. About 400 teachers marched in Columbus on Friday. It rained."
    report(dataset, "Teachers march", text, protest(400), {"size": "400", "date": "Friday"})
    text, linked = (
        "Fiction: [b]police[/b] put the crowd at 700.",
        (protest(700), events(dataset)[0].id),
    )
    report(dataset, "Big rally", text, linked, {"size": "700"}, "Counts both sides.")
    return dataset


@pytest.fixture
def arrest(dataset):
    values = attack("Ada Quill", "Bo Reed", violations=("arbitrary_detention",), place=COLUMBUS)
    text = "This is fiction. Police held Ada Quill on Friday. Bo Reed was taken too."
    report(
        dataset, "Reporters held", text, values, {"victims.0": "Ada Quill", "victims.1": "Bo Reed"}
    )
    article(dataset, "Reporter charged", "Fiction: Ada Quill was charged.", date(2026, 4, 2))
    return dataset


def sizes(dataset):
    return [event.values.get("size") for event in events(dataset)]


def updates(dataset):
    case = case_of(dataset, "ana", get_event(dataset, 1).values["victims"][0].code)
    return [(each.kind, each.date, each.article_id, each.note) for each in case.updates]


async def enter(coder, text):
    await coder.type(text)
    await coder.press("enter")


async def open_event(coder, number=1):
    coder.app.desk.soon(lambda: coder.app.desk.go_to.event(number))
    await coder.until("Reported")


async def test_an_event_is_corrected_split_and_merged_and_each_is_undone(march):
    async with desk(march, size=NARROW) as ana:
        await open_event(ana)
        await ana.press("j", "j")
        await ana.snapshot("event")
        await ana.press("2")
        assert (sizes(march), "as in #2" in ana.screen) == ([Size(700)], True)
        await enter(ana, "#1,500")
        assert sizes(march) == [Size(1500)]
        await ana.press("x", "pagedown")
        assert "Note: Counts both sides." in ana.screen and "[b]police[/b] put" in ana.screen
        await ana.press("s")
        assert sizes(march) == [Size(400), Size(700)]
        await ana.press("m", "enter")
        assert sizes(march) == [Size(400)]
        await ana.press("u", "u", "u", "u", "H")
        assert sizes(march) == [Size(700)]
        await ana.snapshot("history")


async def test_an_edit_or_a_ruling_over_the_partners_is_a_conflict(march):
    async with desk(march) as ana:
        await open_event(ana)
        with Dataset.open(march.store.path) as bens:
            edit_event(bens, "ben", events(bens)[0], "size", Size(9))
            await enter(ana, "#50")
            assert (sizes(march), "Not saved: ben" in ana.screen) == ([Size(9)], True)
            await ana.press("escape")
            await enter(ana, "rret")
            rule_event(bens, "ben", events(bens)[0], "verified", "I was there.")
        await enter(ana, "A hoax.")
        assert "Not saved" in ana.screen and "I was there." in ana.screen


async def test_an_event_is_retracted_with_a_reason_and_so_is_an_article(march):
    async with desk(march, size=NARROW) as ana:
        await open_event(ana)
        await ana.press("r", "down", "enter", "enter")
        assert "Say why" in ana.screen
        await enter(ana, "The photo is from [2019].")
        assert events(march) == [] and "✗ Retracted by ana" in ana.screen
        await ana.press("H")
        assert "after   retracted by ana: The photo is from [2019]." in ana.screen
        await ana.press("escape", "u", "pagedown", "up", "R")
        await enter(ana, "Withdrawn.")
        assert sizes(march) == [Size(700)] and "1 event still counted" in ana.screen
        await ana.press("R", "enter")
        assert sizes(march) == [Size(400)]


async def test_victims_are_made_one_and_told_apart(dataset):
    confirm(dataset, "ana", article(dataset), attack(victims=(Person({"size": 12}),)))
    later = attack(victims=(Person({"size": 14}),))
    confirm(dataset, "ana", article(dataset), (later, events(dataset, "attacks")[0].id))
    async with desk(dataset) as ana:
        await open_event(ana)
        assert "may be group of 12" in ana.screen
        await ana.press(*["down"] * 7, "m", "enter")
        assert len(events(dataset, "attacks")[0].values["victims"]) == 1
        await ana.press("up", "s")
        assert "group of 14  in #2" in ana.screen
        await ana.press("enter")
        assert "now counts as somebody else" in ana.screen and "may be" not in ana.screen
    assert len(events(dataset, "attacks")[0].values["victims"]) == 2


async def test_a_case_is_followed_on_the_persons_page(arrest):
    async with desk(arrest) as ana:
        await open_event(ana)
        await ana.press(*["down"] * 6)
        assert "Police held Ada Quill on Friday." in ana.screen and "was taken" not in ana.screen
        await ana.press("@")
        for typed in ("+char", "#2", "yesterday", "With sedition.", "+rel", "", "june 2026"):
            await enter(ana, typed)
        await enter(ana, "")
        assert "how you know" in ana.screen
        await enter(ana, "Her lawyer rang.")
        assert updates(arrest) == [
            ("charged", "2026-04-01", 2, "With sedition."),
            ("released", "2026-06", None, "Her lawyer rang."),
        ]
        await ana.snapshot("person", hide=[CODES])
        await ana.press("pagedown", "x")
        assert "detained since 2026-03-13" in ana.screen
        await ana.press("u")
        assert "released since 2026-06" in ana.screen


async def test_the_article_on_the_desk_updates_a_case_or_is_retracted(arrest):
    async with desk(arrest, size=NARROW) as ana:
        await ana.press("+")
        assert "Ada Quill  in" in ana.screen and "Bo Reed  in" not in ana.screen
        await ana.press("enter")
        await enter(ana, "char")
        await ana.press("enter", "enter")
        assert updates(arrest) == [("charged", "2026-04-02", 2, "")]
        await ana.press("j")
        assert "from this article: Ada Quill, charged 2026-04-02" in ana.screen
        await enter(ana, "RNo charge was brought.")
        await ana.press("j")
        assert "Retracted by ana" in ana.screen
        await ana.press("@", "enter")
        assert "#2 retracted" in ana.screen and "charged since" not in ana.screen
        await ana.press("escape", "u", "u")
        assert updates(arrest) == [] and "from this article" not in ana.screen
    assert len(events(arrest, "attacks")) == 1


async def test_the_victim_grid_leads_to_the_page_and_a_retracted_match_says_so(arrest):
    (event,) = events(arrest, "attacks")
    rule_event(arrest, "ben", event, "retracted", "A namesake.")
    suggest(
        arrest,
        2,
        attack("Ada Quill", violations=("arbitrary_detention",), place=COLUMBUS),
        codebook="attacks",
    )
    async with desk(arrest) as ana:
        assert "event 1 (retracted)" in ana.screen
        await ana.press("enter")
        assert "retracted: not counted" in ana.screen
        ana.app.desk.soon(lambda: ana.app.desk.open_article(1))
        await ana.until("Reporters held")
        await ana.press("a", "j", "@")
        assert "Bo Reed · P" in ana.screen
