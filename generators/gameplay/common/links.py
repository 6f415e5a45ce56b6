"""Tunnels and viaducts as links between two samples, since a map has one level at each place."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from ...algorithms.planar.distances import distance, distance_to_segments, kd_tree
from ...algorithms.planar.polylines import arc_lengths, cells_at, unwrapped, wrap_onto_map
from ...core.grid import Grid
from ...core.stage import Arrays
from ...schema.paths import steps_in_structures
from ...schema.play_tables import NONE, PATHS, places_of
from ...schema.site_sizes import SPAN_M
from ...schema.water import half_width

# Ground counts as a hillside, and not as a path's bed, from this far above it: metres, plus cells.
_BURIED_M, _BURIED_CELLS = 2, 0.25


class Link(NamedTuple):
    """A stretch of a path through tunnels or over viaducts, with the last of the way to them."""

    path: int
    # Its points, as x + iy that run on past an edge that wraps, and their heights.
    places: np.ndarray
    z: np.ndarray
    width_m: float
    # The flat index of the sample at each end, or NONE if that end is under the ground.
    ends: tuple[int, int]
    # Which of `PATHS.steps` it covers.
    steps: slice


def _is_buried(height: np.ndarray, z: np.ndarray, grid: Grid) -> np.ndarray:
    return height > z + _BURIED_M + _BURIED_CELLS * grid.cell_m


def _links_of_path(
    path: int, points: np.ndarray, is_built: np.ndarray, first_step: int, grid: Grid, arrays: Arrays
) -> Iterator[Link]:
    line, width_m = unwrapped(places_of(points), grid), PATHS.read(arrays).width_m[path]
    along, taken = arc_lengths(line), is_built.copy()
    # A path's samples reach this far past its last point, which must not be into the hill.
    reach_m = float(half_width(width_m, grid.cell_m))
    for (run,) in ndimage.find_objects(ndimage.label(is_built)[0]):
        taken |= (along[1:] > along[run.start] - reach_m) & (along[:-1] < along[run.stop] + reach_m)
    for (run,) in ndimage.find_objects(ndimage.label(taken)[0]):
        places, z = line[run.start : run.stop + 1], points[run.start : run.stop + 1, 2]
        ends = cells_at(grid, wrap_onto_map(places[[0, -1]], grid))
        height = arrays["height"][np.unravel_index(ends, grid.shape)]
        ends[is_built[[run.start, run.stop - 1]] & _is_buried(height, z[[0, -1]], grid)] = NONE
        steps = slice(first_step + run.start, first_step + run.stop)
        yield Link(path, places, z, float(width_m), (int(ends[0]), int(ends[1])), steps)


def links_of(grid: Grid, arrays: Arrays) -> list[Link]:
    """Return the links of all paths. `arrays` holds the tables and `height`."""
    if not (is_built := steps_in_structures(arrays)).any():
        return []
    found, first = list[Link](), 0
    for path, points in enumerate(PATHS.lines(arrays)):
        if (own := is_built[first : first + len(points) - 1]).any():
            found += _links_of_path(path, points, own, first, grid, arrays)
        first += len(own)
    return found


def passes(link: Link, places: np.ndarray, reach_m: Any, grid: Grid) -> bool:
    """Tell whether a link comes within a distance of any of some places, in plan."""
    reach_m = reach_m + np.diff(arc_lengths(link.places)).max() / 2
    return bool((distance(link.places[:, None], places, grid) < reach_m).any())


def unbarred(links: Sequence[Link], gates: Any, grid: Grid) -> list[Link]:
    """Return the links on which none of some records of gates stands."""

    def is_barred(link: Link) -> bool:
        away_m = distance(link.places[:, None], gates.x + 1j * gates.y, grid)
        own = gates[abs(link.z[away_m.argmin(axis=0)] - gates.z) < SPAN_M * gates.scale]
        return passes(link, own.x + 1j * own.y, SPAN_M / 2 * own.scale, grid)

    return [each for each in links if not is_barred(each)]


def _near_steps(grid: Grid, arrays: Arrays, chosen: np.ndarray) -> np.ndarray:
    starts, ends, numbers = (each[chosen] for each in PATHS.steps(arrays))
    half_m = half_width(PATHS.read(arrays).width_m, grid.cell_m)[numbers]
    return distance_to_segments(grid, starts, ends, half_m, grid.cell_m) <= 0


def on_paths(
    grid: Grid, arrays: Arrays, links: Sequence[Link], chosen: np.ndarray | None = None
) -> np.ndarray:
    """Tell which samples lie on the `chosen` rows of `PATHS`, apart from their links."""
    numbers = PATHS.steps(arrays)[2]
    steps = np.ones(len(numbers), bool) if chosen is None else chosen[numbers]
    for link in links:
        steps[link.steps] = False
    found = _near_steps(grid, arrays, steps)
    own = (link for link in links if chosen is None or chosen[link.path])
    found.flat[[end for link in own for end in link.ends if end != NONE]] = True
    return found


def on_links(grid: Grid, arrays: Arrays, links: Sequence[Link]) -> np.ndarray:
    """Tell at which samples a link lies under the open sky: on a deck, or before a portal."""
    if not links:
        return np.zeros(grid.shape, bool)
    steps = np.zeros(len(in_tunnel := steps_in_structures(arrays, is_tunnel=True)), bool)
    for link in links:
        steps[link.steps] = True
    rows, columns = at = np.nonzero(found := _near_steps(grid, arrays, steps & ~in_tunnel))
    places, z = (np.concatenate(each) for each in zip(*(e[1:3] for e in links), strict=True))
    nearest = kd_tree(wrap_onto_map(places, grid), grid).query(np.c_[columns, rows] * grid.cell_m)[
        1
    ]
    found[at] = ~_is_buried(arrays["height"][at], z[nearest], grid)
    return found


def connected_areas(
    walkable: np.ndarray, grid: Grid, links: Sequence[Link]
) -> tuple[np.ndarray, int]:
    """Label the areas that steps north, south, east and west, or links, connect."""
    labels, count = grid.wrap.label(walkable, corners=False)
    merged = np.arange(count + 1, dtype=labels.dtype)
    for link in (each for each in links if NONE not in each.ends):
        one, other = merged[labels.flat[list(link.ends)]]
        if one and other:
            merged[merged == other] = one
    return (merged[labels] if links else labels), count
