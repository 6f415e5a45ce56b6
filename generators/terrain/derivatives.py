"""Terrain derivatives of the finished heights: slope, curvature, normals and erosion depth."""

import numpy as np

from ..core.fields import MAP, Field
from ..core.grid import Grid, convexity, normals, slope_degrees
from ..core.stage import Arrays, Stage
from ..core.strips import by_rows, in_strips
from ..schema.protection import PROTECT_MASK, protected


def _curvature(height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return minus the five-point Laplacian of the height, in 1/m."""
    # Extrapolate linearly beyond the edge, so that a constant slope has no curvature there.
    padded = grid.wrap.pad(height, 1, mode="reflect", reflect_type="odd")

    def of_rows(rows: slice) -> np.ndarray:
        part = padded[rows.start : rows.stop + 2].astype(float)
        twice = 2 * part[1:-1, 1:-1]
        north = (part[:-2, 1:-1] + part[2:, 1:-1] - twice).astype(np.float32)
        east = (part[1:-1, :-2] + part[1:-1, 2:] - twice).astype(np.float32)
        return (north + east) * np.float32(-1 / grid.cell_m**2)

    return by_rows(of_rows, height.shape)


def terrain_derivatives(height: np.ndarray, grid: Grid) -> dict[str, np.ndarray]:
    """Return the fields `slope` (degrees), `curvature` (1/m) and `normal`, by name."""
    return {
        "slope": slope_degrees(height, grid),
        "curvature": _curvature(height, grid),
        "normal": normals(height, grid),
    }


def _erosion_depth(uneroded: np.ndarray, height: np.ndarray, deposit: np.ndarray) -> np.ndarray:
    """Return how far the bedrock, `height - deposit`, lies below the uneroded surface."""
    return np.maximum(uneroded - (height - deposit), 0)


def _run(grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height = arrays["height"]
    cover = arrays["deposit"] + arrays["ice_depth"] if "ice_depth" in arrays else arrays["deposit"]
    kept = (
        {"base.protected": protected(grid, arrays).view(np.uint8)} if PROTECT_MASK in arrays else {}
    )
    return {
        **kept,
        **terrain_derivatives(height, grid),
        "work.convexity": convexity(height, grid),
        "wear": in_strips(_erosion_depth, grid.shape, arrays["work.uneroded"], height, cover),
    }


TERRAIN_DERIVATIVES = Stage(
    id="relief",
    label="Slopes",
    seed_key="relief",
    run=_run,
    reads=("height", "deposit", "ice_depth", "work.uneroded", PROTECT_MASK),
    creates=(
        Field("slope", "The angle from the horizontal", "°", attribute="plain"),
        Field(
            "curvature",
            "Minus the Laplacian of the height: positive on crests",
            "1/m",
            signed=True,
            ramp="warmer",
            scale="percentile",
            attribute="plain",
        ),
        Field(
            "normal",
            "Unit vectors: east, north and up",
            shape=(*MAP, 3),
            attribute="plain",
            image="normal",
        ),
        Field(
            "wear",
            "How far the rock lies below the land before erosion",
            "m",
            label="Erosion Depth",
            scale="percentile",
            attribute="plain",
        ),
        Field("work.convexity", "Topographic position: -1 in a ravine, and 1 on a crest"),
        Field(
            "base.protected",
            "1 where `erosion.protect_mask` keeps the land. Absent without one",
            dtype=np.uint8,
        ),
    ),
    cost=5,
)
