"""Times the dragging of an edit: the land under it is made again, with its water and its plants.

Exits with status 1 if a target is missed. docs/benchmarks.md gives the method.
"""

import statistics
import sys
import time

import orogen
from orogen.generators.edits.area import MARGIN_M

ROUNDS, STEP_M = 9, 10
# A brush's radius, and the most that a step may take.
BRUSHES = ((60, 0.2), (600, None))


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


def main() -> int:
    x, y = river_point(orogen.generate(cache=None))
    started = time.perf_counter()
    orogen.generate(cache=None)
    print(f"{'The whole island at 1025':40}{time.perf_counter() - started:7.3f} s", flush=True)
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
