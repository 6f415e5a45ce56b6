"""The targets `glb` and `fbx`, read back by assimp in Unity's coordinates."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from levels import between, cells_of, exported, lopsided, matched, normals_in_unity
from PIL import Image
from readers import Mesh, as_one, heights_under, validator_complaints
from scipy import ndimage
from support import hills

import orogen
from orogen.generators.algorithms.mesh.adaptive import adaptive_triangles, simplify_borders
from orogen.generators.core.srgb import to_linear
from orogen.generators.views.land import terrain_geometry

# Of a 16-bit heightmap over the test world's 1000 m.
STEP_M = 0.015
KINDS = {
    "grid": ("island", {}),
    "adaptive": ("island", {"error_m": 4}),
    "holes": ("island", {"hole_mask": True}),
    "adaptive holes": ("island", {"error_m": 4, "hole_mask": True}),
    "low-poly": ("low-poly-island", {}),
    "low-poly holes": ("low-poly-island", {"hole_mask": True}),
    "low-poly baked": ("low-poly-island", {"colours": "texture"}),
}


@pytest.fixture(scope="module")
def levels(tmp_path_factory):
    folder, made = tmp_path_factory.mktemp("levels"), {}
    mask = np.full((64, 64), 255, np.uint8)
    mask[20:27, 30:41] = 0
    Image.fromarray(mask).save(folder / "holes.png")

    def level_of(kind, target="glb"):
        preset, settings = KINDS[kind]
        settings = settings | ({"hole_mask": folder / "holes.png"} if "holes" in kind else {})
        if (kind, target) not in made:
            made[kind, target] = exported(
                lopsided(preset), target, folder / kind / target, 16, **settings
            )
        return made[kind, target]

    return level_of


def lods(level):
    return [[level.mesh(entry) for entry in chunk["lods"]] for chunk in level.chunks]


def sides(mesh):
    corners = [tuple(map(tuple, face)) for face in mesh.vertices[mesh.faces].tolist()]
    return Counter((face[n - 1], face[n]) for face in corners for n in range(3))


def rim(*meshes):
    """Return the sides of triangles that no other triangle meets."""
    found = sum(map(sides, meshes), Counter())
    assert max(found.values()) == 1
    return {side for side in found if side[::-1] not in found}


@pytest.mark.parametrize("kind", KINDS)
def test_the_validator_finds_nothing(levels, kind):
    assert not validator_complaints(levels(kind).folder)


def test_the_validator_accepts_the_whole_world_and_can_complain(tmp_path):
    exported(lopsided(), "glb", tmp_path, whole=True)
    assert not validator_complaints(tmp_path)
    path = tmp_path / "world.glb"
    path.write_bytes(path.read_bytes().replace(b'"VEC3"', b'"VEC2"', 1))
    assert validator_complaints(tmp_path)


@pytest.mark.parametrize("target", ["glb", "fbx"])
def test_the_finest_level_is_the_world_with_its_colours_and_normals(levels, target):
    world, level = lopsided(), levels("grid", target)
    normals = normals_in_unity(world)
    for chunk in level.chunks:
        mesh = level.mesh(chunk["collider"])
        cells = cells_of(world, mesh.vertices)
        assert (cells[0].min(), cells[1].min()) == (16 * chunk["row"], 16 * chunk["column"])
        np.testing.assert_allclose(mesh.vertices[:, 1], world.fields["height"][cells], atol=STEP_M)
        np.testing.assert_allclose(mesh.normals, normals[cells], atol=1e-3)
        dry = world.fields["water_depth"][cells] == 0
        colours = to_linear(world.fields["colour"][cells])
        np.testing.assert_allclose(mesh.colours[dry], colours[dry], atol=1e-3)


@pytest.mark.parametrize("kind", ["adaptive", "low-poly"])
def test_fbx_holds_the_same_meshes_as_glb(levels, kind):
    def entries(level):
        chunks = [e for c in level.chunks for e in (*c["lods"], c["sea"], c["fresh_water"]) if e]
        return chunks + [e for each in level.about["prototypes"] for (e,) in each["lods"]]

    def corners(mesh):
        table = np.hstack([mesh.vertices, mesh.normals, mesh.colours, *mesh.uvs])[mesh.faces]
        return np.c_[table.mean(axis=1), np.sign(mesh.face_normals().round(4))]

    glb, fbx = levels(kind), levels(kind, "fbx")
    for one, other in zip(entries(glb), entries(fbx), strict=True):
        np.testing.assert_allclose(corners(fbx.mesh(other)), corners(glb.mesh(one)), atol=2e-3)


@pytest.mark.parametrize(("kind", "target"), [*((kind, "glb") for kind in KINDS), ("grid", "fbx")])
def test_no_pair_of_levels_leaves_a_crack(levels, kind, target):
    level = levels(kind, target)
    chunks, (width, length) = lods(level), level.about["size_m"]
    for meshes in chunks:
        assert rim(meshes[0]) == rim(meshes[1]) == rim(meshes[2])
        for mesh in meshes:
            assert (mesh.face_normals()[:, 1] > 0).all()
            np.testing.assert_allclose(np.linalg.norm(mesh.normals, axis=1), 1, atol=1e-5)
    x, _, z = np.array(list(rim(*(meshes[0] for meshes in chunks)))).mean(axis=1).T
    inland = np.minimum.reduce([x, z, width - x, length - z]) > 0.01
    assert inland.sum() == (2 * (7 + 11) if "holes" in kind else 0)
    counts = np.array([[len(mesh.faces) for mesh in meshes] for meshes in chunks]).sum(axis=0)
    assert counts[0] > 1.15 * counts[1] > 1.15**2 * counts[2]


def test_coarser_levels_average_the_heights(levels):
    world, tent = lopsided(), np.outer([1, 2, 1], [1, 2, 1]) / 16
    smooth = ndimage.convolve(world.fields["height"], tent)
    for _, coarser, _ in lods(levels("grid")):
        rows, columns = cells_of(world, coarser.vertices)
        inner = (rows % 16 > 0) & (columns % 16 > 0)
        assert inner.sum() == 7 * 7
        np.testing.assert_allclose(
            coarser.vertices[inner, 1], smooth[rows, columns][inner], atol=1e-3
        )


@pytest.mark.parametrize("error_m", [0, 4])
def test_the_chunks_of_a_wrapping_level_meet_across_its_edges(tmp_path, error_m):
    level = exported(lopsided("alpine", wrap=True), "glb", tmp_path, 16, error_m=error_m)
    table = np.concatenate([np.c_[m[2].vertices, m[2].normals, m[2].colours] for m in lods(level)])
    for axis, size_m in zip((0, 2), level.about["size_m"], strict=True):
        first, last = (
            np.unique(np.delete(table[abs(table[:, axis] - at) < 0.01], axis, 1), axis=0)
            for at in (0, size_m)
        )
        assert len(first) > 8
        np.testing.assert_array_equal(first, last)


@given(st.integers(0, 99), st.integers(2, 20), st.integers(2, 20), st.floats(0.05, 20))
def test_adaptive_triangles_cover_a_chunk_and_keep_within_their_error(seed, rows, columns, error_m):
    height, kept = hills(seed, rows, columns).astype(np.float32), np.zeros((rows, columns), bool)
    simplify_borders(height, error_m, kept)
    z, x = np.divmod(np.arange(height.size), columns)
    errors = [error_m, 2 * error_m]
    for faces, limit_m in zip(adaptive_triangles(height, kept, errors), errors, strict=True):
        mesh = Mesh(np.c_[x, height.ravel(), z], faces, None, None, None)
        assert abs(mesh.face_normals()[:, 1]).sum() == 2 * (rows - 1) * (columns - 1)
        assert abs(heights_under(mesh, np.c_[x, z]) - height.ravel()).max() <= limit_m + 1e-3


def test_an_error_in_metres_saves_triangles_and_bakes_the_colours(levels):
    world, level, full = lopsided(), levels("adaptive"), levels("grid")
    for chunk in level.chunks:
        mesh, samples = level.mesh(chunk["lods"][0]), np.mgrid[:17, :17].reshape(2, -1)
        z, x = samples + 16 * np.array([[chunk["row"]], [chunk["column"]]])
        found = heights_under(mesh, np.c_[x, z] * world.cell_m)
        assert abs(found - world.fields["height"][z, x]).max() <= 4.001
        # The texels run from corner to corner, so neighbours have the same on their border.
        image, corner = level.image(chunk["lods"][0]["texture"]), np.array([z[0], x[0]])
        texels = (np.transpose(cells_of(world, mesh.vertices)) - corner) / 16 * (len(image) - 1)
        np.testing.assert_allclose(mesh.uvs[0][:, ::-1] * len(image) - 0.5, texels, atol=1e-3)
        at = np.mgrid[0 : 16 : len(image) * 1j, 0 : 16 : len(image) * 1j] + corner[:, None, None]
        dry = between(world.fields["water_depth"], at) == 0
        np.testing.assert_allclose(image[dry], between(world.fields["colour"], at)[dry], atol=0.51)
    assert sum(len(m[0].faces) for m in lods(level)) < 0.6 * sum(
        len(m[0].faces) for m in lods(full)
    )


@pytest.mark.parametrize("kind", ["low-poly", "low-poly baked"])
def test_low_poly_land_keeps_each_facet_and_its_colour(levels, kind):
    world, level, found = lopsided("low-poly-island"), levels(kind), []
    for chunk in level.chunks:
        mesh = level.mesh(entry := chunk["lods"][0])
        facing = mesh.face_normals() / np.linalg.norm(mesh.face_normals(), axis=1, keepdims=True)
        np.testing.assert_allclose(
            mesh.normals[mesh.faces], facing[:, None].repeat(3, 1), atol=1e-3
        )
        colours = mesh.colours
        assert bool(entry["texture"]) == ("baked" in kind)
        if entry["texture"]:
            image = level.image(entry["texture"])
            colours = colours * to_linear(
                image[tuple((mesh.uvs[0] * len(image)).astype(int).T[::-1])]
            )
        found.append(np.c_[mesh.vertices, colours][mesh.faces].mean(axis=1))
    shown = terrain_geometry(world)
    middles = (shown.vertices + world.grid.centre_m)[shown.faces].mean(axis=1)[:, [0, 2, 1]]
    wanted = np.c_[middles, shown.colours]
    np.testing.assert_allclose(matched(np.concatenate(found), wanted), wanted, atol=0.005)


@pytest.mark.parametrize("kind", ["grid", "adaptive", "holes", "low-poly", "low-poly holes"])
def test_plants_and_the_start_stand_on_the_finest_level(levels, kind):
    level = levels(kind)
    finest = [meshes[0] for meshes in lods(level)]
    land = as_one(finest)
    rows = np.concatenate([level.instances(chunk) for chunk in level.chunks])[:, :3]
    rows = np.r_[rows, [level.about["start"]["position"]]]
    assert len(rows) > 100
    for chunk, mesh in zip(level.chunks, finest, strict=True):
        assert (chunk["low_m"], chunk["high_m"]) == tuple(np.sort(mesh.vertices[:, 1])[[0, -1]])
    np.testing.assert_allclose(
        rows[:, 1], heights_under(land, rows[:, [0, 2]]), atol=STEP_M, rtol=0
    )


@pytest.mark.parametrize("preset", ["island", "low-poly-island"])
def test_a_mask_that_leaves_no_ground_is_refused(tmp_path, preset):
    mask = np.zeros((1024, 1024), np.uint8)
    mask[3, 3] = 255
    Image.fromarray(mask).save(tmp_path / "dot.png")
    with pytest.raises(orogen.OrogenError, match="leaves no ground"):
        exported(lopsided(preset), "glb", tmp_path / "out", hole_mask=tmp_path / "dot.png")
    assert not (tmp_path / "out").exists()
