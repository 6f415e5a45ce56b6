"""Fresh lava on a tile: its cover, and the heaps of clinker that are too small for the base."""

import numpy as np

from ...core import portable
from ...core.grid import smoothstep
from ...core.stage import Arrays
from .context import Context
from .tile import Tile

# The width of the largest heaps, and their relief as a share of that. Both are set by eye.
_HEAP_M, _RELIEF = 22, 0.035


def lava_maps(context: Context, tile: Tile, ground: Arrays, free: np.ndarray) -> Arrays:
    """Return `lava` and the roughened `height`, or nothing in a world without lava."""
    base = context.for_refining
    if "lava" not in base:
        return {}
    lava = tile.resample(base["lava"]).clip(0, 1)
    # Its rubble counts as scree, which an edit may have buried or levelled.
    rough = free * lava * smoothstep(0.5, 1, ground["scree"])
    rough *= smoothstep(0.5, 0, tile.resample(base["base.protected"]))
    if "base.clearance" in base:
        rough *= smoothstep(0, context.grid.cell_m, tile.resample(base["base.clearance"]))
    heap_m = min(_HEAP_M, 2.5 * context.grid.cell_m)
    octaves = max(int(portable.log(heap_m / tile.grid.cell_m) / portable.log(2.3)), 0)
    gains = [_RELIEF * heap_m * float(portable.power(0.55, n)) for n in range(octaves)]
    clinker = tile.noise(context.recipe["seed"], "clinker", heap_m, *gains or [0])
    return {"lava": lava, "height": ground["height"] + rough * clinker}
