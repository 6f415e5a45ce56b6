"""Triangulates a low-poly world on a jittered lattice, and fits its heights to the facets."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..algorithms.mesh.surface import Facets
from ..core.fields import Field
from ..core.grid import Grid, blur
from ..core.settings import Settings, choice, integer
from ..core.stage import Arrays, Stage

# The largest offset of a vertex from its lattice point, in lattice spacings. Set by eye.
_JITTER = 0.33
# The rows or columns of vertices that are repeated beyond a wrapping edge.
_OVERHANG = 3


@dataclass(frozen=True)
class MeshSettings(Settings):
    section = "mesh"

    style: str = choice(("smooth", "low-poly"), "Style", "Smooth shading, or flat facets")
    detail: int = integer(
        96,
        4,
        512,
        "Level of Detail",
        "Facets along the longer side",
        only_if=(("mesh.style", "low-poly"),),
    )


def _repeat_across_seams(vertices: np.ndarray, grid: Grid) -> np.ndarray:
    """Repeat vertices beyond the edges that wrap, so that facets lie across them."""
    for axis in np.flatnonzero(grid.wrap):
        count, period = vertices.shape[axis], [(0, grid.length_m, 0), (grid.width_m, 0, 0)][axis]
        laps, index = np.divmod(np.arange(-_OVERHANG, count + _OVERHANG + 1), count)
        shift = np.expand_dims(laps[:, None] * period, 1 - axis)
        vertices = vertices.take(index, axis) + shift
    return vertices


def _vertices(height: np.ndarray, grid: Grid, detail: int, seed: int) -> np.ndarray:
    """Return the vertices as rows of x, y and z, in metres from the south-west corner."""
    rows, columns = grid.at(detail + 1).shape
    y, x = np.mgrid[:rows, :columns].astype(float)
    random = np.random.default_rng(seed)
    wrap, last_y, last_x = grid.wrap, *np.subtract(grid.closed().shape, 1)
    # Vertices on an edge that does not wrap move only along it.
    for place in (x if wrap.x else x[:, 1:-1], y if wrap.y else y[1:-1]):
        place += random.uniform(-_JITTER, _JITTER, place.shape)
    y, x = y / (rows + wrap.y - 1) * last_y, x / (columns + wrap.x - 1) * last_x
    # Low-pass filter first: gullies narrower than a facet would tilt it at random.
    smoothed = blur(height, grid.size_m / detail / 4, grid)
    inside = [y % last_y if wrap.y else y, x % last_x if wrap.x else x]
    z = ndimage.map_coordinates(wrap.close(smoothed), inside, order=1, mode="nearest")
    vertices = np.stack([x * grid.cell_m, y * grid.cell_m, z], axis=-1)
    return _repeat_across_seams(vertices, grid).reshape(-1, 3).astype(np.float32)


def _run(settings: MeshSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if settings.style == "smooth":
        return {"mesh.vertices": np.empty((0, 3), np.float32)}
    vertices = _vertices(arrays["height"], grid, settings.detail, seed)
    y, x = np.mgrid[: grid.rows, : grid.columns].reshape(2, -1) * grid.cell_m
    height, _ = Facets(vertices).ground(x, y)
    # A zero erosion mask keeps later stages from moving the heights off their facets.
    fixed = np.zeros(grid.shape, np.float32)
    return {
        "height": height.reshape(grid.shape),
        "work.erosion_mask": fixed,
        "mesh.vertices": vertices,
    }


FACETS = Stage(
    id="mesh",
    label="Facets",
    seed_key="mesh",
    run=_run,
    settings=(MeshSettings,),
    updates=("height", "work.erosion_mask"),
    reshapes_finished_land=True,
    creates=(
        Field(
            "mesh.vertices",
            "The x, y and z of a low-poly world's vertices, from the south-west corner. A smooth "
            "world has no rows",
            "m",
            shape=(None, 3),
        ),
    ),
)
