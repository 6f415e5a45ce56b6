"""The preview's parts that need no window. tests/window has the rest."""

import time

import numpy as np
import psutil
import pytest
from editing import add, generate, paint, recipe, sculpt
from support import PRESETS, data_blocks, vertices

import orogen
from orogen.formats.presets import read_preset
from orogen.generators.pipeline.preview_recipes import preview_recipe
from orogen.operators.tasks import Preview


def stand_in(blender, terrain, **changes):
    from orogen.scene.edit.preview_object import show_preview_object

    display = Preview(recipe(terrain).changed(changes), True).run(lambda *_: None, orogen.Cache())
    return show_preview_object(display, blender.context.view_layer, terrain)


def test_a_stand_in_hides_the_terrain_and_leaves_no_trace(blender, sidebar):
    from orogen.scene.builders.terrain import terrains
    from orogen.scene.edit.preview_object import remove_preview_objects

    terrain, objects = generate(blender), blender.data.objects
    terrain.select_set(True)
    objects["Orogen Grass"].hide_set(True)
    points, before = sculpt(terrain, 40), data_blocks(blender)
    seen = {each for each in objects if each.visible_get()}
    root = stand_in(blender, terrain, seed=2)
    assert stand_in(blender, terrain, seed=3) == root
    assert root.visible_get() and not any(each.visible_get() for each in seen)
    assert all(each.hide_render for each in (root, *root.children))
    assert terrains(blender.context.scene) == [terrain]
    terrain.name = "Renamed"
    assert remove_preview_objects()
    terrain.name = "Orogen Terrain"
    assert data_blocks(blender) == before
    assert {each for each in objects if each.visible_get()} == seen
    assert terrain.select_get() and np.array_equal(vertices(terrain.data), points)


@pytest.mark.parametrize("style", ["smooth", "low-poly"])
def test_a_recoloured_stand_in_equals_a_new_one(blender, sidebar, style):
    from orogen.scene.data.meshes import read_values
    from orogen.scene.edit.preview_object import remove_preview_objects

    def colours(root):
        meshes = [e.data for e in (root, *root.children) if e.data.polygons]
        names = [sorted(each.attributes.keys()) for each in meshes]
        return names, np.vstack([read_values(e.attributes["Colour"], "color", 4) for e in meshes])

    sidebar.mesh.style, changes = style, {"colour.greenery": "#ff0000", "colour.deep_m": 3}
    _, first = colours(stand_in(blender, terrain := generate(blender)))
    names, updated = colours(stand_in(blender, terrain, **changes))
    remove_preview_objects()
    new_names, new = colours(stand_in(blender, terrain, **changes))
    assert names == new_names and np.array_equal(updated, new) and not np.array_equal(first, new)


def test_a_stand_in_has_the_attributes_that_its_material_reads(blender, sidebar):
    root = stand_in(blender, terrain := generate(blender), seed=sidebar.seed)
    nodes = root.data.materials[0].node_tree.nodes[:]
    for each in nodes:
        nodes += each.node_tree.nodes if each.type == "GROUP" else ()
    read = {each.attribute_name for each in nodes if each.type == "ATTRIBUTE"}
    assert len(read := read & {*terrain.data.attributes.keys()}) > 4
    assert read <= {*root.data.attributes.keys()}


def test_new_land_is_previewed_bare_and_then_planted(blender, sidebar):
    from orogen.operators.previewing import PREVIEW
    from orogen.scene.builders.plants.stands import stands
    from orogen.scene.edit.preview_object import find_preview_object

    def plants_after_each_job():
        scene, counts, deadline = blender.context.scene, [], time.monotonic() + 300
        PREVIEW.schedule_check()
        while PREVIEW.is_busy and time.monotonic() < deadline:
            job = PREVIEW.job
            PREVIEW.advance(blender.context)
            if job and job is not PREVIEW.job:
                found = stands(scene, find_preview_object(scene))
                counts.append(sum(len(points.data.vertices) for _, points in found))
            time.sleep(0.01)
        return counts

    generate(blender)
    assert plants_after_each_job() == []
    sidebar.seed = 2
    bare, planted = plants_after_each_job()
    assert bare == 0 < planted
    sidebar.colour.sand = 0.9, 0.2, 0.2
    assert plants_after_each_job() == [planted]


def test_a_stand_in_is_never_saved(blender, sidebar, tmp_path):
    stand_in(blender, generate(blender), seed=2)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    orogen.unregister()
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert "Orogen Preview" not in blender.data.objects
    assert blender.data.objects["Orogen Terrain"].visible_get()


def test_a_stand_in_in_an_autosave_goes_and_the_terrain_comes_back(blender, sidebar, tmp_path):
    stand_in(blender, generate(blender), seed=2)
    handlers = blender.app.handlers.save_pre
    kept, handlers[:] = handlers[:], []
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    handlers[:] = kept
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert "Orogen Preview" not in blender.data.objects
    assert blender.data.objects["Orogen Terrain"].visible_get()


def test_the_preview_reads_what_generate_will_make_and_stores_nothing(blender, sidebar):
    from orogen.scene.edit.pending import hand_edits, pending_recipe
    from orogen.scene.edit.sidebar import sidebar_recipe

    scene, terrain = blender.context.scene, generate(blender)
    moved, deleted, curve = (add(blender, kind).target for kind in ("brush", "volcano", "river"))
    add(blender, "perlin")
    paint(blender, terrain)
    blender.ops.object.mode_set(mode="OBJECT")
    sculpt(terrain, 40)
    moved.location.x, curve.location.y = 700, 150
    terrain.users_collection[0].objects.link(copy := moved.copy())
    copy.location.y = -900
    blender.data.objects.remove(deleted)
    blender.context.view_layer.update()
    stored = sidebar_recipe(scene)
    pending = pending_recipe(scene, hand_edits(scene, terrain))
    assert sidebar_recipe(scene) == stored
    kinds = [each["kind"] for each in pending["layers"]]
    assert kinds == ["brush", "brush", "river", "perlin", "sculpt"]
    assert pending == recipe(generate(blender))


def test_a_sketch_has_caves_only_while_they_are_being_changed():
    made = read_preset("island").changed({"caves.zones": 2})
    assert not preview_recipe(made.changed({"seed": 2}), made)["caves.zones"]
    assert preview_recipe(made.changed({"caves.rain": 0.1}), made)["caves.zones"]
    assert preview_recipe(made)["resolution"] == 257


def test_the_dice_and_the_contact_sheet_choose_seeds(blender, sidebar):
    from orogen.operators.seeds import SHEET

    blender.ops.orogen.pick_seed()
    assert sidebar.seed != 1
    blender.ops.orogen.pick_seed(seed=20)
    before = data_blocks(blender)
    blender.ops.orogen.contact_sheet()
    assert list(SHEET.icons) == list(range(20, 29))
    assert len({hash(each.image_pixels[:]) for each in SHEET._pictures.values()}) == 9
    assert (sidebar.seed, data_blocks(blender)) == (20, before)


def test_each_preset_has_a_thumbnail(blender):
    from orogen.ui.icons import thumbnail

    assert not any(isinstance(thumbnail(name), str) for name in PRESETS)
    assert thumbnail("mine") == "PRESET"


def test_the_estimate_grows_with_the_world_and_too_large_a_one_is_refused(blender, sidebar):
    from orogen.generators.views.chunks import Detail
    from orogen.generators.views.costs import memory_shortfall, scene_cost

    small, large, vast = (
        scene_cost(read_preset("island").changed({"resolution": each}).__getitem__, Detail())
        for each in (513, 4097, 300_000)
    )
    assert small.seconds < large.seconds and small.bytes < large.bytes
    assert large.in_chunks and not small.in_chunks
    assert not memory_shortfall(small) and "GB is available" in memory_shortfall(vast)
    with pytest.raises(RuntimeError, match="GB is available"):
        blender.ops.orogen.generate(resolution=300_000)
    assert not blender.data.objects


def test_a_hundred_regenerations_leak_neither_data_nor_memory(blender, sidebar):
    def regenerate(seeds):
        for seed in seeds:
            # Only the colours change, since the land is slow to make.
            sidebar.colour.sand = seed / 255, 0.5, 0.3
            generate(blender)
            blender.context.view_layer.update()
        blocks = data_blocks(blender), len(blender.data.images), len(blender.data.curves)
        return blocks, psutil.Process().memory_info().rss

    (blocks, memory), (later_blocks, later_memory) = regenerate(range(5)), regenerate(range(5, 105))
    assert later_blocks == blocks
    # A terrain with its plant models takes several megabytes.
    assert later_memory - memory < 40e6
