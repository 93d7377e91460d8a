"""Text and numbers."""

import re
from collections.abc import Hashable

from nightdesk.core.codebook.kinds.base import (
    Context,
    Json,
    Kind,
    Mention,
    commonest,
    read_text,
    refusal,
)
from nightdesk.core.codebook.numerals import LARGEST, read_count
from nightdesk.core.codebook.phrases import sizes_in, words_in
from nightdesk.core.records import Span, Value

_ONE = re.compile(r"\b(?:[Oo]ne|1)\b(?![,.][0-9])")


class TextKind(Kind):
    name = "text"
    holds = str
    hint = "a line of text"
    longest = 20_000
    is_often_unstated = True
    is_told_by_label = True
    question = "What was the {label} in the {noun}?"

    def from_record(self, record: Json) -> str | None:
        return read_text(record, self.key)

    def _offers(self, typed: str, context: Context) -> list[str]:
        return [typed]

    def mentions(self, text: str, context: Context) -> list[Mention]:
        return [(Span(0, len(text)), value) for value in self.offers(text, context)]

    def _find(self, value: str, text: str, context: Context) -> list[Span]:
        return words_in(text, [value])

    def _identity(self, value: str) -> Hashable:
        return value.casefold()


class NumberKind(Kind):
    name = "number"
    holds = int
    colour = "size"
    hint = "a whole number, such as 12 or 1,500"
    is_often_unstated = True
    is_told_by_label = True
    is_figure = True
    upset_by = ("number",)
    question = "How many {label} were there?"

    def in_summary(self, value: Value, label: str) -> str:
        return f"{label} {brief}" if (brief := self.brief(value)) else ""

    def from_record(self, record: Json) -> int | None:
        return read_number(record, self.key)

    def _offers(self, typed: str, context: Context) -> list[int]:
        number = read_count(typed)
        return [] if number is None else [number]

    def mentions(self, text: str, context: Context) -> list[Mention]:
        amounts = [(span, size.number) for span, size in sizes_in(text) if size.number is not None]
        ones = [(Span(*found.span()), 1) for found in _ONE.finditer(text)]
        return sorted({*amounts, *ones}, key=lambda mention: mention[0].start)

    def _show(self, value: int) -> str:
        return f"{value:,}"

    def _combine(self, values: list[int]) -> Value:
        """The number that most reports give; the lower one in a tie."""
        return commonest(sorted(values), int)


def read_number(record: Json, key: str) -> int | None:
    """Spreadsheets and pandas write 12 as "12" or 12.0, and an unknown number as "None"."""
    given = record.get(key)
    if given is None or (isinstance(given, str) and given.strip().lower() in ("", "none")):
        return None
    number = read_count(given.removesuffix(".0")) if isinstance(given, str) else given
    is_number = isinstance(number, int | float) and not isinstance(number, bool)
    if is_number and number is not None and 0 <= number <= LARGEST and number == int(number):
        return int(number)
    raise refusal(key, given, "a whole number, 0 or more")
