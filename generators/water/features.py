"""Rivers, lakes and wetlands as lines and outlines, in metres from the south-west corner."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from ..grid import Grid
from ..stage import Arrays
from .kinds import Water

Feature = dict[str, Any]


def _listed(values: Any) -> Any:
    return np.asarray(values, float).round(3).tolist()


def _rivers(arrays: Arrays) -> Iterator[Feature]:
    start = 0
    for count, mouth, joins in arrays["rivers.table"].astype(int).tolist():
        points, start = arrays["rivers.points"][start : start + count], start + count
        yield {
            "points": _listed(points[:, :3]),
            "widths_m": _listed(points[:, 3]),
            "ends_in": "edge" if mouth == Water.NONE else Water(mouth).name.lower(),
            "joins": joins if mouth == Water.RIVER else None,
        }


def _regions(
    inside: np.ndarray, surface: np.ndarray, cell_m: float
) -> Iterator[tuple[tuple[np.ndarray, np.ndarray], Feature]]:
    """Yield the rows and columns of each connected region, and its area and outer shore."""
    labels, _ = ndimage.label(inside, np.ones((3, 3)))
    for y, x in ndimage.value_indices(labels, ignore_value=0).values():
        south, west = y.min() - 1, x.min() - 1
        patch = np.zeros((y.max() - south + 2, x.max() - west + 2))
        patch[y - south, x - west] = 1
        # Just under a half, so that cells which touch at a corner share one outline.
        rings = contour_generator(z=patch, name="serial").lines(0.499)
        ring = max(map(np.asarray, rings), key=lambda ring: np.ptp(ring, axis=0).sum())
        ring = (ring + np.array([west, south])).clip(0, np.array(inside.shape[::-1]) - 1)
        level_m = float(np.median(surface[y, x]))
        points = np.column_stack([ring * cell_m, np.full(len(ring), level_m)])
        outline = {"level_m": _listed(level_m), "area_m2": _listed(len(y) * cell_m**2)}
        yield (y, x), {**outline, "points": _listed(points)}


def _lakes(arrays: Arrays, cell_m: float) -> Iterator[Feature]:
    for (y, x), lake in _regions(arrays["water_kind"] == Water.LAKE, arrays["water_level"], cell_m):
        outlet = arrays["drainage"][y, x].argmax()
        yield {
            "depth_m": _listed(arrays["water_depth"][y, x].max()),
            "outlet": _listed([x[outlet] * cell_m, y[outlet] * cell_m, lake["level_m"]]),
            **lake,
        }


def _wetlands(arrays: Arrays, cell_m: float) -> Iterator[Feature]:
    pools = arrays["water_kind"] == Water.WETLAND
    surface = arrays["height"] + arrays["water_depth"]
    for cells, wetland in _regions(pools | (arrays["wetland"] > 0.5), surface, cell_m):
        if count := int(pools[cells].sum()):
            yield {"water_m2": _listed(count * cell_m**2), **wetland}


def water_features(grid: Grid, arrays: Arrays) -> dict[str, list[Feature]]:
    if "water_kind" not in arrays:
        return {"rivers": [], "lakes": [], "wetlands": []}
    return {
        "rivers": list(_rivers(arrays)),
        "lakes": list(_lakes(arrays, grid.cell_m)),
        "wetlands": list(_wetlands(arrays, grid.cell_m)),
    }
