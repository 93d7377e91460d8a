"""Which of the encodings that people's editors and spreadsheets write a file is in."""

import re

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Windows-1252 fits nearly any bytes, so it would win over UTF-8 that has a single bad one. But no
# text in it has an Ã©, an â€ or a row of accents: those are UTF-8, or another alphabet.
_NOT_WESTERN = re.compile(
    rb"[\xc2-\xc5][\x80-\xbf]|\xe2\x80|(?:[\xc2-\xf4][\x80-\xbf]+){2}|[\xc0-\xff]{5}"
)


def encoding_of(sample: bytes) -> str:
    import chardet  # 40 ms, which a desk with no edited file need not spend

    may_be_western = not (sample.isascii() or _NOT_WESTERN.search(sample))
    found = chardet.detect(
        sample,
        max_bytes=len(sample) or 1,
        include_encodings=(*_ENCODINGS, "cp1252") if may_be_western else _ENCODINGS,
        no_match_encoding="utf-8",
    )["encoding"]
    return "utf-8-sig" if found in (None, "ascii") else str(found)
