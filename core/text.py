"""Makes outside text safe to show, once, as it comes in."""

import re
from unicodedata import normalize

from nightdesk.core.records import Span

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_UNSAFE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f"  # C0 and C1 controls
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # bidirectional marks and overrides
    "\u00ad\u200b\ufeff\ufffe\uffff\ud800-\udfff]"  # invisible, or not storable
)
_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\n]+)*")
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def clean_line(text: str) -> str:
    """One line: single spaces, composed accents, and nothing that a terminal would obey."""
    safe = _UNSAFE.sub("", _ESCAPE_SEQUENCE.sub("", text))
    return " ".join(normalize("NFC", safe).split())


def clean_text(text: str) -> str:
    """Clean lines, with exactly one blank line between paragraphs."""
    lines = "\n".join(clean_line(line) for line in text.splitlines())
    return "\n\n".join(_PARAGRAPH.findall(lines))


def paragraph_spans(text: str) -> list[Span]:
    """Where each paragraph lies. Evidence number n is the span at n - 1."""
    return [Span(*found.span()) for found in _PARAGRAPH.finditer(text)]


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 protest`, `1,200 protests`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def count_words(text: str) -> int:
    """Scripts that leave no spaces, such as Chinese and Thai, count a word for two letters."""
    unspaced = 0 if text.isascii() else len(UNSPACED.findall(text))
    return len(text.split()) + unspaced // 2
