"""Builds the Windows zips, and runs tests/windows on them in Wine. Other options go to pytest."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import build_extension, wine

# For each Blender. A hang is one of the faults that the tests look for.
_LONGEST_SECONDS = 2400
_FINGERPRINTS = build_extension.ROOT / "tests/helpers/fingerprints.py"


def _test(version: str, linux_worlds: Path, options: list[str]) -> int:
    python = wine.set_up(version)
    with tempfile.TemporaryDirectory(prefix="wine-") as scratch:
        home = Path(scratch)
        build_extension.build("windows-x64", wine.BLENDERS[version].python, home)
        shutil.copytree(build_extension.ROOT / "tests/windows", home / "tests")
        for path in (_FINGERPRINTS, linux_worlds):
            shutil.copy(path, home / "tests")
        # It is root's, and the tests do not run as root.
        (home / "unwritable").mkdir(mode=0o755)
        print(f"Testing Blender {version} in Wine", flush=True)
        pytest = [
            "-m",
            "pytest",
            "--verbose",
            "--tb=short",
            "-p",
            "no:cacheprovider",
            "tests",
            *options,
        ]
        return wine.run_in_wine(home, python, "-X", "utf8", *pytest, seconds=_LONGEST_SECONDS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--blender", choices=wine.BLENDERS, help="default: each of them")
    chosen, options = parser.parse_known_args()
    if build_extension.this_platform() != "linux-x64" or os.geteuid():
        sys.exit("The Windows tests need Linux on x64, and root, to run Wine in its own Debian.")
    # What root makes here, Wine's user has to read.
    os.umask(0o022)
    versions = [chosen.blender] if chosen.blender else wine.BLENDERS
    with tempfile.TemporaryDirectory() as scratch:
        print("Making worlds on Linux, to compare with those from Wine", flush=True)
        linux_worlds = Path(scratch, "linux-worlds.json")
        subprocess.run([sys.executable, "-P", _FINGERPRINTS, linux_worlds], check=True)
        statuses = [_test(version, linux_worlds, options) for version in versions]
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
