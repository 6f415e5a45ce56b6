"""Scenarios of placing things, and of the lists of species and materials."""

import math
import tempfile
from pathlib import Path

import bpy
import numpy as np
from hands import (
    PACKAGE,
    click,
    click_on_land,
    own,
    pick_from_menu,
    place,
    point_at_viewport,
    press,
    screenshot,
    settle,
    show_only,
    status,
    toggle_panel,
    type_into,
)
from watching import generate, made, points, press_generate, sidebar, stand_in, terrain


def _gentle_land():
    """Return the x and y of the island's gentlest ground between 20 and 80 m, in the south."""
    found = points(terrain())
    slope = own("scene.data.fields").vertex_field(terrain().data, "slope")
    is_fit = (found[:, 2] > 20) & (found[:, 2] < 80) & (found[:, 1] < 0)
    return found[is_fit][slope[is_fit].argmin(), :2]


def a_pad_is_placed_by_a_click_moved_and_undone():
    yield from generate(129)
    spot = _gentle_land()
    yield from place("pad", spot)
    (layer,) = sidebar().layers
    assert math.dist(layer.target.location.xy, spot) < 40 and not status().prompt
    yield from settle()
    assert stand_in() and not status().warning, status()
    yield from type_into("scale[0]", 120)
    yield from type_into("location[2]", 55)
    yield from press_generate()
    land = points(terrain())
    assert set(land[np.hypot(*(land[:, :2] - layer.target.location.xy).T) < 115, 2]) == {55}
    yield from click("again=True")
    yield from click_on_land(spot[0] + 300, spot[1] + 200)
    assert math.dist(sidebar().layers[0].target.location.xy, np.add(spot, (300, 200))) < 80
    yield from press("Z", ctrl=True)
    assert math.dist(sidebar().layers[0].target.location.xy, spot) < 40
    yield from click("remove_layer", 20)
    assert not sidebar().layers


def placing_is_cancelled_by_escape_and_by_disabling_the_add_on():
    yield from generate()
    yield from show_only("game")
    yield from place("road", _gentle_land())
    assert "press Enter" in status().prompt
    yield from press("ESC")
    assert not sidebar().layers and not status().prompt
    yield from place("road", _gentle_land())
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    yield from point_at_viewport()
    yield from press("LEFTMOUSE")
    assert "Orogen Road" not in bpy.data.objects


def a_village_in_the_sea_is_left_out_with_the_reason():
    yield from generate(129)
    yield from show_only("game")
    yield from place("village", (-2200, 1500))
    yield from settle()
    assert "cannot be placed" in status().warning, status()
    yield from press_generate()
    assert "Village" in status().warning and "under water" in status().warning
    yield from screenshot("cannot-place")
    yield from click("again=True")
    yield from click_on_land(*_gentle_land())
    yield from press_generate()
    assert not status().warning and len(points(bpy.data.objects["Orogen Building"])) > 3


def a_lake_and_a_pinned_start_are_placed():
    sidebar().regions.count = 4
    yield from generate(257)
    spot = _gentle_land()
    yield from show_only("game")
    yield from place("pin", spot)
    yield from show_only("water")
    yield from place("lake", _gentle_land() * 0.6)
    yield from press_generate()
    assert not status().warning, status()
    assert [each["kind"] for each in made("layers")] == ["pin", "lake"]
    assert np.hypot(*(points(bpy.data.objects["Orogen Start"])[0, :2] - spot)) < 80


def a_species_is_added_ruled_painted_and_removed():
    yield from generate(129)
    yield from show_only("plants")
    yield from pick_from_menu("add_species", 2)
    (name,) = (each.name for each in sidebar().species)
    yield from type_into("height_m[1]", 150, 40)
    yield from press_generate()
    plants = points(bpy.data.objects[f"Orogen {name}"])
    assert len(plants) > 100 and plants[:, 2].max() <= 150
    yield from toggle_panel("species_rules")
    yield from screenshot("species")
    yield from click("brush='here'")
    assert bpy.context.mode == "PAINT_VERTEX"
    canvas = terrain().data.color_attributes.active_color
    colours = own("scene.data.meshes").read_values(canvas, "color", 4)
    colours[points(terrain())[:, 0] > 0] = 0, 1, 0.1, 1
    canvas.data.foreach_set("color", colours.ravel())
    yield from press_generate()
    assert points(bpy.data.objects[f"Orogen {name}"])[:, 0].min() > -40
    yield from click("remove_entry", 20)
    yield from press_generate()
    assert made("species") == ()


def a_folder_without_textures_is_refused_with_the_reason():
    yield from generate()
    yield from show_only("surface")
    yield from pick_from_menu("add_materials", 0)
    with tempfile.TemporaryDirectory() as folder:
        yield from type_into("textures", folder)
        yield from click("orogen.generate()")
        yield from settle()
        assert status().failed and Path(folder).name in status().message
    assert made("materials") == ()
