"""Reading an article on the real screen: unfolding, finding and pointing."""

from nightdesk.core.records import Size
from tests.core.desk.coding import LEAD, PLAN, ROUND_UP, span_of
from tests.driving import desk
from tests.making import DAYTON, article, protest, suggest

DIGEST = (span_of(LEAD), span_of(PLAN))


def round_up(dataset):
    article_id = article(dataset, text=ROUND_UP)
    suggest(dataset, article_id, protest(), protest(24, place=DAYTON, date=None), digest=DIGEST)
    suggest(dataset, article_id, codebook="attacks", digest=DIGEST)


def pointed(ana):
    return ana.sitting.sheet.pointed.of(ROUND_UP)


async def test_the_digest_unfolds_by_key_and_by_click(dataset):
    round_up(dataset)
    async with desk(dataset) as ana:
        await ana.snapshot("digest")
        await ana.press("w")
        assert "paragraph alpha" in ana.screen and "⋯" not in ana.screen
        await ana.press("w")
        assert "paragraph alpha" not in ana.screen
        await ana.click("12 paragraphs")
        assert "paragraph alpha" in ana.screen
        await ana.press("w", "o")
        assert "paragraph alpha" in ana.screen


async def test_paging_reaches_the_last_word_and_the_cursor_brings_its_evidence_back(dataset):
    round_up(dataset)
    async with desk(dataset, size=(80, 24)) as ana:
        await ana.press("w")
        for _ in range(9):
            await ana.press("space")
        assert "Dr. Ada Quill." in ana.screen and not ana.top.article.has_more
        await ana.press("tab")
        assert " 1  About 400 teachers" in ana.screen


async def test_find_unfolds_only_what_the_last_words_are_in(dataset):
    round_up(dataset)
    async with desk(dataset) as ana:
        await ana.press("ctrl+f")
        await ana.type("police\n")
        assert "At noon police set" in ana.screen and "paragraph alpha" not in ana.screen


async def test_a_value_is_taken_from_the_text_by_key_and_by_mouse(dataset):
    round_up(dataset)
    async with desk(dataset) as ana:
        await ana.press("g", "j", "l", "l")
        assert pointed(ana) == "two dozen"
        await ana.press("1")
        assert ana.form.focused.values["size"] == Size(24, "two dozen")
        await ana.click("parents will", to="rally next")
        assert pointed(ana) == "parents will rally"
        await ana.press("enter")
        assert ana.sitting.sheet.quote(ana.form.focused, "size").words == "parents will rally"
        await ana.click("Saturday, said")
        assert pointed(ana) == "next Saturday"
