"""A terrain that was saved without a base keeps the land that its meshes hold."""

import json

import numpy as np
import pytest
from editing import add, generate, recipe, sculpt, select
from local_edits import margin_m
from PIL import Image
from support import ROOT, assert_same_world, vertices
from surfaces import colours, exported_heights, reopened, stored_world

import orogen
from orogen.generators.core.packing import pack
from orogen.generators.views.display import display_of
from orogen.operators.status import STATUS
from orogen.operators.tasks import Preview


def opened(blender, name):
    blender.ops.wm.open_mainfile(filepath=str(ROOT / f"tests/stored/scene-1-{name}.blend"))
    select(blender, terrain := blender.data.objects["Orogen Terrain"])
    return terrain


def remains_of(blender, terrain):
    from orogen.scene.edit.remains import base_or_remains
    from orogen.scene.edit.sidebar import terrain_layers

    return base_or_remains(terrain_layers(terrain, blender.context.scene))


def in_order(points):
    return points[np.lexsort(points.round(1).T[::-1])]


@pytest.mark.parametrize("name", ["smooth", "low-poly"])
def test_a_new_colour_keeps_the_land_and_all_that_is_on_it(blender, tmp_path, name):
    terrain = opened(blender, name)
    roles = ("terrain", "conifer", "broadleaf", "building", "town", "gate", "caves")
    parts = [e.name for e in (terrain, *terrain.children) if e.get("orogen_role") in roles]
    before = {each: vertices(blender.data.objects[each].data) for each in parts}
    for grass in ((1, 0, 1), (0, 0, 1)):
        former, blender.context.scene.orogen.colour.greenery = colours(terrain.data), grass
        generate(blender)
        assert not np.array_equal(colours(terrain.data), former)
        for each, points in before.items():
            now = vertices(blender.data.objects[each].data)
            np.testing.assert_allclose(in_order(now), in_order(points), atol=2e-3, err_msg=each)
        terrain = reopened(blender, tmp_path)


@pytest.mark.parametrize("name", ["smooth", "playable", "caves"])
def test_the_recovered_world_is_the_one_that_was_shown(blender, tmp_path, name):
    from orogen.scene.editing import replace_world

    # As the release showed it: without a base, and so with exact attributes.
    world = stored_world(name, tmp_path)
    terrain = replace_world(display_of(world), blender.context.scene, new=False)
    found = remains_of(blender, terrain).open(orogen.Cache()).base
    for field, values in world.fields.items():
        np.testing.assert_allclose(found.fields[field], values, atol=2e-3, err_msg=field)
    for species, rows in world.scatter.items():
        np.testing.assert_allclose(found.scatter[species], rows, atol=2e-3)
    features = found.features
    # Rivers are traced again, and waterfalls are read off them.
    for kind in world.features.keys() - {"rivers", "waterfalls", "crossings", "cave_zones"}:
        assert len(features[kind]) == len(world.features[kind]), kind
    assert features["rivers"]


def test_an_export_has_the_land_with_sculpting_and_paint(blender, tmp_path):
    terrain = opened(blender, "smooth")
    land = sculpt(terrain, 40, x=0, y=0)
    (painted := colours(terrain.data))[:49] = 1, 0, 0, 1
    terrain.data.attributes["Colour"].data.foreach_set("color", painted.ravel())
    np.testing.assert_allclose(exported_heights(blender, tmp_path).ravel(), land[:, 2], atol=3e-3)
    picture = np.asarray(Image.open(tmp_path / "maps/colour.png"))[..., :3]
    is_red = (picture == (255, 0, 0)).all(axis=-1)
    assert is_red[-1].all() and not is_red[: len(picture) // 2].any()
    assert not blender.data.texts


def assert_same_but_for_the_margin(terrain, land, cell_m):
    """In the margin of a hill at the middle, a river that it turns aside cuts a new bed."""
    away = np.hypot(*land.T[:2])
    fixed = (away < 495) | (away > 500 + margin_m(cell_m))
    np.testing.assert_allclose(vertices(terrain.data)[fixed], land[fixed], atol=5e-3)


@pytest.mark.parametrize("is_captured_earlier", [False, True])
def test_sculpting_is_added_to_the_old_land_once(blender, tmp_path, is_captured_earlier):
    terrain = opened(blender, "smooth")
    plain, land = vertices(terrain.data), sculpt(terrain, 40, x=0, y=0)
    if is_captured_earlier:
        # As the release left a file after Capture Sculpting.
        blender.ops.orogen.capture_sculpt()
        del terrain["orogen_base"]
    for _ in range(2):
        assert_same_but_for_the_margin(generate(blender), land, 25)
    blender.context.scene.orogen.layers[-1].settings.mute = True
    np.testing.assert_allclose(vertices(generate(blender).data), plain, atol=5e-3)


def test_sculpting_at_a_higher_resolution_comes_back_exactly(blender):
    opened(blender, "smooth")
    land = sculpt(generate(blender, resolution=97), 40, x=0, y=0)
    assert_same_but_for_the_margin(generate(blender), land, 12.5)


def test_a_new_brush_stays_local_on_the_old_land(blender):
    land = vertices(opened(blender, "smooth").data)
    handle = add(blender, "brush").target
    handle.location.xy, handle.scale = (100, 0), (100, 100, 30)
    for x in (100, -100):
        handle.location.x = x
        moved = (vertices(generate(blender).data) != land).any(axis=1)
        assert moved.any()
        assert np.hypot(land[moved, 0] - x, land[moved, 1]).max() < 100 + margin_m(25)


def test_pinned_old_land_takes_new_edits_but_no_change_to_those_in_it(blender):
    land, sidebar = vertices(opened(blender, "low-poly").data), blender.context.scene.orogen
    former = next(each.target for each in sidebar.layers if each.kind == "brush")
    sidebar.keep_land = True
    add(blender, "brush")
    assert 0 < (vertices(generate(blender, seed=99).data) != land).any(axis=1).mean() < 0.3
    former.location.x += 50
    with pytest.raises(RuntimeError, match="worked into the land"):
        generate(blender)


@pytest.mark.parametrize("name", ["smooth", "low-poly", "playable", "caves"])
def test_a_released_folder_takes_an_edit_and_gives_it_back(name, tmp_path):
    world = stored_world(name, tmp_path)
    radius_m, own = world.grid.size_m / 12, world.recipe["layers"]
    brush = {"kind": "brush", "radius_m": radius_m, "height_m": radius_m / 3}
    orogen.save(
        orogen.generate(base=world, settings={"layers": [*own, brush]}), tmp_path / "edited"
    )
    edited = orogen.load(tmp_path / "edited")
    moved = edited.fields["height"] != world.fields["height"]
    assert 0 < moved.mean() < 0.3
    assert_same_world(orogen.generate(base=edited, settings={"layers": own}), world)


def test_a_painted_biome_lies_on_the_old_land(blender):
    from orogen.scene.data.fields import vertex_field

    terrain, desert = opened(blender, "smooth"), 14
    land, before = vertices(terrain.data), vertex_field(terrain.data, "biome").reshape(49, 49)
    (paint := np.zeros((49, 49), np.float32))[:, 30:] = desert
    blender.context.scene.orogen.biomes.paint = pack(paint)
    np.testing.assert_array_equal(vertices(generate(blender).data), land)
    after = vertex_field(terrain.data, "biome").reshape(49, 49)
    assert (after[:, 30:] == desert).sum() > 100 > (before == desert).sum()
    np.testing.assert_array_equal(after[:, :15], before[:, :15])


def test_a_new_shape_makes_new_land_with_the_sculpting_and_says_so(blender):
    terrain = opened(blender, "smooth")
    blender.context.scene.orogen.layers[0].settings.mute = True
    land = sculpt(terrain, 40, x=0, y=0)
    generate(blender, seed=77)
    assert "earlier Orogen" in STATUS.message
    made = orogen.generate(recipe=recipe(terrain))
    np.testing.assert_array_equal(vertices(terrain.data)[:, 2], made.fields["height"].ravel())
    assert not np.allclose(vertices(terrain.data), land, atol=1)
    assert json.loads(terrain["orogen_recipe"])["layers"][-1]["kind"] == "sculpt"


def test_a_preview_of_a_colour_shows_the_old_land(blender):
    terrain = opened(blender, "smooth")
    changed = recipe(terrain).changed({"colour.greenery": "#ff00ff"})
    shown = Preview(changed, True, remains_of(blender, terrain)).run(lambda *_: 0, orogen.Cache())
    np.testing.assert_array_equal(shown.land.vertices, vertices(terrain.data))


@pytest.mark.parametrize("spared", ["nothing", "path road street wall bridge"])
def test_the_land_is_kept_although_its_parts_were_deleted(blender, tmp_path, spared):
    terrain = opened(blender, "smooth")
    land = vertices(terrain.data)
    for each in terrain.children:
        if each["orogen_role"] not in ("handle", *spared.split()):
            blender.data.objects.remove(each)
    np.testing.assert_allclose(exported_heights(blender, tmp_path).ravel(), land[:, 2], atol=3e-3)
    blender.context.scene.orogen.colour.greenery = (1, 0, 1)
    np.testing.assert_array_equal(vertices(generate(blender).data), land)


def test_a_mesh_that_has_lost_a_field_is_not_silently_replaced(blender):
    terrain = opened(blender, "smooth")
    terrain.data.attributes.remove(terrain.data.attributes["orogen_rain"])
    with pytest.raises(RuntimeError, match=r"lost the attribute orogen_rain.*Generate Afresh"):
        generate(blender)
