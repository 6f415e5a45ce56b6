"""The layer `road`: its course, its earthworks, its mesh, and where it refuses to go."""

import numpy as np
import pytest
from bases import base_of
from levels import exported
from local_edits import margin_m, samples
from scipy.spatial import KDTree
from support import assert_same_world, vertices

import orogen
from orogen.generators.algorithms.mesh.raycast import heights_on
from orogen.generators.algorithms.mesh.render_mesh import triangles_of
from orogen.generators.algorithms.mesh.surface import surface_of
from orogen.generators.algorithms.planar.polylines import wrap_onto_map
from orogen.generators.level.level import level_of
from orogen.generators.level.own_objects import top_of
from orogen.generators.pipeline.box import zoomed
from orogen.generators.pipeline.tiles import make_tile
from orogen.generators.schema.pavements import paved_lines
from orogen.generators.views.pavement import pavement_of

# On the island: over a river, and up a ridge that is too steep to be climbed straight.
OVER_THE_HILL = [[-1150, -800], [-650, -750], [-300, -100]]
ON_THE_FLAT = [[-1600, -1050], [-1400, -1000], [-1250, -1100]]


def road(lines, **others):
    return {"kind": "road", "lines": lines, **others}


def with_layers(base, *layers, **options):
    return orogen.generate(base=base, settings={"layers": layers}, **options)


def roads_of(world):
    return paved_lines(world.arrays, world.period)


def from_corner(world, points):
    return np.array(points) @ [1, 1j] - complex(*world.origin_m)


def ground(world, places):
    places = wrap_onto_map(places, world.period)
    return surface_of(world.grid, world.arrays).ground(places.real, places.imag)[0]


def over_ground_m(world, line):
    """Return a road's height over the ground at its left edge, middle and right edge."""
    steps, is_open = np.diff(line.line), ~(line.on_bridge | line.in_tunnel)
    across = 1j * steps / abs(steps) * line.width_m * np.array([[0.5], [0], [-0.5]])
    places = (line.line[:-1] + steps / 2 + across)[:, is_open]
    z = (line.z[1:] + line.z[:-1])[is_open] / 2
    return z - ground(world, places.ravel()).reshape(places.shape)


def assert_sound(before, after):
    """Check the grades, the earthworks and the water."""
    for path in (each for each in after.features["paths"] if "surface" in each):
        assert path["steepest"] <= path["max_grade"] + 1e-3
    assert abs(after.fields["height"] - before.fields["height"]).max() <= 10.01
    wet = before.fields["water_depth"] > 0
    np.testing.assert_array_equal(after.fields["water_depth"] > 0, wet)
    np.testing.assert_array_equal(after.arrays["rivers.points"], before.arrays["rivers.points"])


@pytest.fixture(scope="module")
def built(island):
    return with_layers(island, road(OVER_THE_HILL))


def test_a_bare_road_passes_its_points_within_its_grade(island, built):
    (path,), (line,) = built.features["paths"], roads_of(built)
    assert (path["kind"], path["surface"], path["width_m"]) == ("road", "gravel", 5)
    assert abs(line.line - from_corner(built, OVER_THE_HILL)[:, None]).min(axis=1).max() < 25
    assert_sound(island, built)
    over_m = over_ground_m(built, line)
    assert np.quantile(over_m, 0.02) > -0.1 and np.median(over_m[1]) < 1


def test_a_road_bridges_every_water_that_it_meets(island, built):
    (line,) = roads_of(built)
    at = tuple(np.rint([line.line.imag / built.cell_m, line.line.real / built.cell_m]).astype(int))
    is_wet = (island.fields["water_depth"][at] > 0)[:-1] & ~line.in_tunnel
    assert is_wet.any() and line.on_bridge[is_wet].all()
    assert (line.z > island.fields["water_level"][at])[:-1][is_wet].all()
    assert {each["path"] for each in built.features["crossings"]} == {0}


def test_a_road_changes_nothing_beyond_its_banks_and_margin(island, built):
    (line,) = roads_of(built)
    tree = KDTree(np.c_[line.line.real, line.line.imag])
    far = tree.query(samples(island))[0] > margin_m(island.cell_m) + 3 * island.cell_m
    for name, values in island.fields.items():
        np.testing.assert_array_equal(built.fields[name][far], values[far], name)
    assert_same_world(with_layers(built), with_layers(island))


def test_no_plant_stands_on_a_road():
    base, points = base_of("island"), [[-600, -400], [-200, -100], [300, 0]]
    world = with_layers(base, road(points, width_m=12))
    (line,) = roads_of(world)
    tree = KDTree(np.c_[line.line.real, line.line.imag][:-1][~(line.in_tunnel | line.on_bridge)])
    before, after = (
        (tree.query(np.vstack(list(e.scatter.values()))[:, :2])[0] < 6).sum() for e in (base, world)
    )
    assert before > 10 and after == 0


def test_a_drawn_road_keeps_to_its_curve_and_a_routed_one_leaves_it(island):
    ends = [[-1330, -300], [-830, -450]]
    strays_m = {}
    for course in ("drawn", "routed"):
        world = with_layers(island, road(ends, course=course))
        assert_sound(island, world)
        line = roads_of(world)[0].line
        start, end = line[[0, -1]]
        assert abs(line[[0, -1]] - from_corner(island, ends)).max() < 25
        offsets = (line - start) / (end - start)
        strays_m[course] = abs(offsets.imag).max() * abs(end - start)
        if course == "drawn":
            assert world.features["tunnels"]
    assert strays_m["drawn"] < 0.1 and strays_m["routed"] > 30


def test_a_closed_curve_meets_itself(island):
    (line,) = roads_of(with_layers(island, road([*ON_THE_FLAT, [-1450, -1150], ON_THE_FLAT[0]])))
    assert abs(line.line[0] - line.line[-1]) < 0.01 and abs(line.z[0] - line.z[-1]) < 0.01


@pytest.mark.parametrize("as_one_layer", [True, False])
def test_roads_cross_and_join_at_one_level(island, as_one_layer):
    (alone,) = roads_of(with_layers(island, road(ON_THE_FLAT)))
    near = alone.line[-len(alone.line) // 4] + complex(*island.origin_m) + 9j
    across, joining = [[-1500, -930], [-1500, -1150]], [[-1330, -880], [near.real, near.imag]]
    lines = [ON_THE_FLAT, across, joining]
    layers = [road(lines)] if as_one_layer else [road(each) for each in lines]
    world = with_layers(island, *layers)
    assert_sound(island, world)
    first, *others = roads_of(world)
    assert len(others) == 2
    for other in others:
        away_m = abs(first.line[:, None] - other.line)
        one, two = np.unravel_index(away_m.argmin(), away_m.shape)
        assert away_m.min() < 3 and abs(first.z[one] - other.z[two]) < 0.4
    np.testing.assert_allclose(first.z, alone.z, atol=0.01)


def test_a_side_road_lies_flush_on_the_slope_of_the_road_that_it_joins(island, built):
    (main,) = roads_of(built)
    steps = np.diff(main.line)
    grades = abs(np.diff(main.z)) / abs(steps) * ~(main.on_bridge | main.in_tunnel)
    at = int(np.convolve(grades, np.ones(21), "same").argmax())
    ends = (
        main.line[at]
        + complex(*island.origin_m)
        + 1j * steps[at] / abs(steps[at]) * np.array([0, 20])
    )
    side = road(np.c_[ends.real, ends.imag].tolist(), course="drawn", max_grade=1)
    world = with_layers(island, road(OVER_THE_HILL), side)
    places = main.line[at] + steps[at] * np.array([-0.5, 0.5]) + 0.1j * steps[at]
    rises = []
    for each in (built, world):
        mesh = pavement_of(each)
        corners, rows = mesh.vertices + each.grid.centre_m, np.c_[places.real, places.imag]
        rises.append(np.diff(heights_on(corners, triangles_of(mesh.faces), rows))[0])
    assert abs(rises[0]) > 0.25 and rises[1] == pytest.approx(rises[0], abs=0.05)


def test_a_road_runs_from_a_village_onto_a_pad(island):
    village = {"kind": "village", "x_m": 450, "y_m": -850}
    pad = {"kind": "pad", "x_m": -100, "y_m": -650, "radius_m": 50}
    before = with_layers(island, village, pad)
    (town,) = (each for each in before.features["sites"] if each["kind"] == "town")
    start = (np.array(town["position"][:2]) + before.origin_m).tolist()
    world = with_layers(island, village, pad, road([start, [-100, -650]]))
    assert_sound(before, world)
    line, houses = roads_of(world)[-1], world.features["buildings"]
    assert world.features["paths"][-1]["towns"] == [town["id"]]
    assert houses == before.features["buildings"]
    for house in houses:
        assert abs(line.line - complex(*house["position"][:2])).min() > line.width_m / 2 + 2
    on_pad = abs(line.line - from_corner(world, [-100, -650])) < 45
    np.testing.assert_allclose(line.z[on_pad], ground(before, line.line[-1:])[0], atol=0.15)


def test_a_road_joins_a_playable_worlds_path_and_leaves_it_as_it_was():
    base = base_of("playable")
    path = max(base.features["paths"], key=lambda each: each["length_m"])
    points = np.array(path["points"])
    ends = points[[len(points) // 4, -len(points) // 4]]
    world = with_layers(base, road((ends[:, :2] + base.origin_m).tolist()))
    assert_sound(base, world)
    np.testing.assert_allclose(roads_of(world)[0].z[[0, -1]], ends[:, 2], atol=0.3)
    for old, new in zip(base.features["paths"], world.features["paths"], strict=False):
        np.testing.assert_allclose(new["points"], old["points"], atol=0.01)


@pytest.mark.filterwarnings("ignore:No river can enter")
@pytest.mark.parametrize("kind", ["wrapping", "low-poly", "survey", "stored-smooth"])
def test_the_ribbon_lies_over_the_ground_on_any_base(kind):
    base = base_of(kind)
    dry = samples(base)[base.fields["water_depth"] == 0] + base.origin_m
    ends = dry[KDTree(dry).query(np.array([[0.05, -0.1], [0.47, 0.05]]) * base.grid.size_m)[1]]
    if kind == "wrapping":
        ends[0, 0] += base.grid.width_m
    world = with_layers(base, road(ends.tolist()))
    (line,), mesh = roads_of(world), pavement_of(world)
    assert world.features["paths"][-1]["steepest"] <= 0.121
    places = wrap_onto_map(
        line.line[1:-1][~(line.in_tunnel[1:] | line.in_tunnel[:-1])], world.period
    )
    # A quad that lies across an edge that wraps is on one side only.
    places = places[abs(places.real - world.grid.width_m / 2) < world.grid.width_m / 2 - 3]
    corners = mesh.vertices + world.grid.centre_m
    top = heights_on(corners, triangles_of(mesh.faces), np.c_[places.real, places.imag])
    assert (top > ground(world, places)).all()
    assert np.ptp(corners[mesh.faces, :2], axis=1).max() < 15


def test_a_zoomed_box_has_a_level_bed_of_the_true_width(built):
    (line,) = roads_of(built)
    x, y = OVER_THE_HILL[1]
    box = orogen.generate(base=built, box=(x - 80, y - 80, x + 80, y + 80), zoom=4)
    own = max(roads_of(box), key=lambda each: len(each.z))
    inner = own._replace(**{name: getattr(own, name)[2:-2] for name in own._fields[3:]})
    off_m = abs(over_ground_m(box, inner))
    assert off_m[1].max() < 0.1 and np.quantile(off_m, 0.95) < 0.2
    shift = complex(*np.subtract(box.origin_m, built.origin_m))
    nearest = abs(line.line - (inner.line[:, None] + shift)).argmin(axis=1)
    np.testing.assert_allclose(inner.z, line.z[nearest], atol=0.01)
    paved_m2 = (box.fields["path"] > 0.5).sum() * box.cell_m**2
    length_m = sum(each["length_m"] for each in box.features["paths"])
    assert paved_m2 == pytest.approx(5 * length_m, rel=0.2)


@pytest.mark.parametrize("zoom", [1, 3])
def test_tiles_agree_along_a_road(built, zoom):
    grid = zoomed(built.period, zoom)
    place = from_corner(built, OVER_THE_HILL[1]) / grid.cell_m
    row, column = round(place.imag), round(place.real)
    whole = make_tile(built, grid, range(row - 20, row + 20), range(column - 20, column + 20))
    part = make_tile(built, grid, range(row, row + 20), range(column, column + 20))
    for name in ("height", "colour", "path"):
        np.testing.assert_array_equal(part[name], whole[name][20:, 20:], name)


def test_a_stored_road_is_exported_with_a_collider(tmp_path):
    world = with_layers(base_of("island"), road([[-600, -400], [-200, -100]], surface="asphalt"))
    orogen.save(world, tmp_path / "world")
    stored = orogen.load(tmp_path / "world")
    assert stored.features["paths"] == world.features["paths"]
    level = exported(stored, "glb", tmp_path / "level", cells=64)
    pieces = [e for e in level.about["objects"] if e.get("name", "").startswith("pavement")]
    scenery = level_of(stored).scenery
    assert len(pieces) == len(scenery) > 1
    for each in pieces:
        (collider,) = level.about["models"][each["model"]]["colliders"]
        assert b"baseColorTexture" in (level.folder / collider["file"]).read_bytes()
    (line,) = roads_of(world)
    top = top_of(scenery, np.c_[line.line.real, line.line.imag][::10] + world.origin_m)
    np.testing.assert_allclose(top, line.z[::10] + 0.12, atol=0.1)


def test_blender_shows_a_textured_road_and_removes_it(blender):
    from orogen.scene.builders.terrain import show_world

    base, scene = base_of("island"), blender.context.scene
    world = with_layers(base, road([[-600, -400], [-200, -100]]))
    terrain = show_world(world, scene, keep=False)
    pavement = blender.data.objects["Orogen Pavement"]
    np.testing.assert_array_equal(vertices(pavement.data), pavement_of(world).vertices)
    nodes = pavement.data.materials[0].node_tree.nodes
    assert pavement.data.uv_layers and any(
        e.type == "TEX_IMAGE" and e.image.packed_file for e in nodes
    )

    def drawn():
        instances = blender.context.evaluated_depsgraph_get().object_instances
        return sum(each.is_instance for each in instances)

    count, plants = drawn(), blender.data.objects["Orogen Bush"].data
    plants.vertices[0].co = vertices(pavement.data)[pavement.data.polygons[5].vertices].mean(axis=0)
    plants.update()
    assert drawn() == count - 1
    show_world(base, scene, terrain, keep=False)
    assert "Orogen Pavement" not in blender.data.objects


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        (road([[0, 0], [4000, 0]]), "off the map"),
        (road([[0, 0], [0, -2300]]), "ends in the sea"),
        (road([[0, 0], [0.5, 0]]), "shorter than"),
        (road([[0, 0], [0, 0]]), "shorter than"),
        (road([[700, -800], [500, 200]], course="drawn", max_grade=0.02), "must climb"),
    ],
)
def test_a_road_that_cannot_be_built_says_why(island, layer, cause):
    with pytest.raises(orogen.OrogenError, match=f"road.*{cause}"):
        with_layers(island, layer)
