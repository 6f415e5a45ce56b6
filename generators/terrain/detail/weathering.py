"""Adds the forms of one level of detail: outcrops, ledges, gullies, scree and uneven soil.

Rock crops out where erosion outruns the making of soil, which is on steep and convex ground, on
hard beds and in rocky districts. With the slope S and the rockiness R:

    exposure = smoothstep(0.3, 1, 0.6 R + 1.6 (S - 0.62) + convexity + 0.3 hardness + noise)

Only outcrops get ledges and blocks, and only they shed scree, so rough ground lies beside smooth.
Each form is a few cells wide, since larger ones come from the levels before. All constants are set
by eye.
"""

from dataclasses import dataclass, fields

import numpy as np

from ...core.grid import smoothstep
from ..geology.rock import Geology
from . import faces, ribs
from .gullies import gathering
from .joints import blocks
from .patch import Patch
from .scree import slide
from .stencils import slope_of, softened

# The first level has no coarser ones before it, so its scree must run farther.
_DROP_STEPS, _SCREE_ROUNDS, _FIRST_SCREE_ROUNDS = 9, 8, 22
# How far, in cells, a sample's result depends on others.
HALO = max(faces.REACH, 10 + ribs.REACH) + 7 + (2 * _DROP_STEPS + 10) + (_SCREE_ROUNDS + 6)
BASE_HALO = HALO + _FIRST_SCREE_ROUNDS - _SCREE_ROUNDS
# Blocks and thin beds that are larger than this grow no higher.
_LARGEST_BLOCK_M = 260
# The finest cells that get ribs and rills, and the coarsest that show the blocks of scree.
_RIB_CELL_M, _RILL_CELL_M, _SCREE_BLOCK_CELL_M = 3, 0.7, 0.6
# The cells to a pair of thin beds, at the first level and at later ones. Caves share these beds.
FIRST_PAIR_CELLS, PAIR_CELLS = 7.8, 16
_F = np.float32


@dataclass
class Ground:
    """The maps of one patch. Lengths are in metres, and shares run from 0 to 1."""

    height: np.ndarray
    # The depth of loose cover, and the share of the surface that is scree.
    deposit: np.ndarray
    scree: np.ndarray
    hardness: np.ndarray
    # `Geology.rockiness` and `Geology.offset_m`.
    rockiness: np.ndarray
    offset_m: np.ndarray
    # How far the ground may change. It is 0 under water, paths and dunes.
    freedom: np.ndarray

    def maps(self) -> list[np.ndarray]:
        return [getattr(self, each.name) for each in fields(self)]

    def patch(self, patch: Patch) -> "Ground":
        """Return a patch at zoom 0, if this is the ground of its whole map."""
        return Ground(*(patch.take(e, e is self.height or e is self.offset_m) for e in self.maps()))


def _exposure(ground: Ground, patch: Patch, slope: np.ndarray, convex: np.ndarray) -> np.ndarray:
    bare = _F(0.6) * ground.rockiness + _F(1.6) * (slope - _F(0.62)) + convex.clip(-0.4, 0.25)
    bare += _F(0.3) * ground.hardness + patch.noise("outcrops", 420, 0.2, 0.13)
    if patch.zoom:
        # Small outcrops break through the soil of many a slope.
        crags = patch.noise("crags" + patch.level, 18 * patch.cell_m, 0.3)
        bare += crags - _F(0.25) * (1 - ground.rockiness)
    return smoothstep(0.3, 1, bare) * smoothstep(1.2, 0.3, ground.deposit)


def _rock_relief(
    ground: Ground, patch: Patch, geology: Geology, slope: np.ndarray, first: bool
) -> np.ndarray:
    """Return the relief of jointed blocks and thin beds, in metres."""
    relief, cell_m = np.zeros(patch.shape, _F), patch.cell_m
    for cells, share in ((6.5, 0.09), (14.3, 0.09)) if first else ((8, 0.16),):
        size_m = cells * cell_m
        relief += _F(share * min(size_m, _LARGEST_BLOCK_M)) * blocks(patch, geology.strike, size_m)
    relief *= _F(0.45) + np.minimum(slope, _F(1.1))
    # Thin beds repeat the pattern of the thick ones, and the joints break up their edges.
    pair_m, settings = (FIRST_PAIR_CELLS if first else PAIR_CELLS) * cell_m, geology.settings
    if pair_m < min(0.7 * settings.strata_m, 40 * settings.strata):
        scale = _F(pair_m / settings.strata_m)
        level = ground.height + ground.offset_m + 3 * relief
        steps = geology.look_up(geology.benches(0.12 * settings.strata_m), level / scale)
        relief += scale * steps * smoothstep(0.3, 0.6, slope)
    return relief


def _soil_depth(slope: np.ndarray, convex: np.ndarray) -> np.ndarray:
    """Return the depth of soil in metres: deep in hollows, and thin on spurs."""
    return (_F(1.2) - _F(0.8) * slope - convex.clip(-0.8, 0.4)).clip(0.25, 2)


def _soil_relief(patch: Patch) -> np.ndarray:
    """Return the lumps and swells of the ground, in metres."""
    cell_m, grain = patch.cell_m, softened(patch.grain("soil"), 1)
    lumps = _F(cell_m / (1 + cell_m / 25)) * (_F(0.06) * grain + _F(0.3) * softened(grain, 1, 2))
    swell_m = (0.13 if patch.zoom else 0.07) * min(cell_m, 10)
    return lumps + patch.noise("swells" + patch.level, 12 * cell_m, swell_m)


def _rib_relief(
    ground: Ground, patch: Patch, smooth: np.ndarray, slope: np.ndarray, bare: np.ndarray
) -> np.ndarray:
    ribbed = patch.noise("ribbed" + patch.level, 60 * patch.cell_m) + bare - _F(0.3)
    ribbed = smoothstep(-1.3, 1.3, ribbed) * smoothstep(0.55, 0.95, softened(slope, 2, 4))
    ribbed *= smoothstep(0.2, 0.7, ground.rockiness)
    return _F(0.62 * min(patch.cell_m, 20)) * ribbed * ribs.ribs(smooth, patch, ribbed > 0)


def _gully_depth(
    height: np.ndarray, patch: Patch, geology: Geology, slope: np.ndarray, bare: np.ndarray
) -> np.ndarray:
    """Return how deep gullies cut, less what is washed into the hollows of gentle ground."""
    settings, cell_m = geology.settings, patch.cell_m
    # Each level has its gullies on other slopes, so that none is combed by all.
    prone = patch.noise("gullies" + patch.level, min(90 * cell_m, 560), 0.9, 0.5)
    prone += _F(0.6) * bare + _F(2 * settings.gullies - 0.8)
    prone = smoothstep(0, 1.6, prone) * smoothstep(0.15, 0.5, slope)
    water = gathering(softened(height, 1), patch, slope > 0.1, _DROP_STEPS, settings.quality)
    water = smoothstep(1.25, 3.6, softened(water, 1))
    # Rills of under a few metres heal, and those of over some tens are valleys of the base.
    depth_m = (1.1 if patch.zoom else 0.6) * min(cell_m, 25) * min(0.2 + cell_m / 4, 1)
    cut = _F(settings.gullies * depth_m) * prone * water
    washed = _F(0.25 * settings.droplets * min(cell_m, 8)) * water * smoothstep(0.35, 0.12, slope)
    return _F(0.6) * cut + _F(0.8) * softened(cut, 1, 1) - softened(washed, 1, 1)


def weather(ground: Ground, patch: Patch, geology: Geology) -> Ground:
    """Return the ground with the forms of its cell size, and at zoom 0 of twice that, and soil.

    The result is wrong within `HALO` cells of the patch's edge, or at zoom 0 within `BASE_HALO`.
    """
    cell_m, start, first = patch.cell_m, ground.height, not patch.zoom
    smooth = softened(start, 1, 2)
    slope = slope_of(smooth, cell_m)
    convex = (smooth - softened(smooth, 4)) * _F(0.8 / cell_m)
    exposed = _exposure(ground, patch, slope, convex)
    bare = exposed * (1 - ground.scree)

    height = faces.plane_faces(start, cell_m, np.maximum(bare, _F(0.7) * ground.rockiness))
    uneven = (
        (_F(0.25) + _F(1.1) * slope)
        * (1 + _F(1.5 if first else 2.8) * bare)
        * (1 - _F(0.8) * ground.scree)
    )
    uneven *= smoothstep(-4, 4, patch.noise("uneven", 350)) * _F(2)
    height += uneven * _soil_relief(patch)
    # From close by, scree is a heap of blocks.
    blocky = bare + _F(0.6) * ground.scree if cell_m < _SCREE_BLOCK_CELL_M else bare
    height += blocky * _rock_relief(ground, patch, geology, slope, first)
    if first or cell_m > _RIB_CELL_M:
        height += _rib_relief(ground, patch, smooth, slope, bare)
    if first or cell_m > _RILL_CELL_M:
        height -= (1 - ground.scree) * _gully_depth(height, patch, geology, slope, bare)

    rounds = _FIRST_SCREE_ROUNDS if first else _SCREE_ROUNDS
    cliffs = bare * smoothstep(0.8, 1.3, slope_of(height, cell_m))
    height, loose = slide(height, _F(0.45 * min(cell_m, 15)) * cliffs, cell_m, rounds)
    smooth = softened(height, 1, 1)
    resting = smoothstep(0.95, 0.75, slope_of(smooth, cell_m))
    scree = smoothstep(0.04, 0.2, softened(loose, 1) * _F(1 / min(cell_m, 15))) * resting
    height += scree * (smooth - height)

    free = ground.freedom
    cover = ground.deposit * (1 - free * bare) + free * loose * resting
    if first:
        cover = np.maximum(cover, _soil_depth(slope, convex) * (1 - exposed) * free)
    scree = np.maximum(ground.scree, free * scree)
    # Hardness follows the beds, which the new forms cut into.
    return Ground(start + free * (height - start), cover, scree, *ground.maps()[3:])
