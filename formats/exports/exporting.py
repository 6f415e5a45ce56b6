"""The steps that every export takes: check the request, write to a staging folder, deliver."""

from contextlib import closing
from pathlib import Path

from ...generators.core.errors import OrogenError
from ...generators.core.strips import is_large
from ...generators.level.cut_off import cut_off, cut_off_by_edits
from ...generators.level.edits import Edits, edited_level
from ...generators.level.level import Level, level_of
from ...generators.level.obstacles import obstacles_of
from ...generators.pipeline.assembly import zoomed_out
from ...generators.pipeline.memory import check_fits
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.remarks import refusals
from ...generators.pipeline.runner import Progress
from ...generators.pipeline.world import World
from ..files import Staging, check_folder, user_path, writing_to
from ..masks import read_mask
from ..materials import with_images
from .delivery import deliver
from .limits import check_size
from .output import Output
from .settings import ExportSettings
from .target import WriteRequest
from .targets import TARGETS


def check_export(settings: ExportSettings, folder: Path) -> None:
    """Refuse a bad folder or hole mask, before time is spent on generating the world."""
    check_folder(folder)
    if settings.hole_mask and not (read_mask(settings.hole_mask) >= 0.5).any():
        raise OrogenError(
            f"The mask {settings.hole_mask} is dark or transparent all over, and leaves no ground."
            " Paint the holes black on white."
        )


def inputs_of(recipe: Recipe, settings: ExportSettings) -> list[Path]:
    """Return the user's files that an export reads. An earlier export may have written them."""
    return [user_path(name) for name in (*recipe.files().values(), settings.hole_mask) if name]


def _ignore_progress(stage: str, done: float) -> None:
    pass


def _cut_off_notes(world: World, level: Level, has_edits: bool, has_holes: bool) -> list[str]:
    """Check the `level` that was made from `world` for paths and sites that are cut off."""
    # What the paths and sites were laid out on.
    notes, before = list[str](), world.land
    if world is not world.base:
        # Only worlds on one grid compare, so the edits to the base are checked on the base.
        notes, before = cut_off_by_edits(world), world
    if has_edits:
        notes += cut_off(level.world, before, level.solid, obstacles_of(level, before))
    elif has_holes or before is not world:
        notes += cut_off(world, before, level.solid)
    return list(dict.fromkeys(notes))


def write_export(
    world: World,
    settings: ExportSettings,
    stage: Path,
    destination: Path,
    edits: Edits | None = None,
    progress: Progress = _ignore_progress,
) -> list[str]:
    """Write an export into the empty folder `stage`, to be moved to `destination` later.

    Return a sentence for each thing that was left out, and each path or site that is cut off.
    """
    target = TARGETS[settings.target]
    check_size(settings, destination, world.recipe, world.grid, world.base.grid)
    if edits:
        # Edits are folded into whole maps.
        check_fits(world.recipe, world.grid, settings.peak_bytes)

    def with_mask(level: Level) -> Level:
        return level.with_holes(read_mask(settings.hole_mask)) if settings.hole_mask else level

    def overview() -> Level:
        if edits or world.base is world or not is_large(world.grid.shape):
            return level
        return with_mask(level_of(zoomed_out(world)))

    world = with_images(world, edits.textures if edits else {})
    level = with_mask(edited_level(world, edits) if edits else level_of(world))
    output = Output(stage, target.mesh_format, progress)
    target.write(WriteRequest(target, level, overview, settings, output, destination))
    notes = _cut_off_notes(world, level, edits is not None, bool(settings.hole_mask))
    return [*refusals(world), *notes]


def export_world(
    world: World,
    settings: ExportSettings,
    folder: Path,
    edits: Edits | None = None,
    progress: Progress = _ignore_progress,
) -> str:
    """Write and deliver an export that `check_export` has passed. Return any note on it."""
    with closing(Staging(folder)) as staging, writing_to(folder):
        notes = write_export(world, settings, staging.path, folder, edits, progress)
        return " ".join([deliver(staging, inputs_of(world.recipe, settings)), *notes]).strip()
