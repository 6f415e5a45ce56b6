"""Checks many seeds of both playable presets at 1025 samples a side, and times their stages.

It then measures the earthworks of paths in mountains, on a few seeds.

Exits with status 1 if a world fails or a target is missed. docs/benchmarks.md gives the method.
"""

import argparse
import runpy
import sys
from pathlib import Path

import numpy as np

import orogen

STAGES = ("regions", "paths", "sites", "walking", "cells", "resources", "factions", "history")
MOST_SECONDS = 2
MOUNTAINS, MOUNTAIN_SEEDS = ("rpg-world", "alpine", "fjords", "canyons"), 3
# Paths aim at 10 m, and may exceed it at a few samples where wide cells cannot carry the grade.
MOST_EARTHWORK_M = 15
MEASURES = runpy.run_path(str(Path(__file__).parent.parent / "tests/helpers/playable.py"))


def measure(preset: str, seed: int) -> tuple[float, ...]:
    """Return the seconds, the sites, those out of reach, the grade, unfairness, keys and locks."""
    world = orogen.generate(preset, seed=seed, resolution=1025, cache=None)
    features = world.features
    homes = MEASURES["homes"](world, features)
    return (
        sum(world.timings[stage] for stage in STAGES),
        len(features["sites"]),
        len(MEASURES["unreachable"](world, features)),
        MEASURES["steepest"](world, features) / world.recipe["paths.max_grade"],
        MEASURES["unfairness"](homes) if len(homes) else 0,
        MEASURES["keys_come_first"](world, features),
        MEASURES["locks_hold"](world, features),
    )


def survey(preset: str, seeds: int) -> bool:
    measure(preset, 0)
    rows = []
    for seed in range(1, seeds + 1):
        try:
            rows.append(measure(preset, seed))
        except orogen.OrogenError as error:
            print(f"{preset}, seed {seed}: {error}")
    seconds, sites, lost, grade, unfairness, keys, locks = np.reshape(rows, (-1, 7)).T
    checks = {
        f"Worlds made: {len(rows)} of {seeds}": len(rows) == seeds,
        f"Sites out of reach: {lost.sum():.0f} of {sites.sum():,.0f}": not lost.any(),
        f"Steepest step: {grade.max():.1%} of the limit": grade.max() <= 1,
        f"Worlds whose keys come before their gates: {keys.sum():.0f}": keys.all(),
        f"Largest difference between homes: {unfairness.max():.1%}": unfairness.max() <= 0.15,
        f"Added time: median {np.median(seconds):.2f} s, longest {seconds.max():.2f} s": (
            seconds.max() <= MOST_SECONDS
        ),
    }
    for text, met in checks.items():
        print(f"{preset:14}{text:60}{'met' if met else 'MISSED'}", flush=True)
    print(f"{preset:14}Worlds in which a gate can be walked round: {(locks == 0).sum()}")
    return all(checks.values())


def earthworks(preset: str, resolution: int) -> bool:
    """Print how far the paths move the ground, and how much of them lies in structures."""
    settings = {"scatter.limit": 0} | ({} if preset == "rpg-world" else {"regions.count": 8})
    deepest_m = paths_m = 0.0
    spans_m: dict[str, list[float]] = {"tunnel": [], "viaduct": []}
    for seed in range(1, MOUNTAIN_SEEDS + 1):
        world, change = MEASURES["made_with_earthworks"](
            preset, seed=seed, resolution=resolution, settings=settings
        )
        features, deepest_m = world.features, max(deepest_m, abs(change).max())
        paths_m += sum(each["length_m"] for each in features["paths"])
        for each in features.get("tunnels", []) + features.get("crossings", []):
            if each["kind"] in spans_m:
                points = np.array(each["points"])
                spans_m[each["kind"]].append(
                    MEASURES["apart"](world, points[1:], points[:-1]).sum()
                )
    text = f"At {resolution}, the ground moves by up to {deepest_m:.1f} m"
    met = deepest_m <= MOST_EARTHWORK_M
    print(f"{preset:14}{text:60}{'met' if met else 'MISSED'}")
    for kind, own in spans_m.items():
        share, longest_m = sum(own) / paths_m, max(own, default=0)
        print(f"{preset:14}{len(own)} {kind}s: {share:.1%} of the way, up to {longest_m:.0f} m")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=110, help="for each preset (default: 110)")
    seeds = parser.parse_args().seeds
    results = [survey(preset, seeds) for preset in ("rpg-world", "strategy-map")]
    results += [earthworks(preset, size) for preset in MOUNTAINS for size in (257, 1025)]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
