"""Installs Orogen in the ways that users do. These tests fetch packages with pip."""

import importlib.util
import os
import runpy
import shutil
import socket
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from itertools import product
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from support import ROOT, contents, run

import orogen
from orogen.formats.exports.package import PACKAGE

BUILD_SCRIPT = ROOT / "tools/build_extension.py"
SHIPPED = (
    *("bpy", "numpy", "numpy.libs", "requests", "urllib3", "idna", "certifi"),
    *("attr", "attrs", "cattr", "cattrs", "typing_extensions.py"),
)
IN_BLENDER = """
import importlib.util, sys, time
from pathlib import Path
import bpy

assert not any(map(importlib.util.find_spec, ["orogen", "numba", "scipy"]))
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True
)
bpy.ops.orogen.generate(preset="island", seed=3, resolution=65)
scene, terrain = bpy.context.scene, bpy.data.objects["Orogen Terrain"]
assert len(terrain.data.vertices) == 65**2
assert any(each.is_instance for each in bpy.context.evaluated_depsgraph_get().object_instances)
bpy.ops.orogen.export(target="unity", directory=sys.argv[2])

# With no window, no operator reaches the worker.
from bl_ext.user_default.orogen.formats.exports.settings import ExportSettings
from bl_ext.user_default.orogen.operators.jobs import ExportJob, ExportRequest
from bl_ext.user_default.orogen.scene.readback.edits import read_edits
from bl_ext.user_default.orogen.scene.builders.terrain import stored_recipe

order = ExportRequest(ExportSettings(target="unity"), Path(sys.argv[3]), read_edits(scene, terrain))
job = ExportJob(stored_recipe(terrain), order)
while job.deliver() is None:
    time.sleep(0.05)
job.close()
assert not job.compiling
bpy.ops.orogen.save_preset(name="From Blender")
print("made with", sys.modules["numba"].__file__)
"""


def program(environment, name):
    folder = sysconfig.get_path("scripts", "venv", {"base": environment})
    return Path(folder, f"{name}.exe" if os.name == "nt" else name)


@pytest.fixture(autouse=True)
def _only_what_is_installed(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


def assert_has_the_unity_package(level):
    copied, own = (contents(each).values() for each in (level / PACKAGE, ROOT / "unity"))
    assert set(copied) == set(own)


@pytest.fixture
def builder(monkeypatch):
    """The build script, with a wheel that costs no download."""

    def fetch(target, python, folder):
        (wheel := folder / "small-1.0-py3-none-any.whl").write_bytes(bytes(sizes[target]))
        return [wheel]

    sizes = {"linux-x64": 10, "windows-x64": 10**6}
    spec = importlib.util.spec_from_file_location("builder", BUILD_SCRIPT)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    monkeypatch.setattr(module, "_fetch_wheels", fetch)
    return module


def test_one_zip_that_is_too_large_fails_the_build_and_leaves_none(builder, tmp_path):
    builder.SIZE_LIMIT = builder.build("linux-x64", "3.11", tmp_path).stat().st_size + 1000
    with pytest.raises(SystemExit, match=r"windows-x64.* must be under"):
        builder.build_all(["linux-x64", "windows-x64"], ["3.11"], tmp_path)
    assert not contents(tmp_path)


def test_a_zip_that_blenders_validator_refuses_fails_the_build(builder, tmp_path):
    manifest = builder._manifest
    builder._manifest = lambda *given: manifest(*given).replace("Add Mesh", "Mountains")
    with pytest.raises(SystemExit, match=r"(?s)validator refuses.*Mountains"):
        builder.build("linux-x64", "3.11", tmp_path)
    assert not contents(tmp_path)


def test_each_blender_has_one_zip_that_it_accepts(builder, tmp_path):
    ranges = []
    for path in builder.build_all(["linux-x64"], ["3.11", "3.13"], tmp_path):
        manifest = tomllib.loads(zipfile.Path(path, "blender_manifest.toml").read_text())
        ranges.append((manifest["blender_version_min"], manifest.get("blender_version_max")))
    assert ranges == [("4.2.0", "5.1.0"), ("5.1.0", None)]
    with pytest.raises(SystemExit, match="no zip for macos-x64"):
        builder.build("macos-x64", "3.13", tmp_path)


def test_every_zip_pins_every_dependency_within_its_range(builder):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for kind, needed in product(builder.ZIPS, map(Requirement, project["dependencies"])):
        if needed.name not in builder.IN_BLENDER:
            assert builder.pins(*kind)[needed.name] in needed.specifier


def test_a_dependency_that_is_not_pinned_fails_the_build(tmp_path):
    fetch = runpy.run_path(str(BUILD_SCRIPT))["_fetch_wheels"]
    fetch.__globals__["pins"] = lambda *_: {"cligj": "0.7.2"}
    with pytest.raises(SystemExit, match="must pin click for linux-x64"):
        fetch("linux-x64", "3.11", tmp_path)


@pytest.fixture
def archive(tmp_path):
    """The zip for this system and Python: from the folder OROGEN_ZIPS, or else newly built."""
    python = "{}.{}".format(*sys.version_info)
    if not (folder := os.environ.get("OROGEN_ZIPS")):
        run(sys.executable, BUILD_SCRIPT, "--python", python, "--out", folder := tmp_path)
    script = runpy.run_path(str(BUILD_SCRIPT))
    found = Path(folder, script["zip_name"](script["this_platform"](), python)).resolve()
    assert found.is_file()
    return found


def clean_blender(folder):
    """Make Blender's Python as it ships, where NumPy is all that Orogen needs and finds."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for name in SHIPPED:
        for package in Path(sysconfig.get_path("purelib")).glob(name):
            try:
                (site / name).symlink_to(package, package.is_dir())
            except OSError:
                # On Windows, links are a privilege.
                (shutil.copytree if package.is_dir() else shutil.copy)(package, site / name)
    return site


def without_network(python, site):
    """Return a command for this Python that has no network, and the file that notes attempts."""
    shutil.copy(ROOT / "tests/helpers/offline.py", site)
    (site / "offline.pth").write_text("import offline\n")
    command, attempts = [python], site / "attempts.txt"
    # A network namespace also stops compiled code. Only Linux has them, and not for every user.
    unshare = ["unshare", "--map-root-user", "--net"]
    if shutil.which("unshare") and not subprocess.run([*unshare, "true"]).returncode:
        command = [*unshare, python]
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.socket().connect({server.getsockname()})"
        refused = subprocess.run([*command, "-c", code], capture_output=True, timeout=60)
    assert b"no network in this test" in refused.stderr
    attempts.unlink()
    return command, attempts


def test_the_zip_installs_in_a_clean_blender_and_generates_with_no_network(tmp_path, archive):
    site = clean_blender(tmp_path / "blender")
    blender, attempts = without_network(program(tmp_path / "blender", "python"), site)
    (profile := tmp_path / "profile").mkdir()
    variables = {**os.environ, "BLENDER_USER_RESOURCES": str(profile)}
    variables.pop("OROGEN_CACHE_DIR", None)
    del variables["OROGEN_PRESET_DIR"]
    levels = tmp_path / "level", tmp_path / "from the worker"
    printed = run(*blender, "-c", IN_BLENDER, archive, *levels, env=variables, cwd=site)
    assert f"made with {profile}" in printed
    own, workers = ((each / "terrain/00_00.raw").read_bytes() for each in levels)
    assert own == workers
    assert not attempts.exists(), attempts.read_text(encoding="utf-8")
    assert any(profile.rglob("*.nbi"))
    assert any(profile.glob("extensions/.user/*/orogen/presets/from-blender.json"))
    assert "from-blender" in run(sys.executable, "-P", "-m", "orogen", "presets", env=variables)
    assert_has_the_unity_package(tmp_path / "level")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A git repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("checkout") / "source"
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".*", "*.egg-info", "build", "dist")
    )
    shutil.copy(ROOT / ".gitattributes", folder)
    git = ["git", "-C", folder, "-c", "user.name=Orogen", "-c", "user.email="]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run(*git, *command)
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """A bare Python. The first installation into it brings the libraries and compiles kernels."""
    run(sys.executable, "-m", "venv", "--without-pip", folder := tmp_path_factory.mktemp("venv"))
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_a_command_that_runs_anywhere(
    tmp_path, monkeypatch, checkout, environment, source
):
    # As Git for Windows is set up.
    for name, value in (("COUNT", "1"), ("KEY_0", "core.autocrlf"), ("VALUE_0", "true")):
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    pip = [sys.executable, "-m", "pip"]
    package = f"git+{checkout.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout)
        (package,) = tmp_path.glob("*.whl")
    pip += ["--python", program(environment, "python")]
    run(*pip, "uninstall", "--yes", "orogen")
    run(*pip, "install", "--no-compile", package)
    command = program(environment, "orogen")
    run(command, "generate", "--preset", "alpine", "--resolution", "33", "--out", "w", cwd=tmp_path)
    assert orogen.load(tmp_path / "w").fields["height"].shape == (33, 33)
    run(command, "export", "--resolution", "33", "--target", "fbx", "--out", "x", cwd=tmp_path)
    assert_has_the_unity_package(tmp_path / "x")
    render = [command, "render", "--out", "a.png"]
    refused = subprocess.run(render, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert refused.returncode == 2
    assert "needs Blender's Python module" in refused.stderr
