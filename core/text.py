"""Text from outside: guessing its encoding, making it safe to show, comparing and counting it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from nightdesk.core.records import Span

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_UNSAFE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f"  # C0 and C1 controls
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # bidirectional marks and overrides
    "\u00ad\u200b\ufeff\ufffe\uffff\ud800-\udfff]"  # invisible, or not storable
)
_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\n]+)*")
_PIECE = re.compile(r"\S.{0,1999}$|\S.{0,1998}\.(?= )|\S.{0,1999}(?= )|\S.{0,1999}", re.MULTILINE)
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


# Unicode has no decomposition for these letters. Apostrophes join: O'Neill is one word.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("'’‘ʻʼʿ`", "")
)
_ASCII_WORDS = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256)).lower()
_WORD = re.compile(r"[^\W_]+")

WESTERN_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
"""For settings and lists, which have too few words to tell code pages apart by."""
WORLDWIDE_ENCODINGS = (
    *WESTERN_ENCODINGS,
    *("mac-roman", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "cp932", "cp949"),
)
"""What spreadsheets and editors save. Rarer code pages would only add wrong guesses."""


def clean_line(text: str) -> str:
    """One line: single spaces, composed accents, and nothing that a terminal would obey."""
    if text.isascii() and text.isprintable():  # most lines of an import
        return " ".join(text.split())
    safe = _UNSAFE.sub("", _ESCAPE_SEQUENCE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", safe).split())


def clean_text(text: str) -> str:
    """Clean lines, with exactly one blank line between paragraphs."""
    lines = "\n".join(clean_line(line) for line in text.splitlines())
    return "\n\n".join(_PARAGRAPH.findall(lines))


def paragraph_spans(text: str) -> list[Span]:
    """Where each paragraph lies. Evidence number n is the span at n - 1."""
    return [Span(*found.span()) for found in _PARAGRAPH.finditer(text)]


def pieces(text: str, within: Span) -> Iterator[Span]:
    """Its lines, and an endless one cut after a full stop, so that none is slow to search."""
    return (Span(*found.span()) for found in _PIECE.finditer(text, within.start, within.end))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 protest`, `1,200 protests`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def count_words(text: str) -> int:
    """Scripts that leave no spaces, such as Chinese and Thai, count a word for two letters."""
    unspaced = 0 if text.isascii() else len(UNSPACED.findall(text))
    return len(text.split()) + unspaced // 2


def fold(text: str) -> str:
    """Lower-case words with single spaces: no accents, no punctuation."""
    if text.isascii():  # nearly every link of a crawl
        return b" ".join(text.encode().translate(_ASCII_WORDS, b"'`").split()).decode()
    letters = unicodedata.normalize("NFKD", text)
    text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(_WORD.findall(text.casefold().translate(_PLAIN_LETTERS)))


def guess_encoding(sample: bytes, among: Sequence[str]) -> str:
    import chardet  # 40 ms, which a desk with no edited file need not spend

    found = chardet.detect(sample, max_bytes=len(sample) or 1, include_encodings=among)
    return found["encoding"] or "utf-8"
