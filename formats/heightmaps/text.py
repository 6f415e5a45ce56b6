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
    with path.open("rb") as stream:
        encoding = json.detect_encoding(stream.read(4))
    return path.open(encoding=encoding, errors="replace")


def to_number(word: str) -> float | None:
    try:
        return float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan if _VOID.fullmatch(word.replace(",", ".")) else None


class Commas:
    """Watches values that spaces separate, for commas that may mark decimals or thousands."""

    def __init__(self) -> None:
        self.are_decimal, self._doubtful = False, ""

    def watch(self, text: str, first_line: int) -> None:
        if not self.are_decimal and "," in text and (comma := _COMMA_VALUE.search(text)):
            self.are_decimal = bool(_DECIMAL_COMMA.search(text))
            line = first_line + text.count("\n", 0, comma.start())
            self._doubtful = self._doubtful or f"Line {line} has {comma[0]!r}"

    def check(self) -> None:
        if self._doubtful and not self.are_decimal:
            raise OrogenError(
                f"{self._doubtful}, whose comma may mark decimals or thousands. Write decimals"
                " with a point, and thousands without a separator."
            )
