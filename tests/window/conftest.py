"""Starts the Blender program under Xvfb, with the add-on installed from its zip."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
SCREEN = 1500, 1000
# The first scenario waits for every kernel to be compiled.
LONGEST_SECONDS = 900


def _program(name, variable=""):
    if (found := shutil.which(os.environ.get(variable, name))) is None:
        pytest.exit(f"These tests need {name}. See docs/testing.md.", 2)
    return found


def _printed(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert not done.returncode, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def display():
    size = "{}x{}x24".format(*SCREEN)
    command = [_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", size]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    """Blender's user folder, with Orogen installed and no kernel compiled."""
    blender, folder = _program("blender", "OROGEN_BLENDER"), tmp_path_factory.mktemp("profile")
    variables = {**os.environ, "BLENDER_USER_RESOURCES": str(folder)}
    asking = "import sys; print('Python %d.%d' % sys.version_info[:2])"
    python = re.search(r"Python (3\.\d+)", _printed(blender, "-b", "--python-expr", asking))[1]
    # Debian's Blender 4.3 runs on the Python of Blender 5.1.
    build = [ROOT / "tools/build_extension.py", "--any-blender", "--python", python]
    _printed(sys.executable, *build, "--out", folder)
    install = ["extension", "install-file", "--repo", "user_default", "--enable"]
    _printed(blender, "--command", *install, *folder.glob("*.zip"), env=variables)
    quiet = "import bpy; bpy.context.preferences.view.show_splash = False; "
    _printed(blender, "-b", "--python-expr", quiet + "bpy.ops.wm.save_userpref()", env=variables)
    return folder


class Window:
    def __init__(self, display, profile, folder):
        self.folder, self.log = folder, folder / "console.txt"
        (temporary := folder / "temporary").mkdir()
        variables = {name: each for name, each in os.environ.items() if "PYTHON" not in name}
        variables |= {"DISPLAY": display, "BLENDER_USER_RESOURCES": str(profile)}
        variables |= {"TMPDIR": str(temporary), "OROGEN_PRESET_DIR": str(folder / "presets")}
        variables.pop("OROGEN_CACHE_DIR", None)
        command = [_program("blender", "OROGEN_BLENDER"), "--enable-event-simulate"]
        command += ["--window-geometry", "0", "0", *map(str, SCREEN)]
        command += ["--python", HERE / "driver.py", "--", folder]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=variables, stdout=log, stderr=log)

    def ask_for(self, scenario):
        (self.folder / "next").write_text(scenario)
        (self.folder / "next").rename(self.folder / "scenario")

    def play(self, scenario):
        """Run a scenario, and return what it returned. It fails on any traceback in the console."""
        answer, read = self.folder / "answer.json", self.log.stat().st_size
        self.ask_for(scenario)
        deadline = time.monotonic() + LONGEST_SECONDS
        while not answer.exists() and self.process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        console = self.log.read_bytes()[read:].decode(errors="replace")
        if not answer.exists():
            self.close()
            pytest.fail(f"Blender ended or hung:\n{console}", pytrace=False)
        result = json.loads(answer.read_text())
        answer.unlink()
        if "Traceback" in console:
            pytest.fail(console, pytrace=False)
        return result

    def close(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="session")
def _windows():
    yield (found := [])
    for each in found:
        each.close()


@pytest.fixture
def window(display, profile, _windows, tmp_path_factory):
    """The same Blender as in the last test, unless that has ended."""
    if not _windows or _windows[-1].process.poll() is not None:
        _windows.append(Window(display, profile, tmp_path_factory.mktemp("window")))
    return _windows[-1]
