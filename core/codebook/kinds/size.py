"""A crowd's size: the article's phrase and its number."""

import re
from collections.abc import Hashable
from operator import attrgetter
from typing import Any

from msgspec.structs import astuple

from nightdesk.core.codebook.kinds.base import (
    Context,
    Json,
    Kind,
    Mention,
    Part,
    TableColumns,
    commonest,
    read_text,
)
from nightdesk.core.codebook.kinds.plain import read_number
from nightdesk.core.codebook.languages import size_in_english, size_phrases
from nightdesk.core.codebook.numerals import read_count
from nightdesk.core.codebook.phrases import sizes_in, words_in
from nightdesk.core.codebook.sizes import counts_people, read_crowd, read_size, specificity
from nightdesk.core.records import Size, Span, Value

_USUAL_PHRASES = (
    *("hundreds", "dozens", "thousands", "a dozen", "scores", "a couple hundred"),
    *("several hundred", "several dozen", "several thousand", "a few hundred", "a few dozen"),
    *("tens of thousands", "hundreds of thousands", "half a dozen", "millions"),
)
_NO_NUMBER = re.compile(
    r"\b(?:handful|crowds?|groups?|throngs?|several|few|many|small|large|huge)\b", re.IGNORECASE
)
_QUOTED = re.compile(r'([^"“]*)["“](.+)["”]')


class SizeKind(Kind):
    name = "size"
    holds = Size
    colour = "size"
    hint = "a number or the article's words, such as 1,500, dozens or 200-300"
    is_often_unstated = True
    is_told_by_label = True
    is_figure = True
    is_forecast = True
    is_provisional = True
    upset_by = ("number",)
    question = "How many {label} were there?"
    main_question = "How many people took part in the {noun}{of}?"

    @property
    def keys(self) -> tuple[str, str]:
        return f"{self.key}_text", "attendees" if self.is_main else self.key

    def parts(self) -> tuple[Part, ...]:
        phrase_key, number_key = self.keys
        stored, phrase = ("size", "size_text") if self.is_main else (None, None)
        return (
            Part(number_key, attrgetter("number"), stored, is_number=True, once_held=True),
            Part(phrase_key, attrgetter("phrase"), phrase, once_held=True),
        )

    def in_table(self, *, with_venue: bool) -> TableColumns:
        return TableColumns(self.keys[::-1], astuple)

    def from_record(self, record: Json) -> Size | None:
        phrase_key, number_key = self.keys
        size = Size(read_number(record, number_key), read_text(record, phrase_key))
        if size.phrase and number_key not in record:
            return read_crowd(size.phrase) or size
        return None if size == Size() else size

    def _offers(self, typed: str, context: Context) -> list[Size]:
        """`150 "a packed hall"` gives both parts; a phrase in quotes alone gives no number."""
        if (number := read_count(typed)) is not None:
            return [Size(number)]
        if quoted := _QUOTED.fullmatch(typed):
            number = read_count(quoted[1])
            if number is not None or not quoted[1]:
                return [Size(number, quoted[2].strip())] if quoted[2].strip() else []
        starts = (typed.lower(), f"a {typed.lower()}")
        usual = (*_USUAL_PHRASES, *size_phrases())
        phrases = [typed, *(phrase for phrase in usual if phrase.startswith(starts))]
        sizes = [size for phrase in phrases if (size := read_size(phrase))]
        if _NO_NUMBER.search(size_in_english(typed)) and not read_size(typed):
            sizes.insert(0, Size(phrase=typed))
        return list(dict.fromkeys(sizes))

    def mentions(self, text: str, context: Context) -> list[Mention]:
        return list(sizes_in(text))

    def marks(self, text: str, context: Context) -> list[Span]:
        """Only amounts that the next words, if they are no name, show to be of people."""
        return [
            span
            for span, _ in sizes_in(text)
            if counts_people(re.findall(r"\w+|[.,;]", text[span.end : span.end + 60]))
        ]

    def _find(self, value: Size, text: str, context: Context) -> list[Span]:
        is_figure = not value.phrase or value.phrase.replace(",", "").isdigit()
        quoted = [] if is_figure else words_in(text, [value.phrase])
        return quoted or super()._find(value, text, context)

    def _show(self, value: Size) -> str:
        figure = "" if value.number is None else f"{value.number:,}"
        if value.phrase is None or value.phrase.replace(",", "") == str(value.number):
            return figure
        return f"{figure} “{value.phrase}”".lstrip()

    def _brief(self, value: Size) -> str:
        return self._show(value if value.number is None else Size(value.number))

    def _as_typed(self, value: Size) -> str:
        if value.phrase is None:
            return self._show(value)
        if self._offers(value.phrase, Context())[:1] == [value]:
            return value.phrase
        return f'{self._show(Size(value.number))} "{value.phrase}"'.lstrip()

    def _identity(self, value: Size) -> Hashable:
        return (value.phrase or "").casefold() if value.number is None else value.number

    def _combine(self, values: list[Size]) -> Value:
        """Count Love's rule: the most specific, and of those the lowest."""
        if all(size.number is None for size in values):
            return commonest(values, self._identity)
        return min(values, key=lambda size: (-specificity(size), size.number or 0))

    def _to_record(self, value: Size | None) -> dict[str, Any]:
        size = value or Size()
        return dict(zip(self.keys, (size.phrase, size.number), strict=True))
