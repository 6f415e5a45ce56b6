"""Rounds a display's attributes to the precision that anyone could use, for a smaller .blend.

tools/write_reference.py states the precision in docs/fields.md.
"""

from dataclasses import replace

import numpy as np

from ..algorithms.mesh.geometry import Geometry, face_edges
from ..core.filtering import maximum_filter_3x3
from ..core.rounding import to_bits, to_step
from ..core.wrapping import NO_WRAP
from ..pipeline.fields import MAP_FIELDS
from .display import Display
from .land import BED, FROST, STONE, attribute_name

# The step of an attribute, by its field's unit. Any other unit keeps `BITS` significant bits.
STEPS = {"": 1 / 64, "m": 1 / 32, "°": 1 / 2, "°C": 1 / 8}
BITS = 7
_UNITS = {attribute_name(name): field.unit for name, field in MAP_FIELDS.items()}
_ROCK, _SNOW, _FOREST, _LEVEL, _DEPTH = map(
    attribute_name, ("rock", "snow", "forest", "water_level", "water_depth")
)
# What the ground's material reads has finer steps. It takes its normals from the mesh itself.
_OWN_STEPS = dict.fromkeys((_ROCK, _SNOW, _FOREST, FROST, BED), 1 / 256)
_OWN_STEPS |= {STONE: 1 / 512, "normal": 1 / 32}
# Under this much water the material hides the bed, unless it is sculpted up to the surface.
_HIDDEN_M, _HIDDEN_STEP = 4, 1 / 16
# A water level this far under the ground says only that the land is dry.
_DRY_M, _DRY_STEP_M = 0.9, 1 / 4
_SEA_BITS = 10


def _rounded(name: str, values: np.ndarray, cell_m: float) -> np.ndarray:
    if name in _OWN_STEPS:
        return to_step(values, _OWN_STEPS[name])
    if name not in _UNITS or values.dtype.kind != "f":
        return values
    unit = _UNITS[name]
    if name == _LEVEL:
        # Dry land stays above it.
        return to_step(values, 1 / 64, np.floor)
    if unit == "m":
        # Water, however shallow, keeps a depth.
        return to_bits(to_step(values, STEPS[unit], np.ceil if name == _DEPTH else np.rint), BITS)
    # Curvature is the change in slope, a plain number, from cell to cell.
    step = STEPS[""] / cell_m if unit == "1/m" else STEPS.get(unit)
    return to_step(values, step) if step else to_bits(values, BITS)


def _ground(geometry: Geometry, cell_m: float) -> Geometry:
    found = {name: _rounded(name, each, cell_m) for name, each in geometry.attributes.items()}
    is_dry = geometry.vertices[:, 2] - found[_LEVEL] > _DRY_M
    found[_LEVEL] = np.where(is_dry, to_step(found[_LEVEL], _DRY_STEP_M, np.floor), found[_LEVEL])
    if geometry.lattice and STONE in found:
        # The material reads the stone only on faces that have some rock.
        rock = maximum_filter_3x3(found[_ROCK].reshape(geometry.lattice), NO_WRAP)
        found[STONE] = np.where(rock.reshape(-1, 1) > 0, found[STONE], 0)
        is_hidden = found[_DEPTH][:, None] > _HIDDEN_M
        found[BED] = np.where(is_hidden, to_step(found[BED], _HIDDEN_STEP), found[BED])
    return replace(geometry, attributes=found)


def compact(display: Display) -> Display:
    """Return the display with rounded attributes. Positions and colours stay as they are."""
    cell_m, sea, caves = display.world.cell_m, display.sea, display.caves
    if sea:
        rounded = {name: to_bits(sea.attributes[name], _SEA_BITS) for name in ("depth", "shore")}
        sea = replace(sea, attributes=sea.attributes | rounded, edges=face_edges(sea.faces))
    if caves:
        caves = caves._replace(geometry=_ground(caves.geometry, cell_m))
    return replace(display, land=_ground(display.land, cell_m), sea=sea, caves=caves)
