"""Renders each preset from afar and at ground level, into docs/gallery, and rewrites its page.

It also cuts the sidebar's thumbnails from those pictures.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import orogen
from orogen.formats.presets import user_presets

DOCS = Path(__file__).resolve().parent.parent / "docs"
# Each picture's name, with its view and its heading.
VIEWS = {"afar": ("auto", "From afar"), "ground": ("ground", "At ground level")}
CAVE_VIEWS = {"arch": ("arch", "Through an arch"), "cave": ("cave", "From inside a cave")}
WITH_CAVES = ("canyons", "sea-arches")
THUMBNAILS, THUMBNAIL_PIXELS = DOCS.parent / "presets" / "thumbnails", 192
SIZE, SAMPLES, QUALITY = (1024, 576), 5, 80
_INTRODUCTION = """# Gallery

Each preset as it comes, from afar and at ground level. Orogen chose the viewpoints and the light,
and nothing is retouched. `python tools/run.py gallery [PRESET ...]` renders the pictures in Cycles
and writes this page.
"""


def rows_of(name: str) -> list[dict[str, tuple[str, str]]]:
    return [VIEWS, CAVE_VIEWS] if name in WITH_CAVES else [VIEWS]


def page(presets: dict[str, str]) -> str:
    lines = [_INTRODUCTION]
    for name, description in presets.items():
        lines += [f"## {name}", "", f"{description}.", ""]
        for row in rows_of(name):
            headings = " | ".join(heading for _, heading in row.values())
            pictures = " | ".join(f"![{name}, {each}](gallery/{name}-{each}.jpg)" for each in row)
            lines += [f"| {headings} |", "|---|---|", f"| {pictures} |", ""]
    return "\n".join(lines)


def render(name: str, folder: Path) -> None:
    world = orogen.generate(name)
    with tempfile.TemporaryDirectory() as scratch:
        for label, (view, _) in (each for row in rows_of(name) for each in row.items()):
            orogen.render(
                world, png := Path(scratch, "a.png"), size=SIZE, samples=SAMPLES, view=view
            )
            with Image.open(png) as picture:
                picture.save(path := folder / f"{name}-{label}.jpg", quality=QUALITY, optimize=True)
            print(f"Wrote {path}", file=sys.stderr)


def make_thumbnail(name: str, folder: Path) -> None:
    """Cut the sidebar's picture from the middle of the view from afar."""
    with Image.open(folder / f"{name}-afar.jpg") as picture:
        square = ImageOps.fit(picture, (THUMBNAIL_PIXELS, THUMBNAIL_PIXELS))
    THUMBNAILS.mkdir(exist_ok=True)
    square.save(THUMBNAILS / f"{name}.png", optimize=True)


def main() -> None:
    presets = {
        name: text for name, text in orogen.list_presets().items() if name not in user_presets()
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PRESET", help="only these (default: all)")
    names = parser.parse_args().names or presets
    if unknown := [name for name in names if name not in presets]:
        parser.error(f"no preset is called {unknown[0]!r}. Choose from: {', '.join(presets)}")
    (DOCS / "gallery").mkdir(exist_ok=True)
    for name in names:
        render(name, DOCS / "gallery")
        make_thumbnail(name, DOCS / "gallery")
    (DOCS / "gallery.md").write_text(page(presets), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
