"""Times large worlds and boxes, warm, and measures their peak memory. Linux only.

Exits with status 1 if a target is missed. docs/boxes.md gives the method.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orogen
from orogen.generators.pipeline.box import deepest_zoom

# Boxes come last. They enlarge this process, and a child's peak starts at that of its parent.
CASES = ("4097", "8193", "16385", "box")
MOST_SECONDS = {"box": 2, "4097": 30, "16385": 480}
MOST_BYTES = 3e9
BOX_CELLS, ROUNDS = 1024, 5


def command(*options: object) -> tuple[float, int]:
    """Return the seconds of `orogen generate` from start to exit, and its peak resident bytes."""
    words = [sys.executable, "-P", "-m", "orogen", "generate", *map(str, options)]
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(words[3:])}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024


def report(text: str, met: bool) -> bool:
    print(f"{text:92}{'met' if met else 'MISSED'}", flush=True)
    return met


def whole_world(preset: str, case: str, folder: Path) -> bool:
    seconds, peak = command("--preset", preset, "--resolution", case, "--out", folder)
    size = sum(path.stat().st_size for path in folder.rglob("*.npy"))
    return report(
        f"{preset} at {case}: {seconds:.0f} s, peak {peak / 1e9:.2f} GB,"
        f" {size / 1e9:.1f} GB on disk",
        seconds <= MOST_SECONDS.get(case, seconds) and peak <= MOST_BYTES,
    )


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


def measure(preset: str, case: str, parent: Path) -> bool:
    with tempfile.TemporaryDirectory(dir=parent) as name:
        return boxes(preset, Path(name)) if case == "box" else whole_world(preset, case, Path(name))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)} (default: box and 4097)")
    parser.add_argument("--preset", default="island")
    parser.add_argument("--folder", type=Path, default=Path(), help="on a disk with room to spare")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        # Compiling takes time and memory of its own.
        command("--preset", options.preset, "--resolution", 300, "--zoom", 1, "--out", name)
    cases = sorted(options.cases or ("4097", "box"), key=CASES.index)
    results = [measure(options.preset, each, options.folder) for each in cases]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
