"""Stores what lies under a base's local edits, so that they can be moved or taken back later."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...generators.core.stage import Arrays
from ...generators.pipeline.base import edit_numbers
from ...generators.pipeline.recipe import PAINT_KEYS
from ...generators.pipeline.surface import is_map
from ...generators.pipeline.world import World
from .world_checks import check_arrays

# One bit for each sample, which is set where any map differs.
_SAMPLES = "edited.samples"


def under_edits(base: World) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return plain data and arrays, from which `with_unedited` gets `base.unedited` back."""
    land, differs = base.land, np.zeros(base.grid.shape, bool)
    found = {
        name: values
        for name, values in land.arrays.items()
        if name not in base.arrays
        or (values is not base.arrays[name] and not np.array_equal(values, base.arrays[name]))
    }
    # An entry of `species` changes its abundance all over the map, so that is stored whole.
    whole = {f"abundance.{slug}" for slug in base.recipe.section("species").acting}
    maps = [name for name in found if is_map(name) and name in base.arrays and name not in whole]
    for name in maps:
        differs |= (found[name] != base.arrays[name]).reshape(*differs.shape, -1).any(axis=2)
    found = {name: each[differs] if name in maps else each for name, each in found.items()}
    found[_SAMPLES] = np.packbits(differs)
    about = {
        "layers": edit_numbers(base.recipe, land.recipe),
        "paint": {
            key: land.recipe[key] for key in PAINT_KEYS if land.recipe[key] != base.recipe[key]
        },
        "sea_level_m": land.sea_level_m,
        "arrays": list(land.arrays),
        "stored": list(found),
    }
    return about, found


def with_unedited(base: World, about: dict[str, Any], stored: Arrays) -> World:
    """Return a base that was read with its edits worked in, with the land under them."""
    rows, columns = base.grid.shape
    differs = np.unpackbits(stored[_SAMPLES])[: rows * columns].reshape(rows, columns).view(bool)
    arrays = {name: (stored if name in stored else base.arrays)[name] for name in about["arrays"]}
    for name in arrays.keys() & stored.keys():
        if is_map(name) and name in base.arrays and stored[name].ndim < base.arrays[name].ndim:
            arrays[name] = np.array(base.arrays[name])
            arrays[name][differs] = stored[name]
        arrays[name].flags.writeable = False
    check_arrays(arrays, base.recipe["resolution"], str)
    layers = enumerate(base.recipe.section("layers").layers)
    recipe = base.recipe.with_layers(each for n, each in layers if n not in about["layers"])
    grid = replace(base.grid, sea_level_m=about["sea_level_m"])
    land = replace(
        base, recipe=recipe.changed({**about["paint"], "species": ()}), grid=grid, arrays=arrays
    )
    return replace(base, unedited=land)
