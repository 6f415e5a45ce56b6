"""The public Python API. Bad input raises `OrogenError` before anything is changed."""

import warnings
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from .formats import presets
from .formats.bases.stored import land_of, with_archive
from .formats.choices import choose_recipe, make_world
from .formats.exports.exporting import check_export, export_world
from .formats.exports.settings import export_settings
from .formats.files import check_file, user_path
from .formats.presets import list_presets as list_presets
from .formats.worlds.base_plan import reading_once
from .formats.worlds.stored_world import read_world, stored_base
from .formats.worlds.world_folder import write_world
from .generators.core.errors import OrogenError as OrogenError
from .generators.core.settings import Spec
from .generators.pipeline.cache import Cache as Cache
from .generators.pipeline.memory import BYTES_PER_SAMPLE, check_fits
from .generators.pipeline.notes import world_notes
from .generators.pipeline.recipe import Recipe as Recipe
from .generators.pipeline.world import World as World
from .generators.views.costs import check_scene
from .generators.views.display import display_of
from .generators.views.framing.scenery import VIEW

PathText = str | PathLike[str]

DEFAULT_SIZE = (1600, 900)
DEFAULT_SAMPLES = 12
_PIXELS = Spec("integer", "Size", "A side of the picture", "pixels", 4, 16_384)
_SAMPLES = Spec("integer", "Samples", "Rays per pixel", "", 1, 65_536)


def generate(
    preset: str | None = None,
    *,
    recipe: Recipe | PathText | None = None,
    seed: int | None = None,
    resolution: int | None = None,
    heightmap: PathText | None = None,
    settings: Mapping[str, Any] | None = None,
    cache: Cache | None = Cache(),  # noqa: B008
    base: World | None = None,
    box: Sequence[float] | None = None,
    zoom: int = 0,
    cluster: str | None = None,
) -> World:
    """Make a world from a preset or a recipe. `settings` maps keys such as `shape.octaves`.

    Calls that share a `cache` rerun only the stages that a change affects. Calls that name none
    share one, and with None nothing is kept.

    `base` is a world to start from. Its recipe is the default, and its land is kept unless a change
    reshapes it. A world folder's world.json as `recipe` does the same. `box` is west, south, east
    and north in metres from the map's middle, and `zoom` halves the cell that many times. `cluster`
    is the address of a Dask scheduler, whose workers make the tiles.
    """
    if not isinstance(base, World | None):
        raise OrogenError(f"base takes a World, such as orogen.load returns, not {base!r}.")
    file = None if heightmap is None else fspath(heightmap)
    given = {"seed": seed, "resolution": resolution, "heightmap": file}
    changes = {**(settings or {}), **{k: v for k, v in given.items() if v is not None}}
    start = recipe if recipe is None or isinstance(recipe, Recipe) else fspath(recipe)
    if base is not None and preset is None and start is None:
        start = base.recipe
    with reading_once():
        chosen = choose_recipe(preset, start, changes)
        if base is None and isinstance(start, str):
            base = stored_base(start, chosen, lambda note: warnings.warn(note, stacklevel=4))
        world = make_world(chosen, cache=cache, base=base, box=box, zoom=zoom, cluster=cluster)
    for note in world_notes(world):
        warnings.warn(note, stacklevel=2)
    return world


def save(world: World, folder: PathText) -> None:
    """Write a world folder, in place of any world that is in it."""
    if note := write_world(world, user_path(folder)):
        warnings.warn(note, stacklevel=2)


def load(folder: PathText) -> World:
    """Read a world folder."""
    return read_world(user_path(folder))


def save_preset(
    recipe: Recipe, name: str, *, description: str = "", folder: PathText | None = None
) -> Path:
    """Keep a recipe among the user's presets, or in another folder to share. Return its file."""
    return presets.save_preset(
        recipe, name, description, None if folder is None else user_path(folder)
    )


def add_to_scene(world: World, *, new: bool = False) -> Any:
    """Show a world in Blender's current scene, and return the terrain object.

    It replaces the current terrain, or with `new`, is added beside the others.
    """
    _require_blender("add_to_scene")
    import bpy

    from .scene.builders.terrain import detail_for, find_terrain, stays_alone
    from .scene.editing import replace_world

    scene = bpy.context.scene
    terrain = None if new else find_terrain(scene)
    check_scene(world.recipe, detail := detail_for(scene, terrain))
    display = display_of(world, stays_alone(scene, terrain), detail)
    return replace_world(with_archive(display, land_of(world)), scene, new)


def render(
    world: World,
    image: PathText,
    *,
    blend: PathText | None = None,
    size: tuple[int, int] = DEFAULT_SIZE,
    samples: int = DEFAULT_SAMPLES,
    view: str = "auto",
) -> None:
    """Render a PNG in a scene of its own. `blend` saves a copy of the open file with that scene."""
    job = checked_render(image, blend, size, samples, view)
    check_fits(world.recipe, world.grid, BYTES_PER_SAMPLE["render"])
    from .scene.data.scratch import scratch_scene
    from .scene.shot.render import render_world

    with scratch_scene() as scene:
        render_world(world, scene, *job)


def export(
    world: World, target: str, folder: PathText, *, settings: Mapping[str, Any] | None = None
) -> None:
    """Write a world for a `target`, such as `unity`. `settings` maps keys of `export.*`."""
    chosen, destination = export_settings(target, settings or {}), user_path(folder)
    check_export(chosen, destination)
    if note := export_world(world, chosen, destination):
        warnings.warn(note, stacklevel=2)


def _require_blender(job: str) -> None:
    if find_spec("bpy") is None:
        raise OrogenError(
            f"{job} needs Blender's Python module. In Orogen's folder, with Python 3.11 or 3.13,"
            ' run: pip install ".[blender]"'
        )


def checked_render(
    image: PathText, blend: PathText | None, size: tuple[Any, Any], samples: Any, view: str
) -> tuple[Path, Path | None, tuple[int, int], int, str]:
    """Validate the arguments of `render`, and return them in canonical form and the same order."""
    check_file(user_path(image), ".png")
    if blend is not None:
        check_file(user_path(blend), ".blend")
    width, height = (_PIXELS.clean("size", side) for side in size)
    samples = _SAMPLES.clean("samples", samples)
    view = VIEW.clean("view", view)
    _require_blender("render")
    return (
        user_path(image),
        None if blend is None else user_path(blend),
        (width, height),
        samples,
        view,
    )
