"""Checks that a stored world's arrays are consistent, since Numba kernels check no bounds."""

from collections.abc import Callable, Iterator

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.fields import Field, axis_lengths
from ...generators.core.grid import Grid
from ...generators.core.mapped import read_rows, row_strips
from ...generators.core.stage import Arrays
from ...generators.pipeline.fields import FIELDS, field_of
from ...generators.schema import caves
from ...generators.schema import play_tables as play

# An array's name, and what is wrong with it.
_Fault = tuple[str, str]

# The species of format 1.
_SPECIES = (
    *("conifer", "broadleaf", "birch", "palm", "dead_tree", "rock", "cactus", "bush", "reeds"),
    *("flowers", "grass"),
)
# What every folder of format 1 holds. A field that is added later must stay optional.
_ALWAYS = (
    *("height", "deposit", "hardness", "sand", "rain", "temperature", "mesh.vertices"),
    *("water_kind", "water_level", "water_depth", "wetland", "drainage", "flow", "rivers.table"),
    *("slope", "curvature", "normal", "wear", "biome", "forest", "moisture", "band", "rock"),
    *("snow", "colour", "surface.soil", "surface.stone", "abundance.table"),
    *(f"{group}.{name}" for group in ("scatter", "abundance") for name in _SPECIES),
)
# Tables of polylines, whose first column is a count of points, and the arrays of those points.
_LINES = dict(
    each.names for each in (play.PATHS, play.WALLS, play.MIGRATIONS, play.BORDERS, caves.PASSAGES)
) | {"rivers.table": "rivers.points"}
_TRIANGLES = {caves.TRIANGLES: caves.VERTICES, play.NAVIGATION_TRIANGLES: play.NAVIGATION_VERTICES}
_CAVE_MESH = [name for name, field in FIELDS.items() if caves.BY_VERTEX in field.shape]
_TOGETHER = (
    *_LINES.items(),
    *_TRIANGLES.items(),
    (caves.HOLES, *(name for name in _CAVE_MESH if FIELDS[name].is_kept)),
)


def _field_of(name: str) -> Field | None:
    """Return an array's declaration. An unknown map or species is checked like a known one."""
    group = name.rpartition(".")[0]
    if group in ("scatter", "abundance") and name not in FIELDS:
        return FIELDS[f"{group}.{_SPECIES[0]}"]
    return FIELDS.get(name) if group else field_of(name)


def _kinds(field: Field | None) -> str:
    """Return the NumPy dtype kinds that are accepted for a field."""
    is_index = field and np.issubdtype(field.dtype, np.integer) and field.image != "share"
    return "iu" if is_index else "biuf"


def _faults(
    arrays: Arrays, resolution: int | None, file_of: Callable[[str], str]
) -> Iterator[_Fault]:
    """Yield what is wrong. Take only the first, since each check assumes the earlier ones pass."""
    needed = (name for names in _TOGETHER if arrays.keys() & names for name in names)
    for name in (*_ALWAYS, *needed):
        if name not in arrays:
            yield name, "is missing from the arrays in world.json"
    for name, values in arrays.items():
        if values.dtype.kind not in _kinds(_field_of(name)):
            yield name, f"holds values of the type {values.dtype.name}"
    if (height := arrays["height"]).ndim != 2 or min(height.shape) < 2:
        yield "height", f"has the shape {height.shape}, which is not that of a map"
    if resolution not in (None, max(height.shape)):
        yield "height", f"has the shape {height.shape}, and world.json the resolution {resolution}"
    if not all(np.isfinite(read_rows(height, rows)).all() for rows in row_strips(height)):
        yield "height", "holds values that are not finite"
    lengths = axis_lengths(Grid(height.shape[0], height.shape[1], 1))
    for name, values in arrays.items():
        if (field := _field_of(name)) and not field.fits(values, lengths):
            fitting = str(field.expected_shape(lengths)).replace("None", "any")
            yield name, f"has the shape {values.shape}, where the other arrays call for {fitting}"
    for name, points in _LINES.items():
        if name in arrays and arrays[name][:, :1].sum(dtype=float) != len(arrays[points]):
            yield name, f"does not count the {len(arrays[points])} rows of {file_of(points)}"
    for name, points in _TRIANGLES.items():
        if name in arrays and ((arrays[name] < 0) | (arrays[name] >= len(arrays[points]))).any():
            yield name, f"names vertices that {file_of(points)} lacks"


def check_arrays(arrays: Arrays, resolution: int | None, file_of: Callable[[str], str]) -> None:
    """Refuse the first inconsistent array. `file_of` gives its file's name for the message.

    `resolution` is None for a box or a refined world, whose size the recipe does not tell.
    """
    for name, fault in _faults(arrays, resolution, file_of):
        raise OrogenError(f"{file_of(name)} {fault}.")
