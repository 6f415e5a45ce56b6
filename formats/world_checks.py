"""Checks that the arrays of a stored world belong together, since kernels check no bounds."""

from collections.abc import Callable, Iterator

import numpy as np

from ..generators.core.errors import OrogenError
from ..generators.core.stage import Arrays
from ..generators.schema import caves
from ..generators.schema import play_tables as play

# None stands for any length.
_Shape = tuple[int | None, ...]
# An array's name, and what is wrong with it.
_Fault = tuple[str, str]

_ALWAYS = ("height", "water_depth", "biome", "band", "colour", "forest", "mesh.vertices")
_WITH_CHANNELS = ("colour", "normal", "surface.soil", "surface.stone")
_LABELS = ("biome", "band", "water_kind", "region", "cell")
# Tables whose first column counts rows of points, and the arrays of those.
_LINES = dict(
    each.names for each in (play.PATHS, play.WALLS, play.MIGRATIONS, play.BORDERS, caves.PASSAGES)
) | {"rivers.table": "rivers.points"}
_TRIANGLES = {caves.TRIANGLES: caves.VERTICES, play.NAVIGATION_TRIANGLES: play.NAVIGATION_VERTICES}
_COLUMNS = dict.fromkeys((*_LINES.values(), *_TRIANGLES, *_TRIANGLES.values()), 3)
_COLUMNS |= {"mesh.vertices": 3, "rivers.table": 3, "rivers.points": 4, "abundance.table": 2}
_BY_CAVE_VERTEX: dict[str, _Shape] = {caves.NORMALS: (3,), caves.COLOURS: (3,)}
_BY_CAVE_VERTEX |= dict.fromkeys((caves.CHANGE, caves.DAYLIGHT, caves.ROCK, caves.SAND), ())
_TOGETHER = (
    *_LINES.items(),
    *_TRIANGLES.items(),
    (caves.VERTICES, caves.HOLES, *_BY_CAVE_VERTEX),
)


def _shape_of(name: str, arrays: Arrays) -> _Shape | None:
    """Return the shape that an array must have, or None for one of an unknown group."""
    group, (rows, columns) = name.rpartition(".")[0], arrays["height"].shape
    if name in _COLUMNS or group == "scatter":
        return None, _COLUMNS.get(name, 5)
    if group in ("", "surface", "abundance"):
        return (rows, columns, 3) if name in _WITH_CHANNELS else (rows, columns)
    if name in _BY_CAVE_VERTEX:
        return *arrays[caves.VERTICES].shape[:1], *_BY_CAVE_VERTEX[name]
    if name == caves.HOLES:
        return rows - 1, columns - 1
    return (None, None) if group in ("play", "caves") else None


def _fits(found: tuple[int, ...], wanted: _Shape) -> bool:
    return len(found) == len(wanted) and all(
        each in (None, length) for length, each in zip(found, wanted, strict=True)
    )


def _faults(arrays: Arrays, resolution: int, file_of: Callable[[str], str]) -> Iterator[_Fault]:
    """Each check relies on those before it."""
    needed = (name for names in _TOGETHER if arrays.keys() & names for name in names)
    for name in (*_ALWAYS, *needed):
        if name not in arrays:
            yield name, "is missing from the arrays in world.json"
    for name, values in arrays.items():
        if values.dtype.kind not in ("iu" if name in (*_LABELS, *_TRIANGLES) else "biuf"):
            yield name, f"holds values of the type {values.dtype.name}"
    if (height := arrays["height"]).ndim != 2 or max(height.shape) != resolution:
        yield "height", f"has the shape {height.shape}, and world.json the resolution {resolution}"
    if not np.isfinite(height).all():
        yield "height", "holds values that are not finite"
    for name, values in arrays.items():
        if (wanted := _shape_of(name, arrays)) and not _fits(values.shape, wanted):
            fitting = str(wanted).replace("None", "any")
            yield name, f"has the shape {values.shape}, where the other arrays call for {fitting}"
    for name, points in _LINES.items():
        if name in arrays and arrays[name][:, :1].sum(dtype=float) != len(arrays[points]):
            yield name, f"does not count the {len(arrays[points])} rows of {file_of(points)}"
    for name, points in _TRIANGLES.items():
        if name in arrays and ((arrays[name] < 0) | (arrays[name] >= len(arrays[points]))).any():
            yield name, f"names vertices that {file_of(points)} lacks"


def check_arrays(arrays: Arrays, resolution: int, file_of: Callable[[str], str]) -> None:
    """Refuse the first array that does not fit, by the name that `file_of` gives it."""
    for name, fault in _faults(arrays, resolution, file_of):
        raise OrogenError(f"{file_of(name)} {fault}.")
