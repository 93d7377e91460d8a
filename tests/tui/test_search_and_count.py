import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from nightdesk.core.dataset import Dataset
from nightdesk.core.records import PartialDate, Place
from nightdesk.core.store.published import export_log
from nightdesk.tui.cli import main
from nightdesk.tui.screens.person import PersonScreen
from tests.driving import desk
from tests.making import DAYTON, article, attack, confirm, events, protest, story

NARROW = (80, 24)
CUSCO = Place(city="Cusco", region="Cusco", country="PE")


@pytest.fixture
def reported(dataset):
    """One protest, of which two articles give different sizes."""
    confirm(dataset, "ben", article(dataset, text=story()), protest(400))
    confirm(dataset, "ben", article(dataset, "Big rally"), (protest(700), events(dataset)[0].id))
    return dataset


@pytest.fixture
def varied(reported):
    guns = {"tags": ("Guns", "For greater gun control"), "place": DAYTON}
    sizes = {(2025, 11): 2500, (2025, 12): None, (2026, 2): 80, (2026, 3): 1200}
    rallies = (protest(size, date=PartialDate(*month, 2), **guns) for month, size in sizes.items())
    confirm(reported, "ana", article(reported, "Rallies"), *rallies)
    shot = article(reported, "Reporter shot", "This is fiction. Mira Okafor was shot in Cusco.")
    confirm(reported, "ana", shot, attack("Mira Okafor", place=CUSCO))
    return reported


def run(dataset, *arguments):
    return CliRunner().invoke(main, ["--db", str(dataset.store.path), "--coder", "ana", *arguments])


async def test_search_shows_results_while_typing_and_reopens_an_article(reported):
    async with desk(reported, size=NARROW) as ana:
        await ana.type("/lawmakers")
        await ana.until("0 events · 1 article")
        assert "→ event 1 (2 articles)" in ana.screen
        await ana.press("enter")
        assert (ana.article_id, "Confirmed by ben" in ana.screen) == (1, True)


async def test_a_listed_event_is_hidden_once_the_partner_codes_it_blind(reported):
    async with desk(reported) as ana:
        await ana.press("/")
        assert "Columbus" in ana.screen
        with Dataset.open(reported.store.path) as bens:
            confirm(bens, "ben", article(bens), (protest(9), events(bens)[0].id), sample="double")
        await ana.until("to code blind are hidden")
        assert "Columbus" not in ana.screen


async def test_every_page_of_statistics_fits_a_small_terminal(reported):
    async with desk(reported, size=NARROW) as ana:
        await ana.press("S")
        for words in ("by day", "by category", "Backlog", "accepted", "accuracy", "Agreement"):
            assert (words in ana.screen, "…" in ana.screen) == (True, False)
            await ana.press("tab")
        await ana.until("What digests would have hidden")


def test_search_and_stats_on_the_command_line(reported):
    found = run(reported, "search", "columbus", "march", "2026")
    assert [each.split()[0] for each in found.stdout.splitlines()] == ["event", "#1"]
    assert (
        json.loads(run(reported, "search", "--json", "in:ohio").stdout)["events"][0]["attendees"]
        == 400
    )
    assert "▆▆" in run(reported, "stats").stdout
    causes = json.loads(run(reported, "stats", "causes", "--json").stdout)["causes"]
    assert causes[0]["rows"] == [["Education", 1, 2]]
    refused = run(reported, "search", "2026-02-30")
    assert (refused.exit_code, "is not a date" in refused.stderr) == (1, True)


async def test_a_name_leads_to_the_persons_page_and_a_slip_is_explained(varied):
    async with desk(varied) as ana:
        await ana.press("/")
        await ana.snapshot("search_opened")
        await ana.type("okafor")
        await ana.until("1 event · 1 person · 1 article")
        await ana.press("down")
        await ana.snapshot("search")
        await ana.press("enter")
        assert isinstance(ana.top, PersonScreen)
        await ana.press("escape", "ctrl+u")
        await ana.type("tag:gnus")
        await ana.until("There is no tag “gnus”")


async def test_one_line_gives_a_count_whose_chart_is_written_and_whose_rows_open(varied):
    async with desk(varied) as ana:
        await ana.type("/tag:gun control in:ohio by month")
        await ana.press("enter", "tab")
        await ana.snapshot("count")
        await ana.press("E", "down", "enter")
        await ana.until("Wrote")
        (chart,) = (varied.folder / "exports").iterdir()
        assert "2025-11: 2,500" in "".join(ElementTree.parse(chart).getroot().itertext())
        await ana.press("y")
        await ana.until("clipboard")
        assert ana.app.clipboard.splitlines()[:2] == [
            "month,events,attendees,unsized",
            "2025-11,1,2500,0",
        ]
        await ana.press("enter")
        assert ("Search · 1 event" in ana.screen, "2025-11-02" in ana.screen) == (True, True)
    assert [each.sent_to for each in export_log(varied.store)] == ["clipboard", "file"]


async def test_a_count_is_regrouped_and_gives_attacks_by_town_only_when_asked(varied):
    async with desk(varied) as ana:
        await ana.type("/is:attack")
        await ana.press("ctrl+g", "g")
        await ana.type("town viol")
        await ana.press("enter")
        assert ("by month and region" in ana.screen, "Cusco" in ana.screen) == (True, False)
        await ana.press("E")
        assert not ana.top.prompt
        await ana.press("D")
        await ana.snapshot("count_of_attacks")
        await ana.press("enter")
        assert "Search · 1 event" in ana.screen


async def test_statistics_take_a_query_and_their_tabs_a_click(varied):
    async with desk(varied) as ana:
        await ana.press("S", "/")
        await ana.type("size>100")
        await ana.press("enter")
        await ana.snapshot("statistics")
        await ana.click("causes")
        assert ("Protests by category" in ana.screen, "Attacks" in ana.screen) == (True, False)


def test_count_on_the_command_line(varied):
    rows = json.loads(
        run(varied, "count", "-tag:education", "is:protest", "--by", "year", "--json").stdout
    )
    assert rows == [
        {"year": "2025", "events": 2, "attendees": 2500, "unsized": 1},
        {"year": "2026", "events": 2, "attendees": 1280, "unsized": 0},
    ]
    assert "Ohio" in run(varied, "count", "size>1000", "--by", "region,tag").stdout
    table = varied.folder / "sexes.csv"
    run(varied, "count", "victim:okafor", "--by", "sex", "--out", str(table))
    assert table.read_text() == "sex,events,victims\n,1,1\n"
    logged = [each.description for each in export_log(varied.store)]
    assert (len(logged), "kafor" in str(logged)) == (3, False)
    assert "No such option" in run(varied, "count", "--jsno").stderr


def test_export_and_statistics_take_the_same_query(varied):
    table = run(varied, "export", "-", "2025..2026", "top:2", "--format", "countlove-csv").stdout
    assert [",2500," in table, ",1200," in table, len(table.splitlines())] == [True, True, 3]
    causes = json.loads(run(varied, "stats", "causes", "-in:dayton", "--json").stdout)["causes"]
    assert causes[0]["rows"] == [["Education", 1, 2]]
    assert "No event has the word “evnts”" in run(varied, "stats", "evnts").stderr
