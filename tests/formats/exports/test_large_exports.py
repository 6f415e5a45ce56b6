"""Large worlds and boxes. Small worlds stand in for large ones, with the thresholds set low."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import tifffile
from bases import base_of
from levels import cells_of
from PIL import Image
from readers import Level, read_meshes
from support import contents

import orogen
from orogen.cli import main
from orogen.formats.exports import limits, terrain
from orogen.formats.exports.delivery import LEDGER
from orogen.formats.exports.settings import export_settings
from orogen.generators.algorithms.mesh.render_mesh import triangles_of
from orogen.generators.algorithms.mesh.top_view import top_view
from orogen.generators.core import lazy_maps, memory, strips
from orogen.generators.core.grid import Grid
from orogen.generators.level import walkability, waters
from orogen.generators.level.level import level_of
from orogen.generators.pipeline import world as world_module
from orogen.generators.views.lines import navigation_of


@pytest.fixture
def large_above(monkeypatch):
    """Gives a function that makes maps of over `side` samples a side large."""

    def patch(side, coarse=True):
        monkeypatch.setattr(strips, "_LARGE_SAMPLES", side**2)
        monkeypatch.setattr(lazy_maps, "_BAND_SAMPLES", 1500)
        monkeypatch.setattr(terrain, "_STRIP_TEXELS", 700)
        for module in (world_module, waters, walkability) * coarse:
            monkeypatch.setattr(module, "BASE_RESOLUTION", side)

    return patch


def files(folder):
    """Return each file's bytes, or its pixels if it is a PNG."""
    return {
        path.relative_to(folder): Image.open(path).tobytes() if path.suffix == ".png" else data
        for path, data in contents(folder).items()
        if data and path.name != LEDGER
    }


@pytest.mark.parametrize(
    ("kind", "target", "options"),
    [
        ("stored-playable", "unity", {}),
        ("stored-playable", "maps", {}),
        ("stored-caves", "unity", {}),
        ("stored-caves", "glb", {"error_m": 1}),
        ("stored-low-poly", "unity", {}),
        ("wrapping", "glb", {"colours": "texture"}),
    ],
)
def test_windows_give_the_same_files_as_whole_maps(kind, target, options, large_above, tmp_path):
    world = base_of(kind)
    options = {"name": "Level", "chunk_m": 32 * world.cell_m} | options
    settings = {f"export.{name}": value for name, value in options.items()}
    orogen.export(world, target, tmp_path / "whole", settings=settings)
    large_above(20, coarse=False)
    assert isinstance(level_of(world).colour, lazy_maps.LazyMap)
    orogen.export(world, target, tmp_path / "lazy", settings=settings)
    whole, lazy = files(tmp_path / "whole"), files(tmp_path / "lazy")
    assert whole.keys() == lazy.keys()
    assert [name for name in whole if whole[name] != lazy[name]] == []


@pytest.mark.parametrize("target", ["unity", "glb", "maps"])
def test_a_large_folder_is_exported_by_windows_of_its_own_maps(
    target, large_above, monkeypatch, tmp_path
):
    world = orogen.generate(base=base_of("stored-smooth"), resolution=257)
    orogen.save(world, tmp_path / "world")
    large_above(129)
    monkeypatch.setattr("orogen.generators.level.start._SEARCH_RESOLUTION", 32)
    monkeypatch.delattr("orogen.formats.choices.assemble")
    largest, read_rows = [], lazy_maps.read_rows
    monkeypatch.setattr(
        lazy_maps, "read_rows", lambda *e: largest.append((part := read_rows(*e)).shape) or part
    )
    words = [
        "--recipe",
        tmp_path / "world/world.json",
        "--target",
        target,
        "--out",
        tmp_path / "out",
    ]
    assert main(["export", *map(str, words), "--set", f"export.chunk_m={64 * world.cell_m}"]) == 0
    assert max(shape[0] * shape[1] for shape in largest) < world.fields["height"].size / 8
    assert (
        json.loads(next((tmp_path / "out").glob("[lm]*.json")).read_text())["cell_m"]
        == world.cell_m
    )


def test_the_one_file_of_a_large_box_has_a_lower_zoom_and_the_same_middle(large_above, tmp_path):
    base = base_of("stored-smooth")
    edges = np.array([-9.3, -7.1, 6.2, 10.4]) * base.cell_m
    box, coarse = (orogen.generate(base=base, box=edges, zoom=zoom) for zoom in (3, 1))
    large_above(40)
    orogen.export(box, "glb", tmp_path)
    about = json.loads((tmp_path / "glb.json").read_text())
    assert (about["cell_m"], about["model_cell_m"]) == (box.cell_m, coarse.cell_m)
    x, z, y = read_meshes([path := tmp_path / "world.glb"])[path]["terrain"].vertices.T
    places = np.c_[-x, -y] + box.grid.centre_m[:2] + np.subtract(box.origin_m, coarse.origin_m)
    cells = places[:, ::-1] / coarse.cell_m
    assert len(cells) == coarse.fields["height"].size
    np.testing.assert_allclose(cells, cells.round(), atol=1e-3)
    np.testing.assert_allclose(
        z, coarse.fields["height"][tuple(cells.round().astype(int).T)], atol=1e-3
    )


def test_the_coarse_sea_of_a_large_level_covers_all_that_is_below_it(large_above):
    base = base_of("stored-smooth")
    world = orogen.generate(
        base=base, box=np.array([-0.5, -0.5, 0.5, 0.13]) * base.grid.size_m, zoom=1
    )
    large_above(30)
    sea = waters.level_sea(level_of(world), to_horizon=False)
    covered = np.isfinite(top_view(sea.vertices, triangles_of(sea.faces), world.grid))
    assert len(sea.vertices) <= 30**2
    assert covered[world.below_the_sea].all() and not covered.all()
    np.testing.assert_allclose(
        abs(sea.vertices[:, :2]).max(axis=0), world.grid.centre_m[:2], rtol=1e-5
    )


def test_holes_cut_the_navigation_of_a_large_level(large_above):
    world, mask = orogen.generate(base=base_of("stored-playable"), zoom=1), np.array([[0.0, 1.0]])
    large_above(world.base.grid.resolution)
    level, middle = level_of(world).with_holes(mask), world.grid.columns // 2
    walkable = level.world.arrays["walkable"][:, :]
    assert world.fields["walkable"][:, :middle].any() and not walkable[:, : middle + 1].any()
    np.testing.assert_array_equal(
        walkable[:, middle + 1 :], world.fields["walkable"][:, middle + 1 :]
    )
    assert navigation_of(level.world)[0][:, 0].min() >= world.grid.width_m / 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--target maps --resolution 16385 --zoom 1", "at most 32,000 by 32,000 samples"),
        ("--target glb --resolution 8193 --set export.chunk_m=10", "export.chunk_m would cut"),
        ("--target glb --resolution 8193", "GB on the disk"),
    ],
)
def test_what_cannot_be_exported_is_refused_before_any_land_is_made(
    words, message, monkeypatch, tmp_path, capsys
):
    # Room for the maps of 8193, and not for its meshes as well.
    free = 10e9 if "disk" in message else 1e15
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=free))
    monkeypatch.setattr(memory, "available_bytes", lambda: 4 * 10**9)
    monkeypatch.delattr("orogen.formats.worlds.base_plan.build")
    assert main(["export", *words.split(), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_only_the_one_file_of_a_large_base_needs_memory_for_every_sample(monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "available_bytes", lambda: 4 * 10**9)
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=1e15))
    recipe, grid = orogen.Recipe(), Grid(8193, 8193, 1)
    limits.check_size(export_settings("glb", {}), tmp_path, recipe, grid, grid.at(2049))
    limits.check_size(export_settings("glb", {"export.whole": False}), tmp_path, recipe, grid, grid)
    with pytest.raises(orogen.OrogenError, match=r"export\.whole=false"):
        limits.check_size(export_settings("glb", {}), tmp_path, recipe, grid, grid)


@pytest.fixture(scope="module")
def box():
    base = base_of("stored-playable")
    town = next(site for site in base.features["sites"] if site["kind"] == "town")
    corners = np.add(town["position"][:2], base.origin_m) + base.cell_m * np.array([[-4], [7]])
    return orogen.generate(base=base, box=corners.ravel(), zoom=2)


@pytest.mark.parametrize("target", ["unity", "fbx"])
def test_the_level_of_a_box_has_its_origin_and_its_things_in_place(box, target, tmp_path):
    orogen.export(box, target, tmp_path, settings={"export.whole": False})
    level, height = Level(tmp_path), box.fields["height"]
    about, (chunk,) = level.about, level.chunks
    assert (tuple(about["origin_m"]), about["wrap"]) == (box.origin_m, False)
    if about["terrain"]:
        found = level.tile_heights(chunk)[: box.grid.rows, : box.grid.columns]
        np.testing.assert_allclose(found, height, atol=level.step_m)
    else:
        vertices = level.mesh(chunk["collider"]).vertices
        np.testing.assert_allclose(vertices[:, 1], height[cells_of(box, vertices)], atol=1e-3)
    assert chunk["instance_count"] == box.instance_count
    sites = {e["id"]: e for e in about["features"]["sites"] + about["features"]["buildings"]}
    houses = [e for e in about["objects"] if about["models"][e["model"]]["kind"] == "building"]
    assert houses
    for each in houses:
        np.testing.assert_allclose(each["position"], sites[each["site"]]["position"], atol=0.01)
    x, _, z = about["start"]["position"]
    assert 0 <= x <= box.grid.width_m and 0 <= z <= box.grid.length_m


def test_the_maps_of_a_box_say_where_it_lies(box, tmp_path):
    orogen.export(box, "maps", tmp_path)
    assert tuple(json.loads((tmp_path / "maps.json").read_text())["origin_m"]) == box.origin_m
    assert (
        f"X {box.origin_m[0]:.3f}, Y {box.origin_m[1]:.3f}" in (tmp_path / "scale.txt").read_text()
    )
    with tifffile.TiffFile(tmp_path / "height.tif") as file:
        np.testing.assert_array_equal(file.asarray()[::-1], box.fields["height"])
        north_west = file.pages[0].tags["ModelTiepointTag"].value[3:5]
    corner = np.subtract(box.origin_m, box.base.origin_m)
    np.testing.assert_allclose(north_west, corner + np.array([0, box.grid.length_m]))
    assert orogen.generate(heightmap=tmp_path / "height.tif").cell_m == pytest.approx(box.cell_m)
