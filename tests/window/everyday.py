"""Scenarios of ordinary use. They also take the manual's screenshots."""

import json
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from hands import (
    click,
    drag,
    in_region,
    is_idle,
    move,
    own,
    point_at,
    point_at_viewport,
    press,
    region,
    screenshot,
    settle,
    show_only,
    status,
    toggle_panel,
    turns,
    until,
)
from watching import (
    choose,
    data_blocks,
    generate,
    job_folders,
    made,
    points,
    sidebar,
    stand_in,
    terrain,
    workers,
)


def the_first_run_compiles_in_the_worker_and_says_so():
    yield from screenshot("first-sight")
    choose(513)
    yield from click("orogen.generate()")
    yield from until(lambda: "Compiling" in status().message)
    yield from screenshot("compiling")
    assert status().running and workers()
    yield from settle(800)
    assert len(points(terrain())) == 513**2
    assert not own("generators.algorithms.noise.perlin")._sum_octaves.signatures


def a_coarse_result_comes_first_and_sharpens():
    choose(1025, seed=5)
    stages, shares = set(), []

    def note():
        if status().running:
            stages.add(status().stage)
            shares.append(status().done)
        return stand_in() or not status().running

    yield from click("orogen.generate()")
    yield from until(note)
    assert len(points(stand_in())) == 257**2 and not terrain()
    yield from until(lambda: note() is True and is_idle())
    assert len(points(terrain())) == 1025**2 and not stand_in()
    assert len(stages) > 1 and shares == sorted(shares) and shares[-1] > 0
    assert "Orogen Sea" in bpy.data.objects


def escape_cancels_and_keeps_the_scene():
    yield from generate()
    choose(2049, seed=2)
    before, blocks = points(terrain()), data_blocks()
    yield from click("orogen.generate()")
    yield from until(stand_in)
    yield from screenshot("running")
    busy = own("operators.processes").FULL.start()
    started = time.perf_counter()
    yield from press("ESC", wait=False)
    yield from until(lambda: not status().running)
    seconds = time.perf_counter() - started
    yield from until(lambda: busy.poll() is not None, 5)
    yield from settle()
    assert status().message == "Cancelled" and not job_folders()
    assert data_blocks() == blocks and terrain().visible_get()
    assert np.array_equal(points(terrain()), before)
    return {"Esc, with the next frame": seconds}


def _previewed(change):
    yield from change
    yield from settle()
    assert stand_in() and not terrain().visible_get(), status()
    colours = own("scene.data.meshes").read_values(stand_in().data.attributes["Colour"], "color", 4)
    return points(stand_in()), colours


def _setting(group, name, value):
    setattr(group, name, value)
    yield


def _bend_curve():
    mapping = sidebar().shape.curve.nodes[0].mapping
    mapping.curves[0].points[-1].location.y = 0.5
    # As the widget does.
    sidebar().shape.curve.update_tag()
    yield


def sliders_colours_and_curves_are_previewed():
    yield from generate(385)
    with in_region():
        bpy.ops.orogen.edit_curves()
    yield from settle()
    before, blocks = points(terrain()), data_blocks()
    assert not stand_in()
    land, colours = yield from _previewed(drag("size_m", 60))
    assert len(land) == 257**2 and sidebar().shape.size_m != 5000
    assert np.ptp(land[:, 0]) == np.float32(sidebar().shape.size_m)
    same, painted = yield from _previewed(_setting(sidebar().colour, "greenery", (0.7, 0.4, 0.1)))
    assert np.array_equal(same, land) and not np.array_equal(painted, colours)
    lower, _ = yield from _previewed(_bend_curve())
    assert lower[:, 2].max() < 0.9 * land[:, 2].max()
    yield from click("dismiss_preview", 28)
    yield from settle()
    assert data_blocks() == blocks and np.array_equal(points(terrain()), before)
    yield from _previewed(click("pick_seed", 42))
    yield from click("orogen.generate()")
    yield from settle()
    assert not stand_in() and terrain().visible_get() and made("seed") == sidebar().seed != 1


def _slide(x, y):
    main = region("WINDOW")
    yield from point_at_viewport()
    yield from press("G")
    for share in (0.3, 0.6, 1):
        yield from move(main.x + main.width / 3 + share * x, main.y + main.height / 2 + share * y)
    yield from press("RET")


def a_brush_is_previewed_as_it_moves():
    yield from generate(257)
    for kind in ("river", "volcano"):
        with in_region():
            bpy.ops.orogen.add_layer(kind=kind)
    handle = sidebar().layers[-1].target
    handle.scale.z = 950
    for _ in range(2):
        land, _ = yield from _previewed(_slide(60, -20))
        assert np.hypot(*(land[land[:, 2].argmax(), :2] - handle.location.xy)) < 300
    assert handle.location.x > 500
    yield from turns(30)
    assert is_idle()
    yield from toggle_panel("layers")
    yield from screenshot("shaping")


def keep_this_land_holds_back_a_new_seed():
    yield from generate()
    land = points(terrain())
    for is_pinned in (True, False):
        yield from click("keep_land")
        assert sidebar().keep_land == is_pinned
        sidebar().seed = 2
        yield from click("orogen.generate()")
        yield from settle()
        assert np.array_equal(points(terrain()), land) == is_pinned


def _fine_land():
    """Return the x and y of the vertices that are drawn between the terrain's own."""
    drawn = points(terrain().evaluated_get(bpy.context.evaluated_depsgraph_get()))[:, :2]
    cells = drawn / (5000 / 128)
    return drawn[(abs(cells - cells.round()) > 0.01).any(axis=1)]


def _assert_refined_around(box):
    yield from settle()
    fine = _fine_land()
    corners = np.array(box.location.xy) + np.outer([-1, 1], box.scale.xy)
    assert np.allclose([fine.min(axis=0), fine.max(axis=0)], corners, atol=40)


def a_detail_box_is_followed_through_drags_generate_and_undo():
    yield from generate(129)
    bpy.context.scene.orogen_view.detail_vertices = 30_000
    yield from toggle_panel("detail")
    yield from click("add_detail_box")
    yield from _assert_refined_around(bpy.context.active_object)
    yield from _slide(60, -20)
    yield from _assert_refined_around(box := bpy.context.active_object)
    assert box.location.x > 200 and len(workers()) > 1
    yield from screenshot("detail-panel")
    for modifiers, is_moved in (({}, False), ({"shift": True}, True)):
        yield from press("Z", ctrl=True, **modifiers)
        yield from _assert_refined_around(box := bpy.context.active_object)
        assert (box.location.x > 200) == is_moved
    yield from toggle_panel("detail")
    yield from generate(129, seed=2)
    yield from _assert_refined_around(bpy.data.objects["Orogen Detail Box"])
    yield from point_at_viewport()
    yield from press("DEL")
    yield from settle()
    assert not len(_fine_land())
    for _ in range(2):
        yield from press("Z", ctrl=True)
        yield from _assert_refined_around(bpy.data.objects["Orogen Detail Box"])


def a_seed_is_picked_by_eye():
    choose()
    yield from click("contact_sheet", 20)
    yield from settle()
    yield from screenshot("contact-sheet")
    yield from click("pick_seed(seed=4)", 180)
    assert sidebar().seed == 4
    yield from click("close_contact_sheet", 28)
    assert not own("operators.seeds").SHEET.icons and not terrain()


def a_preset_is_picked_by_its_thumbnail():
    side = region()
    yield from move(side.x + side.width / 2, side.y + side.height - 150)
    yield from press("LEFTMOUSE")
    yield from turns(100)
    yield from screenshot("presets")
    yield from move(side.x + side.width / 2, side.y + side.height - 290)
    yield from press("LEFTMOUSE")
    assert sidebar().preset != "island"
    shown = own("scene.edit.sidebar").sidebar_recipe(bpy.context.scene)
    assert shown == own("formats.presets").read_preset(sidebar().preset)


def too_large_a_world_is_refused_in_the_sidebar():
    choose(200_001)
    yield from point_at("resolution")
    yield from screenshot("refusal")
    with in_region():
        try:
            bpy.ops.orogen.generate("INVOKE_DEFAULT")
        except RuntimeError as error:
            assert "GB is available" in str(error)
    assert status().failed and not status().running and not terrain()


def a_level_is_exported():
    yield from generate(257)
    with tempfile.TemporaryDirectory() as folder:
        yield from show_only("export")
        yield from screenshot("export")
        bpy.context.scene.orogen_export.directory = folder
        yield from click("orogen.export()")
        yield from settle()
        assert json.loads(Path(folder, "level.json").read_bytes())["chunks"]


def every_panel_draws():
    switches = {"regions.count": 4, "canyons.depth_m": 100, "caves.zones": 1, "volcanoes.count": 1}
    sidebar().preset = "strategy-map"
    own("scene.edit.sidebar").write_settings(bpy.context.scene, switches)
    for name, main in own("ui.panels").MAIN.items():
        yield from show_only(name)
        yield from screenshot(f"panel-{name}")
        last = ""
        for part in main.parts:
            if part not in (own("ui.play").ElapsedPanel, own("ui.play").PropsPanel):
                own_name = getattr(part, "bl_idname", part).removeprefix("OROGEN_PT_")
                yield from toggle_panel(own_name, last)
                yield from toggle_panel(last := own_name)
