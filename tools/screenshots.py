"""Copies the manual's pictures from those that `python tools/run.py window` has taken."""

import re
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
TAKEN, MANUAL = ROOT / "build" / "screenshots", ROOT / "docs" / "screenshots"
# The viewport and its sidebar, in pixels.
VIEWPORT = (0, 80, 1240, 900)
CROPS = {"presets": (390, 80, 1500, 580)}


def main() -> None:
    pages = " ".join(each.read_text(encoding="utf-8") for each in MANUAL.parent.glob("*.md"))
    MANUAL.mkdir(exist_ok=True)
    for name in sorted(set(re.findall(r"\(screenshots/([\w-]+)\.jpg\)", pages))):
        with Image.open(TAKEN / f"{name}.png") as picture:
            cropped = picture.crop(CROPS.get(name, VIEWPORT))
            cropped.save(MANUAL / f"{name}.jpg", quality=85, subsampling=0)


if __name__ == "__main__":
    main()
