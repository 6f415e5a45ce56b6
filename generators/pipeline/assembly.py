"""Makes a box, or a world finer than its base, tile by tile."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, nullcontext
from dataclasses import replace
from itertools import islice, pairwise, product
from typing import Protocol

import numba
import numpy as np

from ..core.grid import Grid, resample_nearest
from ..core.jit import kernels_are_thread_safe
from ..core.stage import Arrays
from ..core.strips import is_large
from .box import Box, Window, deepest_zoom, window_around, window_of, zoomed
from .cropping import crop_features
from .fields import FIELDS
from .recipe import Recipe
from .runner import Progress
from .tiles import make_tile
from .world import World

# The longest side of a tile, in samples. It has no effect on a world.
TILE_SIDE = 1024
# Each thread holds a tile, so this bounds the memory.
_MOST_THREADS = 4
_ONE_AT_A_TIME = threading.Lock()

# A tile's rows and columns.
Span = tuple[range, range]
# Takes a base, the whole map's grid and spans. Yields each span with its tile, in any order.
TileSource = Callable[[World, Grid, list[Span]], Generator[tuple[Span, Arrays], None, None]]


class MapStore(Protocol):
    """Where a world's maps are put together."""

    def write(
        self, name: str, shape: tuple[int, ...], row: int, column: int, part: np.ndarray
    ) -> None:
        """Put `part` at a place in the map `name`, whose whole shape is `shape`."""

    def finish(self) -> Arrays:
        """Return the maps, read-only."""


class MapsInMemory:
    def __init__(self) -> None:
        self._maps: dict[str, np.ndarray] = {}

    def write(
        self, name: str, shape: tuple[int, ...], row: int, column: int, part: np.ndarray
    ) -> None:
        if name not in self._maps:
            self._maps[name] = np.empty(shape, part.dtype)
        self._maps[name][row : row + part.shape[0], column : column + part.shape[1]] = part

    def finish(self) -> Arrays:
        for values in self._maps.values():
            values.flags.writeable = False
        return self._maps


def tile_in_thread(base: World, grid: Grid, span: Span) -> Arrays:
    """Make a tile, while other threads may be making theirs."""
    with nullcontext() if kernels_are_thread_safe() else _ONE_AT_A_TIME:
        return make_tile(base, grid, *span)


def local_tiles(
    base: World, grid: Grid, spans: list[Span]
) -> Generator[tuple[Span, Arrays], None, None]:
    """The `TileSource` that uses this machine's cores."""
    cores = numba.get_num_threads()
    threads = min(cores, len(spans), _MOST_THREADS) if kernels_are_thread_safe() else 1
    if threads == 1:
        yield from ((span, make_tile(base, grid, *span)) for span in spans)
        return
    waiting = iter(spans)
    running: dict[Future[Arrays], Span] = {}
    pool = ThreadPoolExecutor(
        threads, initializer=numba.set_num_threads, initargs=(cores // threads,)
    )
    try:
        while True:
            # One more than the threads, so that none is idle while a tile is being stored.
            for span in islice(waiting, threads + 1 - len(running)):
                running[pool.submit(make_tile, base, grid, *span)] = span
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done.pop()
            yield running.pop(done), done.result()
            del done
    finally:
        pool.shutdown(cancel_futures=True)


def _split(samples: range) -> list[range]:
    """Split a range into the fewest near-equal parts of at most `TILE_SIDE`."""
    count = -(-len(samples) // TILE_SIDE)
    edges = (len(samples) * part // count for part in range(count + 1))
    return [samples[first:end] for first, end in pairwise(edges)]


def _plants_within(parts: list[np.ndarray], window: Window) -> np.ndarray:
    """Join one species' rows from all tiles, and count their places from the first sample."""
    rows, grid = np.concatenate(parts), window.grid
    places = rows[:, :2] - np.array(window.corner_m)
    # The last tiles reach a cell past the last sample.
    inside = (places < (grid.width_m, grid.length_m)).all(axis=1)
    rows[:, :2] = places.clip(0)
    rows = rows[inside]
    # In an order that depends on neither the tiles nor which of them came first.
    rows = rows[np.lexsort(rows.T)]
    rows.flags.writeable = False
    return rows


def _features(base: World, window: Window, height: np.ndarray) -> Arrays:
    """Return what a world takes from its base without tiles: rivers, paths, sites and meshes."""
    grid = window.grid if window.is_box else window.whole
    found = dict(crop_features(base, grid, window.corner_m, height))
    # A world folder stores an array once if the world and its base share it.
    for name, values in found.items():
        if name in base.arrays and np.array_equal(values, base.arrays[name]):
            found[name] = base.arrays[name]
        found[name].flags.writeable = False
    return found


def assemble(
    base: World,
    recipe: Recipe,
    window: Window,
    store: MapStore,
    source: TileSource = local_tiles,
    progress: Progress | None = None,
) -> World:
    """Return the world on `window`. `recipe` differs from the base's in its resolution at most."""
    started, grid = time.perf_counter(), window.grid
    spans = list(product(_split(window.rows), _split(window.columns)))
    plants = defaultdict(list)
    if progress:
        progress("Detail", 0)
    # Without erosion, only a zoom may add forms, so the tiles must know the resolution.
    same = recipe["erosion.strength"] or recipe["resolution"] == base.recipe["resolution"]
    with closing(
        source(base if same else replace(base, recipe=recipe), window.whole, spans)
    ) as tiles:
        for count, ((rows, columns), tile) in enumerate(tiles, 1):
            place = rows.start - window.rows.start, columns.start - window.columns.start
            for name, values in tile.items():
                if name.startswith("scatter."):
                    plants[name].append(values)
                else:
                    store.write(name, grid.shape + values.shape[2:], *place, values)
            del tile
            if progress:
                progress("Detail", count / len(spans))
    made = dict(store.finish())
    made |= _features(base, window, made["height"])
    made |= {name: _plants_within(parts, window) for name, parts in plants.items()}
    return World(
        recipe,
        grid,
        {name: made[name] for name in (*FIELDS, *made) if name in made},
        base.timings | {"detail": time.perf_counter() - started},
        base.source,
        refined_from=base,
        box_origin_m=window.origin_m if window.is_box else None,
    )


def promoted(base: World, resolution: int) -> World:
    """Return a base at a higher resolution, with the land that refining gives."""
    recipe = base.recipe.changed({"resolution": resolution})
    finer = assemble(base, recipe, window_of(base.period.at(resolution), None, 0), MapsInMemory())
    own = {
        f"base.{n}": resample_nearest(e, finer.grid.shape) for n, e in base.group("base").items()
    }
    return replace(base, recipe=recipe, grid=finer.grid, arrays={**finer.arrays, **own})


def zoomed_out(world: World) -> World:
    """Return a large world's area at the deepest zoom of its base at which it is not large.

    That is zoom 0 if there is none. A box grows to whole samples again.
    """
    base, (west, south), grid = world.base, world.origin_m, world.grid
    box = Box(west, south, west + grid.width_m, south + grid.length_m)
    windows = [
        window_around(zoomed(base.period, n), box)
        if world.is_box
        else window_of(base.period, None, n)
        for n in range(deepest_zoom(base.cell_m) + 1)
    ]
    window = next((each for each in windows[::-1] if not is_large(each.grid.shape)), windows[0])
    if window is windows[0] and not world.is_box:
        return base
    return assemble(base, world.recipe, window, MapsInMemory())
