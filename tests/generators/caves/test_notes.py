"""What a user is told of a box that yields no caves."""

import warnings

import numpy as np
import pytest
from PIL import Image
from support import assert_same_world

import orogen
from orogen.cli import main
from orogen.generators.caves.notes import cave_notes
from orogen.generators.caves.zone_map import ZoneMap
from orogen.operators.status import STATUS

COAST = {"scatter.limit": 0, "caves.whole": False, "caves.voxel_m": 0.6}
BOX = {"kind": "caves", "y_m": -300, "radius_m": 150}
OFF = {f"caves.{name}": 0 for name in ("rain", "ledges", "waves", "arches", "streams", "slots")}
PLAIN = {"shape.height_m": 5, "shape.floor_m": 5, "shape.sea": False}


def told(settings, resolution=65):
    """Return a variant of sea-arches, and the warnings that came with it."""
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        world = orogen.generate("sea-arches", resolution=resolution, settings=COAST | settings)
    return world, [str(each.message) for each in said]


@pytest.mark.parametrize(
    ("box", "settings", "reason"),
    [
        ({"x_m": 9000}, {}, "off the map"),
        ({"radius_m": 20}, {}, "at least 64 m across"),
        ({"mask": "height", "mask_low_m": 5000}, {}, "no ground to carve"),
        ({"x_m": -530, "y_m": -530, "radius_m": 50}, {}, "under the sea"),
        ({"height_m": 0}, {}, "Make it deeper"),
        ({}, OFF, "are at 0"),
        ({"radius_m": 500, "y_m": 0}, {"caves.voxel_m": 5} | PLAIN, "larger than caves"),
        ({}, PLAIN, "too gentle"),
    ],
)
def test_a_box_that_yields_nothing_says_why(box, settings, reason):
    world, (note,) = told({"layers": [BOX | box]} | settings)
    assert "cave_zones" not in world.features
    assert reason in note
    assert f"y = {(BOX | box)['y_m']} m" in note


def test_only_the_idle_box_is_named_and_a_cached_or_stored_world_names_it_again(tmp_path):
    assert told({"layers": [BOX]})[1] == []
    # The first of these shares a zone with the box that is carved.
    idle = [BOX | {"y_m": -530, "x_m": -200, "radius_m": 90, "height_m": 0}, BOX | {"x_m": 9000}]
    world, notes = told({"layers": [BOX, *idle]})
    assert len(world.features["cave_zones"]) == 1
    assert sorted(each.split()[6] for each in notes) == ["-200", "9000"]
    world, notes = told({"layers": idle[1:]})
    assert told({"layers": idle[1:]})[1] == notes
    orogen.save(world, tmp_path)
    assert_same_world(stored := orogen.load(tmp_path), world)
    assert cave_notes(stored.arrays) == notes
    with pytest.warns(UserWarning, match="off the map"):
        orogen.generate(base=stored, box=(0, 0, 100, 100))


def test_a_search_for_cliffs_that_finds_none_says_so():
    (note,) = told({"caves.zones": 2} | PLAIN)[1]
    assert "no cliff" in note


def test_the_command_line_says_why(tmp_path, capsys):
    arguments = ["generate", "--resolution", "17", "--out", str(tmp_path)]
    main([*arguments, "--set", 'layers=[{"kind": "caves", "x_m": 90000}]'])
    assert "x = 90000 m, y = 0 m made nothing: it lies off the map" in capsys.readouterr().err


def test_the_sidebar_says_why(blender, plain):
    plain.caves.zones = 1
    blender.ops.orogen.generate()
    assert "Caves > Zones made nothing" in STATUS.message


def test_a_huge_map_plans_no_forms_that_its_voxels_cannot_show(monkeypatch):
    drawn, choose = [], ZoneMap.choose

    def counted(land, weights, count):
        drawn.append(count)
        assert count <= max(3 * land.top.size, 3000)
        return choose(land, weights, count)

    monkeypatch.setattr(ZoneMap, "choose", counted)
    huge = {"caves.whole": True, "shape.size_m": 500_000}
    (note,) = told(huge, resolution=33)[1]
    assert "Whole World" in note and "larger than caves" in note
    # These cliffs are taller than a voxel, so the shore is planned.
    told(huge | {"shape.height_m": 9000, "shape.floor_m": -1500, "shape.scale_m": 100_000})
    assert drawn


def test_the_mask_says_where_zones_lie_and_rock_is_carved(tmp_path):
    path = tmp_path / "mask.png"
    for name, halves in (("west", [255, 0]), ("east", [0, 255])):
        Image.fromarray(np.uint8([halves]).repeat(32, axis=1).repeat(64, axis=0)).save(path)
        for asked in ({"caves.zones": 1}, {"caves.whole": True, "caves.voxel_m": 1.25}):
            world, notes = told(asked | {"caves.mask": path})
            x = world.arrays["caves.vertices"][world.arrays["caves.change"] == 1, 0] - 600
            assert len(x) and not notes
            assert (x < 10).all() if name == "west" else (x > -10).all()
