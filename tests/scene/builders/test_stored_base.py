"""A terrain keeps its land in the .blend."""

import numpy as np
import pytest
from editing import generate, sculpt, select
from PIL import Image
from support import vertices
from surfaces import colours, evaluated, exported_heights, open_edges, reopened, stored_world

import orogen
from orogen.formats.bases.archive import read_arrays
from orogen.operators.status import STATUS


def test_the_land_outlives_its_heightmap_and_follows_a_changed_one(blender, sidebar, tmp_path):
    slope, path = np.add.outer(np.arange(33), np.arange(33)), tmp_path / "land.png"
    Image.fromarray((slope * 900).astype(np.uint16)).save(path)
    terrain = generate(blender, heightmap=str(path))
    land, before = vertices(terrain.data), colours(terrain.data)
    path.unlink()

    terrain = reopened(blender, tmp_path)
    np.testing.assert_allclose(exported_heights(blender, tmp_path).ravel(), land[:, 2], atol=1e-3)
    blender.context.scene.orogen.colour.greenery = (1, 0, 1)
    np.testing.assert_array_equal(vertices(generate(blender).data), land)
    assert not np.array_equal(colours(terrain.data), before)

    Image.fromarray((slope[::-1] * 900).astype(np.uint16)).save(path)
    turned = vertices(generate(blender).data)[:, 2].reshape(33, 33)
    np.testing.assert_allclose(turned[::-1].ravel(), land[:, 2], atol=0.1)


def test_a_lower_resolution_shows_the_same_land_until_it_is_made_afresh(blender, sidebar, tmp_path):
    first = orogen.generate(resolution=65, settings={"scatter.limit": 50})
    # No recipe gives this land, so it can only have been kept.
    marked = {**first.arrays, "height": first.arrays["height"] * np.float32(1.25)}
    land = vertices(orogen.add_to_scene(type(first)(first.recipe, first.grid, marked, {})).data)
    height = land[:, 2].reshape(65, 65)
    reopened(blender, tmp_path)

    coarser = vertices(generate(blender, resolution=33).data)[:, 2].reshape(33, 33)
    assert (coarser == height[::2, ::2]).mean() > 0.7
    np.testing.assert_allclose(exported_heights(blender, tmp_path), coarser, atol=1e-3)
    np.testing.assert_array_equal(vertices(generate(blender, resolution=65).data), land)
    assert "stored" in STATUS.message

    afresh = vertices(generate(blender, afresh=True).data)[:, 2]
    np.testing.assert_array_equal(afresh, first.fields["height"].ravel())
    # A draft is not refined, since the stages have more to give.
    finer = orogen.generate(resolution=129, settings={"scatter.limit": 50}).fields["height"]
    np.testing.assert_array_equal(
        vertices(generate(blender, resolution=129).data)[:, 2], finer.ravel()
    )
    afresh = vertices(generate(blender, resolution=65).data)[:, 2]
    assert not np.array_equal(vertices(generate(blender, seed=2).data)[:, 2], afresh)


def test_caves_stay_welded_at_a_lower_resolution(blender, tmp_path):
    terrain = orogen.add_to_scene(stored_world("caves", tmp_path))
    for resolution in (25, 13):
        generate(blender, resolution=resolution)
        assert len(evaluated(blender, terrain).polygons) > 2 * len(terrain.data.polygons)
        assert not open_edges(evaluated(blender, terrain))


def test_the_base_is_an_archive_that_lasts_as_long_as_its_terrains(blender, sidebar, tmp_path):
    terrain = generate(blender)
    (holder,) = blender.data.texts
    height = read_arrays(holder["piece 0"])["height"]
    np.testing.assert_array_equal(height.ravel(), vertices(terrain.data)[:, 2])
    generate(blender, seed=2)
    assert len(blender.data.texts) == 1
    select(blender, terrain)
    blender.ops.object.duplicate()
    generate(blender, seed=3)
    assert len({each["id"] for each in blender.data.texts}) == 2
    blender.data.objects.remove(terrain)
    reopened(blender, tmp_path)
    assert len(blender.data.texts) == 1


def test_a_damaged_base_is_refused_with_a_way_out(blender, sidebar):
    terrain = generate(blender)
    land, (holder,) = vertices(terrain.data), blender.data.texts
    holder["piece 0"] = holder["piece 0"][:5000]
    with pytest.raises(RuntimeError, match=r"damaged.*Generate Afresh"):
        generate(blender)
    np.testing.assert_array_equal(vertices(generate(blender, afresh=True).data), land)


def test_a_box_in_the_scene_exports_as_it_is_shown(blender, tmp_path):
    settings = {"scatter.limit": 50}
    box = orogen.generate(resolution=65, settings=settings, box=(0, -900, 900, 0), zoom=1)
    terrain = orogen.add_to_scene(box)
    np.testing.assert_allclose(exported_heights(blender, tmp_path), box.fields["height"], atol=1e-3)
    sculpt(terrain, 50, x=0, y=0)
    with pytest.raises(RuntimeError, match="shows a box"):
        generate(blender)


def test_the_land_and_the_rest_take_little_room_in_a_compressed_blend(blender, sidebar, tmp_path):
    def saved_bytes():
        blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "size.blend"), compress=True)
        return (tmp_path / "size.blend").stat().st_size

    terrain = generate(blender, resolution=257)
    assert not [each.name for each in blender.data.meshes if each.copy().validate()]
    whole = saved_bytes()
    terrain.data.clear_geometry()
    blender.data.texts.remove(blender.data.texts[0])
    rest = saved_bytes()
    # These are 54 bytes a sample and 8.7 MB, most of which is the plants' models.
    assert (whole - rest) / 257**2 < 57
    assert rest < 9.2e6


def test_undo_finds_the_former_base_wherever_the_new_one_lay_in_memory(blender, sidebar):
    from orogen.formats.bases.archive import read_header, write_archive
    from orogen.scene.builders.base import base_facts, read_base, store_base
    from orogen.scene.builders.terrain import find_terrain

    header = read_header(read_base(generate(blender, resolution=17)))

    def store(name):
        terrain = find_terrain(blender.context.scene)
        store_base(terrain, write_archive(header | {"id": name}, {}))
        return {key: value for key, value in terrain.items() if isinstance(value, str)}

    # Addresses repeat only by chance, so the terrain must differ in more than its pointer.
    assert store("one") != store("another")
    for number in range(40):
        store(f"{number} kept")
        # Only from the second push on can Blender find an object unchanged.
        blender.ops.ed.undo_push()
        blender.ops.ed.undo_push()
        store(f"{number} undone")
        blender.ops.ed.undo_push()
        blender.ops.ed.undo()
        assert base_facts(find_terrain(blender.context.scene)).id == f"{number} kept"
