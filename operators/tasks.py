"""What a worker can be asked to do. Nothing here loads Blender."""

from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from PIL import Image

from ..formats.choices import make_world
from ..formats.exports.exporting import write_export
from ..formats.exports.settings import ExportSettings
from ..formats.files import writing_to
from ..formats.worlds.preview import preview_image
from ..generators.level.edits import Edits
from ..generators.pipeline.cache import Cache
from ..generators.pipeline.recipe import Recipe
from ..generators.pipeline.runner import Progress
from ..generators.pipeline.world import World
from ..generators.views.chunks import Detail
from ..generators.views.display import Display, display_of

SEED_PIXELS = 128
# The fraction of the progress bar that is reserved for building the mesh.
_MESH_SHARE = 0.2

# The cache slot for a map so large that it is shown in chunks. None of its stages is cached, so the
# finished world is.
_WHOLE_WORLD = "whole world"


class Task(Protocol):
    """A picklable request to the worker process."""

    def run(self, progress: Progress, cache: Cache) -> Any:
        """Return anything but None."""


class Show(NamedTuple):
    """Generate a world, and prepare it for display in the scene."""

    recipe: Recipe
    alone: bool
    detail: Detail

    def _world(self, progress: Progress, cache: Cache) -> World:
        if world := cache.find(_WHOLE_WORLD, self.recipe):
            return world
        world = make_world(
            self.recipe, lambda s, done: progress(s, (1 - _MESH_SHARE) * done), cache=cache
        )
        # Do not cache a world that reads files, since they may change.
        if self.detail.splits(world.grid) and not self.recipe.files():
            cache.keep(_WHOLE_WORLD, self.recipe, world)
        return world

    def run(self, progress: Progress, cache: Cache) -> Display:
        world = self._world(progress, cache)
        progress("mesh", 1 - _MESH_SHARE)
        return display_of(world, self.alone, self.detail)


class Preview(NamedTuple):
    """Generate a world from a coarse recipe, for the live preview."""

    recipe: Recipe
    alone: bool

    def run(self, progress: Progress, cache: Cache) -> Display:
        return display_of(make_world(self.recipe, progress, cache=cache), self.alone, sketchy=True)


class SeedThumbnail(NamedTuple):
    """Draw one seed's thumbnail for the contact sheet."""

    recipe: Recipe

    def run(self, progress: Progress, cache: Cache) -> np.ndarray:
        """Return a square map as RGBA from 0 to 1, with the southern row first."""
        cache.discard(_WHOLE_WORLD)
        picture = preview_image(make_world(self.recipe, progress, cache=cache)).convert("RGBA")
        picture.thumbnail((SEED_PIXELS, SEED_PIXELS))
        square = Image.new("RGBA", (SEED_PIXELS, SEED_PIXELS))
        square.paste(picture, [(SEED_PIXELS - side) // 2 for side in picture.size])  # type: ignore[arg-type]
        return np.asarray(square, np.float32)[::-1] / 255


class ExportRequest(NamedTuple):
    """What to export and where, with the user's edits from the scene."""

    settings: ExportSettings
    destination: Path
    edits: Edits


class WriteExport(NamedTuple):
    """Generate a world, and write its export into a staging folder."""

    recipe: Recipe
    order: ExportRequest
    # The staging folder, from which Blender's process moves the files into place.
    folder: Path

    def run(self, progress: Progress, cache: Cache) -> Path:
        cache.discard(_WHOLE_WORLD)
        settings, destination, edits = self.order
        world = make_world(self.recipe, progress, settings.peak_bytes, cache)
        with writing_to(destination):
            write_export(world, settings, self.folder, destination, edits, progress)
        return self.folder
