"""What several test files share."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage

import orogen
from orogen.generators.algorithms.noise.perlin import perlin
from orogen.generators.core.grid import Grid
from orogen.generators.core.packing import pack

ROOT = Path(__file__).resolve().parents[2]
NEIGHBOURS = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
PRESETS = [
    "island",
    "alpine",
    "archipelago",
    "badlands",
    "canyons",
    "continents",
    "desert",
    "downs",
    "fjords",
    "highlands",
    "low-poly-island",
    "low-poly-landscape",
    "rpg-world",
    "sea-arches",
    "strategy-map",
    "swamp",
    "volcano",
]
# The settings that switch the playable stages on.
COUNTS = ("regions.count", "resources.provinces", "factions.count", "history.peoples")


def run(*command, **options):
    """Run a program that must succeed, and return what it printed."""
    words = [str(word) for word in command]
    # On Windows, programs do not all print in one encoding.
    done = subprocess.run(words, capture_output=True, errors="replace", timeout=400, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_python(code, *arguments, **options):
    return run(sys.executable, "-P", "-c", code, *arguments, **options)


def hills(seed, rows=48, columns=64):
    return 300 + 60 * perlin(Grid(rows, columns, 10), seed, 200, 4)


def laid(layers, resolution=129, **settings):
    """Return the island's heights under these layers, without erosion."""
    settings = {"erosion.strength": 0, "scatter.limit": 0, "layers": layers, **settings}
    return orogen.generate(resolution=resolution, settings=settings).fields["height"]


def flat(layers, resolution=129, **settings):
    return laid(layers, resolution, **{"shape.floor_m": 0, "shape.height_m": 0, **settings})


def extremes(spec):
    if spec.kind in ("number", "integer"):
        return st.sampled_from([spec.low, spec.high])
    return (
        st.sampled_from(spec.choices or [True, False])
        if spec.kind in ("choice", "switch")
        else None
    )


def other_value(spec, value):
    """Return a valid value for a setting that differs clearly from this one."""
    match spec.kind:
        case "number" | "integer":
            step = 1 if spec.kind == "integer" else abs(value) / 4 or min(spec.high / 5, 200)
            return value + step if value + step <= spec.high else value - step
        case "switch":
            return not value
        case "choice":
            return spec.choices[(spec.choices.index(value) + 1) % len(spec.choices)]
    others = {"colour": "#ff00ff", "curve": [[0, 0], [0.5, 0.3], [1, 1]], "file": "mask.png"}
    others |= {"text": "Other"}
    return others.get(spec.kind, pack(hills(3, 9, 9).astype(np.float32) // 60))


def pits(height, where=True):
    """Count the samples that no neighbour lies below."""
    lowest = ndimage.minimum_filter(height, footprint=NEIGHBOURS, mode="constant", cval=-np.inf)
    return int(((height <= lowest) & where).sum())


def seam(values, axis):
    """Return the steps or bends across a period's edge, against the largest within 12 lines."""
    lines = np.moveaxis(values, axis, 0).astype(float)
    lines = np.roll(lines.reshape(len(lines), -1), 12, axis=0)[:24]
    ranks = []
    for order in (1, 2):
        rough = abs(np.diff(lines, order, axis=0)).mean(axis=1)
        edge = np.s_[12 - order : 12]
        ranks.append(rough[edge].max() / (np.delete(rough, edge).max() + 1e-3 * lines.std() + 1e-9))
    return max(ranks)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def write_coast(folder):
    """Write an SRTM tile with sea in the south, a summit in the north-east and a void."""
    north, east = np.mgrid[1:0:121j, 0:1:121j]
    height = np.maximum(north - 0.4, 0) * (1000 + 1000 * east)
    height[20:24, 50:56] = -32768
    path = folder / "N60E007.hgt"
    path.write_bytes(height.round().astype(">i2").tobytes())
    return path


def vertices(mesh):
    found = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", found.ravel())
    return found


def data_blocks(bpy):
    kinds = "objects", "meshes", "materials", "node_groups", "collections", "scenes", "worlds"
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def assert_same_world(one, other, case=""):
    assert one.recipe == other.recipe
    assert one.grid == other.grid
    assert one.arrays.keys() == other.arrays.keys(), case
    for name, values in one.arrays.items():
        np.testing.assert_array_equal(values, other.arrays[name], err_msg=f"{name} {case}")
