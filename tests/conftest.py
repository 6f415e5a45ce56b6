import os
from collections import Counter

import pytest
from hypothesis import settings

import orogen

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# Idle threads would spin on the core that the other process needs. Nothing has loaded NumPy yet.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# While one process installs, the other compiles the kernels for both.
_FIRST = (
    *("test_installation", "test_stages", "test_layers", "test_level_play", "test_export_button"),
    *("test_scene", "test_terrains", "test_painting"),
)


def pytest_collection_modifyitems(config, items):
    """In parallel, start with the long files, so that no process is left with one at the end."""
    if hasattr(config, "workerinput"):
        counts = Counter(item.path.stem for item in items)
        order = [*_FIRST, *(name for name, _ in counts.most_common())]
        items.sort(key=lambda item: order.index(item.path.stem))


@pytest.fixture(autouse=True)
def preset_folder(tmp_path_factory, monkeypatch):
    """Keeps the tests from the presets of whoever runs them."""
    folder = tmp_path_factory.mktemp("config") / "presets"
    monkeypatch.setenv("OROGEN_PRESET_DIR", str(folder))
    return folder


@pytest.fixture(scope="session")
def island():
    return orogen.generate("island", resolution=257, settings={"scatter.limit": 2000})


@pytest.fixture
def blender():
    """The real bpy module, with an empty file open and the add-on registered."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    orogen.register()
    yield bpy
    orogen.unregister()


@pytest.fixture
def sidebar(blender):
    found = blender.context.scene.orogen
    found.resolution, found.scatter.limit = 65, 50
    return found


@pytest.fixture
def plain(sidebar):
    """Level ground at height 0 that nothing erodes."""
    sidebar.erosion.strength = sidebar.shape.height_m = sidebar.shape.floor_m = 0
    return sidebar
