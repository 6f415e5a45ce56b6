"""Cuts a base's lines, tables and meshes to a box, or fits them to a finer grid of the whole map.

Maps and plants are made by tile instead. A table whose rows are named by a map, such as the
regions, keeps every row, so a position in it may lie outside the box.
"""

import numpy as np

from ...core.grid import Grid
from ...core.lazy_maps import in_windows
from ...core.mapped import is_mapped
from ...core.stage import Arrays
from ...schema.caves import PASSAGES
from ..world import World
from .caves import crop_caves
from .clipper import Clipper
from .meshes import crop_facets, crop_navigation
from .tables import crop_rivers, crop_tables, stand_on


def crop_features(
    base: World, grid: Grid, corner_m: tuple[float, float], height: np.ndarray
) -> Arrays:
    """Return every array of a box's world but its maps and its `scatter.*` rows.

    Args:
        base: The whole world.
        grid: The box's samples, or those of the whole map at any resolution.
        corner_m: The x and y of its first sample, from the base's south-west corner. Positions in
            the result count from there. The box may run past an edge that wraps.
        height: Its finished heights, on `grid.closed()`. Sites and paths are stood on them, and
            caves are joined to them.
    """
    clipper, arrays = Clipper(base.period, grid.closed(), corner_m), base.arrays
    ground = in_windows(height) if is_mapped(height) else height
    found = {"abundance.table": arrays["abundance.table"]}
    found |= crop_rivers(arrays, clipper) | crop_tables(arrays, clipper)
    found |= crop_facets(base, clipper) | crop_navigation(arrays, clipper)
    if clipper.is_finer and not base.low_poly:
        found |= stand_on(found, base, clipper, ground)
    if not (caves := crop_caves(base, clipper, ground)):
        found = {name: each for name, each in found.items() if name not in PASSAGES.names}
    return found | caves
