"""Caves in each target, read back by assimp and by the Unity package's own logic."""

import json
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pytest
from csharp import Refusal, running_core
from levels import cells_of, exported
from PIL import Image
from readers import Level, Mesh, as_one, read_meshes, validator_complaints
from scipy.spatial import KDTree

import orogen
from orogen.formats.exports.exporting import export_world
from orogen.formats.exports.settings import export_settings
from orogen.generators.algorithms.mesh.edge_collapse import boundary_vertices
from orogen.generators.algorithms.mesh.raycast import raycast_down
from orogen.generators.algorithms.mesh.render_mesh import triangles_of
from orogen.generators.core.srgb import to_linear
from orogen.generators.level.cave_meshes import whole_caves
from orogen.generators.level.edits import Edits, edited_level
from orogen.generators.level.level import level_of
from orogen.generators.level.start import find_start
from orogen.generators.views.caves import cave_geometry, cave_holes
from orogen.generators.views.land import centred_scatter, terrain_geometry

CELLS = 32
# One zone on the south coast, with a stream cave and across four chunks, and only two species.
SMALL = {
    "layers": [{"kind": "caves", "y_m": -300, "radius_m": 190}],
    "caves.whole": False,
    "caves.voxel_m": 0.8,
    "mesh.detail": 48,
    "scatter.limit": 6000,
    "scatter.grass": 400,
    **{f"scatter.{each}": 0 for each in ("trees", "bushes", "cacti", "flowers", "reeds")},
}
KINDS = {
    "terrain": ("smooth", "unity", {}),
    "grid": ("smooth", "glb", {"whole": True}),
    "adaptive": ("smooth", "fbx", {"error_m": 1}),
    "low-poly": ("low-poly", "glb", {"colours": "texture"}),
    "low-poly terrain": ("low-poly", "unity", {}),
}
MESH_KINDS = ["grid", "adaptive", "low-poly"]


class Ground(Level):
    """Reads only the land and the caves, which is quicker."""

    @cached_property
    def _files(self):
        return read_meshes([*self.folder.glob("c*/*.glb"), *self.folder.glob("c*/*.fbx")])


@cache
def caved(style="smooth"):
    return orogen.generate("sea-arches", resolution=129, settings=SMALL | {"mesh.style": style})


@pytest.fixture(scope="module")
def levels(tmp_path_factory):
    @cache
    def level_of_kind(kind):
        style, target, settings = KINDS[kind]
        folder = tmp_path_factory.mktemp("caves")
        exported(caved(style), target, folder, CELLS, **settings)
        return Ground(folder)

    return level_of_kind


@pytest.fixture(scope="module")
def ask():
    with running_core() as found:
        yield found


def land(level, detail=0):
    return as_one([level.mesh(each["lods"][detail]) for each in level.chunks if each["lods"]])


def caves(level, detail=0):
    return as_one([level.mesh(e["caves"]["lods"][detail]) for e in level.chunks if "caves" in e])


def open_sides(*meshes):
    """Return the two ends of each side that no other runs back along, bit for bit."""
    mesh = as_one(meshes)
    places, numbers = np.unique(mesh.vertices + 0, axis=0, return_inverse=True)
    faces = numbers.ravel()[mesh.faces]
    starts, ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    keys = np.minimum(starts, ends) * len(places) + np.maximum(starts, ends)
    keys, each = np.unique(keys, return_inverse=True)
    unmatched = keys[np.bincount(each, np.sign(ends - starts)) != 0]
    return places[np.transpose(np.divmod(unmatched, len(places)))]


def cracks(*meshes):
    """Return the middles of the open sides that are not on the map's edge."""
    middles = open_sides(*meshes).mean(axis=1)
    flat = middles[:, ::2]
    return middles[np.minimum(flat - flat.min(axis=0), flat.max(axis=0) - flat).min(axis=1) > 0.01]


def tops(mesh, rows):
    return raycast_down(mesh.vertices[:, [0, 2, 1]], mesh.faces, rows[:, [0, 2]])[0]


def instances(level, entries):
    return np.concatenate([level.instances(each) for each in entries])


def in_holes(world, rows):
    return cave_holes(world)[tuple((rows[:, [2, 0]] / world.cell_m).astype(int).T)]


@pytest.mark.parametrize("kind", MESH_KINDS)
def test_land_and_caves_are_watertight_at_any_levels_of_detail(levels, kind):
    level = levels(kind)
    assert len(cracks(land(level))) > 20
    for of_land, of_caves in ((0, 0), (1, 2), (2, 1)):
        assert not len(cracks(land(level, of_land), caves(level, of_caves)))
    counts = [len(caves(level, detail).faces) for detail in range(3)]
    assert counts[0] > 1.2 * counts[1] > 1.2**2 * counts[2]


@pytest.mark.parametrize("kind", KINDS)
def test_each_chunks_collider_is_its_part_of_the_caves_and_within_its_heights(levels, kind):
    level, count = levels(kind), 0
    for chunk in (each for each in level.chunks if "caves" in each):
        mesh = level.mesh(chunk["caves"]["collider"])
        assert chunk["low_m"] <= mesh.vertices[:, 1].min() < mesh.vertices[:, 1].max()
        assert mesh.vertices[:, 1].max() <= chunk["high_m"]
        count += len(mesh.faces)
    assert count == len(caved(KINDS[kind][0]).arrays["caves.triangles"])


def test_the_rim_is_the_border_of_the_terrains_holes_at_its_own_heights(levels):
    world, level = caved(), levels("terrain")
    holes = level.joined(lambda chunk: level.image(chunk["holes"])) == 0
    np.testing.assert_array_equal(holes, cave_holes(world))
    sides = open_sides(caves(level))
    rows, columns = cells_of(world, sides.reshape(-1, 3))
    heights = level.joined(level.tile_heights, overlap=1).astype(np.float32)
    np.testing.assert_array_equal(sides[..., 1].ravel(), heights[rows, columns])
    # Twice the middle of each side.
    found = np.c_[rows, columns].reshape(-1, 2, 2).sum(axis=1)
    borders = [2 * np.argwhere(np.diff(holes, axis=a)) + [2 - a, 1 + a] for a in (0, 1)]
    assert sorted(found.tolist()) == sorted(np.concatenate(borders).tolist())


def test_only_coarser_levels_have_an_apron_and_it_lies_under_the_terrain(levels):
    world, level = caved(), levels("terrain")
    whole, fine = terrain_geometry(world), caves(level)
    ground = (whole.vertices + world.grid.centre_m)[:, [0, 2, 1]]
    ground = Mesh(ground, triangles_of(whole.faces), None, None, None)
    for detail in (1, 2):
        coarse = caves(level, detail)
        added = KDTree(fine.vertices).query(coarse.vertices)[0] > 0
        hem, apron = coarse.vertices[added], added[coarse.faces].any(axis=1)
        assert apron.sum() == 2 * len(open_sides(fine))
        np.testing.assert_allclose(tops(ground, hem) - hem[:, 1], world.cell_m / 2, atol=0.01)
        assert in_holes(world, hem).mean() < 0.05
        rest = coarse._replace(faces=coarse.faces[~apron])
        np.testing.assert_array_equal(open_sides(rest), open_sides(fine))


def test_the_low_poly_caves_cover_every_hole_of_a_terrain(levels):
    world, level = caved("low-poly"), levels("low-poly terrain")
    cells = np.argwhere(level.joined(lambda chunk: level.image(chunk["holes"])) == 0)
    assert len(cells)
    for corner in np.ndindex(2, 2):
        z, x = ((cells + 0.01 + 0.98 * np.array(corner)) * world.cell_m).T
        assert np.isfinite(tops(caves(level), np.c_[x, x, z])).all()


def test_the_rim_has_the_lands_colours_and_normals_and_the_depths_are_dark(levels):
    world, ground, hollows = caved(), land(levels("grid")), caves(levels("grid"))
    gaps, twins = KDTree(ground.vertices).query(hollows.vertices)
    rim = gaps == 0
    assert rim.sum() > 20
    np.testing.assert_allclose(hollows.colours[rim], ground.colours[twins[rim]], atol=2e-3)
    np.testing.assert_allclose(hollows.normals[rim], ground.normals[twins[rim]], atol=2e-3)
    own = KDTree(world.arrays["caves.vertices"][:, [0, 2, 1]]).query(hollows.vertices)[1]
    deep = (world.arrays["caves.daylight"][own] < 0.6) & (world.arrays["caves.change"][own] == 1)
    assert deep.any()
    made = to_linear(world.arrays["caves.colours"][own])
    assert (hollows.colours[deep, :3] < 0.7 * made[deep, :3]).all()


def test_a_terrains_caves_carry_what_their_shader_reads(levels):
    world, level = caved(), levels("terrain")
    made = KDTree(world.arrays["caves.vertices"][:, [0, 2, 1]])
    for chunk in (each for each in level.chunks if "caves" in each):
        mesh = level.mesh(chunk["caves"]["lods"][0])
        place = (mesh.uvs[0] + [chunk["column"], chunk["row"]]) * level.about["chunk_m"]
        np.testing.assert_allclose(place, mesh.vertices[:, ::2], atol=1e-3)
        own = made.query(mesh.vertices)[1]
        wanted = np.c_[world.arrays["caves.change"][own], world.arrays["caves.rock"][own]]
        np.testing.assert_allclose(mesh.uvs[1], wanted, atol=1e-5)
    rock = to_linear(level.image(level.about["terrain"]["cave_rock"]["albedo"]))
    np.testing.assert_allclose(rock[..., :3].mean(axis=(0, 1)), 0.5, atol=0.01)


@pytest.mark.parametrize("kind", MESH_KINDS)
def test_every_plant_and_the_start_stand_on_the_land_or_the_caves(levels, kind):
    world, level = caved(KINDS[kind][0]), levels(kind)
    rows = instances(level, level.chunks)[:, :3]
    assert len(rows) == world.instance_count
    assert in_holes(world, rows).any()
    rows = np.r_[rows, [level.about["start"]["position"]]]
    found = tops(as_one([land(level), caves(level)]), rows)
    np.testing.assert_allclose(rows[:, 1], found, atol=0.02)


@pytest.mark.parametrize("kind", ["terrain", "low-poly terrain"])
def test_plants_over_a_terrains_holes_go_with_the_caves(levels, kind):
    world, level = caved(KINDS[kind][0]), levels(kind)
    trees = instances(level, level.chunks)
    apart = instances(level, [each["caves"] for each in level.chunks if "caves" in each])
    assert in_holes(world, apart).all() and not in_holes(world, trees).any()
    np.testing.assert_allclose(apart[:, 1], tops(caves(level), apart), atol=0.02)
    own = np.concatenate(list(world.scatter.values()))[:, [0, 2, 1]]
    assert KDTree(np.r_[trees, apart][:, [0, 2]]).query(own[:, ::2])[0].max() == 0
    # The rest is the grass that is details elsewhere, which a low-poly world has none of.
    assert (len(trees) + len(apart) > len(own)) == (kind == "terrain")


def test_the_start_leaves_ground_that_is_carved():
    # With no other ground left, it has to be on the caves' mesh.
    level = replace(level_of(caved()), solid=cave_holes(caved()))
    first = find_start(level)[0]
    assert not level.is_carved(first[None])[0]
    near = np.hypot(*(level.world.arrays["caves.vertices"] - first).T[:2]) < 30
    attributes = level.caves.attributes | {"change": level.caves.attributes["change"] + near}
    level = replace(level, caves=replace(level.caves, attributes=attributes))
    assert np.hypot(*(find_start(level)[0] - first)[:2]) > 20


def test_the_one_file_and_the_maps_have_the_caves_and_their_holes(levels, tmp_path):
    orogen.export(caved(), "maps", tmp_path)
    holes = np.asarray(Image.open(tmp_path / "holes.png"))[::-1] == 0
    np.testing.assert_array_equal(holes, cave_holes(caved()))
    beside = tmp_path / json.loads((tmp_path / "maps.json").read_bytes())["caves"]
    whole, alone = read_meshes([levels("grid").folder / "world.glb", beside]).values()
    assert len(cracks(whole["terrain"])) > 20
    assert not len(cracks(whole["terrain"], whole["caves"]))
    np.testing.assert_array_equal(alone["caves"].vertices, whole["caves"].vertices)


def test_the_validator_accepts_a_terrains_caves(levels):
    assert not validator_complaints(levels("terrain").folder / "caves")


def test_the_mouths_of_caves_are_in_unitys_coordinates(levels):
    found, own = levels("terrain").about["features"]["caves"], caved().features["caves"]
    mouths = [[x, z, y] for each in own for x, y, z in each["mouths"]]
    assert mouths
    assert [mouth for each in found for mouth in each["mouths"]] == mouths


def shown(world, **changes):
    """Return what a scene shows of a world that nobody has edited."""
    whole = terrain_geometry(world)
    whole = replace(whole, faces=triangles_of(whole.faces))
    edits = Edits(world.grid, whole, world.sea_level_m, None, centred_scatter(world), {})
    return replace(edits, **{"caves": cave_geometry(world)} | changes)


def exported_edits(world, edits, folder, **settings):
    settings = {"export.whole": False} | {f"export.{k}": v for k, v in settings.items()}
    export_world(world, export_settings("glb", settings), folder, edits)
    return Ground(folder)


@pytest.mark.parametrize("style", ["smooth", "low-poly"])
def test_caves_follow_land_that_is_sculpted_painted_and_scaled(tmp_path, style):
    world = caved(style)
    edits, factors = shown(world), np.array([1.5, 0.8, 1.5])
    vertices = edits.land.vertices.copy()
    vertices[:, 2] += 6 + vertices[:, 0] / 200
    red = np.broadcast_to(np.float32([0.8, 0.02, 0.02, 1]), edits.land.colours.shape)
    # The object has lost its colours and attributes too.
    bare = replace(edits.caves, colours=edits.caves.colours * np.nan, attributes={})
    sculpted = replace(edits.land, vertices=vertices, colours=red)
    edits = replace(edits, land=sculpted, caves=bare, across=1.5, upward=0.8)
    level = exported_edits(world, edits, tmp_path)
    ground, hollows = land(level), caves(level)
    assert not len(cracks(ground, hollows))
    wanted = world.arrays["caves.vertices"][:, [0, 2, 1]].astype(float)
    wanted[:, 1] += 6 + (wanted[:, 0] - world.grid.centre_m[0]) / 200
    assert KDTree(wanted * factors).query(hollows.vertices)[0].max() < 0.01
    rows = instances(level, level.chunks)
    assert len(rows) == world.instance_count
    np.testing.assert_allclose(rows[:, 1], tops(as_one([ground, hollows]), rows), atol=0.02)
    gaps, twins = KDTree(ground.vertices).query(hollows.vertices)
    rim = gaps == 0
    assert np.median(hollows.colours[rim, 0]) > 0.6
    if style == "smooth":
        np.testing.assert_allclose(hollows.colours[rim], ground.colours[twins[rim]], atol=0.01)
        np.testing.assert_allclose(hollows.normals[rim], ground.normals[twins[rim]], atol=2e-3)
    x, y, z = world.features["caves"][0]["position"]
    wanted = np.array([x, z + 6 + (x - world.grid.centre_m[0]) / 200, y]) * factors
    np.testing.assert_allclose(level.about["features"]["caves"][0]["position"], wanted, atol=0.03)


@pytest.mark.parametrize("rebuilt", [False, True])
def test_edited_caves_keep_their_shape_but_for_the_rim(rebuilt):
    edits = shown(caved())
    made = whole_caves(edited_level(caved(), edits))
    vertices, faces = edits.caves.vertices + np.float32([0, 0, 0.1]), edits.caves.faces
    own = replace(edits.caves, vertices=vertices, faces=faces[::-1] if rebuilt else faces)
    found = whole_caves(edited_level(caved(), replace(edits, caves=own)))
    rise_m = 0.1 * ~boundary_vertices(made.faces, len(made.vertices))
    np.testing.assert_allclose(found.vertices[:, 2] - made.vertices[:, 2], rise_m, atol=1e-4)


def test_a_level_whose_caves_were_deleted_has_whole_land(tmp_path):
    level = exported_edits(caved(), shown(caved(), caves=None), tmp_path)
    assert not any("caves" in each for each in (*level.chunks, level.about["features"]))
    ground = land(level)
    assert not len(cracks(ground))
    rows = instances(level, level.chunks)
    np.testing.assert_allclose(rows[:, 1], tops(ground, rows), atol=0.02)


@pytest.mark.parametrize("style", ["smooth", "low-poly"])
@pytest.mark.parametrize("by", ["mask", "deleting"])
def test_a_users_hole_cuts_through_the_caves(style, by):
    world = caved(style)
    edits, centre = shown(world), world.grid.centre_m
    column = int(np.median(np.nonzero(cave_holes(world))[1]))
    if by == "mask":
        level = level_of(world).with_holes(np.indices(cave_holes(world).shape)[1] >= column)
    else:
        x = edits.land.vertices[edits.land.faces, 0].mean(axis=1) + centre[0]
        kept, whole = x > column * world.cell_m, edits.land
        colours = whole.colours[kept] if whole.flat else whole.colours
        cut = replace(whole, faces=whole.faces[kept], colours=colours)
        level = edited_level(world, replace(edits, land=cut))
    before, after = (
        each.vertices[each.faces, 0].mean(axis=1) + centre[0] - column * world.cell_m
        for each in (edits.caves, level.caves)
    )
    facet_m = 2 * world.grid.size_m / world.recipe["mesh.detail"] if world.low_poly else 0
    assert before.min() < -facet_m <= after.min()
    assert (after > facet_m).sum() == (before > facet_m).sum() > 0


@pytest.mark.parametrize("kind", ["terrain", "adaptive"])
def test_the_unity_package_reads_the_caves_and_plans_their_assets(ask, levels, kind):
    level = levels(kind)
    path = level.path
    read = [each["Caves"] for each in ask("Check", path)["Chunks"]]
    planned = " ".join(ask("Layout", path)["Planned"])
    assert ("Materials/Cave.mat" in planned) == ("cave_rock" in planned) == (kind == "terrain")
    for found, chunk in zip(read, level.chunks, strict=True):
        assert bool(found) == ("caves" in chunk) == (f"caves_{chunk['name']}" in planned)
        if found:
            assert found["Collider"]["Name"] == chunk["caves"]["collider"]["name"]
            assert found["InstanceCount"] == chunk["caves"].get("instance_count", 0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"lods": []}, "must be a list of meshes"),
        ({"collider": None}, "must be a mesh"),
        ({"instance_count": 10**7}, "instances, not 10000000"),
    ],
)
def test_the_unity_package_refuses_damaged_caves(ask, levels, keys, message):
    level = levels("terrain")
    chunks = [e | {"caves": e["caves"] | keys} if "caves" in e else e for e in level.chunks]
    with pytest.raises(Refusal, match=message):
        ask("Check", level.changed(chunks=chunks))


def test_water_over_a_cave_keeps_the_navmesh_off_its_floor_only_if_it_is_the_sea(ask, levels):
    world, path = caved(), levels("grid").path
    cave = next(each for each in world.features["caves"] if each["kind"] == "cave")
    x, z, floor = cave["position"]

    def blocks(heights, is_sea):
        return any(
            each["West"] <= x < each["East"]
            and each["South"] <= z < each["North"]
            and (each["Bottom"] or -np.inf) < floor + 0.5 < each["Level"]
            for each in ask("OverCaves", path, x, z, 10, heights, is_sea)
        )

    lake, pool = float(world.fields["height"].max()) + 5, floor + 1
    assert not blocks([lake], False)
    assert blocks([lake], True)
    assert blocks([lake, pool], False)
