"""Builds lines into the land as paths. It works on a whole map, or on a window of one."""

from typing import Any, NamedTuple

import numpy as np

from ...core.grid import Grid
from ...core.stage import Arrays
from ...schema.low_poly import is_low_poly
from ...schema.play_tables import SITES
from .design import as_design
from .faceted_land import build_into_facets
from .profile import Network
from .settings import PathSettings
from .smooth_land import build_into_lattice


class BuiltPaths(NamedTuple):
    """The land with paths built into it, and the paths as the tables hold them."""

    # The arrays that changed: `height` and `water_level`, and in low-poly the mesh and the rivers.
    arrays: dict[str, np.ndarray]
    # Each line's points as rows of x, y and z.
    lines: list[np.ndarray]
    # Rows of `CROSSINGS` and of `STRUCTURES`, whose `path` is an index into `lines`.
    crossings: np.ndarray
    structures: np.ndarray
    # A place, as x + iy, at which a path is still too steep, if there is one.
    fault: complex | None


def build_paths(
    settings: PathSettings,
    grid: Grid,
    arrays: Arrays,
    lines: list[np.ndarray],
    fixed: np.ndarray,
    towns: Any = None,
) -> BuiltPaths:
    """Find the lines' profiles, and cut and fill the land to them.

    Args:
        settings: The grade, the width and the widest ford.
        grid: The grid of the map or the window.
        arrays: `height`, `water_depth`, `water_level` and `water_kind`. Low-poly land also needs
            `mesh.vertices` and `rivers.points`.
        lines: Polylines of x + iy in metres from the grid's first sample, spaced by `resample`.
        fixed: The samples that must keep their heights.
        towns: Records of `SITES`, whose ground is levelled first.
    """
    network = Network(grid, lines, settings.width_m)
    build = build_into_facets if is_low_poly(arrays) else build_into_lattice
    built = build(settings, network, arrays, fixed, SITES.read({}) if towns is None else towns)
    return BuiltPaths(built.arrays, *as_design(network, built))
