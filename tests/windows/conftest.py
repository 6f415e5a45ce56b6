"""Installs the zip into Blender's Windows module. tools/windows.py runs this in Wine."""

import os
import sys
from pathlib import Path

import pytest

PROGRAM = Path(sys.prefix).with_name("blender.exe")
# The Blender program's manifest does this for its own process, and for no other.
os.add_dll_directory(PROGRAM.with_name("blender.crt"))


@pytest.fixture(scope="session")
def installed():
    import bpy

    bpy.app.binary_path = str(PROGRAM)
    (archive,) = Path.cwd().glob("*.zip")
    bpy.ops.extensions.package_install_files(
        filepath=str(archive), repo="user_default", enable_on_install=True
    )
    assert "bl_ext.user_default.orogen" in bpy.context.preferences.addons
    yield bpy
    # A process with registered classes hangs at exit.
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.orogen")


@pytest.fixture
def blender(installed):
    installed.ops.wm.read_homefile(use_empty=True)
    installed.context.scene.orogen.resolution = 65
    return installed


@pytest.fixture
def island(blender):
    blender.ops.orogen.generate(preset="island", seed=3, resolution=65)
    return blender
