"""Finds the ground that a character can walk on, and the part reachable from the start."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import ndimage

from ...algorithms.planar.polylines import cells_at, sample_at
from ...core.fields import Field
from ...core.grid import Grid
from ...core.stage import Arrays, Stage, any_of
from ...schema.caves import CARVED
from ...schema.play_tables import (
    NAVIGATION_TRIANGLES,
    NAVIGATION_VERTICES,
    PATHS,
    PROVINCES,
    REGIONS,
    SITES,
    STRUCTURES,
    WALLS,
)
from ...schema.structures import points_within
from ...schema.water import Water
from .footprints import barriers
from .links import Link, connected_areas, links_of, on_links, on_paths
from .navigation import navigation_mesh
from .strategy_settings import FactionSettings
from .walking_settings import WalkingSettings

# Any of these settings makes a world playable.
PLAYABLE_KEYS = (
    *("regions.count", "resources.provinces", "factions.count", "history.peoples"),
    "walking.always",
)
# Ships land only on areas that hold more than this fraction of all walkable ground.
_SMALLEST_ISLAND = 0.01
_READS = (
    *("height", "slope", "water_depth", "water_kind", "work.start_region"),
    *(REGIONS.name, SITES.name, STRUCTURES.name, *PATHS.names),
)
_WRITES = ("walkable", "reachable", NAVIGATION_VERTICES, NAVIGATION_TRIANGLES)


def _walking_surface(on_path: np.ndarray, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Return the heights, with the decks of bridges in place of what lies under them."""
    if not on_path.any():
        return arrays["height"]
    x, y, z = arrays[PATHS.points_name].T
    elevated = z - sample_at(arrays["height"], grid, x + 1j * y) > 0.5
    elevated &= ~points_within(arrays)
    decks = np.full(grid.shape, -np.inf, np.float32)
    decks.flat[cells_at(grid, (x + 1j * y)[elevated])] = z[elevated]
    side = 2 * int(float(PATHS.read(arrays).width_m.max()) / 2 / grid.cell_m + 1.5) + 1
    decks = ndimage.maximum_filter(decks, side, mode=grid.wrap.modes())
    return np.where(on_path, np.maximum(arrays["height"], decks), arrays["height"])


def reachable_from(
    walkable: np.ndarray,
    starts: Any,
    settings: WalkingSettings,
    grid: Grid,
    arrays: Arrays,
    links: Sequence[Link],
) -> np.ndarray:
    """Return the areas that hold `starts`, and those that `links` or ships join to them."""
    labels, count = connected_areas(walkable, grid, links)
    sizes = np.bincount(labels[walkable], minlength=count + 1)
    reached = np.zeros(count + 1, bool)
    reached[
        sample_at(labels, grid, starts.x + 1j * starts.y) if len(starts) else sizes.argmax()
    ] = True
    if settings.ships:
        shores = ndimage.maximum_filter(
            arrays["water_kind"] == Water.SEA, 5, mode=grid.wrap.modes()
        )
        landings = np.bincount(labels[shores], minlength=count + 1) > 0
        if (landings & reached).any():
            reached |= landings & (sizes > _SMALLEST_ISLAND * sizes.sum())
    return reached[labels] & walkable


def open_ground(settings: WalkingSettings, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Tell which samples are walkable without the help of a path."""
    depth, kind = arrays["water_depth"], arrays["water_kind"]
    walkable = (arrays["slope"] <= settings.slope_degrees) & (depth <= settings.wade_m)
    walkable &= (kind != Water.SEA) & ~barriers(grid, arrays)
    if CARVED in arrays:
        walkable &= arrays[CARVED] == 0
    return walkable


def _with_decks(
    reached: np.ndarray, grid: Grid, arrays: Arrays, links: Sequence[Link]
) -> np.ndarray:
    """Add the samples under the links that are reached, as a map shows them from above."""
    used = [each for each in links if max(each.ends) >= 0 and reached.flat[max(each.ends)]]
    return reached | on_links(grid, arrays, used)


def walkability_arrays(
    settings: WalkingSettings, grid: Grid, arrays: Arrays, starts: Any
) -> dict[str, np.ndarray]:
    """Return the masks `walkable` and `reachable`, and the navigation mesh, by array name.

    `starts` are records with `x` and `y`. If there are none, the largest walkable area is
    reachable.
    """
    on_path = on_paths(grid, arrays, links := links_of(grid, arrays))
    walkable = open_ground(settings, grid, arrays) | on_path
    reached = reachable_from(walkable, starts, settings, grid, arrays, links)
    mesh = navigation_mesh(reached, _walking_surface(on_path, grid, arrays), grid, links)
    walkable |= on_links(grid, arrays, links)
    reached = _with_decks(reached, grid, arrays, links) & walkable
    return dict(zip(_WRITES, (walkable.view(np.uint8), reached.view(np.uint8), *mesh), strict=True))


def _start_hub(arrays: Arrays) -> Any:
    """Return the record of the starting region, or no records if there are no regions."""
    return REGIONS.read(arrays)[arrays.get("work.start_region", np.empty(0)).astype(int)]


def _run_initial(settings: WalkingSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    links = links_of(grid, arrays)
    walkable = open_ground(settings, grid, arrays) | on_paths(grid, arrays, links)
    reached = reachable_from(walkable, _start_hub(arrays), settings, grid, arrays, links)
    return {"reachable": _with_decks(reached, grid, arrays, links).view(np.uint8)}


def _run(
    settings: WalkingSettings, factions: FactionSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    has_gameplay = any(len(each.read(arrays)) for each in (REGIONS, SITES, PROVINCES))
    if not (has_gameplay or factions.count or settings.always):
        return {}
    hub = _start_hub(arrays)
    return walkability_arrays(settings, grid, arrays, hub if len(hub) else SITES.read(arrays)[:1])


# Runs before there are walls, to find where they are needed.
INITIAL_REACHABILITY = Stage(
    id="walking.initial",
    label="Reachable ground",
    seed_key="walking",
    run=_run_initial,
    settings=(WalkingSettings,),
    reads=_READS,
    creates=(
        Field(
            "reachable",
            "1 where a character can get to from the start",
            dtype=np.uint8,
            image="share",
        ),
    ),
    cost=4,
    switch=any_of("regions.count"),
)
WALKING = Stage(
    id="walking",
    label="Walkable ground",
    seed_key="walking",
    run=_run,
    settings=(WalkingSettings, FactionSettings.only("count")),
    reads=(*_READS, CARVED, PROVINCES.name, *WALLS.names),
    updates=("reachable",),
    creates=(
        Field("walkable", "1 where a character can walk", dtype=np.uint8, image="share"),
        Field(NAVIGATION_VERTICES, "The vertices of the navigation mesh", "m", shape=(None, 3)),
        Field(
            NAVIGATION_TRIANGLES,
            "The triangles of the navigation mesh, anticlockwise from above",
            dtype=np.int32,
            shape=(None, 3),
        ),
    ),
    cost=12,
    switch=any_of(*PLAYABLE_KEYS),
)
