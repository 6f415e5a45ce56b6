"""Hashes of worlds, to compare between processors, systems and versions of the libraries.

As a program, it writes them to FILE. If that exists, it lists what differs from it instead.
"""

import argparse
import hashlib
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

LINE = [[[-1500, -900], [-400, -700], [100, 200], [900, 300], [1300, 1100]]]
LAYERS = [
    *({"kind": kind, "weight": 0.3} for kind in ("white", "simplex", "ridged", "warp", "voronoi")),
    *({"kind": kind, "erosion": "none"} for kind in ("smooth", "stretch", "terraces", "lumps")),
    *({"kind": kind, "lines": LINE} for kind in ("ridge", "river")),
    *(
        {"kind": kind, "x_m": 700 * number - 1500, "turn_degrees": 25, "erosion": "none"}
        for number, kind in enumerate(("brush", "mountain", "crater", "volcano", "plateau"))
    ),
    {"kind": "perlin", "mask": "slope"},
    {"kind": "billow", "mask": "noise"},
]
EDITS = [
    {"kind": "mountain", "x_m": 100, "radius_m": 700},
    {"kind": "brush", "blend": "set", "profile": "flat", "x_m": 600, "y_m": -400, "radius_m": 150},
]


def _case(preset, resolution, settings=None, **more):
    settings = {"scatter.limit": 2000, **(settings or {})}
    return {"preset": preset, "resolution": resolution, "settings": settings, **more}


# Between them, these use every stage and the tiles.
SMALL = {
    "layers": _case("island", 129, {"layers": LAYERS, "dunes.cover": 0.2, "biomes.shaping": 0.5}),
    "strategy": _case("strategy-map", 129),
    "playable": _case("rpg-world", 129),
    "caves": _case("sea-arches", 129),
    "low-poly": _case("low-poly-island", 129, {"regions.count": 3, "caves.zones": 1}),
    "heightmap": _case("island", 129, {"shape.wrap": "both"}, heightmap="land.npy"),
    "ice": _case("fjords", 129, {"water.inflow_km2": 30}),
    "canyons": _case("badlands", 129, {"volcanoes.count": 1}),
    "tiles": _case("highlands", 129, box=(-900, -700, 600, 800), zoom=3),
}
# Above 257 samples, erosion is solved on finer grids.
LARGE = {
    **{name: _case(name, 513) for name in ("island", "alpine", "canyons", "rpg-world")},
    "continents": _case("continents", 400),
    "box": _case("island", 513, {"layers": EDITS}, box=(200, -500, 700, 0), zoom=3),
}


def _digest(data):
    return hashlib.sha256(data).hexdigest()


def fingerprints(generate, cases):
    """Return a hash of each array and each list of features, of each case."""
    found = {}
    heights = np.random.default_rng(1).integers(-9, 10, (70, 70)).cumsum(0).cumsum(1) + 100
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "land.npy"), heights.astype(np.float32))
        for case, options in cases.items():
            if "heightmap" in options:
                options = options | {"heightmap": Path(folder, options["heightmap"])}
            world = generate(**options, cache=None)
            for name, values in world.arrays.items():
                # Adding 0 clears the sign of a zero.
                found[f"{case}: {name}"] = _digest((values + np.zeros_like(values)).tobytes())
            for name, features in world.features.items():
                found[f"{case}: features.{name}"] = _digest(json.dumps(features).encode())
    return found


def differing(one, other):
    """Return the names that differ between two results of `fingerprints`."""
    return [name for name in one | other if one.get(name) != other.get(name)]


def main():
    import orogen

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--small", action="store_true", help="leave out the larger worlds")
    chosen = parser.parse_args()
    found = fingerprints(orogen.generate, SMALL if chosen.small else SMALL | LARGE)
    if not chosen.file.exists():
        chosen.file.write_text(json.dumps(found))
        return 0
    names = differing(json.loads(chosen.file.read_text()), found)
    print(*names, f"{len(names)} of {len(found)} differ", sep="\n")
    return int(bool(names))


if __name__ == "__main__":
    sys.exit(main())
