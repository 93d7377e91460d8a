"""What every screen gets from the frame: tables, inputs, the palette, the mouse and themes."""

from nightdesk.tui.actions import Action
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.listing import TableScreen
from nightdesk.tui.themes import DATE
from nightdesk.tui.widgets.prompt import Pick, Prompt
from nightdesk.tui.widgets.table import Column
from tests.driving import desk


class Numbers(TableScreen):
    heading = "Numbers [sic]"
    columns = (Column("number", right=True), Column("words", grows=True), Column("day"))
    detail_lines = 2
    can_mark = True

    def __init__(self, desk):
        super().__init__(desk)
        self.read, self.taken = set(), []

    def load(self):
        return range(50_000)

    def cells(self, row):
        self.read.add(row)
        return str(row), f"[b]row {row}[/b]", ("Friday", DATE)

    def detail(self, row, width):
        return [f"More about {row}."]

    def actions(self):
        return [
            Action("open", lambda: self.desk.push(Numbers(self.desk)), "open"),
            Action("remove", lambda: self.taken.append(self.chosen), "drop", Weight.DECIDING),
            Action("edit", self.ask, "edit"),
            *super().actions(),
        ]

    def ask(self):
        def picks(text):
            return [Pick(each, lambda e=each: self.taken.append(e)) for each in (text, text * 2)]

        self.prompt = Prompt("word", picks, hint="Type a word.")


async def numbers(coder):
    coder.app.desk.soon(lambda: coder.app.desk.push(Numbers(coder.app.desk)))
    await coder.settle()
    return coder.top


async def test_a_long_table_reads_only_the_rows_in_sight(dataset):
    async with desk(dataset) as ana:
        table = await numbers(ana)
        await ana.press("space", "space", "pagedown", "x")
        assert table.taken == [[0, 1]] and len(table.read) < 100
        await ana.press("pageup", "e")
        await ana.type("ab")
        await ana.snapshot("table")


async def test_a_burst_through_screens_and_inputs_loses_no_key(dataset):
    async with desk(dataset) as ana:
        first = await numbers(ana)
        await ana.type("".join(f"eword {n}\n\njjq" for n in range(5)))
        assert ana.top is first and first.taken == [f"word {n}" for n in range(5)]


async def test_clicks_choose_mark_and_open_rows_and_take_picks(dataset):
    async with desk(dataset) as ana:
        table = await numbers(ana)
        await ana.click("row 3")
        assert "More about 3." in ana.screen
        await ana.click((1, ana.find("row 5")[1]))
        await ana.click("drop")
        await ana.click("edit")
        await ana.type("ab")
        await ana.click("abab")
        assert table.taken == [[5], "abab"]
        await ana.click("row 7", times=2)
        assert ana.top is not table


async def test_a_double_click_or_a_burst_through_the_palette_decides_no_more(dataset):
    async with desk(dataset) as ana:
        table = await numbers(ana)
        await ana.click("drop", times=2)
        assert table.taken == [[0]] and "double click" in ana.screen
        await ana.type(":drop a corr\n")
        assert table.taken == [[0]] and "burst" in ana.screen
        await ana.press("enter")
        assert table.taken == [[0], [0]]


async def test_each_coder_keeps_a_theme(dataset, tmp_path):
    themes = tmp_path / "config" / "themes.json"
    async with desk(dataset, themes=themes) as ana:
        await ana.type(":theme\nlatte\n")
    async with desk(dataset, themes=themes) as ana, desk(dataset, "ben", themes=themes) as ben:
        assert ana.app.theme == "catppuccin-latte" != ben.app.theme


async def test_help_scrolls_and_closes(dataset):
    async with desk(dataset) as ana:
        await ana.press("?")
        assert "On an article" in ana.screen
        await ana.press("space")
        assert "On an article" not in ana.screen
        await ana.press("?")
        assert "no articles yet" in ana.screen


async def test_no_color_leaves_every_cell_in_the_terminals_own_colours(dataset, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with desk(dataset) as ana:
        await numbers(ana)
        styles = [part.style for strip in ana.top._compositor.render_strips() for part in strip]
    colours = {each for style in styles if style for each in (style.color, style.bgcolor) if each}
    assert all(each.is_default for each in colours)


async def test_the_help_is_pinned(dataset):
    async with desk(dataset) as ana:
        await ana.press("?")
        await ana.snapshot("help")
