"""The values in a JSON file, one at a time: a value a line, an array, or indented objects.

The standard decoder does the parsing. The streaming libraries refuse a whole file for what real
exports hold: ijson for `NaN` or a very long id, and json-stream for half an emoji.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

import msgspec

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import (
    FENCE,
    GARBLED,
    LARGEST_FILE,
    MB,
    InputFile,
    Refusal,
    is_garbled,
    too_large,
)

LARGEST_VALUE = 100 * MB
"""Count Love's JSON is one value: about 50 MB for 139,000 articles."""

_DEEPEST = 50
_TOO_DEEP = f"nested too deeply: the limit is {_DEEPEST} levels. Flatten it."
_BETWEEN_VALUES = re.compile(rf"(?:[\s,]|(?://|{FENCE}).*)*+")
_ARRAY_OR_INDENTED = re.compile(
    _BETWEEN_VALUES.pattern + r"(?:\[|\{.*(?<![}\s])(?<!\},)\s*\n\s*[^{\s])"
)
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # pandas writes NaN for "unknown"


class Located(NamedTuple):
    where: str
    value: Any


def read_values(file: InputFile) -> Iterator[Located | Refusal]:
    with file.open() as stream:
        if _ARRAY_OR_INDENTED.match(stream.read(4096)):
            stream.seek(0)
            yield from _read_stream(file, stream)
            return
    for number, line in enumerate(file.lines(LARGEST_VALUE), 1):
        if not _BETWEEN_VALUES.fullmatch(text := line.strip().removesuffix(",")):
            try:
                yield _storable(f"line {number}", _DECODER.decode(text), text)
            except (ValueError, RecursionError) as error:
                yield Refusal(f"line {number}", _not_json(error))


def write_array(file: IO[bytes], values: Iterable[object]) -> int:
    """Write a JSON array with a value on each line, and count them."""
    file.write(b"[")
    count = 0
    for count, value in enumerate(values, 1):
        file.write((b"\n " if count == 1 else b",\n ") + msgspec.json.encode(value))
    file.write(b"\n]")
    return count


def _read_stream(file: InputFile, stream: IO[str]) -> Iterator[Located | Refusal]:
    """Nothing marks where a broken value ends, so reading stops at the first."""
    text, at, number, size, in_array = "", 0, 1, 0, False
    while True:
        at = between.end() if (between := _BETWEEN_VALUES.match(text, at)) else at
        if text.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
        try:
            value, end = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            text, at = text[at:], 0
            more = stream.read(max(MB, len(text))) if _may_be_cut_short(error) else ""
            size += len(more)
            if len(text) > LARGEST_VALUE:
                raise too_large(f"{file}, record {number}", LARGEST_VALUE) from None
            if size > LARGEST_FILE:
                raise too_large(file, LARGEST_FILE) from None
            if not more:
                if text or in_array:
                    raise NightdeskError(f"{file}, record {number}: {_not_json(error)}") from None
                return
            text += more
        else:
            yield _storable(f"record {number}", value, text[at:end])
            at, number = end, number + 1


def _storable(where: str, value: Any, source: str) -> Located | Refusal:
    if is_garbled(source):
        return Refusal(where, GARBLED)
    if _is_too_deep(value):
        return Refusal(where, _TOO_DEEP)
    if "\\ud" in source or "\\uD" in source:  # Text cut in the middle of an emoji has half of one.
        value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))
    return Located(where, value)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(_DEEPEST + 1):
        nests = [each for each in level if type(each) in (dict, list)]
        if not nests:
            return False
        level = [each for nest in nests for each in (nest.values() if type(nest) is dict else nest)]
    return True


def _may_be_cut_short(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or len(error.doc) - error.pos < 20
    )


def _not_json(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        near = error.doc[max(0, error.pos - 20) : error.pos + 20]
        return f"not JSON ({error.msg.removesuffix(' at')}, near “{near}”). Correct it."
    return _TOO_DEEP if isinstance(error, RecursionError) else "a number is too long. Correct it."
