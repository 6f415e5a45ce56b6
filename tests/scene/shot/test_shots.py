import runpy

import numpy as np
import pytest
from editing import generate
from PIL import Image
from support import PRESETS, ROOT, data_blocks, run_python, vertices, write_coast

import orogen
from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.core.grid import Grid
from orogen.generators.views.framing.scenery import Scenery
from orogen.generators.views.framing.whole import whole_view
from orogen.generators.views.waters import fresh_water_geometry, sea_geometry

FEW = {"scatter.limit": 300, "scatter.grass": 0}


def in_frame(blender, points):
    from bpy_extras.object_utils import world_to_camera_view
    from mathutils import Vector

    blender.context.view_layer.update()
    scene = blender.context.scene
    seen = np.array([world_to_camera_view(scene, scene.camera, Vector(each)) for each in points])
    return ((seen > 0) & (seen < [1, 1, scene.camera.data.clip_end])).all(axis=1), seen


def names(blender):
    return {each.name.removeprefix("Orogen ") for each in blender.context.scene.objects}


def test_a_shot_frames_an_island_wherever_it_stands_and_is_made_only_once(blender, sidebar):
    terrain = generate(blender)
    terrain.location, terrain.rotation_euler.z, terrain.scale = (40, 9, 3), 2, (0.01,) * 3
    blender.ops.orogen.set_up_shot()
    land = vertices(terrain.data)[vertices(terrain.data)[:, 2] > 0]
    placing = np.array(terrain.matrix_world)
    inside, seen = in_frame(blender, land @ placing[:3, :3].T + placing[:3, 3])
    assert inside.all()
    assert np.ptp(seen[:, :2], axis=0).max() > 0.7
    assert {"Camera", "Sun", "Haze"} <= names(blender)
    assert blender.context.scene.world.name == "Orogen Sky"
    before = data_blocks(blender)
    blender.ops.orogen.set_up_shot()
    assert data_blocks(blender) == before


def test_a_coast_is_framed_from_its_sea(blender, tmp_path):
    land = vertices(generate(blender, heightmap=str(write_coast(tmp_path))).data)
    blender.ops.orogen.set_up_shot()
    inside, seen = in_frame(blender, land[land[:, 2] > 5][::7])
    assert inside.all()
    assert np.ptp(seen[:, 0]) > 0.8
    assert blender.context.scene.camera.location.y < land[land[:, 2] > 5, 1].min()


def test_an_island_of_one_sample_is_framed_with_its_sea():
    height = np.full((7, 7), -5.0)
    height[3, 3] = 20
    depth, nothing = (-height).clip(0), np.zeros((7, 7), np.uint8)
    scenery = Scenery(Grid(7, 7, 100, 0), height, depth, nothing, nothing, np.empty((0, 2)), False)
    view = whole_view(scenery, 0.5, True, 0)
    assert view.position[1] < -300
    assert abs(view.shift) < 0.5


def test_a_shot_leaves_the_users_own_alone(blender, sidebar):
    scene = blender.context.scene
    generate(blender)
    blender.ops.object.light_add(type="SUN", rotation=(1, 0, 0))
    blender.ops.object.camera_add(location=(1, 2, 3))
    scene.camera = camera = blender.context.object
    scene.world = world = blender.data.worlds.new("Mine")
    world.color = 1, 0, 0
    if world.node_tree:
        world.node_tree.nodes["Background"].inputs[0].default_value = 1, 0, 0, 1
    blender.ops.orogen.set_up_shot()
    assert (scene.camera, scene.world, scene.view_settings.view_transform) == (camera, world, "AgX")
    assert "Orogen Sun" not in scene.objects
    blender.ops.orogen.set_up_shot(take_over=True)
    assert (scene.camera.name, scene.world.name) == ("Orogen Camera", "Orogen Sky")
    assert (camera.location[:], scene.objects["Sun"].rotation_euler[:]) == ((1, 2, 3), (1, 0, 0))
    assert world.use_fake_user
    scene.camera.name = "Hero"
    blender.ops.orogen.set_up_shot(view="ground")
    assert scene.camera.name == "Hero"
    assert scene.camera.location.z > 500


def test_the_startup_files_camera_and_world_give_way(blender):
    blender.ops.wm.read_homefile(use_factory_startup=True)
    with pytest.raises(RuntimeError, match="Generate a terrain first"):
        blender.ops.orogen.set_up_shot()
    generate(blender, resolution=33)
    blender.ops.orogen.set_up_shot()
    scene = blender.context.scene
    assert (scene.camera.name, scene.world.name) == ("Orogen Camera", "Orogen Sky")
    assert "Camera" in scene.objects


@pytest.mark.parametrize("preset", ["island", "alpine", "swamp", "low-poly-landscape"])
def test_a_ground_shot_stands_on_dry_land_and_takes_differ(blender, preset):
    world = orogen.generate(preset, resolution=129, settings=FEW)
    terrain, places = orogen.add_to_scene(world), set()
    for take in range(2):
        blender.ops.orogen.set_up_shot(view="ground", take=take)
        x, y, z = place = blender.context.scene.camera.location
        assert (
            1.5
            < z - terrain.ray_cast((x + 0.01, y + 0.02, z), (0, 0, -1))[1].z
            < (13 if world.low_poly else 3.5)
        )
        column, row = np.rint((np.array([x, y]) + world.grid.centre_m[:2]) / world.cell_m).astype(
            int
        )
        assert world.fields["water_depth"][row, column] == 0 or world.low_poly
        places.add(place.to_tuple())
    assert len(places) == 2


def test_the_surroundings_follow_the_land(blender):
    generate(blender, preset="alpine", resolution=33)
    blender.ops.orogen.set_up_shot()
    assert {"Backdrop", "Haze"} <= names(blender)
    generate(blender, preset="island", resolution=33)
    assert names(blender) & {"Backdrop", "Haze", "Plinth"} == {"Haze"}
    generate(blender, preset="desert", resolution=33)
    blender.ops.orogen.set_up_shot(view="model")
    assert names(blender) & {"Backdrop", "Haze", "Plinth"} == {"Plinth"}
    sidebar = blender.context.scene.orogen
    sidebar.erosion.strength, sidebar.scatter.limit = 0, 50
    generate(blender, new=True)
    blender.ops.orogen.set_up_shot(view="aerial")
    generate(blender, seed=5)
    assert names(blender) & {"Backdrop", "Haze"} == {"Haze"}


def test_the_users_haze_outlasts_a_shot_without_any_until_the_size_changes(blender):
    def density():
        nodes = blender.data.objects["Orogen Haze"].active_material.node_tree.nodes
        return nodes["Density"].outputs[0]

    terrain = generate(blender, preset="alpine", resolution=33)
    blender.ops.orogen.set_up_shot()
    density().default_value = 0.5
    blender.ops.orogen.set_up_shot(view="model")
    assert "Haze" not in names(blender)
    blender.data.orphans_purge()
    blender.ops.orogen.set_up_shot()
    assert density().default_value == 0.5
    terrain.scale = 2, 2, 2
    blender.ops.orogen.set_up_shot()
    assert density().default_value < 0.001


def test_eevees_volumes_reach_across_the_world_unless_the_user_chose_a_range(blender):
    terrain, eevee = generate(blender, resolution=33), blender.context.scene.eevee
    for scale in (1, 20):
        terrain.scale = (scale,) * 3
        blender.ops.orogen.set_up_shot()
        assert eevee.use_volume_custom_range
        assert eevee.volumetric_end > 2 * terrain.dimensions.x
    eevee.volumetric_end = 700
    blender.ops.orogen.set_up_shot()
    assert eevee.volumetric_end == 700


@pytest.mark.parametrize("preset", ["alpine", "low-poly-island"])
def test_renamed_modifiers_are_not_added_again(blender, preset):
    def modifiers():
        return [modifier for each in blender.data.objects for modifier in each.modifiers]

    generate(blender, preset=preset, resolution=33)
    blender.ops.orogen.set_up_shot()
    for modifier in modifiers():
        modifier.name = "Mine"
    before = data_blocks(blender)
    generate(blender, seed=5)
    assert {modifier.name for modifier in modifiers()} == {"Mine"}
    assert data_blocks(blender) == before


@pytest.mark.parametrize("preset", ["island", "low-poly-island"])
def test_the_sea_covers_all_that_is_under_it_and_reaches_the_horizon(preset):
    from mathutils.bvhtree import BVHTree

    world = orogen.generate(preset, resolution=400, settings=FEW)
    sea = sea_geometry(world, to_horizon=True)
    surface = BVHTree.FromPolygons(sea.vertices.tolist(), sea.faces.tolist())
    x, y = np.meshgrid(*world.grid.axes_m())
    wet = np.c_[x.ravel(), y.ravel()][world.fields["height"].ravel() < 0][::23]
    far = 40 * world.grid.size_m * np.array([[1, 0.1], [-1, 1], [0.01, -1]])
    assert all(surface.ray_cast((*each + 0.01, 1), (0, 0, -1))[0] for each in np.r_[wet, far])
    depth = sea.attributes["depth"][sea.faces].mean(axis=1) if sea.flat else sea.attributes["depth"]
    shallow, deep = sea.colours[depth < 2].mean(axis=0), sea.colours[depth > 20].mean(axis=0)
    assert shallow[1] > 2 * deep[1]
    assert shallow[3] < 0.6 < deep[3]


def test_rivers_flow_downstream_and_lakes_lie_still():
    world = orogen.generate("highlands", resolution=257, settings=FEW)
    water = fresh_water_geometry(world)
    current, places = water.attributes["current"], water.vertices[:, :2] + world.grid.centre_m[:2]
    agreement = []
    for river in world.features["rivers"]:
        points = np.array(river["points"])[:, :2]
        for here, ahead in zip(points[4:-6:9], points[5:-5:9], strict=True):
            agreement.append(
                current[np.hypot(*(places - here).T).argmin(), :2] @ (ahead - here) > 0
            )
    assert len(agreement) > 50
    assert np.mean(agreement) > 0.95
    assert (current[:, 2] <= 0).all()
    column, row = np.rint(places / world.cell_m).astype(int).T
    assert np.median(abs(current[world.fields["water_kind"][row, column] == 2]).sum(axis=1)) == 0


def test_low_poly_waves_move_the_facets_and_spare_the_shore(blender):
    generate(blender, preset="low-poly-island", resolution=65)
    sea, heights = blender.data.objects["Orogen Sea"], []
    for frame in (1, 20):
        blender.context.scene.frame_set(frame)
        heights.append(
            vertices(sea.evaluated_get(blender.context.evaluated_depsgraph_get()).data)[:, 2]
        )
    assert abs(heights[0] - heights[1]).mean() > 0.2
    assert not heights[0][[each.value < 0 for each in sea.data.attributes["depth"].data]].any()
    assert not any(face.use_smooth for face in sea.data.polygons)


def test_a_saved_blend_renders_moving_water_without_the_add_on(blender, tmp_path):
    world = orogen.generate(
        resolution=129, settings={**FEW, "water.rivers": 0.8, "water.width_m": 60}
    )
    orogen.add_to_scene(world)
    blender.ops.orogen.set_up_shot()
    river = world.features["rivers"][0]["points"]
    # The camera stands over the water as it is drawn, which is a ramp at a fall.
    x, y, _ = np.array([river[len(river) // 2]]).T
    place = np.r_[x, y, Lattice(world.fields["water_level"], world.cell_m).heights(x, y)]
    blender.context.scene["river"] = (place - world.grid.centre_m).tolist()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    code = """
import sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1] + "/a.blend", use_scripts=False)
scene = bpy.context.scene
assert not hasattr(scene, "orogen") and "orogen" not in sys.modules
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 2, False
scene.render.resolution_x, scene.render.resolution_y = 96, 54
def shoot(name, frame):
    scene.frame_set(frame)
    scene.render.filepath = f"{sys.argv[1]}/{name}{frame}.png"
    bpy.ops.render.render(write_still=True)
shoot("whole", 1)
scene.camera.data.clip_start = 0.1
for name, (x, y, z) in (("sea", (9000, 0, 0)), ("river", scene["river"]), ("sky", (0, 0, 3000))):
    scene.camera.location = x, y, z + 2
    scene.camera.rotation_euler = 3 if name == "sky" else 1.1, 0, 0
    shoot(name, 1), shoot(name, 30)
"""
    run_python(code, tmp_path)

    def picture(name):
        return np.asarray(Image.open(tmp_path / f"{name}.png").convert("RGB"), float)

    red, green, blue = picture("whole1").transpose(2, 0, 1)
    assert 0.08 < ((green > blue) & (green > red)).mean() < 0.6
    assert (blue > red + 20).mean() > 0.3
    for name in ("sea", "river"):
        assert abs(picture(f"{name}1") - picture(f"{name}30")).mean() > 1
    assert abs(picture("sky1") - picture("sky30")).mean() < 0.1


def test_an_unknown_view_is_refused_before_rendering(island, tmp_path):
    with pytest.raises(orogen.OrogenError, match="Did you mean 'ground'"):
        orogen.render(island, tmp_path / "a.png", view="grund")


def test_the_gallery_shows_every_preset_in_small_files():
    gallery = runpy.run_path(str(ROOT / "tools/gallery.py"))
    page = (ROOT / "docs/gallery.md").read_text(encoding="utf-8")
    assert page == gallery["page"](orogen.list_presets())
    for name in PRESETS:
        for view in (each for row in gallery["rows_of"](name) for each in row):
            assert 10_000 < (ROOT / f"docs/gallery/{name}-{view}.jpg").stat().st_size < 200_000
