"""An edit changes its footprint and its margin, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from local_edits import (
    assert_same_beyond,
    assert_sound_water,
    away_m,
    disc,
    edit_at,
    margin_m,
    samples,
)
from scipy import ndimage
from support import assert_same_world

import orogen
from orogen.generators.algorithms.mesh.surface import surface_of
from orogen.generators.core.packing import pack
from orogen.generators.edits import editor
from orogen.generators.schema.biomes import Biome
from orogen.generators.schema.water import Water

KINDS = ["brush", "mountain", "crater", "volcano", "plateau", "ridge", "valley", "sculpt", "ridged"]
PAD = {"blend": "set", "profile": "flat"}


def with_layers(base, *layers, **options):
    return orogen.generate(base=base, settings={"layers": layers}, **options)


def on_river(world, share=0.6):
    """Return a point of the longest river, from the map's middle."""
    points = max((each["points"] for each in world.features["rivers"]), key=len)
    return (np.array(points[int(share * len(points))]) + np.r_[world.origin_m, 0]).tolist()


def assert_plants_stand(world):
    ground = surface_of(world.grid, world.arrays)
    x, y, z = np.vstack(list(world.scatter.values()))[:, :3].T
    np.testing.assert_allclose(z, ground.ground(x, y)[0], atol=0.01)
    assert not world.fields["water_depth"][
        tuple(np.rint([y / world.cell_m, x / world.cell_m]).astype(int))
    ].any()


@pytest.mark.parametrize("kind", KINDS)
def test_an_edit_across_a_river_changes_nothing_beyond_its_margin(island, kind):
    x, y, _ = on_river(island)
    settings = {"layers": [edit_at(kind, x, y, 300)], "scatter.limit": 2000}
    world = orogen.generate("island", resolution=257, settings=settings)
    assert abs(world.fields["height"] - island.fields["height"]).max() > 10
    assert_same_beyond(island, world, x, y, 300 + margin_m(world.cell_m))
    assert_sound_water(world)
    assert_plants_stand(world)


LANDS = {
    "low-poly-island": {},
    "highlands": {"shape.wrap": "both"},
    "sea-arches": {"caves.whole": False, "caves.zones": 1},
}


@pytest.fixture(scope="module", params=LANDS)
def other(request):
    settings = {"scatter.limit": 2000, **LANDS[request.param]}
    return orogen.generate(request.param, resolution=129, settings=settings)


@settings(max_examples=5)
@given(st.data())
def test_each_of_a_heap_of_edits_stays_in_its_place_on_any_land(other, data):
    side_m, before, layers = other.grid.size_m, other, []
    facets_m = other.low_poly * 4.4 * side_m / other.recipe["mesh.detail"]
    x, y = (data.draw(st.sampled_from([-0.5, -0.2, 0, 0.15])) * side_m for _ in "xy")
    for kind in data.draw(st.lists(st.sampled_from(KINDS), min_size=2, max_size=3)):
        radius_m = data.draw(st.sampled_from([0.15, 0.04])) * side_m
        x += 0.03 * side_m
        layers.append(edit_at(kind, x, y, radius_m, side_m, 129))
        after = with_layers(other, *layers)
        assert_same_beyond(before, after, x, y, radius_m + margin_m(other.cell_m) + facets_m)
        before = after
    for values in after.fields.values():
        np.testing.assert_array_equal(
            values, other.period.wrap.close(other.period.wrap.open(values))
        )


@settings(max_examples=12)
@given(st.sampled_from([0.1, 0.4, 0.8]), st.floats(-30, 60), st.sampled_from(["light", "none"]))
def test_a_level_brush_ends_level_at_its_height_and_dry(island, share, above_m, erosion):
    x, y, z = on_river(island, share)
    level_m = max(z + above_m, 1)
    # A hollow around it, which a river fills as a lake.
    pit = edit_at("brush", x, y, 400, blend="subtract", height_m=min(25, z / 2))
    pad = edit_at("brush", x, y, 150, **PAD, level_m=level_m, erosion=erosion)
    top = away_m(island, samples(island), x, y) < 0.85 * 150 - 1
    for layers in ([pad], [pit, pad], [pad, edit_at("brush", x + 330, y, 150)]):
        world = with_layers(island, *layers)
        assert (world.fields["height"][top] == np.float32(level_m)).all()
        assert not world.fields["water_depth"][top].any()
        assert_sound_water(world)


@pytest.mark.parametrize("wrap", ["none", "both"])
def test_a_level_brush_levels_every_facet_under_it(wrap):
    base = orogen.generate("low-poly-landscape", resolution=257, settings={"shape.wrap": wrap})
    x, radius_m = 0.47 * base.grid.width_m, 0.08 * base.grid.width_m
    level_m = float(base.fields["height"].mean())
    world = with_layers(base, edit_at("brush", x, 0, radius_m, **PAD, level_m=level_m))
    top = away_m(base, samples(base), x, 0) < 0.84 * radius_m
    x, y = samples(base)[top].T
    ground = surface_of(world.grid, world.arrays).ground(x, y)[0]
    np.testing.assert_allclose(ground, level_m, atol=0.01)
    assert not world.fields["water_depth"][top].any()


def test_a_dammed_river_runs_on_and_a_pit_in_its_way_fills_to_its_level(island):
    x, y, z = on_river(island, 0.4)
    near = away_m(island, samples(island), x, y)
    for layer in (edit_at("brush", x, y, 150), edit_at("sculpt", x, y, 150)):
        fields = with_layers(island, layer).fields
        kind, rise = fields["water_kind"], fields["height"] - island.fields["height"]
        labels, _ = ndimage.label(kind != Water.NONE, np.ones((3, 3)))
        former, _ = ndimage.label(island.fields["water_kind"] != Water.NONE, np.ones((3, 3)))
        own = (former == former.flat[near.argmin()]) & (near > 350)
        assert len(np.unique(labels[own])) == 1
        assert rise.max() > 10
    fields = with_layers(island, edit_at("brush", x, y, 150, blend="subtract")).fields
    assert (fields["water_kind"][near < 25] == Water.LAKE).all()
    # It spills where the river leaves the brush.
    leaving = (island.fields["water_kind"] == Water.RIVER) & (near < 150 + island.cell_m)
    assert (
        island.fields["water_level"][leaving].min() - 1 < fields["water_level"][near < 25].max() < z
    )


def test_a_valley_through_a_lake_drains_it_and_raises_no_dam(island):
    lake = max(island.features["lakes"], key=lambda each: each["area_m2"])
    x, y = np.mean(lake["points"], axis=0)[:2] + island.origin_m
    valley = {"kind": "valley", "lines": [[x, y - 3000], [x, y + 3000]], "height_m": 300}
    fields = with_layers(island, valley | {"width_m": 1200}).fields
    former = island.fields["water_kind"] == Water.LAKE
    former &= away_m(island, samples(island), x, y) < 300
    assert (fields["water_level"][former] < lake["level_m"] - 20).all()
    assert (fields["height"] - island.fields["height"]).max() < 10


def test_a_light_edit_gains_gullies_rock_and_cooler_air(island):
    volcano = edit_at("volcano", 0, 0, 1000, height_m=700, roughness=0)
    light, bare = (with_layers(island, volcano | {"erosion": e}).fields for e in ("light", "none"))
    flanks = abs(away_m(island, samples(island), 0, 0) - 350) < 100
    assert light["curvature"][flanks].std() > 3 * bare["curvature"][flanks].std()
    assert 0.5 < abs(light["height"] - bare["height"])[flanks].mean() < 20
    assert (light["wear"] + light["scree"])[flanks].any()
    assert (light["temperature"] < island.fields["temperature"] - 0.5)[flanks].all()


def test_full_erosion_alone_reshapes_the_base(island):
    brush = edit_at("brush", 0, 0, 300)
    assert with_layers(island, brush).land is island
    full = with_layers(island, brush | {"erosion": "full"})
    far = away_m(island, samples(island), 0, 0) > 1000
    assert (full.fields["height"] != island.fields["height"])[far].mean() > 0.1


@pytest.mark.parametrize(
    ("key", "value"), [("scatter.paint", 1), ("scatter.paint", -1), ("biomes.paint", Biome.DESERT)]
)
def test_paint_changes_the_plants_under_it_and_no_others(island, key, value):
    paint = pack(value * (disc(0, 0, 500, 1) > 0).astype(np.float32))
    world = orogen.generate("island", resolution=257, settings={key: paint, "scatter.limit": 2000})
    np.testing.assert_array_equal(world.fields["height"], island.fields["height"])
    assert_same_beyond(island, world, 0, 0, 500 + margin_m(world.cell_m))
    before, after = (
        sum((away_m(e, e.scatter[n], 0, 0) < 400).sum() for n in ("conifer", "broadleaf", "birch"))
        for e in (island, world)
    )
    assert after > 1.2 * before if value == 1 else after < 0.2 * before


def test_dragging_redoes_only_that_edit_and_those_on_it_and_leaves_no_trace(island, monkeypatch):
    places, made, cache = [(-900, 0), (900, 0), (-800, 100)], [], orogen.Cache()
    layers = [edit_at("brush", *place, 200, seed=n) for n, place in enumerate(places)]
    with_layers(island, *layers, cache=cache)
    change_of = editor.change_of
    monkeypatch.setattr(editor, "change_of", lambda e, *rest: made.append(e) or change_of(e, *rest))
    layers[0]["x_m"] -= 50
    dragged = with_layers(island, *layers, cache=cache)
    assert [each.layer.seed for each in made] == [0, 2]
    assert max(made[0].area.shape) < 50
    assert_same_world(dragged, orogen.generate(recipe=dragged.recipe, cache=None))
    assert with_layers(dragged).arrays["height"] is island.arrays["height"]


def test_a_zoomed_box_has_the_edit_and_the_same_land_beyond_it(island):
    x, y, z = on_river(island)
    box, level_m = (x - 1500, y - 300, x + 200, y + 300), z + 20
    world = with_layers(island, edit_at("brush", x, y, 200, **PAD, level_m=level_m))
    whole = replace(world, arrays=dict(world.arrays))
    before, after, plain = (
        orogen.generate(base=e, box=box, zoom=2) for e in (island, world, whole)
    )
    assert_same_world(after, plain)
    assert (
        abs(after.fields["height"] - level_m)[away_m(after, samples(after), x, y) < 100] < 1e-3
    ).all()
    assert_same_beyond(before, after, x, y, 200 + 48 * island.cell_m, ["height"])


def test_sites_and_paths_stay_and_rise_with_the_land():
    base = orogen.generate("rpg-world", resolution=129, settings={"scatter.limit": 0})
    sites = base.features["sites"]
    x, y, z = next(each for each in sites if each["kind"] == "town")["position"]
    x, y = np.add((x, y), base.origin_m).tolist()
    world = with_layers(base, edit_at("brush", x, y, 200, **PAD, level_m=z + 30))
    old, new = (
        np.array([e["position"] for e in each]) for each in (sites, world.features["sites"])
    )
    np.testing.assert_array_equal(new[:, :2], old[:, :2])
    away = away_m(base, old, x, y)
    np.testing.assert_allclose(new[away < 1, 2], z + 30, atol=0.5)
    np.testing.assert_array_equal(new[away > 700], old[away > 700])
    assert (world.fields["walkable"] != base.fields["walkable"]).any()


def test_a_saved_world_keeps_the_land_under_its_edits(island, tmp_path):
    # No recipe gives this land, so it can only have been kept.
    own = replace(island, arrays={**island.arrays, "wear": island.arrays["wear"] + 1})
    paint = {"scatter.paint": pack(disc(500, 0, 400, 1))}
    x, y, _ = on_river(island)
    first, second = ({"layers": [edit_at("crater", e, y, 300)], **paint} for e in (x, x + 200))
    orogen.save(world := orogen.generate(base=own, settings=first), tmp_path)
    assert_same_world(loaded := orogen.load(tmp_path), world)
    assert_same_world(loaded.land, own)
    moved = orogen.generate(recipe=tmp_path / "world.json", settings=second)
    assert_same_world(moved, orogen.generate(base=own, settings=second))


def test_a_box_of_caves_carves_the_stamp_that_it_lies_on(tmp_path):
    plain = {"shape.floor_m": 20, "shape.height_m": 20, "shape.size_m": 1000, "scatter.limit": 500}
    layers = [
        edit_at("plateau", 0, 0, 300, height_m=90),
        {"kind": "caves", "x_m": 150, "radius_m": 90},
    ]
    bare = orogen.generate(resolution=129, settings={**plain, "layers": layers[1:]})
    world = orogen.generate(resolution=129, settings={**plain, "layers": layers})
    assert "caves.vertices" not in bare.arrays
    assert world.arrays["caves.vertices"][world.arrays["caves.change"] > 0.5, 2].max() > 50
    orogen.save(world, tmp_path)
    assert_same_world(orogen.load(tmp_path).land, bare)
