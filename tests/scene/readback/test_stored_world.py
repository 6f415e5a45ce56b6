"""The Export button works from the stored world and the hand work, and never from their sources."""

import shutil

import numpy as np
import pytest
from editing import add, generate, hill, select
from PIL import Image
from support import contents, vertices
from surfaces import evaluated, exported_heights

from orogen.formats.worlds import base_plan
from orogen.operators.processes import stop_workers
from orogen.operators.status import STATUS


def export(blender, folder):
    """Export with nothing cached. Return the files, and the message after its first sentence."""
    stop_workers()
    assert blender.ops.orogen.export(target="maps", directory=str(folder)) == {"FINISHED"}
    return contents(folder), STATUS.message.partition(" s.")[2]


@pytest.fixture
def project(blender, sidebar, tmp_path):
    """The folder of a saved .blend, whose terrain is made from files beside it."""
    (folder := tmp_path / "project").mkdir()
    np.save(folder / "land.npy", np.outer(np.hanning(65), np.linspace(9, 20, 65)).astype("f"))
    Image.fromarray(np.arange(256, dtype=np.uint8).reshape(16, 16)).save(folder / "mask.png")
    blender.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))
    sidebar.heightmap, sidebar.scatter.density_mask = "//land.npy", "//mask.png"
    add(blender, "image").settings.image = "//mask.png"
    generate(blender)
    blender.ops.wm.save_mainfile()
    return folder


def test_changed_moved_and_deleted_sources_change_nothing(blender, project, tmp_path):
    first = export(blender, tmp_path / "out")
    assert first[1] == ""
    np.save(project / "land.npy", np.load(project / "land.npy").T)
    assert export(blender, tmp_path / "out") == first
    moved = shutil.move(project, tmp_path / "moved")
    blender.ops.wm.open_mainfile(filepath=str(moved / "scene.blend"))
    assert export(blender, tmp_path / "out") == first
    for name in ("land.npy", "mask.png"):
        (moved / name).unlink()
    assert export(blender, tmp_path / "out") == first
    blender.context.scene.orogen.heightmap = "//other/land.npy"
    assert "changed since Generate" in export(blender, tmp_path / "out")[1]


def test_no_stage_runs_so_another_processor_cannot_change_the_world(
    blender, sidebar, tmp_path, monkeypatch
):
    from orogen.scene.builders.base import store_base

    terrain = generate(blender)
    for name in ("build", "resurface"):
        monkeypatch.setattr(base_plan, name, lambda *_, **__: pytest.fail("A stage ran."))
    own, land = terrain.data, vertices(terrain.data)[:, 2].reshape(65, 65)
    blender.ops.mesh.primitive_grid_add(size=5000)
    terrain.data = blender.context.object.data
    blender.data.objects.remove(blender.context.object)
    stop_workers()
    assert abs(exported_heights(blender, tmp_path)).max() < 1e-3
    # The first release stored no base.
    store_base(terrain, b"")
    with pytest.raises(RuntimeError, match="Give it its mesh back"):
        export(blender, tmp_path / "out")
    terrain.data = own
    np.testing.assert_allclose(exported_heights(blender, tmp_path), land, atol=1e-3)


def test_multires_sculpting_arrives_even_if_the_viewport_hides_it(blender, sidebar, tmp_path):
    select(blender, terrain := generate(blender))
    made, multires = vertices(terrain.data), terrain.modifiers.new("Multires", "MULTIRES")
    for _ in range(2):
        blender.ops.object.multires_subdivide(modifier=multires.name, mode="SIMPLE")
    points = vertices(evaluated(blender, terrain))
    points[:, 2] += 200 * hill(points)
    shape = blender.data.objects.new("Shape", blender.data.meshes.new("Shape"))
    shape.data.from_pydata(points.tolist(), [], [])
    blender.context.scene.collection.objects.link(shape)
    select(blender, terrain, shape)
    blender.ops.object.multires_reshape(modifier=multires.name)
    blender.data.objects.remove(shape)
    multires.levels = 0
    heights = exported_heights(blender, tmp_path).ravel()
    np.testing.assert_allclose(heights, made[:, 2] + 200 * hill(made), atol=0.1)
    assert multires.levels == 0 and "Multires detail" in STATUS.message


@pytest.mark.parametrize("preset", ["island", "low-poly-island"])
def test_a_material_on_some_faces_gives_them_its_colour(blender, sidebar, tmp_path, preset):
    from readers import Level, as_one

    mesh = generate(blender, preset=preset, resolution=65).data
    mesh.materials.append(paving := blender.data.materials.new("Paving"))
    paving.use_nodes = True
    paving.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = 1, 0, 1, 1
    mesh.polygons[len(mesh.polygons) // 2 + 30].material_index = 1
    blender.ops.orogen.export(target="glb", directory=str(tmp_path))
    level = Level(tmp_path)
    land = as_one([level.mesh(chunk["lods"][0]) for chunk in level.chunks])
    is_paved = abs(land.colours - [1, 0, 1, 1]).max(axis=1) < 0.01
    assert is_paved.sum() == len(mesh.polygons[0].vertices)
    assert "Paving" in STATUS.message
