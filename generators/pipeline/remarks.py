"""What the builders of placed things have to tell the artist. A base stores it as text."""

import json

import numpy as np

from ..core.errors import OrogenError
from ..core.stage import Arrays
from ..gameplay.pins.table import REFUSED, is_pin
from ..terrain.layers.layer import Layer
from ..terrain.layers.things import CannotPlace
from .world import World

# The things that were left out, and those that were not built quite as asked.
REFUSALS, NOTES = "edits.refusals", "edits.notes"


def remark_arrays(refusals: list[str], notes: list[str]) -> dict[str, np.ndarray]:
    """Return the lists that are not empty, as the bytes of their JSON."""
    both = {REFUSALS: refusals, NOTES: notes}
    return {n: np.frombuffer(json.dumps(e).encode(), np.uint8) for n, e in both.items() if e}


def remarks(arrays: Arrays, name: str) -> list[str]:
    try:
        return [str(each) for each in json.loads(arrays[name].tobytes())] if name in arrays else []
    except (ValueError, TypeError):
        raise OrogenError(f"The stored world's array {name} is damaged.") from None


def title_of(layer: Layer, number: int) -> str:
    """Return how a message names a layer, which has this index in the stack."""
    return f"The {layer.kind} " + (f'"{layer.name}"' if layer.name else f"(layer {number + 1})")


def refusals(world: World) -> list[str]:
    """Return a sentence for each pin and each other thing that a world was made without."""
    base = world.base
    pins = (
        (n, each) for n, each in enumerate(base.recipe.section("layers").layers) if is_pin(each)
    )
    reasons = zip(pins, remarks(base.arrays, REFUSED.name), strict=False)
    found = [f"{title_of(pin, n)} cannot be placed. {why}" for (n, pin), why in reasons if why]
    return found + remarks(base.arrays, REFUSALS)


def check_placed(world: World) -> None:
    """Refuse a world from which a thing was left out."""
    if found := refusals(world):
        raise CannotPlace(" ".join(found))
