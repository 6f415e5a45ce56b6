import numpy as np
import pytest
from readers import Level
from scipy import ndimage
from support import PRESETS, data_blocks, run_python, vertices

import orogen
from orogen.generators.core.srgb import to_linear


def generate(blender, **arguments):
    assert blender.ops.orogen.generate(**{"resolution": 33, **arguments}) == {"FINISHED"}
    return blender.data.objects.get("Orogen Terrain")


@pytest.fixture
def uneroded(sidebar):
    """Erosion takes most of a small world's time, and runs again for every seed."""
    sidebar.erosion.strength = 0


def test_the_terrain_is_a_valid_mesh_of_the_worlds_heights_and_colours(blender, island):
    mesh = orogen.add_to_scene(island).data
    assert not mesh.validate()
    np.testing.assert_array_equal(vertices(mesh)[:, 2], island.fields["height"].ravel())
    painted = mesh.color_attributes.active_color
    colours = [each.color for each in painted.data]
    np.testing.assert_allclose(colours, to_linear(island.fields["colour"]).reshape(-1, 4))
    assert all(face.use_smooth and face.normal.z > 0 for face in mesh.polygons)
    nodes = mesh.materials[0].node_tree.nodes
    source = next(node for node in nodes if node.type == "VERTEX_COLOR")
    assert source.layer_name == painted.name
    assert source.outputs["Color"].is_linked


@pytest.mark.parametrize("preset", ["island", "low-poly-island"])
def test_the_terrain_carries_its_maps_as_attributes(blender, preset):
    world = orogen.generate(preset, resolution=65)
    mesh = orogen.add_to_scene(world).data
    x, y = np.rint((vertices(mesh) + world.grid.centre_m)[:, :2] / world.cell_m).astype(int).T
    # The precision that docs/fields.md states.
    steps = {"flow": 0, "wear": 1 / 32, "deposit": 1 / 32, "slope": 1 / 2, "normal": 1 / 32}
    for name, step in (steps | {"curvature": 1 / 64 / world.cell_m}).items():
        stored = [e.vector if name == "normal" else e.value for e in mesh.attributes[name].data]
        np.testing.assert_allclose(stored, world.fields[name][y, x], 1 / 127, 0.505 * step)


def test_fresh_water_covers_every_wet_sample_and_goes_with_the_rivers(blender):
    from mathutils.bvhtree import BVHTree

    world = orogen.generate("swamp", resolution=129, settings={"scatter.limit": 0})
    orogen.add_to_scene(world)
    # A stream that is narrower than the grid passes between its samples.
    is_narrow = ndimage.maximum_filter(world.arrays["base.dry_bed"], 3) > 0
    water = blender.data.objects["Orogen Fresh Water"]
    assert not water.data.validate()
    assert all(face.normal.z > 0 for face in water.data.polygons)
    surface = BVHTree.FromObject(water, blender.context.evaluated_depsgraph_get())
    height, depth = world.fields["height"], world.fields["water_depth"]
    for y, x in np.argwhere(depth > 0):
        place = np.array([x * world.cell_m, y * world.cell_m, height[y, x] + depth[y, x]])
        away_m = surface.find_nearest(place - world.grid.centre_m)[3]
        assert away_m < (world.cell_m if is_narrow[y, x] else 0.01)
    generate(blender, preset="desert")
    assert "Orogen Fresh Water" not in blender.data.objects


def test_low_poly_is_flat_shaded(blender):
    mesh = generate(blender, preset="low-poly-island").data
    assert not mesh.validate()
    assert not any(face.use_smooth for face in mesh.polygons)


def test_the_water_lies_at_sea_level_and_goes_with_the_sea(blender, uneroded):
    blender.context.scene.orogen.shape.sea_level_m = 25
    generate(blender)
    assert set(vertices(blender.data.objects["Orogen Sea"].data)[:, 2]) == {25}
    generate(blender, preset="alpine")
    assert "Orogen Sea" not in blender.data.objects


def test_a_crisp_edge_of_snow_leaves_the_ground_its_own_colour():
    from orogen.generators.views.land import BED, FROST, terrain_attributes, terrain_geometry

    world = orogen.generate("rpg-world", resolution=129, settings={"scatter.limit": 0})
    geometry, snow = terrain_geometry(world), world.fields["snow"].reshape(-1, 1)
    found = terrain_attributes(world, geometry)
    thawed = geometry.colours[:, :3] + found[BED] - found[FROST] * snow
    assert thawed[(snow[:, 0] > 0.2) & (snow[:, 0] < 0.5)].min() > 0.01


@pytest.mark.parametrize("preset", PRESETS)
def test_instances_stand_on_dry_gentle_ground(blender, preset):
    from mathutils.bvhtree import BVHTree

    settings = {"scatter.limit": 1500, "scatter.slope_degrees": 30}
    world = orogen.generate(preset, resolution=129, settings=settings)
    terrain = orogen.add_to_scene(world)
    graph = blender.context.evaluated_depsgraph_get()
    ground = BVHTree.FromObject(terrain, graph)
    waters = [blender.data.objects.get(name) for name in ("Orogen Sea", "Orogen Fresh Water")]
    waters = [BVHTree.FromObject(water, graph) for water in waters if water]
    roles = {species.replace("_", " ") for species in world.scatter}
    plants = (
        e for e in graph.object_instances if e.is_instance and e.parent["orogen_role"] in roles
    )
    feet = [each.matrix_world.translation.copy() for each in plants]
    assert len(feet) == sum(map(len, world.scatter.values())) > 300
    for foot in feet:
        hit, normal, *_ = ground.ray_cast((foot.x, foot.y, 5000), (0, 0, -1))
        assert foot.z == pytest.approx(hit.z, abs=0.02)
        assert np.degrees(normal.angle((0, 0, 1))) < 30.1
        assert not any(water.ray_cast(foot, (0, 0, 1))[0] for water in waters)


def test_generating_again_updates_in_place_and_keeps_the_users_edits(blender, uneroded):
    terrain = generate(blender)
    terrain.name, terrain.location.x = "Mine", 40
    terrain.data.materials[0] = blender.data.materials.new("My Ground")
    heights, blocks = vertices(terrain.data), data_blocks(blender)
    generate(blender, seed=9)
    assert data_blocks(blender) == blocks
    assert (vertices(terrain.data) != heights).any()
    assert (terrain.location.x, terrain.data.materials[0].name) == (40, "My Ground")


def test_a_deleted_terrain_leaves_no_second_forest(blender, uneroded):
    terrain = generate(blender)
    terrain.location.x = 40
    names = sorted(blender.data.objects.keys())
    blender.context.view_layer.update()
    terrain.select_set(True)
    blender.ops.object.delete()
    generate(blender, seed=2)
    assert sorted(blender.data.objects.keys()) == names
    assert not any(each.location.length for each in blender.data.objects)


def test_a_shape_key_does_not_hide_the_new_land(blender, uneroded):
    generate(blender).shape_key_add()
    terrain = generate(blender, seed=2)
    drawn = terrain.evaluated_get(blender.context.evaluated_depsgraph_get()).data
    np.testing.assert_array_equal(vertices(drawn), vertices(terrain.data))


def test_a_terrain_with_a_mesh_of_the_users_is_framed_exported_and_overwritten(
    blender, uneroded, tmp_path
):
    made = vertices((terrain := generate(blender)).data)
    blender.ops.mesh.primitive_grid_add(size=5000)
    terrain.data = blender.context.object.data
    terrain.data.vertices.foreach_set(
        "co", (vertices(terrain.data) + np.float32([0, 0, 40])).ravel()
    )
    assert blender.ops.orogen.set_up_shot() == {"FINISHED"}
    blender.ops.orogen.export(target="unity", directory=str(tmp_path))
    level = Level(tmp_path)
    np.testing.assert_allclose(level.tile_heights(level.chunks[0]), 40, atol=0.01)
    np.testing.assert_array_equal(vertices(generate(blender).data), made)


def test_a_terrain_scaled_to_nothing_still_regenerates(blender, uneroded):
    generate(blender).scale = 0, 0, 0
    assert len(generate(blender, resolution=17).data.vertices) == 17**2


def test_generating_from_edit_mode_takes_effect(blender, uneroded):
    terrain = blender.context.view_layer.objects.active = generate(blender)
    blender.ops.object.mode_set(mode="EDIT")
    generate(blender, resolution=17)
    assert (terrain.mode, len(terrain.data.vertices)) == ("OBJECT", 17**2)


def test_undo_steps_back_through_each_generation(blender, uneroded):
    blender.ops.ed.undo_push(message="Start")
    # The second argument lets the operator push its own step, as a click does.
    blender.ops.orogen.generate("EXEC_DEFAULT", True, seed=1, resolution=17)
    first = vertices(blender.data.objects["Orogen Terrain"].data)
    blender.ops.orogen.generate("EXEC_DEFAULT", True, seed=2, resolution=33)
    blender.ops.ed.undo()
    np.testing.assert_array_equal(vertices(blender.data.objects["Orogen Terrain"].data), first)
    assert blender.context.scene.orogen.seed == 1
    blender.ops.ed.undo()
    assert not blender.data.objects
    assert len(generate(blender).data.vertices) == 33**2


def test_a_blend_keeps_its_recipe_and_opens_without_the_add_on(blender, tmp_path):
    path = str(tmp_path / "world.blend")
    before = vertices(generate(blender, preset="low-poly-landscape", seed=12).data)
    blender.ops.wm.save_as_mainfile(filepath=path)
    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.wm.open_mainfile(filepath=path)
    blender.ops.orogen.generate()
    np.testing.assert_array_equal(vertices(blender.data.objects["Orogen Terrain"].data), before)
    code = """
import json, sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
assert json.loads(bpy.data.objects["Orogen Terrain"]["orogen_recipe"])["seed"] == 12
print(sum(each.is_instance for each in bpy.context.evaluated_depsgraph_get().object_instances))
"""
    assert int(run_python(code, path).splitlines()[-1]) > 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"preset": "alpin"}, "Did you mean 'alpine'"),
        ({"seed": -4}, "seed must be between"),
        ({"resolution": 3}, "resolution must be between"),
        ({"preset": "alpine", "resolution": 200_000}, "GB of memory"),
        ({"heightmap": "missing.tif"}, "does not exist"),
    ],
)
def test_a_mistake_shows_in_the_sidebar_and_changes_nothing(blender, uneroded, arguments, message):
    from orogen.operators.status import STATUS
    from orogen.scene.edit.sidebar import sidebar_recipe

    terrain = generate(blender)
    before = data_blocks(blender), sidebar_recipe(blender.context.scene), vertices(terrain.data)
    with pytest.raises(RuntimeError, match=message):
        blender.ops.orogen.generate(**arguments)
    assert STATUS.failed
    assert message in STATUS.message
    assert (data_blocks(blender), sidebar_recipe(blender.context.scene)) == before[:2]
    np.testing.assert_array_equal(vertices(terrain.data), before[2])
