"""The stack, and the layers that cover the whole map."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree
from support import assert_same_world, extremes, flat, laid, seam

import orogen
from orogen.generators.algorithms.noise.voronoi import nearest_sites, random_sites
from orogen.generators.core.grid import Grid, slope_degrees
from orogen.generators.core.packing import pack
from orogen.generators.core.wrapping import WRAPS
from orogen.generators.terrain.layers.stack import KINDS
from orogen.generators.terrain.layers.things import CannotPlace, Thing

NOISES = ["white", "perlin", "simplex", "ridged", "billow", "warp", "voronoi"]
THINGS = [kind for kind in KINDS if issubclass(KINDS[kind], Thing)]
# An image needs a file, caves leave the heights as they are, and things need fitting ground.
SHAPING = [kind for kind in KINDS if kind not in ("image", "caves", *THINGS)]
SEEDS = st.integers(0, 2**31 - 1)


def level(height_m, **others):
    return {"kind": "perlin", "low_m": height_m, "high_m": height_m, **others}


@pytest.fixture(scope="module")
def bare():
    return laid([])


@pytest.mark.parametrize(
    ("blend", "expected"),
    [
        ("add", lambda land: land + 150),
        ("subtract", lambda land: land - 150),
        ("set", lambda land: 150),
        ("elevate", lambda land: np.maximum(land, 150)),
        ("lower", lambda land: np.minimum(land, 150)),
    ],
)
def test_a_layer_makes_its_weights_share_of_its_blend(bare, blend, expected):
    found = laid([level(150, blend=blend, weight=0.25)])
    np.testing.assert_allclose(found, bare + (expected(bare) - bare) / 4, atol=1e-3)


def test_multiplying_scales_heights_about_the_sea_by_the_pattern(bare):
    pattern = laid([{"kind": "ridged", "blend": "set", "low_m": 0, "high_m": 1}])
    found = laid([{"kind": "ridged", "blend": "multiply"}])
    np.testing.assert_allclose(found, bare * pattern, atol=0.05)


def test_order_matters_but_reshuffles_nothing_and_a_muted_layer_is_absent(bare):
    one, two, top = {"kind": "ridged"}, {"kind": "white"}, {"kind": "stretch"}
    np.testing.assert_allclose(laid([one, two]), laid([two, one]), atol=1e-3)
    assert abs(laid([one, top]) - laid([top, one])).mean() > 10
    np.testing.assert_array_equal(laid([{**one, "mute": True}]), bare)
    assert abs(laid([one]) - laid([{**one, "seed": 1}])).mean() > 10


def test_masks_by_height_slope_and_noise_confine_a_layer(bare):
    slope = slope_degrees(bare, Grid(129, 129, 5000 / 128))
    by_height = {"mask": "height", "mask_low_m": 100, "mask_high_m": 200, "mask_fade_m": 10}
    by_slope = {"mask": "slope", "mask_low_degrees": 20, "mask_fade_degrees": 2}
    for mask, inside, outside in (
        (by_height, abs(bare - 150) < 50, abs(bare - 150) > 60),
        (by_slope, slope > 20, slope < 18),
    ):
        share = (laid([level(10, **mask)]) - bare) / 10
        assert share[inside].min() > 0.999
        assert share[outside].max() == 0
        turned = (laid([level(10, **mask, mask_invert=True)]) - bare) / 10
        np.testing.assert_allclose(share + turned, 1, atol=1e-4)
    patches = flat([level(1, mask="noise", mask_cover=0.3, mask_scale_m=300)])
    assert (patches > 0.5).mean() == pytest.approx(0.3, abs=0.04)


def test_images_serve_as_source_and_mask_with_north_up(tmp_path):
    north, east = np.mgrid[1:0:65j, 0:1:33j]
    Image.fromarray((north * 65535).astype(np.uint16)).save(tmp_path / "north.png")
    Image.fromarray((east * 255).round().astype(np.uint8)).save(tmp_path / "east.png")
    layer = {"kind": "image", "image": tmp_path / "north.png", "high_m": 100}
    found = flat([{**layer, "mask": "image", "mask_image": tmp_path / "east.png"}])
    np.testing.assert_allclose(found, 100 * np.outer(*[np.linspace(0, 1, 129)] * 2), atol=0.6)
    with pytest.raises(orogen.OrogenError, match=r"gone\.png does not exist"):
        flat([{**layer, "image": tmp_path / "gone.png"}])


@pytest.mark.parametrize("kind", NOISES)
def test_no_source_leans_toward_the_axes(kind):
    size = {"points": 1500, "output": "edges"} if kind == "voronoi" else {"scale_m": 200}
    size |= {"octaves": 2} if "octaves" in KINDS[kind].specs() else {}
    north, east = np.fft.fftfreq(257)[:, None], np.fft.fftfreq(257)
    away, window = np.hypot(north, east), np.outer(np.hanning(257), np.hanning(257))
    on_axis = np.cos(4 * np.arctan2(north, east))

    def leaning(land):
        power = abs(np.fft.fft2((land - land.mean()) * window)) ** 2 * away**2 * (away < 0.3)
        return np.average(on_axis, weights=power)

    blocks = np.random.default_rng(1).random((26, 26)).repeat(10, 0).repeat(10, 1)
    assert leaning(blocks[:257, :257]) > 0.4
    leanings = [leaning(flat([{"kind": kind, "seed": seed, **size}], 257)) for seed in range(6)]
    assert abs(np.mean(leanings)) < 0.06
    assert max(map(abs, leanings)) < 0.15


@pytest.mark.parametrize("spacing_m", [1, 60, 300])
def test_white_noise_is_independent_beyond_its_spacing(spacing_m):
    land = flat([{"kind": "white", "scale_m": spacing_m}], 513)

    def likeness(distance_m):
        lag = max(round(distance_m / 5000 * 512), 1)
        return np.corrcoef(land[lag:].ravel(), land[:-lag].ravel())[0, 1]

    assert abs(likeness(2 * spacing_m)) < 0.12
    assert spacing_m < 10 or likeness(spacing_m / 6) > 0.75


@given(SEEDS, st.integers(2, 3000), st.sampled_from(list(WRAPS)), st.integers(4, 80))
def test_the_nearest_sites_are_those_that_a_tree_finds(seed, count, wrap, rows):
    grid = Grid(rows, 64, 10, wrap=WRAPS[wrap])
    sites, (x, y) = random_sites(grid, count, seed), np.meshgrid(*grid.axes_m())
    cell, first, second = nearest_sites(sites, grid, x + 33, y - 7)
    east, north = (
        np.arange(-2, 3) * side_m if wraps else [0]
        for side_m, wraps in ((grid.width_m, grid.wrap.x), (grid.length_m, grid.wrap.y))
    )
    copies = np.vstack([sites + np.array([e, n]) for e in east for n in north])
    distances, _ = KDTree(copies).query(np.stack([x + 33, y - 7], axis=-1), 2)
    np.testing.assert_allclose(np.stack([first, second], axis=-1), distances, atol=0.01)
    own = np.hypot(*grid.shortest(sites[cell, 0] - x - 33, sites[cell, 1] - y + 7))
    np.testing.assert_allclose(own, first, atol=0.01)


def test_voronoi_cells_are_level_follow_broad_noise_and_have_no_straight_coast():
    def straight_share(land):
        """Return the share of the coast that keeps within a cell of a line over 25 cells."""
        coast = np.argwhere((land > 0) & ndimage.binary_dilation(land <= 0))
        pieces = KDTree(coast).query_ball_point(coast[::10], 12)
        return np.mean(
            [np.linalg.eigvalsh(np.cov(coast[p].T))[0] < 0.25 for p in pieces if len(p) > 9]
        )

    land = flat([{"kind": "voronoi", "points": 60}], 513)
    assert 50 < len(np.unique(land)) <= 60
    assert straight_share(flat([{"kind": "voronoi", "points": 60, "raggedness": 0}], 513)) > 0.5
    assert straight_share(land) < 0.05
    fine = flat([{"kind": "voronoi", "points": 100_000}], 513)
    assert np.corrcoef(fine[20:].ravel(), fine[:-20].ravel())[0, 1] > 0.7


def test_smoothing_grows_with_its_radius_and_keeps_to_its_heights(bare):
    rough = [
        abs(ndimage.laplace(laid([{"kind": "smooth", "radius_m": r}]))).mean() for r in (1, 80, 400)
    ]
    assert rough[0] > 1.5 * rough[1] > 3 * rough[2]
    changed = laid([{"kind": "smooth", "low_m": 100, "high_m": 200}]) != bare
    assert not changed[abs(bare - 150) > 50].any()
    assert changed[abs(bare - 150) < 45].mean() > 0.99


def test_stretch_clamp_and_curve_map_heights_as_they_say():
    sea = {"shape.sea_level_m": 40}
    bare = laid([], **sea)
    np.testing.assert_allclose(
        laid([{"kind": "stretch", "factor": 2}], **sea), 2 * bare - 40, atol=1e-3
    )
    clamp = {"kind": "clamp", "low_m": 0, "high_m": 200}
    np.testing.assert_allclose(laid([{**clamp, "rounding_m": 0}]), bare.clip(0, 200), atol=1e-4)
    assert 0 < abs(laid([clamp]) - bare.clip(0, 200)).max() < 5.01
    halved = laid([{"kind": "curve", "curve": [[0, 0], [1, 0.5]], "low_m": 0, "high_m": 200}])
    np.testing.assert_allclose(halved, bare - bare.clip(0, 200) / 2, atol=1e-2)


def test_terraces_are_level_and_leave_the_coast_in_place(bare):
    steps = laid([{"kind": "terraces", "step_m": 40, "flatness": 0.8}])
    assert np.mean(abs(steps % 40 - 20) < 1e-2) > 0.7
    assert abs(steps - bare).max() < 40
    np.testing.assert_array_equal(steps > 0, bare > 0)


def test_lumps_are_separate_round_hills_of_their_height():
    land = flat([{"kind": "lumps", "density": 0.03, "height_m": 10}], 513)
    labels, count = ndimage.label(land > 0)
    assert 100 < count < 160
    assert np.median(ndimage.maximum(land, labels, range(1, count + 1))) == pytest.approx(10, abs=2)


def example(kind):
    bump = pack(np.pad(np.full((5, 5), 80, np.float32), 2))
    extent = {"heights": bump, "width_m": 5000, "length_m": 5000}
    given = {
        "x_m": 2300,
        "y_m": -2400,
        "lines": [[1500, 1200], [2400, 2300], [3300, 3000]],
        "mask_paint": bump,
        **extent,
    }
    given["width_m"] = 5 if kind == "road" else given["width_m"]
    return {"kind": kind, **{name: given[name] for name in given.keys() & KINDS[kind].specs()}}


@pytest.mark.parametrize("kind", SHAPING)
def test_every_kind_wraps_and_is_the_same_land_at_any_resolution(kind):
    settings = {"shape.kind": "landscape", "shape.octaves": 4, "shape.wrap": "both"}
    coarse, fine = (
        laid([example(kind)], n, **settings) - laid([], n, **settings) for n in (257, 513)
    )
    assert np.corrcoef(coarse.ravel(), fine[::2, ::2].ravel())[0, 1] > 0.98
    assert max(seam(fine[:-1, :-1], axis) for axis in (0, 1)) < 1.4


def at_limits(kind):
    limits = {name: extremes(spec) for name, spec in KINDS[kind].specs().items()}
    limits = {
        name: values for name, values in limits.items() if values is not None and name != "mute"
    }
    limits["mask"] = limits["mask"].filter(lambda mask: mask != "image")
    return st.fixed_dictionaries({}, optional=limits).map(lambda found: example(kind) | found)


@pytest.mark.parametrize("wrap", WRAPS)
@given(st.lists(st.sampled_from([*SHAPING, "caves"]).flatmap(at_limits), min_size=1, max_size=3))
def test_layers_at_their_limits_give_a_finite_world(wrap, layers):
    settings = {"layers": layers, "shape.wrap": wrap, "scatter.limit": 100}
    world = orogen.generate(resolution=17, settings=settings)
    assert all(np.isfinite(values).all() for values in world.arrays.values())


def thing_at_limits(kind):
    near = st.floats(-2600, 2600)
    place = {"lines": st.lists(st.tuples(near, near), min_size=2, max_size=3)}
    place = place if kind == "road" else {"x_m": near, "y_m": near}
    return st.builds(dict.__or__, at_limits(kind), st.fixed_dictionaries(place))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("wrap", WRAPS)
@given(st.lists(st.sampled_from(THINGS).flatmap(thing_at_limits), min_size=1, max_size=2))
def test_things_at_their_limits_give_a_finite_world_or_a_reason(wrap, layers):
    settings = {"layers": layers, "shape.wrap": wrap, "scatter.limit": 100}
    try:
        world = orogen.generate(resolution=65, settings=settings)
    except CannotPlace as error:
        assert "cannot be placed. " in str(error)
    else:
        assert all(np.isfinite(values).all() for values in world.arrays.values())


def test_erosion_carves_a_layer_unless_it_is_laid_afterwards():
    def heights(*layers):
        settings = {"layers": layers, "water.rivers": 0, "water.lakes": 0, "water.wetlands": 0}
        return orogen.generate(resolution=129, settings=settings).fields["height"]

    bare = heights()
    assert np.median(abs(heights(level(30, erosion="none")) - bare - 30)) < 1e-3
    assert np.median(abs(heights(level(30)) - bare - 30)[bare > 0]) > 5


def test_a_late_layer_does_not_rerun_erosion_and_nothing_goes_stale():
    def world(*layers):
        return orogen.generate(resolution=65, settings={"layers": layers})

    before, after = (
        world({"kind": "ridged"}),
        world({"kind": "ridged", "name": "A"}, {"kind": "lumps"}),
    )
    assert after.fields["scree"] is before.fields["scree"]
    assert_same_world(after, orogen.generate(recipe=after.recipe, cache=None))


def test_a_layer_that_digs_below_sea_level_lets_the_sea_in():
    def sea_level(depth_m):
        layers = [{"kind": "brush", "blend": "subtract", "height_m": depth_m}]
        settings = {"layers": layers, "shape.floor_m": 50, "erosion.strength": 0}
        return orogen.generate(resolution=33, settings=settings).sea_level_m

    assert (sea_level(20), sea_level(900)) == (None, 0)


@pytest.mark.parametrize(
    "layer",
    [{"kind": "image"}, {"kind": "river"}, {"kind": "mesh"}, {"kind": "white", "mask": "image"}],
)
def test_a_layer_that_could_do_nothing_is_refused_unless_muted(bare, layer):
    with pytest.raises(orogen.OrogenError, match=r"Layer 1: This \w+ has no"):
        laid([layer])
    np.testing.assert_array_equal(laid([{**layer, "mute": True}]), bare)


def test_layers_change_by_number_or_name_and_mistakes_name_the_layer():
    recipe = orogen.Recipe().changed({"layers": '[{"Kind": "Ridged", "name": "Peaks"}]'})
    recipe = recipe.changed({"layers.peaks.weight": "0.5", "layers.2.kind": "smooth"})
    assert [(each["kind"], each["weight"]) for each in recipe["layers"]] == [
        ("ridged", 0.5),
        ("smooth", 1),
    ]
    assert orogen.Recipe().changed(recipe) == recipe
    for key, value, message in (
        ("layers.2.radius", 5, "Layer 2: .*Did you mean 'radius_m'"),
        ("layers.1.weight", 2, "Layer 1: weight must be between 0 and 1"),
        ("layers.3.weight", 1, "names no layer"),
        ("layers.3.kind", "riged", "Did you mean 'ridged'"),
        ("layers", "[{}]", "Layer 1: It has no kind"),
        ("layers", "ridged", "must be a list"),
    ):
        with pytest.raises(orogen.OrogenError, match=message):
            recipe.changed({key: value})
