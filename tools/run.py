"""Runs Orogen from a checkout, and first installs what it needs into .venv.

python tools/run.py presets|generate|render|export ...   the orogen command
python tools/run.py test [pytest options]                the tests
python tools/run.py lint                                 ruff and mypy
python tools/run.py benchmark [NAME]                     speed, playable, caves, exports or memory
python tools/run.py gallery [PRESET ...]                 the pictures in docs/gallery
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Blender's Python module is built for these alone.
VERSIONS = ("3.11", "3.13")
EXTRAS = {"test": "blender,dev", "lint": "blender,dev", "benchmark": "blender,benchmark"}
# A file's tests share their fixtures, so they stay together.
IN_PARALLEL = ("--numprocesses=2", "--dist=loadfile")
NOT_SOURCE = (".*", "__pycache__", "*.egg-info", "build", "dist", "docs", "tests")


def _suitable_python() -> list[str]:
    if "{}.{}".format(*sys.version_info) in VERSIONS:
        return [sys.executable]
    for version in VERSIONS:
        for command in ([f"python{version}"], ["py", f"-{version}"]):
            trial = [*command, "--version"]
            if shutil.which(trial[0]) and not subprocess.run(trial, capture_output=True).returncode:
                return command
    sys.exit(f"Blender's Python module needs Python {' or '.join(VERSIONS)}. Install one of them.")


def _install(extras: str) -> None:
    digest = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamps = [VENV / f"installed-{extra}-{digest[:12]}" for extra in extras.split(",")]
    if all(stamp.exists() for stamp in stamps):
        return
    print(f"Installing Orogen and Blender into {VENV}, which only the first run needs", flush=True)
    if not any(VENV.glob("installed-*")):
        subprocess.run([*_suitable_python(), "-m", "venv", str(VENV)], check=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", f".[{extras}]"], cwd=ROOT, check=True)
    for stamp in stamps:
        stamp.touch()


def _module(*arguments: str, folder: Path | None = None) -> int:
    # -P: the checkout's folders, such as `ui`, must not pass for top-level packages.
    return subprocess.run([str(PYTHON), "-P", "-m", *arguments], cwd=folder).returncode


def _lint() -> int:
    statuses = [_module("ruff", *job, folder=ROOT) for job in (["check"], ["format", "--check"])]
    # mypy names a package after its folder, and a checkout may have any name.
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(ROOT, Path(scratch, "orogen"), ignore=shutil.ignore_patterns(*NOT_SOURCE))
        config = f"--config-file={ROOT / 'pyproject.toml'}"
        statuses.append(_module("mypy", config, "--package=orogen", folder=Path(scratch)))
    return int(any(statuses))


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__)
        return 0
    command, *options = arguments
    try:
        _install(EXTRAS.get(command, "blender"))
    except subprocess.CalledProcessError:
        sys.exit("The installation failed, for the reason above.")
    if command == "test":
        # Where this fails, the tests that need its programs say so.
        subprocess.run([str(PYTHON), str(ROOT / "tools/install_readers.py")])
        return _module("pytest", *(options or IN_PARALLEL), folder=ROOT)
    if command == "lint":
        return _lint()
    if command == "gallery":
        return subprocess.run(
            [str(PYTHON), "-P", str(ROOT / "tools/gallery.py"), *options]
        ).returncode
    if command == "benchmark":
        script = ROOT / "benchmarks" / f"{options[0] if options else 'speed'}.py"
        return subprocess.run([str(PYTHON), "-P", str(script), *options[1:]]).returncode
    return _module("orogen", *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
