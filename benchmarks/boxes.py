"""Times large worlds, their exports and boxes, warm, and measures their peak memory. Linux only.

Exits with status 1 if a target is missed. docs/boxes.md gives the method.
"""

import argparse
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orogen
from orogen.formats.exports.targets import TARGETS
from orogen.generators.pipeline.box import deepest_zoom

# Boxes come last. They enlarge this process, and a child's peak starts at that of its parent.
CASES = ("4097", "8193", "16385", "box")
MOST_SECONDS = {"box": 2, "4097": 30, "16385": 480}
MOST_BYTES = 3e9
BOX_CELLS, ROUNDS = 1024, 5


def command(*options: object, verb: str = "generate") -> tuple[float, int]:
    """Return the seconds of an `orogen` command from start to exit, and its peak resident bytes."""
    words = [sys.executable, "-P", "-m", "orogen", verb, *map(str, options)]
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(words[3:])}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024


def report(text: str, met: bool) -> bool:
    print(f"{text:92}{'met' if met else 'MISSED'}", flush=True)
    return met


def measured(what: str, folder: Path, most_s: float, *options: object, verb: str) -> bool:
    seconds, peak = command(*options, "--out", folder, verb=verb)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return report(
        f"{what}: {seconds:.0f} s, peak {peak / 1e9:.2f} GB, {size / 1e9:.1f} GB on disk",
        seconds <= most_s and peak <= MOST_BYTES,
    )


def whole_world(preset: str, case: str, folder: Path, targets: list[str]) -> bool:
    """Generate a world, and export its folder. The first target is also run from the preset."""
    world, out = folder / "world", folder / "export"
    recipe = "--preset", preset, "--resolution", case

    def export(target: str, source: str, *options: object) -> bool:
        what = f"  {target} from its {source}"
        met = measured(what, out, math.inf, *options, "--target", target, verb="export")
        shutil.rmtree(out)
        return met

    most_s = MOST_SECONDS.get(case, math.inf)
    results = [measured(f"{preset} at {case}", world, most_s, *recipe, verb="generate")]
    results += [export(each, "folder", "--recipe", world / "world.json") for each in targets]
    shutil.rmtree(world)
    results += [export(each, "preset", *recipe) for each in targets[:1]]
    return all(results)


def one_box(manifest: Path, base_cell_m: float, zoom: int) -> bool:
    """Time boxes at different places. Each round reads the base from its folder again."""
    side_m, rounds = BOX_CELLS * base_cell_m / 2**zoom, []
    for step in range(ROUNDS + 1):
        west = -side_m / 2 + 16 * step * base_cell_m
        box = west, west, west + side_m, west + side_m
        started = time.perf_counter()
        world = orogen.generate(recipe=manifest, box=box, zoom=zoom, cache=None)
        rounds.append(time.perf_counter() - started)
    seconds, out = statistics.median(rounds[1:]), manifest.parent.with_name(f"box-{zoom}")
    whole, _ = command("--recipe", manifest, "--box", *box, "--zoom", zoom, "--out", out)
    return report(
        f"Box of {world.grid.columns} by {world.grid.rows} at zoom {zoom} ({world.cell_m:.2f} m):"
        f" {seconds:.2f} s. As a command, with its folder: {whole:.1f} s",
        seconds <= MOST_SECONDS["box"],
    )


def boxes(preset: str, folder: Path) -> bool:
    command("--preset", preset, "--out", folder / "base")
    cell_m = orogen.load(folder / "base").cell_m
    zooms = sorted({1, 2, deepest_zoom(cell_m)})
    results = [one_box(folder / "base/world.json", cell_m, zoom) for zoom in zooms]
    return all(results)


def measure(preset: str, case: str, parent: Path, targets: list[str]) -> bool:
    with tempfile.TemporaryDirectory(dir=parent) as name:
        if case == "box":
            return boxes(preset, Path(name))
        return whole_world(preset, case, Path(name), targets)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)} (default: box and 4097)")
    parser.add_argument("--preset", default="island")
    parser.add_argument("--folder", type=Path, default=Path(), help="on a disk with room to spare")
    parser.add_argument(
        "--export", nargs="+", choices=TARGETS, default=[], help="targets to run too"
    )
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        # Compiling takes time and memory of its own.
        command("--preset", options.preset, "--resolution", 300, "--zoom", 1, "--out", name)
    cases = sorted(options.cases or ("4097", "box"), key=CASES.index)
    results = [measure(options.preset, each, options.folder, options.export) for each in cases]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
