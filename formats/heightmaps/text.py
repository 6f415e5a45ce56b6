"""Numbers as people, spreadsheets and other programs write them."""

import json
import math
import re
from pathlib import Path
from typing import TextIO

from ...generators.core.errors import OrogenError

# How GRASS, R, spreadsheets and Microsoft's C library write a missing value.
_VOID = re.compile(r"[-+]?(\*|null|na|#?n/a|nan\(\w*\)|1\.#(qnan|snan|ind|inf)0*)", re.IGNORECASE)
# A comma that cannot be the thousands separator of a height.
_DECIMAL_COMMA = re.compile(r",(?!\d{3}(?!\S))|\d\d,|0,")
_COMMA_VALUE = re.compile(r"\S{0,20},\S{0,20}")


def open_text(path: Path) -> TextIO:
    """Open a text file in UTF-8, UTF-16 or UTF-32, whichever its first bytes show."""
    with path.open("rb") as stream:
        encoding = json.detect_encoding(stream.read(4))
    return path.open(encoding=encoding, errors="replace")


def to_number(word: str) -> float | None:
    """Parse a number that may have a decimal comma. NaN for a no-data word, None for other text."""
    try:
        return float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan if _VOID.fullmatch(word.replace(",", ".")) else None


class Commas:
    """Tracks whether a file's commas are decimal marks, or might be thousands separators."""

    def __init__(self) -> None:
        self.are_decimal, self._doubtful = False, ""

    def watch(self, text: str, first_line: int) -> None:
        """Look for evidence in more text, whose values are separated by spaces."""
        if not self.are_decimal and "," in text and (comma := _COMMA_VALUE.search(text)):
            self.are_decimal = bool(_DECIMAL_COMMA.search(text))
            line = first_line + text.count("\n", 0, comma.start())
            self._doubtful = self._doubtful or f"Line {line} has {comma[0]!r}"

    def check(self) -> None:
        """Refuse the file if it had commas, and none proved to be a decimal mark."""
        if self._doubtful and not self.are_decimal:
            raise OrogenError(
                f"{self._doubtful}, whose comma may mark decimals or thousands. Write decimals"
                " with a point, and thousands without a separator."
            )
