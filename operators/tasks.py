"""What a worker can be asked to do. Nothing here loads Blender."""

from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from PIL import Image

from ..formats.choices import make_world
from ..formats.exports.exporting import write_export
from ..formats.exports.settings import ExportSettings
from ..formats.files import writing_to
from ..formats.preview import preview_image
from ..generators.level.edits import Edits
from ..generators.pipeline.recipe import Recipe
from ..generators.pipeline.runner import Progress
from ..generators.pipeline.world import World
from ..generators.views.chunks import Detail
from ..generators.views.display import Display, display_of

SEED_PIXELS = 128
# The share of a run that is left when the world is made, and its mesh is not.
_MESH_SHARE = 0.2

# No stage's results are kept for a map this large, so the world itself is.
_chunked: list[World] = []


def forget_world() -> None:
    _chunked.clear()


class Task(Protocol):
    def run(self, progress: Progress) -> Any:
        """Return anything but None."""


class Show(NamedTuple):
    recipe: Recipe
    alone: bool
    detail: Detail

    def _world(self, progress: Progress) -> World:
        if _chunked and _chunked[0].recipe == self.recipe:
            return _chunked[0]
        forget_world()
        world = make_world(self.recipe, lambda s, done: progress(s, (1 - _MESH_SHARE) * done))
        # A file may have changed by the next time.
        if self.detail.splits(world.grid) and not self.recipe.files():
            _chunked.append(world)
        return world

    def run(self, progress: Progress) -> Display:
        world = self._world(progress)
        progress("mesh", 1 - _MESH_SHARE)
        return display_of(world, self.alone, self.detail)


class Preview(NamedTuple):
    recipe: Recipe
    alone: bool

    def run(self, progress: Progress) -> Display:
        return display_of(make_world(self.recipe, progress), self.alone, sketchy=True)


class PictureSeed(NamedTuple):
    recipe: Recipe

    def run(self, progress: Progress) -> np.ndarray:
        """Return a square map as RGBA from 0 to 1, with the southern row first."""
        forget_world()
        picture = preview_image(make_world(self.recipe, progress)).convert("RGBA")
        picture.thumbnail((SEED_PIXELS, SEED_PIXELS))
        square = Image.new("RGBA", (SEED_PIXELS, SEED_PIXELS))
        square.paste(picture, [(SEED_PIXELS - side) // 2 for side in picture.size])  # type: ignore[arg-type]
        return np.asarray(square, np.float32)[::-1] / 255


class Order(NamedTuple):
    settings: ExportSettings
    destination: Path
    edits: Edits


class StageExport(NamedTuple):
    recipe: Recipe
    order: Order
    stage: Path

    def run(self, progress: Progress) -> Path:
        forget_world()
        settings, destination, edits = self.order
        world = make_world(self.recipe, progress, settings.use)
        with writing_to(destination):
            write_export(world, settings, self.stage, destination, edits, progress)
        return self.stage
