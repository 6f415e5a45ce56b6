"""Draws a world's lines and sites on its map. docs/playable.md has the legend."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ...generators.gameplay.strategy.cells import cell_sides
from ...generators.pipeline.world import World
from ...generators.schema.play_kinds import (
    BANNERS,
    DIFFICULTY_COLOURS,
    VARIANTS,
    Difficulty,
    Resource,
    Site,
)
from ...generators.schema.play_tables import CELLS, PATHS, SITES, WALLS, places_of
from ...generators.schema.structures import structures_of
from ...generators.views.lines import shown_year, strokes_of
from ...generators.views.props import crossings_of

# Marks are drawn at this many pixels a side, then scaled to the image, which anti-aliases them.
_CANVAS = 2048
_INK, _PAPER, _TRACK, _ROOF = "#201c18", "#f4f0e6", "#e2c998", "#9c4632"
# In drawing order: each kind's width in canvas pixels, and its opacity from 0 to 255.
_LINES = {
    "region_border": (2, 110),
    "home": (3, 230),
    "migration": (3, 230),
    "border": (5, 220),
    "street": (3, 255),
    "road": (4, 255),
    "path": (4, 255),
    "centre_line": (4, 255),
}
# Each kind's regular polygon: its sides, radius in canvas pixels and rotation in degrees.
_SHAPES = {
    Site.START: (5, 20, 0),
    Site.FACTION: (5, 24, 0),
    Site.TOWN: (24, 7, 0),
    Site.SPAWNER: (3, 14, 0),
    Site.DUNGEON: (6, 13, 0),
    Site.GATE: (4, 14, 0),
    Site.KEY: (4, 14, 45),
    Site.GRASS_NODE: (4, 7, 45),
    Site.BUSH_NODE: (24, 6, 0),
    Site.TREE_NODE: (3, 8, 0),
    Site.METAL_NODE: (6, 7, 0),
    Site.STONE_NODE: (4, 7, 0),
    Site.HERD: (3, 13, 180),
}


def _colour(kind: Site, variant: int) -> str:
    if kind in (Site.FACTION, Site.GATE, Site.KEY):
        return BANNERS[variant % len(BANNERS)]
    if kind == Site.SPAWNER:
        return DIFFICULTY_COLOURS[Difficulty(variant + 1)]
    if kind >= Site.GRASS_NODE:
        return VARIANTS[Resource(kind - Site.GRASS_NODE)][variant].colour
    return _INK if kind == Site.DUNGEON else _PAPER


class _Canvas:
    """A transparent image of the map. Positions are complex numbers x + iy, in metres."""

    def __init__(self, world: World) -> None:
        grid = self._grid = world.grid
        self._per_m = _CANVAS / (grid.size_m + grid.cell_m)
        size = [round(n * grid.cell_m * self._per_m) for n in (grid.columns, grid.rows)]
        self.image = Image.new("RGBA", (size[0], size[1]))
        self._pen = ImageDraw.Draw(self.image)

    def _pixels(self, places: np.ndarray) -> list[float]:
        half_m = self._grid.cell_m / 2
        x, y = places.real + half_m, self._grid.length_m + half_m - places.imag
        return (np.column_stack([x, y]).ravel() * self._per_m).tolist()

    def line(self, places: np.ndarray, colour: str, width: int, opacity: int = 255) -> None:
        self._pen.line(self._pixels(places), f"{colour}{opacity:02x}", width)

    def site(self, site: Any) -> None:
        kind, place = Site(int(site.kind)), complex(site.x, site.y)
        if kind == Site.BUILDING:
            corners = (
                0.8 * site.radius_m * np.exp(1j * (site.yaw + np.pi * np.arange(0.25, 2, 0.5)))
            )
            return self._pen.polygon(self._pixels(place + corners), _ROOF)
        (sides, radius, turn), (x, y) = _SHAPES[kind], self._pixels(np.array([place]))
        rim = _PAPER if kind == Site.DUNGEON else _INK
        self._pen.regular_polygon(
            (x, y, radius), sides, turn, _colour(kind, int(site.variant)), rim, 2
        )


def draw_marks(image: Image.Image, world: World) -> Image.Image:
    """Return a map image, with north up, with the world's lines and sites drawn on it."""
    sites, cells, year = SITES.read(world.arrays), CELLS.read(world.arrays), shown_year(world)
    if not len(sites) and not len(cells) and not len(PATHS.read(world.arrays)):
        return image
    canvas, strokes = _Canvas(world), strokes_of(world)
    if len(cells):
        sides = cell_sides(world.arrays, world.period)
        for ends in np.c_[sides.start, sides.end][cells.land[sides.cell] > 0.5]:
            canvas.line(ends, _INK, 1, 90)
    for kind, (width, opacity) in _LINES.items():
        for stroke in (each for each in strokes.get(kind, []) if each.stands_in(year)):
            colour = _TRACK if kind in ("path", "street", "road", "centre_line") else stroke.colour
            canvas.line(places_of(stroke.points), colour, width, opacity)
    for points, _, built, is_bridge in crossings_of(world):
        if built <= year and np.ptp(points[:, :2], axis=0).max() < world.grid.centre_m[:2].min():
            canvas.line(places_of(points), "#5a3418" if is_bridge else "#a8e0f0", 9)
    paths, lines = PATHS.read(world.arrays), PATHS.lines(world.arrays)
    for path, first, last, is_tunnel, _ in structures_of(world.arrays):
        points = lines[path][first : last + 1]
        if (
            paths.year[path] <= year
            and np.ptp(points[:, :2], axis=0).max() < world.grid.centre_m[:2].min()
        ):
            canvas.line(places_of(points), _INK, 9)
            canvas.line(places_of(points), _INK if is_tunnel else _PAPER, 4)
    for start, end, _ in zip(*WALLS.steps(world.arrays), strict=True):
        if abs(end - start) < world.grid.centre_m[:2].min():
            canvas.line(np.array([start, end]), _INK, 4)
    for site in sites[sites.year <= year][::-1]:
        canvas.site(site)
    marks = canvas.image.resize(image.size, Image.Resampling.BILINEAR)
    return Image.alpha_composite(image.convert("RGBA"), marks).convert("RGB")
