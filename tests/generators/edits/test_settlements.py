"""The layers `pad` and `village`, and what all placed things share."""

import numpy as np
import pytest
from bases import base_of
from levels import exported
from local_edits import assert_same_beyond, assert_sound_water, away_m, margin_m, samples
from scipy import ndimage
from scipy.spatial import KDTree
from support import assert_same_world

import orogen
from orogen.formats.bases.archive import read_header
from orogen.formats.bases.stored import StoredBase
from orogen.generators.algorithms.mesh.surface import surface_of
from orogen.generators.algorithms.planar.polylines import sample_at, unwrap_near, wrap_onto_map
from orogen.generators.core.errors import OrogenError
from orogen.generators.edits.things.builders import BUILDERS
from orogen.generators.gameplay.sites.buildings import FOOTPRINT
from orogen.generators.level.cut_off import cut_off_by_edits
from orogen.generators.pipeline.box import zoomed
from orogen.generators.pipeline.cache import Cache
from orogen.generators.pipeline.tiles import make_tile
from orogen.generators.schema.play_kinds import Site, Way
from orogen.generators.schema.play_tables import PATHS, SITES, places_of
from orogen.generators.schema.species import SPECIES, Storey
from orogen.generators.views.chunks import Detail
from orogen.operators.tasks import Preview, Show

# On the island: gentle ground by the sea, and more of it far from there.
FLAT, OTHER_FLAT = (-1400, -1000), (0, 0)
KINDS = ("island", "wrapping", "low-poly", "playable", "survey", "stored-playable")


def pad(place, radius_m=40, **others):
    return {"kind": "pad", "x_m": place[0], "y_m": place[1], "radius_m": radius_m, **others}


def village(place, radius_m=100, **others):
    return pad(place, radius_m, **others) | {"kind": "village"}


def with_layers(base, *layers, **options):
    own = base.land.recipe.section("layers").layers
    return orogen.generate(base=base, settings={"layers": [*own, *layers]}, **options)


def ground(world, places):
    flat = wrap_onto_map(np.ravel(places), world.period)
    z = surface_of(world.grid, world.arrays).ground(flat.real, flat.imag)[0]
    return z.reshape(np.shape(places))


def depth(world, places):
    return sample_at(world.fields["water_depth"], world.grid, wrap_onto_map(places, world.period))


def best_sample(world, score):
    """Return the place of the best sample, from the map's middle. A map that wraps has its seam."""
    allowed = np.zeros(world.grid.shape, bool)
    allowed[8:-8, 0 if world.period.wrap.x else np.s_[8:-8]] = True
    place = samples(world).reshape(-1, 2)[np.where(allowed, score, -np.inf).argmax()]
    return tuple((place + world.origin_m).tolist())


def flattest(world):
    unfit = world.fields["slope"] + 90 * (world.fields["water_depth"] > 0)
    return best_sample(world, -ndimage.uniform_filter(unfit, int(120 / world.cell_m) + 2))


def box_around(place, reach_m):
    return (*np.subtract(place, reach_m), *np.add(place, reach_m))


def houses_of(world, first=0):
    sites = SITES.read(world.arrays)[first:]
    houses = sites[sites.kind == Site.BUILDING]
    return houses, houses.x.astype(float) + 1j * houses.y


def assert_houses_stand(world, first=0, uneven_m=1.5):
    houses, places = houses_of(world, first)
    assert len(houses) >= 3
    z = ground(world, under := places[:, None] + houses.radius_m[:, None] * FOOTPRINT)
    assert (np.ptp(z, axis=1) < uneven_m * houses.scale).all()
    # The sill is 0.45 m high, and the foundation 1.8 m deep.
    assert (z.max(axis=1) < houses.z + 0.46 * houses.scale).all()
    assert (z.min(axis=1) > houses.z - 1.8 * houses.scale).all()
    assert not depth(world, under).any()


def assert_level_dry_and_clear(world, place, radius_m, level_m):
    middle = complex(*np.subtract(place, world.origin_m))
    disc = middle + radius_m * np.sqrt(np.linspace(0, 1, 300)) * np.exp(2.4j * np.arange(300))
    np.testing.assert_allclose(ground(world, disc), level_m, atol=1e-4, rtol=0)
    assert not depth(world, disc).any()
    for name, rows in world.scatter.items():
        if SPECIES[name].storey != Storey.HERBS:
            assert (away_m(world, rows, *place) > radius_m).all(), name


@pytest.fixture(scope="module")
def settled(island):
    return with_layers(island, village(FLAT))


@pytest.mark.parametrize("kind", KINDS)
def test_a_pad_is_level_dry_and_clear_at_any_zoom(kind):
    base = base_of(kind)
    fields = base.fields
    place = best_sample(base, fields["drainage"] * (fields["height"] > 3))
    level_m = float(np.float32(ground(base, complex(*np.subtract(place, base.origin_m))) - 1))
    world = with_layers(base, pad(place, level_m=level_m))
    box = orogen.generate(base=world, box=box_around(place, 60), zoom=2)
    for each in (world, box):
        assert_level_dry_and_clear(each, place, 40, level_m)
    on_pad = away_m(box, samples(box), *place) <= 40
    assert (box.fields["height"][on_pad] == np.float32(level_m)).all()
    assert not any(box.arrays[f"abundance.{n}"][on_pad].any() for n in ("conifer", "bush", "rock"))


def test_a_pad_takes_the_grounds_height_and_is_banked_into_a_slope(island):
    place = best_sample(
        island,
        -abs(ndimage.uniform_filter(island.fields["slope"], 9) - 20)
        - 90 * (island.fields["height"] < 60),
    )
    world = with_layers(island, pad(place))
    level_m = ground(island, complex(*np.subtract(place, island.origin_m)))
    assert_level_dry_and_clear(world, place, 40, level_m)
    rise = world.fields["height"] - island.fields["height"]
    assert rise.min() < -3 and rise.max() > 3
    assert world.fields["slope"][rise != 0].max() < 50
    assert_same_beyond(island, world, *place, 200 + margin_m(world.cell_m))
    assert_sound_water(world)


@pytest.mark.parametrize("kind", KINDS)
def test_a_village_stands_in_any_kind_of_world(kind):
    base = base_of(kind)
    first, place = len(SITES.read(base.arrays)), flattest(base)
    world = with_layers(base, village(place))
    assert_houses_stand(world, first)
    sites = SITES.read(world.arrays)
    assert sites.kind[first] == Site.TOWN and (sites.owner[first + 1 :] == first).all()
    houses, places = houses_of(world)
    offsets = unwrap_near(0, places[:, None] - places, world.period)
    assert (abs(offsets) + 99 * np.eye(len(places)) > 1.99 * houses.radius_m).all()
    assert not [each for each in cut_off_by_edits(world) if "cut off" in each]


def test_walkable_ground_follows_a_village_on_a_pad():
    base = base_of("playable")
    beside_land = ndimage.uniform_filter(base.fields["reachable"].astype(float), 5)
    place = best_sample(base, beside_land * (base.fields["water_kind"] == 1))
    world = with_layers(base, pad(place, 150, level_m=3), village(place))
    streets = places_of(PATHS.points(world.arrays)[len(PATHS.points(base.arrays)) :])
    before, after = (sample_at(e.fields["walkable"], e.grid, streets) for e in (base, world))
    assert after.all() and not before.all()
    assert not np.array_equal(*(e.arrays["play.navigation_points"] for e in (base, world)))


def test_houses_face_streets_that_are_joined_and_follow_the_ground(settled):
    houses, places = houses_of(settled)
    lines, paths = PATHS.lines(settled.arrays), settled.features["paths"]
    assert len(houses) > 12 and (houses.variant == 0).sum() == 1
    assert [each["kind"] for each in settled.features["sites"]] == ["town"]
    assert {(each["kind"], *each["towns"]) for each in paths} == {("street", 0)}
    assert all(each["steepest"] <= each["max_grade"] <= 0.3 for each in paths)
    points = np.vstack(lines)
    np.testing.assert_allclose(points[:, 2], ground(settled, places_of(points)), atol=0.01)
    for number, line in enumerate(lines[1:], 1):
        assert KDTree(np.vstack(lines[:number])[:, :2]).query(line[0, :2])[0] < 3
    ahead = places[:, None] - 1j * np.exp(1j * houses.yaw)[:, None] * np.arange(8, 14)
    assert (abs(ahead[..., None] - places_of(points)).min(axis=(1, 2)) < 4).all()
    assert abs(places[:, None] - places_of(points)).min() > 7


def test_a_village_is_local_and_modest_and_keeps_plants_off_its_houses(island, settled):
    assert_same_beyond(island, settled, *FLAT, 130 + margin_m(island.cell_m))
    assert abs(settled.fields["height"] - island.fields["height"]).max() <= 5.01
    assert_sound_water(settled)
    wooded = orogen.generate(base=settled, settings={"scatter.limit": 60_000})
    plants = np.vstack(list(wooded.scatter.values()))
    from_houses_m = KDTree(plants[:, :2]).query(houses_of(wooded)[1].view(float).reshape(-1, 2))[0]
    assert 6 < from_houses_m.min() < 15
    assert KDTree(plants[:, :2]).query(PATHS.points(wooded.arrays)[:, :2])[0].min() > 1.5


def test_a_zoom_gives_each_house_a_terrace_without_a_seam(settled):
    box = orogen.generate(base=settled, box=box_around(FLAT, 110), zoom=4)
    assert_houses_stand(box, uneven_m=0.3)
    grid, (_, places) = zoomed(settled.period, 4), houses_of(settled)
    y, x = int(places[0].imag / grid.cell_m), int(places[0].real / grid.cell_m)
    wide, half = (make_tile(settled, grid, range(y, y + 9), range(e, x + 9)) for e in (x - 20, x))
    np.testing.assert_array_equal(wide["height"][:, 20:], half["height"])


def test_a_village_on_a_pad_leaves_it_level(island):
    place = (0, -2300)
    world = with_layers(island, pad(place, 90, level_m=4), village(place, 90))
    assert_level_dry_and_clear(world, place, 90, 4)
    assert_houses_stand(world)


def test_a_village_joins_an_earlier_road_and_leaves_it_alone(island):
    road = {"kind": "road", "lines": [[-1600, -1050], [-1400, -1000], [-1250, -1100]]}
    before, world = with_layers(island, road), with_layers(island, road, village(FLAT))
    (former,), (line, *streets) = PATHS.lines(before.arrays), PATHS.lines(world.arrays)
    np.testing.assert_allclose(line, former, atol=0.01)
    assert list(PATHS.read(world.arrays).kind[:2]) == [Way.ROAD, Way.STREET]
    assert abs(houses_of(world)[1][:, None] - places_of(line)).min() > 8
    assert abs(places_of(np.vstack(streets))[:, None] - places_of(line)).min() < 6


def test_a_village_rises_with_a_later_edit_and_warns_if_that_harms_it(island, settled):
    lift = pad(FLAT, 400, profile="flat", height_m=7, erosion="none") | {"kind": "brush"}
    lifted = with_layers(island, village(FLAT), lift)
    rise = houses_of(lifted)[0].z - houses_of(settled)[0].z
    np.testing.assert_allclose(rise, 7, atol=0.01)
    with pytest.warns(UserWarning, match=r"village \(layer 1\): A later layer floods or tilts"):
        with_layers(island, village(FLAT), pad(FLAT, 15, level_m=60))


def test_a_reused_village_is_renumbered_when_an_earlier_one_goes(island, monkeypatch):
    cache, kept = Cache(), [village(FLAT), {"kind": "road", "lines": [FLAT, [-1150, -800]]}]
    both = with_layers(island, village(OTHER_FLAT, 60), *kept, cache=cache)
    assert both.features["paths"][-1]["towns"] == [both.features["sites"][1]["id"]]
    fresh = with_layers(island, *kept)
    monkeypatch.delitem(BUILDERS, "village")
    assert_same_world(with_layers(island, *kept, cache=cache), fresh)


def test_a_stored_village_is_exported_and_can_be_taken_back(island, settled, tmp_path):
    orogen.save(settled, tmp_path / "world")
    stored = orogen.load(tmp_path / "world")
    assert stored.features == settled.features
    assert_same_world(with_layers(stored), island)
    level = exported(stored, "glb", tmp_path / "level", cells=128)
    names = [level.about["models"][each["model"]]["name"] for each in level.about["objects"]]
    assert sum("building" in each for each in names) == len(settled.features["buildings"])


def test_a_village_that_was_put_beside_its_ground_moves_there_and_says_so(island):
    wet_m = ndimage.distance_transform_edt(island.fields["water_kind"] == 1) * island.cell_m
    place = best_sample(island, -away_m(island, samples(island), *FLAT) - 1e4 * (wet_m < 80))
    with pytest.warns(UserWarning, match="under water, so it was built nearby"):
        assert_houses_stand(with_layers(island, village(place, 50)))


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        (pad(FLAT, level_m=-1, name="Quay"), 'pad "Quay" cannot be placed.* not above the sea'),
        (pad((0, -2400)), r"pad \(layer 1\) cannot be placed. It lies in the sea"),
        (pad((9000, 0)), "off the map"),
        (village((2400, -2400)), "is under water.* There is flat ground at x"),
        (village(FLAT, 10), "at least 25 m"),
    ],
)
def test_a_thing_that_cannot_go_there_says_why(island, layer, cause):
    with pytest.raises(OrogenError, match=cause):
        with_layers(island, layer)


def test_the_sidebars_tasks_leave_such_a_thing_out_and_keep_the_rest():
    def run(task):
        return task.run(lambda *_: None, cache)

    base, cache = base_of("island"), Cache()
    recipe = base.recipe.changed({"layers": [pad((9000, 0), name="Far"), village(flattest(base))]})
    shown = run(Show(recipe, True, Detail()))
    stored = StoredBase(read_header(shown.archive)["id"], recipe, shown.archive)
    for display in (shown, run(Show(recipe, True, Detail(), stored)), run(Preview(recipe, True))):
        assert [each[:31] for each in display.notes] == ['The pad "Far" cannot be placed.']
        assert len(houses_of(display.world)[0])
    bare = run(Show(base.recipe, True, Detail(), stored))
    assert bare.is_kept and not bare.notes and SITES.name not in bare.world.arrays
