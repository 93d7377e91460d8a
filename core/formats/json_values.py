"""The values in a JSON file, one at a time: a value a line, an array, or indented objects."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import (
    FENCE,
    LARGEST_FILE,
    MB,
    Refusal,
    open_text,
    read_lines,
    too_large,
)

LARGEST_VALUE = 100 * MB
"""Count Love's JSON is one value: about 50 MB for 139,000 articles."""

_BETWEEN_VALUES = re.compile(rf"(?:[\s,]|(?://|{FENCE}).*)*+")
_ARRAY_OR_INDENTED = re.compile(
    _BETWEEN_VALUES.pattern + r"(?:\[|\{.*(?<![}\s])(?<!\},)\s*\n\s*[^{\s])"
)
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # pandas writes NaN for "unknown"


class Located(NamedTuple):
    where: str
    value: Any


def read_values(path: Path) -> Iterator[Located | Refusal]:
    with open_text(path) as file:
        if _ARRAY_OR_INDENTED.match(file.read(4096)):
            file.seek(0)
            yield from _read_stream(path, file)
            return
    for number, line in enumerate(read_lines(path, LARGEST_VALUE), 1):
        if not _BETWEEN_VALUES.fullmatch(text := line.strip().removesuffix(",")):
            try:
                yield Located(f"line {number}", _whole_characters(_DECODER.decode(text), text))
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


def _read_stream(path: Path, file: IO[str]) -> Iterator[Located]:
    """Nothing marks where a broken value ends, so reading stops at the first."""
    text, at, number, size, in_array = "", 0, 1, 0, False
    while True:
        at = _BETWEEN_VALUES.match(text, at).end()  # type: ignore[union-attr]
        if text.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
        try:
            value, end = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            text, at = text[at:], 0
            more = file.read(max(MB, len(text))) if _may_be_cut_short(error) else ""
            size += len(more)
            if len(text) > LARGEST_VALUE:
                raise too_large(f"{path}, record {number}", LARGEST_VALUE) from None
            if size > LARGEST_FILE:
                raise too_large(path, LARGEST_FILE) from None
            if not more:
                if text or in_array:
                    raise NightdeskError(f"{path}, record {number}: {_not_json(error)}") from None
                return
            text += more
        else:
            yield Located(f"record {number}", _whole_characters(value, text[at:end]))
            at, number = end, number + 1


def _whole_characters(value: Any, source: str) -> Any:
    """Text that was cut in the middle of an emoji has half of one, which cannot be stored."""
    if "\\ud" not in source and "\\uD" not in source:
        return value
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))


def _may_be_cut_short(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or len(error.doc) - error.pos < 20
    )


def _not_json(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        near = error.doc[max(0, error.pos - 20) : error.pos + 20]
        return f"not JSON ({error.msg.removesuffix(' at')}, near “{near}”). Correct it."
    return "nested too deeply, or holds a number too long, to be a record."
