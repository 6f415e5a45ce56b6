"""What each target writes."""

from contextlib import closing
from pathlib import Path

from ...generators.core.errors import OrogenError
from ...generators.level.edits import Edits, edited_level
from ...generators.level.level import level_of
from ...generators.level.settings import ExportSettings
from ...generators.pipeline.memory import check_fits
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.runner import Progress
from ...generators.pipeline.world import World
from ..files import Staging, check_folder, user_path, writing_to
from ..masks import read_mask
from .delivery import deliver
from .level import write_level
from .maps import write_maps
from .output import Output
from .package import copy_package
from .whole import write_whole


def check_export(settings: ExportSettings, folder: Path) -> None:
    """Refuse what can be refused before a world is made."""
    check_folder(folder)
    if settings.hole_mask and not (read_mask(settings.hole_mask) >= 0.5).any():
        raise OrogenError(
            f"The mask {settings.hole_mask} is dark or transparent all over, and leaves no ground."
            " Paint the holes black on white."
        )


def inputs_of(recipe: Recipe, settings: ExportSettings) -> list[Path]:
    """Return the files that an export is made from, which may be those of an earlier one."""
    return [user_path(name) for name in (*recipe.files().values(), settings.hole_mask) if name]


def _unheard(stage: str, done: float) -> None:
    pass


def write_export(
    world: World,
    settings: ExportSettings,
    stage: Path,
    destination: Path,
    edits: Edits | None = None,
    progress: Progress = _unheard,
) -> None:
    """Write into an empty `stage` what is to be delivered to `destination`."""
    target = settings.target
    check_fits(world.recipe, world.grid, settings.use)
    level = edited_level(world, edits) if edits else level_of(world)
    if settings.hole_mask:
        level = level.with_holes(read_mask(settings.hole_mask))
    output = Output(stage, "fbx" if target == "fbx" else "glb", progress)
    if target == "maps":
        return write_maps(output, level)
    name = settings.name.strip() or destination.resolve().name or "Level"
    write_level(output, level, settings.with_value("name", name.encode(errors="replace").decode()))
    copy_package(stage, destination)
    if settings.whole and target != "unity":
        progress(f"world.{target}", 0)
        write_whole(level, target, stage)


def export_world(
    world: World,
    settings: ExportSettings,
    folder: Path,
    edits: Edits | None = None,
    progress: Progress = _unheard,
) -> str:
    """Write and deliver an export that `check_export` has passed. Return any note on it."""
    with closing(Staging(folder)) as staging, writing_to(folder):
        write_export(world, settings, staging.path, folder, edits, progress)
        return deliver(staging, inputs_of(world.recipe, settings))
