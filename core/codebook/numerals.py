"""Numbers as people write them, in figures or in words."""

import re

LARGEST = 10**12
"""No count is larger; far beyond it, a number no longer fits the database."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), start=2)
}
GROUPED_FIGURE = r"[1-9][0-9]{0,2}(?:[,. ][0-9]{3}(?![0-9])){1,4}"
_FIGURE = re.compile(rf"{GROUPED_FIGURE}|[0-9]{{1,13}}")


def read_count(text: str) -> int | None:
    """`1500`, `1,500`, `1 500`, `twenty-five`, `none`."""
    text = text.strip().lower()
    if _FIGURE.fullmatch(text):
        number = int(re.sub("[,. ]", "", text))
        return number if number <= LARGEST else None
    match [WORDS.get(word) for word in text.replace("-", " ").split()]:
        case [int(number)]:
            return number
        case [int(tens), int(units)] if tens >= 20 and 0 < units < 10:
            return tens + units
    return 0 if text == "none" else None
