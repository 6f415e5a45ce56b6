"""Tells a low-poly world from a smooth one."""

from ..core.stage import Arrays


def is_low_poly(arrays: Arrays) -> bool:
    """A smooth world's `mesh.vertices` has no rows, since its mesh is the grid itself."""
    return bool(len(arrays["mesh.vertices"]))
