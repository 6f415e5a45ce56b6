"""Edits for the island's map, and how far they may reach."""

import numpy as np
from scipy.spatial import KDTree

from orogen.generators.core.packing import pack

# What the manual states.
MARGIN_M, MARGIN_CELLS = 50, 8


def margin_m(cell_m):
    return max(MARGIN_M, MARGIN_CELLS * cell_m)


def away_m(world, points, x, y):
    """Return the distance from x and y, given from the map's middle, to rows of x and y."""
    east, north = (points[..., :2] + world.origin_m - (x, y)).T
    return np.hypot(*world.period.shortest(east, north)).T


def samples(world):
    return np.dstack(np.meshgrid(*(np.arange(n) * world.cell_m for n in world.grid.shape[::-1])))


def disc(x, y, radius_m, value, side_m=5000, resolution=257):
    """Return a packed raster of the map with a round hill."""
    east, north = np.meshgrid(*[np.linspace(-side_m / 2, side_m / 2, resolution)] * 2)
    return value * np.maximum(1 - ((east - x) ** 2 + (north - y) ** 2) / radius_m**2, 0)


def edit_at(kind, x, y, radius_m, side_m=5000, resolution=257, **others):
    """Return a layer whose footprint lies within a circle."""
    if kind in ("ridge", "valley"):
        line = [[x - radius_m / 2, y], [x + radius_m / 2, y]]
        own = {"lines": [line], "width_m": 0.8 * radius_m, "height_m": radius_m / 8}
    elif kind == "sculpt":
        height_m = others.pop("height_m", radius_m / 8)
        heights = pack(disc(x, y, radius_m, height_m, side_m, resolution))
        own = {"heights": heights, "width_m": side_m, "length_m": side_m}
    elif kind == "ridged":
        paint = pack(disc(x, y, radius_m, 1, side_m, resolution))
        own = {"erosion": "light", "mask": "attribute", "mask_paint": paint}
    else:
        own = {"x_m": x, "y_m": y, "radius_m": radius_m, "height_m": radius_m / 5}
    return {"kind": kind, **own, **others}


def assert_same_beyond(before, after, x, y, reach_m, names=None):
    """Check that the maps and the plants have the same bits beyond a circle."""
    far = away_m(before, samples(before), x, y) > reach_m
    assert far.any()
    for name in names or before.fields:
        np.testing.assert_array_equal(after.fields[name][far], before.fields[name][far], name)
    for species in before.scatter:
        old, new = (each.scatter[species] for each in (before, after))
        old, new = (rows[away_m(before, rows, x, y) > reach_m] for rows in (old, new))
        np.testing.assert_array_equal(new[np.lexsort(new.T)], old[np.lexsort(old.T)], species)


def assert_sound_water(world):
    """Check that rivers fall and end in water or at the edge, and that no plant stands in it."""
    fields, rivers = world.fields, world.features["rivers"]
    assert ((fields["water_depth"] > 0) == (fields["water_kind"] > 0)).all()
    for number, river in enumerate(rivers):
        points = np.array(river["points"])
        assert np.diff(points[:, 2]).max() <= 2e-3
        steps = np.hypot(*world.period.shortest(*np.diff(points[:, :2], axis=0).T))
        assert steps.max() < 3 * world.cell_m
        if river["ends_in"] == "river":
            assert river["joins"] < number
            trunk = KDTree(np.array(rivers[river["joins"]]["points"])[:, :2])
            assert trunk.query(points[-1, :2])[0] < 4 * world.cell_m + river["widths_m"][-1]
        elif river["ends_in"] == "edge":
            sides = np.array([world.grid.width_m, world.grid.length_m])
            assert np.r_[points[-1, :2], sides - points[-1, :2]].min() < 2 * world.cell_m
        else:
            column, row = np.rint(points[-1, :2] / world.cell_m).astype(int)
            near = fields["water_kind"][max(row - 3, 0) : row + 4, max(column - 3, 0) : column + 4]
            assert np.isin(near, (1, 2, 4)).any(), river["ends_in"]
