"""Times every preset without caves or a game against the island, warm, at 1025 samples a side.

`canyons` is timed without its caves. Exits with status 1 if any takes over twice the island's time.
"""

import statistics
import sys
import time

import orogen
from orogen.formats.presets import read_preset

ROUNDS, LIMIT = 5, 2
LEFT_OUT = ("regions.count", "factions.count", "caves.whole")


def seconds(preset: str) -> float:
    start = time.perf_counter()
    orogen.generate(preset, resolution=1025, settings={"caves.zones": 0}, cache=None)
    return time.perf_counter() - start


def main() -> int:
    recipes = {name: read_preset(name) for name in orogen.list_presets()}
    presets = [name for name, recipe in recipes.items() if not any(recipe[key] for key in LEFT_OUT)]
    # They take turns, so a busy machine slows all of them alike. The first round warms up.
    rounds = [{name: seconds(name) for name in presets} for _ in range(1 + ROUNDS)][1:]
    medians = {name: statistics.median(each[name] for each in rounds) for name in presets}
    for name, took in medians.items():
        ratio = took / medians["island"]
        print(f"{name:22}{took:6.2f} s{ratio:6.2f} times  {'met' if ratio <= LIMIT else 'MISSED'}")
    return int(max(medians.values()) > LIMIT * medians["island"])


if __name__ == "__main__":
    sys.exit(main())
