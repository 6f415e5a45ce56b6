"""Times the dragging of an edit: the land under it is made again, with its water and its plants.

Exits with status 1 if a target is missed. docs/benchmarks.md gives the method.
"""

import statistics
import sys
import time
from typing import Any

import orogen
from orogen.generators.edits.area import MARGIN_M

ROUNDS, STEP_M = 9, 10
# A brush's radius, and the most that a step may take.
BRUSHES = ((60, 0.2), (600, None))
BRIEF: dict[str, list[dict[str, Any]]] = {
    "layers": [
        {"kind": "waterfall", "x_m": -1390, "y_m": -1440, "drop_m": 250},
        {"kind": "village", "x_m": -1037, "y_m": -1775},
        {"kind": "road", "lines": [[-1002, -1740], [-690, -2440], [-680, -3110]]},
    ],
    "species": [
        {"name": "birch", "per_ha": 150, "height_m": [None, 250], "slope_degrees": [0, 50]},
        {"name": "pine", "per_ha": 150, "height_m": [200, 800], "slope_degrees": [0, 50]},
    ],
}


def river_point(world: orogen.World) -> tuple[float, float]:
    """Return a place on the longest river, where an edit has the most to do."""
    points = max((each["points"] for each in world.features["rivers"]), key=len)
    x, y, _ = points[len(points) // 2]
    return x + world.origin_m[0], y + world.origin_m[1]


def drag(resolution: int, x: float, y: float, radius_m: float, cache: orogen.Cache) -> float:
    """Return the median seconds for each step, after a first one that makes the base."""
    seconds, reach_m = [], radius_m + MARGIN_M
    for step in range(ROUNDS + 1):
        east = x + STEP_M * (step - ROUNDS / 2)
        brush = {"kind": "brush", "x_m": east, "y_m": y, "radius_m": radius_m, "height_m": 60}
        box = east - reach_m - STEP_M, y - reach_m, east + reach_m, y + reach_m
        started = time.perf_counter()
        orogen.generate(resolution=resolution, settings={"layers": [brush]}, box=box, cache=cache)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[1:])


def brief() -> None:
    """Time each step of docs/fjord.md, on the cached result of the steps before it."""
    cache, settings = orogen.Cache(), {section: list[Any]() for section in BRIEF}
    orogen.generate("fjords", settings=BRIEF, cache=None)
    steps = [
        ("", dict[str, Any]()),
        *((section, each) for section, own in BRIEF.items() for each in own),
    ]
    for section, entry in steps:
        settings.get(section, []).append(entry)
        started = time.perf_counter()
        orogen.generate("fjords", settings=settings, cache=cache)
        name = entry.get("kind") or entry.get("name") or "the land"
        print(f"{f'The fjord: {name}':40}{time.perf_counter() - started:7.3f} s", flush=True)


def main() -> int:
    x, y = river_point(orogen.generate(cache=None))
    started = time.perf_counter()
    orogen.generate(cache=None)
    print(f"{'The whole island at 1025':40}{time.perf_counter() - started:7.3f} s", flush=True)
    brief()
    results = []
    for resolution in (1025, 8193):
        cache = orogen.Cache()
        for radius_m, most_s in BRUSHES:
            seconds = drag(resolution, x, y, radius_m, cache)
            results.append(most_s is None or seconds < most_s)
            note = f"  target {most_s} s{'' if results[-1] else ', MISSED'}" if most_s else ""
            print(
                f"{f'A brush of {radius_m} m at {resolution}':40}{seconds:7.3f} s{note}", flush=True
            )
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
