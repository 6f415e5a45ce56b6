"""The values of an ASCII grid, however they are spaced and wrapped."""

import math
import re
from collections.abc import Iterable, Iterator

import numpy as np

from ...generators.errors import OrogenError

# How GRASS, R, spreadsheets and Microsoft's C library write a missing value.
_VOID = re.compile(r"[-+]?(\*|null|na|#?n/a|nan\(\w*\)|1\.#(qnan|snan|ind|inf)0*)", re.IGNORECASE)
# A comma that cannot be the thousands separator of a height.
_DECIMAL_COMMA = re.compile(r",(?!\d{3}(?!\S))|\d\d,|0,")
_COMMA_VALUE = re.compile(r"\S{0,20},\S{0,20}")
_LONGEST_WORD = 400
# DOS programs end a file with this.
_END_MARK = "\x1a"


def to_number(word: str) -> float | None:
    word = word.replace(",", ".")
    try:
        return float(word.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan if _VOID.fullmatch(word) else None


def _whole_words(pieces: Iterable[str]) -> Iterator[str]:
    """Yield the same text, cut only between words."""
    rest = ""
    for piece in pieces:
        text = rest + piece.replace(_END_MARK, " ")
        tail = text[-_LONGEST_WORD:]
        rest = tail.split()[-1] if tail[-1:].strip() else ""
        yield text[: len(text) - len(rest)]
    yield rest


def _word_by_word(text: str, first_line: int) -> Iterator[float]:
    for line, words in enumerate(text.split("\n"), first_line):
        for word in words.split():
            if (number := to_number(word)) is None or word.endswith(","):
                raise OrogenError(
                    f"Line {line} has {word[:40]!r}, which is not a number. Values must be"
                    " separated by spaces or tabs."
                )
            yield number


def _parse(text: str, first_line: int) -> np.ndarray:
    if not text.strip():
        return np.empty(0)
    try:
        return np.loadtxt([text.replace("\n", " ").replace(",", ".")], comments=None, ndmin=1)
    except ValueError:
        return np.fromiter(_word_by_word(text, first_line), float)


def read_numbers(
    pieces: Iterable[str], rows: int, columns: int, line: int, commas_are_decimal: bool
) -> np.ndarray:
    """Return the grid in a text that comes in pieces, of which the first starts on `line`."""
    values, count, doubtful = np.empty(rows * columns, np.float32), 0, ""
    stated = f"its header states {columns} by {rows}"
    for text in _whole_words(pieces):
        found = _parse(text, line)
        if count + found.size > values.size:
            raise OrogenError(f"It holds more than {values.size:,} values, and {stated}.")
        values[count : count + found.size] = found
        count += found.size
        if not commas_are_decimal and (comma := _COMMA_VALUE.search(text) if "," in text else None):
            commas_are_decimal = bool(_DECIMAL_COMMA.search(text))
            place = line + text.count("\n", 0, comma.start())
            doubtful = doubtful or f"Line {place} has {comma[0]!r}"
        line += text.count("\n")
    if count < values.size:
        raise OrogenError(f"It is truncated: it holds {count:,} values, and {stated}.")
    if doubtful and not commas_are_decimal:
        raise OrogenError(
            f"{doubtful}, whose comma may mark decimals or thousands. Write decimals with a point,"
            " and thousands without a separator."
        )
    return values.reshape(rows, columns)
