import json
from functools import cache

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree

import orogen
from orogen.generators.algorithms.mesh.raycast import heights_on
from orogen.generators.algorithms.mesh.render_mesh import triangles_of
from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.core.elevation import Elevation, Origin
from orogen.generators.core.grid import Grid, sample
from orogen.generators.pipeline.runner import build
from orogen.generators.pipeline.surface import seed_of
from orogen.generators.pipeline.tiles import make_tile
from orogen.generators.schema.water import Water
from orogen.generators.terrain.erosion.stage import EROSION
from orogen.generators.terrain.geology.rock import Geology
from orogen.generators.terrain.water.falls.profile import Profile
from orogen.generators.terrain.water.falls.steps import units_of
from orogen.generators.views.waters import fresh_water_geometry, ribbon_geometry

BARE = {"scatter.limit": 0, "water.rivers": 0.7}


@cache
def island(**falls):
    settings = BARE | {f"falls.{name}": value for name, value in falls.items()}
    return orogen.generate(resolution=513, settings=settings)


def tallest(world):
    return max(world.features["waterfalls"], key=lambda fall: fall["drop_m"])


def box_around(world, place, reach_m, zoom):
    x, y = np.subtract(place[:2], world.grid.centre_m[:2])
    edges = x - reach_m, y - reach_m, x + reach_m, y + reach_m
    return orogen.generate(base=world, box=edges, zoom=zoom)


def levels_along(box, river):
    """Return the distance, the water's level and its depth along a river in a box."""
    points = np.array(river["points"])
    along = np.r_[0, np.hypot(*np.diff(points[:, :2], axis=0).T).cumsum()]
    even = np.arange(0, along[-1], box.cell_m / 2)
    x, y = (np.interp(even, along, each) for each in points.T[:2])
    return even, *(sample(box.fields[n], box.grid, x, y) for n in ("water_level", "water_depth"))


def survey(height, cell_m=10):
    changes = {"resolution": len(height), "heightmap": "a.tif", "erosion.strength": 0}
    changes |= {"water.lakes": 0, "water.wetlands": 0, "shape.sea": False, "scatter.limit": 0}
    elevation = Elevation(height.astype(np.float32), cell_m, cell_m, Origin.SURVEY)
    return build(orogen.Recipe().changed(changes), elevation)


def test_falls_are_sheer_and_lie_on_their_rivers_which_never_rise():
    features = island().features
    assert len(features["waterfalls"]) > 5 + 3 * len(island(amount=0).features["waterfalls"])
    for river in features["rivers"]:
        assert (np.diff(np.array(river["points"])[:, 2]) <= 0).all()
    slopes = []
    for fall in features["waterfalls"]:
        points = np.array(fall["points"])
        assert fall["position"] in features["rivers"][fall["river"]]["points"]
        assert fall["drop_m"] == pytest.approx(points[0, 2] - points[-1, 2], abs=2e-3)
        steps = np.diff(points, axis=0)
        slopes.append((-steps[:, 2] / np.hypot(*steps.T[:2])).max())
    assert np.median(slopes) > np.tan(np.radians(80))


def test_lips_are_of_harder_beds_than_the_river_below_them():
    world = island()
    geology = Geology(world.recipe.section("erosion"), world.grid, seed_of(EROSION, world.recipe))

    def hardness(points):
        x, y, z = np.array(points).T
        level_m = z + sample(world.grid.resample(geology.offset_m), world.grid, x, y)
        return geology.look_up(1.5 * geology.beds(0), level_m[None])[0]

    before = Profile.of(island(amount=0).arrays, world.grid)
    points = island(amount=0).arrays["rivers.points"][:, :3]
    lips = KDTree(points).query([each["position"] for each in world.features["waterfalls"]])[1]
    above, below = (hardness(points[before.further(lips, each)]) for each in (-8, 15))
    assert np.mean(above > below) > 0.7
    assert above.mean() > hardness(points).mean() + 0.2


def test_a_gorge_only_lowers_the_land_near_its_river_by_no_more_than_the_setting():
    plain, cut = island(amount=0), island(height_m=10)
    change = cut.fields["height"] - plain.fields["height"]
    assert -12 < change.min() < -5 and change.max() == 0
    places = np.argwhere(change)[:, ::-1] * cut.cell_m
    assert KDTree(cut.arrays["rivers.points"][:, :2]).query(places)[0].max() < 15 + 3 * cut.cell_m
    np.testing.assert_array_equal(cut.fields["water_kind"] > 0, cut.fields["water_depth"] > 0)


@pytest.mark.parametrize(("key", "side"), [("falls.mask", 1), ("erosion.protect_mask", -1)])
def test_masks_keep_gorges_out(tmp_path, key, side):
    Image.fromarray(np.uint8(255 * (np.indices((64, 64))[1] >= 32))).save(tmp_path / "east.png")
    settings = BARE | {key: str(tmp_path / "east.png")}
    plain, cut = (
        orogen.generate(resolution=256, settings=settings | {"falls.amount": each}).fields["height"]
        for each in (0, 1)
    )
    changed = (cut < plain - 2)[:, ::side]
    assert changed[:, 140:].any() and not changed[:, :116].any()


def test_a_river_that_runs_off_a_surveyed_cliff_is_listed_and_white():
    north, east = np.mgrid[:65, :65]
    world = survey(100 + 0.3 * north + 2 * abs(east - 32) + 30 * (north - 20).clip(0, 4))
    fall = tallest(world)
    assert fall["drop_m"] == pytest.approx(120, abs=10)
    assert fall["position"][:2] == pytest.approx([320, 245], abs=15)
    water = fresh_water_geometry(world)
    own = abs(water.vertices[:, 0]) < 10
    z, brightness = water.vertices[own, 2], water.colours[own, :3].min(axis=1)
    assert brightness[(z > 130) & (z < 200)].min() > 0.8
    assert np.median(brightness[z > 230]) < 0.2


def test_a_box_has_the_same_fall_with_a_sheer_face_and_a_plunge_pool():
    fall = tallest(island())
    box = box_around(island(), fall["position"], 50, 4)
    shift = np.r_[np.subtract(box.origin_m, island().origin_m), 0]
    own = tallest(box)
    assert own["position"] + shift == pytest.approx(fall["position"], abs=0.01)
    assert own["drop_m"] == pytest.approx(fall["drop_m"], abs=0.01)
    along, level, depth = levels_along(box, box.features["rivers"][own["river"]])
    span = int(8 / box.cell_m)
    drops = level[:-span] - level[span:]
    assert drops.max() > 0.8 * fall["drop_m"]
    below = (along > along[drops.argmax()]) & (along < along[drops.argmax()] + 15)
    assert depth[below].max() > 3 * np.median(depth)


def test_a_steep_stream_breaks_into_steps_and_level_pools_in_a_box():
    shares = {}
    for pools in (0, 1):
        world = island(amount=0, pools=pools)
        profile = Profile.of(world.arrays, world.grid)
        index = np.arange(len(profile.places))
        slope = profile.slope(profile.further(index, -40), profile.further(index, 40))
        is_inner = (index > profile.first + 8) & (index < profile.last - 8)
        middle = world.arrays["rivers.points"][np.where(is_inner, abs(slope - 0.1), 1).argmin()]
        box = box_around(world, middle, 30, 5)
        river = max(box.features["rivers"], key=lambda each: len(each["points"]))
        _, level, depth = levels_along(box, river)
        assert (depth > 0).all() and np.diff(level).max() < 0.01
        shares[pools] = np.mean(level[:-6] - level[6:] < 0.01)
    assert shares[0] < 0.1 and shares[1] > 0.4


@pytest.mark.parametrize(("slope", "fewest", "most"), [(0.005, 5, 7), (0.03, 3, 5.5), (0.1, 1, 4)])
def test_pools_have_their_natural_spacing_in_widths(slope, fewest, most):
    x = np.arange(3000) * 3.0
    points = np.c_[x, 0 * x + 50, 1000 - slope * x, 0 * x + 4]
    profile = Profile(points, np.array([len(x)]), Grid(20, 2000, 5))
    units = units_of(profile, np.ones(len(x)), 1)
    assert fewest < x[-1] / (units.end - units.start).sum() / 4 < most
    lengths_m = units.length_m[:-1]
    assert lengths_m.std() > 0.15 * lengths_m.mean()


def test_boxes_that_overlap_on_a_fall_hold_the_same_bits():
    world, grid = island(), island().period.at(512 * 16 + 1)
    column, row = (int(each / grid.cell_m) for each in tallest(world)["position"][:2])
    one, other = (
        make_tile(world, grid, range(row - a, row + b), range(column - a, column + b))
        for a, b in ((60, 20), (10, 70))
    )
    for name in ("height", "water_level", "water_kind"):
        np.testing.assert_array_equal(one[name][50:, 50:], other[name][:30, :30])


def test_a_narrow_stream_shows_at_its_true_width_just_above_its_bed():
    world = island()
    water, land = ribbon_geometry(world), Lattice(world.fields["height"], world.cell_m)
    profile = Profile.of(world.arrays, world.grid)
    index = np.flatnonzero((profile.drop_m < 0.2 * profile.run_m) & (profile.width_m < 5))
    index = index[(index > profile.first[index] + 3) & (index < profile.last[index] - 5)]
    way = profile.offsets(index, index + 1)
    offsets_m = np.linspace(-8, 8, 81)
    places = (profile.places[index] + way / 2)[:, None] + 1j * np.outer(way / abs(way), offsets_m)
    x, y = places.real.ravel(), places.imag.ravel()
    level = heights_on(water.vertices + world.grid.centre_m, triangles_of(water.faces), np.c_[x, y])
    depth = (level - land.heights(x, y)).reshape(places.shape)
    ratios = 0.2 * (depth > 0).sum(axis=1) / profile.width_m[index]
    assert profile.width_m[index].max() < 0.6 * world.cell_m
    assert np.median(ratios) == pytest.approx(1, abs=0.2) and np.quantile(ratios, 0.95) < 1.6
    assert np.mean(depth[:, 40] > 0) > 0.98
    assert np.nanquantile(depth, 0.99) < 1


def test_woods_close_over_a_narrow_stream_and_the_ground_there_is_not_blue():
    fields = island().fields
    is_river = fields["water_kind"] == Water.RIVER
    beside = np.roll(is_river, 2, axis=1) & (fields["water_kind"] == Water.NONE)
    assert fields["forest"][is_river].mean() > 0.6 * fields["forest"][beside].mean() > 0.1
    _, green, blue = fields["colour"][is_river].mean(axis=0)
    assert blue < 0.8 * green


def test_an_edit_takes_the_fall_under_it_off_the_list_and_leaves_the_others():
    world, fall = island(), tallest(island())
    x, y, _ = fall["position"] - world.grid.centre_m
    hill = {"kind": "mountain", "x_m": x, "y_m": y, "radius_m": 90, "height_m": 60}
    edited = orogen.generate(base=world, settings={"layers": [hill]})
    assert edited.unedited is not None
    before, after = (
        {tuple(e["position"]) for e in w.features["waterfalls"]} for w in (world, edited)
    )
    far = {each for each in before if np.hypot(*np.subtract(each, fall["position"])[:2]) > 400}
    assert tuple(fall["position"]) not in after and far and far <= after


def test_falls_are_saved_loaded_and_exported(tmp_path):
    world = orogen.generate(resolution=129, settings=BARE)
    falls = world.features["waterfalls"]
    orogen.save(world, tmp_path / "world")
    assert falls and orogen.load(tmp_path / "world").features["waterfalls"] == falls
    assert json.loads((tmp_path / "world/features.json").read_text())["waterfalls"] == falls
    orogen.export(world, "unity", tmp_path / "level")
    listed = json.loads((tmp_path / "level/level.json").read_text())["features"]["waterfalls"]
    x, y, z = falls[0]["position"]
    assert len(listed) == len(falls) and listed[0]["position"] == pytest.approx([x, z, y])


def test_a_surveys_river_spares_the_walls_of_its_gorge_in_a_box():
    north, east = np.mgrid[:49, :49]
    world = survey(100 + 1.5 * north + 50 * abs(east - 24).clip(max=3), 30)
    tile = make_tile(world, world.period.at(48 * 4 + 1), range(40, 80), range(84, 109))
    made = Lattice(world.fields["height"], 30)
    x, y = np.meshgrid(np.arange(84, 109) * 7.5, np.arange(40, 80) * 7.5)
    change = tile["height"] - made.heights(x.ravel(), y.ravel()).reshape(x.shape)
    assert (tile["water_kind"] == Water.RIVER).any(axis=1).all()
    assert abs(change[:, abs(x[0] - 720) >= 30].mean()) < 3


def test_a_narrow_stream_reaches_both_edges_of_a_wrapping_map_and_never_spans_it():
    settings = BARE | {"shape.kind": "landscape", "shape.wrap": "both"}
    world = orogen.generate(resolution=129, settings=settings)
    water, half_m = ribbon_geometry(world), world.grid.centre_m[:2]
    assert np.ptp(water.vertices[water.faces, :2], axis=1).max() < 3 * world.cell_m
    crossings = 0
    for river in world.features["rivers"]:
        points = np.array(river["points"])[:, :2] - half_m
        for step, axis in np.argwhere(abs(np.diff(points, axis=0)) > half_m):
            ends = points[step : step + 2]
            kinds = sample(world.fields["water_kind"], world.grid, *(ends + half_m).T)
            for point in ends if (kinds == Water.RIVER).all() else ():
                near = np.hypot(*(water.vertices[:, :2] - point).T) < world.cell_m
                assert abs(water.vertices[near, axis]).max() == pytest.approx(half_m[axis])
                crossings += 1
    assert crossings
