"""Splits the footprint of a layer into strokes that lie apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..algorithms.flow.depressions import fill_depressions
from ..algorithms.flow.routing import route
from ..algorithms.flow.tracing import trace_downstream
from ..algorithms.planar.polylines import cells_at, cells_to_polyline, clamp_to_map
from ..core.grid import Grid
from ..schema.water import Water
from ..terrain.layers.curves import Ridge
from ..terrain.layers.layer import Layer
from ..terrain.layers.river import River
from ..terrain.layers.stage import Applied
from ..terrain.layers.stamps import Brush
from ..terrain.layers.surfaces import Sculpt
from .area import Area, margin_cells
from .draft import Draft

# The cells of the margin whose heights stay, so that slopes and plants beyond it do too.
_RIM_CELLS = 3.5


class Spring(NamedTuple):
    # The way of its water to the next river, lake or sea, in metres from the map's corner.
    line: np.ndarray
    # In cubic metres a year.
    discharge: float


@dataclass(frozen=True, eq=False)
class Stroke:
    """A connected part of a layer's footprint. Its maps cover `area`."""

    layer: Layer
    area: Area
    footprint: np.ndarray
    # The layer's heights, which hold within the footprint, and its opacity.
    height: np.ndarray
    opacity: np.ndarray
    # Heights that must come out exactly: those that a brush levels, and those that were sculpted.
    is_level: np.ndarray
    is_exact: np.ndarray
    springs: list[Spring]
    # How much further than the margin it may reach, for a low-poly world's facets.
    extra_m: float
    # On low-poly land: all of the map's vertices at their new heights, if the layer sets those.
    vertices: np.ndarray | None = None

    @cached_property
    def replaced(self) -> np.ndarray:
        """Return how far the layer's own forms take the place of the land's, from 0 to 1."""
        adds = self.layer.blend in ("add", "subtract") or isinstance(self.layer, Ridge | River)
        return self.opacity * (not adds)

    @cached_property
    def spare(self) -> np.ndarray:
        """Return each sample's distance from the end of the margin, in cells."""
        margin = margin_cells(self.area.grid) + self.extra_m / self.area.grid.cell_m
        return np.float32(margin) - self.area.distance(self.footprint)

    @cached_property
    def free(self) -> np.ndarray:
        """Tell where heights and water may change."""
        return self.spare >= _RIM_CELLS

    @cached_property
    def reach(self) -> np.ndarray:
        """Tell where anything may change."""
        return self.spare >= 1


def _trace_springs(applied: Applied, height: np.ndarray, draft: Draft) -> Iterator[np.ndarray]:
    """Yield the flat indices that the water of each spring runs through."""
    grid, window = draft.maps["height"].grid, applied.patch.window
    kind, laid = grid.wrap.open(draft.maps["water_kind"].closed()), height.copy()
    laid[window] = applied.height
    is_water = (kind != Water.NONE) & (kind != Water.WETLAND) & (abs(laid - height) < 0.1)
    base_m = grid.base_m(laid)
    filled = fill_depressions(laid, base_m, grid.wrap)
    flow = route(filled, base_m, np.zeros_like(laid), wrap=grid.wrap)
    for x, y, _ in applied.patch.springs:
        (source,) = cells_at(grid, clamp_to_map(np.array([complex(x, y)]), grid))
        yield trace_downstream(source, flow.direction.ravel(), flow.steps, is_water.ravel())


def _groups(grid: Grid, rows: np.ndarray, columns: np.ndarray) -> list[np.ndarray]:
    """Split samples into groups that lie more than a margin apart. Return the indices of each."""
    side = int(margin_cells(grid))
    blocks = np.zeros([-(-count // side) for count in grid.shape], bool)
    blocks[at := (rows // side, columns // side)] = True
    labels = grid.wrap.label(blocks)[0][at]
    return [own for (own,) in ndimage.value_indices(labels).values()]


def strokes_of(
    layer: Layer, applied: Applied, height: np.ndarray, draft: Draft, extra_m: float
) -> Iterator[Stroke]:
    """Yield the strokes of a layer that was `applied` to `height`, which is the draft's."""
    grid = draft.maps["height"].grid
    window, blended, opacity = applied.patch.window, applied.height, applied.opacity
    is_level = (opacity == 1) & (isinstance(layer, Brush) and layer.blend == "set")
    blended[is_level] = applied.patch.heights[is_level]
    own = np.nonzero((blended != height[window]) | is_level)
    rows, columns = (
        each[window][own] for each in np.broadcast_arrays(*np.indices(grid.shape, sparse=True))
    )
    values = [each[own] for each in (blended, opacity, is_level)]
    paths = list(_trace_springs(applied, height, draft)) if applied.patch.springs else []
    for y, x in (np.divmod(each, grid.columns) for each in paths):
        # The layer's own values come last, so they win.
        rows, columns = np.r_[y, rows], np.r_[x, columns]
        values = [np.r_[height[y, x], values[0]], *(np.pad(e, (len(y), 0)) for e in values[1:])]
    is_sculpted = isinstance(layer, Sculpt) and layer.erosion == "none"

    for group in _groups(grid, rows, columns) if len(rows) else ():
        area = Area.around(grid, rows[group], columns[group], extra_m)
        y, x = (rows - area.rows.start) % grid.rows, (columns - area.columns.start) % grid.columns
        maps = [np.zeros(area.shape, e) for e in (bool, np.float32, np.float32, bool, bool)]
        for each, given in zip(maps, (np.ones(len(y), bool), *values), strict=False):
            each[y[group], x[group]] = given[group]
        if is_sculpted:
            # No stroke may cut into another.
            inside = (y < len(area.rows)) & (x < len(area.columns))
            maps[4][y[inside], x[inside]] = True
        sources = rows[group] * grid.columns + columns[group] if paths else ()
        springs = [
            Spring(cells_to_polyline(path, grid), discharge)
            for path, (_, _, discharge) in zip(paths, applied.patch.springs, strict=True)
            if len(path) > 2 and path[0] in sources
        ]
        footprint, laid, cover, level, exact = maps
        yield Stroke(layer, area, footprint, laid, cover, level, exact, springs, extra_m)
