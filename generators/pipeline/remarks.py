"""What the builders of placed things have to tell the artist. A base stores it as text."""

import json

import numpy as np

from ..core.stage import Arrays
from ..terrain.layers.things import CannotPlace

# The things that were left out, and those that were not built quite as asked.
REFUSALS, NOTES = "edits.refusals", "edits.notes"


def remark_arrays(refusals: list[str], notes: list[str]) -> dict[str, np.ndarray]:
    """Return the lists that are not empty, as the bytes of their JSON."""
    both = {REFUSALS: refusals, NOTES: notes}
    return {n: np.frombuffer(json.dumps(e).encode(), np.uint8) for n, e in both.items() if e}


def remarks(arrays: Arrays, name: str) -> list[str]:
    return [str(each) for each in json.loads(arrays[name].tobytes())] if name in arrays else []


def check_placed(arrays: Arrays) -> None:
    """Refuse a base from which a thing was left out."""
    if refusals := remarks(arrays, REFUSALS):
        raise CannotPlace(" ".join(refusals))
