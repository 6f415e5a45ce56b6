"""Small bases of each kind, which the tests of tiles and of the surface share."""

import tempfile
import zipfile
from functools import cache

import numpy as np
from support import ROOT, hills

import orogen
from orogen.formats.presets import read_preset
from orogen.generators.core.elevation import Elevation, Origin
from orogen.generators.pipeline.runner import build

_SMALL = {"resolution": 65, "scatter.limit": 6000}
_RECIPES = {
    "island": ("island", {"resolution": 129, "shape.size_m": 2500, "water.rivers": 0.6}),
    "wrapping": ("swamp", {"shape.wrap": "both", "shape.kind": "landscape", "colour.blur_m": 9}),
    "low-poly": ("low-poly-island", {"mesh.detail": 24}),
    "playable": ("rpg-world", {"regions.count": 4}),
    "caves": ("sea-arches", {"caves.whole": False, "caves.zones": 1}),
}
STORED = ("stored-smooth", "stored-low-poly", "stored-playable", "stored-caves")
KINDS = (*_RECIPES, "survey", *STORED)


def _survey():
    """Return 30 m data with a sea in the west, and a polder."""
    height = np.maximum(hills(1, 65, 65) - 200, 1) * (np.arange(65) > 9)
    height[40:50, 20:30] = -3
    elevation = Elevation(height.astype(np.float32), 30, 30, Origin.SURVEY)
    changes = _SMALL | {"heightmap": "survey.tif", "erosion.strength": 0}
    return build(orogen.Recipe().changed(changes), elevation)


@cache
def base_of(kind):
    if kind == "survey":
        return _survey()
    if kind in _RECIPES:
        preset, changes = _RECIPES[kind]
        return build(read_preset(preset).changed(_SMALL | changes))
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(
            ROOT / f"tests/stored/{kind.replace('stored', 'world-1')}.zip"
        ) as zipped:
            zipped.extractall(folder)
        return orogen.load(folder)
