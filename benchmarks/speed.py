"""Times Orogen beside its peers in one run, warm, at 1025 samples a side.

Exits with status 1 if a target is missed. docs/benchmarks.md explains each row.
"""

import os
import platform
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from timeit import timeit

import bpy
import fastscapelib
import numpy as np
from pyfastnoiselite import pyfastnoiselite as fastnoise

import orogen
from orogen.formats.presets import read_preset
from orogen.generators.algorithms.flow.depressions import fill_depressions
from orogen.generators.algorithms.noise.perlin import perlin
from orogen.generators.core.grid import Grid
from orogen.generators.pipeline.run import PipelineRun
from orogen.generators.terrain.erosion.valleys.evolution import Coefficients, evolve
from orogen.generators.terrain.erosion.valleys.nodes import Nodes
from orogen.generators.terrain.layers.stage import EARLY_LAYERS, LATE_LAYERS
from orogen.generators.terrain.shape.stage import NOISE_SHAPE, plan_grid

GRID = Grid(1025, 1025, cell_m=10)
SCALE_M = 2500
OCTAVES = 8
INSTANCES = 100_000
ROUNDS, SLOW_ROUNDS = 21, 5
# The stages that leave the heights as they are.
DRESSING = ("biomes", "colour", "scatter")
EIGHT_LAYERS: tuple[dict[str, object], ...] = (
    {"kind": "voronoi", "points": 2000, "blend": "set", "weight": 0.3},
    {"kind": "smooth", "low_m": 0, "high_m": 200},
    {"kind": "ridged", "mask": "height"},
    {"kind": "warp", "mask": "noise", "weight": 0.5},
    {"kind": "white", "mask": "slope"},
    {"kind": "stretch"},
    {"kind": "volcano"},
    {"kind": "terraces", "weight": 0.5},
)


def medians(*jobs: Callable[[], object], count: int = ROUNDS) -> list[float]:
    """Return each job's seconds. They take turns, so a busy machine slows all of them alike."""
    rounds = []
    for _ in range(1 + count):
        marks = [time.perf_counter()]
        for job in jobs:
            job()
            marks.append(time.perf_counter())
        rounds.append(np.diff(marks))
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def noise() -> list[float]:
    peer = fastnoise.FastNoiseLite(1)
    peer.noise_type = fastnoise.NoiseType.NoiseType_Perlin
    peer.fractal_type = fastnoise.FractalType.FractalType_FBm
    peer.fractal_octaves, peer.frequency = OCTAVES, 1 / SCALE_M
    points = (np.indices(GRID.shape).reshape(2, -1)[::-1] * GRID.cell_m).astype(np.float32)
    points = np.ascontiguousarray(points)
    return medians(lambda: perlin(GRID, 1, SCALE_M, OCTAVES), lambda: peer.gen_from_coords(points))


def erosion() -> list[float]:
    # Raw noise is full of closed basins, and both start from it in every round.
    height = 1000 + 200 * perlin(GRID, 1, SCALE_M, OCTAVES)
    terms = dict.fromkeys(Coefficients._fields[:-3], 1.0)
    terms |= {"memory": 0, "retention": 0, "upland": 3000, "channel_area": 3500, "runoff": 100}
    maps = {name: np.full_like(height, value) for name, value in terms.items()}
    beds = np.zeros(4096, np.float32), np.float32(2), np.float32(0)
    rock, nodes = (
        Coefficients._make([*(maps | {"uneroded": height}).values(), *beds]),
        Nodes(GRID, 1),
    )
    return medians(
        lambda: evolve(fill_depressions(height, 0), nodes, rock, 16, 2000), peer_step(height)
    )


def peer_step(height: np.ndarray) -> Callable[[], np.ndarray]:
    edges = fastscapelib.NodeStatus.FIXED_VALUE
    raster = fastscapelib.RasterGrid(list(GRID.shape), [GRID.cell_m] * 2, edges)
    steps = [fastscapelib.PFloodSinkResolver(), fastscapelib.SingleFlowRouter()]
    graph = fastscapelib.FlowGraph(raster, steps)
    eroder = fastscapelib.SPLEroder(graph, 1e-4, 7 / 16, 1, 1e-5)
    start = height.astype(np.float64)

    # The graph does not keep its raster alive.
    def peer(raster: object = raster) -> np.ndarray:
        graph.update_routes(start)
        return start - eroder.erode(start, graph.accumulate(1.0), 1000.0)

    return peer


def heightmap_seconds(preset: str, resolution: int) -> float:
    """Return the time of all stages that shape the land, from noise to the rivers' beds."""
    timings = orogen.generate(preset, resolution=resolution, cache=None).timings
    return sum(seconds for stage, seconds in timings.items() if stage not in DRESSING)


def whole_world(preset: str, resolution: int) -> None:
    orogen.generate(preset, resolution=resolution, cache=None)


def landscapes() -> list[bool]:
    results = []
    peer = peer_step(1000 + 200 * perlin(GRID, 1, SCALE_M, OCTAVES))
    for preset in ("island", "alpine", "highlands"):
        rounds = [
            (
                timeit(peer, number=1),
                heightmap_seconds(preset, 1025),
                heightmap_seconds(preset, 2049),
            )
            for _ in range(1 + SLOW_ROUNDS)
        ]
        step, ours, larger = np.median(rounds[1:], axis=0).tolist()
        steps = f"{ours / step:.1f} fastscapelib steps of {step * 1000:.0f} ms (target 8)"
        results.append(report(f"Heightmap, {preset}", ours, steps, ours <= 8 * step))
        growth = f"{larger / ours:.2f} times as long (target 4.5)"
        results.append(report("  at 2049", larger, growth, larger <= 4.5 * ours))
    for preset in orogen.list_presets():
        (seconds,) = medians(partial(whole_world, preset, 257), count=SLOW_ROUNDS)
        results.append(report(f"Preview, {preset}", seconds, "target 0.5 s", seconds <= 0.5))
    return results


def laying(*layers: dict[str, object], wrap: str = "none") -> Callable[[], object]:
    """Return a job that runs the stages of layers on the island's shape."""
    recipe = read_preset("island").changed({"layers": layers, "shape.wrap": wrap})
    grid = plan_grid(recipe.section("shape"), GRID.resolution, None)
    shaped = PipelineRun(recipe, {})
    shaped.advance(NOISE_SHAPE, grid)

    def job() -> None:
        run = shaped.fork("layers")
        for stage in (EARLY_LAYERS, LATE_LAYERS):
            run.advance(stage, grid)

    return job


def layers() -> list[bool]:
    plain, wrapping = medians(laying(*EIGHT_LAYERS), laying(*EIGHT_LAYERS, wrap="both"))
    few, many = medians(*(laying({"kind": "voronoi", "points": n}) for n in (100, 100_000)))
    growth = f"{many / few:.2f} times the {few * 1000:.0f} ms of 100 (target 2)"
    return [
        report("Eight mixed layers", plain, "target 0.3 s", plain < 0.3),
        report("  wrapping both ways", wrapping),
        report("Voronoi, 100,000 points", many, growth, many <= 2 * few),
    ]


def into_blender() -> float:
    world = orogen.generate("alpine", resolution=GRID.resolution)
    rows = np.concatenate(list(world.scatter.values()))[:INSTANCES]
    shares = zip(world.scatter, np.array_split(rows, len(world.scatter)), strict=True)
    world = replace(world, arrays={**world.arrays, **{f"scatter.{n}": a for n, a in shares}})

    def show() -> None:
        orogen.add_to_scene(world)
        bpy.context.view_layer.update()

    _, seconds = medians(lambda: bpy.ops.wm.read_homefile(use_empty=True), show)
    drawn = sum(each.is_instance for each in bpy.context.evaluated_depsgraph_get().object_instances)
    if drawn != INSTANCES:
        sys.exit(f"Blender holds {drawn} instances, not {INSTANCES}.")
    return seconds


def million_plants() -> bool:
    counts: list[int] = []

    def place() -> None:
        # Another limit each time, or the last result would be reused.
        limit = 1_020_000 + len(counts) % 2
        counts.append(orogen.generate("alpine", settings={"scatter.limit": limit}).instance_count)

    (seconds,) = medians(place, count=SLOW_ROUNDS)
    met = seconds < 2 and min(counts) >= 1_000_000
    return report(f"Placing {min(counts):,} plants", seconds, "target 2 s", met)


def report(job: str, ours: float, comparison: str = "", met: bool | None = None) -> bool:
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"{job:34}{ours * 1000:8.1f} ms   {comparison:62}{verdict}".rstrip(), flush=True)
    return met is not False


def race(job: str, peer: str, target: float, ours: float, theirs: float) -> bool:
    figures = f"{theirs * 1000:.1f} ms, {theirs / ours:.1f}x (target {target}x)"
    return report(job, ours, f"{peer} {version(peer)}: {figures}", theirs / ours >= target)


def main() -> int:
    print(f"{platform.platform()}, {os.cpu_count()} cores, Blender {bpy.app.version_string}")
    results = [
        race("Noise, 8 octaves", "pyfastnoiselite", 12, *noise()),
        race("Erosion step", "fastscapelib", 5, *erosion()),
    ]
    seconds = into_blender()
    results.append(report("Mesh, colours, 100,000 instances", seconds, "target 1 s", seconds < 1))
    (seconds,) = medians(partial(whole_world, "island", 1025), count=SLOW_ROUNDS)
    report("The whole island", seconds)
    results += [million_plants(), *layers(), *landscapes()]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
