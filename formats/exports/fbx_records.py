"""The binary encoding of FBX 7.4: a tree of named records, each with a list of values.

Blender's own encoder needs `bpy`, and makes a Python object for each value of each plant.
"""

import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .items import check_file_size

VERSION = 7400
# Readers check these three against each other.
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
CREATION_TIME = "1970-01-01 10:00:00:000"
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_START = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", VERSION)
_END = struct.pack("<I", VERSION) + bytes(120) + bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_NULL_RECORD = bytes(13)
_NUMBERS = {"I": "<i4", "L": "<i8", "D": "<f8", "C": "u1"}

# The same bytes in every copy of a record, or a row of bytes for each copy.
Piece = bytes | np.ndarray


@dataclass(frozen=True)
class Value:
    """One encoded property of a record."""

    pieces: tuple[Piece, ...]


def _width(piece: Piece) -> int:
    return len(piece) if isinstance(piece, bytes) else piece.shape[1]


def _packed(numbers: Any, kind: str) -> Piece:
    found = np.array(numbers, kind)
    return found.view(np.uint8).reshape(len(found), -1) if found.ndim else found.tobytes()


def number(letter: str, value: Any) -> Value:
    """Encode a number of the FBX type `letter`. An array gives each copy of a record its own."""
    return Value((letter.encode(), _packed(value, _NUMBERS[letter])))


def text(*pieces: Piece, letter: bytes = b"S") -> Value:
    """Encode a string, or raw bytes with the letter R."""
    return Value((letter, struct.pack("<I", sum(map(_width, pieces))), *pieces))


def array(values: np.ndarray) -> Value:
    """Encode an array as compressed doubles or 32-bit integers."""
    letter, kind = (b"d", "<f8") if values.dtype.kind == "f" else (b"i", "<i4")
    data = zlib.compress(values.astype(kind).tobytes(), level=1)
    return Value((letter, struct.pack("<III", values.size, 1, len(data)), data))


def _value(value: Value | str | float) -> Value:
    if isinstance(value, Value):
        return value
    if isinstance(value, str):
        return text(value.encode())
    return number("I" if isinstance(value, int) else "D", value)


class Record:
    """A node of the FBX tree. With `copies`, that many nodes of one size, encoded together."""

    def __init__(
        self,
        name: str,
        *values: Value | str | float,
        children: Sequence["Record"] = (),
        copies: int | None = None,
    ) -> None:
        self._pieces = [piece for each in values for piece in _value(each).pieces]
        width = sum(map(_width, self._pieces))
        self._head = struct.pack("<IIB", len(values), width, len(name)) + name.encode()
        self._children, self._copies = children, copies
        self._end = _NULL_RECORD if children or not values else b""
        self._own = 4 + len(self._head) + width
        self._each = self._own + sum(child.size for child in children) + len(self._end)
        self.size: int = self._each * (1 if copies is None else copies)

    def _encode_one(self, start: Any) -> Iterator[Piece]:
        yield from (_packed(start + self._each, "<u4"), self._head, *self._pieces)
        start = start + self._own
        for child in self._children:
            yield from child.encode(start)
            start = start + child.size
        yield self._end

    def encode(self, start: Any) -> Iterator[Piece]:
        """Yield the record's bytes. `start` is its file offset, since it stores where it ends."""
        if self._copies is None:
            yield from self._encode_one(start)
            return
        table, column = np.empty((self._copies, self._each), np.uint8), 0
        for piece in self._encode_one(start + self._each * np.arange(self._copies)):
            table[:, column : column + _width(piece)] = (
                np.frombuffer(piece, np.uint8) if isinstance(piece, bytes) else piece
            )
            column += _width(piece)
        yield table


def write_records(path: Path, records: Sequence[Record]) -> None:
    """Write a file of top-level records, with FBX's header and footer."""
    check_file_size(path, sum(record.size for record in records))
    with path.open("wb") as stream:
        stream.write(_START)
        for record in records:
            stream.writelines(map(memoryview, record.encode(stream.tell())))  # type: ignore[arg-type]
        stream.write(_NULL_RECORD + _FOOTER_ID + bytes(4))
        stream.write(bytes(16 - stream.tell() % 16) + _END)
