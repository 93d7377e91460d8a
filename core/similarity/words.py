"""Splits text into words, and tells which of them can change what an article reports.

Those are numbers, negations, dates and names. Case, quotes and spacing never can.
"""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

from nightdesk.core.records import Matter, Span

# A figure stays whole, with its sign and separators: "-1,400.5" shares nothing with "400".
_WORD = re.compile(
    r"(?:^\s+)?(?:(?:(?<![\w%)])[-+−](?=\d))?\w+(?:(?:['’]|(?<=\d)[.,:/×](?=\d))\w+)*|\S)\s*"
)
_PLAIN_MARKS = dict.fromkeys("‘’‚‹›`´", "'") | dict.fromkeys("“”„«»", '"') | {"×": "x"}
GRAVEST_FIRST: tuple[Matter, ...] = ("number", "negation", "date", "name")


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NUMBERS = listed("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
    hundred thousand million billion trillion mln bln lakh crore dozen tens dozens scores hundreds
    thousands millions billions lakhs half couple handful few several many twice minus percent pct
    first second third fourth fifth sixth seventh eighth ninth tenth % $ £ € ¥
""")
_NEGATIONS = listed("""
    no not never none nobody nothing nowhere neither nor without cannot non deny denies denied
    cancel cancels canceled cancelled postponed
""")
_MONTHS = listed("""
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
""")
_DATES_IF_CAPITALISED = _MONTHS | listed("mon tue tues wed thu thur thurs fri sat sun")
_DATES = listed("""
    monday tuesday wednesday thursday friday saturday sunday today tonight yesterday tomorrow
    overnight weekend week weeks month months year ago
""")
_BEFORE_A_DATE = listed("last next this")
_LISTED = _NUMBERS | _NEGATIONS | _DATES | _BEFORE_A_DATE
# Capitalised at the start of a sentence, and still nobody's name.
_OPENERS = listed("""
    a about according advertisement after all also although an and another any as asked at because
    before both but by despite during each earlier even for from he her here his how however i if
    in it its last later like meanwhile more most mr mrs ms next now of on once only or other
    others our over people police read she since so some still such that the their then there
    these they this those though to under we what when where which while who why with yet you
""")
_YEAR_OR_DATE = re.compile(r"(?:19|20)\d\d|\d\d?/\d\d?(?:/\d+)?")
_DAY = re.compile(r"\d\d?(?:st|nd|rd|th)?")
_DIGIT = re.compile(r"\d")
_BEFORE_A_SENTENCE = frozenset(".!?:\"'(")


def lowered(text: str) -> str:
    """Lower case, with straight quotes, and 4×4 as 4x4."""
    text = text.lower()
    for mark, plain in _PLAIN_MARKS.items():
        text = text.replace(mark, plain)
    return text


@dataclass(frozen=True)
class Paragraph:
    number: int
    span: Span
    text: str

    @cached_property
    def wording(self) -> str:
        return " ".join(lowered(self.text).split())

    @cached_property
    def words(self) -> list[str]:
        """Words and marks as written, each with the space after it."""
        return _WORD.findall(self.text)

    @cached_property
    def keys(self) -> list[str]:
        """The same, as they are compared. One paper's double quotes are another's single."""
        return lowered(" ".join(self.words)).replace('"', "'").split()


def is_number_date_or_negation(key: str) -> bool:
    """Whether a folded word could be one, in any context."""
    return _fixed_matter(key) is not None or key in _DATES_IF_CAPITALISED


def words_that_matter(
    among: range, words: Sequence[str], keys: Sequence[str], ordinary: Container[str]
) -> list[tuple[int, Matter]]:
    """Which words matter, and why. `ordinary` has the words seen in lower case nearby."""
    return [
        (index, kind)
        for index in among
        # Most words are plain, and are passed over without a closer look.
        if keys[index] in _LISTED or not (words[index].islower() and keys[index].isalpha())
        if (kind := _matter_of(index, words, keys, ordinary))
    ]


def _fixed_matter(key: str) -> Matter | None:
    """What a folded word is wherever it stands. Names, and months such as "may", need context."""
    if key in _NUMBERS or _DIGIT.search(key):
        return "number"
    if key in _NEGATIONS or key.endswith("n't"):
        return "negation"
    return "date" if key.removesuffix("'s") in _DATES else None


def _matter_of(
    index: int, words: Sequence[str], keys: Sequence[str], ordinary: Container[str]
) -> Matter | None:
    key = keys[index]
    if fixed := _fixed_matter(key):
        return "date" if fixed == "number" and _is_in_a_date(index, keys) else fixed
    if not words[index].lstrip()[0].isupper():
        following = keys[index + 1 : index + 2]
        return "date" if key in _BEFORE_A_DATE and _DATES.intersection(following) else None
    if key in _DATES_IF_CAPITALISED:
        return "date"
    opens = index == 0 or keys[index - 1] in _BEFORE_A_SENTENCE
    is_common = key.partition("'")[0] in _OPENERS or (opens and key in ordinary)
    return None if is_common else "name"


def _is_in_a_date(index: int, keys: Sequence[str]) -> bool:
    if _YEAR_OR_DATE.fullmatch(keys[index]):
        return True
    before = [key for key in keys[max(0, index - 2) : index] if key != "."]
    beside = [*before[-1:], *keys[index + 1 : index + 2]]
    return bool(_DAY.fullmatch(keys[index])) and not _MONTHS.isdisjoint(beside)
