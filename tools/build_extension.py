"""Builds and validates Blender's zips, with wheels of all that Blender lacks. Needs only pip."""

import argparse
import fnmatch
import importlib.util
import json
import platform
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Collection, Iterable
from itertools import product
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

# Each Python of Blender's, and the oldest NumPy that Blender ships with it.
NUMPY_BY_PYTHON = {"3.11": "1.24.3", "3.13": "2.3.*"}
# Blender ships these, and a wheel would take their place for every add-on.
IN_BLENDER = {"numpy", "certifi"}
# Each platform of Blender's, and the tags of the wheels that run there.
WHEEL_TAGS = {
    "linux-x64": [
        "manylinux2014_x86_64",
        *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 29)),
    ],
    "windows-x64": ["win_amd64"],
    "windows-arm64": ["win_arm64"],
    "macos-arm64": ["macosx_12_0_arm64"],
    "macos-x64": ["macosx_11_0_x86_64"],
}
# Each zip's platform and Python, with the first Blender that it is for and the first it is not.
ZIPS: dict[tuple[str, str], tuple[str, ...]] = {
    ("linux-x64", "3.11"): ("4.2.0", "5.1.0"),
    ("linux-x64", "3.13"): ("5.1.0",),
    ("windows-x64", "3.11"): ("4.2.0", "5.1.0"),
    ("windows-x64", "3.13"): ("5.1.0",),
    # Numba and llvmlite have no wheels for Python 3.11 there.
    ("windows-arm64", "3.13"): ("5.1.0",),
    ("macos-arm64", "3.11"): ("4.2.0", "5.1.0"),
    ("macos-arm64", "3.13"): ("5.1.0",),
    # Blender 4.5 is the last for Intel Macs.
    ("macos-x64", "3.11"): ("4.2.0", "5.0.0"),
}
_RANGE_KEYS = ("blender_version_min", "blender_version_max")
SIZE_LIMIT = 200_000_000
VALIDATOR_FROM = "bpy==4.5.*"
VALIDATOR_FILES = (
    "bpy/*/scripts/addons_core/bl_pkg/cli/blender_ext.py",
    "bpy/*/scripts/modules/_bpy_internal/extensions/tags.py",
)
VALIDATOR_CACHE = ROOT / "build/validator"


def this_platform() -> str:
    system = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
    machine = platform.machine().lower()
    return f"{system}-{'x64' if machine in ('x86_64', 'amd64') else machine}"


def _read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads((ROOT / name).read_text(encoding="utf-8"))


def source_files() -> list[Path]:
    """Return the files of the package, as pyproject.toml lists them for pip."""
    setup = _read_toml("pyproject.toml")["tool"]["setuptools"]
    patterns = ["/".join([*package.split(".")[1:], "*.py"]) for package in setup["packages"]]
    patterns += setup["package-data"]["orogen"]
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file())


def download(target: str, python: str, folder: Path, *wanted: str) -> list[Path]:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
    command += ["--only-binary=:all:", f"--python-version={python}", f"--dest={folder}"]
    command += [f"--platform={tag}" for tag in WHEEL_TAGS[target]]
    if subprocess.run([*command, *wanted]).returncode:
        sys.exit(f"pip could not fetch the wheels for {target} and Python {python}.")
    return sorted(folder.glob("*.whl"))


def pins(target: str, python: str) -> dict[str, str]:
    """Return the name and version of each wheel in a zip."""
    tables = _read_toml("tools/wheels.toml")
    merged = tables["all"] | tables[python] | tables.get(target, {})
    return {name: version for name, version in merged.items() if version}


def _fetch_wheels(target: str, python: str, folder: Path) -> list[Path]:
    pinned = pins(target, python) | {"numpy": NUMPY_BY_PYTHON[python]}
    # pip follows the dependencies, which shows whether the pins agree and are complete.
    wheels = download(target, python, folder, *map("==".join, pinned.items()))
    named = {path.name.split("-")[0].lower().replace("_", "-"): path for path in wheels}
    if loose := sorted(named.keys() - pinned.keys() - IN_BLENDER):
        sys.exit(f"tools/wheels.toml must pin {', '.join(loose)} for {target}, Python {python}.")
    return [path for name, path in named.items() if name not in IN_BLENDER]


def _manifest(target: str, blenders: tuple[str, ...], wheels: Iterable[str]) -> str:
    keys: dict[str, object] = dict(zip(_RANGE_KEYS, blenders, strict=False))
    keys |= {"platforms": [target], "wheels": [f"./wheels/{name}" for name in sorted(wheels)]}
    lines = (ROOT / "blender_manifest.toml").read_text(encoding="utf-8").splitlines(keepends=True)
    # These keys must precede the first table.
    head = "".join(f"{key} = {json.dumps(value, indent=2)}\n" for key, value in keys.items())
    return head + "".join(line for line in lines if not line.startswith(_RANGE_KEYS))


def _find_validator(folder: Path) -> tuple[Path, Path] | None:
    script, tags = (next(folder.glob(pattern), None) for pattern in VALIDATOR_FILES)
    return (script, tags) if script and tags else None


def _validator() -> tuple[Path, Path]:
    """Return Blender's validator and its list of tags, from this Python's bpy or from a wheel."""
    installed = importlib.util.find_spec("bpy")
    places = [Path(installed.origin).parent.parent] if installed and installed.origin else []
    for place in (*places, VALIDATOR_CACHE):
        if found := _find_validator(place):
            return found
    print("Fetching Blender's validator, which only the first build needs", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        # The two files are plain Python, so one wheel serves every system.
        (wheel,) = download("linux-x64", "3.11", Path(scratch), "--no-deps", VALIDATOR_FROM)
        with zipfile.ZipFile(wheel) as archive:
            for pattern in VALIDATOR_FILES:
                archive.extractall(VALIDATOR_CACHE, fnmatch.filter(archive.namelist(), pattern))
    return _find_validator(VALIDATOR_CACHE) or sys.exit(f"{wheel.name} holds no validator.")


def validate(path: Path) -> None:
    """End the program unless the zip is small enough and Blender's validator accepts it."""
    if (size := path.stat().st_size) >= SIZE_LIMIT:
        sys.exit(f"{path.name} has {size / 1e6:.1f} MB, and must be under {SIZE_LIMIT / 1e6:g}.")
    script, tags = _validator()
    command = [sys.executable, "-I", "-X", "utf8", str(script), "validate", f"--valid-tags={tags}"]
    done = subprocess.run([*command, str(path)], capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"Blender's validator refuses {path.name}:\n{done.stdout}{done.stderr}".strip())


def zip_name(target: str, python: str) -> str:
    return f"orogen-{_read_toml('blender_manifest.toml')['version']}-{target}-py{python}.zip"


def _write_zip(target: str, python: str, path: Path, any_blender: bool) -> None:
    oldest = _read_toml("blender_manifest.toml")["blender_version_min"]
    blenders = (oldest,) if any_blender else ZIPS[target, python]
    with (
        tempfile.TemporaryDirectory(dir=path.parent) as scratch,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        wheels = _fetch_wheels(target, python, Path(scratch))
        manifest = _manifest(target, blenders, (wheel.name for wheel in wheels))
        archive.writestr("blender_manifest.toml", manifest)
        for source in (*source_files(), ROOT / "LICENSE"):
            archive.write(source, source.relative_to(ROOT))
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)


def build_all(
    targets: Collection[str], pythons: Collection[str], out: Path, any_blender: bool = False
) -> list[Path]:
    """Write a validated zip for each of these platforms and Pythons that has one, or none."""
    kinds = {zip_name(*kind): kind for kind in product(targets, pythons) if kind in ZIPS}
    if not kinds:
        sys.exit(f"There is no zip for {', '.join(targets)} with Python {', '.join(pythons)}.")
    out.mkdir(parents=True, exist_ok=True)
    # After a failure, an earlier build must not pass for this one.
    for name in kinds:
        (out / name).unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        for name, kind in kinds.items():
            print(f"Building {name}", flush=True)
            _write_zip(*kind, Path(scratch, name), any_blender)
            validate(Path(scratch, name))
        return [Path(scratch, name).replace(out / name) for name in kinds]


def build(target: str, python: str, out: Path) -> Path:
    return build_all([target], [python], out)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=[*WHEEL_TAGS, "all"], default=this_platform())
    parser.add_argument(
        "--python",
        choices=NUMPY_BY_PYTHON,
        help="3.11 for Blender 4.2 to 5.0, 3.13 for 5.1 and later (default: a zip for each)",
    )
    parser.add_argument(
        "--any-blender",
        action="store_true",
        help="let any Blender install it, for a Linux distribution's, which has another Python",
    )
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist")
    options = parser.parse_args()
    if options.platform not in (*WHEEL_TAGS, "all"):
        parser.error(f"there is no zip for {options.platform}; choose one with --platform")
    targets = WHEEL_TAGS if options.platform == "all" else [options.platform]
    pythons = [options.python] if options.python else NUMPY_BY_PYTHON
    for path in build_all(targets, pythons, options.out, options.any_blender):
        print(f"Wrote {path} ({path.stat().st_size / 1e6:.0f} MB, validated)")


if __name__ == "__main__":
    main()
