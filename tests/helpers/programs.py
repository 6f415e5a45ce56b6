"""Finds what tools/install_readers.py installs."""

import os

import pytest
from support import ROOT

READERS = ROOT / ".venv/readers"
_FOLDERS = ("bin", "lib/dotnet", "lib", "node_modules", ".", "dotnet", "Library/bin")


def program(*patterns):
    """Return the first file that matches. Without one, skip the test, or in CI fail it."""
    for folder in _FOLDERS:
        for pattern in (*patterns, f"{patterns[0]}.exe"):
            for path in sorted((READERS / folder).glob(pattern)):
                if path.is_file():
                    return path
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    give_up(f"{patterns[0]} is missing. Install micromamba, and run tools/run.py test again.")
