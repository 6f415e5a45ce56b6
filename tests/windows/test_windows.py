"""What a user of the Windows zip does, and runs into: `python tools/run.py windows`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from fingerprints import LARGE, SMALL, differing, fingerprints

UNWRITABLE = Path("unwritable").absolute()
# A surveyed map's south-western corner, and its length and relief in metres.
EAST, NORTH, SIZE, RELIEF = 400_000, 8_400_000, 640, 200


def own(module):
    return import_module(f"bl_ext.user_default.orogen.{module}")


def scene():
    return sys.modules["bpy"].context.scene


def wait_for(condition):
    """The suite as a whole has a time limit."""
    while not condition():
        time.sleep(0.05)


def click(run):
    """Do in the worker what a button does. With no window, the operators would not use it."""
    run.job = run.start(scene())
    with closing(run):
        wait_for(lambda: run.advance(scene()))


def generation(preset="", heightmap="", **numbers):
    return own("operators.generation").Generation(preset, str(heightmap), numbers, False, False)


def exporting(folder, target="unity"):
    return own("operators.export").Exporting(target, str(folder))


def land():
    mesh = own("scene.builders.terrain").find_terrain(scene()).data
    found = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", found.ravel())
    return found


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def refusal():
    return own("generators.core.errors").OrogenError


def test_the_worker_generates_what_blender_does(blender):
    click(generation("island", seed=3, resolution=65))
    from_worker = land()
    assert len(from_worker) == 65**2
    assert any(each.is_instance for each in blender.context.view_layer.depsgraph.object_instances)
    blender.ops.orogen.generate(preset="island", seed=3, resolution=65)
    assert np.array_equal(land(), from_worker)


@pytest.mark.parametrize("case", SMALL | LARGE)
def test_a_recipe_gives_the_same_bits_as_on_linux(installed, case):
    # tools/windows.py has put this file here.
    linux = json.loads(Path(__file__).with_name("linux-worlds.json").read_text())
    expected = {name: digest for name, digest in linux.items() if name.startswith(f"{case}: ")}
    found = fingerprints(own("api").generate, {case: (SMALL | LARGE)[case]})
    assert f"{case}: height" in found
    assert differing(expected, found) == []


def test_the_worker_needs_no_cpp_runtime_from_the_system(blender):
    load = [sys.executable, "-c", "import ctypes; ctypes.CDLL('msvcp140.dll')"]
    assert b"Could not find module" in subprocess.run(load, capture_output=True).stderr
    own("operators.processes").stop_workers()
    click(generation("alpine", resolution=33))
    assert len(land()) == 33**2


def test_another_pythons_variables_do_not_reach_the_worker(blender, monkeypatch, tmp_path):
    own("operators.processes").stop_workers()
    (tmp_path / "json.py").write_text("raise SystemExit(3)")
    for name in ("PYTHONHOME", "PYTHONPATH"):
        monkeypatch.setenv(name, str(tmp_path))
    click(generation("island", resolution=33))
    assert len(land()) == 33**2


def test_cancelling_ends_the_worker_and_leaves_nothing(island):
    before, run = land(), generation(resolution=2049)
    run.job = run.start(scene())
    worker = own("operators.processes").FULL.start()
    wait_for(lambda: run.advance(scene()) or run.job.stage)
    run.close()
    assert worker.wait() != 0
    assert not list(Path(tempfile.gettempdir()).glob("orogen-*"))
    assert np.array_equal(land(), before)
    click(generation(resolution=33))
    assert len(land()) == 33**2


@pytest.mark.parametrize("target", ["unity", "glb", "fbx", "maps"])
def test_the_worker_exports_what_blender_does(island, tmp_path, target):
    # A level is named after its folder.
    workers, blenders = tmp_path / "worker/level", tmp_path / "blender/level"
    click(exporting(workers, target))
    island.ops.orogen.export(target=target, directory=str(blenders))
    assert any(contents(workers).values())
    assert contents(workers) == contents(blenders)


@pytest.mark.parametrize("suffix", ["exr", "tif", "png"])
def test_exported_heights_are_read_back(island, tmp_path, suffix):
    before = land()
    click(exporting(tmp_path, "maps"))
    click(generation(heightmap=next(tmp_path.rglob(f"height.{suffix}"))))
    assert np.ptp(land(), axis=0) == pytest.approx(np.ptp(before, axis=0), rel=0.03)


def test_a_cancelled_export_keeps_the_earlier_one(island, tmp_path):
    click(exporting(tmp_path))
    before, run = contents(tmp_path), exporting(tmp_path, "fbx")
    own("operators.processes").stop_workers()
    run.job = run.start(scene())
    wait_for(lambda: len(list(tmp_path.rglob("*.*"))) > len(before))
    run.close()
    assert contents(tmp_path) == before


def write_geotiff(folder):
    import rasterio

    rows = np.linspace(100 + RELIEF, 100, 65, dtype=np.float32)
    # Web Mercator doubles lengths this far north, which only PROJ and its database can tell.
    place = rasterio.Affine(2 * SIZE / 64, 0, EAST, 0, -2 * SIZE / 64, NORTH + 2 * SIZE)
    kind = {"count": 1, "dtype": "float32", "compress": "deflate", "crs": "EPSG:3857"}
    with rasterio.open(folder / "slope.tif", "w", "GTiff", 65, 65, transform=place, **kind) as file:
        file.write(np.tile(rows[:, None], 65), 1)
    return folder / "slope.tif"


def write_laz(folder):
    import laspy

    x, y = (each.ravel() for each in np.mgrid[0:SIZE:129j, 0:SIZE:129j])
    cloud = laspy.create(point_format=6, file_version="1.4")
    cloud.x, cloud.y, cloud.z = EAST + x, NORTH + y, 100 + RELIEF * y / SIZE
    cloud.classification = np.full(len(x), 2)
    cloud.write(folder / "slope.laz")
    return folder / "slope.laz"


@pytest.mark.parametrize("process", ["blender", "worker"])
@pytest.mark.parametrize("write", [write_geotiff, write_laz])
def test_surveyed_land_keeps_its_size_and_rises_to_the_north(blender, tmp_path, write, process):
    path = write(tmp_path)
    if process == "worker":
        click(generation(heightmap=path))
    else:
        blender.ops.orogen.generate(heightmap=str(path))
    assert np.ptp(land(), axis=0) == pytest.approx([SIZE, SIZE, RELIEF], rel=0.03)
    assert np.corrcoef(land()[:, 1:].T)[0, 1] > 0.99


@pytest.mark.parametrize("folder", [UNWRITABLE, UNWRITABLE / "level", Path("Q:/level")], ids=str)
def test_a_folder_that_cannot_be_written_is_refused_by_name(island, folder):
    with pytest.raises(refusal()) as refused:
        click(exporting(folder))
    assert str(folder) in str(refused.value)


def test_an_unwritable_temporary_folder_is_refused_by_name(blender, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(UNWRITABLE))
    with pytest.raises(refusal(), match=UNWRITABLE.name):
        click(generation("island", resolution=33))


def test_an_unwritable_kernel_cache_is_done_without(blender, monkeypatch):
    own("operators.processes").stop_workers()
    monkeypatch.setenv("OROGEN_CACHE_DIR", str(UNWRITABLE))
    with closing(run := generation("island", resolution=33)):
        run.job = run.start(scene())
        wait_for(lambda: run.advance(scene()) or run.job.compiling)
        assert run.job.compiling


def test_a_locked_file_is_named_and_the_earlier_export_stays(island, tmp_path):
    click(exporting(tmp_path))
    before = contents(tmp_path)
    click(generation(seed=4))
    with (tmp_path / "terrain/00_00.raw").open("rb"), pytest.raises(refusal(), match="00_00"):
        click(exporting(tmp_path))
    assert contents(tmp_path) == before
    click(exporting(tmp_path))
    assert contents(tmp_path) != before


def test_presets_are_saved_where_blender_asks_and_the_command_line_finds_them(blender):
    blender.ops.orogen.save_preset(name="Mine")
    folder = Path(blender.utils.extension_path_user("bl_ext.user_default.orogen", path="presets"))
    assert (folder / "mine.json").is_file()
    repository = Path(own("api").__file__).parent.parent
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(repository), *sys.path])}
    # Unlike pip, Blender leaves out DLLs that the add-on has to point to.
    start = f"import os; list(map(os.add_dll_directory, {own('operators.dlls').dll_folders()}))\n"
    command = [sys.executable, "-c", start + "import orogen; print(*orogen.list_presets())"]
    assert b"mine" in subprocess.run(command, env=variables, capture_output=True).stdout.split()


def test_the_kernel_cache_leaves_room_for_a_long_user_name(island):
    longest = max(len(str(path)) for path in own("generators.core.jit").cache_folder().rglob("*"))
    assert longest - len(Path.home().name) + 40 < 260
