"""Cuts a low-poly world into irregular facets, and makes its heights follow them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..grid import Grid, blur
from ..settings import Settings, choice, integer
from ..stage import Arrays, Stage
from .surface import Facets

# How far a vertex strays from its lattice point, in facets.
_JITTER = 0.33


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


def _vertices(height: np.ndarray, grid: Grid, detail: int, seed: int) -> np.ndarray:
    rows, columns = grid.at(detail + 1).shape
    y, x = np.mgrid[:rows, :columns].astype(float)
    random = np.random.default_rng(seed)
    x[:, 1:-1] += random.uniform(-_JITTER, _JITTER, (rows, columns - 2))
    y[1:-1] += random.uniform(-_JITTER, _JITTER, (rows - 2, columns))
    y, x = y.ravel() / (rows - 1) * (grid.rows - 1), x.ravel() / (columns - 1) * (grid.columns - 1)
    # Gullies narrower than a facet would only make it tilt at random.
    smoothed = blur(height, grid.size_m / detail / 4, grid.cell_m)
    z = ndimage.map_coordinates(smoothed, [y, x], order=1, mode="nearest")
    return np.column_stack([x * grid.cell_m, y * grid.cell_m, z]).astype(np.float32)


def _run(settings: MeshSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if settings.style == "smooth":
        return {**arrays, "mesh.vertices": np.empty((0, 3), np.float32)}
    vertices = _vertices(arrays["height"], grid, settings.detail, seed)
    y, x = np.mgrid[: grid.rows, : grid.columns].reshape(2, -1) * grid.cell_m
    height, _ = Facets(vertices).ground(x, y)
    # No later stage may move the heights off their facets.
    fixed = np.zeros(grid.shape, np.float32)
    return {"height": height.reshape(grid.shape), "work.freedom": fixed, "mesh.vertices": vertices}


MESH = Stage(
    "mesh",
    MeshSettings,
    ("height", "work.freedom"),
    ("height", "work.freedom", "mesh.vertices"),
    _run,
)
