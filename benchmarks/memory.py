"""Measures the peak bytes per sample of each use of a world, beside what Orogen assumes.

Each such figure is the growth between two resolutions, each run in a fresh process. Large worlds
are measured whole, at 4097 samples a side. boxes.py has larger ones. Linux only.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orogen
from orogen.formats.exports.settings import export_settings
from orogen.formats.exports.targets import TARGETS as EXPORT_TARGETS
from orogen.formats.presets import read_preset
from orogen.generators.pipeline.memory import BYTES_PER_SAMPLE, PLAYABLE_BYTES, world_bytes

SMALL, LARGE = 1025, 2049
FOREST, PLANTS = " with a million plants", 1_020_000
PLAYABLE, WHOLE = ", playable", " in one file"
PRESETS = ("island", "alpine", "continents", "desert", "canyons", "rpg-world", "strategy-map")


def run_once(use: str, resolution: int, folder: Path) -> None:
    use, forest, _ = use.partition(FOREST)
    use, playable, _ = use.partition(PLAYABLE)
    limit = PLANTS if forest else 0
    world = orogen.generate(
        "strategy-map" if playable else "alpine",
        resolution=resolution,
        settings={"scatter.limit": limit},
    )
    if forest and world.instance_count < 1_000_000:
        sys.exit(f"The world has only {world.instance_count} plants.")
    if use == "arrays":
        orogen.save(world, folder)
    elif use == "scene":
        import bpy

        orogen.register()
        bpy.context.scene.orogen_view.plant_limit = PLANTS
        orogen.add_to_scene(world)
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()
    elif use == "render":
        orogen.render(world, folder / "world.png", size=(160, 90), samples=1)
    else:
        target, whole, _ = use.partition(WHOLE)
        orogen.export(world, target, folder, settings={"export.whole": bool(whole)})
    (folder / "peak").write_text(str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024))


def peak_bytes(use: str, resolution: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, __file__, use, str(resolution), folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=600)
        return int(Path(folder, "peak").read_text())


def generate(preset: str, resolution: int) -> tuple[int, float]:
    """Return the peak bytes and the seconds of `orogen generate`."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--preset", preset, "--resolution", str(resolution), "--out", folder]
        command, started = [sys.executable, "-m", "orogen", "generate", *options], time.time()
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
        if status:
            sys.exit(f"Generating {preset} at {resolution} failed.")
        seconds = time.time() - started
    return usage.ru_maxrss * 1024, seconds


def large_world(preset: str, resolution: int) -> None:
    # Compiling has a peak of its own.
    generate(preset, 300)
    peak, seconds = generate(preset, resolution)
    assumed = world_bytes((resolution, resolution), read_preset(preset).__getitem__)
    print(
        f"{preset} at {resolution}: {peak / 1e9:.2f} GB and {seconds:.0f} s (target 3 GB),"
        f" {assumed / 1e9:.2f} GB assumed",
        flush=True,
    )


def uses() -> None:
    # Compiling has a peak of its own.
    peak_bytes("arrays", SMALL)
    plain = dict(BYTES_PER_SAMPLE)
    for key, target in EXPORT_TARGETS.items():
        plain[key] = export_settings(key, {"export.whole": False}).peak_bytes
        if "whole" in target.options:
            plain[key + WHOLE] = export_settings(key, {"export.whole": True}).peak_bytes
    playable = {use + PLAYABLE: each + PLAYABLE_BYTES for use, each in plain.items()}
    for use, assumed in (plain | playable).items():
        growth = (peak_bytes(use, LARGE) - peak_bytes(use, SMALL)) / (LARGE**2 - SMALL**2)
        print(f"{use:28}{growth:6.0f} bytes per sample, {assumed} assumed", flush=True)
    for use, goal in (("scene", " (target 2)"), ("render", "")):
        print(f"{use}{FOREST}: {peak_bytes(use + FOREST, SMALL) / 1e9:.2f} GB at its peak{goal}")


def main() -> None:
    uses()
    for preset in PRESETS:
        large_world(preset, 4097)


if __name__ == "__main__":
    if len(sys.argv) == 4:
        run_once(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
    else:
        main()
