"""Runs Orogen from a checkout, and first installs what it needs into .venv.

python tools/run.py presets|generate|render|export ...   the orogen command
python tools/run.py test [pytest options]                the tests
python tools/run.py window [pytest options]              the tests in a real Blender window
python tools/run.py windows [pytest options]             the tests of the Windows zips, in Wine
python tools/run.py lint                                 ruff and mypy
python tools/run.py reference                            docs/settings.md and docs/fields.md
python tools/run.py benchmark [NAME]                     speed, or another script in benchmarks
python tools/run.py gallery [PRESET ...]                 the pictures in docs/gallery

With --blender 4.2, 4.5 or 5, a command uses that Blender, from an environment of its own.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
EXTRAS = {
    "test": "blender,dev",
    "window": "dev",
    "lint": "blender,dev",
    "benchmark": "blender,benchmark",
}
# A file's tests share their fixtures, so they stay together. conftest.py orders the files.
IN_PARALLEL = ("--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder")
NOT_SOURCE = (".*", "__pycache__", "*.egg-info", "build", "dist", "docs", "tests")


class Environment(NamedTuple):
    folder: Path
    pythons: tuple[str, ...]
    # What takes the place of the extra `blender`.
    pins: tuple[str, ...] = ()

    @property
    def python(self) -> str:
        return str(self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


# Blender's Python module is built for these Pythons alone.
DEFAULT = Environment(ROOT / ".venv", ("3.11", "3.13"))
BLENDERS = {
    # Its module accepts a newer NumPy than the program ships with.
    "4.2": Environment(ROOT / ".venv-4.2", ("3.11",), ("bpy==4.2.*", "numpy==1.24.*")),
    "4.5": Environment(ROOT / ".venv-4.5", ("3.11",), ("bpy==4.5.*",)),
    "5": Environment(ROOT / ".venv-5", ("3.13",), ("bpy==5.*",)),
}


def _pythons(version: str) -> list[list[str]]:
    # pyenv's own `python3.13` fails unless that version is selected.
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    unselected = sorted(pyenv.glob(f"versions/{version}.*/bin/python"))
    return [[f"python{version}"], ["py", f"-{version}"], *([str(path)] for path in unselected)]


def _suitable_python(versions: tuple[str, ...]) -> list[str]:
    if "{}.{}".format(*sys.version_info) in versions:
        return [sys.executable]
    for version in versions:
        for command in _pythons(version):
            trial = [*command, "--version"]
            if shutil.which(trial[0]) and not subprocess.run(trial, capture_output=True).returncode:
                return command
    sys.exit(f"Blender's Python module needs Python {' or '.join(versions)}. Install that.")


def _install(environment: Environment, extras: list[str]) -> None:
    folder, pythons, pins = environment
    wanted = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + " ".join(pins).encode()
    digest = hashlib.sha256(wanted).hexdigest()
    stamps = [folder / f"installed-{extra}-{digest[:12]}" for extra in extras]
    if all(stamp.exists() for stamp in stamps):
        return
    print(f"Installing what Orogen needs into {folder}, which only the first run does", flush=True)
    if not any(folder.glob("installed-*")):
        subprocess.run([*_suitable_python(pythons), "-m", "venv", str(folder)], check=True)
    named = ",".join(extra for extra in extras if not (pins and extra == "blender"))
    pip = [environment.python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    package = f".[{named}]" if named else "."
    # Python compiles the few modules that it comes to import.
    subprocess.run([*pip, "--no-compile", "--editable", package, *pins], cwd=ROOT, check=True)
    for stamp in stamps:
        stamp.touch()


def _run(python: str, *arguments: str | Path, folder: Path | None = None) -> int:
    # -P: the checkout's folders, such as `ui`, must not pass for top-level packages.
    return subprocess.run([python, "-P", *arguments], cwd=folder).returncode


def _lint(python: str) -> int:
    jobs = (["check"], ["format", "--check"])
    statuses = [_run(python, "-m", "ruff", *job, folder=ROOT) for job in jobs]
    # mypy names a package after its folder, and a checkout may have any name.
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(ROOT, Path(scratch, "orogen"), ignore=shutil.ignore_patterns(*NOT_SOURCE))
        mypy = ["-m", "mypy", f"--config-file={ROOT / 'pyproject.toml'}", "--package=orogen"]
        statuses.append(_run(python, *mypy, folder=Path(scratch)))
    return int(any(statuses))


def main(arguments: list[str]) -> int:
    # No abbreviations: --blend is an option of `render`.
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--blender", choices=BLENDERS)
    chosen, arguments = parser.parse_known_args(arguments)
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__)
        return 0
    command, *options = arguments
    # Wine has Blenders of its own, whose worlds are compared with those of the default one.
    environment = DEFAULT if command == "windows" else BLENDERS.get(chosen.blender, DEFAULT)
    try:
        _install(environment, EXTRAS.get(command, "blender").split(","))
    except subprocess.CalledProcessError:
        sys.exit("The installation failed, for the reason above.")
    # Nothing was compiled at installation, so each process would spend seconds on that.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    python = environment.python
    if command == "test":
        paths = [Path(each).parts[:2] for each in options if each.startswith("tests")]
        # Where this fails, the tests that need its programs say so. The generators' need none.
        if set(paths) != {("tests", "generators")}:
            _run(python, ROOT / "tools/install_readers.py")
        return _run(python, "-m", "pytest", *(options or IN_PARALLEL), folder=ROOT)
    if command == "window":
        return _run(python, "-m", "pytest", "tests/window", *options, folder=ROOT)
    if command == "windows":
        only = ["--blender", chosen.blender] if chosen.blender else []
        return subprocess.run([python, "-m", "tools.windows", *only, *options], cwd=ROOT).returncode
    if command == "lint":
        return _lint(python)
    if command == "reference":
        return _run(python, ROOT / "tools/write_reference.py")
    if command == "gallery":
        return _run(python, ROOT / "tools/gallery.py", *options)
    if command == "benchmark":
        script = ROOT / "benchmarks" / f"{options[0] if options else 'speed'}.py"
        return _run(python, script, *options[1:])
    return _run(python, "-m", "orogen", *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
