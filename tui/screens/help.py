"""Every key, from the key map, and then the codebooks' definitions."""

from collections.abc import Iterator

from textual.content import Content

from nightdesk.core.codebook import Field
from nightdesk.tui.actions import Action
from nightdesk.tui.keymap import CONTEXT_TITLES, own_keys_path
from nightdesk.tui.screens.base import Desk
from nightdesk.tui.screens.listing import PageScreen
from nightdesk.tui.text import Part, columns, fit, line, wrap
from nightdesk.tui.themes import KEY, QUIET, STRONG

KEY_WIDTH = 17
TWO_COLUMNS_FROM = 104


class HelpScreen(PageScreen):
    heading = "Keys and definitions"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._first = desk.top.context

    def actions(self) -> list[Action]:
        return [Action("help", self.close), *super().actions()]

    def lay_out(self, width: int) -> Iterator[Part]:
        for context in sorted(CONTEXT_TITLES, key=lambda name: name != self._first):
            yield CONTEXT_TITLES[context], STRONG
            yield from self._keys(context, width)
            yield ""
        yield f"Your own keys go in {own_keys_path()}", QUIET
        for codebook in self.dataset.codebooks.values():
            yield from ("", (codebook.name.capitalize(), STRONG), codebook.definition)
            for field in codebook.fields:
                yield from _definitions(field, width, 2)

    def _keys(self, context: str, width: int) -> list[Content]:
        half = (width - 2) // 2 if width >= TWO_COLUMNS_FROM else width
        entries = [
            wrap(line(fit((keys, KEY), max(KEY_WIDTH, len(keys) + 1)), words), half, KEY_WIDTH)
            for _, keys, words in self.desk.keymap.listed(context)
            if keys
        ]
        if half == width:
            return [each for entry in entries for each in entry]
        split = (len(entries) + 1) // 2
        halves = (entries[:split], entries[split:])
        return columns([[each for entry in part for each in entry] for part in halves], [half] * 2)


def _definitions(field: Field, width: int, indent: int) -> Iterator[Content]:
    defined = line(" " * indent, (field.label, KEY), f"  {field.definition}")
    yield from wrap(defined, width, indent + 2)
    for option in field.kind.options:
        if option.definition:
            defined = line(" " * (indent + 2), (option.label, STRONG), f"  {option.definition}")
            yield from wrap(defined, width, indent + 4)
    for column in field.fields:
        yield from _definitions(column, width, indent + 2)
