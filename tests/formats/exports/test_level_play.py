"""A playable world's objects, roads, start and navigation, as each export holds them."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pytest
from csharp import Refusal, running_core
from editing import hill, sculpt
from levels import between, exported, lopsided
from PIL import Image
from readers import Level, heights_under, read_meshes, validator_complaints
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import orogen
from orogen.generators.assets.props.models import prop_model
from orogen.generators.core.srgb import parse, to_linear
from orogen.generators.schema.play_tables import CROSSINGS, PATHS
from orogen.generators.views.lines import navigation_of
from orogen.generators.views.props import props_of

WORLDS = {
    "rpg": ("rpg-world", {}),
    "wrapping": ("rpg-world", {"shape.wrap": "both"}),
    "low-poly": ("rpg-world", {"mesh.style": "low-poly"}),
    "strategy": ("strategy-map", {}),
}
UNITY_AXES = [0, 2, 1]
# Bushes alone, since each species adds models to write and to read.
FEW_PLANTS = {
    "scatter.limit": 50,
    **{f"scatter.{e}": 0 for e in ("trees", "rocks", "cacti", "flowers", "reeds", "grass")},
}


class LazyLevel(Level):
    """Reads a subfolder's meshes only when one of them is asked for."""

    def mesh(self, entry):
        path = self.folder / entry["file"]
        return meshes_in(path.parent, path.suffix)[path][entry["name"]]


@lru_cache(8)
def meshes_in(folder, suffix):
    return read_meshes(list(folder.glob(f"*{suffix}")))


@cache
def made(name):
    preset, settings = WORLDS[name]
    return orogen.generate(preset, resolution=257, settings=settings | FEW_PLANTS)


def in_year(world, year):
    return replace(world, recipe=world.recipe.changed({"history.year": year}))


def middle_year(world):
    towns = [each for each in world.features["sites"] if each["kind"] == "town"]
    return int(np.median([each["year"] for each in towns]))


def in_middle_year(world):
    return in_year(world, middle_year(world))


def with_bridges(world):
    """Carry the start of every path on a bridge, so that some bend and slope on any seed."""
    paths = np.flatnonzero(PATHS.read(world.arrays).length > 12)[:6]
    rows = CROSSINGS.rows(path=paths, first=4, last=12, is_bridge=1)
    return replace(world, arrays={**world.arrays, CROSSINGS.name: rows})


@pytest.fixture(scope="module")
def levels(tmp_path_factory):
    @cache
    def export(name, target, error_m, change, whole):
        world, folder = change(made(name)) if change else made(name), tmp_path_factory.mktemp(name)
        exported(world, target, folder, 128, error_m=error_m, whole=whole)
        return LazyLevel(folder)

    # Defaults are filled in first, so that each export has one key in the cache.
    return lambda name, target, error_m=0, change=None, whole=False: export(
        name, target, error_m, change, whole
    )


@pytest.fixture(scope="module")
def ask():
    with running_core() as found:
        yield found


def objects(level, *kinds):
    models = level.about["models"]
    return [e for e in level.about["objects"] if not kinds or models[e["model"]]["kind"] in kinds]


def sites_of(level):
    features = level.about["features"]
    return {each["id"]: each for each in features["sites"] + features.get("buildings", [])}


def posed(points, entry):
    """Return a model's points as a Transform of Unity's places them."""
    turn = Rotation.from_euler("YX", [entry["yaw_degrees"], entry["pitch_degrees"]], degrees=True)
    return turn.apply(points * np.array(entry["scale"])) + entry["position"]


def shape_of(level, entry):
    pieces = level.about["models"][entry["model"]]["lods"][0]
    return posed(np.concatenate([level.mesh(each).vertices for each in pieces]), entry)


def world_shape(kind, pose):
    """Return an object's points as the world defines them, in Unity's axes."""
    model = prop_model(kind, int(pose.variant))
    points = model.vertices * [pose.scale_x, pose.scale_y, pose.scale_z]
    turned = Rotation.from_euler("ZX", [pose.yaw, pose.pitch]).apply(points)
    return (turned + np.array([pose.x, pose.y, pose.z]))[:, UNITY_AXES]


def land_under(level, places):
    places = np.reshape(places, (-1, 3))
    if level.about["terrain"]:
        heights = level.joined(level.tile_heights, overlap=1)
        return between(heights, places[:, [2, 0]].T / level.about["cell_m"])
    meshes = (level.mesh(each["collider"]) for each in level.chunks)
    return np.fmax.reduce([heights_under(mesh, places[:, ::2]) for mesh in meshes])


def at(image, level, places):
    cells = np.rint(np.reshape(places, (-1, 3))[:, [2, 0]] / level.about["cell_m"]).astype(int)
    return image[tuple(cells.T)]


def splats_of(level):
    """Return each layer's weight at each sample, to within a texel."""
    names = [each["name"] for each in level.about["terrain"]["layers"]]
    weights = level.joined(lambda c: np.dstack([level.image(each) for each in c["splats"]]))
    weights = np.pad(weights / 255, ((0, 1), (0, 1), (0, 0)), mode="edge")
    return dict(zip(names, np.moveaxis(weights, 2, 0), strict=False))


def mask_without(world, position, radius_m, path):
    north, east = (np.indices(np.subtract(world.grid.shape, 1)) + 0.5) * world.cell_m
    ground = np.hypot(east - position[0], north - position[1]) > radius_m
    Image.fromarray(ground[::-1] * np.uint8(255)).save(path)
    return str(path)


@pytest.mark.parametrize("target", ["glb", "fbx"])
def test_objects_keep_their_shape_and_pose_in_unitys_axes_and_in_the_one_file(levels, target):
    world = with_bridges(made("rpg"))
    level = levels("rpg", target, change=with_bridges, whole=True)
    (whole,) = read_meshes([level.folder / f"world.{target}"]).values()
    assert abs(props_of(world)["bridge"].pitch).max() > 0.02
    for kind, poses in props_of(world).items():
        copies = [mesh.vertices for name, mesh in whole.items() if name.startswith(f"{kind}_v")]
        assert len(copies) == len(poses)
        # The one file is half a turn from a level, about the middle of the map.
        in_whole = KDTree(np.concatenate(copies) * [-1, 1, -1] + world.grid.centre_m[UNITY_AXES])
        for pose, entry in zip(poses, objects(level, kind), strict=True):
            wanted = world_shape(kind, pose)
            assert KDTree(shape_of(level, entry)).query(wanted)[0].max() < 0.01
            assert in_whole.query(wanted)[0].max() < 0.03
    assert target == "fbx" or not validator_complaints(level.folder)


@pytest.mark.parametrize("name", ["rpg", "strategy"])
def test_an_object_stands_at_its_site_and_faces_the_same_way(levels, name):
    level = levels(name, "unity")
    sites, owned = sites_of(level), [e for e in objects(level) if e["site"] is not None]
    assert {each["site"] for each in owned} == set(sites)
    for entry in (each for each in owned if sites[each["site"]]["kind"] != "herd"):
        site = sites[entry["site"]]
        np.testing.assert_allclose(entry["position"], site["position"], atol=2e-3)
        assert np.cos(np.radians(entry["yaw_degrees"] - site["yaw_degrees"])) > 0.99999


@pytest.mark.parametrize(("name", "error_m"), [("rpg", 0), ("rpg", 8), ("low-poly", 0)])
def test_objects_stand_on_the_exported_land_however_coarse_it_is(levels, name, error_m):
    level = levels(name, "glb", error_m=error_m)
    feet = np.array([each["position"] for each in objects(level, "start", "spawner", "key")])
    np.testing.assert_allclose(feet[:, 1], land_under(level, feet), atol=0.3)


def test_a_bridges_collider_carries_its_path_from_end_to_end(levels):
    level = levels("rpg", "glb", change=with_bridges, whole=True)
    (model,) = (each for each in level.about["models"] if each["kind"] == "bridge")
    deck = level.mesh(*model["colliders"])
    assert (deck.face_normals()[deck.normals[deck.faces[:, 0], 1] > 0.9, 1] > 0).all()
    for crossing in level.about["features"]["crossings"]:
        line, modules = np.array(crossing["points"]), objects(level, "bridge")
        steps = np.linspace(0, len(line) - 1, 40)
        walk = np.stack([np.interp(steps, range(len(line)), each) for each in line.T], axis=1)
        decks = (deck._replace(vertices=posed(deck.vertices, each)) for each in modules)
        under = np.array([heights_under(each, walk[:, ::2]) for each in decks])
        assert (np.nanmin(abs(under - walk[:, 1]), axis=0) < 0.5).all()
    assert None not in {each["crossing"] for each in objects(level, "bridge")}


def test_walls_stop_a_player_and_keys_and_crops_do_not(levels):
    models = [e for name in ("rpg", "strategy") for e in levels(name, "unity").about["models"]]
    solid = {each["kind"]: bool(each["colliders"]) for each in models}
    assert all(solid[kind] for kind in ("building", "gate", "faction", "dungeon"))
    assert not any(solid[kind] for kind in ("key", "grass_node", "herd"))


@pytest.mark.parametrize("target", ["unity", "fbx"])
def test_the_navigation_mesh_is_a_file_that_faces_up(levels, target):
    world, level = made("rpg"), levels("rpg", target)
    navigation, (points, triangles) = level.about["navigation"], navigation_of(world)
    mesh = level.mesh(navigation["mesh"])
    assert "navigation" not in level.about["features"]
    assert len(mesh.faces) == len(triangles)
    assert KDTree(mesh.vertices).query(points[:, UNITY_AXES])[0].max() < 1e-3
    assert (mesh.face_normals()[:, 1] > 0).all()
    for name in ("walkable", "reachable"):
        np.testing.assert_array_equal(level.image(navigation[name]), 255 * world.fields[name])


@pytest.mark.parametrize("name", WORLDS)
def test_the_start_is_beside_the_start_site_on_reachable_ground(levels, name):
    world, level = made(name), levels(name, "glb")
    site, start = level.about["features"]["sites"][0], np.array(level.about["start"]["position"])
    away_m = np.hypot(*world.period.shortest(*(start - site["position"])[::2]))
    assert site["radius_m"] < away_m < site["radius_m"] + 35
    assert at(world.fields["reachable"], level, start).all()
    assert start[1] == pytest.approx(land_under(level, start)[0], abs=0.01)


def test_a_hole_takes_its_objects_its_navigation_and_the_start_away(tmp_path):
    world = made("rpg")
    site = world.features["sites"][0]
    mask = mask_without(world, site["position"], 90, tmp_path / "holes.png")
    with pytest.warns(UserWarning, match="is cut off"):
        level = LazyLevel(exported(world, "glb", tmp_path / "level", 128, hole_mask=mask).folder)
    middle, navigation = np.array(site["position"]), level.about["navigation"]
    assert not objects(level, "start")
    assert np.isfinite(land_under(level, level.about["start"]["position"])).all()
    assert not at(level.image(navigation["walkable"]), level, middle[UNITY_AXES]).any()
    mesh = level.mesh(navigation["mesh"])
    assert np.isnan(heights_under(mesh, middle[None, :2])).all()
    others = np.array([e["position"] for e in objects(level, "spawner")])
    assert np.nanmedian(abs(heights_under(mesh, others[:, ::2]) - others[:, 1])) < 2


def test_a_level_has_the_towns_and_roads_of_its_year(levels):
    world, last = made("strategy"), levels("strategy", "unity")
    level, year = levels("strategy", "unity", change=in_middle_year), middle_year(world)
    assert level.about["year"] == year
    built = {each["id"] for each in world.features["buildings"] if each["year"] <= year}
    assert {each["site"] for each in objects(level, "building")} == built
    assert 0 < len(built) < len(world.features["buildings"])
    towns = [each for each in level.about["features"]["sites"] if each["kind"] == "town"]
    squares, paint = [each["position"] for each in towns], parse(world.recipe["colour.path"])
    for each, wanted in ((level, [e["year"] <= year for e in towns]), (last, [True] * len(towns))):
        colours = at(each.image(each.about["terrain"]["maps"]["colour"]), each, squares)
        assert (abs(colours - paint.astype(int)).max(axis=1) < 12).tolist() == wanted


@pytest.mark.parametrize("name", ["rpg", "strategy", "low-poly"])
def test_paths_have_a_terrain_layer_of_their_own(levels, name):
    world, level = made(name), levels(name, "unity")
    points = np.concatenate([each["points"] for each in level.about["features"]["paths"]])
    points = points[at(world.fields["water_depth"], level, points) == 0]
    weights = splats_of(level)["path_1"]
    assert np.median(at(weights, level, points)) > 0.55
    north, east = np.nonzero(weights > 0.1)
    assert KDTree(points[:, ::2] / world.cell_m).query(np.c_[east, north])[0].max() < 4
    albedo = to_linear(level.image("textures/path_1.png")).mean(axis=(0, 1))
    np.testing.assert_allclose(albedo, to_linear(parse(world.recipe["colour.path"])), rtol=0.3)


@pytest.mark.parametrize("name", ["rpg", "strategy"])
def test_maps_hold_exact_labels(tmp_path, name):
    world = made(name) if name == "rpg" else in_year(made(name), year := middle_year(made(name)))
    orogen.export(world, "maps", tmp_path)
    fields = dict(world.fields)
    labels = ["region", "difficulty"]
    if name == "strategy":
        labels = ["cell", "home", "people", "province_metal", "province_metal_2"]
        fields["people"] = fields["people"] * (fields["settled"] <= year)
        assert fields["cell"].max() > 255
    shares = ["walkable", "reachable", "object_density", *["path"] * (name == "rpg")]
    for each in labels + shares:
        image = np.asarray(Image.open(tmp_path / f"{each}.png"))[::-1]
        np.testing.assert_allclose(image, fields[each] * (255 if each in shares else 1), atol=0.51)


def test_a_world_that_is_not_playable_gains_nothing(tmp_path):
    level = exported(lopsided(), "unity", tmp_path)
    assert not {"models", "objects", "navigation", "year"} & set(level.about)
    assert not (tmp_path / "objects").exists() and not (tmp_path / "navigation").exists()


@pytest.mark.parametrize(("name", "target"), [("rpg", "fbx"), ("strategy", "unity")])
def test_unity_puts_each_object_under_its_marker_in_a_hierarchy_of_short_lists(
    ask, levels, name, target
):
    level = levels(name, target)
    ask("Check", path := level.path)
    planned, seen, children = ask("Scene", path), {None: None}, {}
    for each in planned:
        assert each["Parent"] in seen and each["Key"] not in seen
        seen[each["Key"]] = each
        children[each["Parent"]] = children.get(each["Parent"], 0) + (not each["Pose"])
    assert max(children.values()) <= 200
    features = level.about["features"]
    assert sum(bool(each["List"]) for each in planned) == sum(map(len, features.values()))
    for entry, each in zip(objects(level), (e for e in planned if e["Pose"]), strict=True):
        marker = seen[each["Parent"]]
        if entry["wall"] is not None:
            assert (marker["List"], marker["Index"]) == ("walls", entry["wall"])
        elif entry["site"] is None:
            assert (marker["List"], marker["Index"]) == ("crossings", entry["crossing"])
        else:
            assert features[marker["List"]][marker["Index"]]["id"] == entry["site"]
        assert each["Position"].tolist() == entry["position"]
    prefabs = [each for each in ask("Layout", path)["Planned"] if "/Objects/" in each]
    assert len(set(prefabs)) == len(level.about["models"])


def test_unity_knows_a_gate_again_when_other_sites_have_gone(ask, levels):
    level = levels("rpg", "unity")
    features = level.about["features"]
    fewer = features | {"sites": [e for e in features["sites"] if e["kind"] != "spawner"]}
    before, after = (ask("Scene", level.changed(features=each)) for each in (features, fewer))
    gates = [{e["Key"]: e["Name"] for e in p if e["Name"][:4] == "gate"} for p in (before, after)]
    assert len(gates[0]) > 2 and gates[0] == gates[1]
    assert sum(each["Parent"] == "objects" for each in after) == len(objects(level, "spawner"))


def test_unity_keeps_an_object_by_its_marker_and_the_viewer_across_a_wrapping_edge(ask, levels):
    level = levels("wrapping", "glb")
    (width, length), (entry,) = level.about["size_m"], objects(level, "start")
    site = sites_of(level)[entry["site"]] | {"position": [width - 1, 0, 5]}
    path = level.changed(objects=[entry | {"position": [2, 0, 5]}], features={"sites": [site]})
    *_, marker, model = ask("Scene", path)
    assert marker["Roams"] and not model["Roams"]
    assert model["Position"].tolist() == [width + 2, 0, 5]
    shift = ask("Laps", path, 10, 10, 3 * width - 20, -0.6 * length)
    assert list(shift.values()) == [3 * width, -length]


@pytest.mark.parametrize("name", ["rpg", "wrapping"])
def test_unity_reads_the_walkable_map_in_any_lap(ask, levels, name):
    world, level = made(name), levels(name, "glb")
    places = np.random.default_rng(0).uniform(0, 1, (300, 3)) * world.grid.width_m
    wanted, path = at(world.fields["walkable"], level, places) > 0, level.path
    np.testing.assert_array_equal(ask("Walkable", path, places[:, ::2].tolist()), wanted)
    beyond = ask("Walkable", path, (places[:, ::2] - world.grid.width_m).tolist())
    np.testing.assert_array_equal(beyond, wanted & (name == "wrapping"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"model": 999}, '"model" must be'), ({"scale": [1, 1]}, '"scale" must be')],
)
def test_unity_refuses_a_bad_object_in_plain_words(ask, levels, keys, message):
    level = levels("rpg", "unity")
    with pytest.raises(Refusal, match=message):
        ask("Check", level.changed(objects=[objects(level)[0] | keys]))


def pressed(blender, folder, target="unity"):
    assert blender.ops.orogen.export(target=target, directory=str(folder)) == {"FINISHED"}
    return LazyLevel(folder)


def shown(blender, name):
    from orogen.scene.builders.terrain import find_terrain

    orogen.add_to_scene(made(name))
    return find_terrain(blender.context.scene)


def points_of(blender, kind):
    return blender.data.objects[f"Orogen {kind}"]


def table(entries):
    keys = ("position", "scale", "pitch_degrees", "model")
    return np.array([np.hstack([each[key] for key in keys]) for each in entries])


@pytest.mark.parametrize("name", ["wrapping", "low-poly"])
def test_an_untouched_scene_exports_as_its_recipe_does(blender, levels, tmp_path, name):
    shown(blender, name)
    level, other = pressed(blender, tmp_path, "glb"), levels(name, "glb")
    np.testing.assert_allclose(table(objects(level)), table(objects(other)), atol=2e-3)
    for key in ("models", "recipe"):
        assert level.about[key] == other.about[key]
    for number, site in sites_of(other).items():
        assert sites_of(level)[number]["position"] == pytest.approx(site["position"], abs=2e-3)
    assert level.about["features"]["paths"] == other.about["features"]["paths"]
    mesh = level.about["navigation"]["mesh"]["file"]
    assert (level.folder / mesh).read_bytes() == (other.folder / mesh).read_bytes()


def test_moved_deleted_and_replaced_objects_reach_the_level(blender, tmp_path):
    from orogen.operators.status import STATUS

    world = made("rpg")
    shown(blender, "rpg")
    haven = next(each for each in world.features["sites"] if each["kind"] == "spawner")
    goal = np.add(haven["position"], [12, 0, 50])
    points_of(blender, "Start").data.vertices[0].co = goal - world.grid.centre_m
    points_of(blender, "Dungeon").data.vertices[0].co.x = 1e5
    blender.data.objects.remove(points_of(blender, "Key"))
    blender.ops.mesh.primitive_cone_add()
    blender.ops.orogen.replace_prop(kind="gate", object=blender.context.object.name)
    level = pressed(blender, tmp_path, "glb")
    (start,), site = objects(level, "start"), level.about["features"]["sites"][0]
    foot = [goal[0], land_under(level, goal[UNITY_AXES])[0], goal[1]]
    np.testing.assert_allclose([start["position"], site["position"]], [foot] * 2, atol=0.01)
    assert site["region"] == haven["region"]
    assert np.linalg.norm(np.subtract(level.about["start"]["position"], foot)) < 40
    assert not objects(level, "key")
    assert len(objects(level, "dungeon")) == len(props_of(world)["dungeon"]) - 1
    assert "dungeon beyond the map" in STATUS.message
    (gate,) = (each for each in level.about["models"] if each["kind"] == "gate")
    assert len(objects(level, "gate")) == len(props_of(world)["gate"])
    assert np.ptp(level.mesh(*gate["colliders"]).vertices, axis=0) == pytest.approx(2, abs=1e-3)


def test_sites_paths_and_navigation_follow_sculpted_land(blender, levels, tmp_path):
    world, terrain, before = made("rpg"), shown(blender, "rpg"), levels("rpg", "unity")
    x, y, _ = world.features["sites"][0]["position"] - world.grid.centre_m
    sculpt(terrain, 20, x=x, y=y)
    level = pressed(blender, tmp_path)

    def places(each):
        stood = [e["position"] for e in (*objects(each), *sites_of(each).values())]
        lines = [e["points"] for e in each.about["features"]["paths"]]
        return np.concatenate([stood, *lines])

    was, now = places(before), places(level)
    rise = 20 * hill(was[:, ::2] - world.grid.centre_m[:2], x, y)
    # A bridge follows only its ends.
    bridges = [e["points"] for e in before.about["features"]["crossings"] if e["kind"] == "bridge"]
    decks = KDTree(np.concatenate([np.zeros((1, 3)), *bridges]))
    ashore = decks.query(was)[0] > world.cell_m
    assert rise[ashore].max() > 19
    np.testing.assert_allclose((now - was)[ashore, 1], rise[ashore], atol=0.05)
    start = np.array([level.about["start"]["position"]])
    mesh = level.mesh(level.about["navigation"]["mesh"])
    assert heights_under(mesh, start[:, ::2]) == pytest.approx(start[:, 1], abs=2)


def test_a_scaled_terrain_scales_its_sites_and_its_bridges_still_meet(blender, levels, tmp_path):
    terrain, before = shown(blender, "rpg"), levels("rpg", "unity")
    terrain.scale, factors = (2, 2, 3), np.array([2, 3, 2])
    level = pressed(blender, tmp_path)
    for number, site in sites_of(before).items():
        now = sites_of(level)[number]
        assert now["position"] == pytest.approx(site["position"] * factors, abs=0.01)
        assert now["radius_m"] == pytest.approx(2 * site["radius_m"], abs=0.01)
    ends = np.array([[0, 0, -2], [0, 0, 2]])
    for was, now in zip(objects(before), objects(level), strict=True):
        np.testing.assert_allclose(posed(ends, now), posed(ends, was) * factors, atol=0.02)
    meshes = (each.mesh(each.about["navigation"]["mesh"]) for each in (before, level))
    np.testing.assert_allclose(next(meshes).vertices * factors, next(meshes).vertices, atol=0.01)


def test_the_button_exports_the_year_that_was_scrubbed_to(blender, levels, tmp_path):
    world = made("strategy")
    shown(blender, "strategy")
    blender.context.scene.orogen.history.year = year = middle_year(world)
    level = pressed(blender, tmp_path / "button")
    other = levels("strategy", "unity", change=in_middle_year)
    assert level.about["year"] == year
    np.testing.assert_allclose(table(objects(level)), table(objects(other)), atol=2e-3)
    np.testing.assert_array_equal(*(each.image("maps/colour.png") for each in (level, other)))
