"""Times the carving of a zone, shows how that cost grows, and checks ten seeds of sea-arches.

Exits with status 1 if a target is missed. docs/benchmarks.md gives the method. Linux only.
"""

import json
import resource
import runpy
import subprocess
import sys
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import orogen
from orogen.generators.caves import carving
from orogen.generators.caves.marching import extract_surface
from orogen.generators.caves.volume import SIDE

MOST_SECONDS, MOST_BYTES, ROUNDS, SEEDS = 10, 1e9, 3, 10
# Halving the voxels gives 4 times the surface, and 8 times the volume.
MOST_GROWTH = 5
MEASURES = runpy.run_path(str(Path(__file__).parent.parent / "tests/helpers/caves.py"))
ISLET = {
    **{"shape.size_m": 320, "shape.scale_m": 260, "shape.height_m": 140, "shape.floor_m": -12},
    **{"caves.rain": 1, "caves.ledges": 1, "caves.waves": 1, "caves.arches": 2, "caves.slots": 1},
}
ONE_CAVE = {"caves.rain": 0, "caves.ledges": 0, "caves.waves": 0, "caves.arches": 0}
ONE_CAVE |= {"caves.streams": 1}
BOX = {"kind": "caves", "y_m": -300, "radius_m": 160}
ZONES: dict[str, dict[str, Any]] = {
    "The zone": ISLET,
    "Voxels of half the size": ISLET | {"caves.voxel_m": 0.625},
    "Of a quarter": ISLET | {"caves.voxel_m": 0.3125},
    "One cave in a box": ONE_CAVE | {"caves.whole": False, "layers": [BOX]},
    "One cave in the whole map": ONE_CAVE,
}
_REPORT = (
    "  {shape} voxels, {stored:.1%} stored, {triangles:,} triangles: {seconds:.2f} s,"
    " {gigabytes:.2f} GB\n"
    "  Marching cubes alone: {meshing[0]:.3f} s, scikit-image {meshing[1]:.3f} s"
)


def made(settings: dict[str, Any], seed: int = 1) -> orogen.World:
    return orogen.generate(
        "sea-arches", seed=seed, settings=settings | {"scatter.limit": 0}, cache=None
    )


def seconds_of(job: Any, *arguments: Any) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def measure(settings: dict[str, Any]) -> dict[str, Any]:
    seconds = [made(settings).timings["caves"] for _ in range(ROUNDS)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    with patch.object(carving, "extract_surface", wraps=extract_surface) as meshing:
        triangles = len(made(settings).arrays["caves.triangles"])
    (volume,) = meshing.call_args.args
    dense = MEASURES["filled_out"](volume)
    # Imported late, so as not to count in the peak.
    from skimage.measure import marching_cubes

    rounds = [
        (seconds_of(extract_surface, volume), seconds_of(marching_cubes, dense, 0.5))
        for _ in seconds
    ]
    return {
        "shape": dense.shape[::-1],
        "stored": int(volume.used[0]) * SIDE**3 / dense.size,
        "triangles": triangles,
        "seconds": float(np.median(seconds)),
        "peak": peak,
        "meshing": np.median(rounds, axis=0).tolist(),
    }


def in_a_fresh_process(name: str) -> dict[str, Any]:
    done = subprocess.run([sys.executable, __file__, name], check=True, stdout=subprocess.PIPE)
    found = json.loads(done.stdout)
    print(name, _REPORT.format(**found, gigabytes=found["peak"] / 1e9), sep="\n", flush=True)
    return found


def check_seed(seed: int) -> tuple[float, int, bool]:
    """Return the seconds, the real holes, and whether it is sealed with nothing afloat."""
    world = made({}, seed)
    holes = sum(MEASURES["is_a_hole"](world, e) for e in MEASURES["passages"](world, "arch"))
    afloat = MEASURES["floating_pieces"](*MEASURES["mesh_of"](world))
    return world.timings["caves"], holes, MEASURES["is_sealed"](world) and not afloat


def main() -> int:
    # Compiling has a peak of its own, which a child process would inherit.
    subprocess.run([sys.executable, __file__, "The zone"], check=True, stdout=subprocess.DEVNULL)
    zone, half, quarter, *_ = [in_a_fresh_process(name) for name in ZONES]
    growth = half["seconds"] / zone["seconds"], quarter["seconds"] / half["seconds"]
    seconds, holes, sound = np.array([check_seed(1 + each) for each in range(SEEDS)]).T
    checks = {
        "The zone has 256 x 256 x 128 voxels or more": min(zone["shape"] / np.r_[2, 2, 1]) >= 128,
        f"It takes under {MOST_SECONDS} s": zone["seconds"] < MOST_SECONDS,
        f"It takes under {MOST_BYTES / 1e9:g} GB": zone["peak"] < MOST_BYTES,
        "Halving the voxels takes {:.1f} and then {:.1f} times as long".format(*growth): (
            max(growth) < MOST_GROWTH
        ),
        f"sea-arches has {holes.min():.0f} to {holes.max():.0f} holes on each seed": holes.all(),
        f"Seeds with no crack and nothing afloat: {sound.sum():.0f} of {SEEDS}": sound.all(),
    }
    for text, met in checks.items():
        print(f"{text:60}{'met' if met else 'MISSED'}")
    print(
        f"Its caves take a median of {np.median(seconds):.1f} s, and {seconds.max():.1f} s at most"
    )
    return int(not all(checks.values()))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(ZONES[sys.argv[1]])))
    else:
        sys.exit(main())
