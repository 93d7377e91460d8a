import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Guess, PartialDate, Size, Span, SuggestedReport
from nightdesk.core.store.suggestions import set_models_problem
from tests.driving import desk
from tests.making import (
    COLUMBUS,
    DAYTON,
    FRIDAY,
    SCHOOLS,
    article,
    attack,
    confirm,
    events,
    protest,
    story,
    suggest,
)

SIZES = [(120, 36), (80, 24)]


def unsure_size():
    guess = Guess(0.5, sure=False, span=Span(6, 9), alternatives=(Size(700),))
    return SuggestedReport(protest(400), {"size": guess}, evidence=(1,))


async def test_an_empty_database_says_how_to_begin(dataset):
    async with desk(dataset) as ana:
        assert "nightdesk import FILE" in ana.screen
        await ana.press("enter", "n", "0")
        assert "no article on the desk" in ana.screen


@pytest.mark.parametrize("size", SIZES)
async def test_a_right_prefill_costs_one_key(dataset, size):
    coded = article(dataset, text=story())
    suggest(dataset, coded, protest())
    async with desk(dataset, size=size) as ana:
        assert "Fri 2026-03-13" in ana.screen
        await ana.press("enter")
        assert "confirmed 1 article" in ana.screen
    review = reviews_of(dataset, coded)["protests"]
    assert (review.keys, review.model, review.shown) == (1, "test", (protest(),))


async def test_enter_stops_at_an_unsure_value_and_a_digit_takes_another(dataset):
    for _ in range(2):
        suggest(dataset, article(dataset, text=story()), unsure_size())
    async with desk(dataset) as ana:
        assert all(each in ana.screen for each in ("? 1 400", "2 700", "3 not stated"))
        await ana.press("enter")
        assert events(dataset) == []
        await ana.press("enter", "2", "2", "enter")
    assert [event.values["size"].number for event in events(dataset)] == [400, 700]


async def test_a_protest_is_typed_in_one_burst_without_a_lost_letter(dataset):
    article(dataset, text=story())
    async with desk(dataset) as ana:
        await ana.type("dfri\nlcolumbus oh\nlstatehouse\n#dozens\ntfor greater funding\n")
        await ana.press("enter")
    values = events(dataset)[0].values
    assert (values["date"], values["size"].number, values["tags"]) == (FRIDAY, 20, SCHOOLS)
    assert (values["place"].venue, values["place"].city) == ("Statehouse", "Columbus")


async def test_a_planned_protest_counts_its_date_forwards(dataset):
    article(dataset)
    async with desk(dataset) as ana:
        await ana.type("Fdfri\n")
        assert ana.form.focused.values == {"status": "planned", "date": PartialDate(2026, 3, 20)}


async def test_a_broken_rule_blocks_confirming_and_opens_its_field(dataset):
    suggest(dataset, article(dataset), protest(tags=("Education",)))
    async with desk(dataset) as ana:
        assert "Add a position tag" in ana.screen
        await ana.press("enter")
        assert "─ tags · now Education" in ana.screen
        assert events(dataset) == []


async def test_clone_takes_several_towns_and_clears_the_size(dataset):
    suggest(dataset, article(dataset), protest())
    async with desk(dataset) as ana:
        await ana.type("cboston; chicago\n")
        await ana.press("enter")
    found = [
        (e.values["place"].city, "size" in e.values, e.values["tags"]) for e in events(dataset)
    ]
    assert found == [
        ("Columbus", True, SCHOOLS),
        ("Boston", False, SCHOOLS),
        ("Chicago", False, SCHOOLS),
    ]


async def test_enter_visits_the_events_that_are_off_the_screen(dataset):
    suggest(dataset, article(dataset), *(protest(1000 + number) for number in range(30)))
    async with desk(dataset, size=(80, 24)) as ana:
        screens = ""
        while ana.article_id:
            screens += ana.screen
            await ana.press("enter")
    assert all(f"{1000 + number:,}" in screens for number in range(30))
    assert len(events(dataset)) == 30


async def test_a_match_is_offered_and_one_key_makes_this_reports_value_stand(dataset):
    confirm(dataset, "ben", article(dataset), protest(400))
    suggest(dataset, article(dataset), protest(700))
    async with desk(dataset) as ana:
        assert "1 same as event 1 (1 article)" in ana.screen
        await ana.press("enter")
        assert "the event has 400" in ana.screen
        await ana.press("!", "enter")
    assert [(e.articles, e.values["size"].number) for e in events(dataset)] == [(2, 700)]


async def test_a_near_copy_opens_as_a_diff_and_stops_at_the_changed_figure(dataset):
    suggest(dataset, article(dataset, text=story(400)), unsure_size())
    async with desk(dataset) as ana:
        await ana.press("enter", "enter")
        article(dataset, text=story(900))
        with Dataset.open(dataset.store.path) as job:
            prepare(job, models=False)
        await ana.until("[-400-] {+900+}")
        assert "5 paragraphs unchanged" in ana.screen
        assert "1 900" in ana.screen and "2 400" in ana.screen
        await ana.press("D")
        assert "paragraph alpha" in ana.screen
        await ana.press("enter", "enter")
    assert reviews_of(dataset, 2)["protests"].reports[0].values["size"].number == 900
    assert [event.articles for event in events(dataset)] == [2]


async def test_victims_are_edited_in_the_grid_and_moved_to_a_new_attack(dataset):
    article(dataset, text="Fiction: police held Reporter Ada Quill, Bo Renner and 12 students.")
    async with desk(dataset) as ana:
        await ana.type("Nvdet\naada\nnrenn\ntjour\nAsn12 students\n")
        await ana.press("N")
        while ana.article_id:
            await ana.press("enter")
    people, group = (event.values["victims"] for event in events(dataset, "attacks"))
    assert [row.values for row in people] == [
        {"name": "Ada Quill", "types": ("journalist",)},
        {"name": "Bo Renner", "types": ("journalist",), "sex": "man"},
    ]
    assert group[0].values == {"size": 12, "keywords": "students"} and group[0].code


async def test_a_known_name_in_another_attack_is_a_question_for_the_coder(dataset):
    confirm(dataset, "ben", article(dataset), attack("Ada Quill"))
    later = attack("Ada Quill", date=PartialDate(2020, 1, 1), violations=("torture",))
    suggest(dataset, article(dataset), later, codebook="attacks")
    async with desk(dataset) as ana:
        assert "1 same person as in event 1" in ana.screen
        await ana.press("enter", "enter")
    first, second = (event.values["victims"][0].code for event in events(dataset, "attacks"))
    assert first == second


async def test_undo_takes_back_edits_and_then_the_decision_with_its_form(dataset):
    first, second = article(dataset), article(dataset)
    suggest(dataset, first, protest())
    async with desk(dataset) as ana:
        await ana.type("#55\n")
        await ana.press("enter", "n", "u")
        assert (ana.article_id, ana.form.entries) == (second, ())
        await ana.press("u")
        assert (ana.article_id, events(dataset)) == (first, [])
        assert ana.form.focused.values["size"].number == 55
        await ana.press("U")
        assert (ana.article_id, len(events(dataset))) == (second, 1)


async def test_a_draft_comes_back_with_its_half_typed_input(dataset):
    article(dataset)
    drafted = article(dataset)
    async with desk(dataset) as ana:
        await ana.type("]#300\nldayt")
    async with desk(dataset) as ana:
        assert "─ place" in ana.screen and "› dayt " in ana.screen
        await ana.type("on oh\n")
        assert (ana.article_id, ana.form.focused.values["place"].city) == (drafted, DAYTON.city)
        assert ana.form.focused.values["size"].number == 300


async def test_a_prefill_that_arrives_late_cannot_be_confirmed_by_one_enter(dataset):
    waiting = article(dataset)
    set_models_problem(dataset.store, "the GPU is down")
    async with desk(dataset) as ana:
        assert "No pre-fill: the GPU is down" in ana.screen
        with Dataset.open(dataset.store.path) as job:
            suggest(job, waiting, protest())
        await ana.until("Columbus")
        await ana.press("enter")
        assert events(dataset) == []


async def test_triage_skips_only_the_titles_that_were_shown_and_not_kept(dataset):
    for number in range(40):
        low = article(dataset, f"Stocks rally {number:02}")
        for codebook in dataset.codebooks:
            suggest(dataset, low, codebook=codebook, skippable=True)
    async with desk(dataset, size=(80, 24)) as ana:
        await ana.press("T", "space")
        shown = {n + 1 for n in range(40) if f"skip  Stocks rally {n:02}" in ana.screen}
        await ana.press("enter")
        skipped = {n for n in range(1, 41) if reviews_of(dataset, n)}
        assert skipped == shown and 1 not in skipped and len(shown) > 10
        await ana.press("u")
        assert not any(reviews_of(dataset, n) for n in skipped)


async def test_find_scrolls_to_the_words(dataset):
    article(dataset, text="\n\n".join([*(f"Fiction {n}." for n in range(80)), "The last needle."]))
    async with desk(dataset) as ana:
        await ana.press("ctrl+f")
        await ana.type("NEEDLE\n")
        assert "The last needle." in ana.screen


async def test_a_field_that_the_team_adds_is_reached_by_tab(tmp_path):
    (tmp_path / "codebooks").mkdir()
    (tmp_path / "codebooks/protests.toml").write_text('[fields.arrests]\nkind = "number"\n')
    with Dataset.open(tmp_path / "data.db", create=True) as dataset:
        suggest(dataset, article(dataset), protest())
        async with desk(dataset) as ana:
            await ana.press("shift+tab", "shift+tab", "e", "7", "enter", "enter")
        assert events(dataset)[0].values["arrests"] == 7


async def test_moving_a_linked_report_to_another_town_asks_about_the_link_again(dataset):
    confirm(dataset, "ben", article(dataset), protest())
    suggest(dataset, article(dataset), protest())
    async with desk(dataset) as ana:
        await ana.press("1")
        await ana.type("ldayton oh\n")
        assert "2 new event" in ana.screen
        await ana.press("2", "enter")
    assert [event.values["place"].city for event in events(dataset)] == ["Columbus", "Dayton"]


async def test_a_draft_opens_after_its_codebook_is_turned_off(dataset):
    article(dataset)
    async with desk(dataset) as ana:
        await ana.type("#300\nNvkil")
    (dataset.folder / "nightdesk.toml").write_text('codebooks = ["protests"]')
    with Dataset.open(dataset.store.path) as later:
        async with desk(later) as ana:
            assert [entry.codebook for entry in ana.form.entries] == ["protests", "attacks"]


async def test_one_key_accepts_the_open_events_guesses_but_not_the_next_events(dataset):
    unsure = dict.fromkeys(("date", "size", "tags"), Guess(0.5, sure=False))
    reports = (SuggestedReport(protest(place=town), unsure) for town in (COLUMBUS, DAYTON))
    suggest(dataset, article(dataset), *reports, count_sure=False)
    async with desk(dataset) as ana:
        await ana.press("y")
        assert [len(entry.unsure) for entry in ana.form.entries] == [0, 3]
        await ana.press("y", "enter")
    assert len(events(dataset)) == 2
