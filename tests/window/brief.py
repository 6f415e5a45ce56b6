"""Follows the manual's guide "A fjord to a brief" with clicks and keys, and takes its pictures."""

import math
import time

import bpy
import numpy as np
from hands import (
    SCREENSHOTS,
    click,
    look_at,
    own,
    pick_from_menu,
    place,
    screenshot,
    settle,
    show_only,
    status,
    type_into,
)
from texture_sets import write_rock_set
from watching import choose, made, points, press_generate, sidebar, terrain

# Where the artist clicks, in metres from the map's middle.
FALL, FLAT = (-1390, -1440), (-1037, -1775)
ROAD = (-1002, -1740), (-690, -2440), (-680, -3110)


def _place_things():
    yield from look_at((-950, -1950, 150), 3300, bearing_degrees=45, tilt_degrees=52)
    yield from show_only("water")
    yield from place("waterfall", FALL)
    yield from type_into("drop_m", 250)
    yield from show_only("game")
    yield from place("village", FLAT)
    yield from look_at((-800, -2250, 150), 3300, bearing_degrees=65, tilt_degrees=35)
    yield from place("road", *ROAD)
    yield from press_generate()
    assert not status().warning, status()
    yield from screenshot("fjord-road")


def _add_trees():
    yield from show_only("plants")
    yield from type_into("trees", 0)
    menu = [each for each in own("generators.schema.species").CATALOGUE if each != "boulder"]
    yield from pick_from_menu("add_species", menu.index("birch"))
    yield from type_into("height_m[1]", 250, 40)
    yield from type_into("slope_degrees[1]", 50, 40)
    yield from pick_from_menu("add_species", menu.index("pine"), 20)
    yield from type_into("height_m[0]", 200, 120)
    yield from type_into("height_m[1]", 800, 40)
    yield from type_into("slope_degrees[1]", 50, 40)


def _add_rock(folder):
    yield from show_only("surface")
    yield from pick_from_menu("add_materials", 0)
    yield from type_into("textures", folder)
    yield from type_into("size_m", 30)


def _check_the_world():
    stored = own("scene.edit.remains").stored_base(terrain())
    recipe = own("scene.builders.terrain").stored_recipe(terrain())
    features = own("formats.bases.keeping").terrain_world(recipe, stored).features
    corner = np.full(2, made("shape.size_m") / 2)
    falls = [e for e in features["waterfalls"] if math.dist(e["position"][:2], corner + FALL) < 150]
    assert 250 in [round(each["drop_m"]) for each in falls]
    (town,) = features["sites"]
    assert math.dist(town["position"][:2], corner + FLAT) < 150 and len(features["buildings"]) > 15
    (road,) = (each for each in features["paths"] if each["kind"] == "road")
    heights = np.array(road["points"])[:, 2]
    assert heights.max() > 300 + max(heights[0], heights[-1]) and road["steepest"] <= 0.121
    birches, pines = (points(bpy.data.objects[f"Orogen {e}"])[:, 2] for e in ("Birch", "Pine"))
    assert min(len(birches), len(pines)) > 1000 and birches.max() <= 250 and pines.min() >= 200
    assert len(own("scene.builders.materials.texture_sets").packed_sets()) == 1


def a_fjord_is_made_to_a_brief():
    write_rock_set(SCREENSHOTS / "my_rock")
    bpy.ops.wm.save_as_mainfile(filepath=str(SCREENSHOTS / "fjord.blend"))
    started = time.perf_counter()
    yield from pick_from_menu("preset", list(own("formats.presets").list_presets()).index("fjords"))
    assert sidebar().preset == "fjords"
    choose(1025)
    yield from press_generate()
    yield from screenshot("fjord-start")
    yield from _place_things()
    yield from _add_trees()
    yield from settle()
    yield from screenshot("fjord-trees")
    yield from _add_rock("//my_rock")
    yield from press_generate()
    yield from look_at((-1000, -1800, 230), 1500, bearing_degrees=42, tilt_degrees=84)
    yield from screenshot("fjord-rock")
    yield from show_only("light")
    yield from click("set_up_shot")
    yield from look_at((-1000, -1820, 250), 1350, bearing_degrees=46, tilt_degrees=88)
    yield from click("camera_to_view")
    yield from type_into("rotation_euler[2]", -55)
    seconds = time.perf_counter() - started
    _check_the_world()
    bpy.ops.wm.save_mainfile()
    return {"The whole brief": seconds}
