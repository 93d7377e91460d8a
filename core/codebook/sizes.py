"""Crowd sizes, by Count Love's rule: the most specific, conservative figure."""

import re
from collections.abc import Iterable
from itertools import dropwhile, takewhile

from nightdesk.core.codebook.languages import size_in_english
from nightdesk.core.codebook.numerals import GROUPED_FIGURE, LARGEST, WORDS, read_count
from nightdesk.core.records import Size
from nightdesk.core.text import clean_line

_SCALES = {"hundred": 100, "thousand": 1000, "k": 1000, "lakh": 100_000, "million": 10**6}
_PLURALS = {"tens": 10, "dozens": 20, "scores": 20} | {
    f"{word}s": scale for word, scale in _SCALES.items() if word != "k"
}
_A_FEW = ("couple", "few", "several")
_UNCOUNTED = {"lone": 1, "single": 1, "sole": 1, "pair": 2, "trio": 3, "nobody": 0, "none": 0}
_RANGE = ("to", "or", "and", "-")
_DECIMAL = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_TOKEN = re.compile(
    rf"{GROUPED_FIGURE}(?! ?million)|{_DECIMAL.pattern}|[a-z]+|(?<=[0-9]) ?- ?(?=[0-9])"
)
_DASHES = str.maketrans("–—−", "---")
_LONGEST_PHRASE = 300
_HEDGES = (
    "a an the about around approx approximately roughly nearly almost some over under more fewer "
    "less than at least most up to upwards upward of close estimated est c ca circa between well "
    "just only as many maybe perhaps so or plus in excess crowd group strong attendance present "
    "reported reportedly"
)
_PREPOSITIONS = ("of", "from", "for", "with", "by", "to", "per", "about", "against")
_PEOPLE = re.compile(
    r"[a-z]*(?:ers?|ors?|ists?|[ae]nts?|ees?|ians?|m[ae]n|people|persons?)"
    r"|ppl|children|kids|youths?|teens|adults|nurses|families|locals|staff|folks|fans|veterans"
    r"|advocates|faithful|clergy|allies|friends|individuals|inmates|moms|nuns|pupils"
)
_NO_HEADCOUNT = re.compile(
    r"[#/:%$€£=?]|\b(?:no|not|none|unknown|error|arrested|detained|injured|killed|reporters?"
    r"|(?:kilo)?meters?|letters?|(?:per)?cents?|events?|comments?|tractors?|tents?|quarters?"
    r"|(?:septem|octo|novem|decem|num)ber)\b"
)
_OF = re.compile(r"^(?:of |de |d['’])")
_PLAIN_SENTENCE = re.compile(r"[\w\s.,'’()+~<>≈-]*")


def read_size(phrase: str) -> Size | None:
    """The first number that the phrase gives, or the low end of its range; None if it has none."""
    phrase = clean_line(phrase)
    words = _words(phrase)
    if len(phrase) > _LONGEST_PHRASE or re.match("[-−][0-9]", phrase):
        return None
    for start in range(len(words)):
        number, end = _amount(words, start)
        if number is not None:
            number *= _scale_shared_with_high_end(number, words, end)
            is_count = number <= LARGEST and abs(number - round(number)) < 1e-6
            return Size(round(number), phrase) if is_count else None
    return next((Size(_UNCOUNTED[word], phrase) for word in words if word in _UNCOUNTED), None)


def read_crowd(phrase: str) -> Size | None:
    """The size, if the whole phrase is a count of people. Nobody checks what a file says.

    `read_size` takes the first number of anything: 20 from `20-Oct`, and 0 from `#DIV/0!`.
    """
    size = read_size(phrase)
    words, plain = _words(phrase), re.sub(r"\bno[ -]one\b", "", _plain(phrase))
    if size is None or _NO_HEADCOUNT.search(plain) or not _PLAIN_SENTENCE.fullmatch(plain):
        return None
    start = next((at for at in range(len(words)) if _amount(words, at)[0] is not None), None)
    if start is None:
        start = next(at for at, word in enumerate(words) if word in _UNCOUNTED)
    end = max(start + 1, _amount(words, start)[1])
    if end + 1 < len(words) and words[end] in _RANGE:
        high, after = _amount(words, end + 1)
        end = after if high is not None and high >= (size.number or 0) else end
    hedges, rest = set(_HEDGES.split()), words[end:]
    if not hedges.issuperset(words[:start]) or any(word[0].isdigit() for word in rest):
        return None
    return size if hedges.issuperset(rest) or counts_people(rest) else None


def read_group(typed: str) -> tuple[int, str] | None:
    """The number and the rest of `12 students`, `two dozen nurses` or `una veintena de presos`."""
    size = read_size(typed)
    if size is None or size.number is None:
        return None
    for gap in re.finditer(r"[ :]+|$", typed):
        start = read_crowd(typed[: gap.start()])
        if start and start.number == size.number:
            rest = _OF.sub("", typed[gap.end() :])
            # "Dos Santos" and "Miles Okoro" are people.
            is_name = rest[:1].isupper() and typed[:1].isupper()
            return None if is_name else (size.number, rest)
    return None


def counts_people(words: Iterable[str]) -> bool:
    """Whether the lower-case words after a number say that it counts people."""
    noun = dropwhile(_HEDGES.split().__contains__, words)  # "3 buses of students" counts buses.
    counted = list(takewhile(lambda word: word not in _PREPOSITIONS, noun))[:4]
    return any(map(_PEOPLE.fullmatch, counted))


def specificity(size: Size) -> int:
    """A figure (3) beats "a few hundred" (2), which beats "hundreds" (1) and "a crowd" (0)."""
    if size.number is None:
        return 0
    words = _words(size.phrase or "")
    if any(word[0].isdigit() for word in words):
        return 3
    if any(word in _PLURALS for word in words):
        return 1
    return 2 if any(word in _A_FEW for word in words) else 3


def _plain(phrase: str) -> str:
    return size_in_english(phrase.lower().translate(_DASHES))


def _words(phrase: str) -> list[str]:
    plain = re.sub(r"\bno[ -]one\b", "nobody", _plain(phrase))
    plain = re.sub(r"(?<=[0-9])m\b", " million", plain)
    plain = re.sub(r"\b(10+)'?s\b", r"\1", plain)
    return [word.strip() for word in _TOKEN.findall(plain)]


def _amount(words: list[str], start: int) -> tuple[float | None, int]:
    """The amount that begins at `start`, and where it ends."""
    match words[start:]:
        case [few, plural, *_] if few in _A_FEW and plural in _PLURALS:
            return max(20, 2 * _SCALES.get(plural[:-1], 0)), start + 2
        case [plural, "of", larger, *_] if plural in _PLURALS and larger[:-1] in _SCALES:
            return _PLURALS[plural] * _SCALES[larger[:-1]], start + 3
        case [plural, *_] if plural in _PLURALS:
            return _PLURALS[plural], start + 1
        case ["dozen", *_]:
            return 10, start + 1
    count, end = _multiplier(words, start)
    if count is None:
        return None, start
    if words[end : end + 1] == ["dozen"]:
        return (20 if words[start] in _A_FEW else 10 if count == 1 else 12 * count), end + 1
    scaled = end
    while scaled < len(words) and words[scaled] in _SCALES:
        count *= _SCALES[words[scaled]]
        scaled += 1
    if scaled > end:
        return _with_remainder(count, words, scaled)
    # "A few" and "half" count only before a scale; "a couple" is two on its own.
    is_vague = words[start] in ("few", "several", "half", "quarter")
    return (None, start) if is_vague else (count, end)


def _multiplier(words: list[str], start: int) -> tuple[float | None, int]:
    word, end = words[start], start + 1
    if word[0].isdigit():
        whole = read_count(word)
        is_decimal = whole is None or ("." in word and words[end : end + 1] == ["million"])
        count = float(word.replace(",", ".")) if is_decimal and _DECIMAL.fullmatch(word) else whole
    elif word in WORDS:
        compound = read_count(" ".join(words[start : start + 2])) if end < len(words) else None
        count, end = (WORDS[word], end) if compound is None else (compound, end + 1)
    elif word in _SCALES and word != "k":
        return 1, start
    elif word in (*_A_FEW, "half", "quarter"):
        while end < len(words) and words[end] in ("of", "a"):
            end += 1
        return {"half": 0.5, "quarter": 0.25}.get(word, 2), end
    else:
        return None, start
    if count is not None and words[end : end + 3] == ["and", "a", "half"]:
        return count + 0.5, end + 3
    return count, end


def _with_remainder(count: float, words: list[str], end: int) -> tuple[float, int]:
    """Two hundred and fifty; two thousand five hundred; two hundred fifty thousand."""
    start = end + (words[end : end + 1] == ["and"])
    if start == len(words) or words[start] not in WORDS:
        return count, end
    rest, after = _amount(words, start)
    scale = _SCALES.get(words[after - 1], 1)
    if rest is not None and rest < _SCALES[words[end - 1]]:
        return count + rest, after
    if rest is not None and count < scale and rest < 100 * scale and start == end:
        return count * scale + rest, after
    return count, end


def _scale_shared_with_high_end(low: float, words: list[str], end: int) -> int:
    """ "Two or three hundred" starts at 200, but "50 to 2 thousand" at 50."""
    if end + 1 >= len(words) or words[end] not in _RANGE:
        return 1
    high, after = _amount(words, end + 1)
    scale = (_SCALES | {"dozen": 12}).get(words[after - 1], 1)
    return scale if high is not None and low * scale < high else 1
