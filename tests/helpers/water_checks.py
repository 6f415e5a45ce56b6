"""What must hold of the water of any world."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree

from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.schema.water import Water
from orogen.generators.views.waters import fresh_water_geometry


def under(world, field, points):
    x, y = np.rint(np.array(points)[..., :2] / world.cell_m).astype(int).T
    return world.fields[field][y, x]


def check_rivers_fall(world):
    rivers = world.features["rivers"]
    assert rivers
    for river in rivers:
        assert (np.diff(np.array(river["points"])[:, 2]) <= 0).all()


def check_rivers_end_in_water_or_at_the_edge(world):
    rivers = world.features["rivers"]
    for number, river in enumerate(rivers):
        x, y, z = end = river["points"][-1]
        if river["ends_in"] == "edge":
            assert min(x, y, world.grid.width_m - x, world.grid.length_m - y) < 0.01
        elif river["ends_in"] == "river":
            assert river["joins"] < number
            assert KDTree(rivers[river["joins"]]["points"]).query(end)[0] < 0.01
        else:
            assert under(world, "water_kind", end) == Water[river["ends_in"].upper()]
            assert z == pytest.approx(under(world, "water_level", end), abs=0.01)


def check_rivers_hold_water(world):
    for river in world.features["rivers"]:
        assert (under(world, "water_depth", river["points"]) > 0).all()


def check_lakes_are_level_and_have_outlets(world):
    fields, features = world.fields, world.features
    surface = fields["height"] + fields["water_depth"]
    for kind in (Water.LAKE, Water.WETLAND):
        labels, _ = ndimage.label(fields["water_kind"] == kind, np.ones((3, 3)))
        for cells in ndimage.value_indices(labels, ignore_value=0).values():
            assert np.ptp(surface[cells]) < 1e-3
    sources = np.array([river["points"][0] for river in features["rivers"]])
    widest_m = max(max(river["widths_m"]) for river in features["rivers"])
    mouths_m = {river["points"][-1][2] for river in features["rivers"]}
    # The lake in a volcano's crater is the highest, and stands below its rim.
    lakes = sorted(features["lakes"], key=lambda lake: -lake["level_m"])
    for lake in lakes[world.recipe["volcanoes.count"] :]:
        shore_m = abs(np.diff(np.array(lake["points"]) @ [1, 1j, 0])).sum()
        # An oxbow is no wider than the river that left it, and nothing flows in or out.
        if 2 * lake["area_m2"] / shore_m < widest_m and lake["level_m"] not in mouths_m:
            continue
        from_lake = under(world, "water_kind", sources) == Water.LAKE
        assert (from_lake & (abs(sources[:, 2] - lake["level_m"]) < 0.01)).any()
        assert under(world, "water_kind", lake["outlet"]) == Water.LAKE


def check_the_surface_meets_its_banks(world):
    water = fresh_water_geometry(world)
    edges = np.sort(np.stack([water.faces, np.roll(water.faces, 1, axis=1)], -1).reshape(-1, 2))
    edges, uses = np.unique(edges, axis=0, return_counts=True)
    x, y, z = (water.vertices[np.unique(edges[uses == 1])] + world.grid.centre_m).T
    inside = (np.minimum(x, world.grid.width_m - x) > 1) & (
        np.minimum(y, world.grid.length_m - y) > 1
    )
    # The edges of a narrow stream lie between the samples, and its ends in the water that it meets.
    ground, level = (
        Lattice(world.fields[name], world.cell_m).heights(x, y)
        for name in ("height", "water_level")
    )
    ground = np.maximum(ground, level - 0.05)
    cover = ground if world.sea_level_m is None else np.maximum(ground, world.sea_level_m)
    assert inside.any()
    assert (z < cover)[inside].all()


CHECKS = [
    check_rivers_fall,
    check_rivers_end_in_water_or_at_the_edge,
    check_rivers_hold_water,
    check_lakes_are_level_and_have_outlets,
    check_the_surface_meets_its_banks,
]
