"""Tells a low-poly world from a smooth one."""

from ..core.stage import Arrays


def is_low_poly(arrays: Arrays) -> bool:
    """Tell whether a world is low-poly. A smooth one has no rows in `mesh.vertices`."""
    return bool(len(arrays["mesh.vertices"]))
