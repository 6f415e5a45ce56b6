"""A world from cached results equals a fresh one, and a change reruns no more than it must."""

import weakref
from functools import partial

import numpy as np
import pytest
from PIL import Image
from support import assert_same_world, hills, other_value

import orogen
from orogen.formats.presets import read_preset
from orogen.generators.core import grid
from orogen.generators.core.packing import pack
from orogen.generators.pipeline.recipe import SPECS
from orogen.generators.terrain.erosion.valleys import uplift
from orogen.generators.terrain.layers.stack import KINDS

RASTER = pack(np.where(hills(1, 9, 9) > 300, 1, 0).astype(np.float32))
LAYERS = [
    {"kind": "mountain", "x_m": 300},
    {"kind": "brush", "erosion": "none"},
    {"kind": "sculpt", "heights": RASTER},
]
SMALL = {"resolution": 33, "scatter.limit": 100, "water.rivers": 0.1}
GAME = {"history.peoples": 2, "resources.provinces": 2, "factions.count": 2, "cells.count": 300}
# Small worlds in which settings matter: what their keys start with, a preset and its changes.
WORLDS = {
    "caves": ("caves.", "sea-arches", {"resolution": 65, "caves.whole": False, "caves.zones": 1}),
    "playable": (
        "regions. paths. sites. walking. cells. resources. factions. history.",
        "rpg-world",
        {"resolution": 65, "regions.count": 4, **GAME},
    ),
    "continents": (
        "shape.cont shape.ocean shape.mountains shape.cells shape.relax shape.plates shape.coll",
        "continents",
        {},
    ),
    "biomes": (
        "biomes.",
        "island",
        {"biomes.shaping": 0.5, "climate.span_degrees": 90, "erosion.strength": 0},
    ),
    "facets": ("mesh.", "low-poly-island", {}),
    "layers": ("layers.", "island", {"layers": LAYERS}),
    "heightmap": ("heightmap shape.file_", "island", {"heightmap": "land.r16"}),
    "others": ("", "island", {"dunes.cover": 0.3, "erosion.glaciers": 0.5, "water.rivers": 0.3}),
}


def world_for(key):
    """Return the name of the first world that takes a setting."""
    prefixes = {name: tuple(words.split(" ")) for name, (words, _, _) in WORLDS.items()}
    return next(name for name in WORLDS if key.startswith(prefixes[name]))


def settings_of(recipe):
    """Yield every setting's key, declaration and value, and those of the recipe's layers."""
    yield from ((key, spec, recipe[key]) for key, spec in SPECS.items())
    for number, layer in enumerate(recipe["layers"], start=1):
        for name, spec in KINDS[layer["kind"]].specs().items():
            if spec.matters(layer.get):
                yield f"layers.{number}.{name}", spec, layer[name]


def outcome(recipe, cache):
    try:
        return orogen.generate(recipe=recipe, cache=cache)
    except orogen.OrogenError as error:
        return str(error)


def differ(one, other):
    return one.arrays.keys() != other.arrays.keys() or not all(
        np.array_equal(values, other.arrays[name]) for name, values in one.arrays.items()
    )


@pytest.fixture
def small_coarse_grid(monkeypatch):
    """A thousand worlds would take several minutes if their valleys were solved on 257 samples."""
    monkeypatch.setattr(grid, "COARSE_RESOLUTION", 33)
    monkeypatch.setattr(uplift, "_STEPS_BY_RESOLUTION", {33: 2, 65: 1})


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (150 * hills(1, 48, 48)).astype("<u2").tofile("land.r16")
    # The desert's colour, so that it serves as a biome map too.
    Image.fromarray((hills(2) > 300)[..., None] * np.uint8([255, 152, 32])).save("mask.png")


@pytest.mark.usefixtures("small_coarse_grid", "files")
@pytest.mark.parametrize("name", WORLDS)
def test_after_a_change_of_any_setting_the_cached_world_equals_a_fresh_one(name):
    _, preset, changes = WORLDS[name]
    start = read_preset(preset).changed(SMALL | changes)
    before = orogen.generate(recipe=start, cache=(warm := orogen.Cache()))
    had_effect = []
    for key, spec, value in settings_of(start):
        if world_for(key) == name:
            recipe, cache = start.changed({key: other_value(spec, value)}), orogen.Cache()
            cache._entries.update(warm._entries)
            cached, fresh = outcome(recipe, cache), outcome(recipe, None)
            if isinstance(fresh, str):
                assert cached == fresh, key
            else:
                assert_same_world(cached, fresh, key)
            had_effect.append(not isinstance(fresh, str) and differ(before, fresh))
    # A change that alters nothing could not have shown a stale result.
    assert np.mean(had_effect) > 0.5


def rerun_by(changes, preset="island", resolution=65):
    """Return the arrays of a world that a change made anew."""
    make = partial(orogen.generate, preset, resolution=resolution, cache=orogen.Cache())
    before, after = make(), make(settings=changes)
    return {name for name, values in after.arrays.items() if values is not before.arrays.get(name)}


def test_changing_a_colour_makes_only_the_colours_anew():
    assert rerun_by({"colour.rock": "#ff0000"}) == {"colour", "surface.soil", "surface.stone"}


def test_a_setting_of_a_stage_that_is_off_reruns_nothing():
    assert not rerun_by({"regions.openness": 0.9, "paths.width_m": 9, "caves.arches": 3})


def test_a_stage_that_is_switched_off_frees_its_result():
    make = partial(orogen.generate, resolution=33, cache=orogen.Cache())
    cells = weakref.ref(make(settings={"cells.count": 50}).fields["cell"])
    assert cells() is not None
    make()
    assert cells() is None


def test_a_stage_reruns_for_a_setting_of_another_section_that_it_reads():
    anew = rerun_by({"sites.size": 1.5}, "strategy-map", resolution=129)
    assert "play.sites" in anew
    assert "cell" not in anew


def test_calls_share_a_cache_unless_they_bring_their_own_or_none():
    first = orogen.generate(resolution=33).fields["height"]
    for cache in (None, orogen.Cache()):
        assert orogen.generate(resolution=33, cache=cache).fields["height"] is not first
    assert orogen.generate(resolution=33).fields["height"] is first
