"""A terrain's base as it is stored in a .blend. docs/formats.md describes the archive."""

import uuid
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.grid import Grid
from ...generators.pipeline.cache import Cache
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.world import World
from ...generators.views.compact import compact
from ...generators.views.detail_boxes.layout import Layout, layout_of
from ...generators.views.display import Display
from ..files import user_path
from ..ledger import checksum
from ..materials import describe_sets, described_files
from ..sources import files_needed
from ..worlds.unedited import under_edits, with_unedited
from ..worlds.world_checks import check_arrays
from .archive import read_arrays, read_header, write_archive
from .prediction import from_residuals, to_residuals
from .recovery.remains import REMAINS
from .recovery.world import recover_world

AFRESH = "Generate Afresh makes new land from the settings."
_LAYOUT, _UNEDITED, _CACHE_SLOT = "layout.", "unedited.", "stored base"
_MASKS = "material_masks."


@dataclass(frozen=True)
class Land:
    """A base, and how its terrain was made from it."""

    base: World
    # Whether an earlier generator made it, so that its recipe now gives other land.
    is_legacy: bool = False
    # The checksums of the files that went into it, by their settings' keys.
    checksums: dict[str, str] = field(default_factory=dict)
    # The `box` and `zoom` for `make_world`, if the terrain shows anything but its recipe's map.
    window: dict[str, Any] = field(default_factory=dict)
    # The terrain's mesh, unless that is the base's own lattice.
    layout: Layout | None = None


def checksums_of(recipe: Recipe) -> dict[str, str]:
    """Return `Land.checksums` for those of a recipe's files that can be read."""
    found = {}
    for key, name in recipe.files().items():
        with suppress(OSError, OrogenError):
            if (path := user_path(name)).exists():
                found[key] = " ".join(
                    sorted(map(checksum, files_needed(recipe, key, path).values()))
                )
    return found


def _window_of(world: World) -> dict[str, Any]:
    plain = world.base.period.at(world.recipe["resolution"])
    zoom = round(np.log2(plain.cell_m / world.cell_m))
    if not world.is_box:
        return {"zoom": zoom} if zoom else {}
    west, south = world.origin_m
    return {
        "box": [west, south, west + world.grid.width_m, south + world.grid.length_m],
        "zoom": zoom,
    }


def land_of(world: World) -> Land:
    """Return the land of a world that was made elsewhere, such as one from a folder."""
    is_legacy = "base.woods" not in world.land.arrays
    return Land(world.base, is_legacy, checksums_of(world.recipe), _window_of(world))


def new_header(resolution: int, is_legacy: bool) -> dict[str, Any]:
    return {"id": uuid.uuid4().hex, "resolution": resolution, "legacy": is_legacy}


def with_archive(display: Display, land: Land) -> Display:
    """Return the display with its base archived, ready to be stored with the terrain.

    The archive has the exact maps, so the attributes of the meshes are rounded.
    """
    base, arrays = land.base, to_residuals(land.base.arrays, land.base.cell_m)
    header = new_header(base.recipe["resolution"], land.is_legacy) | {
        "cell_m": base.cell_m,
        "sea_level_m": base.sea_level_m,
        "file_resolution": base.file_resolution,
        "checksums": land.checksums,
        "window": land.window,
        "textures": describe_sets(base.material_files),
    }
    arrays |= {_MASKS + key: each for key, each in base.material_files.masks.items()}
    if (display.world.refined_from or not display.land.lattice) and not base.low_poly:
        arrays |= {_LAYOUT + name: each for name, each in layout_of(display).to_arrays().items()}
    if base.unedited:
        header["unedited"], under = under_edits(base)
        arrays |= {_UNEDITED + name: each for name, each in under.items()}
    world = replace(display.world, refined_from=None, unedited=None)
    return replace(compact(display), world=world, archive=write_archive(header, arrays))


def _take_group(arrays: dict[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    """Remove the arrays whose names start with `prefix`, and return them without it."""
    own = [name for name in arrays if name.startswith(prefix)]
    return {name.removeprefix(prefix): arrays.pop(name) for name in own}


def forget_stored(cache: Cache) -> None:
    """Free the base that was last opened."""
    cache.discard(_CACHE_SLOT)


class StoredBase(NamedTuple):
    """What Blender hands to a task. The recipe is the one that the terrain was made from."""

    id: str
    recipe: Recipe
    # It is empty if the task is expected to find the land in its cache.
    archive: bytes

    def cached(self, cache: Cache) -> Land | None:
        return cache.find(_CACHE_SLOT, (self.id, self.recipe))

    def open(self, cache: Cache) -> Land:
        try:
            land = self.cached(cache) or self._read()
        except (OrogenError, KeyError, IndexError, TypeError, ValueError) as error:
            cause = error if isinstance(error, OrogenError) else f"It is incomplete: {error}."
            raise OrogenError(f"Cannot read this terrain's land. {cause} {AFRESH}") from None
        cache.keep(_CACHE_SLOT, (self.id, self.recipe), land)
        return land

    def _read(self) -> Land:
        header, arrays = read_header(self.archive), read_arrays(self.archive)
        recipe = self.recipe.changed({"resolution": header["resolution"]})
        if REMAINS in header:
            base = recover_world(header[REMAINS], arrays, recipe, self.recipe["resolution"])
            land = Land(base, is_legacy=True)
        else:
            layout, under = (_take_group(arrays, each) for each in (_LAYOUT, _UNEDITED))
            files = described_files(header.get("textures", {}), _take_group(arrays, _MASKS))
            rows, columns = arrays["height"].shape
            grid = Grid(rows, columns, header["cell_m"], header["sea_level_m"])
            arrays = from_residuals(arrays, grid.cell_m)
            land = Land(
                World(
                    recipe,
                    grid,
                    arrays,
                    {},
                    file_resolution=header["file_resolution"],
                    material_files=files,
                ),
                header["legacy"],
                header["checksums"],
                header["window"],
                Layout.from_arrays(layout) if layout else None,
            )
        check_arrays(land.base.arrays, header["resolution"], str)
        for values in land.base.arrays.values():
            values.flags.writeable = False
        if edits := header.get("unedited"):
            return replace(land, base=with_unedited(land.base, edits, under))
        return land
