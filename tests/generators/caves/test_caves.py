"""Caves, arches and slots in whole worlds."""

from functools import cache

import numpy as np
import pytest
from caves import (
    UP,
    Rays,
    floating_pieces,
    is_a_hole,
    is_sealed,
    mesh_of,
    passages,
    pieces_of,
    walk_through,
)
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image
from support import assert_same_world, extremes

import orogen
from orogen.formats.worlds.preview import preview_image
from orogen.generators.algorithms.mesh.edge_collapse import boundary_vertices
from orogen.generators.algorithms.mesh.raycast import raycast_down
from orogen.generators.algorithms.mesh.render_mesh import area_normals
from orogen.generators.caves.settings import CaveSettings
from orogen.generators.caves.surface import sample_bilinear
from orogen.generators.schema.caves import PASSAGES, Passage
from orogen.generators.views.cave_waters import cave_streams
from orogen.generators.views.waters import fresh_water_geometry, sea_geometry

BARE = {"scatter.limit": 0}
# One zone on the south coast of sea-arches, with voxels of the size that they have at 1025.
BOX = {"kind": "caves", "y_m": -300, "radius_m": 170}
BOXED = {"layers": [BOX], "caves.whole": False, "caves.voxel_m": 0.55, "caves.arches": 1}


@cache
def coast(style="smooth"):
    given = BOXED | {"mesh.style": style, "scatter.limit": 40_000, "biomes.forest": 0.6}
    return orogen.generate("sea-arches", resolution=257, settings=given)


@cache
def canyons():
    """Return the zone of the best cliff, and a box on the steepest reach of a river."""
    land = BARE | {"water.rivers": 0.6, "caves.zones": 0}
    plain = orogen.generate("canyons", resolution=513, settings=land)
    points = plain.arrays["rivers.points"][:, :3] - plain.grid.centre_m
    start, end = points[:-12], points[12:]
    away_m = np.linalg.norm((end - start)[:, :2], axis=1)
    is_reach = (away_m < 200) & (abs(start[:, :2]).max(axis=1) < plain.grid.size_m / 2 - 400)
    x, y, _ = ((start + end) / 2)[((start - end)[:, 2] * is_reach).argmax()].tolist()
    given = {"caves.voxel_m": 1.05, "caves.zones": 1, "caves.size_m": 330, "caves.rain": 0.1}
    given["layers"] = [{"kind": "caves", "x_m": x, "y_m": y, "radius_m": 165}]
    return orogen.generate("canyons", resolution=513, settings=land | given)


@pytest.mark.parametrize("seed", range(1, 11))
def test_sea_arches_has_a_real_hole_through_rock_above_the_waterline(seed):
    world = orogen.generate("sea-arches", resolution=129, seed=seed, settings=BARE)
    assert any(is_a_hole(world, arch) for arch in passages(world, "arch"))
    assert is_sealed(world)
    assert floating_pieces(*mesh_of(world)) == 0


@pytest.mark.parametrize("made", [coast, canyons, lambda: coast("low-poly")])
def test_the_mesh_fits_its_holes_and_has_arches_and_caves_to_walk_through(made):
    world = made()
    assert is_sealed(world)
    assert floating_pieces(*mesh_of(world)) == 0
    assert any(is_a_hole(world, arch) for arch in passages(world, "arch"))
    headroom_m, elbow_m, degrees = np.array(
        [walk_through(world, e) for e in passages(world, "cave")]
    ).T
    assert headroom_m.min() > 2.2
    assert elbow_m.min() > 0.6
    assert degrees.max() < 35


LIMITS = {
    CaveSettings.key(name): extremes(spec)
    for name, spec in CaveSettings.specs().items()
    if name not in ("zones", "whole", "mask", "voxel_m", "arches", "streams", "slots")
}


# Shrinking a failure would take minutes.
@settings(max_examples=8, phases=[Phase.generate])
@given(
    st.fixed_dictionaries({}, optional=LIMITS),
    st.sampled_from(["smooth", "low-poly"]),
    st.lists(st.tuples(*[st.integers(-700, 700)] * 2, st.integers(0, 90)), max_size=3),
)
def test_any_settings_and_boxes_leave_no_crack_and_nothing_afloat(limits, style, places):
    boxes = [
        BOX | {"x_m": x, "y_m": y, "turn_degrees": turn} for x, y, turn in [(0, -300, 0), *places]
    ]
    given = (
        BOXED
        | BARE
        | {"layers": boxes, "caves.voxel_m": 0.8, "caves.slots": 1, "mesh.style": style}
    )
    world = orogen.generate("sea-arches", resolution=65, settings=given | limits)
    assert is_sealed(world)
    assert floating_pieces(*mesh_of(world)) == 0


def test_waves_cut_notches_caves_and_stacks_and_the_sea_runs_into_them():
    world = orogen.generate("sea-arches", resolution=257, settings=BARE | {"caves.streams": 0})
    vertices, triangles = mesh_of(world)
    areas, z = area_normals(vertices, triangles), vertices[triangles, 2].mean(axis=1)
    overhang = -areas[:, 2].clip(max=0)
    assert overhang[(z > 0) & (z < 10)].sum() > 1.5 * overhang[(z > 10) & (z < 20)].sum() > 0
    # A stack is rock that stands high, and is joined to the land only under water.
    dry = triangles[vertices[triangles, 2].min(axis=1) > 0]
    assert len(tall_islets(vertices, dry)) >= 3
    sea = sea_geometry(world, to_horizon=False)
    quads = sea.faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    caves = passages(world, "sea_cave")
    assert len(caves) > 3
    for cave in caves:
        inside = np.array(cave["points"][6])
        assert 0 < Rays(world, [inside], 20)(inside * [1, 1, 0] + UP, UP) < 25
        face = raycast_down(sea.vertices + world.grid.centre_m, quads, inside[None])[1][0]
        assert face >= 0
        assert sea.attributes["depth"][quads[face]].max() > 0.5


def tall_islets(vertices, triangles):
    pieces = pieces_of(vertices, triangles)
    sizes = (np.ptp(vertices[pieces == each], axis=0) for each in np.unique(pieces[triangles]))
    return [size for size in sizes if size[2] > 10 and size[:2].max() < 50]


def test_a_slot_is_deep_and_narrow_and_its_river_runs_down_it():
    world = canyons()
    water, wet = fresh_water_geometry(world), 0
    quads = water.faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    slots = passages(world, "slot")
    assert len(slots) == 2
    rows = PASSAGES.read(world.arrays)
    for slot, row in zip(slots, rows[rows.kind == Passage.SLOT], strict=True):
        points = np.array(slot["points"])
        assert (np.diff(points[:, 2]) <= 0).all()
        sides, rays = np.cross(np.gradient(points, axis=0), UP), Rays(world, points, 30)
        # Depth counts from the carved rock, which lies far under the heights around an arch.
        aside = 6 * sides / np.linalg.norm(sides, axis=1)[:, None]
        depths_m = {
            n: 200 - max(rays(points[n] + 200 * UP + way, -UP) for way in (aside[n], -aside[n]))
            for n in range(2, len(points) - 2, 6)
        }
        at = max(depths_m, key=depths_m.get)
        assert depths_m[at] > 10
        for rise_m in (2, 10):
            widths_m = [
                sum(rays(points[n] + rise_m * UP, way) for way in (sides[n], -sides[n]))
                for n in (at - 2, at, at + 2)
            ]
            # The walls sway, and one may bulge across the middle line.
            assert 0 < np.median(widths_m) < 12
        if row.water_m:
            level = raycast_down(water.vertices + world.grid.centre_m, quads, points[at : at + 1])[
                0
            ]
            assert 0 < level[0] - points[at, 2] < 1
            wet += 1
    assert wet
    assert all((np.diff(np.array(e["points"])[:, 2]) <= 0).all() for e in world.features["rivers"])


@pytest.mark.parametrize("made", [coast, canyons])
def test_the_edges_of_streams_lie_under_their_banks(made):
    world = made()
    sheets = [each[0].reshape(-1, 5, 3) for each in cave_streams(world)]
    assert sheets
    for sheet in sheets:
        edges = sheet[::4, [0, -1]].reshape(-1, 3) + world.grid.centre_m
        rays = Rays(world, edges, 30)
        assert not any(0 < rays(each, -UP) < np.inf for each in edges)


def test_plants_stand_on_the_carved_surface_and_only_under_the_sky():
    world = coast()
    vertices, triangles = mesh_of(world)
    for species in ("broadleaf", "grass", "flowers"):
        rows = world.scatter[species]
        rows = rows[
            world.arrays["caves.holes"][tuple((rows[:, 1::-1] // world.cell_m).astype(int).T)] > 0
        ]
        assert len(rows), species
        top, face = raycast_down(vertices, triangles, rows)
        np.testing.assert_allclose(rows[:, 2], top, atol=0.01)
        assert (rows[:, 2] > world.sea_level_m).all()
        assert (area_normals(vertices, triangles[face])[:, 2] > 0).all()


def test_the_seam_has_the_colours_and_normals_of_the_land():
    world = coast()
    vertices, triangles = mesh_of(world)
    rim = boundary_vertices(triangles, len(vertices))
    samples = tuple(np.rint(vertices[rim, 1::-1] / world.cell_m).astype(int).T)
    np.testing.assert_array_equal(
        world.arrays["caves.colours"][rim], world.fields["colour"][samples]
    )
    np.testing.assert_allclose(
        world.arrays["caves.normals"][rim], world.fields["normal"][samples], atol=1e-3
    )
    assert (world.arrays["caves.daylight"] < 0.3).any()


def test_a_box_carves_only_within_itself_and_reruns_no_erosion():
    given = BOXED | BARE | {"caves.voxel_m": 0.8}
    box = BOX | {"stretch": 0.6, "turn_degrees": 30, "height_m": 25}
    plain = orogen.generate("sea-arches", resolution=129, settings=given | {"layers": []})
    world = orogen.generate("sea-arches", resolution=129, settings=given | {"layers": [box]})
    assert world.fields["height"] is plain.fields["height"]
    assert "caves.vertices" not in plain.arrays
    assert "caves" not in plain.features
    carved = mesh_of(world)[0][world.arrays["caves.change"] == 1]
    place = (carved[:, 0] - 600 + 1j * (carved[:, 1] - 300)) * np.exp(-1j * np.radians(30))
    assert 100 < abs(place.real).max() < 170
    assert abs(place.imag).max() < 102
    assert (
        15 < (sample_bilinear(world.fields["height"], world.grid, carved) - carved[:, 2]).max() < 32
    )
    for idle in ({"mute": True}, {"x_m": 9000}, {"mask": "height", "mask_low_m": 5000}):
        layers = {"layers": [box | idle]}
        assert (
            "carved"
            not in orogen.generate("sea-arches", resolution=129, settings=given | layers).fields
        )


def test_protected_land_is_not_carved(tmp_path):
    Image.fromarray(np.repeat([[255, 0]], 32, axis=1).repeat(64, axis=0).astype(np.uint8)).save(
        tmp_path / "west.png"
    )
    given = BARE | {"erosion.protect_mask": tmp_path / "west.png"}
    carved = orogen.generate("sea-arches", resolution=65, settings=given).fields["carved"]
    assert carved[:, 34:].any()
    assert not carved[:, :31].any()


def test_a_wrapping_world_keeps_its_edges():
    given = BARE | {"shape.wrap": "both", "shape.kind": "landscape", "caves.rain": 1}
    world = orogen.generate("sea-arches", resolution=65, settings=given)
    holes = world.arrays["caves.holes"]
    assert is_sealed(world)
    assert not (holes[[0, -1]].any() or holes[:, [0, -1]].any())


def test_a_world_folder_stores_the_meshes_and_its_map_shows_them(tmp_path):
    orogen.save(world := coast(), tmp_path)
    assert np.load(tmp_path / "caves/triangles.npy").shape[1] == 3
    assert_same_world(orogen.load(tmp_path), world)
    arch = passages(world, "arch")[0]["points"][0]
    column, row = np.rint(np.divide(arch[:2], world.cell_m)).astype(int)
    assert world.fields["height"][row, column] > 5
    red, _, blue = preview_image(world).getpixel((column, world.grid.rows - 1 - row))
    assert blue > red


def test_dungeons_take_the_mouths_of_caves_and_nobody_walks_on_carved_ground():
    given = BARE | {"caves.zones": 2, "caves.voxel_m": 0.8, "caves.arches": 0, "caves.streams": 2}
    # Not every world has a cave within reach, and which do depends on the processor's rounding.
    for seed in range(2, 8):
        world = orogen.generate("rpg-world", resolution=257, seed=seed, settings=given)
        dungeons = [each for each in world.features["sites"] if each["kind"] == "dungeon"]
        assert len(dungeons) == 4
        if in_caves := [each for each in dungeons if each["cave"] is not None]:
            break
    assert in_caves
    for dungeon in in_caves:
        cave, bearing = world.features["caves"][dungeon["cave"]], np.radians(dungeon["yaw_degrees"])
        way = min(
            (np.subtract(dungeon["position"], e)[:2] for e in cave["mouths"]), key=np.linalg.norm
        )
        assert np.linalg.norm(way) < 50
        assert way @ [np.sin(bearing), np.cos(bearing)] > 0.7 * np.linalg.norm(way)
    carved = world.fields["carved"] > 0
    assert carved.any()
    assert not (
        world.fields["walkable"][carved].any() or (world.fields["path"][carved] > 0.5).any()
    )
    plain = orogen.generate(recipe=world.recipe, settings={"sites.cave_dungeons": False})
    assert not any(each.get("cave") is not None for each in plain.features["sites"])
