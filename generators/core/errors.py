"""The exception for bad input, whose message is shown to the user."""

from collections.abc import Iterable
from difflib import get_close_matches

OUT_OF_MEMORY = "The memory ran out. Lower the resolution."


class OrogenError(ValueError):
    """Bad input. The message names the cause and is fit to show as it is."""


def unknown_name_error(kind: str, name: object, known: Iterable[str]) -> OrogenError:
    """Return the error for an unknown name. It suggests the closest `known` one, or lists all."""
    names = list(known)
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(names)}."
    return OrogenError(f"Unknown {kind} {name!r}. {hint}")
