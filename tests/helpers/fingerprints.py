"""Hashes of small worlds that use every stage. As a program, it prints them as JSON."""

import hashlib
import json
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
CASES = {
    "smooth": ("island", {"layers": LAYERS, "dunes.cover": 0.2, "biomes.shaping": 0.5}),
    "continents": ("continents", {}),
    "playable": ("rpg-world", {}),
    "strategy": ("strategy-map", {}),
    "caves": ("sea-arches", {}),
    "low-poly": ("low-poly-island", {"regions.count": 3, "caves.zones": 1}),
    "heightmap": ("island", {"shape.wrap": "both"}),
}


def write_heightmap(folder):
    heights = np.random.default_rng(1).integers(-9, 10, (70, 70)).cumsum(0).cumsum(1) + 100
    np.save(path := Path(folder, "land.npy"), heights.astype(np.float32))
    return path


def fingerprints(generate, resolution=129):
    """Return a hash of each array of each case. Adding 0 clears the sign of a zero."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for case, (preset, settings) in CASES.items():
            file = write_heightmap(folder) if case == "heightmap" else None
            settings = {"scatter.limit": 2000, **settings}
            world = generate(
                preset, resolution=resolution, heightmap=file, settings=settings, cache=None
            )
            for name, values in world.arrays.items():
                found[f"{case}: {name}"] = hashlib.sha256((values + 0).tobytes()).hexdigest()
    return found


def differing(one, other):
    """Return the names of the arrays that differ between two results of `fingerprints`."""
    return [name for name in one | other if one.get(name) != other.get(name)]


if __name__ == "__main__":
    import orogen

    print(json.dumps(fingerprints(orogen.generate)))
