"""What `Rules` ask about a place, measured on any window of a world's maps or at any points.

Each measure depends on the base and the place alone, so tiles agree with the whole map.

    sun   = max(normal . s, 0), where s points 45 degrees up from the equator's side
    shade = 1 - sun * (1 - 0.7 * forest)

So shade is 0 on a slope that faces the sun, 0.3 on open and level ground, 0.8 in level forest, and
1 on a steep slope that faces away. The constants were set by eye.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.noise.simplex import simplex
from ..algorithms.planar.distances import distance, distance_transform, kd_tree
from ..algorithms.planar.polylines import wrap_onto_map
from ..core.filtering import bilinear
from ..core.grid import Grid, sample, smoothstep
from ..core.jit import kernel
from ..core.seeds import derive_seed
from ..core.stage import Arrays
from ..schema.paths import steps_in_structures
from ..schema.play_tables import PATHS
from ..schema.water import Water

# The distance from water or roads in a world that has none.
_FAR_M = 1e6
_ROAD_STEP_M = 1
# The share of a wrapping map's side over which noise fades into its other edge.
_SEAM = 0.125
_F = np.float32


@kernel
def _interpolate(values: np.ndarray, x: np.ndarray, y: np.ndarray, out: np.ndarray) -> None:
    """Sample `values` at x and y from 0 to 1."""
    rows, columns = values.shape[0] - 1, values.shape[1] - 1
    for index in range(len(out)):
        out[index] = bilinear(values, x[index] * columns, y[index] * rows)


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A whole base, with what is measured across it. Keep one for as long as the base."""

    # One period of the base, and its arrays as a world has them, with all four edges.
    grid: Grid
    arrays: Arrays
    seed: int
    latitude_degrees: float

    @cached_property
    def water_distance_m(self) -> np.ndarray:
        grid = self.grid
        is_dry = grid.wrap.open(self.arrays["water_kind"]) == Water.NONE
        if is_dry.all():
            return np.full((2, 2), _FAR_M, _F)
        # The shore lies between a wet sample and a dry one.
        return grid.wrap.close(distance_transform(is_dry, grid, edges=False) - _F(grid.cell_m / 2))

    @cached_property
    def roads(self) -> tuple[KDTree, np.ndarray, np.ndarray] | None:
        """Return a tree of close points along open paths, those points, and their half widths."""
        if not len(paths := PATHS.read(self.arrays)):
            return None
        is_open = ~steps_in_structures(self.arrays, is_tunnel=True)
        starts, ends, numbers = (each[is_open] for each in PATHS.steps(self.arrays))
        east, north = self.grid.shortest((ends - starts).real, (ends - starts).imag)
        counts = (distance(starts, ends, self.grid) / _ROAD_STEP_M).astype(int) + 2
        step = np.arange(len(starts)).repeat(counts)
        along = (np.arange(len(step)) - (counts.cumsum() - counts)[step]) / (counts[step] - 1)
        points = starts[step] + east[step] * along + 1j * (north[step] * along)
        points = wrap_onto_map(points, self.grid)
        return kd_tree(points, self.grid), points, paths.width_m[numbers[step]] / 2

    def window(self, grid: Grid, rows: range, columns: range, maps: Arrays) -> "Places":
        """Return some samples of `grid`, which is one period of the map at any resolution.

        They may lie beyond its edges. `maps` holds `height`, `slope`, `normal`, `moisture`,
        `forest` and `biome` on those samples.
        """
        y, x = (
            (np.array(span) % side if wraps else np.clip(span, 0, side - 1)) * grid.cell_m
            for span, side, wraps in zip((rows, columns), grid.shape, grid.wrap, strict=True)
        )
        return Places(self, x[None], y[:, None], maps.__getitem__)

    def whole(self) -> "Places":
        """Return the base's own samples, on all four edges."""
        rows, columns = map(range, self.grid.closed().shape)
        return self.window(self.grid, rows, columns, self.arrays)

    def points(self, x: np.ndarray, y: np.ndarray, known: Arrays) -> "Places":
        """Return points on the map, in metres from its south-west corner.

        `known` holds any values there that are better than the maps', such as `height`.
        """

        def read(name: str) -> np.ndarray:
            if name in known:
                return known[name]
            if (values := self.arrays[name]).dtype.kind == "f" and values.ndim == 2:
                return places.interpolated(values)
            return sample(values, self.grid, x, y)

        places = Places(self, x, y, read)
        return places


@dataclass(frozen=True, eq=False)
class Places:
    """Samples or points. `Surroundings` makes them, and every result has their `shape`."""

    around: Surroundings
    # In metres from the south-west corner of the whole map. They broadcast to `shape`.
    x: np.ndarray
    y: np.ndarray
    # From a map's name to its values here.
    read: Callable[[str], np.ndarray]

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(self.x.shape, self.y.shape)

    def interpolated(self, raster: np.ndarray) -> np.ndarray:
        """Sample a raster of any size that spans the map from edge to edge."""
        grid, out = self.around.grid, np.empty(self.shape, _F)
        shares = self.x.astype(float) / grid.width_m, self.y.astype(float) / grid.length_m
        x, y = (np.broadcast_to(each, self.shape).flatten() for each in shares)
        _interpolate(np.ascontiguousarray(raster), x, y, out.reshape(-1))
        return out

    def noise(self, name: str, scale_m: float) -> np.ndarray:
        """Return noise with a standard deviation near 1, which wraps with the map."""
        grid, seed = self.around.grid, derive_seed(self.around.seed, name)
        if not math.prod(self.shape):
            return np.empty(self.shape, _F)

        def copies(along: np.ndarray, side_m: float, wraps: bool) -> list[tuple]:
            if not wraps:
                return [(along, _F(1))]
            faded = smoothstep((1 - _SEAM) * side_m, side_m, along.astype(_F))
            return [(along, np.sqrt(1 - faded)), (along - side_m, np.sqrt(faded))]

        total = np.zeros(self.shape, _F)
        for x, across in copies(self.x, grid.width_m, grid.wrap.x):
            for y, along in copies(self.y, grid.length_m, grid.wrap.y):
                total += simplex(x, y, seed, scale_m, 3, 0.6).reshape(self.shape) * across * along
        return total

    def _shade(self) -> np.ndarray:
        normal, poleward = self.read("normal"), 1 if self.around.latitude_degrees >= 0 else -1
        sun = ((normal[..., 2] - poleward * normal[..., 1]) * _F(math.sqrt(0.5))).clip(0, 1)
        return 1 - sun * (1 - _F(0.7) * self.read("forest"))

    def _road_distance_m(self, reach_m: float) -> np.ndarray:
        found = np.full(self.shape, _FAR_M, _F)
        if roads := self.around.roads:
            (tree, points, half_m), own = roads, (self.x + 1j * self.y).astype(complex).ravel()
            bound_m = reach_m + float(half_m.max())
            index = tree.query(np.c_[own.real, own.imag], distance_upper_bound=bound_m)[1]
            index = index[is_near := index < len(points)]
            away_m = distance(own[is_near], points[index], self.around.grid) - half_m[index]
            found.reshape(-1)[is_near] = away_m.clip(0)
        return found

    def measure(self, rule: str, reach: float) -> np.ndarray:
        """Return what a range of `Rules` applies to. Above `reach`, it may be too high."""
        match rule:
            case "shade":
                return self._shade()
            case "water_distance_m":
                return self.interpolated(self.around.water_distance_m).clip(0)
            case "road_distance_m":
                return self._road_distance_m(reach)
        return self.read(_MAPS[rule])


_MAPS = {"height_m": "height", "slope_degrees": "slope", "wetness": "moisture", "forest": "forest"}
