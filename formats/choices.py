"""Turns what a user chose into one recipe, and that recipe into a world."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from ..generators.core.elevation import Elevation
from ..generators.core.errors import OrogenError
from ..generators.core.grid import Grid
from ..generators.core.strips import is_large
from ..generators.pipeline.assembly import MapsInMemory, MapStore, assemble, local_tiles
from ..generators.pipeline.box import checked_box, checked_zoom, window_of
from ..generators.pipeline.cache import Cache
from ..generators.pipeline.memory import check_fits, map_bytes
from ..generators.pipeline.recipe import SPECS, Recipe
from ..generators.pipeline.remarks import check_placed
from ..generators.pipeline.runner import Progress, part_of
from ..generators.pipeline.world import BASE_RESOLUTION, World
from .files import user_path
from .materials import read_material_files, with_material_files
from .presets import DEFAULT_PRESET, read_preset
from .recipes import read_recipe
from .worlds.base_plan import elevation_of, plan_base
from .worlds.cluster import cluster_tiles
from .worlds.map_files import MapFolder, MapsInFiles

# About how much longer a sample of the base takes than one of a tile. It paces the progress bar.
_BASE_COST = 2


def untouched_land() -> Recipe:
    """Return the recipe that leaves a heightmap's heights as they are, with erosion off."""
    return Recipe().changed({"erosion.strength": 0})


def own_resolution(elevation: Elevation) -> int:
    """Return the heightmap's own resolution, clamped to the range of a default."""
    return max(int(SPECS["resolution"].low), min(elevation.resolution, BASE_RESOLUTION))


def choose_recipe(
    preset: str | None, recipe: Recipe | str | Path | None, changes: Mapping[str, Any]
) -> Recipe:
    """Start from a preset, a recipe or a bare heightmap, and apply `changes`."""
    if preset is not None and recipe is not None:
        raise OrogenError("Give a preset or a recipe, not both.")
    changes = {str(key).strip().lower(): value for key, value in changes.items()}
    bare = preset is None and recipe is None and bool(changes.get("heightmap"))
    if recipe is not None:
        start = recipe if isinstance(recipe, Recipe) else read_recipe(recipe)
    elif bare:
        start = untouched_land()
    else:
        start = read_preset(DEFAULT_PRESET if preset is None else preset)
    chosen = start.changed(changes)
    # A stored recipe must find its files from any folder.
    named = dict(chosen.files().items() - start.files().items())
    chosen = chosen.changed({key: str(user_path(name).absolute()) for key, name in named.items()})
    if not bare or "resolution" in changes:
        return chosen
    return chosen.changed({"resolution": own_resolution(elevation_of(chosen, keep=True))})


def make_world(
    recipe: Recipe,
    progress: Progress | None = None,
    peak_bytes: int = 0,
    cache: Cache | None = None,
    *,
    base: World | None = None,
    pinned: bool = False,
    box: Sequence[float] | None = None,
    zoom: int = 0,
    cluster: str | None = None,
    maps: MapFolder = MapFolder(),  # noqa: B008
    check: Callable[[Recipe, Grid, Grid], None] | None = None,
    lenient: bool = False,
) -> World:
    """Return a recipe's world, or a box of it. Whatever cannot be done is refused first.

    Args:
        peak_bytes: The memory per sample of a job that is to follow, such as a render.
        base: A world whose land is kept, if `keeps_land` allows.
        pinned: Whether it is kept although finer files or painted biomes would reshape it.
        zoom: How many times the cell of the recipe's resolution is halved.
        cluster: The address of a Dask scheduler, whose workers make the tiles.
        maps: Where the maps go if the world is large.
        check: Takes the recipe, the world's grid and its base's, and may refuse a job to follow.
        lenient: Whether a thing that cannot be placed is left out, for `world_notes` to name.
    """
    box, zoom = None if box is None else checked_box(box), checked_zoom(zoom)
    files = read_material_files(recipe, base)
    plan = plan_base(recipe, base, pinned)
    grid = window_of(plan.grid.at(recipe["resolution"]), box, zoom).grid
    is_base = box is None and grid.resolution == plan.grid.resolution
    in_files = not is_base and is_large(grid.shape)
    if maps.path_of:
        maps.check_room(map_bytes(recipe, grid) + (not is_base) * map_bytes(recipe, plan.grid))
    elif in_files:
        maps.check_room(map_bytes(recipe, grid))
    check_fits(recipe, grid, peak_bytes)
    if check:
        check(recipe, grid, plan.grid)

    def checked(made: World) -> World:
        if not lenient:
            check_placed(made)
        return made

    with ExitStack() as stack:
        source = local_tiles if cluster is None else stack.enter_context(cluster_tiles(cluster))
        if is_base:
            return with_material_files(checked(plan.make(cache, progress)), files)
        work = _BASE_COST * plan.grid.rows * plan.grid.columns * (plan.former is None)
        share = work / (work + grid.rows * grid.columns)
        made = checked(plan.for_tiles(cache, part_of(progress, 0, share)))
        del plan
        window = window_of(made.period.at(recipe["resolution"]), box, zoom)
        store: MapStore = MapsInMemory()
        if in_files:
            store = stack.enter_context(closing(MapsInFiles(maps)))
        world = assemble(made, recipe, window, store, source, part_of(progress, share, 1))
        return with_material_files(world, files)
