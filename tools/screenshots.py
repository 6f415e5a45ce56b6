"""Copies the manual's pictures from those that `python tools/run.py window` has taken."""

import re
from pathlib import Path

import bpy
from PIL import Image

from orogen.scene.shot.render import set_up_cycles

ROOT = Path(__file__).resolve().parent.parent
TAKEN, MANUAL = ROOT / "build" / "screenshots", ROOT / "docs" / "screenshots"
# The viewport and its sidebar, in pixels.
VIEWPORT = (0, 80, 1240, 900)
SIZE, SAMPLES = (1280, 720), 8
CROPS = {"presets": (390, 80, 1500, 780), "fjord": (0, 0, *SIZE)}


def render(blend: Path) -> None:
    """Render a scene that a scenario has saved, to a PNG beside it."""
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    set_up_cycles(bpy.context.scene, SIZE, SAMPLES)
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(blend.with_suffix(".png")))


def main() -> None:
    pages = " ".join(each.read_text(encoding="utf-8") for each in MANUAL.parent.glob("*.md"))
    MANUAL.mkdir(exist_ok=True)
    for name in sorted(set(re.findall(r"\(screenshots/([\w-]+)\.jpg\)", pages))):
        if (scene := TAKEN / f"{name}.blend").exists():
            render(scene)
        with Image.open(TAKEN / f"{name}.png") as picture:
            cropped = picture.crop(CROPS.get(name, VIEWPORT))
            cropped.save(MANUAL / f"{name}.jpg", quality=85, subsampling=0)


if __name__ == "__main__":
    main()
