"""The pins as the stages see them: a table with a row for each, in the order of the layers."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...core import portable
from ...core.fields import Field
from ...core.grid import Grid
from ...core.stage import Arrays
from ...schema.play_kinds import Site
from ...schema.play_tables import Table
from ...terrain.layers.layer import Layer
from ...terrain.layers.pin import Pin
from ...terrain.layers.things import CannotPlace

PINS = Table(
    "work.pins",
    "kind x y z yaw radius_m pad_m reach_m lock region other",
    "The pinned sites, on ground that suits them. `pad_m` is the radius of any terrace, and"
    " `reach_m` how far a site may give way. A gate stands between `region` and `other`",
)
REFUSED = Field(
    "pins.refusals",
    "If a pin was left out: a JSON list of each pin's reason, which is empty for one that was kept",
    dtype=np.uint8,
    shape=(None,),
)
WARNINGS = Field(
    "pins.warnings",
    "If a pinned gate can be walked round: a JSON list of sentences that say so",
    dtype=np.uint8,
    shape=(None,),
)


class PinRefused(CannotPlace):
    """The pin in this row of `PINS` cannot be kept. The runner then does without it."""

    def __init__(self, row: int, reason: str) -> None:
        super().__init__(reason)
        self.row = row


def text_array(sentences: list[str]) -> np.ndarray:
    return np.frombuffer(json.dumps(sentences).encode(), np.uint8)


def describe(place: complex, grid: Grid) -> str:
    """Return a place for a message, from the map's middle as the artist counts it."""
    return (
        f"x {round(place.real - grid.width_m / 2)} m, y {round(place.imag - grid.length_m / 2)} m"
    )


def is_pin(layer: Layer) -> bool:
    return isinstance(layer, Pin) and not layer.mute


def has_pins(recipe: Mapping[str, Any], site: str = "") -> bool:
    """Tell whether a recipe pins anything, or this kind of site."""
    pins = (each for each in recipe["layers"] if each["kind"] == Pin.kind and not each["mute"])
    return any(site in ("", each["site"]) for each in pins)


def pinned(arrays: Arrays, *kinds: Site) -> Iterator[tuple[int, Any]]:
    """Yield the row's number and the record of each pin of these kinds."""
    return ((row, pin) for row, pin in enumerate(PINS.read(arrays)) if pin.kind in kinds)


def place_of(record: Any) -> complex:
    return complex(record.x, record.y)


def facing(record: Any) -> complex:
    """Return the direction in which a site faces, as x + iy of length 1."""
    return complex(portable.cis(float(record.yaw))) * -1j
