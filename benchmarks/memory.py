"""Measures the peak bytes per sample of each use of a world, beside what Orogen assumes.

Each figure is the growth between two resolutions, each run in a fresh process. Linux only.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import orogen
from orogen.generators.memory import BYTES_PER_SAMPLE, PLAYABLE_BYTES

SMALL, LARGE = 1025, 2049
FOREST, PLANTS = " with a million plants", 1_020_000
PLAYABLE = ", playable"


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
    elif use == "level":
        for target in ("unity", "glb", "fbx", "maps"):
            orogen.export(world, target, folder / target, settings={"export.whole": False})
    else:
        orogen.export(world, use, folder)
    (folder / "peak").write_text(str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024))


def peak_bytes(use: str, resolution: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, __file__, use, str(resolution), folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=600)
        return int(Path(folder, "peak").read_text())


def main() -> None:
    # Compiling has a peak of its own.
    peak_bytes("arrays", SMALL)
    playable = {use + PLAYABLE: each + PLAYABLE_BYTES for use, each in BYTES_PER_SAMPLE.items()}
    for use, assumed in (BYTES_PER_SAMPLE | playable).items():
        growth = (peak_bytes(use, LARGE) - peak_bytes(use, SMALL)) / (LARGE**2 - SMALL**2)
        print(f"{use:18}{growth:6.0f} bytes per sample, {assumed} assumed", flush=True)
    for use, target in (("scene", " (target 2)"), ("render", "")):
        print(f"{use}{FOREST}: {peak_bytes(use + FOREST, SMALL) / 1e9:.2f} GB at its peak{target}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        run_once(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
    else:
        main()
