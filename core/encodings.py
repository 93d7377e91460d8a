"""The encoding of a file that a person saved, as chardet guesses it."""

from collections.abc import Sequence

WESTERN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
"""For settings and lists, which have too few words to tell code pages apart by."""
WORLDWIDE = (
    *WESTERN,
    *("mac-roman", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "cp932", "cp949"),
)
"""What spreadsheets and editors save. Rarer code pages would only add wrong guesses."""


def guess_encoding(sample: bytes, among: Sequence[str]) -> str:
    import chardet  # 40 ms, which a desk with no edited file need not spend

    found = chardet.detect(sample, max_bytes=len(sample) or 1, include_encodings=among)
    return found["encoding"] or "utf-8"
