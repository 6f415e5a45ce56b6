"""Sets up Wine, and Blender's Windows module in it, on a Linux machine. It needs root.

All of it is kept in one folder that every checkout shares. Delete the folder to start again.
"""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .build_extension import NUMPY_BY_PYTHON, download

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "orogen-wine"
# A Debian of its own, for the same Wine on every machine. Wine shows its root as drive Z.
DEBIAN = CACHE / "trixie"
# Anyone but root, whom no folder refuses.
USER_ID = 1000


class Blender(NamedTuple):
    python: str
    # Microsoft's C++ runtime, which the Blender program ships in `blender.crt`.
    runtime: str
    module: str


BLENDERS = {
    "4.2": Blender("3.11", "vc14_runtime=14.29", "bpy==4.2.*"),
    "5": Blender("3.13", "vc14_runtime=14.44", "bpy==5.*"),
}
_VARIABLES = {
    "PATH": "/usr/sbin:/usr/bin",
    "LANG": "C.UTF-8",
    "HOME": "/tmp",
    "XDG_RUNTIME_DIR": "/tmp",
    # The name is part of every path in the user's folders, where it tries each library.
    "USER": "Zoë Łukasik",
    "WINEPREFIX": "/tmp/wine",
    "WINEDEBUG": "-all",
    # Wine's own ucrtbase lacks functions. Its msvcp140 is refused, since a new Windows has none.
    "WINEDLLOVERRIDES": "ucrtbase=n,b;msvcp140=n;mscoree,mshtml=",
}


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, errors="replace")
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}{Path(command[0]).name} failed, for the reason above.")


def _program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"The Windows tests need {name} on the path.")


def _is_made(folder: Path, recipe: object) -> bool:
    stamp = folder / "made-from.txt"
    return stamp.exists() and stamp.read_text() == repr(recipe)


@contextmanager
def _making(folder: Path, recipe: object) -> Iterator[None]:
    """Clear away any earlier attempt, and mark the folder as made unless this one fails."""
    print(f"Setting up {folder}, which only the first run does", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    yield
    (folder / "made-from.txt").write_text(repr(recipe))


def _install_wine() -> None:
    if _is_made(DEBIAN, packages := ("wine", "wine64")):
        return
    install = ["apt-get", "install", "--yes", "--no-install-recommends"]
    with _making(DEBIAN, packages):
        if not shutil.which("debootstrap") and shutil.which("apt-get"):
            _run("apt-get", "update")
            _run(*install, "debootstrap")
        _run(_program("debootstrap"), "--variant=minbase", DEBIAN.name, DEBIAN)
        _run("chroot", DEBIAN, *install, *packages)
        _run("chroot", DEBIAN, "apt-get", "clean")


def _from_conda_forge(prefix: Path, *wanted: str) -> None:
    create = [_program("micromamba"), "create", "--yes", "--always-copy", "--platform=win-64"]
    _run(*create, "--channel=conda-forge", f"--prefix={prefix}", *wanted)


def _install_blender(folder: Path, blender: Blender) -> None:
    """Lay out a Python with Blender's module, and beside it the runtime, as the program has."""
    _from_conda_forge(python := folder / "python", f"python={blender.python}")
    _from_conda_forge(folder / "blender.crt", "--no-deps", blender.runtime)
    # Windows takes `lib` for `Lib`, and only conda's shell would look in `Library`.
    for name in ("lib", "bin"):
        shutil.rmtree(python / name, ignore_errors=True)
    for library in python.glob("Library/bin/*.dll"):
        shutil.copy(library, python / "DLLs")
    for library in list(python.rglob("msvcp140*.dll")):
        library.unlink()
    # The module would accept a newer NumPy than the program ships with.
    numpy = f"numpy=={NUMPY_BY_PYTHON[blender.python]}"
    # pip picks dependencies for the system that it runs on, so it leaves out pytest's colorama.
    wanted = (blender.module, numpy, "pytest", "colorama")
    for wheel in download("windows-x64", blender.python, folder / "wheels", *wanted):
        shutil.unpack_archive(wheel, python / "Lib/site-packages", "zip")
    shutil.rmtree(folder / "wheels")


def set_up(version: str) -> str:
    """Install whatever is missing, and return the path in Wine of that Blender's Python."""
    _install_wine()
    folder, blender = DEBIAN / f"opt/blender-{version}", BLENDERS[version]
    if not _is_made(folder, blender):
        with _making(folder, blender):
            _install_blender(folder, blender)
    return f"Z:/opt/{folder.name}/python/python.exe"


def run_in_wine(home: Path, *command: str, seconds: int) -> int:
    """Run a Windows program as an ordinary user of a new system, which is kept in `home`.

    The program starts in that folder, as Z:/tmp. It has no network, and no process outlives it.
    """
    os.chown(home, USER_ID, USER_ID)
    alone = ["unshare", "--mount", "--net", "--pid", "--kill-child", f"--mount-proc={DEBIAN}/proc"]
    # Wine counts the cores in /sys. Without that, Blender 5 starts threads without end.
    shown = {home: "tmp", Path("/dev"): "dev", Path("/sys"): "sys"}
    mounts = [shlex.join(["mount", "--rbind", str(a), str(DEBIAN / b)]) for a, b in shown.items()]
    user = ["chroot", f"--userspec={USER_ID}:{USER_ID}", str(DEBIAN)]
    user += ["env", "--ignore-environment", "--chdir=/tmp"]
    user += [f"{name}={value}" for name, value in _VARIABLES.items()]
    limited = ["timeout", "--foreground", str(seconds), "wine", *command]
    script = " && ".join([*mounts, shlex.join(["exec", *user, *limited])])
    return subprocess.run([*alone, "sh", "-c", script], stdin=subprocess.DEVNULL).returncode
