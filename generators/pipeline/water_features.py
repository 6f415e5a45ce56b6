"""Rivers, falls, lakes and wetlands as lines and outlines, in metres from the south-west corner."""

from collections.abc import Iterator

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from ..algorithms.planar.polylines import clamp_to_map, wrap_onto_map
from ..core.grid import Grid
from ..core.stage import Arrays
from ..schema.features import Feature, to_json_floats
from ..schema.water import Water
from ..terrain.water.falls.profile import Profile


def _rivers(arrays: Arrays) -> Iterator[Feature]:
    start = 0
    for count, mouth, joins in arrays["rivers.table"].astype(int).tolist():
        points, start = arrays["rivers.points"][start : start + count], start + count
        yield {
            "points": to_json_floats(points[:, :3]),
            "widths_m": to_json_floats(points[:, 3]),
            "ends_in": "edge" if mouth == Water.NONE else Water(mouth).name.lower(),
            "joins": joins if mouth == Water.RIVER else None,
        }


def _waterfalls(arrays: Arrays, grid: Grid) -> Iterator[Feature]:
    profile, points = Profile.of(arrays, grid), arrays["rivers.points"]
    for lip, foot in zip(*profile.waterfalls, strict=True):
        yield {
            "position": to_json_floats(points[lip, :3]),
            "drop_m": to_json_floats(profile.level_m[lip] - profile.level_m[foot]),
            "width_m": to_json_floats(points[lip, 3]),
            "river": int(profile.river[lip]),
            "points": to_json_floats(points[lip : foot + 1, :3]),
        }


def _unwrap_indices(index: np.ndarray, period: int) -> np.ndarray:
    """Make a region's rows or columns contiguous, if it straddles a wrapping edge."""
    taken = np.bincount(index, minlength=period) > 0
    return np.where(index < taken.argmin(), index + period, index) if taken[-1] else index


def _water_bodies(
    inside: np.ndarray, surface: np.ndarray, grid: Grid
) -> Iterator[tuple[tuple[np.ndarray, np.ndarray], Feature]]:
    """Yield the rows and columns of each connected region, and its area and outer shore."""
    labels, _ = grid.wrap.label(grid.wrap.open(inside))
    for cells in ndimage.value_indices(labels, ignore_value=0).values():
        y, x = (
            _unwrap_indices(index, period) if wraps else index
            for index, period, wraps in zip(cells, grid.shape, grid.wrap, strict=True)
        )
        south, west = y.min() - 1, x.min() - 1
        patch = np.zeros((y.max() - south + 2, x.max() - west + 2))
        patch[y - south, x - west] = 1
        # Contour just under 0.5, so that cells which touch at a corner share one outline.
        rings = contour_generator(z=patch, name="serial").lines(0.499)
        ring = max(map(np.asarray, rings), key=lambda ring: np.ptp(ring, axis=0).sum())
        shore = (ring @ [1, 1j] + complex(west, south)) * grid.cell_m
        shore, level_m = (
            wrap_onto_map(clamp_to_map(shore, grid), grid),
            float(np.median(surface[cells])),
        )
        points = np.column_stack([shore.real, shore.imag, np.full(len(shore), level_m)])
        outline = {
            "level_m": to_json_floats(level_m),
            "area_m2": to_json_floats(len(y) * grid.cell_m**2),
        }
        yield cells, {**outline, "points": to_json_floats(points)}


def _lakes(arrays: Arrays, grid: Grid) -> Iterator[Feature]:
    for (y, x), lake in _water_bodies(
        arrays["water_kind"] == Water.LAKE, arrays["water_level"], grid
    ):
        outlet = arrays["drainage"][y, x].argmax()
        yield {
            "depth_m": to_json_floats(arrays["water_depth"][y, x].max()),
            "outlet": to_json_floats(
                [x[outlet] * grid.cell_m, y[outlet] * grid.cell_m, lake["level_m"]]
            ),
            **lake,
        }


def _wetlands(arrays: Arrays, grid: Grid) -> Iterator[Feature]:
    pools = arrays["water_kind"] == Water.WETLAND
    surface = arrays["height"] + arrays["water_depth"]
    for cells, wetland in _water_bodies(pools | (arrays["wetland"] > 0.5), surface, grid):
        if count := int(pools[cells].sum()):
            yield {"water_m2": to_json_floats(count * grid.cell_m**2), **wetland}


def water_features(grid: Grid, arrays: Arrays) -> dict[str, list[Feature]]:
    """Return the lists `rivers`, `waterfalls`, `lakes` and `wetlands` of features.json."""
    return {
        "rivers": list(_rivers(arrays)),
        "waterfalls": list(_waterfalls(arrays, grid)),
        "lakes": list(_lakes(arrays, grid)),
        "wetlands": list(_wetlands(arrays, grid)),
    }
