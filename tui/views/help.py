"""Every key, from the key map, and then the codebooks' definitions."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nightdesk.core.codebook import Field
from nightdesk.tui.keymap import CONTEXT_TITLES, own_keys_path
from nightdesk.tui.lines import Line, columns, line, padded, wrap
from nightdesk.tui.styles import KEY, QUIET, STRONG
from nightdesk.tui.views.listing import PageView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

KEY_WIDTH = 17
TWO_COLUMNS_FROM = 110


class HelpView(PageView):
    title = "Keys and definitions"

    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self._first = shell.top.context

    def lay_out(self, width: int) -> list[Line]:
        lines: list[Line] = []
        for context in sorted(CONTEXT_TITLES, key=lambda name: name != self._first):
            lines += [
                [],
                line((f" {CONTEXT_TITLES[context]}", STRONG)),
                *self._keys(context, width),
            ]
        lines += [[], *wrap(line((f" Your own keys go in {own_keys_path()}", QUIET)), width, 1)]
        for codebook in self.dataset.codebooks.values():
            lines += [[], line((f" {codebook.name.capitalize()}", STRONG))]
            lines += wrap(line(f" {codebook.definition}"), width, 1)
            for field in codebook.fields:
                lines += _definitions(field, width, 3)
        return lines

    def do_help(self) -> None:
        self.do_back()

    def _keys(self, context: str, width: int) -> list[Line]:
        half = width // 2 if width >= TWO_COLUMNS_FROM else width
        entries = [
            wrap(line((f" {padded(keys, KEY_WIDTH - 1)} ", KEY), words), half - 1, KEY_WIDTH + 1)
            for _, keys, words in self.shell.keymap.listed(context)
            if keys
        ]
        split = len(entries) if half == width else (len(entries) + 1) // 2
        left, right = (
            [each for entry in part for each in entry]
            for part in (entries[:split], entries[split:])
        )
        return columns(left, right, (half, width - half), max(len(left), len(right)), [])


def _definitions(field: Field, width: int, indent: int) -> Iterator[Line]:
    yield from wrap(
        line(" " * indent, (field.label, KEY), f"  {field.definition}"), width, indent + 2
    )
    for option in field.kind.options:
        if option.definition:
            defined = line(" " * (indent + 2), (option.label, STRONG), f"  {option.definition}")
            yield from wrap(defined, width, indent + 4)
    for column in field.fields:
        yield from _definitions(column, width, indent + 2)
