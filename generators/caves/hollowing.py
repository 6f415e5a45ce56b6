"""Subtracts a passage from the volume, column by column: a floor, two walls and a vault.

For a voxel at height z and a distance u from the centreline, the approximate signed distance to the
walls or the elliptical vault is positive inside the passage:

    w = half_width + flare * max(z - floor, 0)
    d = w - |u|                                                       up to the springline
    d = min(w, rise) * (1 - hypot(u / w, (z - springline) / rise))    above it

Noise displaces u by `sway`, and hardness reduces d by `rough` and `broken`. With `bedded`, each
soft bed that the passage meets is dissolved farther out. That gives a low, wide passage where such
a bed lies at the floor, a keyhole where it lies higher, and a plain rift where there is none. The
voxel is then carved to the fraction at a depth of -min(d, z - floor, lid - z), within the volume's
limits.
"""

from dataclasses import dataclass

import numpy as np

from ..core import portable
from ..core.jit import kernel, leaf_kernel
from .beds import SOFT_M, THICK, bed_value
from .frame import Frame, detail_hardness_at, hardness_at, strata_coordinates
from .stone import noise
from .volume import (
    BAND,
    SIDE,
    Volume,
    carve_voxel,
    get_voxel,
    is_full,
    run_resumable,
    saturate,
    set_voxel,
    solid_fraction,
    uncarved,
)

# A springline so high that the cut is open to the sky.
OPEN_M = 1e6


@dataclass(frozen=True)
class Cut:
    """A cross-section for each of the (y, x) `columns`.

    Lengths are in metres. Each is a scalar, or an array with one value per column.
    """

    columns: tuple[np.ndarray, ...]
    # The column's distance from the centreline, and the section's half width.
    offset: np.ndarray
    half_width: np.ndarray | float
    floor: np.ndarray | float
    # The elevation at which the walls turn into the vault, and the vault's height above that.
    springline: np.ndarray | float = OPEN_M
    rise: np.ndarray | float = OPEN_M
    # How far walls move per unit of hardness, and how far the centreline meanders with height.
    rough: np.ndarray | float = 0
    sway: np.ndarray | float = 0
    # The gain in half width per metre of height.
    flare: np.ndarray | float = 0
    # Within this distance of the centreline, holes in the floor are filled so that it can be
    # walked.
    tread: np.ndarray | float = 0
    # How far walls move per unit of small-scale hardness, which shows beds and joints.
    broken: float = 0
    # The usual half width in soft beds, or 0 if they are no wider than others.
    bedded: np.ndarray | float = 0
    # The elevation above which nothing is cut.
    lid: np.ndarray | float = OPEN_M


@leaf_kernel
def _in_soft_bed(frame: Frame, x: int, y: int, z: int, across: float, half_width: float) -> float:
    """Return the distance in voxels into the lens that is dissolved along the nearest soft bed."""
    east, north, level = strata_coordinates(frame, x, y, z)
    beds = frame.stone.beds
    half_width *= 1 + 0.4 * noise(frame.stone, east / 15, north / 15, level / beds.pair_m)
    half_width *= 1 - 0.2 * min(max(bed_value(beds, THICK, level), -1.0), 1.0)
    # The bed's top is a flat roof, and the lens thins out toward its edges.
    thickness = bed_value(beds, SOFT_M, level) / frame.voxel + 0.6
    return min(thickness - 0.12 * across, 0.7 * (half_width - across))


@kernel
def _cut_columns(
    volume: Volume, start: int, frame: Frame, places: np.ndarray, cuts: np.ndarray
) -> int:
    """Carve from column `start` on. `cuts` has a row of `Cut`'s values for each, in voxels."""
    levels = SIDE * len(volume.rows)
    for index in range(start, len(cuts)):
        if is_full(volume):
            return index
        y, x, cut = places[index, 0], places[index, 1], cuts[index]
        offset, half_width, floor, springline, rise = cut[0], cut[1], cut[2], cut[3], cut[4]
        rough, sway, flare, tread = cut[5], cut[6], cut[7], cut[8]
        broken, bedded, lid = cut[9], cut[10], cut[11]
        reach = BAND + 2 * (rough + broken)
        end = min(volume.top[y, x] + BAND / volume.cos_slope[y, x], springline + rise + 2 * reach)
        for z in range(max(int(floor) - BAND, 0), min(int(end) + 2, levels)):
            if tread and z < floor + BAND and abs(offset) < tread + BAND:
                silt = min(
                    solid_fraction(min(floor - z, tread - abs(offset))), uncarved(volume, x, y, z)
                )
                if silt > get_voxel(volume, x, y, z):
                    set_voxel(volume, x, y, z, silt)
            across, flared_half_width = offset, half_width + flare * max(z - floor, 0)
            if sway:
                east, north, level = strata_coordinates(frame, x, y, z)
                swing = noise(frame.stone, east / 17, north / 17, level / 6.5)
                swing += 0.4 * noise(frame.stone, north / 7, east / 7, level / 2.7)
                across += sway * swing * min(max(z - floor, 0) * frame.voxel / 6, 1)
            clearance = flared_half_width - abs(across)
            if z > springline:
                clearance = min(flared_half_width, rise) * (
                    1 - portable.hypot(across / flared_half_width, (z - springline) / rise)
                )
            if bedded:
                # Soft beds open less toward the top, or they would break through the roof.
                opened = bedded * saturate((springline + rise - z) / (0.6 * rise) - 0.2)
                if abs(across) < 1.7 * opened + BAND and opened:
                    clearance = max(clearance, _in_soft_bed(frame, x, y, z, abs(across), opened))
            if clearance > -reach:
                if rough and clearance < reach:
                    clearance -= rough * hardness_at(volume, frame, x, y, z)
                if broken and abs(clearance) < BAND + 2 * broken:
                    clearance -= broken * detail_hardness_at(frame, x, y, z)
                carve_voxel(volume, x, y, z, solid_fraction(-min(clearance, z - floor, lid - z)))
    return len(cuts)


def apply_cut(volume: Volume, frame: Frame, cut: Cut) -> Volume:
    """Subtract a cut from a volume, and return the volume, whose pool may have grown."""
    section = cut.offset, cut.half_width, cut.floor - frame.z, cut.springline - frame.z, cut.rise
    details = cut.rough, cut.sway, cut.flare * frame.voxel, cut.tread, cut.broken
    bedding = cut.bedded, cut.lid - frame.z
    table = (
        np.column_stack(np.broadcast_arrays(*section, *details, *bedding)).astype(float)
        / frame.voxel
    )
    return run_resumable(
        volume, _cut_columns, len(table), frame, np.column_stack(cut.columns), table
    )
