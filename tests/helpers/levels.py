"""The worlds that the tests of exports share."""

from functools import cache

import numpy as np
from readers import Level
from scipy import ndimage
from scipy.spatial import KDTree

import orogen

# No turn or mirror maps a peak in the east-north-east on to itself.
PEAK = {"kind": "mountain", "x_m": 1100, "y_m": 500, "radius_m": 500, "height_m": 900}


@cache
def lopsided(preset="island", resolution=65, wrap=False):
    settings = {"layers": [PEAK], "scatter.limit": 600} | ({"shape.wrap": "both"} if wrap else {})
    return orogen.generate(preset, resolution=resolution, settings=settings)


def exported(world, target, folder, cells=32, **settings):
    settings = {"chunk_m": cells * world.cell_m, "whole": False} | settings
    orogen.export(world, target, folder, settings={f"export.{k}": v for k, v in settings.items()})
    return Level(folder)


def cells_of(world, vertices):
    """Return the rows and columns of vertices that lie on samples."""
    cells = vertices[:, [2, 0]] / world.cell_m
    np.testing.assert_allclose(cells, cells.round(), atol=1e-3)
    return tuple(cells.round().astype(int).T)


def normals_in_unity(world):
    north, east = np.gradient(world.fields["height"], world.cell_m)
    normals = np.stack([-east, np.ones_like(east), -north], axis=2)
    return normals / np.linalg.norm(normals, axis=2, keepdims=True)


def matched(found, wanted):
    """Return rows that start with X, Y and Z in the order of as many others."""
    assert len(found) == len(wanted)
    return found[KDTree(found[:, [0, 2]]).query(wanted[:, [0, 2]])[1]]


def between(values, at):
    """Return a field or an image at fractional rows and columns."""
    if values.ndim == 3:
        return np.stack([between(each, at) for each in np.moveaxis(values, 2, 0)], axis=-1)
    return ndimage.map_coordinates(values, at, float, order=1)
