"""Edits that cut off a path or a site are named, and others are not."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from PIL import Image
from playable import made, sites

import orogen
from orogen.cli import main
from orogen.generators.level.cut_off import cut_off
from orogen.generators.level.obstacles import Obstacles
from orogen.generators.schema.play_tables import SITES
from orogen.generators.terrain.derivatives import terrain_derivatives

_FACES = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]]


@cache
def rpg():
    return made()


@cache
def level_spot():
    """Return how a note on a path starts, a level point of it far from others, and its heading."""
    _, features = rpg()

    def most_level(path):
        points = np.array(path["points"])
        others = [e["points"] for e in features["paths"] if e is not path]
        built = features["crossings"] + features.get("tunnels", [])
        others = np.vstack([*others, *(e["points"] for e in built)])
        alone = np.linalg.norm(points[:, None] - others, axis=2).min(axis=1) > 120
        relief_m = np.ptp(np.lib.stride_tricks.sliding_window_view(points[:, 2], 7), axis=1)
        relief_m += 99 * ~alone[3:-3]
        return relief_m.min(), relief_m.argmin() + 3

    path = min((e for e in features["paths"] if e["kind"] == "path"), key=most_level)
    points, best = np.array(path["points"]), most_level(path)[1]
    east, north, _ = points[best + 1] - points[best - 1]
    name = "The path from region {} to region {} is cut off near ".format(*path["regions"])
    return name, points[best], np.arctan2(north, east)


def box(place, heading, along, across, up):
    """Return the triangles of a box that spans the given ranges from a place."""
    x, y, z = np.array(list(product(along, across, up)), float).T
    turned = (x + 1j * y) * np.exp(1j * heading)
    corners = np.c_[turned.real, turned.imag, z] + place
    return corners[np.array(_FACES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]


def among(*meshes):
    return Obstacles(lambda: iter(meshes))


def away_m(world, place):
    y, x = np.indices(world.grid.shape) * world.cell_m
    return np.hypot(x - place[0], y - place[1])


def raised(world, rise):
    height = (world.arrays["height"] + rise).astype(np.float32)
    maps = {"height": height, **terrain_derivatives(height, world.grid)}
    return replace(world, arrays={**world.arrays, **maps})


def assert_only_the_path_is_named(notes, within_m):
    name, place, _ = level_spot()
    (note,) = (each for each in notes if "path" in each)
    named = np.array(note.removeprefix(name).rstrip(".").split(", "), float)
    assert np.linalg.norm(named - rpg()[0].origin_m - place[:2]) < within_m


@pytest.mark.parametrize(
    ("along", "across", "up", "blocks"),
    [
        pytest.param((0, 0), (-9, 9), (-3, 4), True, id="a wall without thickness"),
        pytest.param((-20, 20), (-20, 20), (-5, 30), True, id="a hall"),
        pytest.param((-1, 1), (-1, 1), (-1, 2), False, id="a crate"),
        pytest.param((-1, 1), (-9, 9), (4, 5), False, id="a lintel"),
        pytest.param((-1, 1), (-9, 9), (-1, 0.15), False, id="paving"),
    ],
)
def test_an_object_blocks_a_path_only_if_it_leaves_no_way(along, across, up, blocks):
    world, (_, place, heading) = rpg()[0], level_spot()
    notes = cut_off(world, world, obstacles=among(box(place, heading, along, across, up)))
    if blocks:
        assert_only_the_path_is_named(notes, 30)
    else:
        assert not notes


def test_a_steep_hill_blocks_a_path_and_a_gentle_one_does_not():
    world, (_, place, _) = rpg()[0], level_spot()
    cone = (1 - away_m(world, place) / 60).clip(0)
    assert_only_the_path_is_named(cut_off(raised(world, 100 * cone), world), 80)
    assert not cut_off(raised(world, 4 * cone), world)


def test_a_hole_blocks_a_path_until_a_plank_is_laid_over_it():
    world, (_, place, heading) = rpg()[0], level_spot()
    middle = place - [world.cell_m / 2, world.cell_m / 2, 0]
    solid = away_m(world, middle)[:-1, :-1] > 0.9 * world.cell_m
    assert_only_the_path_is_named(cut_off(world, world, solid), 30)
    plank = box(place, heading, (-22, 24), (-12, 12), (-0.1, 0))
    assert not cut_off(world, world, solid, among(plank))


def test_a_town_behind_a_ring_of_cliffs_is_named():
    world, features = rpg()
    town = max(sites(features, "town"), key=lambda e: away_m(world, e["position"])[0, 0])
    ring = abs(away_m(world, town["position"]) - 120) < 20
    notes = cut_off(raised(world, 80 * ring), world)
    assert any(each.startswith(f"The town in region {town['region']} near") for each in notes)
    assert not any("street" in each for each in notes)


def test_a_key_behind_its_own_gate_is_named():
    world, features = rpg()
    key = min(sites(features, "key"), key=lambda each: each["lock"])
    region = next(each for each in features["regions"] if each["lock"] == key["lock"])
    table = SITES.read(world.arrays)
    table.x[key["id"]], table.y[key["id"]], _ = region["position"]
    moved = replace(world, arrays={**world.arrays, SITES.name: SITES.from_records(table)})
    notes = cut_off(moved, world)
    assert any(each.startswith("The key") for each in notes)
    assert not any("path" in each for each in notes)


def test_a_script_and_the_command_line_are_told_of_a_hole_mask_across_a_path(tmp_path, capsys):
    mask = np.full((64, 64), 255, np.uint8)
    mask[:, 31:33] = 0
    Image.fromarray(mask).save(path := tmp_path / "holes.png")
    with pytest.warns(UserWarning, match="The path from region"):
        orogen.export(rpg()[0], "maps", tmp_path / "a", settings={"export.hole_mask": str(path)})
    arguments = "export --preset rpg-world --resolution 129 --target maps --set scatter.limit=0"
    assert not main([*arguments.split(), f"--set=export.hole_mask={path}", f"--out={tmp_path}/b"])
    assert "The path from region" in capsys.readouterr().err
