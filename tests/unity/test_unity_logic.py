"""The package's plain C#, run on real exports and compared with the world that they came from."""

import json
import re
import shutil
import struct
import zlib
from functools import cache
from itertools import product

import numpy as np
import pytest
from csharp import Refusal, running_core
from hypothesis import example, given
from hypothesis import strategies as st
from levels import exported
from PIL import Image
from readers import Level
from scipy import ndimage
from scipy.spatial import KDTree
from support import ROOT

import orogen
from orogen.generators.core.srgb import to_linear
from orogen.generators.ecology.scatter.stage import ABUNDANCE_PEAK
from orogen.generators.level.level import level_of
from orogen.generators.level.splats import Splats

CELLS = 64
# The wrapping world's last row of chunks reaches past its map.
WRAPPING = {"shape.wrap": "both", "shape.length_m": 9000, "scatter.limit": 20_000}
HOLE = np.s_[100:140, 150:200]


class Export(Level):
    """A level that knows the world which it was made from."""

    def __init__(self, world, target, folder, **settings):
        super().__init__(exported(world, target, folder, CELLS, **settings).folder)
        self.world = world

    def side_by_side(self, squares):
        """Return a square for each chunk as one array."""
        return self.joined(lambda chunk: squares[self.chunks.index(chunk)])


@pytest.fixture(scope="module")
def ask():
    with running_core() as found:
        yield found


@pytest.fixture(scope="module")
def exports(island, tmp_path_factory):
    @cache
    def export(kind):
        folder = tmp_path_factory.mktemp(kind) / "Ængel's 島"
        if kind == "wrapping":
            world = orogen.generate("highlands", resolution=129, settings=WRAPPING)
            return Export(world, "glb", folder)
        if kind == "low-poly":
            world = orogen.generate("low-poly-island", resolution=129)
            return Export(world, "glb", folder, colours="texture")
        if kind != "unity":
            return Export(island, kind, folder)
        mask = np.full((256, 256), 255, np.uint8)
        mask[HOLE] = 0
        Image.fromarray(mask[::-1]).save(image := folder.with_name("holes.png"))
        return Export(island, kind, folder, hole_mask=image)

    return export


@pytest.fixture(scope="module")
def tiles(ask, exports):
    return ask("Tiles", exports("unity").path)


def assert_are_the_worlds_plants(rows, export):
    """Return the world's row for each of Unity's, whose height is not compared."""
    world, prototypes = export.world, export.about["prototypes"]
    own = np.concatenate(list(world.scatter.values()))
    species = np.repeat(list(world.scatter), [len(each) for each in world.scatter.values()])
    gaps, found = KDTree(own[:, :2]).query(rows[:, [0, 2]])
    assert gaps.max() < 0.005
    assert len(set(found)) == len(rows)
    assert [prototypes[int(each)]["species"] for each in rows[:, 5]] == species[found].tolist()
    np.testing.assert_allclose(np.exp(1j * rows[:, 3]), np.exp(-1j * own[found, 3]), atol=2e-4)
    np.testing.assert_array_equal(rows[:, 4], own[found, 4])
    return own[found]


def in_hole(world, rows):
    cells = rows[:, 1::-1] / world.cell_m
    starts, stops = [each.start for each in HOLE], [each.stop for each in HOLE]
    return ((cells >= starts) & (cells < stops)).all(axis=1)


def test_terrain_heights_are_the_worlds_within_half_a_step(exports, tiles):
    export = exports("unity")
    terrain = export.about["terrain"]
    assert len(tiles) == 16
    for chunk, tile in zip(export.chunks, tiles, strict=True):
        own = export.world.fields["height"][chunk["row"] * CELLS :, chunk["column"] * CELLS :]
        read = terrain["base_m"] + terrain["height_m"] * tile["Heights"].astype(float)
        assert abs(read - own[: CELLS + 1, : CELLS + 1]).max() < 0.501 * terrain["height_m"] / 2**16


def test_splat_weights_are_the_worlds_where_unity_puts_each_texel(exports, tiles):
    export, texels = exports("unity"), np.linspace(0, CELLS, CELLS)
    own = Splats(level_of(export.world)).weights(np.s_[:, :])
    own /= own.sum(axis=2, keepdims=True)
    lines = (CELLS * np.arange(4)[:, None] + texels).ravel()
    places = np.meshgrid(lines, lines, indexing="ij")
    wanted = [ndimage.map_coordinates(each, places, order=1) for each in np.moveaxis(own, 2, 0)]
    read = export.side_by_side([tile["Weights"] for tile in tiles])
    assert len(wanted) > 4
    np.testing.assert_allclose(read, np.stack(wanted, axis=2), atol=1.1 / 255)
    np.testing.assert_allclose(read.sum(axis=2), 1, atol=1e-6)


def test_the_ground_is_false_only_in_the_hole(exports, tiles):
    wanted = np.ones((256, 256), bool)
    wanted[HOLE] = False
    read = exports("unity").side_by_side([tile["Ground"] for tile in tiles])
    np.testing.assert_array_equal(read, wanted)


def test_trees_stand_in_their_tiles_box_where_the_world_has_them(exports, tiles):
    export, rows = exports("unity"), []
    world, terrain, side = export.world, export.about["terrain"], export.about["chunk_m"]
    for chunk, tile in zip(export.chunks, tiles, strict=True):
        corner = [chunk["column"] * side, terrain["base_m"], chunk["row"] * side, 0, 0, 0]
        rows += [tile["Trees"].reshape(-1, 6) * [side, terrain["height_m"], side, 1, 1, 1] + corner]
    own = assert_are_the_worlds_plants(rows := np.concatenate(rows), export)
    np.testing.assert_allclose(rows[:, 1], own[:, 2], atol=0.01)
    assert len(own) == sum((~in_hole(world, each)).sum() for each in world.scatter.values())


def test_details_are_as_many_as_the_world_left_out_and_none_is_in_a_hole(exports, tiles):
    export = exports("unity")
    world = export.world
    assert "grass" in tiles[0]["Details"]
    for species in tiles[0]["Details"]:
        counts = export.side_by_side([tile["Details"][species] for tile in tiles])
        cells = np.arange(len(counts)) * 256 // len(counts)
        starts = np.searchsorted(cells, np.arange(256))
        read = np.add.reduceat(np.add.reduceat(counts, starts), starts, axis=1)
        assert counts.max() <= 16
        assert not read[HOLE].any()
        peak, share = world.abundance(species)
        density = peak / 1e4 * share * (world.arrays[f"abundance.{species}"] / ABUNDANCE_PEAK) ** 2
        wanted = ndimage.uniform_filter(density, 2)[1:, 1:] * world.cell_m**2
        wanted[HOLE] = 0
        assert read.sum() == pytest.approx(wanted.sum(), rel=0.03)
        assert np.corrcoef(read.ravel(), wanted.ravel())[0, 1] > 0.95


def test_detail_cells_are_fine_on_an_island_and_bounded_on_a_continent(ask, exports):
    path = exports("unity").path
    assert 625 / ask("DetailCells", path, 625, 8) <= 2
    for across in (1, 5, 32, 64):
        cells = ask("DetailCells", path, 5000, across)
        assert cells % 32 == 0
        assert min(2048, 8192 / across) - 32 < cells <= min(2048, 8192 / across)


def test_land_meshes_are_the_world_and_face_up_in_unity(ask, exports):
    export, area = exports("glb"), 0
    world = export.world
    colours = to_linear(level_of(world).colour)
    for chunk in export.chunks:
        meshes = ask("Meshes", export.folder / chunk["collider"]["file"])
        fine = meshes[chunk["collider"]["name"]]
        places = fine["Positions"].reshape(-1, 3)
        at = tuple(np.rint(places[:, [2, 0]].T / world.cell_m).astype(int))
        np.testing.assert_array_equal(places[:, 1], world.fields["height"][at])
        np.testing.assert_allclose(fine["Colours"].reshape(-1, 4), colours[at], atol=1e-4)
        for mesh in meshes.values():
            corners = mesh["Triangles"].reshape(-1, 3)
            a, b, c = mesh["Positions"].reshape(-1, 3)[corners.T].astype(float)
            # Unity's front faces run clockwise, and its axes are left-handed.
            fronts = np.cross(b - a, c - a)
            assert (fronts[:, 1] > 0).all()
            normals = mesh["Normals"].reshape(-1, 3)[corners].mean(axis=1)
            east, _, north = (fronts * normals).sum(axis=0)
            assert (east > 0 and north > 0) or not np.ptp(a[:, 1])
            area += fronts[:, 1].sum() / 2
    assert area == pytest.approx(3 * world.grid.size_m**2)


def test_water_carries_the_worlds_depth_and_runs_downstream(ask, exports):
    export, found = exports("glb"), {"sea": [], "fresh_water": []}
    world = export.world
    for chunk, kind in product(export.chunks, found):
        if entry := chunk[kind]:
            mesh = ask("Meshes", export.folder / entry["file"])[entry["name"]]
            parts = (("Positions", 3), ("FirstUvs", 2), ("SecondUvs", 2))
            found[kind].append(np.hstack([mesh[key].reshape(-1, n) for key, n in parts]))
    sea, fresh = map(np.concatenate, found.values())
    # The vertices of narrow streams lie between the samples.
    cells = fresh[:, [0, 2]] / world.cell_m
    for rows in (sea[sea[:, 3] < 2], fresh[(abs(cells - cells.round()) < 1e-4).all(axis=1)]):
        ground = world.fields["height"][
            tuple(np.rint(rows[:, [2, 0]].T / world.cell_m).astype(int))
        ]
        np.testing.assert_allclose(rows[:, 3], rows[:, 1] - ground, atol=0.01)
    assert sea[:, 4].min() >= 0 and sea[:, 4].max() > 100
    river = np.array(max(world.features["rivers"], key=lambda each: len(each["points"]))["points"])
    currents = fresh[KDTree(fresh[:, [0, 2]]).query(river[:-1, :2])[1], 5:]
    assert ((currents * np.diff(river[:, :2], axis=0)).mean(axis=0) > 0).all()


@pytest.mark.parametrize("kind", ["glb", "fbx", "wrapping", "low-poly"])
def test_a_mesh_level_passes_the_check_and_has_every_plant(ask, exports, kind):
    export = exports(kind)
    assert ask("Check", export.path)["LowPoly"] == (kind == "low-poly")
    rows = ask("Plants", export.path).reshape(-1, 6)
    assert len(assert_are_the_worlds_plants(rows, export)) == export.world.instance_count


def test_every_feature_becomes_a_marker_whatever_its_list(ask, exports):
    export = exports("unity")
    town = {
        "name": 'Søby / "北"',
        "position": [1, 2, 3],
        "yaw_degrees": 90,
        "folk": {"a": [1, None]},
    }
    features = export.about["features"] | {"towns": [town], "spawners": [{"kind": "wolf"}]}
    found = ask("Check", export.changed(features=features, unknown=[{}]))["Features"]
    *waters, read, spawner = found
    own = [each for listed in export.world.features.values() for each in listed]
    assert own
    for marker, feature in zip(waters, own, strict=True):
        np.testing.assert_allclose(marker["Points"], np.array(feature["points"])[:, [0, 2, 1]])
        assert set(marker["Keys"]) == set(feature) - {"points"}
    assert (read["List"], read["Label"], read["Yaw"]) == ("towns", town["name"], 90)
    assert read["Position"].tolist() == [1, 2, 3]
    assert dict(zip(read["Keys"], map(json.loads, read["Values"]), strict=True)) == town
    assert spawner["Label"] == "wolf 0"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"format": 2}, "format 2, and this package reads up to 1"),
        ({"format": None}, "not an Orogen level"),
        ({"land": "voxels"}, '"land" must be terrain or meshes'),
        ({"chunk_m": 0}, '"chunk_m" must be above 0'),
        ({"columns": 3}, '"chunks" must be the whole grid'),
        ({"wrap": "north"}, '"wrap" must be'),
        ({"grain": "../holes.png"}, "not a path inside the export's folder"),
        ({"grain": "gone.png"}, "gone.png is missing"),
        ({"prototypes": []}, "names a prototype that is not there"),
        ({"horizon": {"file": "water/horizon.glb", "name": "x"}}, 'has no mesh "x"'),
    ],
)
def test_a_bad_or_newer_manifest_is_refused_in_plain_words(ask, exports, keys, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        ask("Check", exports("unity").changed(**keys))


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        ("unity", "level.json"),
        ("unity", "terrain/00_00.raw"),
        ("unity", "terrain/00_00_splat1.png"),
        ("unity", "instances/01_01.bytes"),
        ("glb", "chunks/land_00_00.glb"),
        ("fbx", "chunks/land_00_00.fbx"),
    ],
)
def test_a_file_that_is_cut_short_is_named(ask, exports, tmp_path, kind, file):
    folder = shutil.copytree(exports(kind).folder, tmp_path / "copy")
    whole = (folder / file).read_bytes()
    for length in (0, 30, len(whole) // 2):
        (folder / file).write_bytes(whole[:length])
        with pytest.raises(Refusal, match=f"^{file}: "):
            ask("Check", folder / "level.json")


@pytest.mark.parametrize("kind", ["unity", "fbx", "low-poly"])
def test_any_name_gives_plain_and_distinct_asset_paths(ask, exports, kind):
    layout = ask("Layout", exports(kind).changed(name='../Ø "my" 島\\Editor/'))
    assert re.fullmatch(r"Assets/Orogen Levels/[\w-]+", layout["Folder"], re.A)
    paths = [each.removeprefix(layout["Folder"]) for each in layout["Planned"]]
    assert all(re.fullmatch(r"(/[\w-]+)+\.\w+", each, re.A) for each in paths)
    assert len({each.lower() for each in paths}) == len(paths)
    assert {f"/Resources/{each}.prefab" for each in layout["Resources"]} < set(paths)


@given(st.text(), st.text())
@example("Isle", "isle")
@example("島", "山")
@example("con", "editor")
@example("a" * 300, "a" * 301)
def test_different_names_make_different_safe_file_names(ask, one, other):
    safe = [ask("Safe", each).lower() for each in (one, other)]
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,35}", each) for each in safe)
    assert not {"con", "editor"} & set(safe)
    assert (safe[0] == safe[1]) == (one == other)


@given(st.text(), st.booleans(), st.lists(st.floats(allow_nan=False, allow_infinity=False)))
@example("2024-01-01T00:00:00", True, [2**63, -(2**100), 5e-324])
@example("/Date(0)/", True, [])
def test_a_marker_gives_the_text_and_numbers_that_python_wrote(ask, text, escaped, numbers):
    site = {"text": text, "numbers": [[numbers], []]}
    found = ask("Marker", json.dumps({"sites": [site]}, ensure_ascii=escaped, indent=1))
    assert {key: json.loads(each["Json"]) for key, each in found.items()} == site
    assert found["text"]["Text"] == text
    assert list(map(float, found["numbers"]["Numbers"])) == numbers


@pytest.fixture
def stored(tmp_path):
    """The manifest of a small level, in a copy of its folder."""
    return shutil.copytree(ROOT / "tests/stored/level-1-glb", tmp_path / "level") / "level.json"


def test_a_name_like_a_date_stays_text_in_a_manifest_that_an_editor_saved(ask, stored):
    about = json.loads(stored.read_bytes()) | {"name": "2024-01-01T00:00:00"}
    stored.write_text(json.dumps(about, indent=2) + "\n", encoding="utf-8-sig", newline="\r\n")
    assert ask("Check", stored)["Name"] == about["name"]


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (b"} {}", "Additional text"),
        (b"} // note", "no such value"),
        (b', "a": [1, 2', "cut short"),
        (b',\n"a": 1 2}', "Path 'a', line 2"),
        (b', "a": [1, NaN]}', "Path 'a[1]'"),
        (b', "a": -Infinity}', "Path 'a'"),
        (b', "a": 1e999}', "Path 'a'"),
        (b', "a": [1,, 2]}', "Path 'a[1]'"),
        (b', "a": new Date(0)}', "Path 'a'"),
        pytest.param(b', "a": ' + b"[" * 100_000, "MaxDepth of 100", id="deep"),
        pytest.param(b', "chunk_m": 1' + b"0" * 320 + b"}", '"chunk_m" must be a', id="huge"),
        (b', "rows": 18446744073709551617}', '"rows" must be a whole number'),
        (b', "chunk_m": "5"}', '"chunk_m" must be a number'),
        (b', "name": 5}', '"name" must be text'),
        (b', "name": "\xe6"}', "not UTF-8"),
    ],
)
def test_a_mistake_in_the_json_is_refused_with_its_file_and_place(ask, stored, ending, message):
    stored.write_bytes(stored.read_bytes().rstrip().removesuffix(b"}") + ending)
    with pytest.raises(Refusal, match=f"^level.json: .*{re.escape(message)}"):
        ask("Check", stored)


@pytest.mark.parametrize("padding", [b" ", b"\0"])
def test_a_glb_reads_alike_with_its_json_padded(ask, stored, padding):
    whole = (path := stored.parent / "chunks/land_00_00.glb").read_bytes()
    wanted, (length,) = ask("Meshes", path), struct.unpack_from("<I", whole, 12)
    head = struct.pack("<4s3I4s", b"glTF", 2, len(whole) + 4, length + 4, b"JSON")
    path.write_bytes(head + whole[20 : 20 + length] + 4 * padding + whole[20 + length :])
    assert wanted
    np.testing.assert_equal(ask("Meshes", path), wanted)


@pytest.mark.parametrize(("kind", "channels"), [(0, 1), (2, 3), (6, 4)])
def test_png_rows_of_every_filter_read_as_pillow_reads_them(ask, tmp_path, kind, channels):
    rows = np.random.default_rng(kind).integers(0, 256, (20, 1 + 7 * channels), np.uint8)
    rows[:, 0] = np.arange(4, 24) % 5
    head = struct.pack(">IIBBBBB", 7, 20, 8, kind, 0, 0, 0)
    parts = (b"IHDR" + head, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND")
    parts = (struct.pack(f">I{len(p)}sI", len(p) - 4, p, zlib.crc32(p)) for p in parts)
    (path := tmp_path / "image.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(parts))
    with Image.open(path) as image:
        np.testing.assert_array_equal(ask("Pixels", path), np.atleast_3d(image)[::-1])


def test_lod_heights_follow_the_distances_and_always_fall(ask):
    wanted = 20 / (2 * np.tan(np.pi / 6) * np.array([45, 180]))
    np.testing.assert_allclose(ask("ScreenHeights", 20, [45, 180]), wanted, rtol=1e-6)
    assert (np.diff([1, *ask("ScreenHeights", 900, [0, 10, 10]), 0]) < 0).all()


def test_a_rebuild_deletes_only_what_a_build_made_and_no_longer_needs(ask):
    made = {"Level/kept": "1", "Level/stale": "2", "Level/replaced": "3"}
    ledger = ask("Build", None, list(made), {}, made)["Settled"]
    project = made | {"Level/replaced": "4", "Level/users": "5"}
    assert ask("Build", ledger, ["Level/kept"], project, project)["Deleted"] == ["Level/stale"]
    for path in ("Level/replaced", "Level/users"):
        with pytest.raises(Refusal, match=f"{path} is in the way"):
            ask("Build", ledger, [path], project, project)


def test_a_build_that_died_can_be_run_again(ask):
    made = {"Level/half": "1"}
    ledger = ask("Build", None, list(made), {}, made)["Claimed"]
    assert "1\thalf" in ask("Build", ledger, list(made), made, made)["Settled"]


def distances_to_chunks(export, place):
    """Return how far each chunk is, by its column, row and laps."""
    level, found = export.about, {}
    size, side = np.array(level["size_m"]), level["chunk_m"]
    laps = range(-3, 4) if level["wrap"] else [0]
    for copy in product(range(level["columns"]), range(level["rows"]), laps, laps):
        low, lap = np.multiply(copy[:2], side), copy[2:] * size
        found[copy] = np.hypot(
            *(place - np.clip(place, low + lap, np.minimum(low + side, size) + lap))
        )
    return found


def replay(export, frames):
    """Yield the detail of each placed chunk after each frame, and check the orders."""
    held, placed, columns = set(), {}, export.about["columns"]
    for frame in frames:
        for order, *words in frame["Orders"]:
            copy = tuple(words[:4])
            if order in ("load", "release"):
                assert (words[0] in held) == (order == "release")
                held ^= {words[0]}
            else:
                assert (copy in placed) == (order != "place")
                placed[copy] = words[4]
                if order == "remove":
                    del placed[copy]
            assert {row * columns + column for column, row, *_ in placed} <= held
        if frame["IsSettled"]:
            assert {row * columns + column for column, row, *_ in placed} == held
        yield dict(placed)


@pytest.mark.parametrize("kind", ["unity", "wrapping"])
def test_a_walk_over_the_edge_keeps_the_right_chunks_at_the_right_detail(ask, exports, kind):
    export = exports(kind)
    size, side = np.array(export.about["size_m"]), export.about["chunk_m"]
    limits = side * np.array([0.3, 0.8, 1.5])
    stops = np.linspace([0.41, 0.63], [1.37, -0.42], 30) * size
    frames = ask("Walk", export.path, limits.tolist(), 3, stops.repeat(30, axis=0).tolist())
    states, seen = list(replay(export, frames)), set()
    assert all(frame["IsSettled"] for frame in frames[29::30])
    for stop, placed in zip(stops, states[29::30], strict=True):
        for copy, distance in distances_to_chunks(export, stop).items():
            finest, coarsest = np.searchsorted(limits, [distance - side / 5, distance])
            assert finest <= placed.get(copy, 3) <= coarsest
        seen |= {(*copy[2:], detail) for copy, detail in placed.items()}
    assert {detail for *_, detail in seen} == {0, 1, 2}
    assert ((1, -1, 0) in seen) == (kind == "wrapping")


def test_only_the_chunk_underfoot_is_waited_for_and_the_rest_come_one_a_frame(ask, exports):
    export, place = exports("unity"), np.array([1900.0, 3000.0])
    frames = ask("Walk", export.path, [100, 900, 9000], 5, [place.tolist()] * 60)
    states, distances = list(replay(export, frames)), distances_to_chunks(export, place)
    assert states[0] == states[4] == {(1, 2, 0, 0): 0}
    assert sum(order[0] == "load" for frame in frames[:5] for order in frame["Orders"]) == 4
    assert np.diff(list(map(len, states))).max() == 1
    assert [distances[copy] for copy in states[-1]] == sorted(distances.values())


@pytest.mark.parametrize(("view", "near"), [(9000, 4), (10, 1)])
def test_the_navmesh_waits_for_the_chunks_in_view_under_it_and_no_others(ask, exports, view, near):
    export = exports("unity")
    corner = [export.about["chunk_m"] + 30] * 2
    frames = ask("Walk", export.path, [0, 0, view], 5, [corner] * 20)
    wanted = [len(placed) < near for placed in replay(export, frames)]
    assert [frame["AwaitsNear"] for frame in frames] == wanted
    assert not wanted[-1]


def test_pacing_over_a_limit_changes_nothing(ask, exports):
    frames = ask("Walk", exports("unity").path, [100, 1350, 2600], 0, [[1100, 9], [1200, 9]] * 30)
    assert not any(frame["Orders"] for frame in frames[30:])
    assert frames[-1]["IsSettled"]


def test_tiles_join_across_a_wrapping_edge_only_where_they_line_up(ask, exports):
    wrapping, island = exports("wrapping"), exports("unity")
    assert list(ask("Neighbour", wrapping.path, 0, 1, -1, 0).values()) == [1, 1, -1, 0]
    assert ask("Neighbour", wrapping.path, 0, 1, 0, 1) is None
    assert list(ask("Neighbour", island.path, 0, 1, 0, 1).values()) == [0, 2, 0, 0]
    assert ask("Neighbour", island.path, 0, 1, -1, 0) is None
    width, length = wrapping.about["size_m"]
    for wrap, wanted in (("both", length - 7), ("east-west", -7)):
        found = ask("OnMap", wrapping.changed(wrap=wrap), 2 * width + 5, -7)
        assert list(found.values()) == [5, wanted]


def test_the_navmeshs_square_always_covers_its_radius_and_seldom_moves(ask, exports):
    places = np.linspace([-300, 40], [700, 500], 500)
    squares = ask("Follow", exports("wrapping").path, 100, places.tolist())
    moved, x, z, half = np.array([list(each.values()) for each in squares]).T
    assert (abs(places - np.c_[x, z]).max(axis=1) + 100 <= half).all()
    assert moved.sum() < 60


@pytest.mark.parametrize("stretch", [1, 2.5])
def test_each_plant_in_reach_is_drawn_once_at_the_detail_for_its_distance(ask, exports, stretch):
    export = exports("low-poly")
    rows = ask("Plants", export.path).reshape(-1, 6)
    # From the outermost plant, some lie beyond all reach.
    eye = rows[np.linalg.norm(rows[:, :3] - rows[:, :3].mean(0), axis=1).argmax(), :3] + [-1, 2, 0]
    limits = np.array([each["distances_m"] for each in export.about["prototypes"]])
    seen = np.linalg.norm(rows[:, :3] - eye, axis=1) / (stretch * rows[:, 4])
    lods = (seen[:, None] > limits[rows[:, 5].astype(int)]).sum(axis=1)
    found = ask("Drawn", export.path, eye.tolist(), stretch)
    assert_are_the_worlds_plants(drawn := found["Plants"].reshape(-1, 6), export)
    assert set(lods) == {0, 1, 2, 3}
    assert len(drawn) == (lods < 3).sum()
    assert found["Lods"] == lods[KDTree(rows[:, :3]).query(drawn[:, :3])[1]].tolist()


def test_trunks_are_the_trees_and_rocks_in_a_square(ask, exports):
    export = exports("wrapping")
    solid = {each["species"] for each in export.about["prototypes"] if each["collider"]}
    own = np.concatenate([export.world.scatter[species] for species in solid])
    middle = own[len(own) // 2, :2] + 1
    found = ask("Trunks", export.path, *middle.tolist(), 900).reshape(-1, 6)
    assert len(assert_are_the_worlds_plants(found, export)) > 10
    assert len(found) == (abs(own[:, :2] - middle) <= 900).all(axis=1).sum()


def test_the_navmesh_is_kept_out_of_a_lake_in_any_lap(ask, exports):
    export, lap = exports("glb"), 5000
    world = export.world
    lake = max(world.features["lakes"], key=lambda each: each["area_m2"])
    x, z, _ = lake["outlet"]
    strips = np.array([list(s.values()) for s in ask("Flooded", export.path, x + lap, z, 300, lap)])
    rows, columns = np.mgrid[-14:15, -14:15].reshape(2, -1) + np.rint(
        [[z], [x]] / np.float64(world.cell_m)
    ).astype(int)
    east, north = columns[:, None] * world.cell_m + lap, rows[:, None] * world.cell_m
    west_of, east_of, south_of, north_of, level = strips.T
    inside = (west_of <= east) & (east < east_of) & (south_of <= north) & (north < north_of)
    read = np.where(inside, level, -np.inf).max(axis=1)
    depth, height = (world.fields[name] for name in ("water_depth", "height"))
    deep = ndimage.minimum_filter(depth, 3)[rows, columns] > 0
    dry = ndimage.maximum_filter(depth, 5)[rows, columns] == 0
    assert deep.any() and dry.any()
    np.testing.assert_allclose(read[deep], (height + depth)[rows, columns][deep], atol=0.15)
    assert (read[dry] == -np.inf).all()


@pytest.mark.parametrize("target", ["unity", "glb"])
def test_a_stored_level_still_reads(ask, target):
    path = ROOT / f"tests/stored/level-1-{target}/level.json"
    assert ask("Check", path)["LowPoly"]
    counts = [chunk["instance_count"] for chunk in json.loads(path.read_bytes())["chunks"]]
    assert len(ask("Plants", path).reshape(-1, 6)) == sum(counts) > 0
