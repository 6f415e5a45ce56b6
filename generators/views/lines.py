"""A world's lines as they are drawn, and its navigation mesh."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..algorithms.planar.outlines import outlines
from ..core.grid import Grid
from ..pipeline.world import World
from ..schema.play_kinds import VARIANTS, Resource, Way, banner
from ..schema.play_tables import (
    BORDERS,
    MIGRATIONS,
    NAVIGATION_TRIANGLES,
    NAVIGATION_VERTICES,
    NONE,
    PATHS,
    SITES,
)

WAYS = tuple(each.key for each in Way)
# The middle of a road that has a surface. Its mesh shows it, so this is only a curve.
CENTRE_LINE = "centre_line"
LINES = (*WAYS, "migration", "border", "region_border", "home", CENTRE_LINE)
_WHITE = "#f2f2ee"


class Stroke(NamedTuple):
    """A polyline to draw, with its colour in hex."""

    # Rows of x, y and z, in metres from the south-west corner.
    points: np.ndarray
    colour: str
    width_m: float
    # It exists from `year` on, and ends before `until` unless that is NONE.
    year: float = NONE
    until: float = NONE

    def stands_in(self, year: float) -> bool:
        return self.year <= year and (self.until == NONE or year < self.until)


def shown_year(world: World) -> int:
    """Return the year of history that is shown and exported."""
    history = world.recipe.section("history")
    return min(history.year, history.years)


def _split_at_seams(stroke: Stroke, grid: Grid) -> Iterator[Stroke]:
    """Split a line where it crosses a wrapping edge."""
    is_long = abs(np.diff(stroke.points[:, :2], axis=0)) > grid.centre_m[:2]
    jumps = (is_long & grid.wrap[::-1]).any(axis=1)
    for points in np.split(stroke.points, np.flatnonzero(jumps) + 1):
        if len(points) > 1:
            yield stroke._replace(points=points)


def _strokes(world: World) -> Iterator[tuple[str, Stroke]]:
    arrays, thin_m = world.arrays, world.grid.size_m / 700
    for row, line in zip(PATHS.read(arrays), PATHS.lines(arrays), strict=True):
        kind = CENTRE_LINE if row.surface else Way(int(row.kind)).key
        yield kind, Stroke(line, world.recipe["colour.path"], row.width_m, row.year)
    sites = SITES.read(arrays)
    for row, line in zip(MIGRATIONS.read(arrays), MIGRATIONS.lines(arrays), strict=True):
        colour = _WHITE
        if row.herd != NONE:
            colour = VARIANTS[Resource.ANIMAL][int(sites.variant[int(row.herd)])].colour
        yield "migration", Stroke(line, colour, thin_m)
    for row, line in zip(BORDERS.read(arrays), BORDERS.lines(arrays), strict=True):
        colour = banner(int(row.people))
        yield "border", Stroke(line, colour, 1.3 * thin_m, row.year, row.until)
    if "region" in arrays:
        for rings in outlines(arrays["region"], world.grid, arrays).values():
            yield from (("region_border", Stroke(ring, _WHITE, thin_m)) for ring in rings)
    if "home" in arrays:
        for number, rings in outlines(arrays["home"], world.grid, arrays).items():
            colour = banner(number - 1)
            yield from (("home", Stroke(ring, colour, thin_m)) for ring in rings)


def strokes_of(world: World) -> dict[str, list[Stroke]]:
    """Return the lines of each kind in `LINES` that the world has, from all of its years."""
    found: dict[str, list[Stroke]] = {}
    for kind, stroke in _strokes(world):
        found.setdefault(kind, []).extend(_split_at_seams(stroke, world.period))
    return {kind: strokes for kind, strokes in found.items() if strokes}


def navigation_of(world: World) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the navigation mesh, if any: vertices, and triangles anticlockwise from above."""
    if NAVIGATION_TRIANGLES not in world.arrays:
        return None
    return world.arrays[NAVIGATION_VERTICES], world.arrays[NAVIGATION_TRIANGLES]
