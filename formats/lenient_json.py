"""Parses hand-typed JSON, which may have comments, trailing commas, `True` or `NULL`.

What JSON forbids is replaced by spaces, so the standard parser reports the original positions.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..generators.core.errors import OrogenError

# The end of a string or a comment is optional, so that an unclosed one is scanned only once.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_LOOSE = re.compile(
    rf"({_STRING})|(\b(?i:true|false|null)\b)|(?://|#)[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|[^\S\n]|\ufeff"
)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
_KEY_OR_BREAK = re.compile(rf"{_STRING}(?=(\s*+:)?)|\n")


class Key(str):
    """An object's key, with its line number for error messages."""

    line: int


class _Pairs(list[tuple[str, Any]]):
    """An object's keys and values in source order, with duplicates."""


def _decoded(data: bytes) -> str:
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding, "surrogatepass")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise OrogenError(f"It is not JSON in UTF-8 or UTF-16, at line {line}.") from None


def _strict(text: str) -> str:
    def tidy(found: re.Match[str]) -> str:
        return found[1] or (found[2] or "").lower() or re.sub(".", " ", found[0])

    text = _LOOSE.sub(tidy, re.sub("\r\n?", "\n", text))
    return _TRAILING_COMMA.sub(lambda found: found[1] or " ", text)


def _lines_of_keys(text: str) -> Iterator[int]:
    line = 1
    for found in _KEY_OR_BREAK.finditer(text):
        line += found[0] == "\n"
        if found[1]:
            yield line


def _with_lines(value: Any, lines: Iterator[int]) -> Any:
    """Turn parsed pairs into dicts of `Key`s. `lines` yields each key's line in source order."""
    if not isinstance(value, _Pairs):
        return [_with_lines(each, lines) for each in value] if isinstance(value, list) else value
    found: dict[str, Any] = {}
    for name, each in value:
        key = Key(name)
        key.line = next(lines)
        each, earlier = _with_lines(each, lines), found.pop(key, None)
        # Merge objects that appear twice under one key.
        found[key] = (
            earlier | each if isinstance(earlier, dict) and isinstance(each, dict) else each
        )
    return found


def loads(source: str | bytes) -> Any:
    """Parse lenient JSON. The keys of its objects are `Key`s."""
    text = _strict(_decoded(source) if isinstance(source, bytes) else source)
    try:
        return _with_lines(json.loads(text, object_pairs_hook=_Pairs), _lines_of_keys(text))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise OrogenError(f"It is not valid JSON at {place}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise OrogenError("It is not JSON of a usual size or depth.") from None
