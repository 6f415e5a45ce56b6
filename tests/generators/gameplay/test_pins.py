from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from playable import (
    apart,
    homes,
    keys_come_first,
    locks_hold,
    sites,
    steepest,
    unfairness,
    unreachable,
)
from scipy import ndimage
from support import assert_same_world

import orogen
from orogen.formats.bases.keeping import may_keep_land, next_world
from orogen.formats.bases.stored import Land
from orogen.formats.choices import choose_recipe, make_world
from orogen.generators.gameplay.pins.table import PinRefused
from orogen.generators.gameplay.sites.lock_order import Parting, assign_locks
from orogen.generators.pipeline.base import with_land_of
from orogen.generators.pipeline.cache import Cache
from orogen.generators.pipeline.notes import world_notes
from orogen.generators.terrain.layers.things import CannotPlace


class Board:
    """A world without pins, whose land stays in a cache."""

    def __init__(self, preset, **settings):
        self.cache = Cache()
        self.recipe = choose_recipe(preset, None, {"scatter.limit": 0, **settings})
        self.plain = self.made([])
        self.features = self.plain.features

    def made(self, pins, lenient=False, **settings):
        recipe = self.recipe.changed({"layers": pins, **settings})
        return make_world(recipe, cache=self.cache, lenient=lenient)

    def pin(self, site, position, **more):
        x, y = np.add(position[:2], self.plain.origin_m).tolist()
        return {"kind": "pin", "site": site, "x_m": x, "y_m": y, **more}

    def deepest_in(self, mask):
        depth = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
        return np.array(np.unravel_index(depth.argmax(), depth.shape)[::-1]) * self.plain.cell_m

    def floor_of(self, region):
        """Return open ground in a region, far from its paths."""
        fields = self.plain.fields
        is_open = (fields["slope"] < 14) & (fields["water_kind"] == 0) & (fields["path"] == 0)
        return self.deepest_in(is_open & (fields["region"] == region["id"]))


def site_at(world, features, pin):
    """Return the site that a pin holds, and its distance from the pin."""
    place = np.subtract([pin["x_m"], pin["y_m"]], world.origin_m)
    found = [(float(apart(world, e["position"], place)), e) for e in sites(features, pin["site"])]
    return min(found, key=lambda each: each[0])[::-1]


def from_paths_m(world, features, site, kind):
    points = np.vstack([e["points"] for e in features["paths"] if e["kind"] == kind])
    return apart(world, points, site["position"]).min()


@pytest.fixture(scope="module")
def rpg():
    return Board("rpg-world", resolution=257, **{"regions.count": 7})


@pytest.fixture(scope="module")
def pinned(rpg):
    """Pin the start in the hardest region, and the others in the three easiest."""
    regions = sorted(rpg.features["regions"], key=lambda each: each["score"])
    pins = [
        rpg.pin(site, rpg.floor_of(regions[rank]))
        for site, rank in (("start", -1), ("town", 0), ("gate", 1), ("dungeon", 2))
    ]
    pins[2]["lock"] = 1
    world = rpg.made(pins)
    return pins, world, world.features


def test_sites_stand_at_their_pins_and_paths_lead_to_them(pinned):
    pins, world, features = pinned
    for pin in pins:
        site, away_m = site_at(world, features, pin)
        assert away_m < world.cell_m / 2
        reach_m = {"gate": 0.01, "town": 1}.get(pin["site"], site["radius_m"] + 6)
        assert from_paths_m(world, features, site, "path") < reach_m
    town = site_at(world, features, pins[1])[0]
    assert sum(each["town"] == town["id"] for each in features["buildings"]) >= 15
    counts = Counter(site["kind"] for site in features["sites"])
    assert counts == {**counts, "start": 1, "town": 3, "dungeon": 4, "key": 2}


def test_a_pinned_world_keeps_its_promises_and_opens_from_the_start(pinned):
    pins, world, features = pinned
    assert not unreachable(world, features)
    assert steepest(world, features) <= world.recipe["paths.max_grade"]
    assert keys_come_first(world, features)
    assert locks_hold(world, features)
    assert site_at(world, features, pins[2])[0]["lock"] == 1
    home = features["regions"][features["sites"][0]["region"] - 1]
    assert (home["difficulty"], home["lock"]) == ("easy", 0)


def test_pins_change_no_ground_but_that_of_paths_and_pads(rpg, pinned):
    worlds = rpg.plain, pinned[1]
    built = np.any([each.fields["path"] > 0 for each in worlds], axis=0)
    far = ndimage.distance_transform_edt(~built) * rpg.plain.cell_m > 150
    assert (far & (rpg.plain.fields["region"] > 0)).sum() > 0.05 * (
        rpg.plain.fields["region"] > 0
    ).sum()
    for name in ("height", "water_kind", "biome"):
        np.testing.assert_array_equal(*(each.fields[name][far] for each in worlds), err_msg=name)


def test_more_pins_than_the_settings_ask_for_raise_their_numbers(rpg, pinned):
    hub = next(e for e in rpg.features["regions"] if e["id"] == pinned[2]["sites"][0]["region"])
    pins = [*pinned[0], rpg.pin("town", hub["position"])]
    world = rpg.made(pins, **dict.fromkeys(("sites.towns", "sites.dungeons", "sites.locks"), 0))
    counts = Counter(site["kind"] for site in world.features["sites"])
    assert counts == {**counts, "start": 1, "town": 2, "dungeon": 1, "key": 1}


def test_a_gate_pinned_on_a_path_stays_on_it_and_a_second_is_refused(rpg):
    gate = sites(rpg.features, "gate")[0]
    path = rpg.features["paths"][gate["path"]]
    pins = [rpg.pin("gate", path["points"][len(path["points"]) // n]) for n in (4, 2)]
    world = rpg.made(pins, lenient=True)
    site, away_m = site_at(world, features := world.features, pins[0])
    assert away_m < 2 * world.cell_m
    assert sorted(features["paths"][site["path"]]["regions"]) == path["regions"]
    (note,) = world_notes(world)
    assert "(layer 2) cannot be placed. This path has a pinned gate already" in note


def test_a_pin_that_cannot_go_is_named_and_the_sidebar_does_without_it(rpg, tmp_path):
    sea = rpg.deepest_in(rpg.plain.fields["water_kind"] == 1)
    pins = [
        rpg.pin("start", sea, mute=True),
        rpg.pin("town", sea, name="Port"),
        {"kind": "pin", "site": "gate", "x_m": 9000},
    ]
    with pytest.raises(CannotPlace, match=r'"Port" cannot be placed. It lies in the sea'):
        rpg.made(pins)
    world = rpg.made(pins, lenient=True)
    np.testing.assert_array_equal(world.fields["height"], rpg.plain.fields["height"])
    orogen.save(world, tmp_path)
    assert_same_world(stored := orogen.load(tmp_path), world)
    recoloured = stored.recipe.changed({"colour.rock_m": 99})
    first, second = world_notes(make_world(recoloured, base=stored, lenient=True))
    assert "in the sea" in first
    assert "(layer 3) cannot be placed. It lies off the map" in second


def test_a_second_start_and_a_town_on_a_mountainside_are_refused(rpg, pinned):
    start = pinned[0][0]
    slope = ndimage.uniform_filter(rpg.plain.fields["slope"].astype(float), 17)
    peak = rpg.deepest_in(slope == slope[rpg.plain.fields["region"] > 0].max())
    notes = world_notes(rpg.made([start, start, rpg.pin("town", peak)], lenient=True))
    assert "(layer 2) cannot be placed. The start is pinned already" in notes[0]
    assert "more than can be levelled" in notes[1]


@pytest.mark.parametrize("site", ["start", "town", "gate", "dungeon"])
def test_a_world_that_is_not_playable_says_what_a_pin_needs(site):
    with pytest.raises(CannotPlace, match=f"has no {site}s. Set regions.count"):
        orogen.generate(resolution=17, settings={"layers": [{"kind": "pin", "site": site}]})


def test_keep_this_land_lets_pins_move_only_on_land_that_can_be_made_again(rpg, pinned):
    made, wanted = rpg.plain.recipe, pinned[1].recipe
    assert with_land_of(made, wanted.changed({"seed": 9})) == wanted
    assert may_keep_land(made, wanted)
    world = next_world(wanted, Land(rpg.plain), lambda *_: None, rpg.cache, pinned=True)[0]
    assert_same_world(world, pinned[1])
    other = {**rpg.plain.arrays, "height": rpg.plain.arrays["height"] + np.float32(0.5)}
    earlier = Land(replace(rpg.plain, arrays=other))
    with pytest.raises(orogen.OrogenError, match="Keep This Land is on, and a pin has changed"):
        next_world(wanted, earlier, lambda *_: None, rpg.cache, pinned=True)


def test_locks_are_shared_out_to_suit_the_gates():
    chain, scores = abs(np.subtract(*np.indices((6, 6)))) == 1, np.arange(6.0)
    gates = [Parting(0, [0, 1], 0), Parting(1, [4, 3], 3)]
    locks = assign_locks(chain, scores, 0, 1, gates)
    assert (locks[:2].tolist(), locks[3:].tolist()) == ([0, 1], [2, 3, 3])
    with pytest.raises(PinRefused, match="gives this gate lock 2") as refusal:
        assign_locks(chain, scores, 0, 2, [Parting(7, [0, 1], 2)])
    assert refusal.value.row == 7


def test_a_strategy_map_takes_a_pinned_town_and_stays_fair_round_a_pinned_start():
    board = Board("strategy-map", resolution=161, **{"resources.provinces": 0, "factions.count": 4})
    fields, home = board.plain.fields, sites(board.features, "start")[-1]
    is_open = (fields["people"] > 0) & (fields["slope"] < 8) & (fields["water_kind"] == 0)
    town = board.deepest_in(is_open & (fields["object_density"] < 0.7) & (fields["home"] == 0))
    pins = [board.pin("start", home["position"]), board.pin("town", town)]
    features = (world := board.made(pins)).features
    (start, start_m), (town, town_m) = (site_at(world, features, pin) for pin in pins)
    assert max(start_m, town_m) < world.cell_m
    assert start["faction"] == 0
    assert len(measures := homes(world, features)) == 4
    assert unfairness(measures) <= world.recipe["factions.tolerance"]
    assert town["people"] is not None
    assert from_paths_m(world, features, town, "road") < 1
    assert len(sites(features, "town")) == len(sites(board.features, "town"))
